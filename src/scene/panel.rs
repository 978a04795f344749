//! Labels and HUD boxes with every default filled in and their text laid out. Lengths are in points.

use std::sync::Arc;

use glam::{BVec2, Vec2, Vec4};

use super::{Blend, Font, Fonts, Image, TextLayout};
use crate::color::Color;
use crate::keys::{Hover, Panel};
use crate::weight::weigh_fields;
use crate::{Error, Result, limits};

/// The height of every picture, in points.
pub const PICTURE_POINTS: f32 = 720.0;
/// The space between a panel's sides and its text, in ems.
pub const TEXT_PADDING: f32 = 0.2;

/// The values of a panel that blend between ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PanelLook {
    /// The colour of the text and the bar. Both colours are premultiplied, so a transparent one adds nothing to a
    /// blend.
    pub color: Vec4,
    pub background: Vec4,
    pub size: Vec2,
    /// Whether the width and the height are fitted to the text. A fitted side does not blend, and changes with the
    /// text.
    fits: BVec2,
    pub offset: Vec2,
    pub bar: Option<f32>,
    /// A factor on the alpha of the whole panel. It is under 1 only for a label whose node is going out of sight.
    pub opacity: f32,
}

impl PanelLook {
    /// Returns the look with each side that is fitted to its text taken from `size`.
    pub fn fitted_to(self, size: Vec2) -> Self {
        Self { size: Vec2::select(self.fits, size, self.size), ..self }
    }

    /// Returns the look with a hover applied.
    pub fn hovered(self, hover: &Hover) -> Self {
        let tint = hover.tint.or(Color::WHITE).premultiplied();
        let glow = hover.glow.or(Color::BLACK).premultiplied().truncate();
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
            ..*self
        }
    }
}

/// A label or a HUD box, ready to draw.
#[derive(Clone, Debug)]
pub struct PanelState {
    /// A panel covers those with a lower order.
    pub order: u64,
    pub look: PanelLook,
    pub text: Option<Arc<TextLayout>>,
    pub font_size: f32,
    pub image: Option<Arc<Image>>,
    /// The point at which a HUD box is aligned with its parent, as fractions of the width and the height.
    pub anchor: Vec2,
    pub declutter: bool,
    pub occlude: bool,
}

weigh_fields!(PanelState { heap: [text, image], inline: [order, look, font_size, anchor, declutter, occlude] });

impl PanelState {
    /// Makes a panel from its keys. It reuses the text layout of `before` if the text, font, width and alignment are
    /// equal.
    pub fn new(
        keys: &Panel,
        fonts: Fonts<'_>,
        image: Option<Arc<Image>>,
        order: u64,
        before: Option<&Self>,
    ) -> Result<Self> {
        let size = keys.or_default().size();
        let font_size = keys.or_default().font_size();
        if size.min_element() < 0.0 || size.max_element() > limits::SCREEN_POINTS {
            let cause = format!("its sides go from 0 to {} points", limits::SCREEN_POINTS);
            return Err(Error::bad_value(cause).in_key("size"));
        }
        let width = if size.x > 0.0 { size.x / font_size - 2.0 * TEXT_PADDING } else { f32::INFINITY };
        let align = keys.or_default().align();
        let text = match keys.text.get() {
            Some(text) if !text.0.is_empty() => match before.and_then(|before| before.text.as_ref()) {
                Some(old) if old.is_of(fonts.own, &text.0, width, align) => Some(Arc::clone(old)),
                _ => {
                    Some(Arc::new(TextLayout::new(fonts, &text.0, width, align).map_err(|error| error.in_key("font"))?))
                }
            },
            _ => None,
        };
        let fitted = match (&text, &image) {
            (Some(text), _) => padded_size(text, font_size),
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
            opacity: 1.0,
        };
        let anchor = keys.or_default().anchor() as u8;
        let anchor = Vec2::new(f32::from(anchor % 3), f32::from(anchor / 3)) / 2.0;
        let declutter = keys.or_default().declutter();
        let occlude = keys.or_default().occlude();
        Ok(Self { order, look, text, font_size, image, anchor, declutter, occlude })
    }

    /// Returns the panel with another text in place of its own. `fallback` finds fonts for letters that its font lacks.
    pub fn with_text(&self, text: &str, fallback: &dyn Fn(char) -> Option<Arc<Font>>) -> Result<Self> {
        let Some(own) = &self.text else { return Ok(self.clone()) };
        let layout = own.with_text(text, fallback)?;
        let look = self.look.fitted_to(padded_size(&layout, self.font_size));
        Ok(Self { look, text: Some(Arc::new(layout)), ..self.clone() })
    }

    pub fn text_bytes(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.text().len())
    }
}

/// Returns the size of a panel that fits a text.
fn padded_size(text: &TextLayout, font_size: f32) -> Vec2 {
    (text.size + Vec2::new(2.0 * TEXT_PADDING, 0.0)) * font_size
}

/// Returns the size of a panel's image. It keeps its proportions if a side is `given`, and else has one point per
/// pixel.
fn image_size(image: &Image, given: Vec2) -> Vec2 {
    let own = glam::UVec2::from(image.size()).as_vec2();
    if given == Vec2::ZERO { own } else { own * (given / own).max_element() }
}
