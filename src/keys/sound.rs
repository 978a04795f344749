//! The keys of a node's `sound`.

use std::path::PathBuf;

use super::key_set;
use crate::limits::{MAGNITUDE, SOUND_SPEED, VOLUME};

key_set! {
    /// A sound that a node makes. A path by itself is short for a sound with that `file`.
    ///
    /// ```
    /// use inbetween::{Node, Sound};
    /// let fountain = Node::new().sound(Sound::new().file("water.ogg").looped(true).range(20.0));
    /// ```
    pub struct Sound {
        /// A WAV, Ogg Vorbis, FLAC or MP3 file. Each `set` that names it starts it again, at the tick's time.
        file: PathBuf,
        /// A factor on the file's samples. It blends.
        volume: f32 = 1.0 => VOLUME,
        /// How fast the file plays, which changes its pitch too.
        speed: f64 = 1.0 => SOUND_SPEED,
        /// Plays the file again and again.
        looped as "loop": bool = false,
        /// Makes the sound come from the node's place, and fade to nothing this many metres from the camera.
        range: f32 => 1e-6..=MAGNITUDE,
    }
    shorthand file;
}

impl From<&str> for Sound {
    fn from(file: &str) -> Self {
        Self::new().file(file)
    }
}
