//! The shape of the tree: spawning, parents and despawning.

use std::borrow::Borrow;

use glam::{Affine3A, Vec3};

use super::{Entry, World, describe};
use crate::id::NodeId;
use crate::keys::{Motion, Node, NodeRef, Patch, Reference, Value};
use crate::scene::{NodeState, Pose};
use crate::world::behaviour::Behaviour;
use crate::{Error, ErrorKind, Result, limits};

impl World {
    /// Adds a node. It appears at this tick's time, wherever the tick leaves it.
    pub fn spawn(&mut self, keys: &Node) -> Result<NodeId> {
        self.spawn_under(keys, &keys.parent)
    }

    /// Adds nodes that may name each other in any order. An error's key starts with a list index.
    /// Gives each new node with its index.
    pub(crate) fn spawn_all(
        &mut self,
        nodes: impl IntoIterator<Item = impl Borrow<Node>>,
    ) -> Result<Vec<(usize, NodeId)>> {
        let mut spawned = Vec::new();
        let mut orphans = Vec::new();
        let mut inside_models = Vec::new();
        for (index, keys) in nodes.into_iter().enumerate() {
            let keys = keys.borrow();
            if inner_name(keys).is_some() {
                inside_models.push((index, keys.clone()));
                continue;
            }
            let id = self.spawn_under(keys, &Patch::Keep).map_err(|error| error.in_key(index))?;
            spawned.push((index, id));
            orphans.extend(keys.parent.get().map(|parent| (index, id, parent.clone(), self.far_pose(keys))));
        }
        for (index, id, parent, pose) in orphans {
            let parent = self.new_parent(id, Some(&parent)).map_err(|error| error.in_key("parent").in_key(index))?;
            self.set_parent(id, parent);
            if let Some(pose) = pose {
                self.change_pose(id, self.pose_change(id, &pose));
            }
        }
        for (index, keys) in inside_models {
            self.spawn(&keys).map_err(|error| error.in_key(index))?;
        }
        Ok(spawned)
    }

    pub(super) fn spawn_under(&mut self, keys: &Node, parent: &Patch<NodeRef>) -> Result<NodeId> {
        if let Some(name) = inner_name(keys) {
            let id = self.resolve(&name.into()).map_err(|error| {
                let cause = format!("{error} (a name with `/` stands for a node inside a model)");
                Error::new(error.kind(), cause).in_key("name")
            })?;
            return self.set(id, &Node { name: Patch::Keep, ..keys.clone() }).map(|()| id);
        }
        keys.check()?;
        if let Some((key, _)) = [("via", keys.via.is_keep()), ("over", keys.over.is_keep())].iter().find(|key| !key.1) {
            return Err(Error::bad_value("it belongs in a `set`; spawn the node, and then set it").in_key(key));
        }
        self.check_node_count(1)?;
        let id = self.insert(Pose { position: Vec3::ZERO - self.summary.origin, ..Pose::IDENTITY });
        if let Err(error) = self.apply(id, keys, parent) {
            self.remove(id);
            return Err(error);
        }
        Ok(id)
    }

    /// A despawned node is drawn on the way to its tick, so it needs its slot until then.
    pub(super) fn check_node_count(&self, new: usize) -> Result<()> {
        limits::check(self.nodes.len() + new, limits::NODES, "nodes").map_err(|error| {
            match self.pending.despawned.len() {
                0 => error,
                gone => error.reworded(format!("{error}, and the {gone} that this tick despawned count until it ends")),
            }
        })
    }

    pub(super) fn insert(&mut self, pose: Pose) -> NodeId {
        let material_since = self.clock.time.as_nanos() as u64;
        let id = self.nodes.insert(|id| Entry {
            state: NodeState {
                id,
                name: None,
                parent: None,
                visible: true,
                cast_shadows: true,
                billboard: false,
                pickable: true,
                may_be_mirrored: pose.scale.min_element() < 0.0,
                cell: 0,
                parts: None,
                material_since,
                member: None,
                extras: None,
            },
            pose,
            children: Vec::new(),
            place_in_parent: 0,
            depth: 0,
            motion: Motion::Linear,
            shape: None,
            material: None,
            step: 0,
            behaviour: 0,
            edited: false,
            restyle: 0,
            just_spawned: true,
            despawned: false,
        });
        self.edit(id);
        id
    }

    /// Moves a node under another, and keeps its pose in the world.
    pub fn reparent(&mut self, node: impl Into<NodeRef>, parent: impl Into<NodeRef>) -> Result<()> {
        self.move_under(node, Some(parent.into()))
    }

    /// Moves a node to the top of the tree, and keeps its pose in the world.
    pub fn unparent(&mut self, node: impl Into<NodeRef>) -> Result<()> {
        self.move_under(node, None)
    }

    pub(crate) fn move_under(&mut self, node: impl Into<NodeRef>, parent: Option<NodeRef>) -> Result<()> {
        let id = self.resolve(&node.into())?;
        let parent = self.new_parent(id, parent.as_ref())?;
        if parent == self.nodes[id].state.parent {
            return Ok(());
        }
        let world_from = |node: Option<NodeId>| node.map_or(Affine3A::IDENTITY, |node| self.world_from_node(node));
        let entry = &self.nodes[id];
        let pose = entry.pose.transformed(world_from(parent).inverse() * world_from(entry.state.parent));
        if pose.position.check().and(pose.scale.check()).is_err() {
            return Err(Error::bad_value(
                "the new parent is scaled to nothing, so no pose in it is the same in the world",
            ));
        }
        self.attach(id, parent);
        self.nodes[id].pose = pose;
        if pose.scale.min_element() < 0.0 {
            self.allow_mirroring(id);
        }
        Ok(())
    }

    /// Removes a node and all under it, at this tick's time. One that is already gone is no error.
    pub fn despawn(&mut self, node: impl Into<NodeRef>) -> Result<()> {
        let id = match node.into().0 {
            Reference::Id(id) => Some(id).filter(|&id| self.contains(id)),
            Reference::Name(name) => self.find(&name),
        };
        let Some(id) = id else { return Ok(()) };
        self.check_outside_model(id, "despawned; set `visible` to false")?;
        self.remove(id);
        Ok(())
    }

    pub(super) fn check_outside_model(&self, id: NodeId, action: &str) -> Result<()> {
        let state = &self.nodes[id].state;
        match state.member {
            Some(_) => {
                Err(Error::bad_value(format!("{} is inside a model, so it cannot be {action}", describe(state))))
            }
            None => Ok(()),
        }
    }

    /// Finds a parent, and checks that the node may move under it.
    pub(super) fn new_parent(&self, id: NodeId, parent: Option<&NodeRef>) -> Result<Option<NodeId>> {
        self.check_outside_model(id, "given another parent")?;
        let Some(parent) = parent else { return Ok(None) };
        let parent = self.resolve(parent)?;
        let entry = &self.nodes[id];
        let mut height = 0;
        for below in self.subtree(id) {
            if below == parent {
                let cause = format!("{} would be its own ancestor: the parents form a cycle", describe(&entry.state));
                return Err(Error::new(ErrorKind::ParentCycle, cause));
            }
            height = height.max(self.nodes[below].depth - entry.depth);
        }
        check_depth(self.nodes[parent].depth + 1 + height).map(|()| Some(parent))
    }

    /// As `attach`, and keeps the position that logic reads.
    pub(super) fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) {
        let before = self.origin_of(id);
        self.attach(id, parent);
        let shift = before - self.origin_of(id);
        self.nodes[id].pose.position += shift;
    }

    /// Links a node under a checked parent. Its space changes, so the rest of the tick is a jump.
    pub(super) fn attach(&mut self, id: NodeId, parent: Option<NodeId>) {
        if parent == self.nodes[id].state.parent {
            return;
        }
        self.detach(id);
        self.jump(id, [true; 3]);
        self.edit(id).parent = parent;
        let mut depth = 0;
        if let Some(parent) = parent {
            let parent = &mut self.nodes[parent];
            let place = parent.children.len() as u32;
            parent.children.push(id);
            depth = parent.depth + 1;
            self.nodes[id].place_in_parent = place;
        }
        let old_depth = self.nodes[id].depth;
        for below in self.subtree(id) {
            let entry = &mut self.nodes[below];
            entry.depth = entry.depth - old_depth + depth;
            self.summary.depth = self.summary.depth.max(entry.depth);
        }
        if parent.is_some_and(|parent| self.nodes[parent].state.may_be_mirrored) {
            self.allow_mirroring(id);
        }
    }

    /// Notes that the node, and so all under it, may be drawn with a negative scale from now on.
    pub(super) fn allow_mirroring(&mut self, id: NodeId) {
        if !self.nodes[id].state.may_be_mirrored {
            for below in self.branch(id, |entry| !entry.state.may_be_mirrored) {
                self.edit(below).may_be_mirrored = true;
            }
        }
    }

    fn detach(&mut self, id: NodeId) {
        let Entry { state: NodeState { parent: Some(parent), .. }, place_in_parent: place, .. } = self.nodes[id] else {
            return;
        };
        self.pending.detached.push((id, parent));
        let siblings = &mut self.nodes[parent].children;
        siblings.swap_remove(place as usize);
        if let Some(&moved) = siblings.get(place as usize) {
            self.nodes[moved].place_in_parent = place;
        }
    }

    pub(super) fn remove(&mut self, id: NodeId) {
        self.detach(id);
        for below in self.subtree(id) {
            let entry = &mut self.nodes[below];
            entry.despawned = true;
            if let (Some(name), None) = (&entry.state.name, entry.state.member) {
                self.names.remove(name);
            }
            self.lights -= usize::from(entry.state.light().is_some());
            self.waters -= usize::from(entry.state.water().is_some());
            if entry.state.camera().is_some() {
                self.cameras.remove(below);
            }
            if let Some(rig) = entry.state.rig() {
                self.models.remove_copy(&rig.model);
            }
            self.primitives -= entry.state.parts().len();
            self.materials.move_user(entry.material, None);
            self.set_behaviour(below, Behaviour::default());
            self.terrains.remove(&below);
            self.geometries.remove(&below);
            self.lifetimes.set(below, None);
            if self.nodes[below].state.extras.is_some() {
                self.forget_effects(below);
            }
            self.glides.remove(&below);
            self.groups.remove(&below);
            self.unplaced.remove(&below);
            self.touch(below);
            self.pending.despawned.push(below);
        }
    }

    /// The node and all under it, parents first.
    fn subtree(&self, id: NodeId) -> Vec<NodeId> {
        self.branch(id, |_| true)
    }

    /// As `subtree`, but going down only into the children that are `wanted`.
    pub(super) fn branch(&self, id: NodeId, wanted: impl Fn(&Entry) -> bool) -> Vec<NodeId> {
        let mut found = vec![id];
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            found.extend(self.nodes[parent].children.iter().filter(|&&child| wanted(&self.nodes[child])));
            next += 1;
        }
        found
    }
}

fn inner_name(keys: &Node) -> Option<&str> {
    keys.name.get().map(String::as_str).filter(|name| name.contains('/'))
}

pub(super) fn check_depth(depth: u32) -> Result<()> {
    limits::check(depth as usize, limits::DEPTH as usize, "levels of parents")
}
