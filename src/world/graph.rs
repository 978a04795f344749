//! The shape of the tree: inserting nodes, linking them to parents and despawning them.

use glam::{Affine3A, Vec3};

use super::components::usage_of;
use super::lookup::describe;
use super::steps::PoseParts;
use super::{Entry, World};
use crate::id::NodeId;
use crate::keys::{Node, NodeRef, Patch, Reference, Value};
use crate::scene::Pose;
use crate::{Error, ErrorKind, Result, limits};

impl World {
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
        // A box's place does not come from its pose, so an answer has no pose to keep.
        if self.answering.is_some() {
            return self.set(id, &Node { parent: Patch::if_some(parent).or_removed(), ..Node::new() });
        }
        let parent = self.checked_parent(id, parent.as_ref())?;
        let entry = &self.nodes[id];
        if parent == entry.state.parent {
            return Ok(());
        }
        let world_from = |node: Option<NodeId>| node.map_or(Affine3A::IDENTITY, |node| self.world_from_node(node));
        let new_parent_from_old_parent = world_from(parent).inverse() * world_from(entry.state.parent);
        let pose = entry.pose.transformed(new_parent_from_old_parent);
        if pose.position.check().is_err() || pose.scale.check().is_err() {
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

    /// Removes a node and all under it, at this tick's time. A node that is already gone is no error, but a node inside
    /// a model is refused.
    pub fn despawn(&mut self, node: impl Into<NodeRef>) -> Result<()> {
        let id = match node.into().0 {
            Reference::Id(id) => Some(id).filter(|&id| self.contains(id)),
            Reference::Name(name) => self.find(&name),
        };
        let Some(id) = id else { return Ok(()) };
        self.check_outside_model(id, "despawned; set `visible` to false")?;
        self.check_answer_on_subtree(id, "despawn")?;
        self.remove(id);
        Ok(())
    }

    /// Adds a node with no keys at the top of the tree. The caller has reserved its slot.
    pub(super) fn insert(&mut self, pose: Pose) -> NodeId {
        let id = self.nodes.insert(pose, self.now());
        self.edit(id);
        id
    }

    /// Inserts a node whose position logic reads as zero, wherever the world's origin has been moved to.
    pub(super) fn insert_at_zero(&mut self) -> NodeId {
        self.insert(Pose { position: Vec3::ZERO - self.summary.origin, ..Pose::IDENTITY })
    }

    /// Refuses a node that is inside a model. `action` finishes the sentence "so it cannot be …".
    pub(super) fn check_outside_model(&self, id: NodeId, action: &str) -> Result<()> {
        let state = &self.nodes[id].state;
        if state.in_model.is_some() {
            return Err(Error::bad_value(format!("{} is inside a model, so it cannot be {action}", describe(state))));
        }
        Ok(())
    }

    /// Finds a parent, and checks that the node may move under it. `None` is the top of the tree.
    pub(super) fn checked_parent(&self, id: NodeId, parent: Option<&NodeRef>) -> Result<Option<NodeId>> {
        self.check_outside_model(id, "given another parent")?;
        let Some(parent) = parent else { return Ok(None) };
        let parent = self.resolve(parent)?;
        let entry = &self.nodes[id];
        let mut subtree_height = 0;
        for descendant in self.subtree(id) {
            if descendant == parent {
                let cause = format!("{} would be its own ancestor: the parents form a cycle", describe(&entry.state));
                return Err(Error::new(ErrorKind::ParentCycle, cause));
            }
            subtree_height = subtree_height.max(self.nodes[descendant].depth() - entry.depth());
        }
        check_depth(self.nodes[parent].depth() + 1 + subtree_height)?;
        Ok(Some(parent))
    }

    /// Attaches a node to a checked parent, and keeps the `position` that logic reads. The stored position changes
    /// if the world's origin has been moved, since that is taken off the positions of top-level nodes alone.
    pub(super) fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) {
        let origin_before = self.origin_of(id);
        self.attach(id, parent);
        let origin_after = self.origin_of(id);
        self.nodes[id].pose.position += origin_before - origin_after;
    }

    /// Links a node under a checked parent. Its space changes, so its pose jumps at the tick and does not blend.
    pub(super) fn attach(&mut self, id: NodeId, parent: Option<NodeId>) {
        if parent == self.nodes[id].state.parent {
            return;
        }
        self.detach(id);
        self.jump(id, PoseParts::ALL);
        self.edit(id).parent = parent;
        let mut depth = 0;
        if let Some(parent) = parent {
            self.nodes[id].index_in_parent = self.nodes.children(parent).len() as u32;
            self.nodes.children_mut(parent).push(id);
            depth = self.nodes[parent].depth() + 1;
        }
        let old_depth = self.nodes[id].depth();
        for descendant in self.subtree(id) {
            let entry = &mut self.nodes[descendant];
            entry.set_depth(entry.depth() - old_depth + depth);
            self.summary.drawing.tree_depth = self.summary.drawing.tree_depth.max(entry.depth());
        }
        if parent.is_some_and(|parent| self.nodes[parent].state.may_be_mirrored) {
            self.allow_mirroring(id);
        }
    }

    /// Notes that the node, and so all under it, may be drawn with a negative scale from now on.
    pub(super) fn allow_mirroring(&mut self, id: NodeId) {
        if !self.nodes[id].state.may_be_mirrored {
            for descendant in self.subtree_where(id, |entry| !entry.state.may_be_mirrored) {
                self.edit(descendant).may_be_mirrored = true;
            }
        }
    }

    /// Takes a node out of its parent's list of children.
    fn detach(&mut self, id: NodeId) {
        let Some(parent) = self.nodes[id].state.parent else { return };
        let index = self.nodes[id].index_in_parent;
        self.pending.detached.push((id, parent));
        let siblings = self.nodes.children_mut(parent);
        siblings.swap_remove(index as usize);
        if let Some(&moved) = siblings.get(index as usize) {
            self.nodes[moved].index_in_parent = index;
        }
    }

    /// Despawns a living node and all under it.
    pub(super) fn remove(&mut self, id: NodeId) {
        self.detach(id);
        for descendant in self.subtree(id) {
            self.nodes[descendant].despawned = true;
            self.usage -= usage_of(&self.nodes[descendant].state);
            self.remove_components(descendant);
            self.invalidate_bounds(descendant);
            self.pending.despawned.push(descendant);
        }
    }

    /// Returns the node and all under it, parents first.
    pub(super) fn subtree(&self, id: NodeId) -> Vec<NodeId> {
        self.subtree_where(id, |_| true)
    }

    /// Returns the node and its descendants, parents first. A child that is not wanted is left out with its subtree.
    pub(super) fn subtree_where(&self, id: NodeId, is_wanted: impl Fn(&Entry) -> bool) -> Vec<NodeId> {
        let mut found = vec![id];
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            found.extend(self.nodes.children(parent).iter().filter(|&&child| is_wanted(&self.nodes[child])));
            next += 1;
        }
        found
    }
}

/// Refuses a node that would have more ancestors than the limit allows.
pub(super) fn check_depth(depth: u32) -> Result<()> {
    limits::check(depth as usize, limits::DEPTH as usize, "levels of parents")
}
