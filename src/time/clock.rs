//! The world time that a window shows.

use std::collections::VecDeque;
use std::time::Duration;

use super::nearest;

/// Accumulates real time into world time, as far as the ticks made so far allow.
///
/// Time that cannot be spent because a tick is late is dropped, not owed: slow logic slows the
/// world, and the picture never rushes to catch up.
#[derive(Clone, Debug)]
pub struct Clock {
    /// The world seconds that pass in a real second. Time goes back if the speed is negative.
    pub speed: f64,
    pub paused: bool,
    /// A longer frame counts as this long.
    max_stall: Duration,
    time: Duration,
    /// The times of the ticks that are made but not reached.
    ahead: VecDeque<Duration>,
    /// The number of single steps that have been asked for and not yet taken.
    steps: u32,
    /// The newest tick's time.
    horizon: Duration,
    /// The latest time that the clock has shown.
    furthest: Duration,
    /// The time that a seek is going to, as fast as the ticks come.
    target: Option<Duration>,
}

impl Clock {
    pub fn new(speed: f64, paused: bool, max_stall: Duration) -> Self {
        Self {
            speed,
            paused,
            max_stall,
            time: Duration::ZERO,
            ahead: VecDeque::new(),
            steps: 0,
            horizon: Duration::ZERO,
            furthest: Duration::ZERO,
            target: None,
        }
    }

    /// Starts over at `time`, in a world whose newest tick is at `horizon`.
    pub fn restart(&mut self, time: Duration, horizon: Duration) {
        *self = Self { time, furthest: time, ..Self::new(self.speed, self.paused, self.max_stall) };
        self.admit(horizon);
    }

    pub fn time(&self) -> Duration {
        self.time
    }

    /// Notes that the next tick has been made.
    pub fn admit(&mut self, tick_time: Duration) {
        self.horizon = tick_time;
        if tick_time > self.time {
            self.ahead.push_back(tick_time);
        }
    }

    /// Returns whether the clock has gone back from a later time.
    pub fn is_in_the_past(&self) -> bool {
        self.time < self.furthest
    }

    pub fn furthest(&self) -> Duration {
        self.furthest
    }

    /// Goes to a time: at once if the ticks reach it, and otherwise as they come.
    pub fn seek(&mut self, time: Duration) {
        self.target = Some(time);
        self.steps = 0;
        self.advance(Duration::ZERO);
    }

    /// Pauses, and goes to the next tick's time as soon as that tick is made.
    pub fn step(&mut self) {
        self.paused = true;
        self.steps += 1;
    }

    /// Returns whether time would pass if the ticks were there.
    pub fn is_running(&self) -> bool {
        self.steps > 0 || self.target.is_some() || (!self.paused && self.speed != 0.0)
    }

    /// Lets this much real time pass.
    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(target) = self.target {
            self.time = target.min(self.horizon);
            if self.time == target {
                self.target = None;
            }
        } else if self.paused {
            let steps = self.ahead.len().min(self.steps as usize);
            self.time = self.ahead.drain(..steps).next_back().unwrap_or(self.time);
            self.steps -= steps as u32;
        } else {
            self.time = self.after(elapsed.min(self.max_stall)).min(self.horizon);
            self.steps = 0;
        }
        self.ahead.drain(..self.ahead.partition_point(|&tick| tick <= self.time));
        self.furthest = self.furthest.max(self.time);
    }

    /// Returns the seconds that this much real time is worth, whatever ticks there are.
    pub fn step_in(&self, elapsed: Duration) -> f64 {
        if self.paused { 0.0 } else { elapsed.min(self.max_stall).as_secs_f64() * self.speed }
    }

    /// Returns the time that the ticks must reach for the clock to run freely for another `lead` of real time.
    pub fn wanted(&self, lead: Duration) -> Duration {
        match (self.paused, self.steps) {
            _ if let Some(target) = self.target => target,
            (false, _) => self.after(lead),
            (true, 0) => self.time,
            (true, _) => self.time + Duration::from_nanos(1),
        }
    }

    /// Returns the world time after this much more real time, at the present speed.
    fn after(&self, real: Duration) -> Duration {
        let change = nearest(real.as_secs_f64() * self.speed.abs());
        if self.speed < 0.0 { self.time.saturating_sub(change) } else { self.time.saturating_add(change) }
    }
}
