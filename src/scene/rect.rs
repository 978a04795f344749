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

    /// Returns the rectangle that has this top left corner and this size.
    pub fn at(min: Vec2, size: Vec2) -> Self {
        Self { min, max: min + size }
    }

    /// Moves each edge inwards, but not past the middle.
    pub fn inset(&self, by: Vec2) -> Self {
        let by = by.min(self.size() / 2.0);
        Self { min: self.min + by, max: self.max - by }
    }

    /// Returns the part that lies in both rectangles. If they do not overlap, its size is negative.
    pub fn intersection(&self, other: &Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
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
