//! Which frames a capture draws: when each one falls, and where they end.

use std::path::Path;
use std::time::Duration;

use crate::app::{Capture, Ending, Length, Run, RunEnd};
use crate::files::Files;
use crate::keys::check_range;
use crate::load::ShotList;
use crate::time::FrameTimes;
use crate::view::{Pace, TimeMap};
use crate::{Error, ErrorKind, Result, limits};

/// What is settled about a capture's frames before its scene has loaded.
pub struct Course {
    /// The milliseconds from each frame to the next, if `--frame-times` lists them.
    gaps: Vec<f64>,
    /// Whether any frame may show an earlier time than the frame before it.
    pub goes_back: bool,
    pub ending: Ending,
}

impl Course {
    pub fn new(capture: &Capture, pace: &Pace, shots: &ShotList, end: &RunEnd) -> Result<Self> {
        let gaps = match &capture.length {
            Length::Listed(path) => read_frame_times(path)?,
            Length::Frames(_) | Length::Whole => Vec::new(),
        };
        let is_whole = matches!(capture.length, Length::Whole) && shots.shots.is_empty();
        if is_whole && pace.speed == Some(0.0) && pace.turntable.is_none() {
            return Err(Error::new(ErrorKind::Usage, "at --speed 0 a recording never ends; give a --duration"));
        }
        let is_reversed = pace.speed.is_some_and(|speed| speed < 0.0) || shots.may_go_back();
        let is_one_frame = matches!(capture.length, Length::Frames(1));
        let goes_back = (is_reversed && !is_one_frame) || gaps.iter().any(|&gap| gap < 0.0);
        let moves_on = pace.speed.is_none_or(|speed| speed > 0.0);
        let ends_with_lines = is_whole && moves_on && end.has_lines();
        Ok(Self { gaps, goes_back, ending: if ends_with_lines { Ending::WithLastLine } else { Ending::Never } })
    }
}

/// The frames of a capture whose scene has loaded.
pub struct Schedule {
    pub frame_times: FrameTimes,
    /// The number of frames. It is `None` if they go on until the feed or the input file runs out.
    pub count: Option<u64>,
    /// The number of frames if nothing goes wrong. It is `None` only if they go on until a pipe runs out.
    pub expected_count: Option<u64>,
    goes_back: bool,
    /// The end of a table given as FILE, which a feed that ends sooner does not cut short.
    table_end: Option<Duration>,
}

impl Schedule {
    /// Works out when the frames fall and how many there are. It also enters the gaps of `--frame-times` in the time
    /// map.
    pub fn new(capture: &Capture, course: &Course, time_map: &mut TimeMap, run: &Run, end: &RunEnd) -> Result<Self> {
        let frame_times = match capture.length {
            Length::Listed(_) => time_map.list_frames(&course.gaps, capture.fps),
            Length::Frames(_) | Length::Whole => FrameTimes::even(capture.fps),
        };
        let count = match capture.length {
            Length::Frames(count) => Some(count),
            Length::Listed(_) => Some(course.gaps.len() as u64 + 1),
            Length::Whole if course.ending == Ending::WithLastLine => None,
            Length::Whole => Some(frame_times.count_in(whole_film_seconds(time_map, run, end)?).max(1)),
        };
        let until_last_line = || Some(frame_times.count_in(time_map.film_time_of(end.wait_for_last_line(run)?)));
        let expected_count = count.or_else(until_last_line);
        Ok(Self { frame_times, count, expected_count, goes_back: course.goes_back, table_end: end.least(run) })
    }

    /// Returns the world time that a frame shows.
    pub fn world_time(&self, time_map: &TimeMap, frame: u64) -> Duration {
        time_map.world_time(time_map.playhead(self.frame_times.film_time(frame)))
    }

    /// Returns whether the run has ended before this frame. It has if logic has quit in a capture that only goes
    /// forward, or if the capture has no `count` and its feed or input file has run out.
    pub fn is_past_end(&self, time_map: &TimeMap, run: &Run, frame: u64) -> bool {
        let last_tick = run.playback.horizon();
        if let Some(quit_time) = run.quit_time {
            // The first frame that reaches that time is still drawn.
            return frame > 0 && !self.goes_back && self.world_time(time_map, frame - 1) >= quit_time;
        }
        let end = self.table_end.zip(run.feed_end).map_or(last_tick, |(table, feed)| table.max(feed));
        self.count.is_none() && run.ended && frame >= self.frame_times.count_in(time_map.film_time_of(end))
    }
}

/// Returns the seconds of a film that was given no length. It lasts as long as its shots, or else until the end of
/// the run that it plays towards. If there is no such end, it lasts for one turn of the turntable.
fn whole_film_seconds(time_map: &TimeMap, run: &Run, end: &RunEnd) -> Result<f64> {
    if let Some(seconds) = time_map.length() {
        return Ok(seconds);
    }
    let last_time = match time_map.speed() {
        0.0 => None,
        ..0.0 if !time_map.start().is_zero() => Some(Duration::ZERO),
        _ => end.wait(run),
    };
    let cause = "a recording needs a length: give --duration, --shots, --frame-times, --input, --feed or a table";
    let seconds = last_time.map(|time| time_map.film_time_of(time)).or(time_map.turntable());
    seconds.ok_or_else(|| Error::new(ErrorKind::Usage, cause))
}

/// Reads the file of `--frame-times`, which has a number of milliseconds on each line.
fn read_frame_times(path: &Path) -> Result<Vec<f64>> {
    let text = Files::disk().text(path, limits::FRAME_TIMES_BYTES)?;
    let mut gaps = Vec::new();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() {
            gaps.push(parse_gap(line).map_err(|error| error.at(format_args!("{}:{number}", path.display())))?);
        }
    }
    Ok(gaps)
}

fn parse_gap(line: &str) -> Result<f64> {
    let gap = line.parse().map_err(|_| Error::bad_value(format!("`{line:.40}` is not a number of milliseconds")))?;
    let longest = limits::SECONDS * 1e3;
    check_range(gap, -longest..=longest)?;
    Ok(gap)
}
