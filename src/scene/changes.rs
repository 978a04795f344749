//! The one value that passes from logic to drawing.

use std::ops::Range;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use super::{Movement, NodeId, NodeState, PackedPose, Slot, Surface, SurfaceId, Surroundings};

/// All that a tick changed. Movements, and the continuous values in the rest, play on the way to
/// the tick; everything else applies when the picture reaches it.
#[derive(Debug, Default)]
pub struct Changes {
    pub tick: u64,
    pub time: Duration,
    pub movements: Movements,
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

/// Movements by runs of neighbouring slots, so that taking in a crowd is one copy.
#[derive(Debug, Default)]
pub struct Movements {
    pub runs: Vec<Range<Slot>>,
    /// One for each slot of `runs`.
    pub list: Vec<Movement>,
    /// Where `list` goes to be used again. Fresh pages would cost a large tick more than its work does.
    pub home: Option<SyncSender<Vec<Movement>>>,
}

impl Movements {
    pub fn add_slot(&mut self, slot: Slot) {
        match self.runs.last_mut() {
            Some(run) if run.end == slot => run.end += 1,
            _ => self.runs.push(slot..slot + 1),
        }
    }
}

impl Drop for Movements {
    fn drop(&mut self) {
        self.list.clear();
        self.home.take().map(|home| home.try_send(std::mem::take(&mut self.list)));
    }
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
