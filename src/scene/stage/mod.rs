//! The drawing side's copy of the scene, built from changes alone and posed at any moment.

mod dirty;
mod framing;
mod pick;
mod posing;
mod sheets;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::{
    Air, AssetId, Blend, Changes, Factors, Gliding, Lamp, Lens, Moment, Movement, NodeId, NodeState, Panorama, Pose,
    Slot, Sphere, Summary, Surface, WaterBody,
};
pub use dirty::{Dirty, DirtySet};
pub use sheets::Sheet;

/// A surface as of the last tick reached, and the factors that the next tick takes it to.
#[derive(Debug)]
pub struct StagedSurface {
    pub surface: Surface,
    pub heading: Factors,
}

#[derive(Debug, Default)]
pub struct Stage {
    /// Tells a renderer that this is not the stage it drew last.
    pub id: AssetId,
    /// Ticks not yet reached, oldest first.
    ahead: VecDeque<Changes>,
    /// Whether the first of those is playing its movement.
    departed: bool,
    reached: Moment,
    node_count: usize,
    subject: Option<Sphere>,
    pub summary: Summary,
    /// By slot, like `movements`.
    pub nodes: Vec<Option<NodeState>>,
    pub movements: Vec<Movement>,
    pub surfaces: Vec<StagedSurface>,
    pub lights: BTreeMap<Slot, Gliding<Lamp>>,
    pub lenses: BTreeMap<Slot, Gliding<Lens>>,
    pub waters: BTreeMap<Slot, Gliding<WaterBody>>,
    pub air: Gliding<Air>,
    pub panorama: Option<Arc<Panorama>>,
    pub dirty: Dirty,
}

impl Stage {
    /// Queues the next tick. Ticks come in order, from tick 0.
    pub fn push(&mut self, changes: Changes) {
        self.ahead.push_back(changes);
    }

    /// The time of the newest tick given, which is as far as the stage can go.
    pub fn horizon(&self) -> Duration {
        self.ahead.back().map_or(self.reached.time, |changes| changes.time)
    }

    /// Applies every tick up to `time` and gives that moment, or the nearest that the ticks allow.
    pub fn advance_to(&mut self, time: Duration) -> Moment {
        while let Some(mut next) = self.ahead.pop_front() {
            if time > self.reached.time && !std::mem::replace(&mut self.departed, true) {
                self.depart(&mut next);
            }
            if time < next.time {
                let (way, tick_length) = (time.saturating_sub(self.reached.time), next.time - self.reached.time);
                self.ahead.push_front(next);
                let blend = (way.div_duration_f64(tick_length) as f32).min(1.0_f32.next_down());
                return Moment { blend, time: self.reached.time + way, ..self.reached };
            }
            self.arrive(next);
        }
        self.reached
    }

    /// The last tick reached, which is what shows with interpolation off.
    pub fn reached(&self) -> Moment {
        self.reached
    }

    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// What the first tick with anything to draw showed, if it had no camera.
    pub fn subject(&self) -> Option<Sphere> {
        self.subject
    }

    pub fn slot(&self, slot: Slot) -> Option<&NodeState> {
        self.nodes.get(slot as usize)?.as_ref()
    }

    pub fn node(&self, id: NodeId) -> Option<&NodeState> {
        self.slot(id.slot()).filter(|node| node.id == id)
    }

    /// Asks for everything to be sent again, to a renderer that has none of it.
    pub fn mark_all_dirty(&mut self) {
        self.dirty.movements.insert_run(0..self.nodes.len() as Slot);
        self.dirty.nodes.insert_run(0..self.nodes.len() as Slot);
        self.dirty.surfaces.insert_run(0..self.surfaces.len() as u32);
        self.dirty.lights = true;
    }

    /// Starts what plays on the way to a tick.
    fn depart(&mut self, changes: &mut Changes) {
        // A scale turns negative on the way, not at the tick.
        self.summary.mirrors |= changes.summary.mirrors;
        let (movements, mut taken) = (std::mem::take(&mut changes.movements), 0);
        for run in &movements.runs {
            self.movements[run.start as usize..run.end as usize].copy_from_slice(&movements.list[taken..][..run.len()]);
            self.dirty.movements.insert_run(run.clone());
            taken += run.len();
        }
        for next in changes.nodes.iter().filter(|next| next.extras.is_some()) {
            let slot = next.id.slot();
            let Some(Some(node)) = self.nodes.get_mut(slot as usize) else { continue };
            self.dirty.lights |= head_for(&mut self.lights, slot, next.light().map(Lamp::from));
            head_for(&mut self.lenses, slot, next.camera().map(Lens::from));
            head_for(&mut self.waters, slot, next.water().map(WaterBody::from));
            let same_model = node.rig().zip(next.rig()).is_some_and(|(rig, next)| Arc::ptr_eq(rig, next));
            if let (true, Some(extras), Some(player)) = (same_model, &mut node.extras, next.player()) {
                extras.player.clone_from(player);
                self.dirty.nodes.insert(slot);
            }
        }
        for (id, next) in &changes.surfaces {
            if let Some(staged) = self.surfaces.get_mut(*id as usize) {
                staged.heading = next.factors;
                self.dirty.surfaces.insert(*id);
            }
        }
        if let Some(next) = &changes.surroundings {
            self.air.to = next.air;
        }
    }

    /// Applies what happens at a tick's time.
    fn arrive(&mut self, changes: Changes) {
        let slots = changes.nodes.iter().map(|node| node.id.slot() as usize + 1).fold(self.nodes.len(), usize::max);
        self.nodes.resize(slots, None);
        self.movements.resize(slots, Movement::resting(Pose::IDENTITY.into()));
        for (slot, pose) in changes.landings {
            self.movements[slot as usize] = Movement::resting(pose);
            self.dirty.movements.insert(slot);
        }
        changes.nodes.into_iter().for_each(|node| self.put(node.id.slot(), Some(node)));
        changes.despawned.into_iter().for_each(|id| self.put(id.slot(), None));
        for (id, surface) in changes.surfaces {
            let staged = StagedSurface { heading: surface.factors, surface };
            match self.surfaces.get_mut(id as usize) {
                Some(old) => *old = staged,
                None => self.surfaces.push(staged),
            }
            self.dirty.surfaces.insert(id);
        }
        if let Some(surroundings) = changes.surroundings {
            self.air = Gliding::resting(surroundings.air);
            self.panorama = surroundings.panorama;
        }

        self.reached = Moment { tick: changes.tick, blend: 0.0, time: changes.time };
        self.departed = false;
        let opens = changes.summary.opened && !self.summary.opened;
        self.summary = changes.summary;
        if opens && self.summary.camera.is_none() {
            self.subject = self.bounds(self.reached);
        }
    }

    fn put(&mut self, slot: Slot, node: Option<NodeState>) {
        let state = node.as_ref();
        self.dirty.lights |= rest_at(&mut self.lights, slot, state.and_then(NodeState::light).map(Lamp::from));
        rest_at(&mut self.lenses, slot, state.and_then(NodeState::camera).map(Lens::from));
        rest_at(&mut self.waters, slot, state.and_then(NodeState::water).map(WaterBody::from));
        self.node_count += usize::from(node.is_some());
        let old = std::mem::replace(&mut self.nodes[slot as usize], node);
        self.node_count -= usize::from(old.is_some());
        self.dirty.nodes.insert(slot);
    }
}

/// Points an existing value at its next one, and says whether there was such a pair.
fn head_for<T>(values: &mut BTreeMap<Slot, Gliding<T>>, slot: Slot, next: Option<T>) -> bool {
    values.get_mut(&slot).zip(next).map(|(value, next)| value.to = next).is_some()
}

/// Sets or removes a value, and says whether there is or was one.
fn rest_at<T: Blend>(values: &mut BTreeMap<Slot, Gliding<T>>, slot: Slot, value: Option<T>) -> bool {
    match value {
        Some(value) => {
            values.insert(slot, Gliding::resting(value));
            true
        }
        None => values.remove(&slot).is_some(),
    }
}
