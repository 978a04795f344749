//! The row of each material in a world, for as long as anything uses it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::id::MaterialId;
use crate::keys::{Material, Shape};
use crate::scene::{Image, Lease, MaterialInstance, Part};
use crate::{Error, ErrorKind, Result, limits};

/// What a shape with no `material` is drawn with.
pub(super) const PLAIN: MaterialId = 0;

pub(super) struct MaterialTable {
    pub named: HashMap<String, (MaterialId, Material)>,
    pub shape_parts: HashMap<(Shape, Option<MaterialId>), Arc<[Part]>>,
    pub changed: BTreeMap<MaterialId, MaterialInstance>,
    rows: Vec<Row>,
    for_particles: Option<MaterialId>,
    /// Rows that lost their last user in this tick, and may be drawn on the way to it.
    leaving: Vec<MaterialId>,
    free: Vec<MaterialId>,
    /// Names that came in this tick, those inside models too.
    pub new_names: Vec<String>,
    /// In this tick. With a limit of their own, the rows number twice the limit at most.
    added: usize,
}

#[derive(Default)]
struct Row {
    /// Its name or its model, and each node that has it.
    users: u32,
    texture: Option<Lease<Image>>,
    double_sided: bool,
}

impl Default for MaterialTable {
    fn default() -> Self {
        Self {
            named: HashMap::new(),
            shape_parts: HashMap::new(),
            changed: BTreeMap::from([(PLAIN, plain())]),
            rows: vec![Row::default()],
            for_particles: None,
            leaving: Vec::new(),
            free: Vec::new(),
            new_names: Vec::new(),
            added: 0,
        }
    }
}

impl MaterialTable {
    pub fn find(&self, name: &str) -> Result<MaterialId> {
        let known = self.named.keys().map(String::as_str);
        self.named.get(name).map(|(id, _)| *id).ok_or_else(|| Error::unknown("material", name, known))
    }

    pub fn is_double_sided(&self, id: MaterialId) -> bool {
        self.rows[id as usize].double_sided
    }

    /// Whether it has a user besides its name.
    pub fn is_used(&self, name: &str) -> bool {
        self.named.get(name).is_none_or(|&(id, _)| self.rows[id as usize].users > 1)
    }

    /// Rows for new materials, each with one user.
    pub fn allocate(&mut self, count: usize) -> Result<Vec<MaterialId>> {
        let in_use = self.rows.len() - 1 - self.free.len() - self.leaving.len();
        limits::check(in_use + count, limits::MATERIALS, "materials")?;
        if self.added + count > limits::MATERIALS {
            return Err(Error::new(ErrorKind::Limit, format!("a tick adds {} materials at most", limits::MATERIALS)));
        }
        self.added += count;
        let allocate_one = |_| {
            let id = self.free.pop().unwrap_or(self.rows.len() as MaterialId);
            self.rows.resize_with(self.rows.len().max(id as usize + 1), Row::default);
            self.rows[id as usize].users = 1;
            id
        };
        Ok((0..count).map(allocate_one).collect())
    }

    /// What particles with no `material` are drawn with.
    pub fn for_particles(&mut self) -> Result<MaterialId> {
        if let Some(id) = self.for_particles {
            return Ok(id);
        }
        let id = self.allocate(1)?[0];
        self.set(id, MaterialInstance::for_particles(), None);
        Ok(*self.for_particles.insert(id))
    }

    pub fn set(&mut self, id: MaterialId, material: MaterialInstance, texture: Option<Lease<Image>>) {
        self.rows[id as usize].double_sided = material.double_sided;
        self.changed.insert(id, material);
        self.rows[id as usize].texture = texture;
    }

    /// One user goes from `old` to `new`.
    pub fn move_user(&mut self, old: Option<MaterialId>, new: Option<MaterialId>) {
        if let Some(new) = new {
            self.rows[new as usize].users += 1;
        }
        if let Some(old) = old {
            let row = &mut self.rows[old as usize];
            row.users -= 1;
            if row.users == 0 {
                row.texture = None;
                self.leaving.push(old);
            }
        }
    }

    pub fn remove(&mut self, name: &str) {
        let id = self.named.remove(name).map(|(id, _)| id);
        self.move_user(id, None);
    }

    /// Frees the rows that have no user, and has the next tick take their textures from the playback.
    /// Call it between ticks, when no node is on its way out of one.
    pub fn reclaim(&mut self) {
        self.changed.extend(self.leaving.iter().map(|&id| (id, plain())));
        self.free.append(&mut self.leaving);
        self.added = 0;
    }
}

fn plain() -> MaterialInstance {
    MaterialInstance::from_keys(&Material::new(), None)
}
