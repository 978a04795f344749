//! The light from all directions, in an equirectangular layout.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use half::f16;

use super::AssetId;

#[derive(Debug)]
pub struct Panorama {
    pub id: AssetId,
    /// The background.
    pub shown: HalfImage,
    /// The same without its suns, and divided by `lighting_scale` so that nothing overflows.
    pub lighting: HalfImage,
    pub lighting_scale: f32,
    pub suns: Vec<PanoramaSun>,
}

/// Finite, non-negative linear radiance as the GPU holds it, so that a frame has only to copy it.
#[derive(Debug)]
pub struct HalfImage {
    pub size: [u32; 2],
    pub texels: Vec<[f16; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct PanoramaSun {
    pub toward: Vec3,
    pub lux: Vec3,
}

/// Where each texel of a panorama lies, as `panorama_uv` in `sky.wgsl` has it.
pub struct PanoramaGrid {
    /// The cosine and sine of each column's longitude, and of each row's angle from straight up.
    columns: Vec<Vec2>,
    rows: Vec<Vec2>,
}

impl PanoramaGrid {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let angles = |count: u32, start: f32, span: f32| {
            (0..count).map(|index| Vec2::from_angle(start + span * (index as f32 + 0.5) / count as f32)).collect()
        };
        Self { columns: angles(width, -PI, TAU), rows: angles(height, 0.0, PI) }
    }

    pub fn direction(&self, x: u32, y: u32) -> Vec3 {
        let (column, row) = (self.columns[x as usize], self.rows[y as usize]);
        Vec3::new(column.x * row.y, row.x, column.y * row.y)
    }

    /// Of one texel in a row.
    pub fn solid_angle(&self, y: u32) -> f32 {
        TAU / self.columns.len() as f32 * 2.0 * self.rows[y as usize].y * self.rows[0].y
    }
}

/// Of linear light with the primaries of Rec. 709.
pub fn luminance(light: Vec3) -> f32 {
    light.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
