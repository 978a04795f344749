//! Clocks, as plain values that are fed durations. None of them reads the wall clock.

mod cadence;
mod clock;
mod lead;
mod live;
mod smoother;
#[cfg(test)]
mod tests;
mod timeline;

use std::time::Duration;

pub use cadence::Cadence;
pub use clock::Clock;
pub use lead::Lead;
pub use live::LiveBuffer;
pub use smoother::Smoother;
pub use timeline::Timeline;

/// Rounds to the nearest nanosecond, so that a frame and a tick due at one time agree on it.
pub fn nearest(seconds: f64) -> Duration {
    Duration::from_nanos((seconds * 1e9).round() as u64)
}
