//! How far the mouse can turn, zoom and pan a camera. The defaults keep the scene in sight.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3};

use super::{CameraName, CameraPose, MOST_ZOOM, Orbit};
use crate::keys::Camera;
use crate::scene::{Aabb, Framing, Posed};

/// The greatest elevation of an orbit, in radians. At a right angle the camera would turn over.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;
/// The least elevation of a map camera above the ground, in radians.
pub const LOWEST: f32 = 0.1;
/// An orbit keeps the camera above the ground's level by this share of its distance from the pivot.
const CLEARANCE: f32 = 0.05;
/// The mouse takes a camera out to this many times its own distance, or to this many radii of the scene.
const FURTHEST_DISTANCES: f32 = 10.0;
const FURTHEST_RADII: f32 = 4.0;
/// It stops where the fog has this optical depth. At a depth of 2, about an eighth of the light gets through.
const FURTHEST_OPTICAL_DEPTH: f32 = 2.0;
/// It brings a scene's own camera in to this share of its distance, or to this many metres if that is nearer.
const NEAREST_SHARE: f32 = 1.0 / 16.0;
const NEAREST_METRES: f32 = 0.5;
/// It pans over all of the scene, and this many of the camera's own distances from its pivot. A figure's ground reaches
/// well past its data, so there it pans further.
const PAN_DISTANCES: f32 = 0.5;
const PAN_DISTANCES_OVER_FIGURE: f32 = 4.0;

/// The limits that a camera's keys give. Each range is its least and its most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraLimits {
    /// The angle by which the camera looks down, in radians.
    pitch: Option<Vec2>,
    distance: Option<Vec2>,
    pub pans: bool,
    pub collides: bool,
}

impl From<&Camera> for CameraLimits {
    fn from(keys: &Camera) -> Self {
        Self {
            pitch: keys.pitch.get().map(|degrees| degrees.map(f32::to_radians)),
            distance: keys.distance.get().copied(),
            pans: keys.or_default().pan(),
            collides: keys.or_default().collide(),
        }
    }
}

impl CameraLimits {
    /// Returns whether the camera is kept above the ground and the water. A `pitch` that looks upwards asks for no such
    /// limit.
    pub fn stays_above_ground(&self) -> bool {
        self.pitch.is_none_or(|pitch| pitch.x >= 0.0)
    }
}

impl CameraPose {
    /// Returns the nearest orbit that the mouse may reach from this rest pose. The rest pose itself is always allowed.
    pub fn limit(&self, orbit: Orbit, scene: &impl Posed) -> Orbit {
        let Some(pivot) = self.pivot.filter(|_| orbit != Orbit::default()) else { return Orbit::default() };
        let framing = &scene.summary().framing;
        let bounds = scene_bounds(scene);
        let level = self.ground_level(framing);
        let zoom = within(orbit.zoom, self.zoom_range(pivot, framing, bounds));
        let pan = self.limited_pan(orbit.pan, pivot, framing, bounds, level);
        let pitch = within(orbit.pitch, self.pitch_range(pivot, zoom, level.map(|level| level - pan.y)));
        Orbit { yaw: orbit.yaw, pitch, zoom, pan }
    }

    /// Returns the height of the level ground that the camera must stay above, if there is any. A scene's own camera takes
    /// its pivot to stand on the ground, since a floor may be made of anything.
    pub(super) fn ground_level(&self, framing: &Framing) -> Option<f32> {
        let of_pivot = self.pivot.filter(|_| self.is_node()).map(|pivot| pivot.y);
        let of_floor = framing.floor.map(|floor| floor.height);
        let levels = of_pivot.into_iter().chain(of_floor).filter(|&level| level <= self.position.y);
        levels.reduce(f32::max).filter(|_| self.limits.stays_above_ground() && !framing.is_model)
    }

    fn is_node(&self) -> bool {
        matches!(self.identity.name, CameraName::Named(_) | CameraName::Numbered(_))
    }

    fn zoom_range(&self, pivot: Vec3, framing: &Framing, bounds: Option<Aabb>) -> Vec2 {
        let own = self.position.distance(pivot);
        let by_default = || {
            let is_in_scene = self.is_node() && !self.is_map && !framing.has_ground;
            let nearest = if is_in_scene { (NEAREST_SHARE * own).min(NEAREST_METRES) } else { 0.0 };
            let radius = bounds.map_or(0.0, |Aabb { min, max }| min.distance(max) / 2.0);
            let furthest = (FURTHEST_DISTANCES * own).max(FURTHEST_RADII * radius);
            Vec2::new(nearest, furthest.min(FURTHEST_OPTICAL_DEPTH / framing.fog_density))
        };
        let metres = self.limits.distance.unwrap_or_else(by_default);
        if own > 0.0 {
            (metres / own).map(|factor| factor.log2().clamp(-MOST_ZOOM, MOST_ZOOM))
        } else {
            Vec2::new(-MOST_ZOOM, MOST_ZOOM)
        }
    }

    fn limited_pan(&self, pan: Vec3, pivot: Vec3, framing: &Framing, bounds: Option<Aabb>, level: Option<f32>) -> Vec3 {
        if !self.limits.pans {
            return Vec3::ZERO;
        }
        let distances = if framing.has_ground { PAN_DISTANCES_OVER_FIGURE } else { PAN_DISTANCES };
        let reach =
            (distances * self.position.distance(pivot)).max(self.limits.distance.map_or(0.0, |metres| metres.y));
        let Aabb { min, max } = bounds.unwrap_or(Aabb::at(pivot));
        let mut least = (min - pivot).min(Vec3::splat(-reach));
        least.y = level.map_or(least.y, |level| least.y.max(level - pivot.y).min(0.0));
        pan.max(least).min((max - pivot).max(Vec3::splat(reach)))
    }

    /// Returns the range of an orbit's pitch. `level` is that of the ground, less any pan upwards.
    fn pitch_range(&self, pivot: Vec3, zoom: f32, level: Option<f32>) -> Vec2 {
        let elevation = (self.rotation * Vec3::Z).y.clamp(-1.0, 1.0).asin();
        let given = self.limits.pitch.map(|pitch| pitch.clamp(Vec2::splat(-STEEPEST), Vec2::splat(STEEPEST)));
        let mut range = given.unwrap_or(Vec2::new(if self.is_map { LOWEST } else { -STEEPEST }, STEEPEST)) - elevation;
        if let Some(level) = level.filter(|_| given.is_none()) {
            let offset = self.position - pivot;
            let lowest_sine = (level - pivot.y) / (offset.length() * zoom.exp2()) + CLEARANCE;
            let own_angle = offset.normalize_or_zero().y.clamp(-1.0, 1.0).asin();
            range.x = range.x.max(lowest_sine.clamp(-1.0, 1.0).asin() - own_angle);
        }
        range
    }
}

/// Limits a part of an orbit to a range, which is first widened to include zero.
fn within(value: f32, range: Vec2) -> f32 {
    value.max(range.x.min(0.0)).min(range.y.max(0.0))
}

/// Returns a box around all that the scene has shown.
fn scene_bounds(scene: &impl Posed) -> Option<Aabb> {
    let framing = &scene.summary().framing;
    let subject = scene.widened_subject().or(framing.subject).map(Aabb::from);
    subject.into_iter().chain(framing.extent).reduce(Aabb::union)
}
