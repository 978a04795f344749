//! Lights, cameras, water and the atmosphere with every default filled in, and how each blends.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{Blend, Panorama};
use crate::color::Color;
use crate::keys::{Background, Camera, Environment, Fog, Light, LightKind, Water};
use crate::weight::weigh_fields;

/// A light with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightState {
    pub kind: LightKind,
    pub color: Vec3,
    pub intensity: f32,
    pub range: Option<f32>,
    /// A spot light's outer half-angle, in radians.
    pub cone: f32,
    /// The half-angle at which a spot light starts to fade, in radians.
    pub inner_cone: f32,
    pub shadows: bool,
    /// The diameter of a point or spot light, in metres.
    pub diameter: f32,
    /// The angular diameter of a directional light, in radians.
    pub angular_diameter: f32,
}

impl From<&Light> for LightState {
    fn from(keys: &Light) -> Self {
        let kind = keys.or_default().kind();
        let directional = kind == LightKind::Directional;
        let cone = keys.or_default().cone();
        Self {
            kind,
            color: keys.or_default().color().rgb(),
            intensity: keys.intensity.or(if directional { PI } else { 10.0 }),
            range: keys.range.get().copied(),
            cone: cone.to_radians(),
            inner_cone: keys.inner_cone.or(0.8 * cone).min(cone).to_radians(),
            shadows: keys.shadows.or(directional),
            diameter: keys.or_default().diameter(),
            angular_diameter: keys.or_default().angular_diameter().to_radians(),
        }
    }
}

impl Blend for LightState {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self {
            color: self.color.blend(&to.color, amount),
            intensity: self.intensity.blend(&to.intensity, amount),
            range: self.range.map(|range| range.blend(&to.range.unwrap_or(range), amount)),
            cone: self.cone.blend(&to.cone, amount),
            inner_cone: self.inner_cone.blend(&to.inner_cone, amount),
            diameter: self.diameter.blend(&to.diameter, amount),
            angular_diameter: self.angular_diameter.blend(&to.angular_diameter, amount),
            ..*self
        }
    }
}

/// A camera's projection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// `fov` is the vertical field of view, in degrees.
    Perspective { fov: f32 },
    /// `height` is the metres from the top of the picture to its bottom.
    Orthographic { height: f32 },
}

impl From<&Camera> for Lens {
    fn from(keys: &Camera) -> Self {
        match keys.ortho_height.get() {
            Some(&height) => Self::Orthographic { height },
            None => Self::Perspective { fov: keys.or_default().fov() },
        }
    }
}

impl Blend for Lens {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        match (*self, to) {
            (Self::Perspective { fov }, Self::Perspective { fov: end }) => {
                Self::Perspective { fov: fov.blend(end, amount) }
            }
            (Self::Orthographic { height }, Self::Orthographic { height: end }) => {
                Self::Orthographic { height: height.blend(end, amount) }
            }
            _ => *self,
        }
    }
}

/// A camera's target and its depth of field. All lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// The distance to the point of the camera's last `look_at`, or a default if it has had none.
    pub target: f32,
    /// The distance at which things are sharp.
    pub distance: f32,
    /// The diameter of the lens. Zero keeps everything sharp.
    pub aperture: f32,
}

impl Focus {
    pub const DEFAULT: Self = Self { target: 10.0, distance: 10.0, aperture: 0.0 };

    pub fn new(keys: &Camera, target: Option<f32>) -> Self {
        let target = target.unwrap_or(Self::DEFAULT.target);
        Self { target, distance: keys.focus.or(target), aperture: keys.or_default().aperture() }
    }
}

impl Blend for Focus {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self {
            target: self.target.blend(&to.target, amount),
            distance: self.distance.blend(&to.distance, amount),
            aperture: self.aperture.blend(&to.aperture, amount),
        }
    }
}

/// A water with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterBody {
    pub size: Vec2,
    pub color: Vec3,
    pub clarity: f32,
    pub wave_height: f32,
    pub wave_length: f32,
    pub foam: f32,
}

impl From<&Water> for WaterBody {
    fn from(keys: &Water) -> Self {
        Self {
            size: keys.or_default().size(),
            color: keys.or_default().color().rgb(),
            clarity: keys.or_default().clarity(),
            wave_height: keys.or_default().wave_height(),
            wave_length: keys.or_default().wave_length(),
            foam: keys.or_default().foam(),
        }
    }
}

impl Blend for WaterBody {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self { color: self.color.blend(&to.color, amount), ..*self }
    }
}

/// The environment's values that can blend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atmosphere {
    pub background: Background,
    pub ambient: f32,
    pub fog_color: Vec3,
    pub fog_density: f32,
}

impl Atmosphere {
    /// Returns the background's linear colour with straight alpha. It is transparent unless the background is a colour.
    pub fn background_color(&self) -> Vec4 {
        if let Background::Color(color) = self.background { color.0 } else { Vec4::ZERO }
    }
}

impl From<&Environment> for Atmosphere {
    fn from(keys: &Environment) -> Self {
        let fog = keys.fog.get();
        Self {
            background: keys.or_default().background(),
            ambient: keys.or_default().ambient(),
            fog_color: fog.unwrap_or(&Fog::new()).or_default().color().rgb(),
            fog_density: fog.map_or(0.0, |fog| fog.or_default().density()),
        }
    }
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self::from(&Environment::new())
    }
}

impl Blend for Atmosphere {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        // Fog of zero density has no colour, so fog that appears or clears keeps the colour of its other end.
        let color_amount = match (self.fog_density > 0.0, to.fog_density > 0.0) {
            (true, true) => amount,
            (true, false) => 0.0,
            (false, _) => 1.0,
        };
        let background = match (self.background, to.background) {
            (Background::Color(start), Background::Color(end)) => Color(start.0.lerp(end.0, amount)).into(),
            (held, _) => held,
        };
        Self {
            background,
            ambient: self.ambient.blend(&to.ambient, amount),
            fog_color: self.fog_color.blend(&to.fog_color, color_amount),
            fog_density: self.fog_density.blend(&to.fog_density, amount),
        }
    }
}

/// The environment at the end of a tick.
#[derive(Clone, Debug, Default)]
pub struct EnvironmentState {
    pub atmosphere: Atmosphere,
    pub panorama: Option<Arc<Panorama>>,
}

weigh_fields!(EnvironmentState { heap: [panorama], inline: [atmosphere] });
