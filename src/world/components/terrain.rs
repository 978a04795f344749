//! Loads what a `terrain` key names: the ground, and the materials that cover it. `mesh.rs` has the component.

use std::sync::Arc;

use crate::id::MaterialId;
use crate::keys::{Layer, Terrain, Value};
use crate::scene::{Cover, Ground, Relief};
use crate::world::World;
use crate::{Error, Result};

/// A terrain's keys so far, and what they make.
#[derive(Clone)]
pub(super) struct LoadedTerrain {
    keys: Terrain,
    pub ground: Arc<Ground>,
    /// The material that draws the terrain's layers, if it has any.
    pub cover: Option<MaterialId>,
}

impl LoadedTerrain {
    /// Loads the terrain that `keys` make of the one `before`.
    pub fn load(world: &mut World, before: Option<&Self>, keys: &Terrain) -> Result<Self> {
        let mut merged = before.map(|before| before.keys.clone()).unwrap_or_default();
        merged.merge(keys);
        let ground = match before.filter(|before| has_same_ground(&before.keys, &merged)) {
            Some(before) => Arc::clone(&before.ground),
            None => load_ground(world, &merged)?,
        };
        let layers = load_layers(world, before, keys).map_err(|error| error.in_key("layers"))?;
        if layers.is_empty() && keys.splat.get().is_some() {
            return Err(Error::bad_value("it weighs `layers`, and the terrain has none").in_key("splat"));
        }
        let cover = if layers.is_empty() { None } else { Some(load_cover(world, before, &merged, layers)?) };
        Ok(Self { keys: merged, ground, cover })
    }
}

fn has_same_ground(a: &Terrain, b: &Terrain) -> bool {
    a.size == b.size && a.heightmap == b.heightmap && a.seed == b.seed
}

fn load_ground(world: &mut World, keys: &Terrain) -> Result<Arc<Ground>> {
    let size = keys.or_default().size();
    if size.x <= 0.0 || size.y < 0.0 || size.z <= 0.0 {
        return Err(Error::bad_value("its sides must be above zero, and its height not below").in_key("size"));
    }
    match keys.heightmap.get() {
        Some(path) => {
            world.assets.ground(size, Relief::Heightmap(path)).map_err(|error| error.flattened().in_key("heightmap"))
        }
        None => world.assets.ground(size, Relief::Seed(keys.or_default().seed())),
    }
}

/// Returns the material of each layer. If `keys` leave `layers` out, the terrain keeps the materials that it has, even
/// those that have lost their names.
fn load_layers(world: &mut World, before: Option<&LoadedTerrain>, keys: &Terrain) -> Result<Vec<MaterialId>> {
    if keys.layers.is_keep() {
        let cover = before.and_then(|before| world.materials.cover(before.cover?));
        return Ok(cover.map(|cover| cover.layers.clone()).unwrap_or_default());
    }
    let mut load = |layer: &Layer| match layer {
        Layer::Named(name) => world.materials.find(name),
        Layer::Inline(keys) => {
            let (material, images) = world.load_material(keys)?;
            world.materials.add_unnamed(material, images)
        }
    };
    let layers = keys.layers.get().into_iter().flat_map(|layers| &layers.0);
    layers.enumerate().map(|(index, layer)| load(layer).map_err(|error| error.in_key(index))).collect()
}

/// Returns the material that draws these layers. It is the one from `before` if that would draw the same.
fn load_cover(
    world: &mut World,
    before: Option<&LoadedTerrain>,
    keys: &Terrain,
    layers: Vec<MaterialId>,
) -> Result<MaterialId> {
    let splat = keys.splat.try_map("splat", |path| world.assets.image(path).map_err(Error::flattened))?;
    let cover =
        Cover { layers, splat: splat.as_ref().map(|lease| Arc::clone(&lease.0)), size: keys.or_default().size() };
    let is_same = |&id: &MaterialId| world.materials.cover(id).is_some_and(|old| **old == cover);
    match before.and_then(|before| before.cover).filter(is_same) {
        Some(id) => Ok(id),
        None => world.materials.add_cover(cover, splat).map_err(|error| error.in_key("layers")),
    }
}
