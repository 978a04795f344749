//! The one value that passes from logic to drawing.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec4;

use super::{
    AnsweredNode, EnvironmentState, MaterialInstance, Movement, NodeState, Orbit, Recycled, Restyle, RunSettings,
    Scrolls, Summary,
};
use crate::id::{AssetId, MaterialId, NodeId, Slot};
use crate::weight::weigh_fields;

/// All that one tick changed, or one answer between ticks. A [`Simulation`](crate::Simulation) makes it, and a
/// [`Playback`](crate::Playback) takes it, on the same thread or on another.
// Movements, and the continuous values in the rest, play on the way to the tick. Everything else
// applies when the picture reaches it.
#[derive(Debug)]
pub struct Changes {
    /// The world that made the tick.
    pub(crate) world: AssetId,
    /// The number of the tick. An answer has that of the newest tick that was made before it.
    pub(crate) tick: u64,
    pub(crate) time: Duration,
    /// Whether nothing blends on the way to the tick.
    pub(crate) is_cut: bool,
    /// The nodes that an answer spawned or set, parents first. It is `None` for a tick. Of the lists below, an answer has
    /// only `despawned`.
    pub(crate) answer: Option<Vec<AnsweredNode>>,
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
    pub(crate) settings: RunSettings,
    pub(crate) replayed: Option<Replayed>,
    pub(crate) summary: Summary,
}

weigh_fields!(Changes {
    heap: [answer, replayed, movements, waypoints, jumps, teleports, styles, nodes, despawned, materials, environment],
    inline: [world, tick, time, is_cut, settings, summary]
});

impl Changes {
    /// Makes a tick that changes nothing.
    pub(crate) fn empty(world: AssetId, tick: u64, time: Duration) -> Self {
        Self {
            world,
            tick,
            time,
            is_cut: false,
            answer: None,
            movements: Movements::default(),
            waypoints: Vec::new(),
            jumps: Movements::default(),
            teleports: Vec::new(),
            styles: Recycled::default(),
            nodes: Vec::new(),
            despawned: Vec::new(),
            materials: Vec::new(),
            environment: None,
            settings: RunSettings::default(),
            replayed: None,
            summary: Summary::default(),
        }
    }

    /// Returns whether this is an answer that changes nothing, which a playback need not keep.
    pub(crate) fn is_empty_answer(&self) -> bool {
        let has_no_nodes = self.answer.as_ref().is_some_and(Vec::is_empty) && self.despawned.is_empty();
        has_no_nodes && self.settings == RunSettings::default() && self.replayed.is_none()
    }

    /// Returns the tick's world time, or the time that was displayed when the answer was asked for.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Returns the number of movements, jumps, nodes, materials and styles in the tick, as a rough measure of its size.
    pub(crate) fn count(&self) -> usize {
        self.movements.list.len() + self.jumps.list.len() + self.nodes.len() + self.materials.len() + self.styles.len()
    }
}

/// What an input file says that the mouse did on the way to a tick, or before an answer.
#[derive(Clone, Debug)]
pub struct Replayed {
    pub hovered: Option<NodeId>,
    pub scrolls: Scrolls,
    /// The camera's orbit just before the tick's time, and at it. They differ if the tick cuts or teleports the camera.
    pub orbits: [Orbit; 2],
}

weigh_fields!(Replayed { heap: [scrolls], inline: [hovered, orbits] });

/// Movements that are listed by runs of neighbouring slots, so that a crowd's can be copied in one piece.
#[derive(Debug, Default)]
pub struct Movements {
    pub runs: Vec<Range<Slot>>,
    /// The list has one movement for each slot of `runs`, in order.
    pub list: Arc<Recycled<Movement>>,
}

weigh_fields!(Movements { heap: [runs, list] });

impl Movements {
    /// Makes a list of one slot's movement.
    pub fn of_one(slot: Slot, movement: Movement) -> Self {
        let mut movements = Self { runs: Vec::new(), list: Arc::new(Recycled::new(vec![movement], None)) };
        movements.add_slot(slot);
        movements
    }

    /// Adds the slot of the next movement in the list.
    pub fn add_slot(&mut self, slot: Slot) {
        match self.runs.last_mut() {
            Some(run) if run.end == slot => run.end += 1,
            _ => self.runs.push(slot..slot + 1),
        }
    }
}
