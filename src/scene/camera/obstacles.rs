//! Keeps a camera out of hills and water, and in front of whatever would hide its target.

use glam::{Quat, Vec3};

use super::CameraPose;
use crate::scene::{NodeState, Posed, Ray, WaterPlane};

/// The camera stays clear of a surface by this share of its distance from its target.
const CLEARANCE: f32 = 0.03;
/// A line of sight is followed through at most this many surfaces.
const MOST_SURFACES: usize = 16;

impl CameraPose {
    /// Lifts a camera that the mouse has moved from `rest` above any terrain and water, and turns it to keep its pivot
    /// where it was in the picture. If it `waits`, the height of a map's relief is exact.
    pub fn lifted(self, rest: &Self, scene: &impl Posed, waits: bool) -> Self {
        let Some((pivot, rest_pivot)) = self.pivot.zip(rest.pivot).filter(|_| self.limits.stays_above_ground()) else {
            return self;
        };
        let offset = self.position - pivot;
        let clearance = CLEARANCE * offset.length();
        let height_at =
            |node: &NodeState, point| scene.ground_height(node, point, waits).or(water_height(scene, node, point));
        let is_under =
            |node: &NodeState, point: Vec3| height_at(node, point).is_some_and(|height| point.y < height - clearance);
        // A camera that logic has put in a cave or under water, along with its pivot, is left there.
        let grounds = scene.grounds().filter(|node| !(is_under(node, rest.position) && is_under(node, rest_pivot)));
        let heights = grounds.filter(|node| scene.is_shown(node)).filter_map(|node| height_at(node, self.position));
        let over_level =
            rest.ground_level(&scene.summary().framing).map(|level| rest.position.y.min(level + clearance));
        let lowest = heights.map(|height| height + clearance).chain(over_level);
        let position = self.position.with_y(lowest.fold(self.position.y, f32::max));
        match offset.try_normalize().zip((position - pivot).try_normalize()) {
            Some((from, to)) if position != self.position => {
                Self { position, rotation: Quat::from_rotation_arc(from, to) * self.rotation, ..self }
            }
            _ => self,
        }
    }

    /// Moves the camera along its line of sight, until nothing pickable lies between it and its target. The node that
    /// carries the camera does not count, nor does anything under that node.
    pub fn unobstructed(self, scene: &impl Posed) -> Self {
        let back = self.rotation * Vec3::Z;
        let full = self.pivot.map_or(self.focus.target, |pivot| (self.position - pivot).dot(back));
        if !full.is_normal() || full < 0.0 {
            return self;
        }
        let clearance = CLEARANCE * full;
        let near_target = self.position - back * (full - clearance);
        // A ray meets only front faces. So one ray finds the solids as seen from the target, and another finds any
        // one-sided surface that faces the camera.
        let outwards = self.obstacles(scene, near_target, back, full).next();
        let free = outwards.map_or(full, |distance| distance.min(full)) - clearance;
        let inwards = self.obstacles(scene, near_target + back * free, -back, free).last();
        let free = inwards.map_or(free, |distance| free - distance - clearance);
        if outwards.is_none() && inwards.is_none() {
            return self;
        }
        Self { position: near_target + back * free.max(0.0), ..self }
    }

    /// Returns the distance to each obstacle along a ray, nearest first.
    fn obstacles(&self, scene: &impl Posed, from: Vec3, direction: Vec3, length: f32) -> impl Iterator<Item = f32> {
        let mut passed = 0.0;
        let hits = std::iter::from_fn(move || {
            let hit = scene.cast(&Ray::new(from + direction * passed, direction), length - passed)?;
            let distance = passed + hit.distance;
            passed = distance + 1e-3 * length;
            Some((hit.node, distance))
        });
        let is_carried = |node| scene.lineage(node).any(|ancestor| Some(ancestor.id) == self.carrier);
        let obstacles = hits.take(MOST_SURFACES).filter(move |&(id, _)| !scene.node(id).is_some_and(is_carried));
        obstacles.map(|(_, distance)| distance)
    }
}

/// Returns the height of a water's crests, if the node is a water that lies over or under a point.
fn water_height(scene: &impl Posed, node: &NodeState, point: Vec3) -> Option<f32> {
    let plane = WaterPlane::new(node.water()?.into(), scene.world_from_node(node))?;
    plane.spans(point).then_some(plane.center.y + plane.body.wave_height / 2.0)
}
