//! Labels and HUD boxes with every default filled in and their text laid out. Lengths are in points.

use std::sync::Arc;

use glam::{BVec2, Vec2, Vec4};

use super::{Blend, Fonts, Image, TextLayout};
use crate::color::Color;
use crate::keys::{Hover, Panel};
use crate::weight::weigh_fields;
use crate::{Error, Result, limits};

/// Points in the picture's height.
pub const PICTURE_POINTS: f32 = 720.0;
/// Ems between a box's sides and its text.
pub const TEXT_PADDING: f32 = 0.2;

/// The part of a box that blends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PanelLook {
    /// Both are premultiplied, so that a colour that is not there has no part in a blend.
    pub color: Vec4,
    pub background: Vec4,
    pub size: Vec2,
    /// Which sides fit the text, and so change with it at the tick.
    fits: BVec2,
    pub offset: Vec2,
    pub bar: Option<f32>,
}

impl PanelLook {
    /// The same under the pointer.
    pub fn hovered(self, hover: &Hover) -> Self {
        let (tint, glow) =
            (hover.tint.or(Color::WHITE).premultiplied(), hover.glow.or(Color::BLACK).premultiplied().truncate());
        let background = self.background * tint;
        let lit = (background.truncate() + glow).min(glam::Vec3::ONE);
        Self { color: self.color * tint, background: lit.extend(background.w.max(lit.max_element())), ..self }
    }
}

impl Blend for PanelLook {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self {
            color: self.color + (to.color - self.color) * amount,
            background: self.background + (to.background - self.background) * amount,
            size: Vec2::select(self.fits | to.fits, self.size, self.size + (to.size - self.size) * amount),
            offset: self.offset + (to.offset - self.offset) * amount,
            bar: self.bar.map(|bar| bar.blend(&to.bar.unwrap_or(bar), amount)),
            fits: self.fits,
        }
    }
}

#[derive(Clone, Debug)]
pub struct PanelState {
    /// Later boxes cover earlier ones.
    pub order: u64,
    pub look: PanelLook,
    pub text: Option<Arc<TextLayout>>,
    pub font_size: f32,
    pub image: Option<Arc<Image>>,
    /// As shares of a width and a height.
    pub anchor: Vec2,
    pub declutter: bool,
}

weigh_fields!(PanelState { heap: [text, image], inline: [order, look, font_size, anchor, declutter] });

impl PanelState {
    /// It keeps the text's layout from `before` if that still holds.
    pub fn new(
        keys: &Panel,
        fonts: Fonts<'_>,
        image: Option<Arc<Image>>,
        order: u64,
        before: Option<&Self>,
    ) -> Result<Self> {
        let (size, font_size) = (keys.or_default().size(), keys.or_default().font_size());
        if size.min_element() < 0.0 || size.max_element() > limits::SCREEN_POINTS {
            let cause = format!("its sides go from 0 to {} points", limits::SCREEN_POINTS);
            return Err(Error::bad_value(cause).in_key("size"));
        }
        let width = if size.x > 0.0 { size.x / font_size - 2.0 * TEXT_PADDING } else { f32::INFINITY };
        let text = keys.text.get().filter(|text| !text.0.is_empty()).map(|text| {
            let (text, align) = (&text.0, keys.or_default().align());
            let kept =
                before.and_then(|before| before.text.clone()).filter(|old| old.is_of(fonts.own, text, width, align));
            kept.map_or_else(|| TextLayout::new(fonts, text, width, align).map(Arc::new), Ok)
        });
        let text = text.transpose().map_err(|error| error.in_key("font"))?;
        let fitted = match (&text, &image) {
            (Some(text), _) => (text.size + Vec2::new(2.0 * TEXT_PADDING, 0.0)) * font_size,
            (None, Some(image)) => image_size(image, size),
            (None, None) => Vec2::ZERO,
        };
        let is_unset = size.cmpeq(Vec2::ZERO);
        let look = PanelLook {
            color: keys.or_default().color().premultiplied(),
            background: keys.background.get().map_or(Vec4::ZERO, |color| color.premultiplied()),
            size: Vec2::select(is_unset, fitted, size),
            fits: is_unset & BVec2::splat(text.is_some()),
            offset: keys.or_default().offset(),
            bar: keys.bar.get().copied(),
        };
        let anchor = keys.or_default().anchor() as u8;
        let anchor = Vec2::new(f32::from(anchor % 3), f32::from(anchor / 3)) / 2.0;
        Ok(Self { order, look, text, font_size, image, anchor, declutter: keys.or_default().declutter() })
    }

    pub fn text_bytes(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.text().len())
    }
}

/// In its own proportions if a side is `given`, and otherwise at a point a pixel.
fn image_size(image: &Image, given: Vec2) -> Vec2 {
    let own = glam::UVec2::from(image.size()).as_vec2();
    if given == Vec2::ZERO { own } else { own * (given / own).max_element() }
}
