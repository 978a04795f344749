//! The way that a followed node goes, and the steady point near it that a camera looks at.
//!
//! Smoothing reads the course on both sides of the moment, so it has no lag and no state. Its samples are at fixed world
//! times, since samples that slid along with the moment would bring the noise back.

use glam::{DMat3, DVec3};

use super::rig::nearest_angle;

/// Smoothing takes from this many samples to twice as many, on each side of the moment.
const SAMPLES: f64 = 32.0;
/// A fit to fewer samples than this cannot be trusted.
const FEWEST_SAMPLES: usize = 8;
/// Roughness is measured over these shares of the reach. Two, so that no regular wobble can hide between samples.
const ROUGHNESS_SPANS: [f64; 2] = [1.0 / 8.0, 1.0 / 21.0];
/// The steady point stays within this many times the roughness of the node.
const ROUGHNESS_ALLOWED: f64 = 10.0;

/// Where a node is and which way it faces, in radians clockwise from −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    pub position: DVec3,
    pub heading: f64,
}

impl Sighting {
    pub fn mix(&self, to: &Self, share: f64) -> Self {
        let heading = self.heading + (nearest_angle(to.heading, self.heading) - self.heading) * share;
        Self { position: self.position + (to.position - self.position) * share, heading }
    }
}

/// A stretch of a node's way with no jump in it. Times are world seconds.
pub struct Course<'a> {
    /// The moment, or the last at which the node was seen.
    pub time: f64,
    /// How far smoothing reads on each side of `time`.
    pub reach: f64,
    /// The first and the last time that may be read.
    pub span: [f64; 2],
    pub sight: Box<dyn Fn(f64) -> Sighting + 'a>,
}

impl Course<'_> {
    /// Returns each sample's time, its distance from the moment as a share of the reach, and its weight.
    fn samples(&self) -> Vec<(f64, f64, f64)> {
        let step = (self.reach / SAMPLES).log2().floor().exp2();
        if step < 1e-7 {
            return Vec::new();
        }
        let [first, last] = self.span;
        let sample = |index: i64| {
            let time = index as f64 * step;
            let along = (time - self.time) / self.reach;
            (time, along, (1.0 - along * along).max(0.0).powi(2))
        };
        ((first / step).ceil() as i64..=(last / step).floor() as i64).map(sample).collect()
    }

    /// Returns the point to look at, for a node that is displayed at `actual`. It is at most `leeway` from there.
    ///
    /// It comes from a parabola that is fitted to the course, so it is exact for a steady run or a throw. A clean course
    /// is followed round its corners too, since the point may stray only as far as the course is rough.
    pub fn steady_point(&self, actual: DVec3, leeway: f64) -> DVec3 {
        let samples = self.samples();
        if samples.len() < FEWEST_SAMPLES {
            return actual;
        }
        let mut normal_matrix = DMat3::ZERO;
        let mut sums = DMat3::ZERO;
        let mut roughness = 0.0;
        for (time, along, weight) in samples {
            let position = (self.sight)(time).position;
            let powers = DVec3::new(1.0, along, along * along);
            normal_matrix += outer(powers, powers * weight);
            sums += outer(position - actual, powers * weight);
            // A mean of roots makes little of one corner, and much of noise that is everywhere.
            roughness += weight * self.bend_at(time, position).sqrt();
        }
        let offset = sums * normal_matrix.inverse().x_axis;
        let most = leeway.min(ROUGHNESS_ALLOWED * (roughness / normal_matrix.x_axis.x).powi(2));
        let limited = offset * (most * (offset.length() / most).tanh() / offset.length());
        if limited.is_finite() { actual + limited } else { actual }
    }

    /// Returns how far a position of the course is from the middle of those a little before and after it.
    fn bend_at(&self, time: f64, position: DVec3) -> f64 {
        let over = |share: f64| {
            let half = (share * self.reach).min(time - self.span[0]).min(self.span[1] - time);
            let [before, after] = [time - half, time + half].map(|time| (self.sight)(time).position);
            position.distance(before.midpoint(after))
        };
        ROUGHNESS_SPANS.into_iter().map(over).fold(0.0, f64::max)
    }

    /// Returns the mean of the ways that the node faces.
    pub fn steady_heading(&self) -> f64 {
        let mut heading = None;
        let mut sum = 0.0;
        let mut weights = 0.0;
        for (time, _, weight) in self.samples() {
            let own = (self.sight)(time).heading;
            let unwrapped = *heading.insert(nearest_angle(own, heading.unwrap_or(own)));
            sum += weight * unwrapped;
            weights += weight;
        }
        if weights > 0.0 { sum / weights } else { (self.sight)(self.time).heading }
    }
}

fn outer(column: DVec3, row: DVec3) -> DMat3 {
    DMat3::from_cols(column * row.x, column * row.y, column * row.z)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns how far along X the steady point is from the true `line`, at each frame of two seconds.
    fn errors(line: impl Fn(f64) -> f64 + Copy, noise: impl Fn(f64) -> f64 + Copy) -> Vec<f64> {
        let sight = move |time: f64| Sighting { position: DVec3::X * (line(time) + noise(time)), heading: 0.0 };
        let error = |time: f64| {
            let course = Course { time, reach: 0.75, span: [time - 0.75, time + 0.75], sight: Box::new(sight) };
            course.steady_point(sight(time).position, 100.0).x - line(time)
        };
        (0..120).map(|frame| error(4.0 + f64::from(frame) / 60.0)).collect()
    }

    fn worst(errors: &[f64]) -> f64 {
        errors.iter().fold(0.0, |worst, error| error.abs().max(worst))
    }

    #[test]
    fn a_throw_is_followed_exactly_and_a_clean_bounce_closely() {
        assert!(worst(&errors(|time| 3.0 * time - 4.9 * time * time, |_| 0.0)) < 1e-9);
        assert!(worst(&errors(|time| 2.0 * (time - 5.0).abs(), |_| 0.0)) < 0.07);
    }

    #[test]
    fn a_wobble_of_any_speed_is_smoothed_away() {
        for hertz in [2.5, 5.0, 10.67, 14.0, 28.0] {
            let errors = errors(|time| 2.0 * time, move |time| (std::f64::consts::TAU * hertz * time).sin());
            assert!(worst(&errors) < 0.1, "{hertz} Hz leaves {}", worst(&errors));
        }
    }
}
