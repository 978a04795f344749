//! The start and the end of a tick.

use std::sync::Arc;
use std::time::Duration;

use glam::{BVec3, Vec3, Vec3Swizzles};

use super::pending::{Displacement, Step};
use super::{Entry, TickClock, World};
use crate::keys::Motion;
use crate::scene::morton_code;
use crate::scene::{Changes, Curve, Movement, Movements, Recycled, Sphere, Style, Summary};

/// The side of a node's `cell`, in metres. They repeat after 4 km.
const CELL: f32 = 2.0;

impl World {
    /// Sets the step that logic reads, in seconds: before tick 0, and whenever the rate changes.
    pub(crate) fn set_dt(&mut self, dt: f64) {
        self.clock.dt = dt;
    }

    /// Starts the next tick, which is the world at `time`.
    pub(crate) fn begin_tick(&mut self, time: Duration) {
        self.clock = TickClock { tick: self.clock.tick + 1, time, previous_time: self.clock.time, ..self.clock };
        self.pending.movements = self.spare.1.try_recv().unwrap_or_default();
        self.styles.changed = self.spare_styles.1.try_recv().unwrap_or_default();
        self.touch_tracked();
    }

    /// Ends the tick. Its cost follows what was touched, not the size of the world.
    pub(crate) fn finish_tick(&mut self) -> Changes {
        self.despawn_expired();
        let has_drawn = self.has_drawn();
        let opens = has_drawn && !self.summary.has_drawn;
        if opens {
            self.choose_origin();
        }
        self.update_followed();
        self.inherit_mirroring_from_old_parents();
        self.measure_new_nodes();
        self.widen_view();
        let mut changes = Changes {
            world: self.id,
            tick: self.clock.tick,
            time: self.clock.time,
            jumps: Movements::default(),
            waypoints: Vec::new(),
            replayed: None,
            teleports: Vec::new(),
            styles: Recycled::new(Vec::new(), Some(self.spare_styles.0.clone())),
            nodes: Vec::with_capacity(self.pending.edited.len()),
            materials: std::mem::take(&mut self.materials.changed).into_iter().collect(),
            environment: self.pending.environment.take(),
            movements: Movements::default(),
            despawned: Vec::new(),
            render: None,
            summary: Summary::default(),
        };
        let (mut steps, mut movements) =
            (std::mem::take(&mut self.pending.steps), std::mem::take(&mut self.pending.movements));
        let (mut each, mut jumps) = (steps.drain(..), Vec::new());
        movements.retain_mut(|movement| {
            each.next().is_some_and(|step| self.finish_step(&step, movement, &mut changes, &mut jumps))
        });
        drop(each);
        (self.pending.steps, self.pending.via_points) = (steps, 0);
        changes.movements.list = Arc::new(Recycled::new(movements, Some(self.spare.0.clone())));

        for id in self.pending.edited.drain(..) {
            let entry = &mut self.nodes[id];
            entry.edited = false;
            if entry.just_spawned && entry.despawned {
                if let Some(restyle) = self.styles.changed_of(entry) {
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
        // A crowd that has just appeared may be about to move, and will need a list as long.
        let recycler = (jumps.len() > changes.movements.list.len()).then(|| self.spare.0.clone());
        changes.jumps.list = Arc::new(Recycled::new(jumps, recycler));
        for id in self.pending.despawned.drain(..) {
            self.last_displacements.remove(&id);
            self.styles.forget(id);
            changes.despawned.extend(self.nodes.remove(id).filter(|entry| !entry.just_spawned).map(|_| id));
        }
        *changes.styles = std::mem::take(&mut self.styles.changed);
        self.warn_of_unused_materials();
        self.models.reclaim(&mut self.materials);
        self.materials.reclaim();
        self.update_summary(has_drawn);
        let camera = self.summary.camera;
        let has_jumped = camera.is_some_and(|camera| changes.teleports.contains(&camera.slot()));
        if std::mem::replace(&mut self.shown_camera, camera) != camera || has_jumped || (opens && camera.is_none()) {
            self.summary.last_cut = self.clock.time;
        }
        if opens && (self.summary.camera.is_none() || self.summary.is_model) {
            self.summary.subject = self.subject();
        }
        Changes { summary: self.summary, ..changes }
    }

    fn measure_new_nodes(&mut self) {
        let (mut smallest, mut largest) = self.summary.radii.unwrap_or((f32::INFINITY, 0.0));
        for &id in &self.pending.edited {
            let bounds = self.nodes[id].state.parts().iter().map(|part| part.mesh.bounds);
            let bounds =
                bounds.filter(|_| self.nodes[id].just_spawned).reduce(|a, b| Sphere::enclosing(&[a, b]).unwrap_or(a));
            let Some(Sphere { mut center, mut radius }) = bounds else { continue };
            for Entry { pose, .. } in self.lineage(id) {
                center = pose.position + pose.rotation * (pose.scale * center);
                radius *= pose.scale.abs().max_element();
            }
            self.nodes[id].state.cell = morton_code((center / CELL).floor().as_i64vec3().as_u64vec3().xzy()) as u32;
            if radius.is_normal() {
                (smallest, largest) = (smallest.min(radius), largest.max(radius));
            }
        }
        self.summary.radii = (largest > 0.0).then_some((smallest, largest));
    }

    fn inherit_mirroring_from_old_parents(&mut self) {
        let mut detached = std::mem::take(&mut self.pending.detached);
        // One node may have left another that left a third, in either order.
        loop {
            let heirs = detached.extract_if(.., |(_, parent)| self.nodes[*parent].state.may_be_mirrored);
            let heirs: Vec<_> = heirs.collect();
            if heirs.is_empty() {
                return;
            }
            for (id, _) in heirs {
                self.allow_mirroring(id);
            }
        }
    }

    /// Says whether the movement has anything to show.
    #[inline]
    fn finish_step(
        &mut self,
        step: &Step,
        movement: &mut Movement,
        changes: &mut Changes,
        jumps: &mut Vec<Movement>,
    ) -> bool {
        // The usual case, which need not read the movement back from memory.
        if step.has_moved
            && !step.may_flip
            && step.motion == Motion::Linear
            && step.jumped == [false; 3]
            && self.pending.vias.is_empty()
        {
            changes.movements.add_slot(step.id.slot());
            return true;
        }
        // A scale that changes sign flips at the tick, and does not shrink through nothing.
        let flips = (movement.start.scale * movement.end.scale).cmplt(Vec3::ZERO);
        movement.end.scale = Vec3::select(flips, -movement.end.scale, movement.end.scale);
        if step.motion == Motion::Stepped || step.jumped != [false; 3] || flips.any() {
            changes.jumps.add_slot(step.id.slot());
            jumps.push(Movement::resting(self.nodes[step.id].pose.into()));
        }
        if step.jumped != [false; 3] {
            changes.teleports.push(step.id.slot());
        }
        if let Some(via) = self.pending.vias.remove(&step.id) {
            movement.pass_through(&via, &mut changes.waypoints);
        } else if step.motion == Motion::Curved {
            let bend = self.bend(step, movement.end.position - movement.start.position);
            movement.set_curve(Curve::Parabola { bend });
        }
        let is_still = movement.turn == Vec3::ZERO && movement.end == movement.start && movement.is_straight();
        let shows = !is_still && step.motion != Motion::Stepped;
        if shows {
            changes.movements.add_slot(step.id.slot());
        }
        shows
    }

    /// Returns the `bend` of a `Curve::Parabola`.
    fn bend(&mut self, step: &Step, offset: Vec3) -> Vec3 {
        let tick = self.clock.tick;
        let last = self.last_displacements.get(&step.id).filter(|last| last.tick + 1 == tick);
        // A node that stands still stays still, however fast it came, unless its curve foretold that:
        // a throw straight up can be at one height on both sides of its top.
        let foretold = |last: &&Displacement| (last.offset + last.bend).length() < 0.01 * last.bend.length();
        let last = last.filter(|last| offset != Vec3::ZERO || foretold(last));
        let bend = last.map_or(Vec3::ZERO, |last| offset - last.offset);
        // A parabola turns back within the tick where its bend is over twice its offset. Along each axis it may do so
        // only if the last tick bent much as this one does.
        let was_foretold = last.map_or(BVec3::FALSE, |last| (bend - last.bend).abs().cmple(0.5 * last.bend.abs()));
        let shown = Vec3::select(was_foretold, bend, bend.clamp(-2.0 * offset.abs(), 2.0 * offset.abs()));
        if step.jumped == [false; 3] && (offset != Vec3::ZERO || last.is_some()) {
            self.last_displacements.insert(step.id, Displacement { tick, offset, bend });
        }
        shown
    }

    /// Keeps the camera a living one, and makes the choices that the first drawn tick settles.
    fn update_summary(&mut self, has_drawn: bool) {
        let summary = &mut self.summary;
        let is_camera = |id| self.nodes.get(id).is_some_and(|entry| entry.state.camera().is_some());
        if !summary.camera.is_some_and(is_camera) && (summary.camera.is_some() || !self.is_framed) {
            summary.camera = self.cameras.first();
        }
        if !summary.has_drawn {
            summary.has_drawn = has_drawn;
            self.is_framed = has_drawn && summary.camera.is_none();
            self.wants_sun = self.lights == 0 && self.environment.hdr.get().is_none();
        }
        summary.widest_outline = self.styles.widest_outline();
        summary.default_sun = self.wants_sun && self.environment.or_default().default_sun();
    }
}
