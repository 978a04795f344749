//! What a tick has touched so far.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::id::NodeId;
use crate::keys::Motion;
use crate::scene::{EnvironmentState, Movement};

/// Nodes at rest are in none of these lists.
#[derive(Default)]
pub(super) struct Pending {
    pub steps: Vec<Step>,
    /// One for each step. Its end is where the node is seen to arrive, before any jump.
    pub movements: Vec<Movement>,
    /// The points that a step passes through.
    pub vias: BTreeMap<NodeId, Vec<Vec3>>,
    pub via_points: usize,
    pub edited: Vec<NodeId>,
    /// Nodes that left a parent, with that parent. They are still drawn under it on the way to the tick.
    pub detached: Vec<(NodeId, NodeId)>,
    pub despawned: Vec<NodeId>,
    pub environment: Option<EnvironmentState>,
}

/// A node's way to this tick so far, apart from its `Movement`.
pub(super) struct Step {
    pub id: NodeId,
    pub motion: Motion,
    /// Position, rotation and scale. Once one has jumped, later writes move only where it lands.
    pub jumped: [bool; 3],
    /// Whether its position or rotation ends elsewhere than it starts, and whether its scale changes sign.
    pub has_moved: bool,
    pub may_flip: bool,
}

/// How a curved node's position changed in one tick.
pub(super) struct Displacement {
    pub tick: u64,
    pub offset: Vec3,
    pub bend: Vec3,
}
