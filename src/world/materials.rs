//! Materials and the environment, and which meshes and materials each node is drawn with.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::World;
use super::material_table::PLAIN;
use super::model_table::PartsKey;
use crate::id::NodeId;
use crate::keys::{Environment, Material, Patch, Value};
use crate::scene::{EnvironmentState, FlipbookFrames, MaterialInstance, Part};
use crate::{Result, limits};

impl World {
    /// Adds a material, or changes its keys. Colours and factors blend on the way to this tick.
    pub fn set_material(&mut self, name: &str, keys: &Material) -> Result<()> {
        keys.check()?;
        let (id, current) = self.materials.named.get(name).cloned().unzip();
        let mut merged = current.unwrap_or_default();
        merged.merge(&Material {
            texture: self.in_folder(&keys.texture),
            shader: self.in_folder(&keys.shader),
            ..keys.clone()
        });
        let params = keys.params.get().map(|params| params.at_most(limits::SHADER_PARAMS));
        params.transpose().map_err(|error| error.in_key("params"))?;
        let shader = merged.shader.get().map(|path| self.assets.shader(path).map(|lease| Arc::clone(&lease.0)));
        let shader = shader.transpose().map_err(|error| error.flattened().in_key("shader"))?;
        if keys.tonemapped == Patch::Set(false) && !merged.or_default().unlit() && id.is_none() {
            log::warn!("material `{}`: `tonemapped = false` needs `unlit = true`", name.escape_debug());
        }
        let frames = merged.flipbook.get().map(FlipbookFrames::from_keys);
        let frames = frames.transpose().map_err(|error| error.in_key("flipbook"))?;
        let texture = merged.texture.get().map(|path| self.assets.image(path));
        let texture = texture.transpose().map_err(|error| error.flattened().in_key("texture"))?;
        let id = id.map_or_else(|| self.materials.allocate(1).map(|rows| rows[0]), Ok)?;
        let image = texture.as_ref().map(|lease| Arc::clone(&lease.0));
        let reach =
            if shader.as_ref().is_some_and(|shader| shader.displaces) { merged.or_default().reach() } else { 0.0 };
        let material =
            MaterialInstance { flipbook: frames, shader, reach, ..MaterialInstance::from_keys(&merged, image) };
        self.materials.set(id, material, texture);
        if self.materials.named.insert(name.to_owned(), (id, merged)).is_none() {
            self.materials.new_names.push(name.to_owned());
        }
        Ok(())
    }

    /// Frees a material's name, and its room once no node has it. Nodes that have it keep its last values.
    pub fn remove_material(&mut self, name: &str) {
        self.materials.remove(name);
    }

    pub(crate) fn patch_material(&mut self, name: &str, keys: &Patch<Material>) -> Result<()> {
        if *keys == Patch::Remove {
            self.remove_material(name);
        }
        keys.get().map_or(Ok(()), |keys| self.set_material(name, keys))
    }

    /// Changes the environment's keys. Ambient light, fog and colours blend on the way to this tick.
    pub fn set_environment(&mut self, keys: &Environment) -> Result<()> {
        keys.check()?;
        let mut merged = self.environment.clone();
        merged.merge(&Environment { hdr: self.in_folder(&keys.hdr), ..keys.clone() });
        let panorama = merged.hdr.get().map(|path| self.assets.panorama(path));
        self.panorama = panorama.transpose().map_err(|error| error.flattened().in_key("hdr"))?;
        let panorama = self.panorama.as_ref().map(|lease| Arc::clone(&lease.0));
        self.pending.environment = Some(EnvironmentState { atmosphere: (&merged).into(), panorama });
        self.environment = merged;
        Ok(())
    }

    /// Whoever names a material as one inside a model most likely expects it to take that one's place.
    pub(super) fn warn_of_unused_materials(&mut self) {
        let names = BTreeSet::from_iter(std::mem::take(&mut self.materials.new_names));
        for name in names.iter().filter(|name| self.models.has_material_named(name) && !self.materials.is_used(name)) {
            log::warn!(
                "no node has the material `{0}`, and it does not replace the one of that name inside a model. To \
                 recolour a part, give the node `MODEL/PART` a `tint`, or `material = \"{0}\"`",
                name.escape_debug()
            );
        }
    }

    pub(super) fn in_folder(&self, path: &Patch<PathBuf>) -> Patch<PathBuf> {
        path.get().map_or_else(|| path.clone(), |path| Patch::Set(self.folder.join(path)))
    }

    /// Brings a node's parts in line with its shape, geometry, terrain or model, and its material.
    pub(super) fn update_parts(&mut self, id: NodeId) {
        let entry = &self.nodes[id];
        let material = entry.material;
        let part = |mesh| Part { mesh, material: material.unwrap_or(PLAIN) };
        let single = |mesh| Arc::from([part(mesh)]);
        let parts = if let Some(member) = entry.state.member {
            let root = &self.nodes[member.root].state;
            root.rig().and_then(|rig| {
                let mesh = rig.model.nodes[member.index as usize].mesh?;
                self.models.parts(&rig.model, PartsKey { mesh, variant: root.variant(), material })
            })
        } else if let Some(shape) = entry.shape {
            let shared = self.materials.shape_parts.entry((shape, material));
            Some(shared.or_insert_with(|| single(self.assets.shape(shape))).clone())
        } else if let Some((_, mesh)) = self.geometries.get(&id) {
            (!mesh.0.indices.is_empty()).then(|| single(Arc::clone(&mesh.0)))
        } else {
            let ground = self.terrains.get(&id).map(|(_, ground)| ground);
            let tiles = ground.map(|ground| if material.is_some() { &ground.plain } else { &ground.colored });
            tiles.map(|tiles| tiles.iter().cloned().map(part).collect())
        };
        self.primitives += parts.as_ref().map_or(0, |parts| parts.len());
        self.primitives -= self.nodes[id].state.parts().len();
        self.edit(id).parts = parts;
    }
}
