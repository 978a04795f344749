//! A box about each node, in a hierarchy that takes in only what has changed since it was last searched.

use std::collections::HashMap;

use glam::Vec3;

use super::bvh::{Bvh, spatial_order};
use super::ray::{Aabb, Ray};
use super::{Sweep, mesh};
use crate::id::{NodeId, Slot};
use crate::scene::{DirtySet, Mesh, NodeState, Posed, Sphere, Topology, WaterBody, WaterPlane};

/// Sorting costs about as much for each leaf as looking at this many boxes. It is done again once searches among
/// nodes that have moved have cost that much, so it never takes more time than they do.
const LOOKS_PER_SORT: usize = 32;

/// What a ray meets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The nearest visible and pickable node, or its model's root.
    pub node: NodeId,
    /// The point on it, in the world.
    pub position: Vec3,
    /// The surface's unit normal there, on the ray's side.
    pub normal: Vec3,
    /// Metres from the start of the ray.
    pub distance: f32,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    id: NodeId,
    leaf: u32,
    parent: Option<NodeId>,
    has_had_children: bool,
}

pub struct SpatialIndex {
    /// By slot. Each has a leaf.
    entries: Vec<Entry>,
    /// By leaf.
    slots: Vec<Slot>,
    bvh: Bvh,
    /// Some may have left since.
    children: HashMap<Slot, Vec<Slot>>,
    stale: DirtySet,
    /// Since the last sort.
    has_moved: bool,
    looks: usize,
}

impl SpatialIndex {
    pub fn of(scene: &impl Posed) -> Self {
        let (entries, slots, bvh) = (Vec::new(), Vec::new(), Bvh::new(Vec::new()));
        let mut index = Self {
            entries,
            slots,
            bvh,
            children: HashMap::new(),
            stale: DirtySet::default(),
            has_moved: false,
            looks: 0,
        };
        scene.nodes().for_each(|node| index.touch(node.id));
        index
    }

    /// Notes that a node may have come, gone, moved or changed its shape.
    pub fn touch(&mut self, id: NodeId) {
        while self.entries.len() <= id.slot() as usize {
            self.slots.push(self.entries.len() as Slot);
            self.entries.push(Entry { leaf: self.entries.len() as u32, ..Entry::default() });
        }
        self.entries[id.slot() as usize].id = id;
        self.stale.insert(id.slot());
    }

    /// The same for whichever node it last knew in a slot.
    pub fn touch_slot(&mut self, slot: Slot) {
        if (slot as usize) < self.entries.len() {
            self.stale.insert(slot);
        }
    }

    /// Of two at one distance, the one in the lower slot.
    pub fn cast(&mut self, scene: &impl Posed, ray: &Ray, limit: f32) -> Option<Hit> {
        self.catch_up(scene);
        let mut nearest = None::<(f32, Vec3, &NodeState)>;
        let visit = |leaf: usize| {
            let limit = nearest.map_or(limit, |(distance, ..)| distance);
            let Some(node) = self.node_of(scene, leaf) else { return limit };
            let rank = |&(distance, _, node): &(f32, Vec3, &NodeState)| (distance.abs().to_bits(), node.id.slot());
            let met = meet(scene, node, ray, limit).map(|(distance, normal)| (distance, normal, node));
            nearest = met.into_iter().chain(nearest).min_by_key(rank);
            nearest.map_or(limit, |(distance, ..)| distance)
        };
        self.looks += self.bvh.search(|aabb| ray.enters(aabb), limit, visit);
        let (distance, normal, node) = nearest?;
        Some(Hit {
            node: node.member.map_or(node.id, |member| member.root),
            position: ray.at(distance),
            normal,
            distance,
        })
    }

    /// Nearest first, and then by slot.
    pub fn near(&mut self, scene: &impl Posed, point: Vec3, radius: f32) -> Vec<NodeId> {
        self.catch_up(scene);
        let mut found = Vec::new();
        let visit = |leaf: usize| {
            let node = self.node_of(scene, leaf).filter(|node| node.member.is_none() && node.hud().is_none());
            found
                .extend(node.map(|node| (scene.origin(node).distance(point), node.id)).filter(|near| near.0 <= radius));
            radius
        };
        self.looks += self.bvh.search(|aabb| Some(aabb.distance_to(point)).filter(|&gap| gap <= radius), radius, visit);
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.slot().cmp(&b.1.slot())));
        found.into_iter().map(|(_, id)| id).collect()
    }

    fn node_of<'a>(&self, scene: &'a impl Posed, leaf: usize) -> Option<&'a NodeState> {
        scene.node(self.entries[self.slots[leaf] as usize].id)
    }

    fn catch_up(&mut self, scene: &impl Posed) {
        let (known, count) = (self.bvh.leaves().len(), self.slots.len());
        if known < count {
            let mut leaves = std::mem::replace(&mut self.bvh, Bvh::new(Vec::new())).into_leaves();
            // With some to spare, or each new node would rebuild the levels.
            let room = count + count / 16;
            self.entries.extend((count..room).map(|leaf| Entry { leaf: leaf as u32, ..Entry::default() }));
            self.slots.extend(count as Slot..room as Slot);
            leaves.resize(room, Aabb::EMPTY);
            self.bvh = Bvh::new(leaves);
        }
        let changes = self.new_boxes(scene);
        self.bvh.refit(&changes);
        self.has_moved |= !changes.is_empty();
        if self.has_moved && (count > 2 * known || self.looks > LOOKS_PER_SORT * count) {
            self.sort();
        }
    }

    /// Of the stale nodes and all that move with them, where they differ from the old.
    fn new_boxes(&mut self, scene: &impl Posed) -> Vec<(u32, Aabb)> {
        let (mut waiting, mut sweeps, mut changes) = (self.stale.indices(), HashMap::new(), Vec::new());
        waiting.reverse();
        while let Some(slot) = waiting.pop() {
            let entry = self.entries[slot as usize];
            let node = scene.node(entry.id);
            let parent = node.and_then(|node| node.parent);
            self.entries[slot as usize].parent = parent;
            if let Some(parent) = parent.filter(|_| parent != entry.parent) {
                self.entries[parent.slot() as usize].has_had_children = true;
                self.children.entry(parent.slot()).or_default().push(slot);
            }
            // A skin follows joints anywhere in its model.
            let root = node.and_then(|node| node.member).map(|member| member.root.slot());
            waiting.extend(root.filter(|&root| self.stale.insert_new(root)));
            if let Some(children) = entry.has_had_children.then(|| self.children.get_mut(&slot)).flatten() {
                children.retain(|&child| self.entries[child as usize].parent == Some(entry.id));
                waiting.extend(children.iter().filter(|&&child| self.stale.insert_new(child)));
            }
            let aabb = node.map_or(Aabb::EMPTY, |node| box_of(scene, node, &mut sweeps));
            changes.extend((aabb != self.bvh.leaves()[entry.leaf as usize]).then_some((entry.leaf, aabb)));
        }
        self.stale.clear();
        changes
    }

    fn sort(&mut self) {
        let order = spatial_order(self.bvh.leaves().iter().map(Aabb::center));
        self.bvh = Bvh::new(order.iter().map(|&leaf| self.bvh.leaves()[leaf as usize]).collect());
        self.slots = order.iter().map(|&leaf| self.slots[leaf as usize]).collect();
        for (leaf, &slot) in (0..).zip(&self.slots) {
            self.entries[slot as usize].leaf = leaf;
        }
        (self.has_moved, self.looks) = (false, 0);
    }
}

fn meet(scene: &impl Posed, node: &NodeState, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
    if !scene.is_pickable(node) {
        return None;
    }
    // Its waves do not count.
    let water =
        node.water().and_then(|keys| WaterPlane::new(keys.into(), scene.world_from_node(node))).and_then(|plane| {
            let distance = (plane.center.y - ray.origin.y) / ray.direction.y;
            ((0.0..=limit).contains(&distance) && plane.spans(ray.at(distance)))
                .then(|| (distance, Vec3::Y * -ray.direction.y.signum()))
        });
    let parts = node.parts().iter().filter(|part| part.mesh.topology == Topology::Triangles);
    parts.filter_map(|part| mesh::meet(scene, node, part, ray, limit)).chain(water).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// It holds the node's origin and all that the node draws. `known` keeps the sweeps of ancestors and joints.
fn box_of(scene: &impl Posed, node: &NodeState, known: &mut HashMap<Slot, Sweep>) -> Aabb {
    let sweep = sweep_in_world(scene, node, known);
    let water = node.water().map_or(0.0, |keys| WaterBody::from(keys).size.length() / 2.0);
    let mut aabb = Aabb::from(sweep.cover(Sphere { center: Vec3::ZERO, radius: water }));
    for part in node.parts() {
        let deformed = part.mesh.is_deformed().then(|| deformed_box(scene, node, &sweep, &part.mesh, known)).flatten();
        aabb = aabb.union(deformed.unwrap_or_else(|| sweep.cover(part.mesh.bounds).into()));
    }
    let aabb = aabb.padded(1e-3);
    if aabb.min.is_nan() || aabb.max.is_nan() { Aabb::EMPTY } else { aabb }
}

fn deformed_box(
    scene: &impl Posed,
    node: &NodeState,
    own: &Sweep,
    mesh: &Mesh,
    known: &mut HashMap<Slot, Sweep>,
) -> Option<Aabb> {
    let (rig, index) = node.member.and_then(|member| Some((scene.node(member.root)?.rig()?, member.index as usize)))?;
    let weights =
        rig.model.nodes[index].weights.iter().map(|rest| rest.abs().max(rig.model.clip_extents()[index].weight));
    let reach: f32 = mesh.morph_reaches.iter().zip(weights).map(|(reach, weight)| reach * weight).sum();
    let morphed = |sphere: Sphere| Sphere { radius: sphere.radius + reach, ..sphere };
    let Some(skin) = rig.model.nodes[index].skin.filter(|_| !mesh.joints.is_empty()) else {
        return Some(own.cover(morphed(mesh.bounds)).into());
    };
    let joints = rig.model.skins[skin].joints.iter().zip(&mesh.joint_bounds).filter_map(|(joint, bounds)| {
        let sphere = morphed((*bounds)?).transformed(joint.joint_from_mesh);
        Some(Aabb::from(known_sweep(scene, scene.node(rig.nodes[joint.node])?, known).cover(sphere)))
    });
    Some(joints.collect())
}

fn sweep_in_world(scene: &impl Posed, node: &NodeState, known: &mut HashMap<Slot, Sweep>) -> Sweep {
    let mut sweep = scene.sweep(node);
    let root = node.member.and_then(|member| Some((scene.node(member.root)?, member.index as usize)));
    if let Some((root, index)) = root.filter(|(root, _)| root.player().is_some_and(|player| !player.layers.is_empty()))
    {
        sweep = root.rig().map_or(sweep, |rig| sweep.with_clips(rig.model.clip_extents()[index]));
    }
    if let Some(parent) = node.parent.and_then(|parent| scene.node(parent)) {
        sweep = known_sweep(scene, parent, known).then(&sweep);
    }
    if node.billboard { sweep.with_any_rotation() } else { sweep }
}

fn known_sweep(scene: &impl Posed, node: &NodeState, known: &mut HashMap<Slot, Sweep>) -> Sweep {
    known.get(&node.id.slot()).copied().unwrap_or_else(|| {
        let sweep = sweep_in_world(scene, node, known);
        *known.entry(node.id.slot()).or_insert(sweep)
    })
}
