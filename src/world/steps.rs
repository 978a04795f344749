//! How poses change within a tick: what blends, what turns and what jumps.

use glam::{DVec3, Quat, Vec3};

use super::World;
use super::pending::{Pending, Step};
use crate::id::NodeId;
use crate::keys::{Motion, Node, NodeRef, Rotation, Scale, Value};
use crate::scene::{Movement, Pose, facing};
use crate::world::behaviour::unit_axis;
use crate::{Error, Result};

/// The parts of a pose that are set.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PoseChange {
    pub position: Option<Vec3>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
}

impl Movement {
    fn add_turn(&mut self, turn: Vec3) {
        // Turns about one axis add up. Of two about different axes the larger is drawn in full,
        // and the other goes the short way.
        let parallel =
            self.turn.cross(turn).length_squared() <= 1e-10 * self.turn.length_squared() * turn.length_squared();
        if parallel {
            self.turn += turn;
        } else if turn.length_squared() > self.turn.length_squared() {
            self.turn = turn;
        }
    }
}

impl World {
    /// Turns a node about an axis in its own space. The turn is drawn the whole way round, however large.
    pub fn turn(&mut self, node: impl Into<NodeRef>, axis: impl Into<Vec3>, degrees: f32) -> Result<()> {
        let id = self.resolve(&node.into())?;
        let axis = unit_axis(axis.into())?;
        degrees.check().map_err(|error| error.in_key("degrees"))?;
        self.stop_turning_glide(id);
        self.rotate(id, axis, f64::from(degrees));
        Ok(())
    }

    /// Jumps a node to a `position`, `rotation` (or `look_at`) and `scale` at this tick's time.
    /// It takes no other keys.
    pub fn teleport(&mut self, node: impl Into<NodeRef>, keys: &Node) -> Result<()> {
        let id = self.resolve(&node.into())?;
        let Node { position, rotation, scale, look_at, .. } = keys.clone();
        let pose = Node { position, rotation, scale, look_at, ..Node::new() };
        pose.check()?;
        if pose != *keys {
            return Err(Error::bad_value("a teleport takes only `position`, `rotation`, `look_at` and `scale`"));
        }
        let turns = !keys.rotation.is_keep() || keys.look_at.get().is_some();
        self.jump(id, [!keys.position.is_keep(), turns, !keys.scale.is_keep()]);
        self.note_exact_position(id, keys);
        self.note_target(id, keys);
        self.change_pose(id, self.pose_change(id, keys));
        Ok(())
    }

    pub(super) fn pose_change(&self, id: NodeId, keys: &Node) -> PoseChange {
        let origin = self.origin_of(id).as_dvec3();
        let position = keys.position.change(DVec3::ZERO).map(|position| (position - origin).as_vec3());
        let scale = keys.scale.change(Scale(Vec3::ONE)).map(|scale| scale.0);
        let aim = keys.look_at.get().map(|&target| {
            let entry = &self.nodes[id];
            let toward = self.way_to(id, keys, target);
            let looks_back = entry.state.camera().is_some() || entry.state.light().is_some();
            match toward.try_normalize() {
                Some(toward) => facing(if looks_back { -toward } else { toward }, Vec3::Y),
                None => entry.pose.rotation,
            }
        });
        PoseChange { position, rotation: aim.or(keys.rotation.change(Rotation::default()).map(Rotation::quat)), scale }
    }

    /// From where the keys leave a node. It is in 64 bits, since the origin may be yet to choose.
    fn way_to(&self, id: NodeId, keys: &Node, target: DVec3) -> Vec3 {
        let own = || self.nodes[id].pose.position.as_dvec3() + self.origin_of(id).as_dvec3();
        (target - keys.position.change(DVec3::ZERO).unwrap_or_else(own)).as_vec3()
    }

    /// A camera remembers how far off its `look_at` is, to focus on and to go round.
    pub(super) fn note_target(&mut self, id: NodeId, keys: &Node) {
        if let Some(&target) = keys.look_at.get().filter(|_| self.nodes[id].state.camera().is_some()) {
            self.extras(id).target_distance =
                Some(self.way_to(id, keys, target).length()).filter(|metres| metres.is_normal());
        }
    }

    pub(super) fn change_pose(&mut self, id: NodeId, PoseChange { position, rotation, scale }: PoseChange) {
        if scale.is_some_and(|scale| scale.min_element() < 0.0) {
            self.allow_mirroring(id);
        }
        if position.is_some() {
            self.note_placed(id);
        }
        if position.is_some() && !self.pending.vias.is_empty() && !self.has_jumped(id) {
            self.pending.vias.remove(&id);
        }
        if position.is_some() || rotation.is_some() || scale.is_some() {
            self.write_pose(id, |pose, turn| {
                pose.position = position.unwrap_or(pose.position);
                pose.scale = scale.unwrap_or(pose.scale);
                if let Some(rotation) = rotation {
                    pose.rotation = rotation;
                    *turn = Turn::Cancel;
                }
            });
        }
    }

    pub(super) fn rotate(&mut self, id: NodeId, axis: Vec3, degrees: f64) {
        let within_two_turns = if degrees.abs() < 720.0 { degrees } else { degrees % 720.0 };
        let rotation = Quat::from_axis_angle(axis, within_two_turns.to_radians() as f32);
        self.write_pose(id, |pose, turn| {
            pose.rotation = (pose.rotation * rotation).normalize();
            *turn = Turn::Add(axis * degrees.to_radians() as f32);
        });
    }

    pub(super) fn shift(&mut self, id: NodeId, moved: impl FnOnce(Vec3) -> Vec3) {
        self.write_pose(id, |pose, _| pose.position = moved(pose.position));
    }

    pub(super) fn set_motion(&mut self, id: NodeId, motion: Motion) {
        self.nodes[id].motion = motion;
        if self.nodes[id].state.extras.is_some() {
            self.extras(id).is_stepped = motion == Motion::Stepped;
        }
        if let (_, Some((step, _))) = self.pose_and_step(id) {
            step.motion = motion;
        }
        if let Some(restyle) = self.styles.changed_of(&self.nodes[id]) {
            restyle.blends = !self.nodes[id].just_spawned && motion != Motion::Stepped;
        }
    }

    pub(super) fn jump(&mut self, id: NodeId, parts: [bool; 3]) {
        self.glides.remove(&id);
        if let (_, Some((step, _))) = self.pose_and_step(id) {
            step.jumped = std::array::from_fn(|part| step.jumped[part] || parts[part]);
        }
    }

    /// Whether it is new in this tick, or has jumped in it.
    pub(super) fn has_jumped(&self, id: NodeId) -> bool {
        let entry = &self.nodes[id];
        let step = self.pending.steps.get(entry.step as usize).filter(|step| step.id == id);
        entry.just_spawned || step.is_some_and(|step| step.jumped != [false; 3])
    }

    /// Changes a pose, and with it the movement's end for whatever has not jumped.
    fn write_pose(&mut self, id: NodeId, write: impl FnOnce(&mut Pose, &mut Turn)) {
        self.touch(id);
        let (pose, step) = self.pose_and_step(id);
        let mut turn = Turn::Keep;
        write(pose, &mut turn);
        let Some((step, movement)) = step else { return };
        let [position, rotation, scale] = step.jumped;
        if !position {
            movement.end.position = pose.position;
        }
        if !scale {
            movement.end.scale = pose.scale;
        }
        if !rotation {
            movement.end.rotation = pose.rotation.to_array();
            match turn {
                Turn::Keep => {}
                Turn::Cancel => movement.turn = Vec3::ZERO,
                Turn::Add(turn) => movement.add_turn(turn),
            }
        }
        step.has_moved =
            movement.end.position != movement.start.position || movement.end.rotation != movement.start.rotation;
        step.may_flip = (movement.start.scale * movement.end.scale).min_element() < 0.0;
    }

    /// A new node has no step: it was nowhere before.
    fn pose_and_step(&mut self, id: NodeId) -> (&mut Pose, Option<(&mut Step, &mut Movement)>) {
        let (entry, Pending { steps, movements, .. }) = (&mut self.nodes[id], &mut self.pending);
        if entry.just_spawned {
            return (&mut entry.pose, None);
        }
        if steps.get(entry.step as usize).is_none_or(|step| step.id != id) {
            entry.step = steps.len() as u32;
            steps.push(Step { id, motion: entry.motion, jumped: [false; 3], has_moved: false, may_flip: false });
            movements.push(Movement::leaving(entry.pose.into(), self.clock.tick));
        }
        (&mut entry.pose, Some((&mut steps[entry.step as usize], &mut movements[entry.step as usize])))
    }
}

/// What a write does to the step's declared turn.
enum Turn {
    Keep,
    Cancel,
    Add(Vec3),
}
