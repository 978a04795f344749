//! How early a tick has to start.

use std::time::Duration;

/// This much is added for waking the tick thread.
const SLACK: Duration = Duration::from_millis(2);
/// The estimates of a tick's cost and a frame's length are multiplied by this, since either may be low.
const SAFETY: f64 = 1.25;
/// A longer frame or tick counts as this long. It is a stall, and a lead that allowed for another would delay input for
/// long after it.
const LONGEST: Duration = Duration::from_secs(1);

/// Estimates how long before it is needed a tick must start.
///
/// A tick is needed once the picture leaves the tick before it. Starting it sooner than it has to
/// would read input early, so the lead is no more than recent ticks and frames call for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lead {
    tick: Peak,
    frame: Peak,
}

impl Lead {
    pub fn note_tick(&mut self, cost: Duration) {
        self.tick.note(cost);
    }

    /// Notes a frame's length. Ticks are requested once a frame, so one may start a whole frame after it became due.
    pub fn note_frame(&mut self, interval: Duration) {
        self.frame.note(interval);
    }

    /// Returns the lead, in real time.
    pub fn get(&self) -> Duration {
        (self.tick.0 + self.frame.0).mul_f64(SAFETY) + SLACK
    }
}

/// The greatest of recent values: it rises at once and sinks slowly.
#[derive(Clone, Copy, Debug, Default)]
struct Peak(Duration);

impl Peak {
    fn note(&mut self, value: Duration) {
        self.0 = value.min(LONGEST).max(self.0.mul_f64(0.9));
    }
}
