//! The keys of a pose: `position`, `rotation`, `look_at` and `scale`, with `via` and `over`, which say how it is
//! reached. The `tint` is set here too, since `over` makes it glide with the pose.

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};

use super::Component;
use crate::id::NodeId;
use crate::keys::{Node, NodeRef, Numbers, Patch, Rotation, Scale, Value};
use crate::scene::facing;
use crate::world::World;
use crate::world::glides::Glides;
use crate::world::quota::Quota;
use crate::world::request::Request;
use crate::world::steps::{PoseChange, PoseParts};
use crate::{Error, Result, limits};

#[derive(Default)]
pub struct PoseKeys {
    /// The glides of each node that is still moving or fading because of an `over`.
    pub glides: BTreeMap<NodeId, Glides>,
}

impl Component for PoseKeys {
    /// The points of `via`.
    type Change = Vec<Vec3>;

    fn is_named_in(keys: &Node) -> bool {
        let Node { position, rotation, look_at, scale, tint, via, .. } = keys;
        let keeps_pose = position.is_keep() && rotation.is_keep() && look_at.is_keep() && scale.is_keep();
        !(keeps_pose && tint.is_keep() && via.is_keep())
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        let via = request.keys.via.try_map("via", |via| prepare_via(world, request, via))?;
        Ok(via.unwrap_or_default())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, via: &Self::Change) {
        world.set_pose(id, keys, via);
    }

    fn remove(world: &mut World, id: NodeId) {
        world.components.pose.glides.remove(&id);
    }
}

fn prepare_via(world: &World, request: &mut Request<'_>, via: &Numbers) -> Result<Vec<Vec3>> {
    if request.keys.position.is_keep() {
        return Err(Error::bad_value("it needs a `position` to end at"));
    }
    let points = via.rows()?;
    Error::check_count(points.len(), limits::VIA_POINTS, "points")?;
    request.reserve(world, Quota::ViaPoints, 0, points.len())?;
    Ok(points.iter().copied().map(Vec3::from).collect())
}

impl World {
    /// Jumps a node to a `position`, `rotation` (or `look_at`) and `scale` at this tick's time. Any other key is an
    /// error.
    pub fn teleport(&mut self, node: impl Into<NodeRef>, keys: &Node) -> Result<()> {
        self.check_in_tick("teleport a node")?;
        let id = self.resolve(&node.into())?;
        let Node { position, rotation, scale, look_at, .. } = keys.clone();
        let pose_keys = Node { position, rotation, scale, look_at, ..Node::new() };
        pose_keys.check()?;
        if pose_keys != *keys {
            return Err(Error::bad_value("a teleport takes only `position`, `rotation`, `look_at` and `scale`"));
        }
        let parts = PoseParts {
            position: !keys.position.is_keep(),
            rotation: !keys.rotation.is_keep() || keys.look_at.get().is_some(),
            scale: !keys.scale.is_keep(),
        };
        self.jump(id, parts);
        if self.nodes[id].state.camera().is_some() {
            self.edit_extras(id).teleported_in = self.clock.tick;
        }
        self.note_exact_position(id, keys);
        self.note_target_distance(id, keys);
        self.change_pose(id, self.pose_change(id, keys));
        Ok(())
    }

    /// Sets the pose and the tint, within this tick or `over` several. A key that is set ends its earlier glide.
    pub(in crate::world) fn set_pose(&mut self, id: NodeId, keys: &Node, via: &[Vec3]) {
        self.note_exact_position(id, keys);
        self.note_target_distance(id, keys);
        // Most sets have no `via`, and a script may make tens of thousands in a tick.
        let via =
            if via.is_empty() { Vec::new() } else { via.iter().map(|&point| point - self.origin_of(id)).collect() };
        let pose = self.pose_change(id, keys);
        let tint = keys.tint.get().copied();
        if let Some(&seconds) = keys.over.get() {
            self.start_glides(id, pose, &via, tint, seconds);
            // A tint that is removed has no colour to glide to, so it goes within this tick.
            if keys.tint == Patch::Remove {
                self.set_tint(id, None);
                self.end_glides(id, &PoseChange::default(), true);
            }
            return;
        }
        self.jump_if_far(id, pose.position, self.max_step_of(id));
        self.change_pose(id, pose);
        self.set_waypoints(id, via);
        let sets_tint = !keys.tint.is_keep();
        if sets_tint {
            self.set_tint(id, tint);
        }
        self.end_glides(id, &pose, sets_tint);
    }

    /// Works out the parts of the stored pose that the keys change.
    pub(in crate::world) fn pose_change(&self, id: NodeId, keys: &Node) -> PoseChange {
        let origin = self.origin_of(id).as_dvec3();
        let position = keys.position.change(DVec3::ZERO).map(|position| (position - origin).as_vec3());
        let rotation = match keys.look_at.get() {
            Some(&target) => Some(self.aimed_rotation(id, self.offset_to_target(id, keys, target))),
            None => keys.rotation.change(Rotation::default()).map(Rotation::quat),
        };
        let scale = keys.scale.change(Scale(Vec3::ONE)).map(|scale| scale.0);
        PoseChange { position, rotation, scale }
    }

    /// Returns the rotation that aims a node along `offset`. A node that is at its target keeps its rotation.
    fn aimed_rotation(&self, id: NodeId, offset: Vec3) -> Quat {
        let entry = &self.nodes[id];
        let Some(direction) = offset.try_normalize() else { return entry.pose.rotation };
        let aims_negative_z = entry.state.camera().is_some() || entry.state.light().is_some();
        facing(if aims_negative_z { -direction } else { direction }, Vec3::Y)
    }

    /// Returns the vector to `target` from the position that the keys leave the node at. The subtraction is in 64 bits,
    /// since both points may be far away while the world's origin is yet to be chosen.
    fn offset_to_target(&self, id: NodeId, keys: &Node, target: DVec3) -> Vec3 {
        let current = || self.nodes[id].pose.position.as_dvec3() + self.origin_of(id).as_dvec3();
        (target - keys.position.change(DVec3::ZERO).unwrap_or_else(current)).as_vec3()
    }

    /// Records a camera's distance to its `look_at` point. That is its default distance for focusing and for orbiting.
    fn note_target_distance(&mut self, id: NodeId, keys: &Node) {
        if let Some(&target) = keys.look_at.get()
            && self.nodes[id].state.camera().is_some()
        {
            let metres = self.offset_to_target(id, keys, target).length();
            self.edit_extras(id).target_distance = metres.is_normal().then_some(metres);
        }
    }
}
