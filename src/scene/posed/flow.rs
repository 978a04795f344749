//! Lines up the children of a HUD box in a column, a row or a grid.

use std::ops::Range;

use glam::Vec2;

use crate::keys::Flow;
use crate::scene::Rect;

/// A child of a grid may pass the width by this many points, so that rounding never wraps one that just fits.
const SLACK: f32 = 0.01;

/// The places of a box's children, from the top left of its padding.
pub struct FlowLayout {
    direction: Flow,
    /// The room that each child is given. In a grid it is as high as the highest child of its row.
    cells: Vec<Rect>,
    /// The size that just holds all the children.
    pub size: Vec2,
}

/// Lays out children of these sizes, `gap` apart. A grid wraps at `width`.
pub fn flow(direction: Flow, sizes: &[Vec2], gap: f32, width: f32) -> FlowLayout {
    let mut layout = FlowLayout { direction, cells: Vec::with_capacity(sizes.len()), size: Vec2::ZERO };
    let mut top = 0.0;
    for row in rows(direction, sizes, gap, width) {
        let height = sizes[row.clone()].iter().map(|size| size.y).fold(0.0, f32::max);
        let mut left = 0.0;
        for size in &sizes[row] {
            let cell = Rect::at(Vec2::new(left, top), size.with_y(height));
            layout.size = layout.size.max(cell.max);
            layout.cells.push(cell);
            left = cell.max.x + gap;
        }
        top += height + gap;
    }
    layout
}

/// Returns the range of children in each row.
fn rows(direction: Flow, sizes: &[Vec2], gap: f32, width: f32) -> Vec<Range<usize>> {
    let mut rows = Vec::<Range<usize>>::new();
    let mut left = 0.0;
    for (index, size) in sizes.iter().enumerate() {
        let fits = match direction {
            Flow::Column => false,
            Flow::Row => true,
            Flow::Grid => left + size.x <= width + SLACK,
        };
        match rows.last_mut() {
            Some(row) if fits => row.end += 1,
            _ => {
                rows.push(index..index + 1);
                left = 0.0;
            }
        }
        left += size.x + gap;
    }
    rows
}

impl FlowLayout {
    /// Returns each child's cell in a box with this much room inside its padding. The cells of a column are as wide as
    /// that, and those of a row as high, so that a child's `anchor` aligns it across the flow.
    pub fn cells_within(&self, room: Vec2) -> impl Iterator<Item = Rect> {
        self.cells.iter().map(move |&Rect { min, max }| match self.direction {
            Flow::Column => Rect { min, max: max.with_x(room.x) },
            Flow::Row => Rect { min, max: max.with_y(room.y) },
            Flow::Grid => Rect { min, max },
        })
    }
}
