//! The models that a world has instances of, and what all the instances of one model share.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::material_registry::MaterialRegistry;
use super::quota::{Quota, Usage};
use crate::id::{AssetId, MaterialId};
use crate::scene::{Lease, Model, Part, Parts};
use crate::{Error, ErrorKind, Result, limits};

#[derive(Default)]
pub(super) struct ModelRegistry {
    models: HashMap<AssetId, RegisteredModel>,
    /// The model of each instance that this tick despawned. Those are still drawn until the tick's time.
    leaving: Vec<AssetId>,
    /// The models that this tick registered. One may have no instance, if its `set` was then refused.
    added: Vec<AssetId>,
    /// The names of the materials in every model so far.
    material_names: HashSet<String>,
    /// The size of all the registered models' keyframes and morph targets.
    animation_bytes: usize,
}

struct RegisteredModel {
    lease: Lease<Model>,
    instance_count: usize,
    /// The world's id for each of the model's materials.
    materials: Vec<MaterialId>,
    parts: HashMap<PartsKey, Parts>,
}

/// All that decides the parts of a node inside a model. Nodes with equal keys share one list of parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PartsKey {
    pub mesh: usize,
    pub variant: Option<usize>,
    /// A material that replaces all of the mesh's own.
    pub material: Option<MaterialId>,
}

impl ModelRegistry {
    /// Gives a model's materials their ids, unless the model is registered already. A model that gets no instance in
    /// this tick is let go when the tick ends.
    pub fn register(&mut self, lease: &Lease<Model>, materials: &mut MaterialRegistry) -> Result<()> {
        let model = &lease.0;
        if self.models.contains_key(&model.id) {
            return Ok(());
        }
        let animation_bytes = self.animation_bytes + model.animation_bytes();
        if animation_bytes > limits::ANIMATION_BYTES {
            let most = limits::ANIMATION_BYTES >> 20;
            let cause = format!("the keyframes and morph targets of a world's models may take {most} MiB at most");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let ids = materials.allocate(model.materials.len())?;
        for (&id, material) in ids.iter().zip(&model.materials) {
            materials.set(id, material.clone(), Vec::new());
        }
        for name in &model.material_names {
            if self.material_names.insert(name.clone()) {
                materials.new_names.push(name.clone());
            }
        }
        self.animation_bytes = animation_bytes;
        self.added.push(model.id);
        let lease = Arc::clone(lease);
        self.models
            .insert(model.id, RegisteredModel { lease, instance_count: 0, materials: ids, parts: HashMap::new() });
        Ok(())
    }

    pub fn has_material_named(&self, name: &str) -> bool {
        self.material_names.contains(name)
    }

    /// Counts a new instance of a registered model.
    pub fn add_instance(&mut self, model: &Model, usage: &mut Usage) {
        self.models.entry(model.id).and_modify(|registered| registered.instance_count += 1);
        usage[Quota::Joints] += model.joint_count();
        usage[Quota::MorphWeights] += model.weight_count();
    }

    /// Notes a despawned instance. Its joints and morph weights count until the tick ends, since it is still drawn.
    pub fn remove_instance(&mut self, model: &Model) {
        self.leaving.push(model.id);
    }

    /// Returns the parts that a node inside a registered model is drawn with.
    pub fn parts(&mut self, model: &Model, key: PartsKey) -> Option<Parts> {
        let RegisteredModel { materials, parts, .. } = self.models.get_mut(&model.id)?;
        let new_parts = model.meshes[key.mesh].iter().map(|primitive| {
            let primitive = key.variant.and_then(|variant| primitive.variants.get(&variant)).unwrap_or(primitive);
            Part { mesh: Arc::clone(&primitive.mesh), material: key.material.unwrap_or(materials[primitive.material]) }
        });
        Some(Arc::clone(parts.entry(key).or_insert_with(|| Arc::new(new_parts.collect()))))
    }

    /// Lets go of the despawned instances, and of the models that have none left. Call it between ticks.
    pub fn reclaim(&mut self, materials: &mut MaterialRegistry, usage: &mut Usage) {
        for id in &self.leaving {
            let Some(registered) = self.models.get_mut(id) else { continue };
            registered.instance_count -= 1;
            usage[Quota::Joints] -= registered.lease.0.joint_count();
            usage[Quota::MorphWeights] -= registered.lease.0.weight_count();
        }
        for id in self.leaving.drain(..).chain(self.added.drain(..)) {
            if let Entry::Occupied(entry) = self.models.entry(id)
                && entry.get().instance_count == 0
            {
                let unused = entry.remove();
                self.animation_bytes -= unused.lease.0.animation_bytes();
                for material in unused.materials {
                    materials.remove_user(Some(material));
                }
            }
        }
    }
}
