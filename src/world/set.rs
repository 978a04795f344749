//! Applying a node's keys: all that can fail first, so that a refused change leaves no trace.

use std::sync::Arc;

use super::{World, describe};
use crate::id::{MaterialId, NodeId};
use crate::keys::{Geometry, Motion, Node, NodeRef, Patch, Terrain, Value};
use crate::scene::{Extras, Ground, Lease, Mesh, Relief};
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result, limits};

/// `None` where a key is left alone, `Some(None)` where it is removed.
pub(super) type Change<T> = Option<Option<T>>;

impl World {
    /// Changes a node's keys. Continuous ones blend on the way to this tick, and tables merge.
    pub fn set(&mut self, node: impl Into<NodeRef>, keys: &Node) -> Result<()> {
        let id = self.resolve(&node.into())?;
        keys.check()?;
        // Most sets are of a pose alone, which nothing can refuse.
        let pose = [keys.position.is_keep(), keys.rotation.is_keep(), keys.scale.is_keep(), keys.look_at.is_keep()];
        if keys.changed_key_count() == pose.iter().filter(|is_kept| !**is_kept).count() {
            self.set_or_glide(id, keys, Vec::new());
            return Ok(());
        }
        self.apply(id, keys, &keys.parent)
    }

    /// As `set`, but a name that is new is spawned, where the `set` would have taken it.
    /// Gives the node if it is new.
    pub(crate) fn put(&mut self, name: &str, keys: Node) -> Result<Option<NodeId>> {
        if name.contains('/') || self.names.contains_key(name) {
            return self.set(name, &keys).map(|()| None);
        }
        let name = if keys.name.is_keep() { Patch::Set(name.to_owned()) } else { keys.name };
        self.spawn(&Node { name, via: Patch::Keep, over: Patch::Keep, ..keys }).map(Some)
    }

    pub(super) fn apply(&mut self, id: NodeId, keys: &Node, parent: &Patch<NodeRef>) -> Result<()> {
        self.check_name(id, keys).map_err(|error| error.in_key("name"))?;
        self.check_components(id, keys)?;
        let parent = look_up(parent, "parent", |parent| self.new_parent(id, parent))?;
        let material =
            look_up(&keys.material, "material", |name| name.map(|name| self.materials.find(name)).transpose())?;
        let terrain =
            look_up(&keys.terrain, "terrain", |terrain| terrain.map(|keys| self.load_terrain(id, keys)).transpose())?;
        let geometry =
            look_up(&keys.geometry, "geometry", |keys| keys.map(|keys| self.load_geometry(id, keys)).transpose())?;
        let effects = self.load_effects(id, keys)?;
        let model = self.load_model(id, keys, parent).map_err(|error| error.in_key("model"))?;
        let player = self.next_player(id, keys, &model).map_err(|error| error.in_key("animation"))?;
        let variant = self.next_variant(id, keys, &model).map_err(|error| error.in_key("variant"))?;
        let via = self.check_via(keys).map_err(|error| error.in_key("via"))?;
        let behaviour = self.next_behaviour(id, keys)?;
        let group = self.load_group(id, keys)?;

        if !keys.name.is_keep() {
            self.rename(id, keys.name.get());
            self.rename_members(id);
        }
        if let Some(parent) = parent {
            self.set_parent(id, parent);
        }
        self.set_components(id, keys);
        self.set_flags(id, keys);
        self.set_or_glide(id, keys, via);
        self.set_mesh(id, keys, terrain, geometry);
        if let Some(material) = material {
            self.set_node_material(id, material);
        }
        self.set_effects(id, keys, effects);
        if let Some(model) = model {
            self.replace_model(id, model);
        }
        if let Some(variant) = variant {
            self.set_variant(id, variant);
        }
        if let Some(player) = player {
            self.extras(self.root_and_part(id).0).player = player;
        }
        if let Some(behaviour) = behaviour {
            self.set_behaviour(id, behaviour);
        }
        group.map_or(Ok(()), |group| self.set_group(id, keys, group))
    }

    fn check_name(&self, id: NodeId, keys: &Node) -> Result<()> {
        if !keys.name.is_keep() {
            self.check_outside_model(id, "renamed")?;
        }
        match keys.name.get() {
            Some(name) if name.is_empty() || name.contains('/') => {
                Err(Error::bad_value("a name cannot be empty or have `/`"))
            }
            Some(name) if self.find(name).is_some_and(|owner| owner != id) => Err(duplicate_name(name)),
            _ => Ok(()),
        }
    }

    pub(super) fn rename(&mut self, id: NodeId, name: Option<&String>) {
        let name = name.map(|name| Arc::from(name.as_str()));
        if let Some(old) = std::mem::replace(&mut self.edit(id).name, name.clone()) {
            self.names.remove(&old);
        }
        self.names.extend(name.map(|name| (name, id)));
    }

    fn check_components(&self, id: NodeId, keys: &Node) -> Result<()> {
        let state = &self.nodes[id].state;
        if keys.light.get().is_some() && state.light().is_none() {
            limits::check(self.lights + 1, limits::LIGHTS, "lights").map_err(|error| error.in_key("light"))?;
        }
        if keys.water.get().is_some() && state.water().is_none() {
            limits::check(self.waters + 1, limits::WATERS, "waters").map_err(|error| error.in_key("water"))?;
        }
        if gives_mesh(keys) && state.parts.is_none() {
            limits::check(self.primitives + 1, limits::PRIMITIVES, "primitives")?;
        }
        if keys.water.get().and_then(|water| water.size.get()).is_some_and(|size| size.min_element() <= 0.0) {
            return Err(Error::bad_value("both sides must be above zero").in_key("size").in_key("water"));
        }
        if state.member.is_some() && gives_mesh(keys) {
            return Err(Error::bad_value(format!("{} is inside a model and keeps its own mesh", describe(state))));
        }
        Ok(())
    }

    pub(super) fn set_components(&mut self, id: NodeId, keys: &Node) {
        if keys.light.is_keep() && keys.camera.is_keep() && keys.water.is_keep() {
            return;
        }
        let counts = |extras: &Extras| [extras.light.is_some(), extras.water.is_some(), extras.camera.is_some()];
        let extras = self.extras(id);
        let [was_light, was_water, was_camera] = counts(extras);
        extras.light = keys.light.merged_over(extras.light.as_ref());
        extras.camera = keys.camera.merged_over(extras.camera.as_ref());
        extras.water = keys.water.merged_over(extras.water.as_ref());
        let [is_light, is_water, is_camera] = counts(extras);

        self.lights = self.lights + usize::from(is_light) - usize::from(was_light);
        self.waters = self.waters + usize::from(is_water) - usize::from(was_water);
        match (was_camera, is_camera) {
            (false, true) if self.nodes[id].state.member.is_none() => self.cameras.push(id),
            (true, false) => self.cameras.remove(id),
            _ => {}
        }
    }

    fn set_flags(&mut self, id: NodeId, keys: &Node) {
        if let Some(motion) = keys.motion.change(keys.or_default().motion()) {
            self.set_motion(id, motion);
        }
        if let Some(visible) = keys.visible.change(keys.or_default().visible()) {
            self.set_visible(id, visible);
        }
        if let Some(billboard) = keys.billboard.change(keys.or_default().billboard()) {
            self.edit(id).billboard = billboard;
        }
        if let Some(pickable) = keys.pickable.change(keys.or_default().pickable()) {
            self.edit(id).pickable = pickable;
        }
        if let Some(cast_shadows) = keys.cast_shadows.change(keys.or_default().cast_shadows()) {
            for covered in self.with_model_nodes(id) {
                self.edit(covered).cast_shadows = cast_shadows;
            }
        }
    }

    /// Of a shape, a terrain and a geometry, a new one displaces the others.
    fn set_mesh(
        &mut self,
        id: NodeId,
        keys: &Node,
        terrain: Change<(Terrain, Arc<Ground>)>,
        geometry: Change<Box<(Geometry, Lease<Mesh>)>>,
    ) {
        if keys.mesh.is_keep() && terrain.is_none() && geometry.is_none() {
            return;
        }
        if gives_mesh(keys) || !keys.mesh.is_keep() {
            self.nodes[id].shape = keys.mesh.get().copied();
        }
        if gives_mesh(keys) || terrain.is_some() {
            self.terrains.remove(&id);
            self.terrains.extend(terrain.flatten().map(|terrain| (id, terrain)));
        }
        if gives_mesh(keys) || geometry.is_some() {
            self.geometries.remove(&id);
            self.geometries.extend(geometry.flatten().map(|geometry| (id, *geometry)));
        }
        self.update_parts(id);
    }

    fn set_node_material(&mut self, id: NodeId, material: Option<MaterialId>) {
        for covered in self.with_model_nodes(id) {
            let old = std::mem::replace(&mut self.nodes[covered].material, material);
            if old != material {
                self.materials.move_user(old, material);
                self.edit(covered).material_since = self.clock.time.as_nanos() as u64;
                self.update_parts(covered);
            }
        }
    }

    /// Lists that are left out stay, unless the number of positions has changed and they could not fit.
    fn load_geometry(&mut self, id: NodeId, keys: &Geometry) -> Result<Box<(Geometry, Lease<Mesh>)>> {
        let count = |keys: &Geometry| keys.positions.get().map(|positions| positions.values.len());
        let before = self.geometries.get(&id).map(|(before, _)| before);
        let before = before.filter(|before| keys.positions.is_keep() || count(before) == count(keys));
        let mut merged = before.cloned().unwrap_or_default();
        merged.merge(keys);
        self.assets.geometry(&merged).map(|mesh| Box::new((merged, mesh)))
    }

    fn load_terrain(&mut self, id: NodeId, keys: &Terrain) -> Result<(Terrain, Arc<Ground>)> {
        let current = self.terrains.get(&id);
        let mut merged = current.map(|(keys, _)| keys.clone()).unwrap_or_default();
        merged.merge(&Terrain { heightmap: self.in_folder(&keys.heightmap), ..keys.clone() });
        if let Some(unchanged) = current.filter(|(keys, _)| *keys == merged) {
            return Ok(unchanged.clone());
        }
        let size = merged.or_default().size();
        if size.x <= 0.0 || size.y < 0.0 || size.z <= 0.0 {
            return Err(Error::bad_value("its sides must be above zero, and its height not below").in_key("size"));
        }
        let relief =
            merged.heightmap.get().map_or(Relief::Seed(merged.or_default().seed()), |path| Relief::Heightmap(path));
        let ground = self.assets.ground(size, relief).map_err(|error| match relief {
            Relief::Heightmap(_) => error.flattened().in_key("heightmap"),
            Relief::Seed(_) => error,
        })?;
        Ok((merged, ground))
    }

    pub(super) fn extras(&mut self, id: NodeId) -> &mut Extras {
        let is_stepped = self.nodes[id].motion == Motion::Stepped;
        self.edit(id).extras.get_or_insert_with(|| Box::new(Extras { is_stepped, ..Extras::default() }))
    }
}

pub(super) fn look_up<T, U>(
    patch: &Patch<T>,
    key: &str,
    find: impl FnOnce(Option<&T>) -> Result<Option<U>>,
) -> Result<Change<U>> {
    (!patch.is_keep()).then(|| find(patch.get())).transpose().map_err(|error| error.in_key(key))
}

pub(super) fn duplicate_name(name: &str) -> Error {
    Error::new(ErrorKind::DuplicateName, format!("duplicate name: another node is called `{}`", printable(name)))
}

fn gives_mesh(keys: &Node) -> bool {
    keys.mesh.get().is_some() || keys.terrain.get().is_some() || keys.geometry.get().is_some()
}
