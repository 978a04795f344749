//! Gives each material in a world an id, for as long as anything uses it. The id is the material's index in the GPU's
//! buffer of materials.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::id::MaterialId;
use crate::keys::{Material, Shape};
use crate::scene::{Cover, Image, Lease, MaterialInstance, Parts};
use crate::{Error, ErrorKind, Result, limits};

/// The material of a node that has a shape, a geometry or a terrain, and no `material`.
pub(super) const PLAIN: MaterialId = 0;

pub(super) struct MaterialRegistry {
    /// The id and the keys so far of each material that has a name.
    pub named: HashMap<String, (MaterialId, Material)>,
    /// The parts that all nodes of one shape and one material share.
    pub shape_parts: HashMap<(Shape, Option<MaterialId>), Parts>,
    /// The materials that this tick will send to the playback.
    pub changed: BTreeMap<MaterialId, MaterialInstance>,
    /// The names that came in this tick, including those of materials inside models.
    pub new_names: Vec<String>,
    rows: Vec<Row>,
    default_for_particles: Option<MaterialId>,
    /// The cover of each material that has one. Such a material is a user of each of its layers.
    covers: BTreeMap<MaterialId, Arc<Cover>>,
    /// The materials with no name that this tick added. The tick is their first user.
    unnamed: Vec<MaterialId>,
    /// The ids that lost their last user in this tick. They may still be drawn on the way to it.
    leaving: Vec<MaterialId>,
    free: Vec<MaterialId>,
    /// How many materials this tick has added. That is limited too, so that `rows` grows to about twice the limit at
    /// most.
    added_this_tick: usize,
}

#[derive(Default)]
struct Row {
    /// The material's name or model counts as one user, and so does each node, emission and cover that has it.
    users: u32,
    images: Vec<Lease<Image>>,
    double_sided: bool,
}

impl Default for MaterialRegistry {
    fn default() -> Self {
        Self {
            named: HashMap::new(),
            shape_parts: HashMap::new(),
            changed: BTreeMap::from([(PLAIN, plain())]),
            new_names: Vec::new(),
            rows: vec![Row::default()],
            default_for_particles: None,
            covers: BTreeMap::new(),
            unnamed: Vec::new(),
            leaving: Vec::new(),
            free: Vec::new(),
            added_this_tick: 0,
        }
    }
}

impl MaterialRegistry {
    pub fn find(&self, name: &str) -> Result<MaterialId> {
        let known = self.named.keys().map(String::as_str);
        self.named.get(name).map(|(id, _)| *id).ok_or_else(|| Error::unknown("material", name, known))
    }

    pub fn is_double_sided(&self, id: MaterialId) -> bool {
        self.rows[id as usize].double_sided
    }

    /// Returns false only for a named material that has no user besides its name.
    pub fn is_used(&self, name: &str) -> bool {
        self.named.get(name).is_none_or(|&(id, _)| self.rows[id as usize].users > 1)
    }

    /// Returns ids for new materials, each with one user.
    pub fn allocate(&mut self, count: usize) -> Result<Vec<MaterialId>> {
        // The `PLAIN` material does not count against the limit.
        let in_use = self.rows.len() - 1 - self.free.len() - self.leaving.len();
        limits::check(in_use + count, limits::MATERIALS, "materials")?;
        if self.added_this_tick + count > limits::MATERIALS {
            return Err(Error::new(ErrorKind::Limit, format!("a tick adds {} materials at most", limits::MATERIALS)));
        }
        self.added_this_tick += count;
        let allocate_one = |_| {
            let id = self.free.pop().unwrap_or(self.rows.len() as MaterialId);
            self.rows.resize_with(self.rows.len().max(id as usize + 1), Row::default);
            self.rows[id as usize].users = 1;
            id
        };
        Ok((0..count).map(allocate_one).collect())
    }

    /// Returns the material of particles that have no `material`. It is added at first use.
    pub fn default_for_particles(&mut self) -> Result<MaterialId> {
        if let Some(id) = self.default_for_particles {
            return Ok(id);
        }
        let id = self.allocate(1)?[0];
        self.set(id, MaterialInstance::for_particles(), Vec::new());
        self.default_for_particles = Some(id);
        Ok(id)
    }

    /// Adds a material that has no name. It is freed when the tick ends, unless something has taken it by then.
    pub fn add_unnamed(&mut self, material: MaterialInstance, images: Vec<Lease<Image>>) -> Result<MaterialId> {
        let id = self.allocate(1)?[0];
        self.set(id, material, images);
        self.unnamed.push(id);
        Ok(id)
    }

    /// Adds the unnamed material that draws a terrain's layers.
    pub fn add_cover(&mut self, cover: Cover, splat: Option<Lease<Image>>) -> Result<MaterialId> {
        let cover = Arc::new(cover);
        let id = self.add_unnamed(covered_with(&cover), Vec::from_iter(splat))?;
        for &layer in &cover.layers {
            self.add_user(Some(layer));
        }
        self.covers.insert(id, cover);
        Ok(id)
    }

    pub fn cover(&self, id: MaterialId) -> Option<&Arc<Cover>> {
        self.covers.get(&id)
    }

    pub fn set(&mut self, id: MaterialId, material: MaterialInstance, images: Vec<Lease<Image>>) {
        self.rows[id as usize].double_sided = material.double_sided;
        self.rows[id as usize].images = images;
        self.changed.insert(id, material);
        // A cover is drawn with its layers' textures, so the playback must hear of it again when a layer changes.
        let outdated = self.covers.iter().filter(|(_, cover)| cover.layers.contains(&id));
        self.changed.extend(outdated.map(|(&id, cover)| (id, covered_with(cover))));
    }

    /// Counts one more user of a material. A node with no material passes `None`.
    pub fn add_user(&mut self, material: Option<MaterialId>) {
        if let Some(id) = material {
            self.rows[id as usize].users += 1;
        }
    }

    /// Counts one user fewer. A material with no user left is freed when the tick ends.
    pub fn remove_user(&mut self, material: Option<MaterialId>) {
        let Some(id) = material else { return };
        let row = &mut self.rows[id as usize];
        row.users -= 1;
        if row.users > 0 {
            return;
        }
        row.images.clear();
        self.leaving.push(id);
        if let Some(cover) = self.covers.remove(&id) {
            cover.layers.iter().for_each(|&layer| self.remove_user(Some(layer)));
        }
    }

    pub fn remove(&mut self, name: &str) {
        let id = self.named.remove(name).map(|(id, _)| id);
        self.remove_user(id);
    }

    /// Frees the ids that have no user. The next tick sends a default material for each, so that the playback lets go
    /// of its textures. Call this between ticks, when nothing is drawn with them any more.
    pub fn reclaim(&mut self) {
        for id in std::mem::take(&mut self.unnamed) {
            self.remove_user(Some(id));
        }
        self.changed.extend(self.leaving.iter().map(|&id| (id, plain())));
        self.free.append(&mut self.leaving);
        self.added_this_tick = 0;
    }
}

fn plain() -> MaterialInstance {
    MaterialInstance::from_keys(&Material::new(), [])
}

fn covered_with(cover: &Arc<Cover>) -> MaterialInstance {
    MaterialInstance { cover: Some(Arc::clone(cover)), ..plain() }
}
