//! The keys that make a node a light, a camera, water or a terrain, and those that animate it.

use std::path::PathBuf;

use glam::{Vec2, Vec3};

use super::{Controls, Layers, LightKind, key_set};
use crate::color::Color;
use crate::limits::{FOV, MAGNITUDE};

/// The vertical field of view of a camera that sets none, in degrees.
pub const DEFAULT_FOV: f32 = 45.0;

key_set! {
    /// A light, which shines along its node's −Z.
    pub struct Light {
        /// The light's shape.
        kind: LightKind = LightKind::Point,
        /// The light's colour.
        color: Color = Color::WHITE,
        /// The light's strength. A directional light's is in lux, and is π by default. Any other's is in candela, and
        /// is 10 by default.
        intensity: f32 => 0.0..=MAGNITUDE,
        /// The distance at which the light has faded out, in metres. By default it falls off without end.
        range: f32 => 0.0..=MAGNITUDE,
        /// A spot light's outer half-angle, in degrees.
        cone: f32 = 45.0 => 0.0..=90.0,
        /// The half-angle within which a spot light is at full strength, in degrees. By default it is 0.8 of `cone`.
        inner_cone: f32 => 0.0..=90.0,
        /// Whether the light casts shadows. By default only a directional light does.
        shadows: bool,
        /// The diameter of a point or spot light, in metres. It softens shadows in a picture of many samples.
        diameter: f32 = 0.0 => 0.0..=MAGNITUDE,
        /// The apparent diameter of a directional light, in degrees. It softens shadows in a picture of many samples.
        angular_diameter: f32 = 0.0 => 0.0..=180.0,
    }
}

key_set! {
    /// A camera, which looks along its node's −Z.
    pub struct Camera {
        /// The vertical field of view in degrees.
        fov: f32 = DEFAULT_FOV => FOV,
        /// Makes the camera orthographic, seeing this many metres from top to bottom.
        ortho_height: f32 => 1e-6..=MAGNITUDE,
        /// True is short for `controls = "orbit"`.
        orbit: bool = false,
        /// What the mouse does to the camera. Logic does not see these moves.
        controls: Controls,
        /// The least and the most degrees that the mouse can make the camera look down by. By default it keeps the
        /// camera above the ground and the water.
        pitch: Vec2,
        /// The least and the most metres from its pivot that the mouse can take the camera to. By default it keeps the
        /// scene in sight.
        distance: Vec2,
        /// Whether the mouse can pan the camera.
        pan: bool = true,
        /// Moves the camera forward, past any pickable thing that comes between it and its target.
        collide: bool = false,
        /// The distance to what is sharp, in metres. By default it is the distance to the `look_at` point, or else 10.
        focus: f32 => 1e-6..=MAGNITUDE,
        /// The diameter of the lens, in metres. It blurs what is out of focus in a picture of many samples.
        aperture: f32 = 0.0 => 0.0..=MAGNITUDE,
    }
    either orbit or controls;
    either fov or ortho_height;
}

key_set! {
    /// A rectangle of water, level at its node's height.
    pub struct Water {
        /// The size along X and Z, in metres.
        size: Vec2 = Vec2::splat(100.0),
        /// The colour of deep water.
        color: Color = Color::hex(0x0f5a6e),
        /// The depth of water that lets about a third of the light through, in metres.
        clarity: f32 = 3.0 => 1e-3..=MAGNITUDE,
        /// The height of the waves from crest to trough, in metres.
        wave_height: f32 = 0.2 => 0.0..=1000.0,
        /// The distance between the crests of the longest waves, in metres.
        wave_length: f32 = 8.0 => 1e-3..=1e5,
        /// How much foam there is at the shore.
        foam: f32 = 0.5 => 0.0..=1.0,
    }
}

key_set! {
    /// Ground from a heightmap or a seed, centred in X and Z.
    pub struct Terrain {
        /// The width along X, the height from lowest to highest, and the length along Z, in metres.
        size: Vec3 = Vec3::new(100.0, 10.0, 100.0),
        /// An image or a raw `.r16` file of heights. Black is the node's own height, and the top row is at −Z.
        heightmap: PathBuf,
        /// Picks a generated island.
        seed: u32 = 0,
        /// Up to four materials, each by its name or by its keys, which are tiled over the ground. Without `splat` they
        /// go by height and slope.
        layers: Layers,
        /// A picture whose red, green and blue weigh the first three layers. The last layer takes what is left.
        splat: PathBuf,
    }
    either heightmap or seed;
}

key_set! {
    /// A clip of a model and how to play it.
    pub struct Animation {
        /// The clip's name.
        clip: String,
        /// How many of the clip's seconds play in one second of world time. A negative speed plays backwards.
        speed: f32 = 1.0 => -1000.0..=1000.0,
        /// Whether the clip repeats. If not, it holds its last pose.
        looped as "loop": bool = true,
        /// The time taken to blend over from the last clip, in seconds.
        fade: f32 = 0.2 => 0.0..=3600.0,
        /// How far into the clip it starts, in seconds.
        offset: f32 = 0.0 => 0.0..=1e6,
        /// Starts the clip again even if it is already playing, as a second sword blow needs.
        restart: bool = false,
    }
    shorthand clip;
}

key_set! {
    /// A steady turn.
    pub struct Spin {
        /// The axis to turn about, in the node's own space.
        axis: Vec3 = Vec3::Y,
        /// The speed of the turn. It is counter-clockwise, seen from the tip of the axis.
        degrees_per_second: f32 = 0.0,
    }
}
