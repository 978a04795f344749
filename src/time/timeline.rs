//! When each frame of a capture falls.

use std::time::Duration;

use super::nearest;

/// Gives each frame's time from its number.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The world time of the first frame, in seconds.
    at: f64,
    speed: f64,
    /// With listed frames, their mean rate.
    fps: f64,
    /// If frames are uneven: when each starts in real seconds, and the same with gaps that go back taken off.
    listed: Vec<[f64; 2]>,
}

impl Timeline {
    pub fn even(at: f64, speed: f64, fps: f64) -> Self {
        Self { at, speed, fps, listed: Vec::new() }
    }

    /// One frame, and another after each gap. `fps` serves where the gaps come to nothing.
    pub fn with_gaps(self, milliseconds: impl IntoIterator<Item = f64>, max_stall: Option<Duration>) -> Self {
        let longest = max_stall.map_or(f64::INFINITY, |stall| stall.as_secs_f64() * 1e3);
        let starts = milliseconds.into_iter().scan([0.0; 2], |[real, signed], gap| {
            let length = gap.abs().min(longest);
            (*real, *signed) = (*real + length, *signed + length.copysign(gap));
            Some([*real / 1e3, *signed / 1e3])
        });
        let listed: Vec<_> = std::iter::once([0.0; 2]).chain(starts).collect();
        let mean = (listed.len() - 1) as f64 / listed[listed.len() - 1][0];
        Self { fps: if mean.is_normal() { mean } else { self.fps }, listed, ..self }
    }

    pub fn fps(&self) -> f64 {
        self.fps
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// The world seconds that lead up to a frame.
    pub fn world_length(&self, frame: u64) -> f64 {
        let is_listed = frame > 0 && !self.listed.is_empty();
        self.speed.abs() * if is_listed { self.real_time(frame) - self.real_time(frame - 1) } else { self.fps.recip() }
    }

    /// Real seconds from the first frame to this one.
    pub fn real_time(&self, frame: u64) -> f64 {
        match self.listed.len().checked_sub(1) {
            None => frame as f64 / self.fps,
            Some(last) => {
                self.listed[last.min(frame as usize)][0] + frame.saturating_sub(last as u64) as f64 / self.fps
            }
        }
    }

    pub fn world_time(&self, frame: u64) -> Duration {
        let listed = self.listed.get(frame as usize).map(|[_, signed]| *signed);
        nearest(self.at + self.speed * listed.unwrap_or_else(|| self.real_time(frame)))
    }

    /// How many even frames it takes to get to a world time, to the nearest.
    pub fn frames_until(&self, end: Duration) -> u64 {
        ((end.as_secs_f64() - self.at) / self.speed * self.fps).round() as u64
    }
}
