//! A hierarchy of the nodes' bounding boxes. Before each search it refits only the nodes that have changed.

use std::collections::HashMap;

use glam::Vec3;

use super::bvh::{Bvh, spatial_order};
use super::ray::{Aabb, Ray};
use super::{Sweep, mesh};
use crate::id::{NodeId, Slot};
use crate::scene::{DirtySet, Mesh, NodeState, Part, Posed, Sphere, Topology, WaterBody, WaterPlane};

/// Sorting the leaves costs about as much for each leaf as testing this many boxes. Once nodes have moved, the leaves are
/// sorted again when searches have cost that much, which bounds the time spent on sorting. They are also
/// sorted whenever the number of slots has more than doubled.
const TESTS_PER_SORTED_LEAF: usize = 32;

/// The first thing that a ray hits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The nearest visible and pickable node, or its model's root.
    pub node: NodeId,
    /// The point on that node, in the world.
    pub position: Vec3,
    /// The surface's unit normal there, on the ray's side.
    pub normal: Vec3,
    /// The distance from the start of the ray, in metres.
    pub distance: f32,
}

/// What the index knows of one slot.
#[derive(Clone, Copy, Default)]
struct Entry {
    id: NodeId,
    leaf: u32,
    parent: Option<NodeId>,
    has_had_children: bool,
}

/// The index behind ray casts and proximity searches. Its owner calls `touch` for each node that changes.
pub struct SpatialIndex {
    /// The entries, indexed by slot. Every slot has a leaf, even an empty one.
    entries: Vec<Entry>,
    /// The slot of each leaf.
    slots: Vec<Slot>,
    bvh: Bvh,
    /// Each parent's children. A list may still hold nodes that have since left that parent.
    children: HashMap<Slot, Vec<Slot>>,
    /// The slots whose boxes must be computed again.
    stale: DirtySet,
    /// Whether any box has changed since the last sort.
    has_moved: bool,
    /// The number of boxes that searches have tested since the last sort.
    tests: usize,
}

impl SpatialIndex {
    pub fn of(scene: &impl Posed) -> Self {
        let mut index = Self {
            entries: Vec::new(),
            slots: Vec::new(),
            bvh: Bvh::new(Vec::new()),
            children: HashMap::new(),
            stale: DirtySet::default(),
            has_moved: false,
            tests: 0,
        };
        scene.nodes().for_each(|node| index.touch(node.id));
        index
    }

    /// Notes that a node may have been spawned, despawned, moved or reshaped.
    #[inline]
    pub fn touch(&mut self, id: NodeId) {
        while self.entries.len() <= id.slot() as usize {
            self.slots.push(self.entries.len() as Slot);
            self.entries.push(Entry { leaf: self.entries.len() as u32, ..Entry::default() });
        }
        self.entries[id.slot() as usize].id = id;
        self.stale.insert(id.slot());
    }

    /// Notes that the node which the index last saw in a slot may have been despawned, moved or reshaped.
    pub fn touch_slot(&mut self, slot: Slot) {
        if (slot as usize) < self.entries.len() {
            self.stale.insert(slot);
        }
    }

    /// Returns the nearest hit within `limit`. Of two hits at one distance, the node in the lower slot wins.
    pub fn cast(&mut self, scene: &impl Posed, ray: &Ray, limit: f32) -> Option<Hit> {
        self.catch_up(scene);
        let mut nearest = None::<(f32, Vec3, &NodeState)>;
        let visit = |leaf: usize| {
            let limit = nearest.map_or(limit, |(distance, ..)| distance);
            let Some(node) = self.node_of(scene, leaf) else { return limit };
            let rank = |&(distance, _, node): &(f32, Vec3, &NodeState)| (distance.abs().to_bits(), node.id.slot());
            let met = intersect(scene, node, ray, limit).map(|(distance, normal)| (distance, normal, node));
            nearest = met.into_iter().chain(nearest).min_by_key(rank);
            nearest.map_or(limit, |(distance, ..)| distance)
        };
        self.tests += self.bvh.search(|aabb| ray.enters(aabb), limit, visit);
        let (distance, normal, node) = nearest?;
        Some(Hit {
            node: node.in_model.map_or(node.id, |in_model| in_model.root),
            position: ray.at(distance),
            normal,
            distance,
        })
    }

    /// Returns the greatest `opacity` among the meshes that a ray hits within `limit`, pickable or not. A mesh whose
    /// opacity is zero is not tested.
    pub fn opacity_along(
        &mut self,
        scene: &impl Posed,
        ray: &Ray,
        limit: f32,
        opacity: impl Fn(&NodeState, &Part) -> f32,
    ) -> f32 {
        self.catch_up(scene);
        let mut greatest = 0.0;
        let visit = |leaf: usize| {
            let Some(node) = self.node_of(scene, leaf) else { return limit };
            for part in node.parts().iter().filter(|part| part.mesh.topology == Topology::Triangles) {
                let own = opacity(node, part);
                if own > greatest && mesh::intersect(scene, node, part, ray, limit).is_some() {
                    greatest = own;
                }
            }
            // A negative limit ends the search.
            if greatest < 1.0 { limit } else { -1.0 }
        };
        self.tests += self.bvh.search(|aabb| ray.enters(aabb), limit, visit);
        greatest
    }

    /// Returns a node and all of its descendants, in no fixed order.
    pub fn subtree<'a>(&mut self, scene: &'a impl Posed, root: &'a NodeState) -> Vec<&'a NodeState> {
        self.catch_up(scene);
        let mut nodes = vec![root];
        let mut visited = 0;
        while let Some(&parent) = nodes.get(visited) {
            let slots = self.children.get(&parent.id.slot()).into_iter().flatten();
            let children = slots.filter_map(|&slot| scene.node(self.entries[slot as usize].id));
            nodes.extend(children.filter(|child| child.parent == Some(parent.id)));
            visited += 1;
        }
        nodes
    }

    /// Returns the nodes whose origins are within `radius` of a point, sorted by distance and then by slot. Nodes inside
    /// models and nodes with a `hud` are left out.
    pub fn near(&mut self, scene: &impl Posed, point: Vec3, radius: f32) -> Vec<NodeId> {
        self.catch_up(scene);
        let mut found = Vec::new();
        let visit = |leaf: usize| {
            let node = self.node_of(scene, leaf).filter(|node| node.in_model.is_none() && node.hud().is_none());
            found
                .extend(node.map(|node| (scene.origin(node).distance(point), node.id)).filter(|near| near.0 <= radius));
            radius
        };
        self.tests += self.bvh.search(|aabb| Some(aabb.distance_to(point)).filter(|&gap| gap <= radius), radius, visit);
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.slot().cmp(&b.1.slot())));
        found.into_iter().map(|(_, id)| id).collect()
    }

    fn node_of<'a>(&self, scene: &'a impl Posed, leaf: usize) -> Option<&'a NodeState> {
        scene.node(self.entries[self.slots[leaf] as usize].id)
    }

    /// Adds leaves for new slots, refits the stale boxes, and sorts the leaves if that has become worth its cost.
    fn catch_up(&mut self, scene: &impl Posed) {
        let known = self.bvh.leaves().len();
        let count = self.slots.len();
        if known < count {
            let mut leaves = std::mem::replace(&mut self.bvh, Bvh::new(Vec::new())).into_leaves();
            // Some spare leaves are added, so that the levels are not rebuilt for each new node.
            let room = count + count / 16;
            self.entries.extend((count..room).map(|leaf| Entry { leaf: leaf as u32, ..Entry::default() }));
            self.slots.extend(count as Slot..room as Slot);
            leaves.resize(room, Aabb::EMPTY);
            self.bvh = Bvh::new(leaves);
        }
        let changes = self.update_leaves(scene);
        self.bvh.refit(&changes);
        self.has_moved |= !changes.is_empty();
        if self.has_moved && (count > 2 * known || self.tests > TESTS_PER_SORTED_LEAF * count) {
            self.sort();
        }
    }

    /// Computes the boxes of the stale nodes and of all that move with them. Returns the leaves that it has set.
    fn update_leaves(&mut self, scene: &impl Posed) -> Vec<u32> {
        let mut sweeps = HashMap::new();
        let mut waiting = self.stale.indices();
        let mut changes = Vec::with_capacity(waiting.len());
        waiting.reverse();
        while let Some(slot) = waiting.pop() {
            let entry = self.entries[slot as usize];
            let node = scene.node(entry.id);
            let parent = node.and_then(|node| node.parent);
            self.entries[slot as usize].parent = parent;
            if parent != entry.parent
                && let Some(parent) = parent
            {
                self.entries[parent.slot() as usize].has_had_children = true;
                self.children.entry(parent.slot()).or_default().push(slot);
            }
            // A skin may follow joints anywhere in its model, so a change to one of a model's nodes makes all of them
            // stale.
            let root = node.and_then(|node| node.in_model).map(|in_model| in_model.root.slot());
            waiting.extend(root.filter(|&root| self.stale.insert_new(root)));
            if entry.has_had_children
                && let Some(children) = self.children.get_mut(&slot)
            {
                children.retain(|&child| self.entries[child as usize].parent == Some(entry.id));
                waiting.extend(children.iter().filter(|&&child| self.stale.insert_new(child)));
            }
            let aabb = node.map_or(Aabb::EMPTY, |node| swept_box(scene, node, &mut sweeps));
            self.bvh.set_leaf(entry.leaf, aabb);
            changes.push(entry.leaf);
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
        self.has_moved = false;
        self.tests = 0;
    }
}

/// Returns the distance and the normal at which a ray first hits a node's water or meshes, within `limit`.
fn intersect(scene: &impl Posed, node: &NodeState, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
    if !scene.is_pickable(node) {
        return None;
    }
    let water = intersect_water(scene, node, ray, limit);
    let parts = node.parts().iter().filter(|part| part.mesh.topology == Topology::Triangles);
    parts
        .filter_map(|part| mesh::intersect(scene, node, part, ray, limit))
        .chain(water)
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Intersects a ray with a node's water, which is taken to be flat.
fn intersect_water(scene: &impl Posed, node: &NodeState, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
    let plane = WaterPlane::new(node.water()?.into(), scene.world_from_node(node))?;
    let distance = (plane.center.y - ray.origin.y) / ray.direction.y;
    if !(0.0..=limit).contains(&distance) || !plane.spans(ray.at(distance)) {
        return None;
    }
    Some((distance, Vec3::Y * -ray.direction.y.signum()))
}

/// Returns a box that holds the node's origin, meshes and water for as long as `Posed::sweep` holds. `known` caches the
/// sweeps of ancestors and joints.
#[inline]
pub fn swept_box(scene: &impl Posed, node: &NodeState, known: &mut HashMap<Slot, Sweep>) -> Aabb {
    let sweep = sweep_in_world(scene, node, known);
    let water = node.water().map_or(0.0, |keys| WaterBody::from(keys).size.length() / 2.0);
    let [mut min, mut max] = sweep.corners_around(Sphere { center: Vec3::ZERO, radius: water });
    for part in node.parts() {
        let deformed =
            if part.mesh.is_deformed() { deformed_box(scene, node, &sweep, &part.mesh, known) } else { None };
        let [low, high] = match deformed {
            Some(aabb) => [aabb.min.into(), aabb.max.into()],
            None => sweep.corners_around(part.mesh.bounds),
        };
        min = min.min(low);
        max = max.max(high);
    }
    let aabb = Aabb::padded_between(min, max, 1e-3);
    if aabb.min.is_nan() || aabb.max.is_nan() { Aabb::EMPTY } else { aabb }
}

/// Returns a box that holds a skinned or morphed mesh in every pose, or `None` if the node is not part of a model.
fn deformed_box(
    scene: &impl Posed,
    node: &NodeState,
    own: &Sweep,
    mesh: &Mesh,
    known: &mut HashMap<Slot, Sweep>,
) -> Option<Aabb> {
    let (root, index) = scene.model_root(node)?;
    let rig = root.rig()?;
    let weights =
        rig.model.nodes[index].weights.iter().map(|rest| rest.abs().max(rig.model.clip_extents()[index].weight));
    let reach: f32 = mesh.morph_reaches.iter().zip(weights).map(|(reach, weight)| reach * weight).sum();
    let morphed = |sphere: Sphere| Sphere { radius: sphere.radius + reach, ..sphere };
    let skin = match rig.model.nodes[index].skin {
        Some(skin) if !mesh.joints.is_empty() => skin,
        _ => return Some(own.cover(morphed(mesh.bounds)).into()),
    };
    let joints = rig.model.skins[skin].joints.iter().zip(&mesh.joint_bounds).filter_map(|(joint, bounds)| {
        let sphere = morphed((*bounds)?).transformed(joint.joint_from_mesh);
        Some(Aabb::from(known_sweep(scene, scene.node(rig.nodes[joint.node])?, known).cover(sphere)))
    });
    Some(joints.collect())
}

/// Returns bounds on a node's world transform, with its clips, its ancestors and any billboard rotation included.
#[inline(always)]
pub fn sweep_in_world(scene: &impl Posed, node: &NodeState, known: &mut HashMap<Slot, Sweep>) -> Sweep {
    let mut sweep = scene.sweep(node);
    if let Some((root, index)) = scene.model_root(node)
        && let Some(rig) = root.rig()
        && root.player().is_some_and(|player| !player.layers.is_empty())
    {
        sweep = sweep.with_clips(rig.model.clip_extents()[index]);
    }
    if let Some(parent) = node.parent.and_then(|parent| scene.node(parent)) {
        sweep = known_sweep(scene, parent, known).then(&sweep);
    }
    if node.follows_camera() { sweep.with_any_rotation() } else { sweep }
}

/// Returns `sweep_in_world` through the cache `known`.
fn known_sweep(scene: &impl Posed, node: &NodeState, known: &mut HashMap<Slot, Sweep>) -> Sweep {
    known.get(&node.id.slot()).copied().unwrap_or_else(|| {
        let sweep = sweep_in_world(scene, node, known);
        *known.entry(node.id.slot()).or_insert(sweep)
    })
}
