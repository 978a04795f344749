//! The allocator for the shadow atlas, from which cascades, lamps and the sky all take their tiles.
//!
//! The top of the atlas is a grid of equal square **cells**. The first request for a size of tile claims a cell and
//! divides it evenly, and later requests for that size fill the cell before they claim another. Rows of tiles of any
//! side can be added below the cells.
//!
//! ```text
//! +---------+---------+
//! |         |         |   cells that are each one tile
//! |         |         |
//! +---------+----+----+
//! |         |    |    |
//! |         +----+----+   a cell that is divided into four
//! |         |    |    |
//! +--+--+--++-+--+----+
//! |  |  |  |  |           rows
//! +--+--+--+--+
//! ```
//!
//! No two tiles overlap, and every tile lies within `size`. Nothing is ever freed: each shot has a new allocator, so
//! a tile depends only on the requests before it.

use glam::UVec2;

use crate::limits::TEXTURE_SIDE;

/// A square of the atlas, in texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub corner: UVec2,
    pub side: u32,
}

/// The size of a tile, as the number of times that a cell's side is halved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileSize(usize);

impl TileSize {
    const COUNT: usize = 5;
    pub const CELL: Self = Self(0);

    /// Returns the size whose side is a cell's halved this many times, or the smallest size if that is too many.
    pub fn halved(times: usize) -> Self {
        Self(times.min(Self::COUNT - 1))
    }

    /// Returns how many tiles of this size a cell holds.
    pub fn per_cell(self) -> u32 {
        1 << (2 * self.0)
    }
}

/// Tiles of one size, numbered row by row from a corner.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileGrid {
    pub corner: UVec2,
    pub side: u32,
    pub per_row: u32,
}

impl TileGrid {
    pub fn tile(self, index: u32) -> Tile {
        let position = UVec2::new(index % self.per_row, index / self.per_row);
        Tile { corner: self.corner + position * self.side, side: self.side }
    }
}

/// The cell that tiles of one size are being taken from.
#[derive(Clone, Copy, Default)]
struct OpenCell {
    tiles: TileGrid,
    free: u32,
}

pub struct AtlasAllocator {
    size: UVec2,
    cells: TileGrid,
    cell_count: u32,
    claimed_cells: u32,
    /// The open cell of each `TileSize`.
    open: [OpenCell; TileSize::COUNT],
}

impl AtlasAllocator {
    /// Lays out `cell_count` cells in a grid that is about square. Their side is `wanted_side`, or less if the largest
    /// texture could not otherwise hold them and `rows_height` more texels for `allocate_rows`.
    pub fn new(cell_count: u32, wanted_side: u32, rows_height: u32) -> Self {
        let columns = (cell_count as f32).sqrt().ceil().max(1.0) as u32;
        // An even side puts a cascade's centre on a corner between texels.
        let side = wanted_side.min((TEXTURE_SIDE - rows_height) / columns) & !1;
        Self {
            size: UVec2::new(columns, cell_count.div_ceil(columns)) * side,
            cells: TileGrid { corner: UVec2::ZERO, side, per_row: columns },
            cell_count,
            claimed_cells: 0,
            open: Default::default(),
        }
    }

    /// Returns the size of the texture that holds all cells and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Returns how many more tiles of one size can be allocated.
    pub fn room(&self, size: TileSize) -> u32 {
        self.open[size.0].free + (self.cell_count - self.claimed_cells) * size.per_cell()
    }

    /// Returns a free tile, or `None` if there is no room for one of this size.
    pub fn allocate(&mut self, size: TileSize) -> Option<Tile> {
        if self.room(size) == 0 {
            return None;
        }
        let open = &mut self.open[size.0];
        if open.free == 0 {
            let cell = self.cells.tile(self.claimed_cells);
            self.claimed_cells += 1;
            open.tiles = TileGrid { corner: cell.corner, side: cell.side >> size.0, per_row: 1 << size.0 };
            open.free = size.per_cell();
        }
        let tile = open.tiles.tile(size.per_cell() - open.free);
        open.free -= 1;
        Some(tile)
    }

    /// Adds rows of tiles at the bottom of the atlas, for a shader that finds a tile from its number by arithmetic.
    pub fn allocate_rows(&mut self, side: u32, per_row: u32, rows: u32) -> TileGrid {
        let grid = TileGrid { corner: UVec2::new(0, self.size.y), side, per_row };
        self.size.x = self.size.x.max(per_row * side);
        self.size.y += rows * side;
        grid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_of_mixed_sizes_fill_the_cells_and_overlap_neither_each_other_nor_the_rows() {
        let mut atlas = AtlasAllocator::new(7, 256, 2 * 100);
        let rows = atlas.allocate_rows(100, 8, 2);
        let mut tiles: Vec<_> = (0..16).map(|index| rows.tile(index)).collect();
        for halvings in [2, 0, 1, 2, 3, 1].into_iter().cycle().take(6 * 64) {
            let size = TileSize::halved(halvings);
            let room = atlas.room(size);
            let tile = atlas.allocate(size);
            assert_eq!(tile.map(|tile| tile.side), (room > 0).then_some(256 >> halvings));
            tiles.extend(tile);
        }
        // Seven cells take three columns and three rows.
        assert_eq!(atlas.size(), UVec2::new(8 * 100, 3 * 256 + 2 * 100));
        let area: u32 = tiles.iter().map(|tile| tile.side * tile.side).sum();
        assert_eq!(area, 7 * 256 * 256 + 16 * 100 * 100);
        let starts_before_end = |a: &Tile, b: &Tile| a.corner.cmplt(b.corner + b.side).all();
        for (index, tile) in tiles.iter().enumerate() {
            assert!((tile.corner + tile.side).cmple(atlas.size()).all());
            assert!(
                !tiles[..index].iter().any(|other| starts_before_end(tile, other) && starts_before_end(other, tile))
            );
        }
    }

    #[test]
    fn cells_shrink_to_fit_the_largest_texture() {
        let mut atlas = AtlasAllocator::new(16, TEXTURE_SIDE, 2048);
        assert_eq!(atlas.allocate(TileSize::CELL).unwrap().side, (TEXTURE_SIDE - 2048) / 4);
        atlas.allocate_rows(1024, 4, 2);
        assert_eq!(atlas.size().y, TEXTURE_SIDE);
    }
}
