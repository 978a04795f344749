//! The draw list: nodes grouped by surface and mesh, in the order that changes least state.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;

use super::meshes::MeshCopy;
use super::{Materials, Store, Traits};
use crate::render::kit::{Group, NONE, Recorder, STORAGE_LIMIT, Table, shader_struct};
use crate::scene::{AssetId, NodeState, Part, Slot, SurfaceId};
use crate::{Error, ErrorKind, Result};

/// The cull pass marks items a word at a time, and no word may span two batches.
pub const ITEMS_PER_WORD: usize = 32;
/// Leaves room for the lists of the camera and its mirror in both windings, and of four cascades.
const MOST_ITEMS: usize = STORAGE_LIMIT as usize / 4 / 8 - 1024;
/// Empty batches are kept up to this many, so that a projectile's coming and going moves nothing.
const MOST_IDLE: usize = 256;

shader_struct! {
    pub struct BatchRange {
        center: Vec3,
        radius: f32,
        first_item: u32,
        end_item: u32,
        index_count: u32,
        joint_count: u32,
        joint_spheres: u32,
        morph_reaches: u32,
        morph_count: u32,
        _padding: u32,
    }
}

type BatchKey = (SurfaceId, AssetId);

/// One instanced draw.
pub struct Batch {
    pub surface: SurfaceId,
    pub mesh: Rc<MeshCopy>,
    pub traits: Traits,
    pub material: Group,
    /// In rising order, so that depth ties fall the same way at any frame rate.
    pub members: Vec<Slot>,
    pub first_item: usize,
    capacity: usize,
}

/// Changes to a batch that wait for the end of the intake.
#[derive(Default)]
struct Turnover {
    joined: Vec<Slot>,
    left: Vec<Slot>,
}

pub struct Batches {
    /// Sorted by pipeline, then material, then mesh.
    pub list: Vec<Batch>,
    pub ranges: Table<BatchRange>,
    /// Each batch's members, padded with `NONE` to its capacity.
    pub items: Table<Slot>,
    pub item_count: usize,
    pub order_is_stale: bool,
    places: HashMap<BatchKey, usize>,
    meshes: HashMap<AssetId, Rc<MeshCopy>>,
    /// What each slot was drawn with at the last intake.
    worn: Vec<Option<Arc<[Part]>>>,
    turnover: HashMap<BatchKey, Turnover>,
}

impl Batches {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            list: Vec::new(),
            ranges: Table::new(device, "pairs of mesh and material"),
            items: Table::new(device, "drawn nodes"),
            item_count: 0,
            order_is_stale: false,
            places: HashMap::new(),
            meshes: HashMap::new(),
            worn: Vec::new(),
            turnover: HashMap::new(),
        }
    }

    pub fn wearers(&self, surface: SurfaceId) -> impl Iterator<Item = Slot> {
        self.list.iter().filter(move |batch| batch.surface == surface).flat_map(|batch| batch.members.iter().copied())
    }

    /// The batches that have anything to draw, with their places in the list.
    pub fn occupied(&self) -> impl Iterator<Item = (usize, &Batch)> + Clone {
        self.list.iter().enumerate().filter(|(_, batch)| !batch.members.is_empty())
    }

    /// Follows a slot whose node changed, came or went.
    pub fn take(
        &mut self,
        recorder: &mut Recorder<'_>,
        store: &mut Store,
        slot: Slot,
        node: Option<&NodeState>,
    ) -> Result<()> {
        let parts = node.and_then(|node| node.parts.as_ref());
        self.worn.resize(self.worn.len().max(slot as usize + 1), None);
        let worn = &mut self.worn[slot as usize];
        if worn.as_ref().map(Arc::as_ptr) == parts.map(Arc::as_ptr) {
            return Ok(());
        }
        for part in std::mem::replace(worn, parts.cloned()).as_deref().unwrap_or_default() {
            self.turnover.entry((part.surface, part.mesh.id)).or_default().left.push(slot);
        }
        for part in node.map_or(&[][..], NodeState::parts) {
            if let Entry::Vacant(entry) = self.meshes.entry(part.mesh.id) {
                entry.insert(Rc::new(MeshCopy::new(recorder, store, &part.mesh)?));
            }
            self.turnover.entry((part.surface, part.mesh.id)).or_default().joined.push(slot);
        }
        Ok(())
    }

    /// Uploads the batches whose members changed, or all of them if they have to move.
    pub fn flush(&mut self, recorder: &mut Recorder<'_>, materials: &Materials) -> Result<()> {
        let mut changed = Vec::new();
        for (key, mut turnover) in std::mem::take(&mut self.turnover) {
            let Some(place) = self.place_of(key, materials) else { continue };
            let batch = &mut self.list[place];
            turnover.left.sort_unstable();
            batch.members.retain(|slot| turnover.left.binary_search(slot).is_err());
            batch.members.append(&mut turnover.joined);
            // The stable sort merges runs, and all but the newcomers are one run.
            batch.members.sort();
            self.order_is_stale |= batch.members.len() > batch.capacity;
            changed.push(place);
        }
        if std::mem::take(&mut self.order_is_stale) {
            return self.lay_out(recorder, materials);
        }
        changed
            .into_iter()
            .map(|place| &self.list[place])
            .try_for_each(|batch| self.items.write(recorder, batch.first_item, &batch.items().collect::<Vec<_>>()))
    }

    fn place_of(&mut self, key: BatchKey, materials: &Materials) -> Option<usize> {
        if !self.places.contains_key(&key) {
            let (material, mesh) = (materials.get(key.0)?, Rc::clone(self.meshes.get(&key.1)?));
            let (surface, traits, material) = (key.0, material.traits, material.group.clone());
            self.places.insert(key, self.list.len());
            self.list.push(Batch { surface, mesh, traits, material, members: Vec::new(), first_item: 0, capacity: 0 });
        }
        self.places.get(&key).copied()
    }

    fn lay_out(&mut self, recorder: &mut Recorder<'_>, materials: &Materials) -> Result<()> {
        let keeps_idle = self.list.len() - self.occupied().count() <= MOST_IDLE;
        self.list.retain(|batch| !batch.members.is_empty() || (keeps_idle && batch.mesh.source.strong_count() > 0));
        self.meshes.retain(|_, mesh| mesh.source.strong_count() > 0);
        for batch in &mut self.list {
            if let Some(material) = materials.get(batch.surface) {
                (batch.traits, batch.material) = (material.traits, material.group.clone());
            }
        }
        self.list.sort_by_key(|batch| (batch.traits, batch.mesh.is_deformed(), batch.mesh.topology, batch.key()));
        self.places = self.list.iter().enumerate().map(|(place, batch)| (batch.key(), place)).collect();
        self.item_count = 0;
        for batch in &mut self.list {
            batch.first_item = self.item_count;
            batch.capacity = (batch.members.len() + batch.members.len() / 16 + 1).next_multiple_of(ITEMS_PER_WORD);
            self.item_count += batch.capacity;
        }
        if self.item_count > MOST_ITEMS {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("the scene draws more than about {MOST_ITEMS} primitives"),
            ));
        }
        self.ranges.write(recorder, 0, &self.list.iter().map(Batch::range).collect::<Vec<_>>())?;
        self.items.write(recorder, 0, &self.list.iter().flat_map(Batch::items).collect::<Vec<_>>())
    }
}

impl Batch {
    fn key(&self) -> BatchKey {
        (self.surface, self.mesh.id)
    }

    fn items(&self) -> impl Iterator<Item = Slot> {
        self.members.iter().copied().chain(std::iter::repeat(NONE)).take(self.capacity)
    }

    fn range(&self) -> BatchRange {
        let MeshCopy { bounds, index_count, joint_count, joint_spheres, morph_count, morph_reaches, .. } = *self.mesh;
        BatchRange {
            center: bounds.center,
            radius: bounds.radius,
            first_item: self.first_item as u32,
            end_item: (self.first_item + self.capacity) as u32,
            index_count,
            joint_count,
            joint_spheres,
            morph_reaches,
            morph_count,
            _padding: 0,
        }
    }
}
