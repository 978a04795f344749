//! What a tick has touched so far. The end of the tick turns this into its `Changes`.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use glam::Vec3;

use super::steps::PoseParts;
use crate::id::NodeId;
use crate::keys::Motion;
use crate::scene::{EnvironmentState, Movement, Recycled, RunSettings};

/// The changes of the current tick. A node that the tick has not touched costs it nothing here.
#[derive(Default)]
pub(super) struct Pending {
    pub steps: Vec<Step>,
    /// The movement of each step, at the same index. A movement ends where the node is seen to arrive, before any jump.
    pub movements: Vec<Movement>,
    pub movement_recycler: Recycler<Movement>,
    /// The points that a node's step passes through.
    pub waypoints: BTreeMap<NodeId, Vec<Vec3>>,
    /// The nodes whose `NodeState` has changed.
    pub edited: Vec<NodeId>,
    /// The nodes that left a parent, each with that parent. They are still drawn under it on the way to the tick.
    pub detached: Vec<(NodeId, NodeId)>,
    pub despawned: Vec<NodeId>,
    pub environment: Option<EnvironmentState>,
    pub settings: RunSettings,
    /// Whether logic has asked that nothing blend.
    pub is_cut: bool,
    /// How each node with curved motion last moved. This outlasts the tick, since the next one continues the curve.
    pub last_displacements: HashMap<NodeId, Displacement>,
}

/// A step is the change of one node's pose within one tick. This is what the world knows of it besides its `Movement`.
pub(super) struct Step {
    pub id: NodeId,
    pub motion: Motion,
    /// The parts of the pose that have jumped. Later writes to such a part move only where it lands.
    pub jumped: PoseParts,
    /// Whether the position or the rotation ends elsewhere than it starts.
    pub has_moved: bool,
    /// Whether the scale changes sign along any axis.
    pub flips: bool,
}

/// How the position of a node with curved motion changed in one tick.
pub(super) struct Displacement {
    pub tick: u64,
    pub offset: Vec3,
    /// How much `offset` differs from that of the tick before.
    pub bend: Vec3,
}

/// Lends lists to the playback and gets their memory back, so that a steady tick allocates nothing large.
pub(super) struct Recycler<T> {
    sender: SyncSender<Vec<T>>,
    receiver: Receiver<Vec<T>>,
}

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        let (sender, receiver) = sync_channel(1);
        Self { sender, receiver }
    }
}

impl<T> Recycler<T> {
    /// Returns an empty list, with the memory of an earlier one if that has come back.
    pub fn spare_list(&self) -> Vec<T> {
        self.receiver.try_recv().unwrap_or_default()
    }

    /// Wraps a list so that its memory comes back when its last holder drops it.
    pub fn lend(&self, list: Vec<T>) -> Recycled<T> {
        Recycled::new(list, Some(self.sender.clone()))
    }
}
