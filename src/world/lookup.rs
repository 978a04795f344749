//! Finding nodes by name or handle, and reading what they are now.

use glam::{Affine3A, Vec3};

use super::{Entry, World};
use crate::id::NodeId;
use crate::keys::{NodeRef, Reference};
use crate::scene::{NodeState, Pose, Posed};
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result, limits};

impl World {
    /// Returns the node with this name. `knight/hand` is the first node `hand` inside the model `knight`.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let names = &self.components.names;
        if let Some(id) = names.get(name) {
            return Some(id);
        }
        // A model's root may be a table's object, whose name has a `/` of its own. So every `/` is tried as the split,
        // up to the length that a root's name can have.
        let longest_root = 2 * limits::NAME_BYTES + 1;
        let mut slashes = name.match_indices('/').map(|(at, _)| at).take_while(|&at| at <= longest_root);
        slashes.find_map(|at| {
            let rig = self.nodes[names.get(&name[..at])?].state.rig()?;
            rig.model.find(&name[at + 1..]).map(|index| rig.nodes[index])
        })
    }

    /// Returns whether the node is still in the world.
    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.get(node).is_some_and(|entry| !entry.despawned)
    }

    /// Returns every node in the world, those inside models included, in no set order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.living().map(|entry| entry.state.id)
    }

    /// Returns the nodes right under a node, in no set order.
    pub fn children(&self, node: impl Into<NodeRef>) -> Result<Vec<NodeId>> {
        Ok(self.nodes.children(self.entry(node)?.state.id).to_vec())
    }

    /// Returns the node's name, if it has one. Inside a model it is the name in the model's file.
    pub fn name(&self, node: impl Into<NodeRef>) -> Result<Option<&str>> {
        Ok(self.entry(node)?.state.name.as_deref())
    }

    /// Returns the node's parent, unless it is at the top.
    pub fn parent(&self, node: impl Into<NodeRef>) -> Result<Option<NodeId>> {
        Ok(self.entry(node)?.state.parent)
    }

    /// Returns the node's pose in its parent's space.
    pub fn pose(&self, node: impl Into<NodeRef>) -> Result<Pose> {
        let state = &self.entry(node)?.state;
        let pose = self.posed(None).local_pose(state);
        Ok(Pose { position: pose.position + self.origin_of(state.id), ..pose })
    }

    /// Returns the position of the node's origin in the world.
    pub fn world_position(&self, node: impl Into<NodeRef>) -> Result<Vec3> {
        let id = self.resolve(&node.into())?;
        Ok(Vec3::from(self.world_from_node(id).translation) + self.summary.origin)
    }

    /// Returns the node's own `visible` key, whatever its ancestors' keys are. A table's object is visible only while
    /// it has rows.
    pub fn is_visible(&self, node: impl Into<NodeRef>) -> Result<bool> {
        Ok(self.entry(node)?.state.is_visible_at(self.clock.time))
    }

    /// Returns the living node that a name or a handle stands for.
    pub(crate) fn resolve(&self, node: &NodeRef) -> Result<NodeId> {
        match &node.0 {
            Reference::Id(id) if self.contains(*id) => Ok(*id),
            Reference::Id(_) => Err(Error::new(ErrorKind::Despawned, "the node was despawned")),
            Reference::Name(name) => self.find(name).ok_or_else(|| self.unknown_node(name)),
        }
    }

    pub(crate) fn world_from_node(&self, id: NodeId) -> Affine3A {
        self.posed(None).world_from_node(&self.nodes[id].state)
    }

    pub(super) fn entry(&self, node: impl Into<NodeRef>) -> Result<&Entry> {
        Ok(&self.nodes[self.resolve(&node.into())?])
    }

    /// Returns the node itself, then its parent, and so on up to the top of the tree.
    pub(super) fn lineage(&self, id: NodeId) -> impl Iterator<Item = &Entry> {
        std::iter::successors(Some(&self.nodes[id]), |entry| entry.state.parent.map(|parent| &self.nodes[parent]))
    }

    /// Makes the error for a name that no node has, with the likeliest name that was meant.
    pub(super) fn unknown_node(&self, name: &str) -> Error {
        let names = &self.components.names;
        let (root_name, inner_name) = name.split_once('/').unwrap_or((name, ""));
        match names.get(root_name) {
            Some(root) if self.components.groups.contains(root) => Error::unknown("node", name, names.all()),
            Some(root) => unknown_inside_model(&self.nodes[root].state, root_name, inner_name),
            None => {
                let unknown = Error::unknown("node", root_name, names.all());
                // The user may have given an object's id without the name of its group.
                let ends_in_name = |full: &&str| full.split_once('/').is_some_and(|(_, own)| own == name);
                let Some(full) = names.all().filter(ends_in_name).min() else { return unknown };
                unknown.reworded(printable(format_args!("unknown node `{name}`; did you mean `{full}`?")))
            }
        }
    }
}

fn unknown_inside_model(root: &NodeState, root_name: &str, inner_name: &str) -> Error {
    let model_nodes = root.rig().into_iter().flat_map(|rig| &rig.model.nodes);
    let inner_names = Vec::from_iter(model_nodes.filter_map(|node| node.name.as_deref()));
    let full_names = Vec::from_iter(inner_names.iter().map(|inner| format!("{root_name}/{inner}")));
    let unknown = Error::unknown("node", &format!("{root_name}/{inner_name}"), full_names.iter().map(String::as_str));
    if inner_names.is_empty() {
        return unknown;
    }
    Error::new(unknown.kind(), format!("{unknown} (the model has {:.2000})", printable(inner_names.join(", "))))
}

/// Returns how a message refers to a node: by its name if it has one.
pub(super) fn describe(state: &NodeState) -> String {
    state.name.as_ref().map_or_else(|| "the node".to_owned(), |name| format!("`{}`", printable(name)))
}
