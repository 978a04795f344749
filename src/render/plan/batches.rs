//! Every primitive of every node, grouped into instanced draws. It changes with ticks, and not between them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::batch_key::{BatchKey, GeometryKey, MaterialState};
use crate::id::{AssetId, MaterialId, Slot};
use crate::playback::{Playback, Version};
use crate::render::constants::{INSTANCES_PER_GROUP, STORAGE_LIMIT};
use crate::scene::{DirtySet, Mesh, NodeState, Part, Sphere};
use crate::shader_struct::shader_struct;
use crate::{Error, ErrorKind, Result};

/// Leaves room for the lists of the camera and its reflection in both windings, and of four cascades.
/// Outlines take the place of up to two of those.
const MOST_INSTANCES: usize = STORAGE_LIMIT / size_of::<Slot>() / 8 - 1024;
/// Empty batches are kept up to this many, so that a projectile's coming and going moves nothing.
const MOST_IDLE: usize = 256;
/// Spare places that are shared out among the batches, and the most that one gets.
const SPARE_INSTANCES: (usize, usize) = (1 << 15, 32);

/// One primitive of one node. Meshes are drawn in rising order, so depth ties fall alike at any frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    pub material: MaterialId,
    /// Keeps the instances of a group near each other.
    cell: u32,
    pub slot: Slot,
    may_be_mirrored: bool,
}

/// What planning needs of a mesh.
#[derive(Clone)]
pub struct MeshInfo {
    /// An empty batch does not keep it alive.
    pub source: Weak<Mesh>,
    pub bounds: Sphere,
    pub is_closed: bool,
    pub is_flat: bool,
    pub is_convex: bool,
    pub encloses: bool,
    pub corners: [Vec3; 2],
    /// Of its levels of detail, from 1 up.
    pub errors: Arc<[f32]>,
}

shader_struct! {
    /// The places that one draw call covers, and where a list's marks for them start.
    pub struct InstanceRange {
        pub first_instance: u32,
        pub capacity: u32,
        pub first_bit: u32,
    }
}

impl InstanceRange {
    pub fn end(&self) -> u32 {
        self.first_instance + self.capacity
    }
}

/// What a slot was drawn with at the last update.
#[derive(Clone, Default)]
struct SlotParts {
    parts: Option<Arc<[Part]>>,
    cell: u32,
    may_be_mirrored: bool,
}

impl SlotParts {
    fn instances(&self, slot: Slot) -> impl Iterator<Item = (&Arc<Mesh>, Instance)> {
        let Self { cell, may_be_mirrored, .. } = *self;
        let parts = self.parts.iter().flat_map(|parts| parts.iter());
        parts.map(move |part| (&part.mesh, Instance { material: part.material, cell, slot, may_be_mirrored }))
    }
}

/// One instanced draw.
pub struct Batch {
    pub key: BatchKey,
    pub mesh: MeshInfo,
    pub instances: Vec<Instance>,
    /// Whether any instance could have a negative scale, and so need a draw with the other winding.
    pub may_be_mirrored: bool,
    /// Its places in the table of all instances, with some to spare.
    pub range: InstanceRange,
    /// The places of all the batches that share its draw in a shadow pass, which lie side by side.
    pub caster_range: InstanceRange,
    /// Among a list's indirect draws, of which it has one for each level.
    pub first_draw: usize,
    /// The batch's position among all batches when they are sorted by key.
    pub rank: u32,
    joining: Vec<Instance>,
    leaving: Vec<Instance>,
}

impl Batch {
    /// A shader that moves vertices needs them all.
    pub fn errors(&self) -> &[f32] {
        if self.key.reach == 0 { &self.mesh.errors } else { &[] }
    }

    pub fn level_count(&self) -> usize {
        1 + self.errors().len()
    }
}

#[derive(Default)]
pub struct Batches {
    /// In the order of their places.
    pub list: Vec<Batch>,
    /// In whole groups.
    pub instance_capacity: usize,
    /// Deformed meshes have the first.
    pub deformed_capacity: usize,
    /// Of one list.
    pub bits_per_list: usize,
    pub draw_count: usize,
    /// By material.
    pub states: Vec<MaterialState>,
    /// Indices into `list`, sorted by key.
    draw_order: Vec<usize>,
    by_key: HashMap<BatchKey, usize>,
    /// By slot.
    drawn: Vec<SlotParts>,
    /// Batches with instances that are joining or leaving.
    unsettled: DirtySet,
    needs_layout: bool,
    /// Since `take_changed`.
    changed: DirtySet,
    /// Since `take_changed_groups`.
    changed_groups: DirtySet,
}

impl Batches {
    /// The batches that have anything to draw, in the order to draw them, with their indices.
    pub fn occupied(&self) -> impl Iterator<Item = (usize, &Batch)> + Clone {
        self.draw_order.iter().map(|&index| (index, &self.list[index])).filter(|(_, batch)| !batch.instances.is_empty())
    }

    /// A bound on `instance_capacity`, which unlike it does not depend on what has come and gone.
    pub fn capacity_bound(&self) -> usize {
        let instances: usize = self.occupied().map(|(_, batch)| batch.instances.len()).sum();
        instances
            + instances / 16
            + SPARE_INSTANCES.0
            + self.occupied().count()
            + MOST_IDLE
            + INSTANCES_PER_GROUP as usize
    }

    /// The batches whose instances or places have changed since the last call, in rising order.
    pub fn take_changed(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.changed).indices()
    }

    /// Likewise, the groups that have other instances.
    pub fn take_changed_groups(&mut self) -> DirtySet {
        std::mem::take(&mut self.changed_groups)
    }

    pub fn instance_indices_of(&self, slot: Slot) -> impl Iterator<Item = u32> {
        let instances = self.drawn.get(slot as usize).into_iter().flat_map(move |drawn| drawn.instances(slot));
        instances.flat_map(|(mesh, instance)| {
            let key = self.key(instance.material, GeometryKey::of(mesh), mesh.id);
            let Some(batch) = self.by_key.get(&key).map(|&index| &self.list[index]) else { return 0..0 };
            let [first, end] = [
                batch.instances.partition_point(|own| *own < instance),
                batch.instances.partition_point(|own| *own <= instance),
            ];
            batch.range.first_instance + first as u32..batch.range.first_instance + end as u32
        })
    }

    /// Follows what has changed since `seen`, and says whether any batch is new.
    pub fn update(&mut self, playback: &Playback, seen: Version) -> Result<bool> {
        let count = self.list.len();
        self.follow_materials(playback, seen);
        self.settle();
        let mut known = HashMap::new();
        for slot in playback.nodes_since(seen).indices() {
            self.follow_node(slot, playback.slot(slot), &mut known);
        }
        self.settle();
        let has_new = self.list.len() > count;
        if std::mem::take(&mut self.needs_layout) || self.instance_capacity > self.capacity_bound() {
            self.lay_out()?;
        }
        Ok(has_new)
    }

    /// Moves the instances of each material whose state has changed to the batches for the new one.
    fn follow_materials(&mut self, playback: &Playback, seen: Version) {
        let (mut moved, mut old_states) = (HashSet::new(), HashSet::new());
        for id in playback.materials_since(seen).indices() {
            let state = MaterialState::of(&playback.materials[id as usize].from);
            match self.states.get_mut(id as usize) {
                None => self.states.push(state),
                Some(old) if *old == state => {}
                Some(old) => {
                    moved.insert(id);
                    old_states.insert(std::mem::replace(old, state));
                }
            }
        }
        for index in (0..self.list.len()).take_while(|_| !moved.is_empty()) {
            let Batch { key, mesh, instances, .. } = &mut self.list[index];
            let state = MaterialState { key: key.material, textures: Arc::clone(&key.textures), reach: key.reach };
            if !old_states.contains(&state) {
                continue;
            }
            let (geometry, mesh_id, mesh) = (key.geometry, key.mesh, mesh.clone());
            let instances: Vec<_> = instances.extract_if(.., |instance| moved.contains(&instance.material)).collect();
            self.unsettled.insert(index as u32);
            for of_material in instances.chunk_by(|a, b| a.material == b.material) {
                let to = self.find(of_material[0].material, geometry, mesh_id, &mesh);
                self.list[to].joining.extend(of_material);
            }
        }
    }

    /// Follows a slot whose node changed, came or went. `known` saves working each node's keys out afresh.
    fn follow_node(&mut self, slot: Slot, node: Option<&NodeState>, known: &mut HashMap<(MaterialId, AssetId), usize>) {
        self.drawn.resize(self.drawn.len().max(slot as usize + 1), SlotParts::default());
        let drawn = |node: &NodeState| SlotParts {
            parts: node.parts.clone(),
            cell: node.cell,
            may_be_mirrored: node.may_be_mirrored,
        };
        let new = node.map(drawn).unwrap_or_default();
        let old = std::mem::take(&mut self.drawn[slot as usize]);
        let identity = |drawn: &SlotParts| (drawn.parts.as_ref().map(Arc::as_ptr), drawn.cell, drawn.may_be_mirrored);
        for (drawn, joins) in [(&old, false), (&new, true)].into_iter().filter(|_| identity(&old) != identity(&new)) {
            for (mesh, instance) in drawn.instances(slot) {
                let batch = *known.entry((instance.material, mesh.id)).or_insert_with(|| {
                    let info = MeshInfo {
                        source: Arc::downgrade(mesh),
                        bounds: mesh.bounds,
                        is_closed: mesh.is_closed,
                        is_flat: mesh.is_flat,
                        is_convex: mesh.is_convex,
                        encloses: mesh.encloses,
                        corners: mesh.corners,
                        errors: mesh.levels.iter().map(|level| level.error).collect(),
                    };
                    self.find(instance.material, GeometryKey::of(mesh), mesh.id, &info)
                });
                let Batch { joining, leaving, .. } = &mut self.list[batch];
                if joins { joining } else { leaving }.push(instance);
            }
        }
        self.drawn[slot as usize] = new;
    }

    fn key(&self, material: MaterialId, geometry: GeometryKey, mesh: AssetId) -> BatchKey {
        let MaterialState { key: material, textures, reach } = self.states[material as usize].clone();
        BatchKey { material, geometry, textures, mesh, reach }
    }

    /// The index of the batch for a material and a mesh, which is about to change. It is made if there is none.
    fn find(&mut self, material: MaterialId, geometry: GeometryKey, mesh: AssetId, info: &MeshInfo) -> usize {
        let index = *self.by_key.entry(self.key(material, geometry, mesh)).or_insert_with_key(|key| {
            self.needs_layout = true;
            self.list.push(Batch {
                key: key.clone(),
                mesh: info.clone(),
                instances: Vec::new(),
                may_be_mirrored: false,
                range: InstanceRange::default(),
                caster_range: InstanceRange::default(),
                first_draw: 0,
                rank: 0,
                joining: Vec::new(),
                leaving: Vec::new(),
            });
            self.list.len() - 1
        });
        self.unsettled.insert(index as u32);
        index
    }

    fn settle(&mut self) {
        for index in std::mem::take(&mut self.unsettled).indices() {
            let batch = &mut self.list[index as usize];
            let (mut leaving, mut joining) = (std::mem::take(&mut batch.leaving), std::mem::take(&mut batch.joining));
            leaving.sort_unstable();
            let mut leaving = leaving.into_iter().peekable();
            batch.instances.retain(|instance| leaving.next_if_eq(instance).is_none());
            joining.sort_unstable();
            batch.instances.append(&mut joining);
            // The stable sort merges the two runs.
            batch.instances.sort();
            batch.may_be_mirrored = batch.instances.iter().any(|instance| instance.may_be_mirrored);
            self.needs_layout |= batch.instances.len() > batch.range.capacity as usize;
            self.changed.insert(index);
            self.changed_groups.insert_run(
                batch.range.first_instance / INSTANCES_PER_GROUP..batch.range.end().div_ceil(INSTANCES_PER_GROUP),
            );
        }
    }

    /// Gives every batch its places afresh.
    fn lay_out(&mut self) -> Result<()> {
        let keeps_idle = self.list.iter().filter(|batch| batch.instances.is_empty()).count() <= MOST_IDLE;
        self.list.retain(|batch| !batch.instances.is_empty() || (keeps_idle && batch.mesh.source.strong_count() > 0));
        let shadow = |batch: &Batch| batch.key.is_solid_caster().then_some(batch.key.mesh);
        let is_rigid = |batch: &Batch| !batch.key.geometry.deformed;
        self.list.sort_by(|a, b| (is_rigid(a), shadow(a), &a.key).cmp(&(is_rigid(b), shadow(b), &b.key)));

        let (mut end, spare) = (0, (SPARE_INSTANCES.0 / self.list.len().max(1)).clamp(1, SPARE_INSTANCES.1));
        (self.bits_per_list, self.draw_count, self.deformed_capacity) = (0, 0, 0);
        for casters in self.list.chunk_by_mut(|a, b| shadow(a).is_some() && shadow(a) == shadow(b)) {
            for batch in &mut *casters {
                let count = (batch.instances.len() + batch.instances.len() / 16).max(1).next_multiple_of(spare);
                let [first_instance, capacity, first_bit] = [end, count, self.bits_per_list].map(|value| value as u32);
                (batch.range, batch.first_draw) =
                    (InstanceRange { first_instance, capacity, first_bit }, self.draw_count);
                end += count;
                self.bits_per_list += count * batch.level_count();
                self.draw_count += batch.level_count();
                self.deformed_capacity += if is_rigid(batch) { 0 } else { count };
            }
            let all = InstanceRange { capacity: end as u32 - casters[0].range.first_instance, ..casters[0].range };
            casters.iter_mut().for_each(|batch| batch.caster_range = all);
        }
        if end > MOST_INSTANCES {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("the scene draws more than about {MOST_INSTANCES} primitives"),
            ));
        }
        self.instance_capacity = end.next_multiple_of(INSTANCES_PER_GROUP as usize);
        self.by_key = self.list.iter().enumerate().map(|(index, batch)| (batch.key.clone(), index)).collect();
        self.draw_order = (0..self.list.len()).collect();
        self.draw_order.sort_by_key(|&index| &self.list[index].key);
        for (rank, &index) in (0..).zip(&self.draw_order) {
            self.list[index].rank = rank;
        }
        self.changed.clear();
        self.changed.insert_run(0..self.list.len() as u32);
        self.changed_groups.clear();
        self.changed_groups.insert_run(0..self.instance_capacity as u32 / INSTANCES_PER_GROUP);
        Ok(())
    }
}
