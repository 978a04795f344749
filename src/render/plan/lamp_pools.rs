//! Sets aside the part of the shadow atlas that lamps use, as a pool of tiles for each size.
//!
//! The pools follow the scene's lamps and not the view. A lamp's place in a pool follows from the moment alone, since
//! a tile in another place would be drawn and read with other rounding.

use super::atlas::{AtlasAllocator, Tile, TileSize};
use super::lamp_ranks::SeenLamp;
use super::lights::CastingLamp;
use crate::render::constants::LAMP_FACES;

/// The number of faces whose shadows have full strength, which is that of sixteen point lights.
const FULL_FACES: usize = 16 * 6;
/// The most cells of the atlas that the pools take, unless the smallest tiles alone need more.
const MOST_CELLS: u32 = 4;
/// A scene with up to this many faces has tiles of up to half a cell's side. In any other they go up to a quarter.
const FEW_FACES: usize = 8;
/// The side below which a tile is not halved again, in texels, because it would be mostly border.
const SMALLEST_SIDE: u32 = 32;

/// How many faces of lamps may cast, and how many tiles of each size they share.
pub struct LampBudget {
    /// The number of faces that have full strength, in order of rank.
    pub full_faces: usize,
    /// The number of faces that may have a shadow at all.
    pub faces: usize,
    /// Each size and its number of tiles, from the smallest size up. The smallest has a tile for each of `faces`.
    pools: Vec<(TileSize, usize)>,
}

impl LampBudget {
    /// Makes the budget for a scene's lamps, when culling has `room` for that many more views.
    pub fn new(lamps: &[CastingLamp], shadow_size: u32, room: usize) -> Self {
        let wanted: usize = lamps.iter().map(|lamp| lamp.faces().len()).sum();
        let faces = wanted.min(LAMP_FACES).min(room);
        let full_faces = if wanted > room { faces * FULL_FACES / LAMP_FACES } else { FULL_FACES };

        let fewest_halvings = if wanted <= FEW_FACES { 1 } else { 2 };
        let most_halvings =
            (shadow_size / SMALLEST_SIDE).max(1).ilog2().clamp(fewest_halvings, TileSize::MOST_HALVINGS);
        let mut sizes: Vec<_> = (fewest_halvings..=most_halvings).rev().map(TileSize::halved).collect();
        let mut free_area = MOST_CELLS * TileSize::CELL.area();
        // A lamp has two sets of views while it changes size. Without room for those, all keep the largest that fits.
        if room < 2 * faces {
            let largest = sizes.iter().rposition(|size| faces as u32 * size.area() <= free_area);
            sizes = vec![sizes[largest.unwrap_or(0)]];
        }
        let mut pools = Vec::new();
        for size in sizes {
            let count = if pools.is_empty() { faces } else { faces.min((free_area / size.area()) as usize) };
            free_area = free_area.saturating_sub(count as u32 * size.area());
            pools.push((size, count));
        }
        pools.retain(|&(_, count)| count > 0);
        Self { full_faces, faces, pools }
    }

    /// Returns the number of the atlas's cells that the pools need.
    pub fn cell_count(&self) -> u32 {
        let area: u32 = self.pools.iter().map(|&(size, count)| count as u32 * size.area()).sum();
        area.div_ceil(TileSize::CELL.area())
    }

    /// Takes the pools from the atlas, and returns them from the smallest size up.
    pub fn allocate(&self, atlas: &mut AtlasAllocator) -> Vec<TilePool> {
        let allocate = |&(size, count)| TilePool((0..count).filter_map(|_| atlas.allocate(size)).collect());
        // The largest tiles are taken first, so that they pack with no gap.
        let mut pools: Vec<_> = self.pools.iter().rev().map(allocate).collect();
        pools.reverse();
        pools
    }
}

/// One or more tiles of one size.
pub struct TilePool(Vec<Tile>);

impl TilePool {
    pub fn capacity(&self) -> usize {
        self.0.len()
    }

    pub fn side(&self) -> u32 {
        self.0[0].side
    }

    /// Returns a tile for each face of each lamp, in order. The faces must not outnumber the tiles.
    ///
    /// Each face has a *home* tile, which does not depend on the view, and takes another only if an earlier face
    /// has the same home. So a lamp that joins or leaves the pool seldom makes any other be drawn again.
    pub fn assign(&self, lamps: &[&SeenLamp<'_>]) -> Vec<Tile> {
        let faces = lamps.iter().flat_map(|seen| seen.first_face..seen.first_face + seen.lamp.faces().len());
        let mut free: Vec<_> = self.0.iter().copied().map(Some).collect();
        let homes: Vec<_> = faces.map(|face| free[face % self.capacity()].take()).collect();
        let mut spare = free.into_iter().flatten();
        homes.into_iter().filter_map(|home| home.or_else(|| spare.next())).collect()
    }
}
