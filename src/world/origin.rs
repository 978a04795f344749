//! Shifts a scene that lies far from zero back towards zero, so that its positions can be stored in 32 bits.
//! `far_offset` decides the shift.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::World;
use super::steps::{PoseChange, PoseParts};
use crate::id::NodeId;
use crate::keys::{Node, Patch};
use crate::scene::{Posed, far_offset, is_far};

/// The origin is put among this many of the drawn nodes that are nearest to the camera.
const NEIGHBOURS: usize = 9;
/// Points count as one cluster if they are this many times nearer to each other than to zero.
const CLUSTER_RATIO: f32 = 8.0;

/// What the world keeps until the first picture, when it chooses `Summary::origin`.
#[derive(Default)]
pub(super) struct OriginChoice {
    /// The 64-bit positions that were given to nodes far from zero.
    exact_positions: HashMap<NodeId, DVec3>,
}

impl World {
    /// Returns the offset that has been taken off a node's position. Only a top-level node has one.
    pub(super) fn origin_of(&self, id: NodeId) -> Vec3 {
        let is_shifted = self.summary.origin != Vec3::ZERO && self.nodes[id].state.parent.is_none();
        if is_shifted { self.summary.origin } else { Vec3::ZERO }
    }

    /// Returns the `position` and `look_at` to set again once a node that was spawned at the top has its parent, since
    /// taking the origin off them has rounded them. Returns `None` if the origin is zero.
    pub(super) fn far_pose(&self, keys: &Node) -> Option<Box<Node>> {
        if self.summary.origin == Vec3::ZERO {
            return None;
        }
        Some(Box::new(Node { position: keys.position.clone(), look_at: keys.look_at.clone(), ..Node::new() }))
    }

    /// Keeps all 64 bits of a far position, if the origin is still to be chosen.
    pub(super) fn note_exact_position(&mut self, id: NodeId, keys: &Node) {
        if !self.summary.framing.has_drawn
            && let Some(&exact) = keys.position.get()
            && is_far(exact)
        {
            self.origin.exact_positions.insert(id, exact);
        }
    }

    /// Moves a group by the offset that was taken off its members' positions, which puts the members back in place.
    pub(super) fn carry_offset(&mut self, id: NodeId, offset: Vec3) {
        if offset == Vec3::ZERO {
            return;
        }
        let pose = self.nodes[id].pose;
        let position = pose.position.as_dvec3() + self.origin_of(id).as_dvec3();
        let moved = position + pose.matrix().transform_vector3(offset).as_dvec3();
        self.jump(id, PoseParts::POSITION);
        self.set_pose(id, &Node { position: Patch::Set(moved), ..Node::new() }, &[]);
    }

    /// Chooses the origin, and takes it off every top-level node. Call it in the first tick with anything to draw.
    pub(super) fn choose_origin(&mut self) {
        let exact_positions = std::mem::take(&mut self.origin.exact_positions);
        let origin = if exact_positions.is_empty() { Vec3::ZERO } else { offset_of(self.points_in_focus()) };
        if origin == Vec3::ZERO {
            return;
        }
        let tops = Vec::from_iter(self.nodes().filter(|&id| self.nodes[id].state.parent.is_none()));
        // A node that is hidden until it has a position must not count this move as one.
        let awaiting_position = std::mem::take(&mut self.components.visibility.awaiting_position);
        for id in tops {
            let rounded = self.nodes[id].pose.position;
            let exact = match exact_positions.get(&id) {
                Some(&exact) if exact.as_vec3() == rounded => exact,
                _ => rounded.as_dvec3(),
            };
            // A jump would end a glide. Logic sees no jump here, so the glide is put back.
            let glides = self.components.pose.glides.remove(&id);
            self.jump(id, PoseParts::POSITION);
            self.components.pose.glides.extend(glides.map(|glides| (id, glides.shifted(-origin))));
            let position = Some((exact - origin.as_dvec3()).as_vec3());
            self.change_pose(id, PoseChange { position, ..PoseChange::default() });
        }
        self.components.visibility.awaiting_position = awaiting_position;
        self.summary.origin = origin;
    }

    /// Returns the positions of the drawn nodes that are nearest to the camera, or of all of them if there is no
    /// camera. A node counts only if it is `CLUSTER_RATIO` times nearer to the camera than zero is, since the camera
    /// cannot see the rounding of the others.
    fn points_in_focus(&self) -> Vec<Vec3> {
        let posed = self.posed(None);
        let drawn = posed.nodes().filter(|node| node.parts.is_some() || node.line().is_some());
        let mut points = Vec::from_iter(drawn.map(|node| posed.origin(node)));
        let camera = self.summary.camera.node.or(self.components.cameras.first());
        if let Some(camera) = camera.and_then(|id| posed.node(id)) {
            let eye = posed.origin(camera);
            points.retain(|point| point.distance(eye) < eye.length() / CLUSTER_RATIO);
            points.sort_by(|a, b| a.distance_squared(eye).total_cmp(&b.distance_squared(eye)));
            points.truncate(NEIGHBOURS);
        }
        points
    }
}

/// Returns the offset to take off these points. It goes by medians, so that a few stray points have no say.
fn offset_of(points: Vec<Vec3>) -> Vec3 {
    if points.is_empty() {
        return Vec3::ZERO;
    }
    let middle = Vec3::from([0, 1, 2].map(|axis| median(points.iter().map(|point| point[axis]))));
    let radius = median(points.iter().map(|point| point.distance(middle)));
    far_offset(middle.as_dvec3(), Vec3::splat(CLUSTER_RATIO * radius).as_dvec3())
}

/// Returns the lower median of at least one value.
fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values);
    let index = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(index, f32::total_cmp).1
}
