//! Adding, changing and removing the materials that have names.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::World;
use crate::keys::{Material, Patch, Value};
use crate::scene::{FlipbookFrames, Image, Lease, MapKind, MaterialInstance};
use crate::{Error, Result, limits};

impl World {
    /// Adds a material, or changes its keys. Colours and factors blend on the way to this tick.
    pub fn set_material(&mut self, name: &str, keys: &Material) -> Result<()> {
        self.check_in_tick("change a material")?;
        keys.check()?;
        let (existing_id, existing_keys) = self.materials.named.get(name).cloned().unzip();
        let mut merged = existing_keys.unwrap_or_default();
        merged.merge(&self.with_paths_in_folder(keys));

        let (material, images) = self.load_material(&merged)?;
        let id = match existing_id {
            Some(id) => id,
            None => self.materials.allocate(1)?[0],
        };
        self.materials.set(id, material, images);
        if existing_id.is_none() {
            if keys.tonemapped == Patch::Set(false) && !merged.or_default().unlit() {
                log::warn!("material `{}`: `tonemapped = false` needs `unlit = true`", name.escape_debug());
            }
            self.materials.new_names.push(name.to_owned());
        }
        self.materials.named.insert(name.to_owned(), (id, merged));
        Ok(())
    }

    /// Loads the files that a material's keys name. Returns the material, and the leases on its images.
    pub(super) fn load_material(&mut self, keys: &Material) -> Result<(MaterialInstance, Vec<Lease<Image>>)> {
        keys.params.try_map("params", |params| params.at_most(limits::SHADER_PARAMS).map(drop))?;
        let shader = keys.shader.try_map("shader", |path| self.assets.shader(path).map_err(Error::flattened))?;
        let shader = shader.map(|lease| Arc::clone(&lease.0));
        let flipbook = keys.flipbook.try_map("flipbook", FlipbookFrames::from_keys)?;
        let paths = [(MapKind::Color, "texture", &keys.texture), (MapKind::Normal, "normal_map", &keys.normal_map)];
        let mut images = Vec::new();
        let mut leases = Vec::new();
        for (kind, key, path) in paths {
            if let Some(lease) = path.try_map(key, |path| self.assets.image(path).map_err(Error::flattened))? {
                images.push((kind, Arc::clone(&lease.0)));
                leases.push(lease);
            }
        }
        let displaces = shader.as_ref().is_some_and(|shader| shader.displaces);
        let reach = if displaces { keys.or_default().reach() } else { 0.0 };
        Ok((MaterialInstance { flipbook, shader, reach, ..MaterialInstance::from_keys(keys, images) }, leases))
    }

    /// Frees a material's name at once, and its place under the limit once no node or particle has it. Nodes that have
    /// it keep its last values.
    pub fn remove_material(&mut self, name: &str) {
        self.materials.remove(name);
    }

    /// Sets or removes a material, as a feed's line asks.
    pub(crate) fn patch_material(&mut self, name: &str, keys: &Patch<Material>) -> Result<()> {
        self.check_in_tick("change a material")?;
        match keys {
            Patch::Keep => {}
            Patch::Remove => self.remove_material(name),
            Patch::Set(keys) => self.set_material(name, keys)?,
        }
        Ok(())
    }

    /// Warns of an unused material that has the name of one inside a model. The user most likely expected it to
    /// replace that one.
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
}
