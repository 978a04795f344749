//! Moves a session along its timeline: to its ends, by steps, and by playing in either direction.

use std::time::Duration;

use super::session::Session;
use crate::time::nearest;

/// The length of a step while shots play.
const FILM_STEP: Duration = Duration::from_millis(100);

impl Session {
    /// Returns the timeline's right end. While shots play it is their length. Otherwise it is the run's end or a live
    /// feed's newest line, or the latest time shown if that is later.
    pub fn end(&self) -> Duration {
        if let Some(length) = self.directing.playhead.and(self.director.time_map.length()) {
            return nearest(length);
        }
        let live = self.run.arrivals.as_ref().map(|arrivals| self.run.time_of(arrivals.lines()));
        self.stated_end().or(live).unwrap_or_default().max(self.clock.furthest())
    }

    /// Returns the place on the timeline, which is the playhead while shots play.
    pub fn position(&self) -> Duration {
        self.directing.playhead.map_or(self.clock.time(), nearest)
    }

    /// Goes to a place on the timeline.
    pub fn scrub_to(&mut self, position: Duration) {
        match self.directing.playhead {
            Some(_) => self.move_playhead(position.min(self.end()).as_secs_f64()),
            None => self.go_to(position),
        }
    }

    /// Returns the run's end, if it has one that is known.
    fn stated_end(&self) -> Option<Duration> {
        self.run_end.known(&self.run)
    }

    /// Leaps to the far end of a long stretch in which nothing shows, once playing has run into it.
    pub(super) fn pass_over_idle_time(&mut self) {
        if self.clock.is_running()
            && !self.clock.paused
            && let Some(time) = self.director.time_map.past_skip(self.clock.time(), self.clock.speed < 0.0)
        {
            self.go_to(time);
        }
    }

    /// Loops or pauses when playing reaches an end. Going forwards, only a table given as FILE pauses, since any other
    /// scene may go on moving.
    pub(super) fn stop_at_the_ends(&mut self) {
        let time = self.clock.time();
        let is_reversed = self.clock.speed < 0.0;
        if self.clock.paused {
            return;
        }
        let end = self.stated_end().filter(|&end| time >= end && !is_reversed);
        let first = if self.run.can_repeat(&self.sources) { Duration::ZERO } else { self.run.earliest() };
        match (end, self.is_looped) {
            (Some(_), true) => self.go_to(Duration::ZERO),
            (Some(end), false) if self.sources.is_table() => {
                self.go_to(end);
                self.clock.paused = true;
            }
            (_, true) if is_reversed && time <= first => self.go_to(self.end()),
            (_, false) if is_reversed && time <= first => {
                self.go_to(first);
                self.clock.paused = true;
                self.clock.speed = -self.clock.speed;
            }
            _ if time < self.run.earliest() => self.go_to(time),
            _ => {}
        }
    }

    /// Plays in one direction. A film, or a table given as FILE, starts again if it is played forwards from its end.
    pub fn play(&mut self, is_reversed: bool) {
        let is_at_end = match self.directing.playhead {
            Some(_) => self.position() >= self.end(),
            None => self.sources.is_table() && Some(self.clock.time()) >= self.stated_end(),
        };
        if !is_reversed && is_at_end {
            self.scrub_to(Duration::ZERO);
        }
        self.clock.paused = false;
        self.clock.speed = self.clock.speed.abs() * if is_reversed { -1.0 } else { 1.0 };
    }

    pub fn toggle_pause(&mut self) {
        if self.clock.paused { self.play(self.clock.speed < 0.0) } else { self.clock.paused = true }
    }

    /// Pauses, and goes to the next tick or the one before. In a scene with tables whose ticks have stopped for good, a
    /// step is the tables' usual time between rows.
    pub fn step(&mut self, is_back: bool) {
        if self.directing.playhead.is_some() {
            self.clock.paused = true;
            let position = self.position();
            return self.scrub_to(if is_back { position.saturating_sub(FILM_STEP) } else { position + FILM_STEP });
        }
        let summary = self.run.playback.summary;
        if !is_back && !summary.logic.is_final && !self.clock.is_in_the_past() && !self.is_rewinding() {
            return self.clock.step();
        }
        let length = match summary.tables {
            Some(tables) if summary.logic.is_final => tables.step as f64 / 1e9,
            _ => self.run.tick_rate.recip(),
        };
        // The last step's time was rounded to a nanosecond, so without this margin the same step could be taken again.
        let steps = (self.destination().as_secs_f64() + if is_back { -1e-9 } else { 1e-9 }) / length;
        self.clock.paused = true;
        self.go_to(nearest(if is_back { steps.ceil() - 1.0 } else { steps.floor() + 1.0 } * length));
    }

    /// Goes to the timeline's right end. If the run has no known end, it also plays on from there.
    pub fn rejoin(&mut self) {
        self.scrub_to(self.end());
        if self.stated_end().is_none() && self.directing.playhead.is_none() {
            self.play(false);
        }
    }
}
