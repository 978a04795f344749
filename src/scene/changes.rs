//! The one value that passes from logic to drawing.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use glam::{Vec3, Vec4};

use super::{
    Calendar, EnvironmentState, Followed, MaterialInstance, Movement, Nanos, NodeState, Orbit, Restyle, Sphere, Style,
};
use crate::id::{AssetId, MaterialId, NodeId, Slot};
use crate::keys::Render;
use crate::weight::{Weigh, Weigher, weigh_fields};

/// All that one tick changed. A [`Simulation`](crate::Simulation) makes it, and a
/// [`Playback`](crate::Playback) takes it, on the same thread or on another.
// Movements, and the continuous values in the rest, play on the way to the tick. Everything else
// applies when the picture reaches it.
#[derive(Debug)]
pub struct Changes {
    /// Which world made it.
    pub(crate) world: AssetId,
    pub(crate) tick: u64,
    pub(crate) time: Duration,
    pub(crate) movements: Movements,
    /// Of the movements that have a `via`.
    pub(crate) waypoints: Vec<Vec4>,
    /// Poses reached by a jump: spawns, teleports, reparents and stepped nodes.
    pub(crate) jumps: Movements,
    /// Those of the jumps that break a trail.
    pub(crate) teleports: Vec<Slot>,
    pub(crate) styles: Recycled<Restyle>,
    /// Nodes that are new or changed in more than pose and style.
    pub(crate) nodes: Vec<NodeState>,
    pub(crate) despawned: Vec<NodeId>,
    /// In rising order.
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
    /// The tick's world time.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// How many things it changes.
    pub(crate) fn count(&self) -> usize {
        self.movements.list.len() + self.jumps.list.len() + self.nodes.len() + self.materials.len() + self.styles.len()
    }
}

/// What the mouse did on the way to a tick, by an input file.
#[derive(Clone, Copy, Debug)]
pub struct Replayed {
    pub hovered: Option<NodeId>,
    /// At the tick's time.
    pub orbit: Orbit,
}

/// Movements by runs of neighbouring slots, so that a crowd is taken in whole.
#[derive(Debug, Default)]
pub struct Movements {
    pub runs: Vec<Range<Slot>>,
    /// One for each slot of `runs`.
    pub list: Arc<Recycled<Movement>>,
}

weigh_fields!(Movements { heap: [runs, list] });

impl Movements {
    pub fn add_slot(&mut self, slot: Slot) {
        match self.runs.last_mut() {
            Some(run) if run.end == slot => run.end += 1,
            _ => self.runs.push(slot..slot + 1),
        }
    }
}

/// A list whose memory goes back to the world. Fresh pages would cost a large tick more than its work does.
#[derive(Debug)]
pub struct Recycled<T> {
    list: Vec<T>,
    recycler: Option<SyncSender<Vec<T>>>,
}

impl<T> Recycled<T> {
    pub fn new(list: Vec<T>, recycler: Option<SyncSender<Vec<T>>>) -> Self {
        Self { list, recycler }
    }
}

impl<T> Default for Recycled<T> {
    fn default() -> Self {
        Self::new(Vec::new(), None)
    }
}

impl<T> Drop for Recycled<T> {
    fn drop(&mut self) {
        self.list.clear();
        if let Some(recycler) = self.recycler.as_ref().filter(|_| self.list.capacity() > 0) {
            // The world may have a spare list already, or be gone.
            _ = recycler.try_send(std::mem::take(&mut self.list));
        }
    }
}

impl<T: Weigh> Weigh for Recycled<T> {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        self.list.weigh(weigher);
    }
}

impl<T> Deref for Recycled<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.list
    }
}

impl<T> DerefMut for Recycled<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.list
    }
}

/// Facts about the whole world, which every tick repeats.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub camera: Option<NodeId>,
    /// When the view last jumped: by a cut, or by a teleport of the camera.
    pub last_cut: Duration,
    /// Whether any tick so far had something to draw. The first such settles sun and framing.
    pub has_drawn: bool,
    pub default_sun: bool,
    /// The most ancestors that any node has had.
    pub depth: u32,
    /// Of the smallest and the largest mesh so far, each as it was spawned.
    pub radii: Option<(f32, f32)>,
    /// Whether the scene is one model, so that there is never anything else to see.
    pub is_model: bool,
    /// Whether a feed or a script may move things beyond `subject`.
    pub has_logic: bool,
    /// What there is to frame, if the first tick with anything to draw had no camera or was one model.
    pub subject: Option<Sphere>,
    /// What is framed in place of `subject`, once a feed has moved something out of that.
    pub widened: Option<Sphere>,
    /// Whether any node has had a `hover`.
    pub has_hovers: bool,
    /// Whether logic has made this tick the last.
    pub has_quit: bool,
    /// Whether nothing but time will change the picture, so that no later tick is made or needed.
    pub is_final: bool,
    /// Taken off every position in the world, in a scene that lies far from zero.
    pub origin: Vec3,
    pub tables: Option<TableTimes>,
    pub followed: Option<Followed>,
    pub features: Features,
    /// In points. No outline is wider, and it is zero while there is none.
    pub widest_outline: f32,
}

/// Of all the tables that a world has had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TableTimes {
    pub calendar: Calendar,
    /// The world time of the latest row.
    pub end: Duration,
    /// From one row to the next, most often.
    pub step: Nanos,
    pub shows_clock: bool,
}

/// What a world has used so far, of the things that need pipelines of their own. Others pay nothing for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Tints, glows, flashes or outlines.
    pub styles: bool,
    /// Tints that do not cover every pixel.
    pub fades: bool,
    pub outlines: bool,
    /// Lines or trails.
    pub strokes: bool,
    pub particles: bool,
    /// A model's lines or points.
    pub wires: bool,
}

impl Features {
    pub fn add_style(&mut self, style: &Style) {
        self.styles = true;
        self.fades |= style.shade.fades();
        self.outlines |= style.outline_width > 0.0;
    }

    /// Those that are in both.
    pub fn and(self, other: Self) -> Self {
        Self {
            styles: self.styles && other.styles,
            fades: self.fades && other.fades,
            outlines: self.outlines && other.outlines,
            strokes: self.strokes && other.strokes,
            particles: self.particles && other.particles,
            wires: self.wires && other.wires,
        }
    }
}
