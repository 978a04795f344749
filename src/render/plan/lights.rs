//! Poses the suns and the lamps that cast shadows on the CPU, because shadow views depend on them. For lighting, the
//! GPU poses every lamp itself.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use crate::id::Slot;
use crate::keys::LightKind;
use crate::playback::Playback;
use crate::render::constants::{FAINTEST_LUX, SUNS};
use crate::render::frame::Vantage;
use crate::render::sample::Sample;
use crate::scene::{LightState, Sphere, facing};

/// The direction towards the default sun: high up, to the left of and behind a camera on +Z.
const DEFAULT_SUN: Vec3 = Vec3::new(-0.35, 0.75, 0.56);

/// The angular diameter of the real sun, in radians.
const REAL_SUN_DIAMETER: f32 = 0.0093;

/// The widest cone, in degrees from its axis, whose shadow fits one tile. A wider spot takes a cube of six.
const WIDEST_SPOT: f32 = 62.0;

/// The directions of a cube map's faces, in the order that `lamp_shadow` in `shadows.wgsl` expects.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// The slots of a scene's lights, by kind. A sun is a directional light, and a lamp is a point or spot light.
#[derive(Default)]
pub struct LightIndex {
    pub suns: Vec<Slot>,
    pub lamps: Vec<Slot>,
    pub casting_lamps: Vec<Slot>,
}

impl LightIndex {
    pub fn new(playback: &Playback) -> Self {
        let mut index = Self::default();
        for (&slot, light) in &playback.lights {
            if light.from.kind == LightKind::Directional {
                index.suns.push(slot);
                continue;
            }
            index.lamps.push(slot);
            if light.from.shadows {
                index.casting_lamps.push(slot);
            }
        }
        index
    }
}

/// A directional light at the displayed moment.
pub struct SunLight {
    /// The sun's axes, with +Z pointing at it. They ignore the node's roll, which would rotate the shadow's texels.
    pub axes: Mat3,
    /// The direction to the middle of the sun's disc. In a sample, `axes` point at some other part of the disc.
    pub toward_middle: Vec3,
    /// The illuminance, with exposure applied.
    pub lux: Vec3,
    /// The illuminance without the light's colour. The simulated sky uses this, since it works out its own colours. It
    /// is zero for a panorama's sun.
    pub white_lux: f32,
    pub shadows: bool,
}

impl SunLight {
    /// Returns up to `SUNS` suns that are shown: first the nodes', then the default sun, and then the panorama's.
    pub fn all(
        playback: &Playback,
        lights: &LightIndex,
        vantage: &Vantage,
        exposure: f32,
        sample: Option<Sample>,
    ) -> Vec<Self> {
        let sun = |toward: Vec3, color: Vec3, lux: f32, shadows: bool, angular_diameter: f32| {
            let white_lux = lux * exposure;
            let axes = Mat3::from_quat(facing(toward, Vec3::Y));
            let on_disc = |sample: Sample| {
                let across = sample.in_light().truncate() * 2.0 * (angular_diameter / 2.0).sin();
                let along = (1.0 - across.length_squared()).max(0.0).sqrt();
                Mat3::from_quat(facing(axes * across.extend(along), Vec3::Y))
            };
            Self {
                axes: sample.map_or(axes, on_disc),
                toward_middle: axes.z_axis,
                lux: color * white_lux,
                white_lux,
                shadows,
            }
        };
        let nodes = lights.suns.iter().filter_map(|&slot| {
            let node = playback.slot(slot).filter(|node| playback.is_shown(node))?;
            let light = playback.lights.get(&slot)?.at(vantage.moment);
            let toward = playback.world_from_node(node, vantage.moment, Some(&vantage.viewpoint)).z_axis.into();
            Some(sun(toward, light.color, light.intensity, light.shadows, light.angular_diameter))
        });
        let default =
            playback.summary.drawing.default_sun.then(|| sun(DEFAULT_SUN, Vec3::ONE, PI, true, REAL_SUN_DIAMETER));
        // A panorama's suns are part of its light, so `ambient` scales them and they do not light the simulated sky.
        let ambient = playback.atmosphere.at(vantage.moment).ambient;
        let of_panorama = playback.panorama.iter().flat_map(|panorama| &panorama.suns);
        let of_panorama = of_panorama.map(|source| Self {
            white_lux: 0.0,
            ..sun(source.toward, source.lux, ambient, true, source.angular_diameter.max(REAL_SUN_DIAMETER))
        });
        nodes.chain(default).chain(of_panorama).take(SUNS).collect()
    }
}

/// A point or spot light that casts shadows, at the displayed moment.
pub struct CastingLamp {
    pub node: Slot,
    pub light: LightState,
    /// The intensity of the light's brightest channel, with exposure applied.
    pub candela: f32,
    /// The sphere that the lamp's light reaches, or `None` if the lamp is hidden or dark.
    pub bounds: Option<Sphere>,
    /// The axis of a spot's cone.
    pub direction: Vec3,
}

impl CastingLamp {
    /// Returns every lamp that casts shadows. In a sample, each is moved to that sample's point within its diameter.
    pub fn all(
        playback: &Playback,
        lights: &LightIndex,
        vantage: &Vantage,
        exposure: f32,
        sample: Option<Sample>,
    ) -> Vec<Self> {
        let offset = sample.map_or(Vec3::ZERO, Sample::in_light);
        let lamps = lights.casting_lamps.iter().filter_map(|&slot| {
            let node = playback.slot(slot)?;
            let light = playback.lights.get(&slot)?.at(vantage.moment);
            let world_from_lamp = playback.world_from_node(node, vantage.moment, Some(&vantage.viewpoint));
            let center = Vec3::from(world_from_lamp.translation) + offset * light.diameter;
            let brightest = light.color.max_element() * light.intensity;
            let candela = brightest * exposure;
            let radius = light.range.unwrap_or((candela / FAINTEST_LUX).sqrt());
            let shines = playback.is_shown(node) && brightest * radius > 0.0;
            let bounds = shines.then_some(Sphere { center, radius });
            Some(Self { node: slot, light, candela, bounds, direction: -Vec3::from(world_from_lamp.z_axis) })
        });
        lamps.collect()
    }

    /// Returns whether the lamp is a spot whose shadow fits one view. Any other lamp takes the six faces of a cube.
    pub fn is_narrow(&self) -> bool {
        self.light.kind == LightKind::Spot && self.light.cone <= WIDEST_SPOT.to_radians()
    }

    /// Returns the direction of each face of the lamp's shadow.
    pub fn faces(&self) -> &[Vec3] {
        if self.is_narrow() { std::slice::from_ref(&self.direction) } else { &CUBE_FACES }
    }

    /// Returns the tangent of half a face's field of view.
    pub fn tangent(&self) -> f32 {
        if self.is_narrow() { self.light.cone.tan().max(1e-3) } else { 1.0 }
    }
}
