//! The number of each material in a world.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::scene::keys::{Material, Shape};
use crate::scene::{AssetId, MaterialId, MaterialInstance, Model, Part};
use crate::{Error, Result, limits};

/// What a shape with no `material` is drawn with.
pub(super) const PLAIN: MaterialId = 0;
/// Finding out what is still in use visits every node, so it waits for this many materials to be removed.
const REMOVALS_PER_SWEEP: usize = 256;

pub(super) struct MaterialTable {
    count: MaterialId,
    pub named: HashMap<String, (MaterialId, Material)>,
    /// Where each model's own materials start.
    pub first_of_model: HashMap<AssetId, MaterialId>,
    pub part_lists: HashMap<(Geometry, Option<MaterialId>), Arc<[Part]>>,
    pub changed: BTreeMap<MaterialId, MaterialInstance>,
    /// Removed materials: those that a node may still use, and those that none does.
    retired: Vec<MaterialId>,
    free: Vec<MaterialId>,
    removals: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Geometry {
    Shape(Shape),
    ModelMesh(AssetId, usize),
}

impl Default for MaterialTable {
    fn default() -> Self {
        let changed = BTreeMap::from([(PLAIN, MaterialInstance::from_keys(&Material::new(), None, None))]);
        Self {
            count: 1,
            named: HashMap::new(),
            first_of_model: HashMap::new(),
            part_lists: HashMap::new(),
            changed,
            retired: Vec::new(),
            free: Vec::new(),
            removals: 0,
        }
    }
}

impl MaterialTable {
    pub fn find(&self, name: &str) -> Result<MaterialId> {
        let known = self.named.keys().map(String::as_str);
        self.named.get(name).map(|(id, _)| *id).ok_or_else(|| Error::unknown("material", name, known))
    }

    /// Takes in a model's materials, unless they are in already.
    pub fn add_model(&mut self, model: &Model) -> Result<()> {
        if self.first_of_model.contains_key(&model.id) {
            return Ok(());
        }
        let first = self.reserve(model.materials.len())?;
        self.first_of_model.insert(model.id, first);
        self.changed.extend((first..).zip(model.materials.iter().cloned()));
        Ok(())
    }

    /// Frees the removed materials that are not `used`. Call it between ticks, when no node is on its way out of one.
    pub fn reclaim(&mut self, used: impl Iterator<Item = MaterialId>) {
        if self.removals >= REMOVALS_PER_SWEEP {
            let used: HashSet<_> = used.collect();
            self.free.extend(self.retired.extract_if(.., |id| !used.contains(id)));
            self.removals = 0;
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.retired.extend(self.named.remove(name).map(|(id, _)| id));
        self.removals += 1;
    }

    /// The row for a new named material.
    pub fn allocate(&mut self) -> Result<MaterialId> {
        self.free.pop().map_or_else(|| self.reserve(1), Ok)
    }

    fn reserve(&mut self, count: usize) -> Result<MaterialId> {
        limits::check(self.count as usize + count, limits::MATERIALS, "materials")?;
        let first = self.count;
        self.count += count as MaterialId;
        Ok(first)
    }
}
