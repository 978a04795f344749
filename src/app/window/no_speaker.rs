//! Stands in for the sound device in a program that is built without the `speaker` feature.

use crate::audio::Cue;

pub struct Speaker;

impl Speaker {
    pub fn open() -> Self {
        log::warn!("this program was built without inbetween's `speaker` feature, so a window has no sound");
        Self
    }

    pub fn cue(&self, _: Cue) {}
}
