//! A scene that lies far from zero is moved there on the way in, so that all after that can be 32-bit.

use glam::{DVec3, Vec3};

use super::World;
use super::steps::{PoseChange, PoseParts};
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::Posed;

/// Metres within which 32 bits are good to half a millimetre.
pub const NEAR: f32 = 4096.0;
/// The origin is put among this many of the things that are nearest to the camera.
const NEIGHBOURS: usize = 9;

impl World {
    /// What has been taken off a node's position.
    pub(super) fn origin_of(&self, id: NodeId) -> Vec3 {
        let is_shifted = self.summary.origin != Vec3::ZERO && self.nodes[id].state.parent.is_none();
        if is_shifted { self.summary.origin } else { Vec3::ZERO }
    }

    /// The keys to set again once a node that was spawned at the top has its parent, since the origin has rounded them.
    pub(super) fn far_pose(&self, keys: &Node) -> Option<Box<Node>> {
        let pose = || Box::new(Node { position: keys.position.clone(), look_at: keys.look_at.clone(), ..Node::new() });
        (self.summary.origin != Vec3::ZERO).then(pose)
    }

    pub(super) fn note_exact_position(&mut self, id: NodeId, keys: &Node) {
        match keys.position.get().filter(|_| !self.summary.has_drawn) {
            Some(&exact) if exact.abs().max_element() > f64::from(NEAR) => _ = self.exact_positions.insert(id, exact),
            _ => {}
        }
    }

    /// For the first tick with anything to draw.
    pub(super) fn choose_origin(&mut self) {
        let exact = std::mem::take(&mut self.exact_positions);
        let origin = if exact.is_empty() { Vec3::ZERO } else { self.far_middle() };
        if origin == Vec3::ZERO {
            return;
        }
        let tops = Vec::from_iter(self.nodes().filter(|&id| self.nodes[id].state.parent.is_none()));
        // Moving the origin gives no node a position.
        let unplaced = std::mem::take(&mut self.components.visibility.awaiting_position);
        for id in tops {
            let rounded = self.nodes[id].pose.position;
            let exact: DVec3 =
                exact.get(&id).copied().filter(|exact| exact.as_vec3() == rounded).unwrap_or(rounded.into());
            // Logic sees no jump, so what is gliding goes on.
            let glides = self.components.pose.glides.remove(&id);
            self.jump(id, PoseParts::POSITION);
            self.components.pose.glides.extend(glides.map(|glides| (id, glides.shifted(-origin))));
            let position = Some((exact - origin.as_dvec3()).as_vec3());
            self.change_pose(id, PoseChange { position, ..PoseChange::default() });
        }
        self.components.visibility.awaiting_position = unplaced;
        self.summary.origin = origin;
    }

    /// The median of what is drawn, along each axis on which that is far. A camera that stands far off from it all
    /// gives no reason to move.
    fn far_middle(&self) -> Vec3 {
        let posed = self.posed(None);
        let drawn = posed.nodes().filter(|node| node.parts.is_some() || node.line().is_some());
        let mut points = Vec::from_iter(drawn.map(|node| posed.origin(node)));
        if let Some(eye) = self
            .summary
            .camera
            .or(self.components.cameras.first())
            .and_then(|id| posed.node(id))
            .map(|node| posed.origin(node))
        {
            points.retain(|point| point.distance(eye) < eye.length() / 8.0);
            points.sort_by(|a, b| a.distance_squared(eye).total_cmp(&b.distance_squared(eye)));
            points.truncate(NEIGHBOURS);
        }
        let Some(middle) = points.len().checked_sub(1).map(|last| last / 2) else { return Vec3::ZERO };
        let medians =
            [0, 1, 2].map(|axis| points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis]);
        let median = Vec3::from(medians).round();
        points.select_nth_unstable_by(middle, |a, b| a.distance_squared(median).total_cmp(&b.distance_squared(median)));
        // What is spread about zero is best left there.
        if !median.is_finite() || points[middle].distance(median) > median.length() / 8.0 {
            return Vec3::ZERO;
        }
        Vec3::select(median.abs().cmpgt(Vec3::splat(NEAR)), median, Vec3::ZERO)
    }
}
