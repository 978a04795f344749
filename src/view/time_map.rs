//! The map from film time to world time. Shots, `--at`, `--speed`, `--frame-times`, `--turntable` and skipped idle time
//! all go through it.
//!
//! Film time is the seconds since the first frame. The *playhead* is the place in the shots, in seconds. The two are
//! equal unless `--frame-times` goes backwards, or the user moves a window's timeline.

use std::ops::Range;
use std::time::Duration;

use super::Start;
use super::legs::{Leg, legs_of};
use super::skips::Skips;
use crate::load::ShotList;
use crate::scene::{Nanos, TableTimes};
use crate::time::{Clock, FrameTimes, nearest};
use crate::{Error, ErrorKind, Result};

/// A playhead that is this close to the start of a shot is in that shot, since sums of seconds are rounded.
const SLACK: f64 = 1e-9;
/// Without `--speed`, a table given as FILE is sped up if it lasts longer than this many seconds.
const LONG_TABLE_SECONDS: f64 = 300.0;
/// A table that is sped up plays in this many seconds.
const SPED_UP_SECONDS: f64 = 60.0;
/// In a window a longer frame counts as this long, unless `--max-stall` is given.
const WINDOW_MAX_STALL: Duration = Duration::from_secs(1);

/// The flags that say how time passes, as the user gave them.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    /// The time of the first frame.
    pub at: Option<Start>,
    /// The world seconds that pass in a second of film.
    pub speed: Option<f64>,
    /// A longer frame counts as this long.
    pub max_stall: Option<Duration>,
    /// The seconds of film in which the camera goes round once.
    pub turntable: Option<f64>,
}

/// Gives the world time, and the turntable's angle, at any film time.
#[derive(Clone, Debug)]
pub struct TimeMap {
    /// The leg that the flags alone give.
    run: Leg,
    /// The legs that play, in order. The first starts at playhead 0, and the last has no end.
    legs: Vec<Leg>,
    /// The seconds of all shots together, if there are any.
    length: Option<f64>,
    /// The film's segments, in order. The first starts at film time 0, and the last has no end.
    segments: Vec<Segment>,
    skips: Skips,
    max_stall: Option<Duration>,
    turntable: Option<f64>,
}

/// A part of the film that plays in one direction.
#[derive(Clone, Copy, Debug)]
struct Segment {
    film_start: f64,
    /// The playhead at its start.
    playhead: f64,
    is_reversed: bool,
}

impl TimeMap {
    /// Makes the map, with defaults for what the flags leave out. If FILE is a table, `idle` has the spans in which
    /// nothing of it shows. `end` gives the time at which the run ends. It may be slow, so it is called only for a
    /// negative speed with no `--at`.
    pub fn new(
        pace: &Pace,
        tables: Option<TableTimes>,
        idle: Option<Vec<Range<Nanos>>>,
        end: impl FnOnce() -> Option<Duration>,
    ) -> Result<Self> {
        let own_table = tables.filter(|_| idle.is_some());
        let table_seconds = own_table.map_or(0.0, |table| table.end.as_secs_f64());
        let speed_for = |seconds: f64| if seconds > LONG_TABLE_SECONDS { seconds / SPED_UP_SECONDS } else { 1.0 };
        let skippable = idle.filter(|_| pace.speed.is_none()).unwrap_or_default();
        let skips = Skips::new(&skippable, table_seconds, speed_for);
        let speed = pace.speed.unwrap_or(speed_for(skips.played_time(table_seconds)));
        let start = match &pace.at {
            Some(at) => at.seconds(tables).map_err(|error| Error::new(ErrorKind::Usage, error).at("--at"))?,
            None if speed < 0.0 => end().unwrap_or_default().as_secs_f64(),
            None => 0.0,
        };
        if let Some(table) = own_table
            && start > table_seconds
        {
            log::warn!("the table ends at {}, before --at", table.calendar.text(table.end));
        }
        let segments = vec![Segment { film_start: 0.0, playhead: 0.0, is_reversed: false }];
        let run = Leg::steady(start, speed);
        Ok(Self {
            run,
            legs: vec![run],
            length: None,
            segments,
            skips,
            max_stall: pace.max_stall,
            turntable: pace.turntable,
        })
    }

    /// Plays these shots in place of any others. None may name a time after `table_end`.
    pub fn play(&mut self, list: &ShotList, tables: Option<TableTimes>, table_end: Option<Duration>) -> Result<()> {
        self.legs = legs_of(list, self.run, &self.skips, tables, table_end)?;
        self.length = list.shots.iter().map(|shot| shot.length()).reduce(|sum, seconds| sum + seconds);
        Ok(())
    }

    /// Returns the seconds of all shots together, if there are any.
    pub fn length(&self) -> Option<f64> {
        self.length
    }

    /// Returns the index and the leg of the shot at a playhead.
    pub fn leg_at(&self, playhead: f64) -> (usize, &Leg) {
        let index = self.legs.partition_point(|leg| leg.start <= playhead + SLACK).saturating_sub(1);
        (index, &self.legs[index])
    }

    /// Returns the playhead and the world time at the end of each shot.
    pub fn shot_ends(&self) -> impl Iterator<Item = (f64, Duration)> {
        let ends = self.legs[1..].iter().map(|leg| leg.start).chain(self.length);
        self.legs.iter().zip(ends).map(|(leg, end)| (end, nearest(leg.world_at(end, &self.skips))))
    }

    /// Returns a world time that no shot goes past.
    pub fn latest(&self) -> Duration {
        let mut latest = Duration::ZERO;
        for (leg, (end, world_end)) in self.legs.iter().zip(self.shot_ends()) {
            // A shot that turns back first goes on for a while, at less than its first speed.
            let overrun = if leg.speed < 0.0 { leg.first_speed.max(0.0) * (end - leg.start) } else { 0.0 };
            latest = latest.max(world_end).max(nearest(leg.world_start + overrun));
        }
        latest
    }

    /// Takes the milliseconds from each frame to the next, and returns those frames' film times. No gap counts for more
    /// than `--max-stall`, and the film plays backwards during a negative one. The rate is `default_fps` if the gaps
    /// span no time.
    pub fn list_frames(&mut self, gaps: &[f64], default_fps: f64) -> FrameTimes {
        let longest = self.max_stall.map_or(f64::INFINITY, |stall| stall.as_secs_f64() * 1e3);
        // The sums are kept in milliseconds, in which the usual gaps add up with no rounding.
        let mut film_ms = 0.0;
        let mut net_ms = 0.0;
        self.segments.clear();
        for &gap in gaps.iter().chain(&[0.0]) {
            self.segments.push(Segment { film_start: film_ms / 1e3, playhead: net_ms / 1e3, is_reversed: gap < 0.0 });
            let length = gap.abs().min(longest);
            film_ms += length;
            net_ms += length.copysign(gap);
        }
        FrameTimes::listed(self.segments.iter().map(|segment| segment.film_start).collect(), default_fps)
    }

    /// Returns the world seconds that pass in a second of film, by the flags. It is negative if time goes back.
    pub fn speed(&self) -> f64 {
        self.run.speed
    }

    /// Returns the world time that the film starts at.
    pub fn start(&self) -> Duration {
        self.world_time(0.0)
    }

    pub fn playhead(&self, film_time: f64) -> f64 {
        let started = self.segments.partition_point(|segment| segment.film_start <= film_time);
        let segment = self.segments[started.saturating_sub(1)];
        let played = film_time - segment.film_start;
        segment.playhead + if segment.is_reversed { -played } else { played }
    }

    /// Returns the world time that is shown at a playhead.
    pub fn world_time(&self, playhead: f64) -> Duration {
        nearest(self.leg_at(playhead).1.world_at(playhead, &self.skips))
    }

    /// Returns the playhead at which a shutter opens, to close at `closing` after these seconds. It reaches towards the
    /// world's past, and crosses no cut, no skip, and not the world time `earliest`.
    pub fn opening(&self, closing: f64, seconds: f64, earliest: Duration) -> f64 {
        let (index, leg) = self.leg_at(closing);
        let mut opening = if leg.speed_at(closing) < 0.0 {
            let next_cut = self.legs[index + 1..].iter().find(|leg| leg.is_cut);
            (closing + seconds).min(next_cut.map_or(f64::MAX, |cut| (cut.start - 2.0 * SLACK).max(closing)))
        } else {
            let last_cut = self.legs[..=index].iter().rfind(|leg| leg.is_cut);
            (closing - seconds).max(last_cut.map_or(f64::MIN, |cut| cut.start.min(closing)))
        };
        let last_skip = self.skips.last_end(self.world_time(closing).as_secs_f64()).filter(|_| leg.skips_idle_time);
        let earliest = earliest.max(last_skip.map_or(Duration::ZERO, nearest));
        if self.world_time(opening) < earliest {
            let mut inside = closing;
            for _ in 0..48 {
                let middle = opening.midpoint(inside);
                *(if self.world_time(middle) < earliest { &mut opening } else { &mut inside }) = middle;
            }
            opening = inside;
        }
        opening
    }

    /// Returns where a clock that has run into a stretch that is passed over comes out of it.
    pub fn past_skip(&self, time: Duration, is_reversed: bool) -> Option<Duration> {
        self.skips.around(time.as_secs_f64()).map(|span| nearest(if is_reversed { span.start } else { span.end }))
    }

    /// Returns the film time at which a film with no shots reaches a world time.
    pub fn film_time_of(&self, world_time: Duration) -> f64 {
        (self.skips.played_time(world_time.as_secs_f64()) - self.skips.played_time(self.run.world_start))
            / self.run.speed
    }

    /// Returns the film seconds in which the turntable goes round once, if there is one.
    pub fn turntable(&self) -> Option<f64> {
        self.turntable
    }

    /// Returns how many turns the turntable has made. With no shots it goes by the world time, so that a seek in a
    /// window moves it too, unless the speed is zero.
    pub fn turns(&self, world_time: Duration, playhead: Option<f64>) -> f64 {
        let Some(period) = self.turntable else { return 0.0 };
        let seconds = match playhead {
            Some(playhead) if self.length.is_some() || self.run.speed == 0.0 => playhead,
            _ if self.run.speed == 0.0 => 0.0,
            _ => self.skips.played_time(world_time.as_secs_f64()) / self.run.speed.abs(),
        };
        seconds / period
    }

    /// Makes the clock by which a window plays this map. The user can then pause it, move it and change its speed.
    pub fn window_clock(&self, paused: bool) -> Clock {
        Clock::new(self.run.speed, paused, self.max_stall.unwrap_or(WINDOW_MAX_STALL))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Cadence;

    fn ms(milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds)
    }

    /// Makes the map of a run that has no table and ends after ten seconds.
    fn map_of(pace: Pace) -> TimeMap {
        TimeMap::new(&pace, None, None, || Some(ms(10_000))).unwrap()
    }

    #[test]
    fn ticks_and_frames_agree_after_a_week() {
        let week = 7 * 86_400;
        let map = map_of(Pace::default());
        for (rate, fps) in [(10, 60), (30, 30), (7, 21), (1000, 1000)] {
            let cadence = Cadence::new(rate as f64);
            let frames = FrameTimes::even(fps as f64);
            assert_eq!(cadence.time_of(week * rate), Duration::from_secs(week));
            for tick in (0..100).chain(week * rate..week * rate + 100) {
                assert_eq!(cadence.time_of(tick), map.world_time(frames.film_time(tick * (fps / rate))));
            }
        }
        assert_eq!(Cadence::new(1000.0 / 600.0).time_of(1_000_001), ms(600_000_600));
    }

    #[test]
    fn listed_frames_follow_speed_and_the_stall_limit() {
        let at = Some(Start::Seconds(1.0));
        let mut map = map_of(Pace { at, speed: Some(2.0), max_stall: Some(ms(250)), turntable: None });
        let frames = map.list_frames(&[10.0, 5000.0, 0.0, 40.0], 60.0);
        let times = [0, 1, 2, 3, 4].map(|frame| map.world_time(map.playhead(frames.film_time(frame))));
        assert_eq!(times, [1000, 1020, 1520, 1520, 1600].map(ms));
        assert!((frames.fps() - 4.0 / 0.3).abs() < 1e-9);
    }

    #[test]
    fn the_film_plays_backwards_all_through_a_negative_gap() {
        let mut map = map_of(Pace::default());
        map.list_frames(&[1000.0, -500.0, 250.0], 60.0);
        let times = [0.5, 1.0, 1.25, 1.5, 1.75].map(|film_time| map.world_time(map.playhead(film_time)));
        assert_eq!(times, [500, 1000, 750, 500, 750].map(ms));
    }

    #[test]
    fn a_negative_speed_starts_at_the_end() {
        let map = map_of(Pace { speed: Some(-2.0), ..Pace::default() });
        assert_eq!([map.start(), map.world_time(1.0)], [10_000, 8000].map(ms));
        assert_eq!(map.film_time_of(Duration::ZERO), 5.0);
    }

    #[test]
    fn the_turntable_takes_its_seconds_of_film_at_any_speed() {
        for speed in [0.0, 0.5, 1.0, 8.0] {
            let map = map_of(Pace { speed: Some(speed), turntable: Some(4.0), ..Pace::default() });
            assert_eq!(map.turns(map.world_time(1.0), Some(1.0)), 0.25);
        }
    }
}
