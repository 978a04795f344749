//! The light from all directions, in an equirectangular layout.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use half::f16;

use crate::id::AssetId;
use crate::weight::{weigh_fields, weigh_inline};

/// An HDR environment map, prepared for drawing and for lighting.
#[derive(Debug)]
pub struct Panorama {
    pub id: AssetId,
    /// The image that is drawn as the background.
    pub shown: HalfImage,
    /// The image that lights the scene. Its suns are taken out, and it is divided by `lighting_scale` to fit half
    /// floats.
    pub lighting: HalfImage,
    pub lighting_scale: f32,
    pub suns: Vec<PanoramaSun>,
    pub importance: Importance,
}

weigh_fields!(Panorama { heap: [shown, lighting, suns, importance], inline: [id, lighting_scale] });

/// An image of finite, non-negative linear radiance. It is in the GPU's format, so that a frame only has to copy it.
#[derive(Debug)]
pub struct HalfImage {
    pub size: [u32; 2],
    pub texels: Vec<[f16; 4]>,
}

weigh_fields!(HalfImage { heap: [texels], inline: [size] });

/// A small bright region of a panorama, which has been turned into a directional light.
#[derive(Clone, Copy, Debug)]
pub struct PanoramaSun {
    pub toward: Vec3,
    pub lux: Vec3,
    /// The sun's angular diameter, in radians.
    pub angular_diameter: f32,
}

weigh_inline!(PanoramaSun);

/// The direction of each texel of a panorama. It is the inverse of `panorama_uv` in `sky.wgsl`.
pub struct PanoramaGrid {
    /// The cosine and sine of each column's longitude.
    columns: Vec<Vec2>,
    /// The cosine and sine of each row's angle from straight up.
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
        let column = self.columns[x as usize];
        let row = self.rows[y as usize];
        Vec3::new(column.x * row.y, row.x, column.y * row.y)
    }

    /// Returns the solid angle of one texel in row `y`.
    pub fn solid_angle(&self, y: u32) -> f32 {
        TAU / self.columns.len() as f32 * 2.0 * self.rows[y as usize].y * self.rows[0].y
    }
}

/// A distribution for importance sampling, over a coarse grid of a panorama without its suns.
#[derive(Debug)]
pub struct Importance {
    radiances: Vec<Vec3>,
    /// The cumulative distribution of the rows.
    rows: Vec<f32>,
    /// The cumulative distribution of the cells within each row.
    cells: Vec<f32>,
}

weigh_fields!(Importance { heap: [radiances, rows, cells] });

impl Importance {
    /// Builds the distribution. Half of the probability follows the luminance, and half is uniform. The uniform half
    /// finds bright surfaces that stand in front of a dark part of the sky.
    pub fn new(size: [u32; 2], radiances: Vec<Vec3>) -> Self {
        let grid = PanoramaGrid::new(size);
        let width = size[0] as usize;
        let solid_angle = |index: usize| grid.solid_angle((index / width) as u32);
        let total: f32 = radiances.iter().enumerate().map(|(index, &own)| luminance(own) * solid_angle(index)).sum();
        let mean = (total / (4.0 * PI)).max(1e-20);
        let chances =
            radiances.iter().enumerate().map(|(index, &own)| (luminance(own) / mean + 1.0) * solid_angle(index));
        let chances = Vec::from_iter(chances);
        let rows = cumulative(&Vec::from_iter(chances.chunks(width).map(|row| row.iter().sum())));
        Self { radiances, rows, cells: chances.chunks(width).flat_map(cumulative).collect() }
    }

    /// Maps a point of the unit square to a direction, its probability density per steradian, and its radiance.
    pub fn sample(&self, point: Vec2) -> (Vec3, f32, Vec3) {
        let width = self.cells.len() / self.rows.len();
        let (y, down, row_chance) = invert(&self.rows, point.x);
        let (x, across, cell_chance) = invert(&self.cells[y * width..][..width], point.y);
        // The row's edges are taken as fractions of the sphere's area, so that directions are uniform within a cell.
        let [top, bottom] = [y, y + 1].map(|edge| (1.0 - (PI * edge as f32 / self.rows.len() as f32).cos()) / 2.0);
        let direction = on_sphere(Vec2::new(top + (bottom - top) * down, (x as f32 + across) / width as f32));
        let density = row_chance * cell_chance * width as f32 / (4.0 * PI * (bottom - top));
        (direction, density, self.radiances[y * width + x])
    }
}

/// Returns the cumulative distribution of some weights, which ends at one.
fn cumulative(chances: &[f32]) -> Vec<f32> {
    let total: f32 = chances.iter().sum();
    let mut sum = 0.0;
    let add = |chance: &f32| {
        sum += chance;
        sum / total
    };
    chances.iter().map(add).collect()
}

/// Inverts a cumulative distribution. Returns the entry that `share` falls in, the fraction of the way through that
/// entry, and the entry's probability.
fn invert(cumulative: &[f32], share: f32) -> (usize, f32, f32) {
    let index = cumulative.partition_point(|&sum| sum <= share).min(cumulative.len() - 1);
    let before = index.checked_sub(1).map_or(0.0, |before| cumulative[before]);
    let chance = (cumulative[index] - before).max(1e-9);
    (index, ((share - before) / chance).min(1.0), chance)
}

/// Maps the unit square to the sphere, preserving area. X runs from straight up to straight down, and y runs round as a
/// panorama's columns do.
pub fn on_sphere(point: Vec2) -> Vec3 {
    let height = 1.0 - 2.0 * point.x;
    let around = Vec2::from_angle(TAU * point.y - PI);
    let across = around * (1.0 - height * height).max(0.0).sqrt();
    Vec3::new(across.x, height, across.y)
}

/// Returns the luminance of linear light that has the primaries of Rec. 709.
pub fn luminance(light: Vec3) -> f32 {
    light.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
