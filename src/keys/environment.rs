//! The keys of the environment: the background, the ambient light and the fog.

use std::path::PathBuf;

use super::{Background, key_set};
use crate::color::Color;
use crate::limits::MAGNITUDE;

key_set! {
    /// What surrounds the scene.
    pub struct Environment {
        /// What shows where nothing is drawn.
        background: Background = Background::Sky,
        /// A Radiance or OpenEXR panorama to light the scene by, in place of the sky.
        hdr: PathBuf,
        /// Whether a scene with no light and no panorama gets a sun.
        default_sun: bool = true,
        /// A factor that multiplies the light from the sky or the panorama.
        ambient: f32 = 1.0 => 0.0..=MAGNITUDE,
        /// An even haze. By default there is none.
        fog: Fog,
    }
}

key_set! {
    /// An even haze.
    pub struct Fog {
        /// The colour that far things fade to.
        color: Color = Color::hex(0xc0d0e0),
        /// How thick the haze is. The share of light that gets through is `exp(-density × metres)`.
        density: f32 = 0.01 => 0.0..=MAGNITUDE,
    }
}
