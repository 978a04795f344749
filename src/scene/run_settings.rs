//! The settings that logic can change while it runs.

use std::time::Duration;

use crate::keys::{Patch, Render};
use crate::weight::weigh_inline;

/// Settings that have been set. `Changes` has those of one tick or answer, and a playback has all so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunSettings {
    /// The scene file's `[render]` keys come with tick 0, under any that logic sets in it.
    pub render: Render,
    pub fullscreen: Option<bool>,
    /// A factor on every sound.
    pub volume: Option<f32>,
    /// The world time at which logic paused the world. Going on again removes it.
    pub paused_at: Patch<Duration>,
}

weigh_inline!(RunSettings);

impl RunSettings {
    /// Takes in the settings that are set later.
    pub fn update(&mut self, later: &Self) {
        self.render.update(&later.render);
        self.fullscreen = later.fullscreen.or(self.fullscreen);
        self.volume = later.volume.or(self.volume);
        if !later.paused_at.is_keep() {
            self.paused_at.clone_from(&later.paused_at);
        }
    }
}
