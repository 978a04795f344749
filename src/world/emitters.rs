//! The nodes that give off particles, and the limit on how many are alive.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use crate::id::NodeId;
use crate::keys::{Particles, Patch, Value};
use crate::scene::{Emitter, ParticleKind};
use crate::{Error, Result, limits};

#[derive(Default)]
pub(super) struct Emitters {
    loaded: BTreeMap<NodeId, LoadedEmitter>,
    /// The sum of their `most_alive`.
    most_alive: usize,
    next_seed: u32,
}

pub(super) struct LoadedEmitter {
    /// Without `burst`, which is no lasting key.
    keys: Particles,
    emitter: Arc<Emitter>,
    /// As last counted. It only falls with time.
    most_alive: usize,
}

impl World {
    pub(super) fn load_emitter(&mut self, id: NodeId, keys: &Particles) -> Result<Box<LoadedEmitter>> {
        let (before, time) = (self.emitters.loaded.get(&id), self.clock.time);
        let mut merged = before.map(|before| before.keys.clone()).unwrap_or_default();
        merged.merge(&Particles { burst: Patch::Keep, ..keys.clone() });
        let kept = before.and_then(|before| before.emitter.emissions.last()).filter(|_| keys.material.is_keep());
        let material = match (keys.material.get(), kept) {
            (Some(name), _) => self.materials.find(name).map_err(|error| error.in_key("material"))?,
            (None, Some(last)) => last.kind.material,
            (None, None) => self.materials.for_particles()?,
        };
        let new = || Emitter { seed: self.emitters.next_seed, emissions: Vec::new() };
        let mut emitter = before.map_or_else(new, |before| Emitter::clone(&before.emitter));
        emitter.emit(
            ParticleKind::new(&merged, material)?,
            merged.or_default().rate(),
            keys.or_default().burst(),
            time,
        );
        Error::check_count(emitter.emissions.len(), limits::EMISSIONS, "changes within its particles' life")?;

        let most_alive = emitter.most_alive(time);
        let fits = |emitters: &Emitters| {
            let others = emitters.most_alive - emitters.loaded.get(&id).map_or(0, |before| before.most_alive);
            limits::check(others.saturating_add(most_alive), limits::PARTICLES, "living particles")
        };
        if fits(&self.emitters).is_err() {
            let Emitters { loaded, most_alive: total, .. } = &mut self.emitters;
            loaded.values_mut().for_each(|loaded| loaded.most_alive = loaded.emitter.most_alive(time));
            *total = loaded.values().map(|loaded| loaded.most_alive).sum();
            fits(&self.emitters)?;
        }
        Ok(Box::new(LoadedEmitter { keys: merged, emitter: Arc::new(emitter), most_alive }))
    }

    pub(super) fn set_emitter(&mut self, id: NodeId, new: Option<Box<LoadedEmitter>>) {
        // Before the old ones go, so that a material they share is never without a user.
        for emission in new.iter().flat_map(|new| &new.emitter.emissions) {
            self.materials.move_user(None, Some(emission.kind.material));
        }
        self.forget_emitter(id);
        self.extras(id).emitter = new.as_ref().map(|new| Arc::clone(&new.emitter));
        if let Some(new) = new {
            self.emitters.most_alive += new.most_alive;
            self.emitters.next_seed = self.emitters.next_seed.wrapping_add(1);
            self.emitters.loaded.insert(id, *new);
            self.summary.features.particles = true;
        }
    }

    pub(super) fn forget_emitter(&mut self, id: NodeId) {
        let Some(old) = self.emitters.loaded.remove(&id) else { return };
        self.emitters.most_alive -= old.most_alive;
        for emission in &old.emitter.emissions {
            self.materials.move_user(Some(emission.kind.material), None);
        }
    }
}
