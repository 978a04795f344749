//! Converts seconds to a duration.

use std::time::Duration;

/// Rounds to the nearest nanosecond, so that a frame and a tick due at one time agree on it.
pub fn nearest(seconds: f64) -> Duration {
    Duration::from_nanos((seconds * 1e9).round() as u64)
}
