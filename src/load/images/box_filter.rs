//! Downsamples an HDR image.

use glam::{UVec2, Vec2, Vec3};
use half::f16;
use image::Rgb32FImage;

use crate::limits::MAGNITUDE;

/// A box filter that conserves energy, and takes the source pixels in any order. The `image` crate's filters cannot
/// serve, because they clamp to 1.
pub struct BoxFilter {
    /// The size of a source pixel, in output pixels.
    ratio: glam::DVec2,
    /// The output image, which is complete once every source pixel has been added.
    pub sums: Rgb32FImage,
}

impl BoxFilter {
    pub fn new(from: (u32, u32), to: [u32; 2]) -> Self {
        Self { ratio: UVec2::from(to).as_dvec2() / UVec2::from(from).as_dvec2(), sums: Rgb32FImage::new(to[0], to[1]) }
    }

    pub fn shrink(full: &Rgb32FImage, size: [u32; 2]) -> Rgb32FImage {
        let mut filter = Self::new(full.dimensions(), size);
        full.enumerate_pixels().for_each(|(x, y, pixel)| filter.add(x, y, pixel.0.into()));
        filter.sums
    }

    /// Adds a source pixel to the output pixels that it overlaps, of which there are up to four.
    pub fn add(&mut self, x: u32, y: u32, color: Vec3) {
        let color = finite(color).max(Vec3::ZERO);
        let start = UVec2::new(x, y).as_dvec2() * self.ratio;
        let within = (start.floor() + 1.0 - start).min(self.ratio);
        let corner = start.as_uvec2();
        let shares: [Vec2; 2] = [within.as_vec2(), (self.ratio - within).as_vec2()];
        for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let share = shares[right as usize].x * shares[down as usize].y;
            if share > 0.0
                && let Some(sum) = self.sums.get_pixel_mut_checked(corner.x + right, corner.y + down)
            {
                sum.0 = (Vec3::from(sum.0) + color * share).into();
            }
        }
    }
}

/// Makes a colour finite. Positive infinity becomes the largest half float, since a sun that overflowed was at least
/// that bright. NaN and negative infinity become zero, and other values are clamped to `MAGNITUDE`.
pub fn finite(color: Vec3) -> Vec3 {
    color.map(|light| match light {
        f32::INFINITY => f16::MAX.into(),
        _ if light.is_finite() => light.clamp(-MAGNITUDE, MAGNITUDE),
        _ => 0.0,
    })
}
