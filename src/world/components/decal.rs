//! The `decal` key.

use super::Component;
use crate::id::{MaterialId, NodeId};
use crate::keys::{Decal, Node, Patch};
use crate::scene::{DecalState, NodeState};
use crate::world::World;
use crate::world::material_registry::PLAIN;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;
use crate::{Error, Result};

#[derive(Default)]
pub struct Decals {
    /// The `order` of the next new decal.
    next_order: u64,
}

impl Component for Decals {
    /// The material that the keys name, if they name one.
    type Change = Option<MaterialId>;

    fn is_named_in(keys: &Node) -> bool {
        !keys.decal.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        let material = request.keys.decal.try_map("decal", |keys| check_keys(world, keys))?;
        let had_decal = request.state(world).and_then(NodeState::decal).is_some();
        let has_decal = material.is_some();
        request
            .reserve(world, Quota::Decals, had_decal.into(), has_decal.into())
            .map_err(|error| error.in_key("decal"))?;
        Ok(material.flatten())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, &material: &Self::Change) {
        let decal = keys.decal.get().map(|keys| merged(world, id, keys, material));
        // The new decal takes its material first, so that one shared with the old never loses its last user.
        world.materials.add_user(decal.and_then(counted_material));
        Self::remove(world, id);
        world.edit_extras(id).decal = decal.map(Box::new);
    }

    fn remove(world: &mut World, id: NodeId) {
        world.materials.remove_user(world.nodes[id].state.decal().and_then(counted_material));
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        usage[Quota::Decals] += usize::from(state.decal().is_some());
    }
}

/// Checks a decal's keys, and returns the material that they name.
fn check_keys(world: &World, keys: &Decal) -> Result<Option<MaterialId>> {
    if keys.or_default().size().min_element() < 0.0 {
        return Err(Error::bad_value("no side may be below zero").in_key("size"));
    }
    keys.material.try_map("material", |name| world.materials.find(name))
}

/// Returns a node's decal with these keys applied to it. `named` is the material that they name.
fn merged(world: &mut World, id: NodeId, keys: &Decal, named: Option<MaterialId>) -> DecalState {
    let now = world.clock.time.as_nanos() as u64;
    let size = keys.or_default().size();
    let before = world.nodes[id].state.decal().unwrap_or_else(|| {
        let decals = &mut world.components.decals;
        decals.next_order += 1;
        DecalState { material: PLAIN, size, order: decals.next_order - 1, material_since: now }
    });
    let material = if keys.material == Patch::Keep { before.material } else { named.unwrap_or(PLAIN) };
    DecalState {
        material,
        size: if keys.size.is_keep() { before.size } else { size },
        order: before.order,
        material_since: if material == before.material { before.material_since } else { now },
    }
}

/// Returns the decal's material, unless it is `PLAIN`, whose users are not counted.
fn counted_material(decal: DecalState) -> Option<MaterialId> {
    (decal.material != PLAIN).then_some(decal.material)
}
