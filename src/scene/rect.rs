//! A rectangle on the picture.

use glam::Vec2;

use super::PICTURE_POINTS;

/// An axis-aligned rectangle, measured to the right and down from the picture's top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    /// Returns the whole of a picture with this aspect ratio, in points.
    pub fn picture(aspect: f32) -> Self {
        Self { min: Vec2::ZERO, max: Vec2::new(aspect, 1.0) * PICTURE_POINTS }
    }

    /// Returns the rectangle that has these opposite corners.
    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }

    pub fn contains(&self, point: Vec2) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }
}
