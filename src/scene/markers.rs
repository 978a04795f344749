//! The default look of a thing that has only a position: a table's object, or a copy of a node with `markers`.

use crate::keys::{Geometry, Node, Shape};

/// With more markers than this, each is drawn as a cube, since it is too small to be worth a sphere's triangles.
const MOST_BALLS: usize = 1000;
/// A marker whose size nobody chose is at most this many points wide on the screen, however near it comes.
pub const MARKER_POINTS: f32 = 22.0;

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

    fn shape(self) -> Shape {
        if self.are_few() { Shape::Sphere } else { Shape::Cube }
    }

    /// Returns the keys of a marker's shape. One that `has_rotation` is a dart that points along +Z, with a ridge on top
    /// so that all of its rotation shows.
    pub fn keys(self, has_rotation: bool) -> Node {
        if !has_rotation {
            return Node::new().mesh(self.shape());
        }
        let corners = [0.0, 0.0, 0.9, 0.55, -0.1, -0.6, -0.55, -0.1, -0.6, 0.0, 0.35, -0.35];
        Node::new().geometry(Geometry::new().positions(corners).indices([0, 1, 3, 0, 3, 2, 0, 2, 1, 1, 2, 3]))
    }

    /// Returns the width of a table's markers, in metres. `extent` is the longest side of the box around all its rows.
    pub fn width_in_table(self, extent: f32) -> f32 {
        let fewest_across = match self.count {
            ..5 => 30.0,
            5..50 => 45.0,
            _ => 70.0,
        };
        self.width(extent, fewest_across)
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
