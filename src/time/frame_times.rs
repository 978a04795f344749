//! When each frame of a capture falls in the film.

/// Gives each frame's film time from its number, since a sum of rounded steps would drift.
#[derive(Clone, Debug)]
pub struct FrameTimes {
    /// The frames in a second. For listed frames it is their mean rate.
    fps: f64,
    /// The film time of each frame, in seconds. The list is empty if frames are even.
    listed: Vec<f64>,
}

impl FrameTimes {
    pub fn even(fps: f64) -> Self {
        Self { fps, listed: Vec::new() }
    }

    /// Makes uneven frames from their film times, which start at 0. The rate is `default_fps` if they span no time.
    pub fn listed(times: Vec<f64>, default_fps: f64) -> Self {
        let mean = times.last().map_or(0.0, |length| (times.len() - 1) as f64 / length);
        Self { fps: if mean.is_normal() { mean } else { default_fps }, listed: times }
    }

    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// Returns the seconds from the first frame to this one. After the last listed frame, they go on at the mean rate.
    pub fn film_time(&self, frame: u64) -> f64 {
        let Some(last) = self.listed.len().checked_sub(1) else { return frame as f64 / self.fps };
        let frames_beyond = frame.saturating_sub(last as u64);
        self.listed[last.min(frame as usize)] + frames_beyond as f64 / self.fps
    }

    /// Returns the seconds of film from the frame before to this one. For the first frame, it is the mean interval.
    pub fn interval_before(&self, frame: u64) -> f64 {
        if frame == 0 || self.listed.is_empty() {
            return self.fps.recip();
        }
        self.film_time(frame) - self.film_time(frame - 1)
    }

    /// Returns how many even frames fill these seconds of film, to the nearest frame.
    pub fn count_in(&self, seconds: f64) -> u64 {
        (seconds * self.fps).round() as u64
    }
}
