//! Lights, cameras, water and the atmosphere with every default filled in, and how each blends.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{Blend, Panorama};
use crate::color::Color;
use crate::keys::{Background, Camera, Environment, Fog, Light, LightKind, Water};
use crate::weight::weigh_fields;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightState {
    pub kind: LightKind,
    pub color: Vec3,
    pub intensity: f32,
    pub range: Option<f32>,
    /// Half-angles in radians.
    pub cone: f32,
    pub inner_cone: f32,
    pub shadows: bool,
    /// In metres, and in radians.
    pub diameter: f32,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// The vertical field of view, in degrees.
    Perspective { fov: f32 },
    /// Metres from top to bottom.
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

/// What a camera is aimed at and what it has sharp, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// To the point of its last `look_at`.
    pub target: f32,
    pub distance: f32,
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
    /// Linear, with straight alpha, and clear unless the background is a colour.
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
        // Fog that is not there has no colour to blend from or to.
        let tint = match (self.fog_density > 0.0, to.fog_density > 0.0) {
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
            fog_color: self.fog_color.blend(&to.fog_color, tint),
            fog_density: self.fog_density.blend(&to.fog_density, amount),
        }
    }
}

/// The environment, as a tick leaves it.
#[derive(Clone, Debug, Default)]
pub struct EnvironmentState {
    pub atmosphere: Atmosphere,
    pub panorama: Option<Arc<Panorama>>,
}

weigh_fields!(EnvironmentState { heap: [panorama], inline: [atmosphere] });
