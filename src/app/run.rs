//! One run of a scene: a simulation on the tick thread, and the playback that its ticks come to.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::ticker::{Ending, Report, SharedLogic, Ticker};
use super::{Interpolation, Pace, PictureOptions, Stats, interrupt};
use crate::files::Files;
use crate::keys::Render;
use crate::load::WindowKeys;
use crate::logic::{Arrivals, Sources};
use crate::playback::Playback;
use crate::render::{Frame, FrameKind, Shot};
use crate::scene::{Quality, Settings};
use crate::view::CameraControl;
use crate::{Error, ErrorKind, Result};

/// How long a wait for ticks goes without looking for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// A table given as FILE that lasts longer than the first plays in the second.
const LONG_TABLE: [f64; 2] = [300.0, 60.0];

pub struct Run {
    pub ticker: Ticker,
    pub files: Files,
    pub playback: Playback,
    /// Zero until the scene has loaded.
    pub tick_rate: f64,
    /// Of a live feed.
    pub arrivals: Option<Arrivals>,
    pub feed_length: Option<Duration>,
    /// Whether there will be no more ticks.
    pub ended: bool,
    /// Whether logic has made the newest tick the last.
    pub has_quit: bool,
    pub window: WindowKeys,
    /// Whether there is a script, Rust logic or `--input-out`.
    pub reads_input: bool,
    assigned_render: Render,
}

impl Run {
    /// Starts to load, on the tick thread.
    pub fn start(sources: &Sources, logic: Option<SharedLogic>, ending: Ending, history: usize) -> Result<Self> {
        let (sources, files) = sources.for_next_run(logic.is_some());
        Ok(Self {
            assigned_render: sources.assigned_render()?,
            ticker: Ticker::spawn(sources, files.clone(), logic, ending)?,
            files,
            playback: Playback::with_history(history),
            tick_rate: 0.0,
            arrivals: None,
            feed_length: None,
            ended: false,
            has_quit: false,
            window: WindowKeys::default(),
            reads_input: false,
        })
    }

    /// Whether the ticks so far reach `time`, or are all that logic wanted.
    pub fn covers(&self, time: Duration) -> bool {
        self.playback.newest_tick().is_some() && (self.playback.horizon() >= time || (self.has_quit && self.ended))
    }

    /// Waits until the ticks reach `time` or end, and goes there. Gives the time spent waiting.
    pub fn seek(&mut self, time: Duration, stats: &mut Stats) -> Result<Duration> {
        self.seek_with_ticks(time, time, stats)
    }

    /// Goes to `shown`, and waits for the ticks up to a later `time` too.
    pub fn seek_with_ticks(&mut self, shown: Duration, time: Duration, stats: &mut Stats) -> Result<Duration> {
        let (mut waited, mut reading) = (Duration::ZERO, None);
        while !self.covers(time) && !self.ended {
            interrupt::check()?;
            let start = Instant::now();
            self.ticker.request(time);
            let reports = self.ticker.collect(POLL);
            waited += start.elapsed();
            self.receive(reports, |_, cost| stats.add_tick(cost))?;
            if let percent @ 1.. = self.files.percent_read() {
                reading.get_or_insert_with(reading_bar).set_position(percent.into());
            }
            // As they come, so that a long way takes no more memory than a short one.
            self.go_to(shown);
        }
        self.go_to(shown);
        Ok(waited)
    }

    /// Goes to a time, as far as the ticks so far and the history allow.
    pub fn go_to(&mut self, time: Duration) {
        self.playback.seek(time);
    }

    pub fn earliest(&self) -> Duration {
        self.playback.earliest()
    }

    /// Whether starting again would come to the same moments, and do nothing else.
    pub fn can_repeat(&self, sources: &Sources) -> bool {
        !self.reads_input && !sources.has_piped_feed()
    }

    pub fn time_of(&self, tick: u64) -> Duration {
        crate::time::nearest(tick as f64 / self.tick_rate)
    }

    /// The time of the last line of its input file or feed file, or else of its tables' last row. It may read a long file.
    pub fn length(&self, sources: &Sources) -> Option<Duration> {
        let of_lines = sources.last_tick().map(|tick| self.time_of(tick));
        of_lines.or(self.playback.summary.tables.map(|tables| tables.end))
    }

    /// The world time of the first frame, and the speed. It must have loaded.
    pub fn start_and_speed(&self, pace: &Pace, sources: &Sources) -> Result<(f64, f64)> {
        let tables = self.playback.summary.tables;
        let long = tables
            .map(|tables| tables.end.as_secs_f64())
            .filter(|&length| sources.is_table() && length > LONG_TABLE[0]);
        let speed = pace.speed.or(long.map(|length| length / LONG_TABLE[1])).unwrap_or(1.0);
        let at = match &pace.at {
            Some(at) => at.seconds(tables).map_err(|error| Error::new(ErrorKind::Usage, error).at("--at"))?,
            None if speed < 0.0 => self.length(sources).unwrap_or_default().as_secs_f64(),
            None => 0.0,
        };
        if let Some(tables) = tables.filter(|tables| sources.is_table() && at > tables.end.as_secs_f64()) {
            log::warn!("the table ends at {}, before --at", tables.calendar.text(tables.end));
        }
        Ok((at, speed))
    }

    /// Takes the ticks that are ready, and tells the time and cost of each after tick 0.
    pub fn poll(&mut self, each: impl FnMut(Duration, Duration)) -> Result<()> {
        self.receive(self.ticker.collect(Duration::ZERO), each)
    }

    fn receive(&mut self, reports: Vec<Report>, mut each: impl FnMut(Duration, Duration)) -> Result<()> {
        for report in reports {
            match report {
                Report::Loaded { tick_rate, arrivals, window, reads_input } => {
                    (self.tick_rate, self.arrivals, self.window, self.reads_input) =
                        (tick_rate, arrivals, window, reads_input);
                }
                Report::FeedLength(length) => self.feed_length = Some(length),
                Report::Tick { changes, cost } => {
                    if changes.tick > 0 {
                        each(changes.time, cost);
                    }
                    self.has_quit = changes.summary.has_quit;
                    self.playback.push(*changes)?;
                }
                Report::Ended(outcome) => {
                    self.ended = true;
                    outcome?;
                }
            }
        }
        Ok(())
    }

    /// What to draw for the present moment.
    pub fn frame(
        &self,
        camera: &mut CameraControl,
        picture: &PictureOptions,
        preset: Quality,
        size: [u32; 2],
    ) -> Frame {
        let playback = &self.playback;
        let mut shot = |moment| Shot { moment, viewpoint: camera.viewpoint(playback, moment, size) };
        let (shot, left) = match picture.interpolation {
            Interpolation::On => (shot(playback.moment()), None),
            Interpolation::Off => (shot(playback.reached()), None),
            Interpolation::Compare => (shot(playback.moment()), Some(shot(playback.reached()))),
        };
        let settings = self.settings(picture, preset);
        Frame { size, shot, left, selection: None, settings, show: picture.show, kind: FrameKind::Single }
    }

    pub fn settings(&self, picture: &PictureOptions, preset: Quality) -> Settings {
        picture.settings(preset, &self.playback.render, &self.assigned_render)
    }
}

/// It shows only on a terminal.
fn reading_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("reading the table {wide_bar} {pos}%")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(100).with_style(style).with_finish(ProgressFinish::AndClear)
}
