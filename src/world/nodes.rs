//! What the world keeps of each node, by its handle.

use std::ops::{Index, IndexMut};

use slotmap::{DefaultKey, SlotMap};

use crate::id::{MaterialId, NodeId};
use crate::keys::{Motion, Shape};
use crate::scene::{NodeState, Pose};

pub(super) struct Entry {
    pub state: NodeState,
    pub pose: Pose,
    pub children: Vec<NodeId>,
    pub place_in_parent: u32,
    pub depth: u32,
    pub motion: Motion,
    pub shape: Option<Shape>,
    pub material: Option<MaterialId>,
    /// Its index in `Pending::steps`, if the step there is its own. Nothing resets it, which saves
    /// the end of a tick a second pass over the nodes.
    pub step: u32,
    /// Likewise in `World::behaviours`.
    pub behaviour: u32,
    /// And in `Styles::changed`.
    pub restyle: u32,
    pub edited: bool,
    pub just_spawned: bool,
    /// It keeps its slot to the end of the tick, since it is drawn on the way there.
    pub despawned: bool,
}

/// Keeps the slot map's own key type out of the public handle.
#[derive(Default)]
pub(super) struct Nodes(SlotMap<DefaultKey, Entry>);

impl Nodes {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, id: NodeId) -> Option<&Entry> {
        self.0.get(id.0)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values()
    }

    pub fn insert(&mut self, entry: impl FnOnce(NodeId) -> Entry) -> NodeId {
        NodeId(self.0.insert_with_key(|key| entry(NodeId(key))))
    }

    pub fn remove(&mut self, id: NodeId) -> Option<Entry> {
        self.0.remove(id.0)
    }
}

impl Index<NodeId> for Nodes {
    type Output = Entry;

    fn index(&self, id: NodeId) -> &Entry {
        &self.0[id.0]
    }
}

impl IndexMut<NodeId> for Nodes {
    fn index_mut(&mut self, id: NodeId) -> &mut Entry {
        &mut self.0[id.0]
    }
}
