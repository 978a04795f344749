//! The models that a world has copies of, and how much of each limit those take.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::material_table::MaterialTable;
use crate::id::{AssetId, MaterialId};
use crate::scene::{Lease, Model, Part};
use crate::{Error, ErrorKind, Result, limits};

#[derive(Default)]
pub(super) struct ModelTable {
    used: HashMap<AssetId, UsedModel>,
    /// A model for each copy that went in this tick.
    leaving: Vec<AssetId>,
    /// Those that came in this tick, perhaps for a node that was then refused.
    added: Vec<AssetId>,
    /// Of the materials in every model so far.
    material_names: HashSet<String>,
    animation_bytes: usize,
    joints: usize,
    morph_weights: usize,
}

struct UsedModel {
    lease: Lease<Model>,
    copies: usize,
    materials: Vec<MaterialId>,
    parts: HashMap<PartsKey, Arc<[Part]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PartsKey {
    pub mesh: usize,
    pub variant: Option<usize>,
    /// It takes the place of the mesh's own.
    pub material: Option<MaterialId>,
}

impl ModelTable {
    /// Checks that another copy fits, and takes in the model's materials unless they are in already.
    pub fn admit(&mut self, lease: &Lease<Model>, table: &mut MaterialTable) -> Result<()> {
        let model = &lease.0;
        limits::check(self.joints + model.joint_count(), limits::WORLD_JOINTS, "joints")?;
        limits::check(self.morph_weights + model.weight_count(), limits::WORLD_JOINTS, "morph weights")?;
        if self.used.contains_key(&model.id) {
            return Ok(());
        }
        let animation_bytes = self.animation_bytes + model.animation_bytes();
        if animation_bytes > limits::ANIMATION_BYTES {
            let most = limits::ANIMATION_BYTES >> 20;
            let cause = format!("the keyframes and morph targets of a world's models may take {most} MiB at most");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let materials = table.allocate(model.materials.len())?;
        for (&id, material) in materials.iter().zip(&model.materials) {
            table.set(id, material.clone(), None);
        }
        self.animation_bytes = animation_bytes;
        self.added.push(model.id);
        let unseen = model.material_names.iter().filter(|name| self.material_names.insert((*name).clone()));
        table.new_names.extend(unseen.cloned());
        self.used.insert(model.id, UsedModel { lease: Arc::clone(lease), copies: 0, materials, parts: HashMap::new() });
        Ok(())
    }

    pub fn has_material_named(&self, name: &str) -> bool {
        self.material_names.contains(name)
    }

    /// Of a model that has been admitted.
    pub fn add_copy(&mut self, model: &Model) {
        self.used.entry(model.id).and_modify(|used| used.copies += 1);
        self.joints += model.joint_count();
        self.morph_weights += model.weight_count();
    }

    pub fn remove_copy(&mut self, model: &Model) {
        self.leaving.push(model.id);
    }

    pub fn parts(&mut self, model: &Model, key: PartsKey) -> Option<Arc<[Part]>> {
        let UsedModel { materials, parts, .. } = self.used.get_mut(&model.id)?;
        let chosen =
            model.meshes[key.mesh].iter().map(|own| key.variant.and_then(|at| own.variants.get(&at)).unwrap_or(own));
        let own = chosen.map(|primitive| Part {
            mesh: Arc::clone(&primitive.mesh),
            material: key.material.unwrap_or(materials[primitive.material]),
        });
        Some(Arc::clone(parts.entry(key).or_insert_with(|| own.collect())))
    }

    /// Lets go of the models that have no copy left. Call it between ticks.
    pub fn reclaim(&mut self, table: &mut MaterialTable) {
        for id in &self.leaving {
            let Some(used) = self.used.get_mut(id) else { continue };
            used.copies -= 1;
            self.joints -= used.lease.0.joint_count();
            self.morph_weights -= used.lease.0.weight_count();
        }
        for id in self.leaving.drain(..).chain(self.added.drain(..)) {
            if let Entry::Occupied(used) = self.used.entry(id)
                && used.get().copies == 0
            {
                let UsedModel { lease, materials, .. } = used.remove();
                self.animation_bytes -= lease.0.animation_bytes();
                for material in materials {
                    table.move_user(Some(material), None);
                }
            }
        }
    }
}
