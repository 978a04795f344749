//! Lines and trails with every default filled in.

use std::sync::Arc;

use glam::Vec3;

use crate::color::Color;
use crate::keys::{Line, Numbers, Trail};
use crate::weight::weigh_fields;
use crate::{Error, Result, limits};

/// Points, of which no two in a row are the same.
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

#[derive(Clone, Debug)]
pub struct LineState {
    pub polyline: Arc<Polyline>,
    /// `None` takes the tint.
    pub color: Option<Color>,
    pub width: f32,
    pub closed: bool,
}

weigh_fields!(LineState { heap: [polyline], inline: [color, width, closed] });

impl LineState {
    pub fn new(keys: &Line, polyline: Arc<Polyline>) -> Self {
        let (color, width) = (keys.color.get().copied(), keys.or_default().width());
        Self { polyline, color, width, closed: keys.or_default().closed() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TrailState {
    pub seconds: f32,
    /// `None` takes the tint.
    pub color: Option<Color>,
    pub width: f32,
    pub fades: bool,
}

impl From<&Trail> for TrailState {
    fn from(keys: &Trail) -> Self {
        let (color, width) = (keys.color.get().copied(), keys.or_default().width());
        Self { seconds: keys.or_default().seconds(), color, width, fades: keys.or_default().fade() }
    }
}
