//! Groups every primitive of every node into batches, and lays them out in the GPU's instance buffer.
//!
//! The batches change only when a tick does something to a node or a material, or when a view needs other patches of
//! ground.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batch::{Batch, Instance, InstanceRange, MeshInfo};
use super::batch_key::{BatchKey, GeometryKey, MaterialState, TextureSet};
use super::fades::Fades;
use crate::id::{AssetId, MaterialId, Slot};
use crate::playback::{Playback, Version};
use crate::render::constants::{INSTANCES_PER_GROUP, STORAGE_LIMIT};
use crate::scene::{DirtySet, Mesh, NodeState, Parts, Patch};
use crate::{Error, ErrorKind, Result};

/// The most instances for which eight of the cull pass's lists fit in one storage binding. The camera and its
/// reflection take two each, one for each winding, and four cascades take the rest. If the scene has outlines, their
/// view takes up to two of the cascades' lists.
const MOST_INSTANCES: usize = STORAGE_LIMIT / size_of::<Slot>() / 8 - 1024;
/// The most empty batches to keep. Keeping them means that a projectile can come and go with no new layout.
const MOST_EMPTY_BATCHES: usize = 256;
/// The number of spare entries in the instance buffer that the batches share out, so that a spawn seldom moves any.
const SPARE_INSTANCES: usize = 1 << 15;
/// The most of `SPARE_INSTANCES` that one batch gets.
const MOST_SPARE_PER_BATCH: usize = 32;

/// The fields of a node that decide its instances, as they were at the last update.
#[derive(Clone, Default)]
struct SlotParts {
    parts: Option<Parts>,
    cell: u32,
    may_be_mirrored: bool,
}

impl SlotParts {
    fn of(node: &NodeState) -> Self {
        Self { parts: node.parts.clone(), cell: node.cell, may_be_mirrored: node.may_be_mirrored }
    }

    /// Compares the lists of parts by address, which is enough because a list never changes once it is shared.
    fn has_same_instances(&self, other: &Self) -> bool {
        self.parts.as_ref().map(Arc::as_ptr) == other.parts.as_ref().map(Arc::as_ptr)
            && self.cell == other.cell
            && self.may_be_mirrored == other.may_be_mirrored
    }

    fn instances(&self, slot: Slot) -> impl Iterator<Item = (&Arc<Mesh>, Instance)> {
        let Self { cell, may_be_mirrored, .. } = *self;
        let parts = self.parts.iter().flat_map(|parts| parts.iter());
        parts.map(move |part| (&part.mesh, Instance { material: part.material, cell, slot, may_be_mirrored }))
    }
}

/// A patch of a figure's ground, which is the only instance of its batch.
struct DrawnPatch {
    patch: Arc<Patch>,
    key: BatchKey,
}

impl DrawnPatch {
    /// Returns the instance of a patch of this node. It takes its factors from the plain material, which is the first.
    fn instance(slot: Slot) -> Instance {
        Instance { material: 0, cell: 0, slot, may_be_mirrored: false }
    }
}

/// Every batch in the scene.
#[derive(Default)]
pub struct Batches {
    /// The batches, in the order of their instance ranges.
    pub list: Vec<Batch>,
    /// The length of the instance buffer, which is a whole number of culling groups.
    pub instance_capacity: usize,
    /// How many entries at the start of the instance buffer belong to skinned or morphing meshes.
    pub deformed_capacity: usize,
    /// The number of visibility bits in one of the cull pass's lists.
    pub bits_per_list: usize,
    /// The number of indirect draws in one of the cull pass's lists.
    pub draw_count: usize,
    /// The state of each material, by its id.
    pub states: Vec<MaterialState>,
    /// The indices into `list`, sorted by each batch's key.
    draw_order: Vec<usize>,
    by_key: HashMap<BatchKey, usize>,
    /// The parts of each slot's node at the last update, indexed by slot.
    drawn: Vec<SlotParts>,
    /// The patches at the last update, by the slots of their nodes and their meshes.
    patches: BTreeMap<(Slot, AssetId), DrawnPatch>,
    /// The batches that have instances joining or leaving.
    pending: DirtySet,
    /// Whether a batch is new or has outgrown its range.
    needs_layout: bool,
    /// Whether a batch has been added since the last `update`.
    has_new_batches: bool,
    /// The batches that have changed since the last `take_changed`.
    changed: DirtySet,
    /// The batches whose instances have changed since the last `take_refilled`.
    refilled: DirtySet,
    /// The culling groups whose instances have changed since the last `take_changed_groups`.
    changed_groups: DirtySet,
    /// Whether any batch's instances have changed since the last `list_fading`.
    has_new_instances: bool,
}

impl Batches {
    /// Returns each batch that has instances, with its index, in the order of their keys.
    pub fn occupied(&self) -> impl Iterator<Item = (usize, &Batch)> + Clone {
        self.draw_order.iter().map(|&index| (index, &self.list[index])).filter(|(_, batch)| !batch.instances.is_empty())
    }

    /// Returns the batches that share a draw in a shadow view, given the index of the first.
    pub fn sharing_shadow_draw(&self, first: usize) -> impl Iterator<Item = &Batch> {
        let end = self.list[first].caster_range.end();
        self.list[first..].iter().take_while(move |batch| batch.range.first_instance < end)
    }

    /// Returns an upper bound on `instance_capacity`. Unlike the capacity, the bound depends only on what the scene
    /// holds now, so decisions that rest on it are the same however the moment was reached.
    pub fn capacity_bound(&self) -> usize {
        let instances: usize = self.occupied().map(|(_, batch)| batch.instances.len()).sum();
        instances
            + instances / 16
            + SPARE_INSTANCES
            + self.occupied().count()
            + MOST_EMPTY_BATCHES
            + INSTANCES_PER_GROUP as usize
    }

    /// Returns the batches whose instances or ranges have changed since the last call, in rising order.
    pub fn take_changed(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.changed).indices()
    }

    /// Returns the batches whose instances have changed since the last call.
    pub fn take_refilled(&mut self) -> DirtySet {
        std::mem::take(&mut self.refilled)
    }

    /// Returns the index of each batch that holds one of a node's parts.
    pub fn holding(&self, slot: Slot) -> impl Iterator<Item = u32> {
        self.parts_of(slot).filter_map(|(key, _)| Some(*self.by_key.get(&key)? as u32))
    }

    /// Returns the instance of each of a node's parts, with the key of its batch.
    fn parts_of(&self, slot: Slot) -> impl Iterator<Item = (BatchKey, Instance)> {
        let instances = self.drawn.get(slot as usize).into_iter().flat_map(move |drawn| drawn.instances(slot));
        instances.map(|(mesh, instance)| (self.key(instance.material, GeometryKey::of(mesh), mesh.id), instance))
    }

    /// Returns the culling groups whose instances have changed since the last call.
    pub fn take_changed_groups(&mut self) -> DirtySet {
        std::mem::take(&mut self.changed_groups)
    }

    /// Returns the indices in the instance buffer of all a node's instances.
    pub fn instance_indices_of(&self, slot: Slot) -> impl Iterator<Item = u32> {
        let patches = self.patches.iter().take_while(move |((owner, _), _)| *owner <= slot);
        let own_patches = patches.filter(move |((owner, _), _)| *owner == slot);
        let of_patches = own_patches.map(move |(_, drawn)| (drawn.key.clone(), DrawnPatch::instance(slot)));
        self.parts_of(slot).chain(of_patches).flat_map(|(key, instance)| {
            self.by_key.get(&key).map_or(0..0, |&index| self.list[index].indices_of(instance))
        })
    }

    /// Returns each patch of ground that is drawn, with its textures.
    pub fn patches(&self) -> impl Iterator<Item = (&Patch, &TextureSet)> {
        self.patches.values().map(|drawn| (&*drawn.patch, &drawn.key.textures))
    }

    /// Gives up the patches, for another `Batches` to follow in place of this one.
    pub fn take_patches(&mut self) -> Vec<(Slot, Arc<Patch>)> {
        std::mem::take(&mut self.patches).into_iter().map(|((slot, _), drawn)| (slot, drawn.patch)).collect()
    }

    /// Queues the changes that make these the patches that are drawn. Returns whether there are any.
    pub fn follow_patches(&mut self, wanted: Vec<(Slot, Arc<Patch>)>) -> bool {
        let mut unwanted = std::mem::take(&mut self.patches);
        let mut has_new = false;
        for (slot, patch) in wanted {
            let place = (slot, patch.mesh.id);
            let drawn = unwanted.remove(&place).unwrap_or_else(|| {
                has_new = true;
                let MaterialState { key: material, textures, reach } = MaterialState::of(&patch.material);
                let key = BatchKey { material, geometry: GeometryKey::RIGID, textures, mesh: patch.mesh.id, reach };
                let index = self.find_or_add_key(key.clone(), &MeshInfo::of(&patch.mesh));
                self.list[index].joining.push(DrawnPatch::instance(slot));
                DrawnPatch { patch, key }
            });
            self.patches.insert(place, drawn);
        }
        for (&(slot, _), drawn) in &unwanted {
            let index = self.find_or_add_key(drawn.key.clone(), &MeshInfo::of(&drawn.patch.mesh));
            self.list[index].leaving.push(DrawnPatch::instance(slot));
        }
        has_new || !unwanted.is_empty()
    }

    /// Applies what has changed in the playback since `seen`, and returns whether any batch is new.
    pub fn update(&mut self, playback: &Playback, seen: Version) -> Result<bool> {
        self.follow_materials(playback, seen);
        self.apply_pending();
        let mut known = HashMap::new();
        for slot in playback.nodes_since(seen).indices() {
            self.follow_node(slot, playback.slot(slot), &mut known);
        }
        self.apply_pending();
        let has_new = std::mem::take(&mut self.has_new_batches);
        if std::mem::take(&mut self.needs_layout) || self.instance_capacity > self.capacity_bound() {
            self.lay_out()?;
        }
        Ok(has_new)
    }

    /// Brings each batch's `fading` up to date. `has_new_fades` says whether `fades` has changed since the last call.
    pub fn list_fading(&mut self, fades: &Fades, has_new_fades: bool) {
        if !std::mem::take(&mut self.has_new_instances) && !has_new_fades {
            return;
        }
        self.list.iter_mut().for_each(|batch| batch.fading.clear());
        let mut known = FxHashMap::default();
        for slot in fades.slots() {
            for (mesh, instance) in self.drawn[slot as usize].instances(slot) {
                let find = || self.by_key[&self.key(instance.material, GeometryKey::of(mesh), mesh.id)];
                let index = *known.entry((instance.material, mesh.id)).or_insert_with(find);
                let batch = &mut self.list[index];
                if !batch.key.material.is_blended() {
                    batch.fading.push(instance);
                }
            }
        }
    }

    /// Moves the instances of each material whose state has changed into the batches for its new state.
    fn follow_materials(&mut self, playback: &Playback, seen: Version) {
        let mut moved = HashSet::new();
        let mut old_states = HashSet::new();
        for id in playback.materials_since(seen).indices() {
            let state = MaterialState::in_playback(playback, id);
            match self.states.get_mut(id as usize) {
                None => self.states.push(state),
                Some(old) if *old == state => {}
                Some(old) => {
                    moved.insert(id);
                    old_states.insert(std::mem::replace(old, state));
                }
            }
        }
        if moved.is_empty() {
            return;
        }
        for index in 0..self.list.len() {
            let Batch { key, mesh, instances, .. } = &mut self.list[index];
            let state = MaterialState { key: key.material, textures: Arc::clone(&key.textures), reach: key.reach };
            if !old_states.contains(&state) {
                continue;
            }
            let BatchKey { geometry, mesh: mesh_id, .. } = *key;
            let mesh = mesh.clone();
            let mut instances: Vec<_> =
                instances.extract_if(.., |instance| moved.contains(&instance.material)).collect();
            instances.sort_unstable_by_key(|instance| instance.material);
            self.pending.insert(index as u32);
            for of_material in instances.chunk_by(|a, b| a.material == b.material) {
                let destination = self.find_or_add(of_material[0].material, geometry, mesh_id, &mesh);
                self.list[destination].joining.extend(of_material);
            }
        }
    }

    /// Queues the changes for a slot whose node was spawned, changed or despawned. `known` caches the batch for each
    /// pair of material and mesh, which saves building and hashing a key for every node.
    fn follow_node(&mut self, slot: Slot, node: Option<&NodeState>, known: &mut HashMap<(MaterialId, AssetId), usize>) {
        self.drawn.resize(self.drawn.len().max(slot as usize + 1), SlotParts::default());
        let new = node.map(SlotParts::of).unwrap_or_default();
        let old = std::mem::take(&mut self.drawn[slot as usize]);
        if !old.has_same_instances(&new) {
            let mut index_of = |batches: &mut Self, mesh: &Arc<Mesh>, material: MaterialId| {
                let find = || batches.find_or_add(material, GeometryKey::of(mesh), mesh.id, &MeshInfo::of(mesh));
                *known.entry((material, mesh.id)).or_insert_with(find)
            };
            for (mesh, instance) in old.instances(slot) {
                let index = index_of(self, mesh, instance.material);
                self.list[index].leaving.push(instance);
            }
            for (mesh, instance) in new.instances(slot) {
                let index = index_of(self, mesh, instance.material);
                self.list[index].joining.push(instance);
            }
        }
        self.drawn[slot as usize] = new;
    }

    fn key(&self, material: MaterialId, geometry: GeometryKey, mesh: AssetId) -> BatchKey {
        let MaterialState { key: material, textures, reach } = self.states[material as usize].clone();
        BatchKey { material, geometry, textures, mesh, reach }
    }

    /// Returns the index of the batch for a material and a mesh, which it creates if there is none. The batch is listed
    /// as pending, because the caller is about to change it.
    fn find_or_add(&mut self, material: MaterialId, geometry: GeometryKey, mesh: AssetId, info: &MeshInfo) -> usize {
        self.find_or_add_key(self.key(material, geometry, mesh), info)
    }

    fn find_or_add_key(&mut self, key: BatchKey, info: &MeshInfo) -> usize {
        let index = *self.by_key.entry(key).or_insert_with_key(|key| {
            self.needs_layout = true;
            self.has_new_batches = true;
            self.list.push(Batch::new(key.clone(), info.clone()));
            self.list.len() - 1
        });
        self.pending.insert(index as u32);
        index
    }

    /// Applies the queued changes of every pending batch.
    fn apply_pending(&mut self) {
        for index in std::mem::take(&mut self.pending).indices() {
            let batch = &mut self.list[index as usize];
            batch.apply_pending();
            self.needs_layout |= batch.instances.len() > batch.range.capacity as usize;
            self.has_new_instances = true;
            self.changed.insert(index);
            self.refilled.insert(index);
            self.changed_groups.insert_run(
                batch.range.first_instance / INSTANCES_PER_GROUP..batch.range.end().div_ceil(INSTANCES_PER_GROUP),
            );
        }
    }

    /// Drops the empty batches that are not worth keeping, and lays the rest out again. Every batch's index may change.
    fn lay_out(&mut self) -> Result<()> {
        let keeps_empty = self.list.iter().filter(|batch| batch.instances.is_empty()).count() <= MOST_EMPTY_BATCHES;
        self.list.retain(|batch| !batch.instances.is_empty() || (keeps_empty && batch.mesh.source.strong_count() > 0));
        let instance_count = self.assign_ranges();
        if instance_count > MOST_INSTANCES {
            let cause = format!("the scene draws more than about {MOST_INSTANCES} primitives");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        self.instance_capacity = instance_count.next_multiple_of(INSTANCES_PER_GROUP as usize);
        self.by_key = self.list.iter().enumerate().map(|(index, batch)| (batch.key.clone(), index)).collect();
        self.draw_order = (0..self.list.len()).collect();
        self.draw_order.sort_by_key(|&index| &self.list[index].key);
        for (rank, &index) in (0..).zip(&self.draw_order) {
            self.list[index].rank = rank;
        }
        self.changed.clear();
        self.changed.insert_run(0..self.list.len() as u32);
        self.refilled.clear();
        self.refilled.insert_all(&self.changed);
        self.changed_groups.clear();
        self.changed_groups.insert_run(0..self.instance_capacity as u32 / INSTANCES_PER_GROUP);
        Ok(())
    }

    /// Sorts `list`, gives each batch its instance range, visibility bits and indirect draws, and returns where the
    /// last range ends.
    fn assign_ranges(&mut self) -> usize {
        // Deformed meshes go first. Solid casters of one mesh go side by side, so that they can share a shadow draw.
        let is_rigid = |batch: &Batch| !batch.key.geometry.deformed;
        let solid_mesh = |batch: &Batch| batch.key.is_solid_caster().then_some(batch.key.mesh);
        let share_shadow_draw = |a: &Batch, b: &Batch| solid_mesh(a).is_some() && solid_mesh(a) == solid_mesh(b);
        self.list.sort_by(|a, b| (is_rigid(a), solid_mesh(a), &a.key).cmp(&(is_rigid(b), solid_mesh(b), &b.key)));

        let granularity = (SPARE_INSTANCES / self.list.len().max(1)).clamp(1, MOST_SPARE_PER_BATCH);
        let mut end = 0;
        self.bits_per_list = 0;
        self.draw_count = 0;
        self.deformed_capacity = 0;
        for run in self.list.chunk_by_mut(share_shadow_draw) {
            for batch in &mut *run {
                let count = batch.instances.len();
                let capacity = (count + count / 16).max(1).next_multiple_of(granularity);
                batch.range = InstanceRange {
                    first_instance: end as u32,
                    capacity: capacity as u32,
                    first_bit: self.bits_per_list as u32,
                };
                batch.first_draw = self.draw_count;
                end += capacity;
                self.bits_per_list += capacity * batch.level_count();
                self.draw_count += batch.level_count();
                if !is_rigid(batch) {
                    self.deformed_capacity += capacity;
                }
            }
            let caster_range = InstanceRange { capacity: end as u32 - run[0].range.first_instance, ..run[0].range };
            for batch in run {
                batch.caster_range = caster_range;
            }
        }
        end
    }
}
