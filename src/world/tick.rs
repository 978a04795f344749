//! The start of a tick, and its end, which turns all that the tick touched into `Changes`.

use std::sync::Arc;
use std::time::Duration;

use glam::{BVec3, Vec3};

use super::pending::{Displacement, Step};
use super::quota::Quota;
use super::{TickClock, World};
use crate::keys::Motion;
use crate::scene::{Changes, Curve, Movement, Recycled, Style};

impl World {
    /// Sets the length of a tick that logic reads, in seconds. Call it before tick 0, and whenever the rate changes.
    pub(crate) fn set_dt(&mut self, dt: f64) {
        self.clock.dt = dt;
    }

    /// Starts the next tick, which is the world at `time`.
    pub(crate) fn begin_tick(&mut self, time: Duration) {
        self.clock = TickClock { tick: self.clock.tick + 1, time, previous_time: self.clock.time, ..self.clock };
        self.pending.movements = self.pending.movement_recycler.spare_list();
        self.components.styles.begin_tick();
        self.nodes.release_passed_over();
        self.invalidate_tracked_bounds();
    }

    /// Ends the tick. Once the first picture has been made, the cost follows what was touched, and not the size of the
    /// world.
    pub(crate) fn finish_tick(&mut self) -> Changes {
        self.despawn_expired();
        self.update_figures();
        let is_first_picture = !self.summary.framing.has_drawn && self.has_drawn();
        if is_first_picture {
            self.choose_origin();
        }
        self.update_followed();
        self.inherit_mirroring_from_old_parents();
        self.measure_new_nodes();
        self.widen_view();

        let mut changes = Changes {
            is_cut: std::mem::take(&mut self.pending.is_cut),
            nodes: Vec::with_capacity(self.pending.edited.len()),
            materials: std::mem::take(&mut self.materials.changed).into_iter().collect(),
            environment: self.pending.environment.take(),
            settings: std::mem::take(&mut self.pending.settings),
            ..Changes::empty(self.id, self.clock.tick, self.clock.time)
        };
        let mut jumps = Vec::new();
        self.send_steps(&mut changes, &mut jumps);
        self.send_edited_nodes(&mut changes, &mut jumps);
        // If there are more jumps than movements, the jumps' memory is recycled too. Many nodes that have just appeared
        // may all move in the next tick, which then needs a list that long.
        let is_crowd = jumps.len() > changes.movements.list.len();
        changes.jumps.list =
            Arc::new(if is_crowd { self.pending.movement_recycler.lend(jumps) } else { Recycled::new(jumps, None) });
        self.free_despawned_nodes(&mut changes);
        changes.styles = self.components.styles.take_restyles();

        self.warn_of_unused_materials();
        self.models.reclaim(&mut self.materials, &mut self.usage);
        self.materials.reclaim();
        self.update_active_camera(is_first_picture, &changes);
        self.update_default_sun();
        self.summary.framing.has_drawn |= is_first_picture;
        self.summary.drawing.widest_outlines = self.components.styles.widest_outlines();
        if is_first_picture && (self.summary.camera.node.is_none() || self.summary.framing.is_model) {
            self.summary.framing.subject = self.subject();
        }
        Changes { summary: self.summary, ..changes }
    }

    /// Moves the tick's movements into `changes`, leaving out those that show nothing.
    fn send_steps(&mut self, changes: &mut Changes, jumps: &mut Vec<Movement>) {
        let mut steps = std::mem::take(&mut self.pending.steps);
        let mut movements = std::mem::take(&mut self.pending.movements);
        let mut unsent = steps.iter();
        movements
            .retain_mut(|movement| unsent.next().is_some_and(|step| self.send_step(step, movement, changes, jumps)));
        changes.movements.list = Arc::new(self.pending.movement_recycler.lend(movements));
        // The list keeps its memory for the next tick.
        steps.clear();
        self.pending.steps = steps;
        self.usage[Quota::ViaPoints] = 0;
    }

    /// Finishes one node's movement, and adds its jump if it has one. Returns whether the movement shows anything.
    #[inline]
    fn send_step(
        &mut self,
        step: &Step,
        movement: &mut Movement,
        changes: &mut Changes,
        jumps: &mut Vec<Movement>,
    ) -> bool {
        let slot = step.id.slot();
        let has_jumped = step.jumped.any() || changes.is_cut;
        // Most steps are linear moves with no jump, flip or waypoints. This test sends them without reading the
        // movement back from memory.
        let is_plain_move = step.has_moved && !step.flips && step.motion == Motion::Linear && !has_jumped;
        if is_plain_move && self.pending.waypoints.is_empty() {
            changes.movements.add_slot(slot);
            return true;
        }
        // A scale that changes sign flips at the tick, and does not shrink through nothing.
        let flips = (movement.start.scale * movement.end.scale).cmplt(Vec3::ZERO);
        movement.end.scale = Vec3::select(flips, -movement.end.scale, movement.end.scale);
        if step.motion == Motion::Stepped || has_jumped || flips.any() {
            changes.jumps.add_slot(slot);
            jumps.push(Movement::resting(self.nodes[step.id].pose.into()));
        }
        if step.jumped.any() || (changes.is_cut && step.has_moved) {
            changes.teleports.push(slot);
        }
        if changes.is_cut {
            self.pending.waypoints.remove(&step.id);
            return false;
        }
        if let Some(via) = self.pending.waypoints.remove(&step.id) {
            movement.pass_through(&via, &mut changes.waypoints);
        } else if step.motion == Motion::Curved {
            let bend = self.bend(step, movement.end.position - movement.start.position);
            movement.set_curve(Curve::Parabola { bend });
        }
        let is_still = movement.turn == Vec3::ZERO && movement.end == movement.start && movement.is_straight();
        let shows = !is_still && step.motion != Motion::Stepped;
        if shows {
            changes.movements.add_slot(slot);
        }
        shows
    }

    /// Returns the `bend` of the parabola of a node with curved motion that moves by `offset` in this tick. The bend is how
    /// much that differs from the last tick's offset, which puts the node on a parabola through three positions.
    fn bend(&mut self, step: &Step, offset: Vec3) -> Vec3 {
        let tick = self.clock.tick;
        let last = self.pending.last_displacements.get(&step.id).filter(|last| last.tick + 1 == tick);
        // A node with no offset in this tick gets no bend, however fast it came, unless the last tick's curve predicted
        // no offset. That happens to a throw straight up that is at one height on both sides of its top.
        let predicts_no_offset = |last: &&Displacement| (last.offset + last.bend).length() < 0.01 * last.bend.length();
        let last = last.filter(|last| offset != Vec3::ZERO || predicts_no_offset(last));
        let bend = last.map_or(Vec3::ZERO, |last| offset - last.offset);
        // A parabola turns back within the tick where its bend is over twice its offset. Along each axis it may do so
        // only if the last tick bent much as this one does.
        let is_like_last = last.map_or(BVec3::FALSE, |last| (bend - last.bend).abs().cmple(0.5 * last.bend.abs()));
        let shown = Vec3::select(is_like_last, bend, bend.clamp(-2.0 * offset.abs(), 2.0 * offset.abs()));
        if !step.jumped.any() && (offset != Vec3::ZERO || last.is_some()) {
            self.pending.last_displacements.insert(step.id, Displacement { tick, offset, bend });
        }
        shown
    }

    /// Copies the state of each edited node into `changes`. A new node's first pose is sent as a jump.
    fn send_edited_nodes(&mut self, changes: &mut Changes, jumps: &mut Vec<Movement>) {
        for id in self.pending.edited.drain(..) {
            let entry = &mut self.nodes[id];
            entry.edited = false;
            // The playback never hears of a node that came and went within one tick.
            if entry.just_spawned && entry.despawned {
                if let Some(restyle) = self.components.styles.restyle_of(entry) {
                    restyle.style = Style::default();
                }
                continue;
            }
            if std::mem::take(&mut entry.just_spawned) {
                changes.jumps.add_slot(id.slot());
                jumps.push(Movement::resting(entry.pose.into()));
            }
            changes.nodes.push(entry.state.clone());
        }
    }

    pub(super) fn free_despawned_nodes(&mut self, changes: &mut Changes) {
        for id in self.pending.despawned.drain(..) {
            self.pending.last_displacements.remove(&id);
            self.components.styles.clear_slot(id);
            let was_sent = self.nodes.remove(id, changes.time).is_some_and(|entry| !entry.just_spawned);
            if was_sent {
                changes.despawned.push(id);
            }
        }
    }

    /// Allows mirroring for each node that left a parent that may be mirrored. It is drawn under that parent until the
    /// tick's time.
    fn inherit_mirroring_from_old_parents(&mut self) {
        let mut detached = std::mem::take(&mut self.pending.detached);
        // One node may have left another that left a third, in either order, so this repeats until nothing changes.
        loop {
            let is_mirrored = |&mut (_, parent): &mut _| self.nodes[parent].state.may_be_mirrored;
            let inheriting = Vec::from_iter(detached.extract_if(.., is_mirrored));
            if inheriting.is_empty() {
                return;
            }
            for (id, _) in inheriting {
                self.allow_mirroring(id);
            }
        }
    }
}
