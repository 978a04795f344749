//! The start and the end of a tick.

use std::time::Duration;

use glam::Vec3;

use super::steps::{Step, Stride};
use super::{TickClock, World};
use crate::scene::keys::Motion;
use crate::scene::{Changes, Movement};

impl World {
    /// Sets the step that logic reads, in seconds: before tick 0, and whenever the rate changes.
    pub(crate) fn set_dt(&mut self, dt: f64) {
        self.clock.dt = dt;
    }

    /// Starts the next tick, which is the world at `time`, and runs the behaviours.
    pub(crate) fn begin_tick(&mut self, time: Duration) {
        self.clock = TickClock { tick: self.clock.tick + 1, time, previous_time: self.clock.time, ..self.clock };
        self.run_behaviours();
    }

    /// Ends the tick. Its cost follows what was touched, not the size of the world.
    pub(crate) fn finish_tick(&mut self) -> Changes {
        let has_drawn = self.has_drawn();
        let mut changes = Changes {
            tick: self.clock.tick,
            time: self.clock.time,
            movements: Vec::with_capacity(self.pending.steps.len()),
            nodes: Vec::with_capacity(self.pending.restated.len()),
            surfaces: std::mem::take(&mut self.looks.changed).into_iter().collect(),
            surroundings: self.pending.surroundings.take(),
            ..Changes::default()
        };
        let mut steps = std::mem::take(&mut self.pending.steps);
        steps.drain(..).for_each(|step| self.finish_step(&step, &mut changes));
        self.pending.steps = steps;

        for id in self.pending.restated.drain(..) {
            let entry = &mut self.nodes[id];
            entry.restated = false;
            if entry.newborn && entry.despawned {
                continue;
            }
            if std::mem::take(&mut entry.newborn) {
                self.summary.mirrors |= entry.pose.scale.min_element() < 0.0;
                changes.landings.push((id.slot(), entry.pose.into()));
            }
            changes.nodes.push(entry.state.clone());
        }
        for id in self.pending.despawned.drain(..) {
            self.last_strides.remove(&id);
            changes.despawned.extend(self.nodes.remove(id).filter(|entry| !entry.newborn).map(|_| id));
        }
        self.looks.reclaim(self.nodes.entries().filter_map(|entry| entry.material));
        self.settle_view(has_drawn);
        Changes { summary: self.summary, ..changes }
    }

    fn finish_step(&mut self, step: &Step, changes: &mut Changes) {
        self.summary.mirrors |= step.heading.scale.min_element() < 0.0;
        let (slot, tick) = (step.id.slot(), self.clock.tick);
        if step.motion == Motion::Stepped || step.jumped != [false; 3] {
            let pose = self.nodes[step.id].pose;
            self.summary.mirrors |= pose.scale.min_element() < 0.0;
            changes.landings.push((slot, pose.into()));
        }
        let bend = match step.motion {
            Motion::Stepped => return,
            Motion::Linear => Vec3::ZERO,
            Motion::Curved => self.bend(step),
        };
        if step.heading != step.start || step.turn != Vec3::ZERO || bend != Vec3::ZERO {
            let (start, end) = (step.start.into(), step.heading.into());
            changes.movements.push((slot, Movement { start, end, turn: step.turn, bend, tick: tick as u32 }));
        }
    }

    /// As in `Movement::bend`.
    fn bend(&mut self, step: &Step) -> Vec3 {
        let (tick, offset) = (self.clock.tick, step.heading.position - step.start.position);
        let last = self.last_strides.get(&step.id).filter(|last| last.tick + 1 == tick);
        // A node that stands still stays still, however fast it came, unless its curve foretold that:
        // a throw straight up can be at one height on both sides of its top.
        let foretold = |last: &&Stride| (last.offset + last.bend).length() < 0.01 * last.bend.length();
        let last = last.filter(|last| offset != Vec3::ZERO || foretold(last));
        let bend = last.map_or(Vec3::ZERO, |last| offset - last.offset);
        if step.jumped == [false; 3] && (offset != Vec3::ZERO || last.is_some()) {
            self.last_strides.insert(step.id, Stride { tick, offset, bend });
        }
        bend
    }

    /// Keeps the camera a living one, and makes the choices that the first drawn tick settles.
    fn settle_view(&mut self, has_drawn: bool) {
        let summary = &mut self.summary;
        let is_camera = |id| self.nodes.get(id).is_some_and(|entry| entry.state.camera().is_some());
        if !summary.camera.is_some_and(is_camera) && (summary.camera.is_some() || !self.is_framed) {
            summary.camera = self.cameras.first().copied();
        }
        if !summary.opened {
            summary.opened = has_drawn;
            self.is_framed = has_drawn && summary.camera.is_none();
            self.wants_sun = self.lights == 0 && self.environment.hdr.get().is_none();
        }
        summary.default_sun = self.wants_sun && self.environment.default_sun.or(true);
    }
}
