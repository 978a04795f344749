//! Lines and trails with every default filled in.

use std::sync::Arc;

use glam::Vec3;

use crate::color::Color;
use crate::keys::{Line, Numbers, Trail};
use crate::weight::weigh_fields;
use crate::{Error, Result, limits};

/// The points of a line. No two consecutive points are equal.
#[derive(Debug)]
pub struct Polyline {
    pub points: Vec<Vec3>,
}

weigh_fields!(Polyline { uploaded: [points] });

impl Polyline {
    pub fn new(numbers: &Numbers) -> Result<Self> {
        let rows = numbers.rows()?;
        Error::check_count(rows.len(), limits::LINE_POINTS, "points")?;
        let mut points: Vec<_> = rows.iter().copied().map(Vec3::from).collect();
        points.dedup();
        Ok(Self { points })
    }
}

/// How a line's points are placed by its node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineKind {
    /// The points are in the node's space.
    Local,
    /// The points turn and move with the node, but take none of its scale.
    Unscaled,
    /// The line goes from the node straight down to a level, which is that of its one point in the space of the node's
    /// group.
    Drop,
}

/// A node's `line` with every default filled in.
#[derive(Clone, Debug)]
pub struct LineState {
    pub polyline: Arc<Polyline>,
    /// The line's colour. With `None`, it has the node's tint.
    pub color: Option<Color>,
    pub width: f32,
    pub closed: bool,
    pub kind: LineKind,
}

weigh_fields!(LineState { heap: [polyline], inline: [color, width, closed, kind] });

impl LineState {
    pub fn new(keys: &Line, polyline: Arc<Polyline>) -> Self {
        Self {
            polyline,
            color: keys.color.get().copied(),
            width: keys.or_default().width(),
            closed: keys.or_default().closed(),
            kind: LineKind::Local,
        }
    }

    /// Makes an open line that no key describes.
    pub fn through(mut points: Vec<Vec3>, kind: LineKind, color: Option<Color>, width: f32) -> Self {
        points.dedup();
        Self { polyline: Arc::new(Polyline { points }), color, width, closed: false, kind }
    }
}

/// A node's `trail` with every default filled in.
#[derive(Clone, Copy, Debug)]
pub struct TrailState {
    pub seconds: f32,
    /// The trail's colour. With `None`, it has the node's tint.
    pub color: Option<Color>,
    pub width: f32,
    pub fades: bool,
}

impl From<&Trail> for TrailState {
    fn from(keys: &Trail) -> Self {
        Self {
            seconds: keys.or_default().seconds(),
            color: keys.color.get().copied(),
            width: keys.or_default().width(),
            fades: keys.or_default().fade(),
        }
    }
}
