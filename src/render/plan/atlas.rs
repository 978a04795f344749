//! The allocator for the shadow atlas, from which cascades, lamps and the sky all take their tiles.
//!
//! The top of the atlas is a grid of equal square **cells**. Each cell is a quadtree, whose tiles are handed out in
//! Z order, so requests that come from the largest to the smallest leave no gap. Rows of tiles of any side can be added
//! below the cells.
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
//! No two tiles overlap, and every tile lies within `size`. Nothing is ever freed: each vantage has a new allocator, so
//! a tile depends only on the requests before it.

use glam::{UVec2, Vec2};

use crate::limits::TEXTURE_SIDE;

/// The border of a tile, in texels, which leaves room for the filter and the normal-offset bias.
pub const BORDER: f32 = 7.0;

/// A square of the atlas, in texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub corner: UVec2,
    pub side: u32,
}

impl Tile {
    pub fn center(self) -> Vec2 {
        self.corner.as_vec2() + self.side as f32 / 2.0
    }

    /// Returns the factor by which a view must be wider than what it covers, to leave the tile its border.
    pub fn border_factor(self) -> f32 {
        self.side as f32 / (self.side as f32 - 2.0 * BORDER)
    }
}

/// The size of a tile, as the number of times that a cell's side is halved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileSize(u32);

impl TileSize {
    pub const MOST_HALVINGS: u32 = 4;
    pub const CELL: Self = Self(0);

    /// Returns the size whose side is a cell's halved this many times, or the smallest size if that is too many.
    pub fn halved(times: u32) -> Self {
        Self(times.min(Self::MOST_HALVINGS))
    }

    /// Returns a tile's area, as a number of the smallest tiles.
    pub fn area(self) -> u32 {
        1 << (2 * (Self::MOST_HALVINGS - self.0))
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

pub struct AtlasAllocator {
    size: UVec2,
    cells: TileGrid,
    cell_count: u32,
    /// The area that has been handed out or skipped, in the units of `TileSize::area`.
    used_area: u32,
}

impl AtlasAllocator {
    /// Lays out `cell_count` cells in a grid that is about square. Their side is `wanted_side`, or less if the largest
    /// texture could not otherwise hold them and `rows_height` more texels for `allocate_rows`.
    pub fn new(cell_count: u32, wanted_side: u32, rows_height: u32) -> Self {
        // An even side puts a cascade's centre on a corner between texels.
        let side_with = |columns: u32| wanted_side.min((TEXTURE_SIDE - rows_height) / columns) & !1;
        let cells_with = |columns: u32| cell_count.next_multiple_of(columns);
        let square = (cell_count as f32).sqrt().ceil().max(1.0) as u32;
        let side = side_with(square);
        let is_wider_better = side_with(square + 1) == side && cells_with(square + 1) < cells_with(square);
        let columns = square + u32::from(is_wider_better);
        Self {
            size: UVec2::new(columns, cell_count.div_ceil(columns)) * side,
            cells: TileGrid { corner: UVec2::ZERO, side, per_row: columns },
            cell_count,
            used_area: 0,
        }
    }

    /// Returns the size of the texture that holds all cells and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Returns a free tile, or `None` if there is no room for one of this size.
    pub fn allocate(&mut self, size: TileSize) -> Option<Tile> {
        let start = self.used_area.next_multiple_of(size.area());
        let cell = start / TileSize::CELL.area();
        if cell >= self.cell_count {
            return None;
        }
        self.used_area = start + size.area();
        let mut tile = self.cells.tile(cell);
        for halvings in 1..=size.0 {
            let quarters = TileGrid { corner: tile.corner, side: tile.side / 2, per_row: 2 };
            tile = quarters.tile(start / TileSize(halvings).area() % 4);
        }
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
        // These take 2, 1¾, 2 3/16, 1 3/64 and 1/64 cells.
        for (halvings, count) in (0..).zip([2, 7, 35, 67, 4]) {
            for _ in 0..count {
                let tile = atlas.allocate(TileSize::halved(halvings)).unwrap();
                assert_eq!(tile.side, 256 >> halvings);
                tiles.push(tile);
            }
        }
        assert_eq!(atlas.allocate(TileSize::halved(4)), None);
        // Seven cells take four columns and two rows.
        assert_eq!(atlas.size(), UVec2::new(4 * 256, 2 * 256 + 2 * 100));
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
    fn a_grid_is_wider_than_a_square_if_that_leaves_fewer_cells_empty() {
        let size = |cell_count, side| AtlasAllocator::new(cell_count, side, 0).size() / side;
        assert_eq!([size(3, 2048), size(4, 2048), size(8, 2048)], [(3, 1), (2, 2), (4, 2)].map(UVec2::from));
        assert_eq!(size(8, 2500), UVec2::new(3, 3), "four columns would not fit");
    }

    #[test]
    fn cells_shrink_to_fit_the_largest_texture() {
        let mut atlas = AtlasAllocator::new(16, TEXTURE_SIDE, 2048);
        assert_eq!(atlas.allocate(TileSize::CELL).unwrap().side, (TEXTURE_SIDE - 2048) / 4);
        atlas.allocate_rows(1024, 4, 2);
        assert_eq!(atlas.size().y, TEXTURE_SIDE);
    }
}
