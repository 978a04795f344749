//! Collects annotations, and remembers the room that they take.

use std::sync::Arc;

use glam::Vec2;

use super::INSET;
use crate::Result;
use crate::color::Color;
use crate::keys::Panel;
use crate::render::{Annotation, Ink};
use crate::scene::{BACKDROP_ALPHA, Font, Fonts, PanelState, Rect, TEXT_PADDING, TextLayout};

pub const SMALL_FONT_SIZE: f32 = 13.0;
/// The sRGB colour of text that is read only when it is looked for.
const FAINT: u32 = 0xd0d6de;

pub struct Pen {
    /// The annotations, in drawing order.
    pub annotations: Vec<Annotation>,
    taken: Vec<Rect>,
}

impl Pen {
    pub fn avoiding(taken: Vec<Rect>) -> Self {
        Self { annotations: Vec::new(), taken }
    }

    pub fn avoid(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    pub fn is_free(&self, rect: Rect) -> bool {
        !self.taken.iter().any(|taken| taken.overlaps(&rect))
    }

    /// Takes the highest free place for a box that starts at `left`, and returns it.
    pub fn below_others(&mut self, left: f32, size: Vec2) -> Rect {
        let at = |top: f32| Rect { min: Vec2::new(left, top), max: Vec2::new(left, top) + size };
        let mut tops = Vec::from_iter(self.taken.iter().map(|taken| taken.max.y + INSET / 2.0).chain([INSET]));
        tops.sort_by(f32::total_cmp);
        let rect = tops.into_iter().map(at).find(|&rect| self.is_free(rect)).unwrap_or(at(INSET));
        self.avoid(rect);
        rect
    }

    /// Returns the size of a text's box.
    pub fn text_size(text: &TextLayout, font_size: f32) -> Vec2 {
        (text.size + Vec2::new(2.0 * TEXT_PADDING, 0.0)) * font_size
    }

    /// Adds a dark box, on which white text can be read over any picture.
    pub fn backdrop(&mut self, rect: Rect) {
        self.fill(rect, Color::BLACK.with_alpha(BACKDROP_ALPHA));
    }

    /// Adds a rectangle whose edges are on whole pixels.
    pub fn fill(&mut self, rect: Rect, color: Color) {
        self.annotations.push(Annotation { ink: Ink::Solid(color), rect, snaps: true });
    }

    /// Adds a rectangle that may move by less than a pixel.
    pub fn fill_smoothly(&mut self, rect: Rect, color: Color) {
        self.annotations.push(Annotation { ink: Ink::Solid(color), rect, snaps: false });
    }

    /// Adds white text, with the top left of its box at `corner`.
    pub fn text(&mut self, text: &Arc<TextLayout>, font_size: f32, corner: Vec2) -> Result<()> {
        self.fading_text(text, font_size, corner, 1.0)
    }

    pub fn fading_text(&mut self, text: &Arc<TextLayout>, font_size: f32, corner: Vec2, opacity: f32) -> Result<()> {
        self.write(text, &Panel::new().font_size(font_size).color(Color::WHITE.with_alpha(opacity)), corner, true)
    }

    /// Adds small and faint text, which may move by less than a pixel.
    pub fn faint_text(&mut self, text: &Arc<TextLayout>, corner: Vec2) -> Result<()> {
        self.write(text, &Panel::new().font_size(SMALL_FONT_SIZE).color(Color::hex(FAINT)), corner, false)
    }

    fn write(&mut self, text: &Arc<TextLayout>, keys: &Panel, corner: Vec2, snaps: bool) -> Result<()> {
        let blank = PanelState::new(keys, Fonts { own: &Font::built_in()?, fallback: &|_| None }, None, 0, None)?;
        let rect = Rect::at(corner, Self::text_size(text, blank.font_size));
        self.annotations.push(Annotation {
            ink: Ink::Panel(PanelState { text: Some(Arc::clone(text)), ..blank }),
            rect,
            snaps,
        });
        Ok(())
    }
}
