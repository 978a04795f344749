//! The one value that passes from logic to drawing.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec4;

use super::{EnvironmentState, MaterialInstance, Movement, NodeState, Orbit, Recycled, Restyle, Summary};
use crate::id::{AssetId, MaterialId, NodeId, Slot};
use crate::keys::Render;
use crate::weight::weigh_fields;

/// All that one tick changed. A [`Simulation`](crate::Simulation) makes it, and a
/// [`Playback`](crate::Playback) takes it, on the same thread or on another.
// Movements, and the continuous values in the rest, play on the way to the tick. Everything else
// applies when the picture reaches it.
#[derive(Debug)]
pub struct Changes {
    /// The world that made the tick.
    pub(crate) world: AssetId,
    pub(crate) tick: u64,
    pub(crate) time: Duration,
    pub(crate) movements: Movements,
    /// The waypoints of the movements that have a `via`.
    pub(crate) waypoints: Vec<Vec4>,
    /// The poses that apply at once at the tick: those of spawns, teleports, reparents, stepped nodes and scales that
    /// change sign.
    pub(crate) jumps: Movements,
    /// The slots whose jump breaks a trail.
    pub(crate) teleports: Vec<Slot>,
    pub(crate) styles: Recycled<Restyle>,
    /// The nodes that are new, or that changed in more than pose and style.
    pub(crate) nodes: Vec<NodeState>,
    pub(crate) despawned: Vec<NodeId>,
    /// The materials that are new or changed, in order of their ids.
    pub(crate) materials: Vec<(MaterialId, MaterialInstance)>,
    pub(crate) environment: Option<EnvironmentState>,
    /// The scene file's `[render]` keys, which come with tick 0.
    pub(crate) render: Option<Render>,
    pub(crate) replayed: Option<Replayed>,
    pub(crate) summary: Summary,
}

weigh_fields!(Changes {
    heap: [movements, waypoints, jumps, teleports, styles, nodes, despawned, materials, environment],
    inline: [world, tick, time, render, replayed, summary]
});

impl Changes {
    /// Returns the tick's world time.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Returns the number of movements, jumps, nodes, materials and styles in the tick, as a rough measure of its size.
    pub(crate) fn count(&self) -> usize {
        self.movements.list.len() + self.jumps.list.len() + self.nodes.len() + self.materials.len() + self.styles.len()
    }
}

/// What an input file says that the mouse did on the way to a tick.
#[derive(Clone, Copy, Debug)]
pub struct Replayed {
    pub hovered: Option<NodeId>,
    /// The camera's orbit at the tick's time.
    pub orbit: Orbit,
}

/// Movements that are listed by runs of neighbouring slots, so that a crowd's can be copied in one piece.
#[derive(Debug, Default)]
pub struct Movements {
    pub runs: Vec<Range<Slot>>,
    /// The list has one movement for each slot of `runs`, in order.
    pub list: Arc<Recycled<Movement>>,
}

weigh_fields!(Movements { heap: [runs, list] });

impl Movements {
    /// Adds the slot of the next movement in the list.
    pub fn add_slot(&mut self, slot: Slot) {
        match self.runs.last_mut() {
            Some(run) if run.end == slot => run.end += 1,
            _ => self.runs.push(slot..slot + 1),
        }
    }
}
