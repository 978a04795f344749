//! Shrinking a picture of light, which may be brighter than 1.

use glam::{UVec2, Vec2, Vec3};
use half::f16;
use image::Rgb32FImage;

use crate::limits::MAGNITUDE;

/// Shrinks a picture whose pixels come in any order, and keeps its energy. The `image` crate's filters clamp to 1.
pub struct BoxFilter {
    /// The size of a pixel that comes, in those that are kept.
    ratio: glam::DVec2,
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

    pub fn add(&mut self, x: u32, y: u32, color: Vec3) {
        let color = finite(color).max(Vec3::ZERO);
        let start = UVec2::new(x, y).as_dvec2() * self.ratio;
        let within = (start.floor() + 1.0 - start).min(self.ratio);
        let (corner, shares): (_, [Vec2; 2]) = (start.as_uvec2(), [within.as_vec2(), (self.ratio - within).as_vec2()]);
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

/// A sun that overflowed a half float was at least the largest one, and a NaN is no light.
pub fn finite(color: Vec3) -> Vec3 {
    color.map(|light| match light {
        f32::INFINITY => f16::MAX.into(),
        _ if light.is_finite() => light.clamp(-MAGNITUDE, MAGNITUDE),
        _ => 0.0,
    })
}
