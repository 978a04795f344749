//! Lays out a shot's caption.

use std::sync::Arc;

use glam::Vec2;

use super::pen::Pen;
use crate::Result;
use crate::color::Color;
use crate::scene::{BACKDROP_ALPHA, PICTURE_POINTS, Rect, TextLayout};

const FONT_SIZE: f32 = 28.0;
/// The gap under a caption, which leaves room for a grid's numbers.
const RISE: f32 = 40.0;
const PADDING: Vec2 = Vec2::new(8.0, 6.0);
/// A caption wraps at this share of the picture's width.
const WIDTH_SHARE: f32 = 0.85;

pub struct Caption {
    pub text: Arc<TextLayout>,
    pub opacity: f32,
}

impl Caption {
    /// Returns the width at which a caption wraps in a picture of this aspect ratio, in ems.
    pub fn most_width(aspect: f32) -> f32 {
        WIDTH_SHARE * aspect * PICTURE_POINTS / FONT_SIZE
    }

    /// Adds the caption at the bottom of an area.
    pub(super) fn lay_out(&self, pen: &mut Pen, area: Rect) -> Result<()> {
        let size = Pen::text_size(&self.text, FONT_SIZE);
        let corner = Vec2::new((area.min.x + area.max.x - size.x) / 2.0, area.max.y - RISE - size.y);
        let backdrop = Rect { min: corner - PADDING, max: corner + size + PADDING };
        pen.fill(backdrop, Color::BLACK.with_alpha(BACKDROP_ALPHA * self.opacity));
        pen.fading_text(&self.text, FONT_SIZE, corner, self.opacity)
    }
}
