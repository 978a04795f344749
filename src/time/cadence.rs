//! When each tick falls.

use std::time::Duration;

use super::nearest;

/// Gives each tick's time from its number, since a sum of rounded steps would drift.
#[derive(Clone, Copy, Debug)]
pub struct Cadence {
    /// The ticks in a second.
    rate: f64,
    /// The tick at which the rate last changed, and its time.
    origin: (u64, Duration),
}

impl Cadence {
    /// `rate` is in ticks a second.
    pub fn new(rate: f64) -> Self {
        Self { rate, origin: (0, Duration::ZERO) }
    }

    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Returns the length of a tick in seconds.
    pub fn dt(&self) -> f64 {
        self.rate.recip()
    }

    /// Returns the world time of a tick, which must not be before the last change of rate.
    pub fn time_of(&self, tick: u64) -> Duration {
        let (first, start) = self.origin;
        start + nearest((tick - first) as f64 / self.rate)
    }

    /// Changes the rate for the ticks after `tick`.
    pub fn set_rate(&mut self, rate: f64, tick: u64) {
        if rate != self.rate {
            *self = Self { rate, origin: (tick, self.time_of(tick)) };
        }
    }
}
