//! Fills the holes in a grid of heights with a smooth surface that meets their edges.

/// The number of relaxation sweeps at each level. Few are needed, because the coarser levels have solved the low
/// frequencies.
const SWEEPS: usize = 12;

/// A grid of heights, row by row, with NaN in the holes.
pub struct Grid {
    pub width: usize,
    pub cells: Vec<f32>,
}

impl Grid {
    /// Solves Laplace's equation in the holes by multigrid, so the cost is in proportion to the grid.
    pub fn fill_holes(&mut self) {
        let is_hole = Vec::from_iter(self.cells.iter().map(|cell| cell.is_nan()));
        if self.cells.len() == 1 || !is_hole.contains(&true) {
            return;
        }
        let holes = || (0..is_hole.len()).filter(|&index| is_hole[index]);
        let mut coarse = self.halved();
        coarse.fill_holes();
        for index in holes() {
            self.cells[index] = coarse.cells[index / self.width / 2 * coarse.width + index % self.width / 2];
        }
        for _ in 0..SWEEPS {
            for index in holes() {
                self.cells[index] = self.mean_of_neighbours(index);
            }
        }
    }

    /// Returns a grid of half the size. Each cell is the mean of the known heights in a block of 2 by 2.
    fn halved(&self) -> Self {
        let mut cells = Vec::new();
        for rows in self.cells.chunks(2 * self.width) {
            cells.extend((0..self.width).step_by(2).map(|left| {
                let block = rows.chunks(self.width).flat_map(|row| &row[left..self.width.min(left + 2)]);
                let known = block.filter(|cell| !cell.is_nan());
                known.clone().sum::<f32>() / known.count() as f32
            }));
        }
        Self { width: self.width.div_ceil(2), cells }
    }

    fn mean_of_neighbours(&self, index: usize) -> f32 {
        let column = index % self.width;
        let left = if column > 0 { Some(index - 1) } else { None };
        let right = if column + 1 < self.width { Some(index + 1) } else { None };
        let around = [left, right, index.checked_sub(self.width), Some(index + self.width)];
        let neighbours = around.into_iter().filter_map(|neighbour| self.cells.get(neighbour?));
        neighbours.clone().sum::<f32>() / neighbours.count() as f32
    }
}
