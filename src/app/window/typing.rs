//! Finds where logic takes typed text, and shows there what an input method is composing.

use glam::Vec2;

use super::session::Session;
use crate::Result;
use crate::color::Color;
use crate::keys::Panel;
use crate::load::fallback_font;
use crate::render::{Annotation, Ink};
use crate::scene::{Font, Fonts, PanelState, Posed, Rect};

/// Logic that names no box takes text at the left, this many points above the picture's bottom.
const DEFAULT_PLACE: Vec2 = Vec2::new(16.0, 160.0);
/// The sRGB colours of the text that is being composed, and of its box.
const INK: u32 = 0x101418;
const PAPER: u32 = 0xfff8e0;

impl Session {
    /// Returns the rectangle in points where logic takes text, or `None` while it wants none. That is the topmost box with
    /// `typing`. Logic that has never given a box that key wants text for as long as it reads it.
    pub fn typing_box(&self, aspect: f32) -> Option<Rect> {
        let logic = self.run.logic;
        if self.sources.input.is_some() {
            return None;
        }
        if !logic.has_typing_boxes {
            let corner = DEFAULT_PLACE.with_y(Rect::picture(aspect).max.y - DEFAULT_PLACE.y);
            return logic.reads_text.then(|| Rect::at(corner, Vec2::ZERO));
        }
        let scene = self.run.playback.at(self.run.playback.moment(), None);
        scene.placed_huds(aspect).iter().rfind(|hud| hud.panel.state.typing).map(|hud| hud.panel.rect)
    }

    /// Returns a box with the text that is being composed, if there is any. It lies just above the typing box, or under one
    /// at the top of the picture, so that what has been typed stays in sight.
    pub(super) fn composition(&self, aspect: f32) -> Result<Option<Annotation>> {
        let typing_box = if self.composing.is_empty() { None } else { self.typing_box(aspect) };
        let Some(typing_box) = typing_box else { return Ok(None) };
        let keys =
            Panel::new().text(&*self.composing).color(Color::hex(INK)).background(Color::hex(PAPER)).padding(2.0);
        let panel = PanelState::new(&keys, Fonts { own: &Font::built_in()?, fallback: &fallback_font }, None, 0, None)?;
        let above = typing_box.min.y - panel.look.size.y;
        let corner = typing_box.min.with_y(if above >= 0.0 { above } else { typing_box.max.y });
        Ok(Some(Annotation { rect: Rect::at(corner, panel.look.size), ink: Ink::Panel(panel), snaps: true }))
    }
}

#[cfg(test)]
mod tests {
    use crate::app::window::tests::session;

    #[test]
    fn what_is_composed_shows_just_above_the_typing_box_and_only_while_that_shows() {
        let composed = |keys: &str| {
            let (mut session, _folder) = session(&format!("[[node]]\n{keys}"), 0.0, None);
            session.composing = "ka".into();
            let frame = session.frame([128, 72]);
            session.annotate(&frame).unwrap().over_hud.pop().map(|text| [text.rect.min.x, text.rect.max.y.round()])
        };
        let typing_box = "hud = { offset = [30, 500], size = [200, 20], typing = true }";
        assert_eq!(composed(typing_box), Some([30.0, 500.0]));
        assert_eq!(composed(&format!("{typing_box}\nvisible = false")), None);
    }
}
