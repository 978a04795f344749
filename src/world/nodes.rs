//! What the world keeps of each node, by its handle.

use std::ops::{Index, IndexMut};
use std::time::Duration;

use rustc_hash::FxHashMap;
use slotmap::{DefaultKey, SlotMap};

use crate::id::{MaterialId, NodeId};
use crate::keys::{Motion, Shape};
use crate::scene::{NodeState, Pose};

/// One node as the world holds it. The playback gets a copy of `state`, and gets the pose as movements.
///
/// A tick in which many nodes move takes as long as reading their entries does, so what few nodes have is kept elsewhere.
pub(super) struct Entry {
    pub state: NodeState,
    /// The pose in the parent's space, as this tick has left it so far.
    pub pose: Pose,
    /// The node's index among its parent's children.
    pub index_in_parent: u32,
    depth: u16,
    pub motion: Motion,
    pub shape: Option<Shape>,
    pub material: Option<MaterialId>,
    // The next three indices are never reset, which saves a second pass over the nodes at the end of each tick.
    // So an index is valid only if the item that it points to names this node.
    /// The index of the node's step in `Pending::steps`.
    pub step_index: u32,
    /// The index of the node's behaviour in the list that `Behaviours` holds.
    pub behaviour_index: u32,
    /// The index of the node's change of style in the list that `Styles` holds for this tick.
    pub restyle_index: u32,
    /// Whether the node is in `Pending::edited`.
    pub edited: bool,
    /// Whether the node was spawned in this tick.
    pub just_spawned: bool,
    /// Whether the node was despawned in this tick. It keeps its slot until the tick ends, since it is still drawn.
    pub despawned: bool,
}

impl Entry {
    /// Makes a top-level node with no keys, which is spawned at `time`.
    fn new(id: NodeId, pose: Pose, time: Duration) -> Self {
        Self {
            state: NodeState::new(id, pose, time),
            pose,
            index_in_parent: 0,
            depth: 0,
            motion: Motion::Linear,
            shape: None,
            material: None,
            step_index: 0,
            behaviour_index: 0,
            restyle_index: 0,
            edited: false,
            just_spawned: true,
            despawned: false,
        }
    }

    /// Returns the number of ancestors.
    pub fn depth(&self) -> u32 {
        self.depth.into()
    }

    /// Sets the number of ancestors, which is at most `limits::DEPTH`.
    pub fn set_depth(&mut self, depth: u32) {
        self.depth = depth as u16;
    }
}

/// All the nodes. This wrapper keeps the slot map's key type out of the public `NodeId`.
#[derive(Default)]
pub(super) struct Nodes {
    entries: SlotMap<DefaultKey, Entry>,
    /// The children of each node that has had any.
    children: FxHashMap<NodeId, Vec<NodeId>>,
    /// The world time at which each slot's last node leaves the picture. The list ends at the last slot that has been freed.
    freed_at: Vec<Duration>,
    /// The stand-ins that fill the free slots which answers have passed over.
    passed_over: Vec<NodeId>,
}

impl Nodes {
    /// Returns the number of slots in use, which includes the nodes that this tick has despawned.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, id: NodeId) -> Option<&Entry> {
        self.entries.get(id.0)
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        self.children.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn children_mut(&mut self, id: NodeId) -> &mut Vec<NodeId> {
        self.children.entry(id).or_default()
    }

    /// Returns the nodes that have not been despawned.
    pub fn living(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().filter(|entry| !entry.despawned)
    }

    /// Adds a top-level node with no keys, in a slot that is empty in the picture at `time`.
    ///
    /// Every free slot is empty by the next tick's time. An answer shows sooner than that, so it passes over the slots of
    /// nodes that the tick ahead has despawned.
    pub fn insert(&mut self, pose: Pose, time: Duration) -> NodeId {
        loop {
            let id = NodeId(self.entries.insert_with_key(|key| Entry::new(NodeId(key), pose, time)));
            if self.freed_at.get(id.slot() as usize).is_none_or(|&freed_at| freed_at <= time) {
                return id;
            }
            self[id].despawned = true;
            self.passed_over.push(id);
        }
    }

    /// Frees the slots that answers have passed over.
    pub fn release_passed_over(&mut self) {
        for id in self.passed_over.drain(..).rev() {
            self.entries.remove(id.0);
        }
    }

    /// Frees the slot of a node that leaves the picture at `time`.
    pub fn remove(&mut self, id: NodeId, time: Duration) -> Option<Entry> {
        let slot = id.slot() as usize;
        self.freed_at.resize(self.freed_at.len().max(slot + 1), Duration::ZERO);
        self.freed_at[slot] = self.freed_at[slot].max(time);
        self.children.remove(&id);
        self.entries.remove(id.0)
    }
}

impl Index<NodeId> for Nodes {
    type Output = Entry;

    fn index(&self, id: NodeId) -> &Entry {
        &self.entries[id.0]
    }
}

impl IndexMut<NodeId> for Nodes {
    fn index_mut(&mut self, id: NodeId) -> &mut Entry {
        &mut self.entries[id.0]
    }
}
