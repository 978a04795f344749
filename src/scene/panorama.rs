//! The light from all directions, in an equirectangular layout.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use half::f16;

use crate::id::AssetId;
use crate::weight::{weigh_fields, weigh_inline};

#[derive(Debug)]
pub struct Panorama {
    pub id: AssetId,
    /// The background.
    pub shown: HalfImage,
    /// The same without its suns, and divided by `lighting_scale` so that nothing overflows.
    pub lighting: HalfImage,
    pub lighting_scale: f32,
    pub suns: Vec<PanoramaSun>,
    pub importance: Importance,
}

weigh_fields!(Panorama { heap: [shown, lighting, suns, importance], inline: [id, lighting_scale] });

/// Finite, non-negative linear radiance as the GPU holds it, so that a frame has only to copy it.
#[derive(Debug)]
pub struct HalfImage {
    pub size: [u32; 2],
    pub texels: Vec<[f16; 4]>,
}

weigh_fields!(HalfImage { heap: [texels], inline: [size] });

#[derive(Clone, Copy, Debug)]
pub struct PanoramaSun {
    pub toward: Vec3,
    pub lux: Vec3,
    /// In radians.
    pub angular_diameter: f32,
}

weigh_inline!(PanoramaSun);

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

/// A panorama without its suns, in cells, to choose directions by their light.
#[derive(Debug)]
pub struct Importance {
    radiances: Vec<Vec3>,
    /// The chance of each row and those above it, and in each row of each cell and those left of it.
    rows: Vec<f32>,
    cells: Vec<f32>,
}

weigh_fields!(Importance { heap: [radiances, rows, cells] });

impl Importance {
    /// Half of the directions are spread evenly, since what hides a dark part of the sky may be bright.
    pub fn new(size: [u32; 2], radiances: Vec<Vec3>) -> Self {
        let (grid, width) = (PanoramaGrid::new(size), size[0] as usize);
        let solid_angle = |index: usize| grid.solid_angle((index / width) as u32);
        let total: f32 = radiances.iter().enumerate().map(|(index, &own)| luminance(own) * solid_angle(index)).sum();
        let mean = (total / (4.0 * PI)).max(1e-20);
        let chances =
            radiances.iter().enumerate().map(|(index, &own)| (luminance(own) / mean + 1.0) * solid_angle(index));
        let chances = Vec::from_iter(chances);
        let rows = cumulative(&Vec::from_iter(chances.chunks(width).map(|row| row.iter().sum())));
        Self { radiances, rows, cells: chances.chunks(width).flat_map(cumulative).collect() }
    }

    /// For a point of the unit square: a direction, its chance for each steradian, and its radiance.
    pub fn sample(&self, point: Vec2) -> (Vec3, f32, Vec3) {
        let width = self.cells.len() / self.rows.len();
        let (y, down, row_chance) = invert(&self.rows, point.x);
        let (x, across, cell_chance) = invert(&self.cells[y * width..][..width], point.y);
        // As shares of the sphere's area.
        let [top, bottom] = [y, y + 1].map(|edge| (1.0 - (PI * edge as f32 / self.rows.len() as f32).cos()) / 2.0);
        let direction = on_sphere(Vec2::new(top + (bottom - top) * down, (x as f32 + across) / width as f32));
        (
            direction,
            row_chance * cell_chance * width as f32 / (4.0 * PI * (bottom - top)),
            self.radiances[y * width + x],
        )
    }
}

fn cumulative(chances: &[f32]) -> Vec<f32> {
    let (total, mut sum) = (chances.iter().sum::<f32>(), 0.0);
    let add = |chance: &f32| {
        sum += chance;
        sum / total
    };
    chances.iter().map(add).collect()
}

/// Which entry a share falls in, how far into that, and the entry's own chance.
fn invert(cumulative: &[f32], share: f32) -> (usize, f32, f32) {
    let index = cumulative.partition_point(|&sum| sum <= share).min(cumulative.len() - 1);
    let before = index.checked_sub(1).map_or(0.0, |before| cumulative[before]);
    let chance = (cumulative[index] - before).max(1e-9);
    (index, ((share - before) / chance).min(1.0), chance)
}

/// Keeps areas: x goes from straight up to straight down, and y round as a panorama's columns do.
pub fn on_sphere(point: Vec2) -> Vec3 {
    let (height, around) = (1.0 - 2.0 * point.x, Vec2::from_angle(TAU * point.y - PI));
    let across = around * (1.0 - height * height).max(0.0).sqrt();
    Vec3::new(across.x, height, across.y)
}

/// Of linear light with the primaries of Rec. 709.
pub fn luminance(light: Vec3) -> f32 {
    light.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
