//! Does what logic asks of the window: filling the screen, another picture, and input methods.

use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::window::Fullscreen;

use super::gui::Gui;
use super::viewer::Viewer;
use crate::scene::{PICTURE_POINTS, Rect, RunSettings, aspect_of};

/// The requests that the window has already carried out.
pub struct Requests {
    settings: RunSettings,
    /// The box that input methods are on for, in points. It is `None` while they are off.
    typing: Option<Rect>,
}

impl Requests {
    /// Counts the settings of the first picture as carried out, so that they replace no flag. Full screen is left out,
    /// since the window has yet to act on it.
    pub fn after(settings: &RunSettings) -> Self {
        Self { settings: RunSettings { fullscreen: None, ..settings.clone() }, typing: None }
    }
}

impl Viewer<'_> {
    /// Acts on each setting that logic has changed. Going back in time undoes none of this.
    pub(super) fn follow_settings(&mut self) {
        let settings = &self.session.run.playback.settings;
        if *settings == self.requests.settings || self.session.clock.is_in_the_past() {
            return;
        }
        let before = std::mem::replace(&mut self.requests.settings, settings.clone());
        if let Some(is_fullscreen) = settings.fullscreen.filter(|_| settings.fullscreen != before.fullscreen) {
            self.window.set_fullscreen(is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        // What a player chooses in a game's menu replaces a flag, or a choice in the inspector.
        let picture = &mut self.session.picture;
        picture.quality.take_if(|_| settings.render.quality != before.render.quality);
        picture.tonemap.take_if(|_| settings.render.tonemap != before.render.tonemap);
        picture.exposure.take_if(|_| settings.render.exposure != before.render.exposure);
        self.stale = true;
    }

    /// Turns input methods on while logic wants text, and off at other times, since they would swallow a game's keys.
    pub(super) fn follow_typing(&mut self) {
        // While a field of the inspector has the cursor, egui turns them on, and it turns them off afterwards.
        if self.gui.as_ref().is_some_and(Gui::is_typing) {
            self.requests.typing = None;
            return;
        }
        let typing = self.session.typing_box(aspect_of(self.size));
        let before = std::mem::replace(&mut self.requests.typing, typing);
        if typing.is_some() != before.is_some() {
            log::debug!(target: "inbetween::frames", "input methods are {}", if typing.is_some() { "on" } else { "off" });
            self.window.set_ime_allowed(typing.is_some());
            self.session.composing.clear();
        }
        if let Some(rect) = typing.filter(|_| typing != before) {
            let [corner, size] = [rect.min, rect.size()].map(|points| points * self.size[1] as f32 / PICTURE_POINTS);
            self.window
                .set_ime_cursor_area(PhysicalPosition::new(corner.x, corner.y), PhysicalSize::new(size.x, size.y));
        }
    }
}
