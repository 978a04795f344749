//! Keeps up with a feed's writer that keeps its own clock.

use std::ops::RangeInclusive;
use std::time::Duration;

/// A line can be this many seconds late without holding up the picture.
const CUSHION: f64 = 0.1;
/// The share of the error in the delay that is made up in a second. More would turn jitter into wobble.
const GAIN: f64 = 1.5;
/// The factor on the picture's usual speed stays within this range.
const PACE: RangeInclusive<f64> = 0.5..=2.0;

/// Keeps the picture one tick and a cushion behind a live feed, by running it a little fast or slow.
#[derive(Clone, Copy, Debug, Default)]
pub struct LiveBuffer {
    /// The number of lines that have arrived.
    lines: u64,
    /// The time since the newest line arrived.
    silence: Duration,
}

impl LiveBuffer {
    /// Returns the real time that `elapsed` should count as. `lines` is the number of lines that have arrived, `ahead`
    /// is how far the newest is ahead of the picture, and `dt` is the length of a tick.
    pub fn pace(&mut self, elapsed: Duration, lines: u64, ahead: Duration, dt: Duration) -> Duration {
        self.silence = if lines == self.lines { self.silence + elapsed } else { Duration::ZERO };
        self.lines = lines;
        // The writer's clock runs on between its lines, but not past the time of its next line.
        let delay = ahead + self.silence.min(dt);
        let excess = delay.as_secs_f64() - dt.as_secs_f64() - CUSHION;
        elapsed.mul_f64((1.0 + GAIN * excess).clamp(*PACE.start(), *PACE.end()))
    }
}
