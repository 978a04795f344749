//! Takes the noise out of frame times under vsync.

use std::time::Duration;

use super::nearest;

/// The share of the debt that each frame repays.
const REPAYMENT: f64 = 0.01;
/// The greatest debt, in refreshes. Any more is repaid at once, so a wrong refresh rate only turns smoothing off.
const MOST_DEBT: f64 = 2.0;
/// A slow frame counts as a whole number of refreshes if it is within this fraction of a refresh of that number.
const TOLERANCE: f64 = 0.3;

/// Turns measured frame times into whole numbers of refreshes.
///
/// Frames reach the screen whole refreshes apart, however unevenly the program wakes to draw them.
/// So this counts refreshes, and keeps the difference from the measured time as a debt to repay
/// too slowly to see.
#[derive(Clone, Copy, Debug)]
pub struct Smoother {
    refresh_rate: f64,
    /// The measured time less the smoothed time so far, in refreshes.
    debt: f64,
}

impl Smoother {
    pub fn new(refresh_rate: f64) -> Self {
        Self { refresh_rate, debt: 0.0 }
    }

    /// Returns the time to count for a frame that was measured to take this long.
    pub fn smooth(&mut self, measured: Duration) -> Duration {
        let measured = measured.as_secs_f64() * self.refresh_rate;
        let whole = measured.round().max(1.0);
        let shown = if whole == 1.0 || (measured - whole).abs() < TOLERANCE { whole } else { measured };
        let owed = self.debt + measured;
        let debt = ((owed - shown) * (1.0 - REPAYMENT)).clamp(-MOST_DEBT, MOST_DEBT);
        let step = (owed - debt).max(0.0);
        self.debt = owed - step;
        nearest(step / self.refresh_rate)
    }
}
