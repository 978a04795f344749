//! The `particles` key, and the limit on how many particles are alive.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Component;
use crate::id::MaterialId;
use crate::id::NodeId;
use crate::keys::{Node, Particles, Patch, Value};
use crate::scene::{Emitter, NodeState, ParticleKind};
use crate::world::World;
use crate::world::quota::Quota;
use crate::world::request::Request;
use crate::{Error, Result, limits};

#[derive(Default)]
pub struct Emitters {
    loaded: BTreeMap<NodeId, LoadedEmitter>,
    /// The random seed of the next new emitter.
    next_seed: u32,
}

#[derive(Clone)]
pub struct LoadedEmitter {
    /// The emitter's keys so far. `burst` is left out, since it acts once.
    keys: Particles,
    emitter: Arc<Emitter>,
    /// An upper bound on the emitter's living particles, as of its last change or recount. The bound stays true as time
    /// passes, so it is what the emitter takes of the limit.
    most_alive: usize,
}

impl Component for Emitters {
    /// The new emitter, or `None` if the key is removed.
    type Change = Option<Box<LoadedEmitter>>;

    fn is_named_in(keys: &Node) -> bool {
        !keys.particles.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        request.keys.particles.try_map("particles", |keys| prepare_emitter(world, request, keys))
    }

    fn commit(world: &mut World, id: NodeId, _: &Node, change: &Self::Change) {
        let Some(mut new) = change.as_deref().cloned() else {
            Self::remove(world, id);
            world.edit_extras(id).emitter = None;
            return;
        };
        let emitters = &mut world.components.emitters;
        if !emitters.loaded.contains_key(&id) {
            Arc::make_mut(&mut new.emitter).seed = emitters.next_seed;
        }
        emitters.next_seed = emitters.next_seed.wrapping_add(1);
        // The new emissions take their materials first, so that one shared with the old ones never loses its last user.
        for emission in &new.emitter.emissions {
            world.materials.add_user(Some(emission.kind.material));
        }
        Self::remove(world, id);
        world.edit_extras(id).emitter = Some(Arc::clone(&new.emitter));
        world.usage[Quota::Particles] += new.most_alive;
        world.components.emitters.loaded.insert(id, new);
        world.summary.drawing.features.particles = true;
    }

    fn remove(world: &mut World, id: NodeId) {
        let Some(old) = world.components.emitters.loaded.remove(&id) else { return };
        world.usage[Quota::Particles] -= old.most_alive;
        for emission in &old.emitter.emissions {
            world.materials.remove_user(Some(emission.kind.material));
        }
    }
}

fn prepare_emitter(world: &mut World, request: &mut Request<'_>, keys: &Particles) -> Result<Box<LoadedEmitter>> {
    let time = world.clock.time;
    let material = particle_material(world, request, keys)?;
    let before = request.node.and_then(|id| world.components.emitters.loaded.get(&id));
    let mut merged = before.map(|before| before.keys.clone()).unwrap_or_default();
    merged.merge(&Particles { burst: Patch::Keep, ..keys.clone() });

    // A new emitter gets its seed when it is committed.
    let mut emitter = before.map_or(Emitter { seed: 0, emissions: Vec::new() }, |before| (*before.emitter).clone());
    let alive_before = emitter.most_alive(time);
    let kind = ParticleKind::new(&merged, material)?;
    emitter.emit(kind, merged.or_default().rate(), keys.or_default().burst(), time);
    Error::check_count(emitter.emissions.len(), limits::EMISSIONS, "changes within its particles' life")?;

    let most_alive = emitter.most_alive(time);
    if request.reserve(world, Quota::Particles, alive_before, most_alive).is_err() {
        recount_particles(world);
        request.reserve(world, Quota::Particles, alive_before, most_alive)?;
    }
    Ok(Box::new(LoadedEmitter { keys: merged, emitter: Arc::new(emitter), most_alive }))
}

/// Returns the material that the keys name. If they leave `material` out, it is the one that the node's particles have
/// now. If they remove it, or the node has no particles, it is the default.
fn particle_material(world: &mut World, request: &Request<'_>, keys: &Particles) -> Result<MaterialId> {
    let latest = request.state(world).and_then(NodeState::emitter).and_then(|emitter| emitter.emissions.last());
    match (&keys.material, latest) {
        (Patch::Set(name), _) => world.materials.find(name).map_err(|error| error.in_key("material")),
        (Patch::Keep, Some(emission)) => Ok(emission.kind.material),
        _ => world.materials.default_for_particles(),
    }
}

/// Takes the particles that have died since each emitter was set out of the world's usage. This visits every emitter,
/// so it is done only when the limit seems to be reached.
fn recount_particles(world: &mut World) {
    let mut total = 0;
    for loaded in world.components.emitters.loaded.values_mut() {
        loaded.most_alive = loaded.emitter.most_alive(world.clock.time);
        total += loaded.most_alive;
    }
    world.usage[Quota::Particles] = total;
}
