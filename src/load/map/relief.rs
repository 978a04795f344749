//! Heights from Terrarium tiles: for a table's rows, and for the vertices of a patch.

use std::collections::HashMap;

use glam::{DVec2, I64Vec2, Vec3, Vec3Swizzles};

use super::chart::{Coordinates, Quad, SIDE, to_mercator};
use super::raster::Raster;
use super::tiles::TileSet;
use crate::Result;
use crate::files::Files;
use crate::keys::MapSource;
use crate::scene::{EARTH_RADIUS, Table};
use crate::tracks::Heights;

/// The finest level of heights that is read. Public ones end there, at about 5 m a texel.
pub const FINEST_HEIGHTS: u8 = 15;
/// A table is laid on the finest level at which it spans at most this many tiles.
const TILES_ACROSS: f64 = 5.0;

/// The heights of one level under a part of the world.
pub struct HeightBlock {
    /// The heights, or `None` where the tiles have none.
    raster: Option<Raster<f32>>,
    /// The first texel, among all of the level's.
    corner: I64Vec2,
    level: u8,
}

impl HeightBlock {
    /// Reads the heights of a `level` under a quad that is at least as fine, and a little way round it.
    pub fn under(tiles: &TileSet<f32>, quad: Quad, level: u8, margin: f64) -> Result<Self> {
        let texels = texels_across(level);
        let corner = (quad.uv(DVec2::splat(-margin)) * texels - 0.5).floor().as_i64vec2();
        let end = (quad.uv(DVec2::splat(1.0 + margin)) * texels + 0.5).ceil().as_i64vec2();
        let shift = quad.level - level;
        let own = Quad { level, x: quad.x >> shift, y: quad.y >> shift };
        Ok(Self {
            raster: tiles.block(own, corner, (end - corner).to_array().map(|side| side as usize))?,
            corner,
            level,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.raster.is_none()
    }

    pub fn at(&self, uv: DVec2) -> f32 {
        let position = uv * texels_across(self.level) - self.corner.as_dvec2();
        self.raster.as_ref().map_or(0.0, |raster| raster.sample(position).x)
    }
}

fn texels_across(level: u8) -> f64 {
    (SIDE << level) as f64
}

/// The relief under one table, at the one level that all of its rows are laid on.
pub struct TableRelief {
    tiles: TileSet<f32>,
    coordinates: Coordinates,
    level: u8,
    /// The metres round the Earth at the latitude of the table's origin.
    girth: f64,
    blocks: HashMap<Quad, HeightBlock>,
}

impl TableRelief {
    pub fn open(files: &Files, source: &MapSource, table: &Table) -> Result<Self> {
        let latitude = super::origin_for_tiles(table)?.x;
        let tiles = super::open_relief(files, source)?;
        let girth = std::f64::consts::TAU * EARTH_RADIUS * latitude.to_radians().cos();
        let extent = f64::from((table.file_bounds[1] - table.file_bounds[0]).xz().max_element());
        let level = ((TILES_ACROSS * girth / extent).log2() as u8).min(FINEST_HEIGHTS).min(tiles.finest_level());
        Ok(Self { tiles, coordinates: Coordinates::of(table), level, girth, blocks: HashMap::new() })
    }
}

impl Heights for TableRelief {
    fn level(&self) -> u8 {
        self.level
    }

    fn spacing(&self) -> f32 {
        (self.girth / texels_across(self.level)) as f32
    }

    fn under(&mut self, position: Vec3) -> Result<f32> {
        let uv = to_mercator(self.coordinates.at(position.xz().as_dvec2()));
        let quad = Quad::holding(uv, self.level);
        if !self.blocks.contains_key(&quad) {
            self.blocks.insert(quad, HeightBlock::under(&self.tiles, quad, self.level, 0.0)?);
        }
        Ok(self.blocks[&quad].at(uv))
    }
}
