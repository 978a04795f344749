//! The one value that passes from logic to drawing.

use std::time::Duration;

use super::{Movement, NodeId, NodeState, PackedPose, Slot, Surface, SurfaceId, Surroundings};

/// All that a tick changed. Movements, and the continuous values in the rest, play on the way to
/// the tick; everything else applies when the picture reaches it.
#[derive(Debug, Default)]
pub struct Changes {
    pub tick: u64,
    pub time: Duration,
    pub movements: Vec<(Slot, Movement)>,
    /// Poses reached by a jump: spawns, teleports, reparents and stepped nodes.
    pub landings: Vec<(Slot, PackedPose)>,
    /// Nodes that are new or changed in more than pose.
    pub nodes: Vec<NodeState>,
    pub despawned: Vec<NodeId>,
    /// In rising order.
    pub surfaces: Vec<(SurfaceId, Surface)>,
    pub surroundings: Option<Surroundings>,
    pub summary: Summary,
}

/// Facts about the whole world, which every tick repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub camera: Option<NodeId>,
    /// Whether any tick so far had something to draw. The first such settles sun and framing.
    pub opened: bool,
    pub default_sun: bool,
    /// The most ancestors that any node has had.
    pub depth: u32,
    /// Whether any scale has been, or could be animated to be, negative.
    pub mirrors: bool,
}
