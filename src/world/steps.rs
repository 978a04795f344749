//! How a node's pose changes within a tick: which parts blend, how far it turns and which parts jump.

use glam::{Quat, Vec3};

use super::World;
use super::pending::{Pending, Step};
use super::quota::Quota;
use crate::id::NodeId;
use crate::keys::{Motion, NodeRef, Value};
use crate::scene::{Movement, Pose};
use crate::{Error, Result};

/// New values for some parts of a pose.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PoseChange {
    pub position: Option<Vec3>,
    pub rotation: Option<Quat>,
    pub scale: Option<Vec3>,
}

/// A choice among the three parts of a pose.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PoseParts {
    pub position: bool,
    pub rotation: bool,
    pub scale: bool,
}

impl PoseParts {
    pub const NONE: Self = Self { position: false, rotation: false, scale: false };
    pub const POSITION: Self = Self { position: true, ..Self::NONE };
    pub const ALL: Self = Self { position: true, rotation: true, scale: true };

    pub fn any(self) -> bool {
        self != Self::NONE
    }
}

/// A rotation, which also keeps its full angle.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    rotation: Quat,
    /// The axis, scaled by the angle in radians.
    scaled_axis: Vec3,
}

impl Turn {
    /// Makes a turn about a unit axis.
    pub fn new(axis: Vec3, degrees: f64) -> Self {
        // A quaternion repeats after two turns, and a smaller angle keeps more of its digits in 32 bits.
        let within_two_turns = if degrees.abs() < 720.0 { degrees } else { degrees % 720.0 };
        let rotation = Quat::from_axis_angle(axis, within_two_turns.to_radians() as f32);
        Self { rotation, scaled_axis: axis * degrees.to_radians() as f32 }
    }
}

/// What a write to a pose does to its movement's `turn`, which is the rotation that is drawn at its full angle.
enum TurnChange {
    Keep,
    Cancel,
    Add(Vec3),
}

impl World {
    /// Turns a node about an axis in its own space. The turn is drawn the whole way round, however large.
    pub fn turn(&mut self, node: impl Into<NodeRef>, axis: impl Into<Vec3>, degrees: f32) -> Result<()> {
        self.check_in_tick("turn a node")?;
        let id = self.resolve(&node.into())?;
        let axis = unit_axis(axis.into())?;
        degrees.check().map_err(|error| error.in_key("degrees"))?;
        self.end_rotation_glide(id);
        self.rotate(id, Turn::new(axis, f64::from(degrees)));
        Ok(())
    }

    /// Gives parts of a node's pose new values. They blend on the way to the tick, unless they have jumped.
    pub(super) fn change_pose(&mut self, id: NodeId, change: PoseChange) {
        let PoseChange { position, rotation, scale } = change;
        if scale.is_some_and(|scale| scale.min_element() < 0.0) {
            self.allow_mirroring(id);
        }
        if position.is_some() {
            self.note_placed(id);
            // The waypoints of an earlier `set` in this tick led to another position.
            if !self.pending.waypoints.is_empty() && !self.has_jumped(id) {
                self.pending.waypoints.remove(&id);
            }
        }
        if position.is_some() || rotation.is_some() || scale.is_some() {
            self.write_pose(id, |pose| {
                pose.position = position.unwrap_or(pose.position);
                pose.rotation = rotation.unwrap_or(pose.rotation);
                pose.scale = scale.unwrap_or(pose.scale);
                if rotation.is_some() { TurnChange::Cancel } else { TurnChange::Keep }
            });
        }
    }

    /// Turns a node in its own space.
    #[inline]
    pub(super) fn rotate(&mut self, id: NodeId, turn: Turn) {
        self.write_pose(id, |pose| {
            pose.rotation = (pose.rotation * turn.rotation).normalize();
            TurnChange::Add(turn.scaled_axis)
        });
    }

    /// Moves a node to the position that `moved` makes of its present one.
    #[inline]
    pub(super) fn translate(&mut self, id: NodeId, moved: impl FnOnce(Vec3) -> Vec3) {
        self.write_pose(id, |pose| {
            pose.position = moved(pose.position);
            TurnChange::Keep
        });
    }

    /// Makes the node's step in this tick pass through these points, unless the node is new or has jumped.
    pub(super) fn set_waypoints(&mut self, id: NodeId, points: Vec<Vec3>) {
        if points.is_empty() || self.has_jumped(id) {
            return;
        }
        // A `set` has reserved its points, but many glides may together pass the limit. Their nodes then cut corners.
        let total = self.usage[Quota::ViaPoints] + points.len();
        if Quota::ViaPoints.check(total).is_ok() {
            self.usage[Quota::ViaPoints] = total;
            self.pending.waypoints.insert(id, points);
        }
    }

    pub(super) fn set_step_motion(&mut self, id: NodeId, motion: Motion) {
        if let (_, Some((step, _))) = self.pose_and_step(id) {
            step.motion = motion;
        }
    }

    /// Makes these parts of a node's pose jump at the tick's time to whatever is written next. All of the node's glides
    /// end, whichever parts jump.
    pub(super) fn jump(&mut self, id: NodeId, parts: PoseParts) {
        self.components.pose.glides.remove(&id);
        if let (_, Some((step, _))) = self.pose_and_step(id) {
            step.jumped.position |= parts.position;
            step.jumped.rotation |= parts.rotation;
            step.jumped.scale |= parts.scale;
        }
    }

    /// Returns whether the node is new in this tick, or any part of its pose has jumped in it.
    pub(super) fn has_jumped(&self, id: NodeId) -> bool {
        let entry = &self.nodes[id];
        let step = self.pending.steps.get(entry.step_index as usize).filter(|step| step.id == id);
        entry.just_spawned || step.is_some_and(|step| step.jumped.any())
    }

    /// Changes a pose, and with it the end of the node's movement for each part that has not jumped.
    ///
    /// This and `pose_and_step` are always inlined, so that a new movement is changed before it has gone to memory.
    #[inline(always)]
    fn write_pose(&mut self, id: NodeId, write: impl FnOnce(&mut Pose) -> TurnChange) {
        self.invalidate_bounds(id);
        let (pose, step) = self.pose_and_step(id);
        let turn_change = write(pose);
        let Some((step, movement)) = step else { return };
        if !step.jumped.position {
            movement.end.position = pose.position;
        }
        if !step.jumped.scale {
            movement.end.scale = pose.scale;
        }
        if !step.jumped.rotation {
            movement.end.rotation = pose.rotation.to_array();
            match turn_change {
                TurnChange::Keep => {}
                TurnChange::Cancel => movement.turn = Vec3::ZERO,
                TurnChange::Add(turn) => movement.turn = combined_turn(movement.turn, turn),
            }
        }
        step.has_moved =
            movement.end.position != movement.start.position || movement.end.rotation != movement.start.rotation;
        step.flips = (movement.start.scale * movement.end.scale).min_element() < 0.0;
    }

    /// Returns a node's pose and its step in this tick, which is begun if it has none yet. A node that is new in this
    /// tick gets no step, since it has no earlier pose to move from.
    #[inline(always)]
    fn pose_and_step(&mut self, id: NodeId) -> (&mut Pose, Option<(&mut Step, &mut Movement)>) {
        let entry = &mut self.nodes[id];
        if entry.just_spawned {
            return (&mut entry.pose, None);
        }
        let Pending { steps, movements, .. } = &mut self.pending;
        if steps.get(entry.step_index as usize).is_none_or(|step| step.id != id) {
            entry.step_index = steps.len() as u32;
            steps.push(Step { id, motion: entry.motion, jumped: PoseParts::NONE, has_moved: false, flips: false });
            movements.push(Movement::leaving(entry.pose.into(), self.clock.tick));
        }
        let index = entry.step_index as usize;
        (&mut entry.pose, Some((&mut steps[index], &mut movements[index])))
    }
}

/// Combines two turns of one tick, each an axis times an angle. Turns about one axis add up. Of two turns about
/// different axes the larger is drawn in full, and the other goes the short way round.
fn combined_turn(earlier: Vec3, later: Vec3) -> Vec3 {
    if earlier == Vec3::ZERO {
        return later;
    }
    let are_parallel =
        earlier.cross(later).length_squared() <= 1e-10 * earlier.length_squared() * later.length_squared();
    if are_parallel {
        earlier + later
    } else if later.length_squared() > earlier.length_squared() {
        later
    } else {
        earlier
    }
}

/// Normalises an axis that a user gave, and refuses one that has no direction.
pub(super) fn unit_axis(axis: Vec3) -> Result<Vec3> {
    axis.check().map_err(|error| error.in_key("axis"))?;
    axis.try_normalize().ok_or_else(|| Error::bad_value("an axis cannot be zero").in_key("axis"))
}
