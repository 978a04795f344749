//! The drawing side's copy of the scene, which is built from `Changes` alone and can be posed at any moment.

mod answers;
mod change_log;
mod components;
mod displayed;
mod history;
mod labels;
mod movements;
mod paths;
mod pointing;
mod rings;
mod sight;
mod sounds;
mod styles;
#[cfg(test)]
pub mod tests;
mod ticks;
mod tracks;
mod version;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::Vec4;

use self::answers::Answers;
use self::change_log::ChangeLog;
pub use self::displayed::Displayed;
use self::history::History;
use self::movements::PagedMovements;
use self::paths::Paths;
pub use self::pointing::in_points;
pub use self::rings::{PathPoint, Ring};
use self::styles::Styles;
use self::tracks::Tracks;
pub use self::version::Version;
use crate::Result;
use crate::id::{AssetId, NodeId, Slot};
use crate::scene::{
    Atmosphere, CameraPose, Changes, DecalState, Factors, Features, Figure, Focus, Interpolated, Lens, LightState,
    MaterialInstance, Moment, NodeState, Orbit, PanelLook, Panorama, Posed, RunSettings, Scrolls, SpatialIndex, Sphere,
    Summary, WaterBody,
};
use crate::weight::weigh_fields;

/// A material as of the last tick reached, and the factors that the next tick takes it to.
#[derive(Clone, Debug)]
pub struct InterpolatedMaterial {
    pub from: MaterialInstance,
    pub to: Factors,
}

weigh_fields!(InterpolatedMaterial { heap: [from], inline: [to] });

/// The scene as it is displayed. It takes a simulation's ticks, and shows any moment between them.
///
/// Give it each tick's [`Changes`] until its [`horizon`](Self::horizon) is at or past the time to
/// show, then [`advance_to`](Self::advance_to) that time and let a [`Renderer`](crate::Renderer) draw it.
/// A playback that is made by [`with_history`](Self::with_history) can also [`seek`](Self::seek) to an earlier time.
#[derive(Default)]
pub struct Playback {
    /// The identity by which a renderer knows whether its buffers follow this playback. It is assigned at tick 0, and
    /// again whenever the history restores a snapshot.
    pub(crate) id: Option<AssetId>,
    /// The world that the ticks come from, and the number of the newest tick that has been pushed.
    newest: Option<(AssetId, u64)>,
    /// The ticks that have been pushed but not yet reached, oldest first.
    ahead: VecDeque<Arc<Changes>>,
    answers: Answers,
    /// The past, if this playback keeps it.
    history: Option<Box<History>>,
    /// Whether the blend towards the first tick of `ahead` has begun.
    is_blending: bool,
    /// The moment of the last tick reached.
    reached: Moment,
    /// The displayed moment.
    moment: Moment,
    node_count: usize,
    /// The number of movements in the last tick whose blend has begun.
    movement_count: usize,
    /// The spatial index, which the first pick builds, and the version that it has caught up with.
    index: Mutex<Option<(SpatialIndex, Version)>>,
    /// The node under the pointer.
    pointed_at: Option<NodeId>,
    scrolls: Scrolls,
    /// The node that the viewer has selected, which is outlined.
    selected: Option<NodeId>,
    /// The mouse's orbit of the camera, when an input file supplies it.
    pub(crate) replayed_orbit: Option<Interpolated<Orbit>>,
    /// The final pose of the camera that was active when the scene last lost its camera. The view stays there until the
    /// scene has another.
    last_camera: Option<CameraPose>,
    movement_log: ChangeLog,
    node_log: ChangeLog,
    material_log: ChangeLog,
    light_version: u64,
    line_version: u64,
    pub(crate) summary: Summary,
    /// The `Framing::widened` of the tick that is being blended to.
    next_widened: Option<Sphere>,
    pub(crate) settings: RunSettings,
    /// The nodes, indexed by slot.
    pub(crate) nodes: Vec<Option<NodeState>>,
    /// Each node's latest movement, indexed by slot.
    pub(crate) movements: PagedMovements,
    /// The waypoints of the movements that are playing on the way to the next tick.
    pub(crate) waypoints: Vec<Vec4>,
    pub(crate) materials: Vec<InterpolatedMaterial>,
    pub(crate) lights: BTreeMap<Slot, Interpolated<LightState>>,
    pub(crate) lenses: BTreeMap<Slot, Interpolated<Lens>>,
    focuses: BTreeMap<Slot, Interpolated<Focus>>,
    pub(crate) waters: BTreeMap<Slot, Interpolated<WaterBody>>,
    pub(crate) decals: BTreeMap<Slot, Interpolated<DecalState>>,
    labels: BTreeMap<Slot, Interpolated<PanelLook>>,
    huds: BTreeMap<Slot, Interpolated<PanelLook>>,
    /// The volume of each sound that may still be heard.
    volumes: BTreeMap<Slot, Interpolated<f32>>,
    pub(crate) lines: BTreeSet<Slot>,
    pub(crate) emitters: BTreeSet<Slot>,
    /// The nodes that have a figure.
    figures: BTreeSet<Slot>,
    pub(crate) terrains: BTreeSet<Slot>,
    pub(crate) paths: Paths,
    pub(crate) tracks: Tracks,
    pub(crate) styles: Styles,
    pub(crate) atmosphere: Interpolated<Atmosphere>,
    pub(crate) panorama: Option<Arc<Panorama>>,
}

impl Playback {
    /// Makes an empty playback, which waits for tick 0. It keeps no history, so it only goes forward.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes an empty playback that keeps up to about this many bytes of its past, so that it can
    /// [`seek`](Self::seek) backward. When the history is full, the oldest ticks are forgotten.
    pub fn with_history(bytes: usize) -> Self {
        let history = (bytes > 0).then(|| Box::new(History::new(bytes)));
        Self { history, ..Self::default() }
    }

    /// Takes the next tick or answer. All must come from one simulation, in the order made, starting with tick 0.
    pub fn push(&mut self, changes: Changes) -> Result<()> {
        self.push_shared(Arc::new(changes))
    }

    /// Takes the next tick, which another playback may have too.
    pub(crate) fn push_shared(&mut self, changes: Arc<Changes>) -> Result<()> {
        if changes.is_empty_answer() {
            return Ok(());
        }
        let Some(mut history) = self.history.take() else { return self.queue(changes) };
        let outcome = history.push(self, changes);
        self.history = Some(history);
        outcome
    }

    /// Returns the time of the newest tick that has been pushed, which is as far as the playback can go.
    /// After a [final](crate::Simulation::tick) tick, the horizon is `Duration::MAX`.
    pub fn horizon(&self) -> Duration {
        match self.ahead.back() {
            Some(newest) if newest.summary.logic.is_final => Duration::MAX,
            Some(newest) => newest.time,
            None if self.summary.logic.is_final => Duration::MAX,
            None => self.reached.time,
        }
    }

    /// Returns the earliest time that [`seek`](Self::seek) can go to. With no history, that is the time of the last
    /// tick or answer passed.
    pub fn earliest(&self) -> Duration {
        self.history.as_ref().map_or(self.last_passed(), |history| history.earliest(self))
    }

    /// Returns the time of the last tick or answer that has been applied.
    fn last_passed(&self) -> Duration {
        self.reached.time.max(self.answers.last_time)
    }

    /// Goes on to a world time, or to the horizon if that comes first. It goes back no further than the last tick or
    /// answer passed.
    pub fn advance_to(&mut self, time: Duration) {
        self.seek(time.max(self.last_passed()));
    }

    /// Goes forward or backward to a world time, which is clamped between [`earliest`](Self::earliest) and
    /// [`horizon`](Self::horizon). The picture at a time is the same from whichever direction it is reached.
    pub fn seek(&mut self, time: Duration) {
        let Some(mut history) = self.history.take() else { return self.play_to(time.max(self.last_passed())) };
        history.seek(self, time);
        self.history = Some(history);
    }

    /// Returns the world time that is displayed.
    pub fn time(&self) -> Duration {
        self.moment.time
    }

    pub(crate) fn moment(&self) -> Moment {
        self.moment
    }

    /// Returns the moment that is shown with interpolation off. That is the last tick reached, or the displayed moment
    /// if that tick is final.
    pub(crate) fn reached(&self) -> Moment {
        if self.summary.logic.is_final { self.moment } else { self.reached }
    }

    /// Returns the time of the last camera cut up to `time`, as far as the pushed ticks tell.
    pub(crate) fn last_cut_by(&self, time: Duration) -> Duration {
        let last = self.ahead.iter().take_while(|changes| changes.time <= time).last();
        last.map_or(&self.summary, |changes| &changes.summary).camera.last_cut
    }

    /// Returns the first tick that has been pushed but not reached.
    pub(crate) fn next_tick(&self) -> Option<&Arc<Changes>> {
        self.ahead.front()
    }

    /// Returns the node with this name, as `World::find` does. It visits every node.
    pub(crate) fn find(&self, name: &str) -> Option<NodeId> {
        let roots =
            || self.nodes.iter().flatten().filter(|node| node.in_model.is_none_or(|inner| inner.root == node.id));
        let in_model = |root: &NodeState| {
            let inner_name = name.strip_prefix(root.name.as_deref()?)?.strip_prefix('/')?;
            Some(root.rig()?.nodes[root.rig()?.model.find(inner_name)?])
        };
        let own = roots().find(|node| node.name.as_deref() == Some(name));
        own.map(|node| node.id).or_else(|| roots().find_map(in_model))
    }

    /// Returns the number of the newest tick that has been pushed.
    pub(crate) fn newest_tick(&self) -> Option<u64> {
        self.newest.map(|(_, tick)| tick)
    }

    pub(crate) fn node_count(&self) -> usize {
        self.node_count
    }

    /// Estimates how many nodes are moving. A node with both a movement and a track counts twice.
    pub(crate) fn moving_count(&self) -> usize {
        let moved_by_tick = if self.summary.logic.is_final { 0 } else { self.movement_count };
        moved_by_tick + self.tracks.moving_count()
    }

    /// Returns whether a node's local pose or style may differ from one frame to the next with no change being logged.
    pub(crate) fn is_moving(&self, slot: Slot) -> bool {
        let Some(node) = self.slot(slot) else { return false };
        self.movements[slot].is_playing(self.reached)
            || self.tracks.is_moving(slot)
            || node.follows_camera()
            || node.player().is_some_and(|player| !player.layers.is_empty())
            || self.styles.is_changing(slot, self.reached)
    }

    /// Returns the pose of the scene's own camera, or else the final pose of the last camera that it had.
    pub(crate) fn camera(&self, moment: Moment) -> Option<CameraPose> {
        self.camera_pose(moment).or_else(|| self.last_camera.clone())
    }

    fn camera_pose(&self, moment: Moment) -> Option<CameraPose> {
        self.at(moment, None).camera_pose(self.summary.camera.node?)
    }

    /// Returns the effects that the picture needs, which are the world's and that of a selection.
    pub(crate) fn features(&self) -> Features {
        let of_world = self.summary.drawing.features;
        if self.selected.is_some() { Features { styles: true, outlines: true, ..of_world } } else { of_world }
    }

    /// Returns whether any node has a line, a path or a figure.
    pub(crate) fn may_have_strokes(&self) -> bool {
        !(self.lines.is_empty() && self.paths.by_slot.is_empty() && self.figures.is_empty())
    }

    /// Returns each figure with its node, whether or not that is shown.
    pub(crate) fn figures(&self) -> impl Iterator<Item = (&NodeState, &Figure)> + Clone {
        self.figures.iter().filter_map(|&slot| self.slot(slot)).filter_map(|node| Some((node, node.figure()?)))
    }

    /// Returns whichever node occupies a slot.
    pub(crate) fn slot(&self, slot: Slot) -> Option<&NodeState> {
        self.nodes.get(slot as usize)?.as_ref()
    }

    pub(crate) fn node(&self, id: NodeId) -> Option<&NodeState> {
        self.slot(id.slot()).filter(|node| node.id == id)
    }
}

impl fmt::Debug for Playback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback").field("time", &self.time()).field("horizon", &self.horizon()).finish_non_exhaustive()
    }
}
