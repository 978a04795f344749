//! Where each of a frame's samples falls: in the pixel, on the lens, on the lights and in the sky. All of that follows
//! from its number, so any first few are evenly spread.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::constants::{LATTICE_GENERATOR, SKY_DIRECTIONS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub index: u32,
    pub count: u32,
}

impl Sample {
    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    /// Within half a pixel of its middle. The lattice goes in another order than it does on the lens.
    pub fn in_pixel(self) -> Vec2 {
        lattice(self.index ^ (self.index >> 1), Vec2::splat(0.5 + 1.0 / 64.0)) - 0.5
    }

    /// In a disc of diameter one.
    pub fn on_lens(self) -> Vec2 {
        in_disc(lattice(self.index, Vec2::new(1.0 / 64.0, 0.0)))
    }

    /// In a ball of diameter one, and even over the disc that it shows from any side. That is so of the points of a
    /// sphere in four dimensions.
    pub fn in_light(self) -> Vec3 {
        let across = in_disc(lattice(self.index ^ 5, Vec2::new(1.0 / 64.0, 0.3)));
        across.extend((0.25 - across.length_squared()).max(0.0).sqrt() * (TAU * self.stepped(0.414_213_562)).cos())
    }

    /// From 0 to 1, to shift a pattern over the pixels by.
    pub fn dither(self) -> f32 {
        self.stepped(0.618_033_989)
    }

    /// In the unit square.
    pub fn in_sky(self) -> [Vec2; SKY_DIRECTIONS] {
        std::array::from_fn(|own| {
            lattice(self.index * SKY_DIRECTIONS as u32 + own as u32, Vec2::new(1.0 / 1024.0, 0.13))
        })
    }

    fn stepped(self, step: f64) -> f32 {
        (0.5 + step * f64::from(self.index)).fract() as f32
    }
}

/// Any run of a power of two that starts at a multiple of it is a lattice. Hickernell et al. 2000, "Extensible Lattice
/// Sequences for Quasi-Monte Carlo Quadrature".
fn lattice(index: u32, shift: Vec2) -> Vec2 {
    let bits = [1, LATTICE_GENERATOR].map(|factor| index.reverse_bits().wrapping_mul(factor) >> 8);
    (Vec2::from(bits.map(|bits| bits as f32)) / (1 << 24) as f32 + shift).fract()
}

fn in_disc(point: Vec2) -> Vec2 {
    Vec2::from_angle(TAU * point.y) * point.x.sqrt() / 2.0
}
