//! Where each sample of a picture falls: in the pixel, on the lens, on the lights and in the sky.
//!
//! Each of those follows from the sample's index, through a low-discrepancy sequence. The samples so far are therefore
//! evenly spread, however few they are.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::constants::{LATTICE_GENERATOR, SKY_DIRECTIONS};

/// One of the `count` samples of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub index: u32,
    pub count: u32,
}

impl Sample {
    /// Returns every sample of a picture, in order.
    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    /// Returns the offset from the pixel's centre, from -0.5 to 0.5. The lattice is walked in Gray code order, so that
    /// this does not correlate with the point on the lens.
    pub fn in_pixel(self) -> Vec2 {
        lattice(self.index ^ (self.index >> 1), Vec2::splat(0.5 + 1.0 / 64.0)) - 0.5
    }

    /// Returns the point on the lens, in a disc of diameter one.
    pub fn on_lens(self) -> Vec2 {
        in_disc(lattice(self.index, Vec2::new(1.0 / 64.0, 0.0)))
    }

    /// Returns the point in a light, in a ball of diameter one. Seen from any side, the points cover the ball's disc
    /// evenly, because they are projected from a sphere in four dimensions.
    pub fn in_light(self) -> Vec3 {
        let across = in_disc(lattice(self.index ^ 5, Vec2::new(1.0 / 64.0, 0.3)));
        let half_chord = (0.25 - across.length_squared()).max(0.0).sqrt();
        across.extend(half_chord * (TAU * self.additive_recurrence(0.414_213_562)).cos())
    }

    /// Returns a number from 0 to 1 by which the shaders shift their dither patterns.
    pub fn dither(self) -> f32 {
        self.additive_recurrence(0.618_033_989)
    }

    /// Returns a point in the unit square for each of the sample's directions in the sky.
    pub fn in_sky(self) -> [Vec2; SKY_DIRECTIONS] {
        std::array::from_fn(|direction| {
            lattice(self.index * SKY_DIRECTIONS as u32 + direction as u32, Vec2::new(1.0 / 1024.0, 0.13))
        })
    }

    /// Returns the sample's term of the low-discrepancy sequence that adds an irrational `step` modulo one.
    fn additive_recurrence(self, step: f64) -> f32 {
        (0.5 + step * f64::from(self.index)).fract() as f32
    }
}

/// Returns a point of an extensible rank-1 lattice in the unit square. Any 2^n indices that start at a multiple of 2^n
/// form a lattice. Hickernell et al. 2000, "Extensible Lattice Sequences for Quasi-Monte Carlo Quadrature".
fn lattice(index: u32, shift: Vec2) -> Vec2 {
    let bits = [1, LATTICE_GENERATOR].map(|factor| index.reverse_bits().wrapping_mul(factor) >> 8);
    (Vec2::from(bits.map(|bits| bits as f32)) / (1 << 24) as f32 + shift).fract()
}

/// Maps the unit square to a disc of diameter one, and keeps an even density.
fn in_disc(point: Vec2) -> Vec2 {
    Vec2::from_angle(TAU * point.y) * point.x.sqrt() / 2.0
}
