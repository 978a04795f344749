//! How early a tick has to start.

use std::time::Duration;

/// For waking the tick thread, and for the error in both estimates.
const SLACK: Duration = Duration::from_millis(2);
const SAFETY: f64 = 1.25;
/// A longer frame or tick is a stall. Planning for another would delay input long after it.
const LONGEST: Duration = Duration::from_secs(1);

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

    /// Ticks are ordered once a frame, so one may start a whole frame after it became due.
    pub fn note_frame(&mut self, interval: Duration) {
        self.frame.note(interval);
    }

    /// In real time.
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
