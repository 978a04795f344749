//! The `mesh`, `geometry` and `terrain` keys. A node has one of the three at most, and a new one displaces the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::Component;
use super::terrain::LoadedTerrain;
use crate::id::NodeId;
use crate::keys::{Geometry, Node, Terrain, Value};
use crate::scene::{Lease, Mesh, NodeState, Part};
use crate::world::World;
use crate::world::lookup::describe;
use crate::world::material_registry::PLAIN;
use crate::world::model_registry::PartsKey;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;
use crate::{Error, Result};

/// The nodes that have a terrain or a geometry. A built-in shape is in the node's `Entry`, since most nodes have one.
#[derive(Default)]
pub struct Meshes {
    terrains: BTreeMap<NodeId, LoadedTerrain>,
    geometries: BTreeMap<NodeId, LoadedGeometry>,
}

/// A geometry's keys so far, and the mesh that they make.
#[derive(Clone)]
struct LoadedGeometry {
    keys: Geometry,
    mesh: Lease<Mesh>,
}

pub struct MeshChange {
    terrain: Option<Box<LoadedTerrain>>,
    geometry: Option<Box<LoadedGeometry>>,
}

impl Meshes {
    pub fn terrain_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.terrains.keys().copied()
    }
}

impl Component for Meshes {
    type Change = MeshChange;

    fn is_named_in(keys: &Node) -> bool {
        !(keys.mesh.is_keep() && keys.terrain.is_keep() && keys.geometry.is_keep())
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<MeshChange> {
        let keys = request.keys;
        if !gives_mesh(keys) {
            return Ok(MeshChange { terrain: None, geometry: None });
        }
        let state = request.state(world);
        if let Some(state) = state.filter(|state| state.in_model.is_some()) {
            return Err(Error::bad_value(format!("{} is inside a model and keeps its own mesh", describe(state))));
        }
        let parts_before = state.map_or(0, |state| state.parts().len());
        let terrain = keys.terrain.try_map("terrain", |keys| load_terrain(world, request.node, keys))?;
        let geometry = keys.geometry.try_map("geometry", |keys| load_geometry(world, request.node, keys))?;
        let parts_after = terrain.as_ref().map_or(1, |terrain| terrain.ground.plain.len());
        request.reserve(world, Quota::Primitives, parts_before, parts_after)?;
        Ok(MeshChange { terrain: terrain.map(Box::new), geometry: geometry.map(Box::new) })
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, change: &MeshChange) {
        let displaces_others = gives_mesh(keys);
        if displaces_others || !keys.mesh.is_keep() {
            world.nodes[id].shape = keys.mesh.get().copied();
        }
        if displaces_others || !keys.terrain.is_keep() {
            replace_terrain(world, id, change.terrain.as_deref());
        }
        let meshes = &mut world.components.meshes;
        if let Some(geometry) = &change.geometry {
            meshes.geometries.insert(id, (**geometry).clone());
        } else if displaces_others || !keys.geometry.is_keep() {
            meshes.geometries.remove(&id);
        }
        world.update_parts(id);
    }

    fn remove(world: &mut World, id: NodeId) {
        replace_terrain(world, id, None);
        world.components.meshes.geometries.remove(&id);
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        usage[Quota::Primitives] += state.parts().len();
    }
}

fn gives_mesh(keys: &Node) -> bool {
    keys.mesh.get().is_some() || keys.terrain.get().is_some() || keys.geometry.get().is_some()
}

/// Returns whether `later` changes the number of positions. The earlier indices, normals, uvs and colours then cannot
/// fit, so `later` replaces the geometry whole and does not merge with it.
pub(super) fn replaces_geometry(before: &Geometry, later: &Geometry) -> bool {
    let position_count = |keys: &Geometry| keys.positions.get().map(|positions| positions.values.len());
    !later.positions.is_keep() && position_count(before) != position_count(later)
}

fn load_geometry(world: &mut World, node: Option<NodeId>, keys: &Geometry) -> Result<LoadedGeometry> {
    let before = node.and_then(|id| world.components.meshes.geometries.get(&id)).map(|before| &before.keys);
    let mut merged = before.filter(|before| !replaces_geometry(before, keys)).cloned().unwrap_or_default();
    merged.merge(keys);
    Ok(LoadedGeometry { mesh: world.assets.geometry(&merged)?, keys: merged })
}

fn load_terrain(world: &mut World, node: Option<NodeId>, keys: &Terrain) -> Result<LoadedTerrain> {
    let before = node.and_then(|id| world.components.meshes.terrains.get(&id)).cloned();
    LoadedTerrain::load(world, before.as_ref(), keys)
}

/// Gives a node a terrain, or none, and counts the node as a user of that terrain's cover.
fn replace_terrain(world: &mut World, id: NodeId, terrain: Option<&LoadedTerrain>) {
    let terrains = &mut world.components.meshes.terrains;
    let old = match terrain {
        Some(terrain) => terrains.insert(id, terrain.clone()),
        None => terrains.remove(&id),
    };
    world.materials.add_user(terrain.and_then(|terrain| terrain.cover));
    world.materials.remove_user(old.and_then(|old| old.cover));
}

impl World {
    /// Returns the height of the highest terrain at a point, or `None` if no terrain covers it. Terrains may be moved,
    /// scaled and turned about Y.
    pub fn height(&self, x: f32, z: f32) -> Option<f32> {
        let origin = self.summary.origin;
        let heights = self.components.meshes.terrains.iter().filter_map(|(&id, terrain)| {
            terrain.ground.world_height(self.world_from_node(id), Vec3::new(x, 0.0, z) - origin)
        });
        heights.reduce(f32::max).map(|height| height + origin.y)
    }

    /// Works out a node's parts again, after its shape, geometry, terrain, material or model's variant has changed.
    pub(super) fn update_parts(&mut self, id: NodeId) {
        let ground = self.components.meshes.terrains.get(&id).map(|terrain| Arc::clone(&terrain.ground));
        if ground.is_some() || self.nodes[id].state.terrain().is_some() {
            self.edit_extras(id).terrain = ground;
        }
        let entry = &self.nodes[id];
        let material = entry.material;
        let meshes = &self.components.meshes;
        let part_of = |mesh| Part { mesh, material: material.unwrap_or(PLAIN) };
        let parts = if let Some(in_model) = entry.state.in_model {
            let root = &self.nodes[in_model.root].state;
            root.rig().and_then(|rig| {
                let mesh = rig.model.nodes[in_model.index as usize].mesh?;
                self.models.parts(&rig.model, PartsKey { mesh, variant: root.variant(), material })
            })
        } else if let Some(shape) = entry.shape {
            let shared = self.materials.shape_parts.entry((shape, material));
            Some(Arc::clone(shared.or_insert_with(|| Arc::new(vec![part_of(self.assets.shape(shape))]))))
        } else if let Some(LoadedGeometry { mesh, .. }) = meshes.geometries.get(&id) {
            let has_triangles = !mesh.0.indices.is_empty();
            has_triangles.then(|| Arc::new(vec![part_of(Arc::clone(&mesh.0))]))
        } else if let Some(LoadedTerrain { ground, cover, .. }) = meshes.terrains.get(&id) {
            let material = cover.or(material);
            let tiles = if material.is_some() { &ground.plain } else { &ground.colored };
            Some(Arc::new(
                tiles.iter().cloned().map(|mesh| Part { mesh, material: material.unwrap_or(PLAIN) }).collect(),
            ))
        } else {
            None
        };
        self.edit(id).parts = parts;
    }
}
