//! Cuts a grid of heights into tiles of mesh.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::load::shapes::grid_triangles;
use crate::scene::{Ground, Mesh};

/// The most cells along a tile's side, unless that would make more than `MOST_TILES` tiles along the grid's side.
const TILE_CELLS: u32 = 64;
const MOST_TILES: u32 = 8;

pub struct Grid {
    pub size: Vec3,
    pub cells: [u32; 2],
    /// The height at each corner of the cells, as a fraction of the full height.
    pub fractions: Vec<f32>,
}

impl Grid {
    /// Builds the terrain. `finish` takes a tile and its vertices' fractions. It returns a mesh with no vertex colours,
    /// for a node with a material, and then one with vertex colours, for a node without.
    pub fn ground(&self, finish: impl Fn(Mesh, &[f32]) -> [Mesh; 2] + Sync) -> Ground {
        let [columns, rows] = self.cells.map(|cells| {
            let tiles = cells.div_ceil(TILE_CELLS).min(MOST_TILES);
            (0..tiles).map(move |tile| tile * cells / tiles..(tile + 1) * cells / tiles)
        });
        let tiles: Vec<_> = rows.flat_map(|rows| columns.clone().map(move |columns| [columns, rows.clone()])).collect();
        let tiles =
            tiles.into_par_iter().map(|cells| self.tile(cells)).map(|(tile, fractions)| finish(tile, &fractions));
        let (plain, colored) = tiles.map(|[plain, colored]| (Arc::new(plain), Arc::new(colored))).unzip();
        let heights = self.fractions.iter().map(|fraction| fraction * self.size.y).collect();
        Ground { size: self.size, samples: self.cells.map(|cells| cells as usize + 1), heights, plain, colored }
    }

    fn tile(&self, [columns, rows]: [Range<u32>; 2]) -> (Mesh, Vec<f32>) {
        let corners =
            (rows.start..=rows.end).flat_map(|row| (columns.start..=columns.end).map(move |column| (column, row)));
        let mesh = Mesh {
            indices: grid_triangles([&columns, &rows].map(|cells| cells.end - cells.start)).flatten().collect(),
            positions: corners.clone().map(|(column, row)| self.position(column, row)).collect(),
            normals: corners.clone().map(|(column, row)| self.normal(column, row)).collect(),
            uvs: [corners.clone().map(|(column, row)| self.uv(column, row)).collect(), Vec::new()],
            is_ground: true,
            ..Mesh::empty()
        };
        (mesh.finished(), corners.map(|(column, row)| self.fraction(column, row)).collect())
    }

    fn fraction(&self, column: u32, row: u32) -> f32 {
        self.fractions[(row * (self.cells[0] + 1) + column) as usize]
    }

    fn uv(&self, column: u32, row: u32) -> Vec2 {
        Vec2::new(column as f32 / self.cells[0] as f32, row as f32 / self.cells[1] as f32)
    }

    /// Returns the position of a corner. A column or row past the last is clamped.
    fn position(&self, column: u32, row: u32) -> Vec3 {
        let column = column.min(self.cells[0]);
        let row = row.min(self.cells[1]);
        let uv = self.uv(column, row);
        let fraction = self.fraction(column, row);
        Vec3::new(uv.x - 0.5, fraction, uv.y - 0.5) * self.size
    }

    fn normal(&self, column: u32, row: u32) -> Vec3 {
        let along_x = self.position(column + 1, row) - self.position(column.saturating_sub(1), row);
        let along_z = self.position(column, row + 1) - self.position(column, row.saturating_sub(1));
        along_z.cross(along_x).normalize_or(Vec3::Y)
    }
}
