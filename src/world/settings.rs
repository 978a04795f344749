//! The settings that logic can change: how the picture is made, the window, the volume and the pause.

use super::World;
use crate::Result;
use crate::keys::{Patch, Render, Value, check_range};
use crate::limits::VOLUME;

impl World {
    /// Changes how the picture is made, from this tick's time on. Keys that are not set stay as they are.
    pub fn set_render(&mut self, keys: &Render) -> Result<()> {
        keys.check()?;
        self.pending.settings.render.update(keys);
        Ok(())
    }

    /// Makes the window fill the screen, or stop doing so.
    pub fn set_fullscreen(&mut self, is_fullscreen: bool) {
        self.pending.settings.fullscreen = Some(is_fullscreen);
    }

    /// Sets the factor on every sound. It starts as 1, and 0 is silence.
    pub fn set_volume(&mut self, volume: f32) -> Result<()> {
        check_range(volume, VOLUME)?;
        self.pending.settings.volume = Some(volume);
        Ok(())
    }

    /// Holds a window's world time, or lets it go on. No tick runs meanwhile, so only
    /// [`Logic::respond`](crate::Logic::respond) can end a pause. A pause takes no world time, so a capture or a replay
    /// passes straight over it.
    pub fn pause(&mut self, is_paused: bool) {
        if std::mem::replace(&mut self.summary.logic.is_paused, is_paused) != is_paused {
            self.pending.settings.paused_at = if is_paused { Patch::Set(self.now()) } else { Patch::Remove };
        }
    }
}
