//! The default look of a thing that has only a position: a table's object, or a copy of a node with `markers`.

use crate::keys::Shape;

/// With more markers than this, each is drawn as a cube, since it is too small to be worth a sphere's triangles.
const MOST_BALLS: usize = 1000;

/// A set of markers that are shown together.
#[derive(Clone, Copy)]
pub struct Markers {
    pub count: usize,
}

impl Markers {
    /// Returns whether there are few enough for each to be drawn in detail.
    pub fn are_few(self) -> bool {
        self.count <= MOST_BALLS
    }

    pub fn shape(self) -> Shape {
        if self.are_few() { Shape::Sphere } else { Shape::Cube }
    }

    /// Returns the width of a table's markers, in metres. `extent` is the longest side of the box around all its rows.
    pub fn width_in_table(self, extent: f32) -> f32 {
        self.width(extent, if self.count < 5 { 25.0 } else { 70.0 })
    }

    /// Returns the width of copies, in metres. A table's markers each have a dot that shows from any distance. Copies
    /// have none, so a crowd of them needs wider markers.
    pub fn width_of_copies(self, extent: f32) -> f32 {
        self.width(extent, 40.0)
    }

    /// Returns a width at which markers that are spread over a square seldom touch.
    fn width(self, extent: f32, fewest_across: f32) -> f32 {
        extent / (2.0 * (self.count as f32).sqrt()).max(fewest_across)
    }
}
