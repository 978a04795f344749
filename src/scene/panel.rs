//! Labels and HUD boxes with every default filled in and their text laid out. Lengths are in points.

use std::sync::Arc;

use glam::{BVec2, Vec2, Vec3, Vec4};

use super::{Blend, Font, Fonts, Image, TextLayout};
use crate::keys::{Flow, Hover, Panel};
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
    /// Whether the width and the height are fitted to the text or to flowing children. A fitted side does not blend,
    /// and changes with them.
    pub fits: BVec2,
    pub offset: Vec2,
    pub bar: Option<f32>,
    /// A premultiplied factor on all of the panel's colours and its image. It holds the tints of a HUD box and of those
    /// around it, or the fading of a label whose node is going out of sight.
    pub tint: Vec4,
}

impl PanelLook {
    /// Returns the look with each side that is fitted to its text taken from `size`.
    pub fn fitted_to(self, size: Vec2) -> Self {
        Self { size: Vec2::select(self.fits, size, self.size), ..self }
    }

    /// Returns the tinted background, with the glow of any hover added.
    pub fn shown_background(&self, hover: Option<&Hover>) -> Vec4 {
        let background = self.background * self.tint;
        let Some(glow) = hover.and_then(|hover| hover.glow.get()) else { return background };
        let lit = (background.truncate() + glow.premultiplied().truncate()).min(Vec3::ONE);
        lit.extend(background.w.max(lit.max_element()))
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
    /// The points at the image's edges that do not stretch.
    pub slice: Vec2,
    pub padding: Vec2,
    pub flow: Option<Flow>,
    pub gap: f32,
    pub clip: bool,
    pub scroll: f32,
    /// A number that is new each time that `scroll` is set.
    pub scroll_serial: u64,
    pub on_screen: bool,
    pub typing: bool,
    pub declutter: bool,
    pub occlude: bool,
}

weigh_fields!(PanelState {
    heap: [text, image],
    inline: [
        order,
        look,
        font_size,
        anchor,
        slice,
        padding,
        flow,
        gap,
        clip,
        scroll,
        scroll_serial,
        on_screen,
        typing,
        declutter,
        occlude
    ]
});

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
        let padding = keys.or_default().padding().0;
        let flow = keys.flow.get().copied();
        let width =
            if size.x > 0.0 { (size.x - 2.0 * padding.x) / font_size - 2.0 * TEXT_PADDING } else { f32::INFINITY };
        let align = keys.or_default().align();
        let text = match keys.text.get() {
            Some(text) if !text.letters.is_empty() => match before.and_then(|before| before.text.as_ref()) {
                Some(old) if old.is_of(fonts.own, text, width, align) => Some(Arc::clone(old)),
                _ => Some(Arc::new(TextLayout::new(fonts, text, width, align).map_err(|error| error.in_key("font"))?)),
            },
            _ => None,
        };
        let fitted = match (&text, &image) {
            (Some(text), _) => padded_size(text, font_size, padding),
            (None, Some(image)) if flow.is_none() => image_size(image, size),
            (None, _) => 2.0 * padding,
        };
        let is_unset = size.cmpeq(Vec2::ZERO);
        let look = PanelLook {
            color: keys.or_default().color().premultiplied(),
            background: keys.background.get().map_or(Vec4::ZERO, |color| color.premultiplied()),
            size: Vec2::select(is_unset, fitted, size),
            fits: is_unset & BVec2::splat(text.is_some() || flow.is_some()),
            offset: keys.or_default().offset(),
            bar: keys.bar.get().copied(),
            tint: Vec4::ONE,
        };
        let anchor = keys.or_default().anchor() as u8;
        let anchor = Vec2::new(f32::from(anchor % 3), f32::from(anchor / 3)) / 2.0;
        Ok(Self {
            order,
            look,
            text,
            font_size,
            image,
            anchor,
            slice: keys.or_default().slice().0,
            padding,
            flow,
            gap: keys.or_default().gap(),
            clip: keys.or_default().clip(),
            scroll: keys.or_default().scroll(),
            scroll_serial: before.map_or(0, |before| before.scroll_serial),
            on_screen: keys.or_default().on_screen(),
            typing: keys.or_default().typing(),
            declutter: keys.or_default().declutter(),
            occlude: keys.or_default().occlude(),
        })
    }

    /// Returns the panel with another text in place of its own. `fallback` finds fonts for letters that its font lacks.
    pub fn with_text(&self, text: &str, fallback: &dyn Fn(char) -> Option<Arc<Font>>) -> Result<Self> {
        let Some(own) = &self.text else { return Ok(self.clone()) };
        let layout = own.with_text(text, fallback)?;
        let look = self.look.fitted_to(padded_size(&layout, self.font_size, self.padding));
        Ok(Self { look, text: Some(Arc::new(layout)), ..self.clone() })
    }

    /// Returns the size of a panel that would just fit the text, or zero if there is none.
    pub fn text_size(&self) -> Vec2 {
        self.text.as_ref().map_or(Vec2::ZERO, |text| padded_size(text, self.font_size, self.padding))
    }

    pub fn text_bytes(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.text().len())
    }
}

/// Returns the size of a panel that fits a text.
fn padded_size(text: &TextLayout, font_size: f32, padding: Vec2) -> Vec2 {
    (text.size + Vec2::new(2.0 * TEXT_PADDING, 0.0)) * font_size + 2.0 * padding
}

/// Returns the size of a panel's image. It keeps its proportions if a side is `given`, and else has one point per
/// pixel.
fn image_size(image: &Image, given: Vec2) -> Vec2 {
    let own = glam::UVec2::from(image.size()).as_vec2();
    if given == Vec2::ZERO { own } else { own * (given / own).max_element() }
}
