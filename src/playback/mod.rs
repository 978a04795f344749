//! The drawing side's copy of the scene, built from changes alone and posed at any moment.

mod displayed;
mod history;
mod labels;
mod log;
mod movements;
mod paths;
mod pointing;
mod rings;
mod styles;
#[cfg(test)]
pub mod tests;
mod tracks;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::Vec4;

pub use self::displayed::Displayed;
pub use self::history::History;
use self::log::ChangeLog;
pub use self::log::Version;
use self::movements::MovementTable;
use self::paths::Paths;
pub use self::pointing::in_points;
pub use self::rings::{PathPoint, Ring};
use self::styles::Styles;
use self::tracks::Tracks;
use crate::id::{AssetId, NodeId, Slot};
use crate::keys::Render;
use crate::scene::{
    Atmosphere, Blend, CameraPose, Changes, DirtySet, Factors, Focus, Interpolated, Lens, LightState, MaterialInstance,
    Moment, NodeState, Orbit, PanelLook, Panorama, Posed, SpatialIndex, Sphere, StyleRow, Summary, WaterBody,
};
use crate::weight::weigh_fields;
use crate::{Error, Result};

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
#[derive(Default)]
pub struct Playback {
    /// Tells a renderer that this is not the playback it drew last. It comes with tick 0.
    pub(crate) id: Option<AssetId>,
    /// The world that the ticks come from, and the number of its newest.
    newest: Option<(AssetId, u64)>,
    /// Ticks not yet reached, oldest first.
    ahead: VecDeque<Arc<Changes>>,
    /// Whether the blend to the first of those has begun.
    is_blending: bool,
    reached: Moment,
    moment: Moment,
    node_count: usize,
    /// How many movements the last tick to begin had.
    moved_count: usize,
    /// Made at the first pick, with how much of the playback it has seen.
    index: Mutex<Option<(SpatialIndex, Version)>>,
    pointed_at: Option<NodeId>,
    /// What an input file has the mouse do to the camera.
    pub(crate) replayed_orbit: Option<Interpolated<Orbit>>,
    /// Where the last camera was at its very end, for as long as there is no other.
    last_camera: Option<CameraPose>,
    movement_log: ChangeLog,
    node_log: ChangeLog,
    material_log: ChangeLog,
    light_version: u64,
    stroke_version: u64,
    pub(crate) summary: Summary,
    /// The `widened` of the tick that is being blended to.
    next_widened: Option<Sphere>,
    pub(crate) render: Render,
    /// By slot, like `movements`.
    pub(crate) nodes: Vec<Option<NodeState>>,
    pub(crate) movements: MovementTable,
    /// Of the movements on the way to the next tick.
    pub(crate) waypoints: Vec<Vec4>,
    pub(crate) materials: Vec<InterpolatedMaterial>,
    pub(crate) lights: BTreeMap<Slot, Interpolated<LightState>>,
    pub(crate) lenses: BTreeMap<Slot, Interpolated<Lens>>,
    focuses: BTreeMap<Slot, Interpolated<Focus>>,
    pub(crate) waters: BTreeMap<Slot, Interpolated<WaterBody>>,
    labels: BTreeMap<Slot, Interpolated<PanelLook>>,
    huds: BTreeMap<Slot, Interpolated<PanelLook>>,
    pub(crate) lines: BTreeSet<Slot>,
    pub(crate) emitters: BTreeSet<Slot>,
    pub(crate) paths: Paths,
    tracks: Tracks,
    pub(crate) styles: Styles,
    pub(crate) atmosphere: Interpolated<Atmosphere>,
    pub(crate) panorama: Option<Arc<Panorama>>,
}

// History weighs only copies, which have no index.
weigh_fields!(Playback {
    heap: [
        ahead,
        last_camera,
        movement_log,
        node_log,
        material_log,
        nodes,
        movements,
        waypoints,
        materials,
        lights,
        lenses,
        focuses,
        waters,
        labels,
        huds,
        lines,
        emitters,
        paths,
        tracks,
        styles,
        panorama
    ],
    inline: [
        id,
        newest,
        is_blending,
        reached,
        moment,
        node_count,
        moved_count,
        pointed_at,
        replayed_orbit,
        light_version,
        stroke_version,
        summary,
        next_widened,
        render,
        atmosphere
    ],
    ignored: [index]
});

impl Playback {
    /// An empty scene, which waits for tick 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next tick. All must come from one simulation, in order, from tick 0.
    pub fn push(&mut self, changes: Changes) -> Result<()> {
        self.push_shared(Arc::new(changes))
    }

    fn push_shared(&mut self, changes: Arc<Changes>) -> Result<()> {
        let (world, due) = self.newest.map_or((changes.world, 0), |(world, newest)| (world, newest + 1));
        if changes.world != world {
            return Err(Error::bad_value("this tick is of another simulation, which needs a playback of its own"));
        }
        if changes.tick != due {
            return Err(Error::bad_value(format!("the playback needs tick {due} next, not tick {}", changes.tick)));
        }
        self.newest = Some((world, due));
        self.ahead.push_back(changes);
        if due == 0 {
            self.id = Some(AssetId::unique());
            self.advance_to(Duration::ZERO);
        }
        Ok(())
    }

    /// The time of the newest tick given, which is as far as the playback can go.
    pub fn horizon(&self) -> Duration {
        self.ahead
            .back()
            .map_or(if self.summary.is_final { Duration::MAX } else { self.reached.time }, |changes| changes.time)
    }

    /// Goes on to a world time, or to the horizon if that comes first. It goes back no further than the last tick passed.
    pub fn advance_to(&mut self, time: Duration) {
        self.moment = self.apply_ticks_until(time);
        self.follow_tracks();
        self.movement_log.seal(self.nodes.len());
        self.node_log.seal(self.nodes.len());
        self.material_log.seal(self.materials.len());
        self.show_hover();
        self.paths.rings.log.seal(self.paths.rings.points.len());
    }

    /// The world time that is displayed.
    pub fn time(&self) -> Duration {
        self.moment.time
    }

    pub(crate) fn moment(&self) -> Moment {
        self.moment
    }

    /// The last tick reached, which is what shows with interpolation off.
    pub(crate) fn reached(&self) -> Moment {
        if self.summary.is_final { self.moment } else { self.reached }
    }

    /// The time of the last cut, of those up to `time` that it has ticks for.
    pub(crate) fn last_cut_by(&self, time: Duration) -> Duration {
        let last = self.ahead.iter().take_while(|changes| changes.time <= time).last();
        last.map_or(&self.summary, |changes| &changes.summary).last_cut
    }

    /// The number of the newest tick given.
    pub(crate) fn newest_tick(&self) -> Option<u64> {
        self.newest.map(|(_, tick)| tick)
    }

    pub(crate) fn node_count(&self) -> usize {
        self.node_count
    }

    /// How many nodes the last tick to begin moves, or none once the world has come to its end.
    pub(crate) fn moved_by_last_tick(&self) -> usize {
        if self.summary.is_final { 0 } else { self.moved_count }
    }

    /// Whether a node's own pose or style may differ between two moments from the last tick reached to the next.
    pub(crate) fn is_moving(&self, slot: Slot) -> bool {
        let Some(node) = self.slot(slot) else { return false };
        let (movement, approaching) = (&self.movements[slot], self.reached.approaching());
        let is_restyling = |row: &StyleRow| row.tick == approaching || row.end.flashes_after(self.reached.time);
        (if movement.is_timed() { movement.start != movement.end } else { movement.tick == approaching })
            || node.billboard
            || node.extras.as_ref().is_some_and(|extras| !extras.player.layers.is_empty())
            || self.styles.rows.get(slot as usize).is_some_and(is_restyling)
    }

    /// The scene's own camera.
    pub(crate) fn camera(&self, moment: Moment) -> Option<CameraPose> {
        self.camera_pose(moment).or_else(|| self.last_camera.clone())
    }

    fn camera_pose(&self, moment: Moment) -> Option<CameraPose> {
        self.at(moment, None).camera_pose(self.summary.camera?)
    }

    pub(crate) fn slot(&self, slot: Slot) -> Option<&NodeState> {
        self.nodes.get(slot as usize)?.as_ref()
    }

    pub(crate) fn node(&self, id: NodeId) -> Option<&NodeState> {
        self.slot(id.slot()).filter(|node| node.id == id)
    }

    pub(crate) fn version(&self) -> Version {
        Version {
            movements: self.movement_log.version(),
            nodes: self.node_log.version(),
            materials: self.material_log.version(),
            styles: self.styles.log.version(),
            path_points: self.paths.rings.log.version(),
            lights: self.light_version,
            strokes: self.stroke_version + self.paths.version,
        }
    }

    pub(crate) fn movements_since(&self, seen: Version) -> DirtySet {
        self.movement_log.since(seen.movements, self.nodes.len())
    }

    /// Slots, those of despawned nodes too.
    pub(crate) fn nodes_since(&self, seen: Version) -> DirtySet {
        self.node_log.since(seen.nodes, self.nodes.len())
    }

    pub(crate) fn materials_since(&self, seen: Version) -> DirtySet {
        self.material_log.since(seen.materials, self.materials.len())
    }

    pub(crate) fn styles_since(&self, seen: Version) -> DirtySet {
        self.styles.log.since(seen.styles, self.styles.rows.len())
    }

    pub(crate) fn path_points_since(&self, seen: Version) -> DirtySet {
        self.paths.rings.log.since(seen.path_points, self.paths.rings.points.len())
    }

    fn apply_ticks_until(&mut self, time: Duration) -> Moment {
        while let Some(mut next) = self.ahead.pop_front() {
            if time > self.reached.time && !self.is_blending {
                self.begin_blend(&next);
                if let Some(own) = Arc::get_mut(&mut next) {
                    // Its list can go back to the world once the table has done with it.
                    own.movements = Default::default();
                }
            }
            if time < next.time {
                let moment = self.moment_before(&next, time);
                self.ahead.push_front(next);
                return moment;
            }
            // A tick that no history shares gives up its nodes.
            let nodes = Arc::get_mut(&mut next).map(|own| std::mem::take(&mut own.nodes));
            self.reach(&next, nodes.unwrap_or_else(|| next.nodes.clone()));
        }
        if self.summary.is_final { Moment { time, ..self.reached } } else { self.reached }
    }

    fn moment_before(&self, next: &Changes, time: Duration) -> Moment {
        let (way, tick_length) = (time.saturating_sub(self.reached.time), next.time - self.reached.time);
        let blend = (way.div_duration_f64(tick_length) as f32).min(1.0_f32.next_down());
        Moment { blend, time: self.reached.time + way, ..self.reached }
    }

    /// Starts what plays on the way to a tick.
    fn begin_blend(&mut self, changes: &Changes) {
        (self.is_blending, self.tracks.is_disturbed) = (true, true);
        self.movements.set(&changes.movements, self.nodes.len());
        self.moved_count = changes.movements.list.len();
        changes.movements.runs.iter().for_each(|run| self.movement_log.add_run(run.clone()));
        self.waypoints.clone_from(&changes.waypoints);
        if let (Some(orbit), Some(replayed)) = (&mut self.replayed_orbit, changes.replayed) {
            (orbit.to, self.pointed_at) = (replayed.orbit, replayed.hovered);
        }
        for next in &changes.nodes {
            self.blend_node_to(next);
        }
        for (id, next) in &changes.materials {
            if let Some(material) = self.materials.get_mut(*id as usize) {
                material.to = next.factors;
                self.material_log.add(*id);
            }
        }
        if let Some(next) = &changes.environment {
            self.atmosphere.to = next.atmosphere;
        }
        self.styles.begin_blend(&changes.styles, changes.tick);
        self.next_widened = changes.summary.widened;
        self.summary.features = changes.summary.features;
        self.extend_paths(changes.time);
    }

    fn blend_node_to(&mut self, next: &NodeState) {
        let slot = next.id.slot();
        let Some(Some(node)) = self.nodes.get_mut(slot as usize) else { return };
        // A scale turns negative on the way, not at the tick.
        if next.may_be_mirrored && !node.may_be_mirrored {
            node.may_be_mirrored = true;
            self.node_log.add(slot);
        }
        let Some(next_extras) = &next.extras else { return };
        if !next_extras.is_stepped {
            self.light_version += u64::from(blend_to(&mut self.lights, slot, next.light().map(LightState::from)));
            blend_to(&mut self.lenses, slot, next.camera().map(Lens::from));
            blend_to(&mut self.focuses, slot, next.focus());
            blend_to(&mut self.waters, slot, next.water().map(WaterBody::from));
            blend_to(&mut self.labels, slot, next.label().map(|label| label.look));
            blend_to(&mut self.huds, slot, next.hud().map(|hud| hud.look));
        }
        let same_model = node.rig().zip(next.rig()).is_some_and(|(rig, next)| Arc::ptr_eq(rig, next));
        if let (true, Some(extras)) = (same_model, &mut node.extras) {
            extras.player.clone_from(&next_extras.player);
            self.node_log.add(slot);
        }
    }

    /// Applies what happens at a tick's time.
    fn reach(&mut self, changes: &Changes, nodes: Vec<NodeState>) {
        // The view stays where the camera was at its very end, whichever frames happened to be drawn.
        if self.summary.camera.is_some() && changes.summary.camera.is_none() {
            self.last_camera = self.camera_pose(self.moment_before(changes, changes.time - Duration::from_nanos(1)));
        }
        let slots = nodes.iter().map(|node| node.id.slot() as usize + 1).fold(self.nodes.len(), usize::max);
        // Slots that were filled and emptied within the tick are new rows too.
        self.node_log.add_run(self.nodes.len() as Slot..slots as Slot);
        self.nodes.resize(slots, None);
        self.movements.set(&changes.jumps, slots);
        changes.jumps.runs.iter().for_each(|run| self.movement_log.add_run(run.clone()));
        let may_have_jumped = !changes.jumps.list.is_empty() || !nodes.is_empty();
        for node in nodes {
            self.put(node.id.slot(), Some(node));
        }
        self.styles.reach(&changes.styles);
        for id in &changes.despawned {
            self.styles.forget(id.slot());
            self.put(id.slot(), None);
        }
        for (id, material) in changes.materials.iter().cloned() {
            let resting = InterpolatedMaterial { to: material.factors, from: material };
            match self.materials.get_mut(id as usize) {
                Some(old) => *old = resting,
                None => self.materials.push(resting),
            }
            self.material_log.add(id);
        }
        if let Some(environment) = &changes.environment {
            self.atmosphere = Interpolated::resting(environment.atmosphere);
            self.panorama.clone_from(&environment.panorama);
        }
        self.replayed_orbit = changes.replayed.map(|replayed| Interpolated::resting(replayed.orbit));
        if let Some(render) = &changes.render {
            self.render.clone_from(render);
        }

        self.reached = Moment { tick: changes.tick, blend: 0.0, time: changes.time };
        (self.is_blending, self.tracks.is_disturbed) = (false, true);
        if may_have_jumped {
            self.add_jumps_to_paths(changes.teleports.clone());
        }
        self.summary = changes.summary;
    }

    fn put(&mut self, slot: Slot, node: Option<NodeState>) {
        let has_extras = |node: Option<&NodeState>| node.is_some_and(|node| node.extras.is_some());
        if has_extras(node.as_ref()) || has_extras(self.slot(slot)) {
            self.put_extras(slot, node.as_ref());
        }
        self.node_count += usize::from(node.is_some());
        let old = std::mem::replace(&mut self.nodes[slot as usize], node);
        self.node_count -= usize::from(old.is_some());
        self.node_log.add(slot);
    }

    fn put_extras(&mut self, slot: Slot, node: Option<&NodeState>) {
        let light = node.and_then(NodeState::light).map(LightState::from);
        self.light_version += u64::from(rest_at(&mut self.lights, slot, light));
        rest_at(&mut self.lenses, slot, node.and_then(NodeState::camera).map(Lens::from));
        rest_at(&mut self.focuses, slot, node.and_then(NodeState::focus));
        rest_at(&mut self.waters, slot, node.and_then(NodeState::water).map(WaterBody::from));
        rest_at(&mut self.labels, slot, node.and_then(NodeState::label).map(|label| label.look));
        rest_at(&mut self.huds, slot, node.and_then(NodeState::hud).map(|hud| hud.look));
        self.stroke_version += u64::from(keep_if(&mut self.lines, slot, node.and_then(NodeState::line).is_some()));
        keep_if(&mut self.emitters, slot, node.and_then(NodeState::emitter).is_some());
        self.paths.follow(slot, node);
        if node.is_some_and(|node| node.visible) && self.slot(slot).is_some_and(|old| !old.visible) {
            self.paths.restart_trail(slot);
        }
        self.tracks.follow(slot, node);
    }
}

impl fmt::Debug for Playback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback").field("time", &self.time()).field("horizon", &self.horizon()).finish_non_exhaustive()
    }
}

/// Points an existing value at its next one, and says whether there was such a pair.
fn blend_to<T>(values: &mut BTreeMap<Slot, Interpolated<T>>, slot: Slot, next: Option<T>) -> bool {
    let (Some(value), Some(next)) = (values.get_mut(&slot), next) else { return false };
    value.to = next;
    true
}

/// Sets or removes a value, and says whether there is or was one.
fn rest_at<T: Blend>(values: &mut BTreeMap<Slot, Interpolated<T>>, slot: Slot, value: Option<T>) -> bool {
    match value {
        Some(value) => {
            values.insert(slot, Interpolated::resting(value));
            true
        }
        None => values.remove(&slot).is_some(),
    }
}

/// Says whether the slot is or was in the set.
fn keep_if(slots: &mut BTreeSet<Slot>, slot: Slot, is_kept: bool) -> bool {
    if is_kept {
        slots.insert(slot);
    }
    is_kept || slots.remove(&slot)
}
