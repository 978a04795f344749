//! Applies each tick in two steps: `begin_blend` once the time has passed the tick before it, and `reach` at its own
//! time.

use std::sync::Arc;
use std::time::Duration;

use super::{InterpolatedMaterial, Playback};
use crate::id::{AssetId, Slot};
use crate::scene::{Changes, Interpolated, Moment, Movements, NodeState};
use crate::{Error, Result};

impl Playback {
    /// Checks that a tick or an answer is the next one, and adds it to those ahead. Tick 0 is applied at once.
    pub(super) fn queue(&mut self, changes: Arc<Changes>) -> Result<()> {
        if self.newest.is_some_and(|(world, _)| world != changes.world) {
            return Err(Error::bad_value("this tick is of another simulation, which needs a playback of its own"));
        }
        let due = self.newest_tick().map_or(0, |newest| newest + 1);
        if changes.answer.is_some() {
            if changes.tick + 1 != due {
                return Err(Error::bad_value(format!("this answer must come right after tick {}", changes.tick)));
            }
            self.answers.unsettled.push_back(changes);
            return Ok(());
        }
        if changes.tick != due {
            return Err(Error::bad_value(format!("the playback needs tick {due} next, not tick {}", changes.tick)));
        }
        self.newest = Some((changes.world, due));
        self.ahead.push_back(changes);
        if due == 0 {
            self.id = Some(AssetId::unique());
            self.play_to(Duration::ZERO);
        }
        Ok(())
    }

    /// Displays a time between the last tick reached and the horizon, or the nearest such time.
    pub(super) fn play_to(&mut self, time: Duration) {
        self.moment = self.apply_ticks_until(time);
        self.update_tracks();
        self.show_hover();
        self.seal_logs();
    }

    /// Applies the ticks up to `time`, begins the blend to the one after, and returns the moment that this comes to.
    fn apply_ticks_until(&mut self, time: Duration) -> Moment {
        while let Some(mut next) = self.ahead.pop_front() {
            self.apply_answers_until(self.reached.time);
            if time > self.reached.time && !self.is_blending {
                self.begin_blend(&next);
                self.reapply_answers(self.reached.time);
                if let Some(unshared) = Arc::get_mut(&mut next) {
                    // Dropping this reference lets the list go back to the world as soon as `movements` is done with
                    // it.
                    unshared.movements = Movements::default();
                }
            }
            self.apply_answers_until(time.min(next.time));
            if time < next.time {
                let moment = self.moment_before(&next, time);
                self.ahead.push_front(next);
                return moment;
            }
            // The nodes need to be cloned only if a history shares the tick.
            let nodes = match Arc::get_mut(&mut next) {
                Some(unshared) => std::mem::take(&mut unshared.nodes),
                None => next.nodes.clone(),
            };
            self.reach(&next, nodes);
            self.reapply_answers(next.time);
        }
        self.apply_answers_until(self.reached.time);
        if self.summary.logic.is_final { Moment { time, ..self.reached } } else { self.reached }
    }

    /// Returns the moment of a time that lies between the last tick reached and the `next` one.
    fn moment_before(&self, next: &Changes, time: Duration) -> Moment {
        let elapsed = time.saturating_sub(self.reached.time);
        let tick_length = next.time - self.reached.time;
        let blend = (elapsed.div_duration_f64(tick_length) as f32).min(1.0_f32.next_down());
        Moment { blend, time: self.reached.time + elapsed, ..self.reached }
    }

    /// Starts what plays on the way to a tick: movements, clips and the values that blend.
    fn begin_blend(&mut self, changes: &Changes) {
        self.is_blending = true;
        // An input file may time the answer that spawns a node after the next tick has begun to move it.
        if !self.answers.unsettled.is_empty() {
            self.grow_to(changes.movements.runs.iter().map(|run| run.end as usize).max().unwrap_or(0));
        }
        self.set_movements(&changes.movements);
        self.movement_count = changes.movements.list.len();
        self.waypoints.clone_from(&changes.waypoints);
        if let (Some(orbit), Some(replayed)) = (&mut self.replayed_orbit, &changes.replayed) {
            orbit.to = replayed.orbits[0];
            self.show_replayed_pointer(replayed);
        }
        if !changes.is_cut {
            self.begin_blending_values(changes);
        }
        self.note_movements_of_tracks(&changes.movements);
        self.summary.drawing.features = changes.summary.drawing.features;
        self.extend_paths(changes.time);
    }

    fn begin_blending_values(&mut self, changes: &Changes) {
        for next in &changes.nodes {
            self.begin_node_blend(next);
        }
        for (id, next) in &changes.materials {
            if let Some(material) = self.materials.get_mut(*id as usize) {
                material.to = next.factors;
                self.material_log.add(*id);
            }
        }
        if let Some(next) = &changes.environment {
            self.atmosphere.to = next.atmosphere;
        }
        self.styles.begin_blend(&changes.styles, changes.tick);
        self.tracks.note_restyles(&changes.styles);
        self.next_widened = changes.summary.framing.widened;
    }

    /// Applies what happens at a tick's own time: spawns, despawns, teleports and the values that do not blend. The
    /// caller passes the tick's nodes as `nodes`, and may have moved them out of `changes`.
    fn reach(&mut self, changes: &Changes, nodes: Vec<NodeState>) {
        // The camera's final pose is taken here, so that it does not depend on which frames happened to be drawn.
        if self.summary.camera.node.is_some() && changes.summary.camera.node.is_none() {
            let just_before = self.moment_before(changes, changes.time - Duration::from_nanos(1));
            self.last_camera = self.camera_pose(just_before);
        }
        self.grow_to(nodes.iter().map(|node| node.id.slot() as usize + 1).max().unwrap_or(0));
        self.set_movements(&changes.jumps);
        self.tracks.note_jumps(&changes.jumps);
        let may_have_jumped = !changes.jumps.list.is_empty() || !nodes.is_empty();
        for node in nodes {
            self.replace_node(node.id.slot(), Some(node));
        }
        self.styles.reach(&changes.styles);
        self.tracks.note_restyles(&changes.styles);
        for id in &changes.despawned {
            self.styles.remove(id.slot());
            self.replace_node(id.slot(), None);
        }
        self.reach_materials(changes);
        if let Some(environment) = &changes.environment {
            self.atmosphere = Interpolated::resting(environment.atmosphere);
            self.panorama.clone_from(&environment.panorama);
        }
        self.replayed_orbit = changes.replayed.as_ref().map(|replayed| Interpolated::resting(replayed.orbits[1]));
        self.settings.update(&changes.settings);
        self.next_widened = changes.summary.framing.widened;

        self.reached = Moment { tick: changes.tick, blend: 0.0, time: changes.time };
        self.is_blending = false;
        if may_have_jumped {
            self.add_jumps_to_paths(&changes.teleports);
        }
        self.summary = changes.summary;
        self.forget_ended_sounds();
    }

    /// Makes room for at least this many slots.
    pub(super) fn grow_to(&mut self, slot_count: usize) {
        let slot_count = slot_count.max(self.nodes.len());
        // Every new slot is logged, even one that stays empty, so that readers grow their arrays.
        self.node_log.add_run(self.nodes.len() as Slot..slot_count as Slot);
        self.nodes.resize(slot_count, None);
    }

    fn reach_materials(&mut self, changes: &Changes) {
        for (id, material) in changes.materials.iter().cloned() {
            let resting = InterpolatedMaterial { to: material.factors, from: material };
            match self.materials.get_mut(id as usize) {
                Some(old) => *old = resting,
                None => self.materials.push(resting),
            }
            self.material_log.add(id);
        }
    }

    pub(super) fn set_movements(&mut self, movements: &Movements) {
        self.movements.set(movements, self.nodes.len());
        for run in &movements.runs {
            self.movement_log.add_run(run.clone());
        }
    }
}
