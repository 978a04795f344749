//! The scene graph as logic sees it: always at a tick, never between two.

mod arrays;
mod behaviour;
mod behaviours;
mod cameras;
mod effects;
mod emitters;
mod following;
mod framing;
mod glides;
mod graph;
mod groups;
mod legend;
mod lifetimes;
mod material_table;
mod materials;
mod model_table;
mod models;
mod nodes;
mod origin;
mod panels;
mod pending;
mod queries;
mod saves;
mod set;
mod steps;
mod strokes;
mod styles;
#[cfg(test)]
mod tests;
mod tick;
mod tracks;
mod visibility;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use glam::{Affine3A, DVec3, Vec3};

use crate::id::{AssetId, NodeId};
use crate::keys::{Environment, Geometry, NodeRef, Reference, Terrain};
use crate::scene::{
    AssetKind, Assets, Ground, Image, Lease, Mesh, Movement, NodeState, Panorama, Pose, Posed, Restyle, SpatialIndex,
    Summary,
};
use crate::terminal::printable;
use crate::world::behaviour::Behaviour;
use crate::{Error, ErrorKind, Result, limits};
use cameras::Cameras;
use emitters::Emitters;
use framing::Widening;
use glides::Glides;
use groups::Group;
use lifetimes::Lifetimes;
use material_table::MaterialTable;
use model_table::ModelTable;
use nodes::{Entry, Nodes};
pub use origin::NEAR;
use panels::Panels;
use pending::{Displacement, Pending};
use strokes::Lines;
use styles::Styles;

/// The scene, for logic to read and change. Reads reflect earlier writes in the same tick.
///
/// [`set`](Self::set) and [`turn`](Self::turn) play out on the way to the tick.
/// [`spawn`](Self::spawn), [`reparent`](Self::reparent), [`teleport`](Self::teleport),
/// [`despawn`](Self::despawn) and [`cut_to`](Self::cut_to) happen at its time.
pub struct World {
    id: AssetId,
    assets: Box<dyn Assets>,
    folder: PathBuf,
    clock: TickClock,
    nodes: Nodes,
    names: HashMap<Arc<str>, NodeId>,
    materials: MaterialTable,
    models: ModelTable,
    environment: Environment,
    panorama: Option<Lease<Panorama>>,
    /// A plain list, since each tick runs through all of it.
    behaviours: Vec<(NodeId, Behaviour)>,
    terrains: BTreeMap<NodeId, (Terrain, Arc<Ground>)>,
    geometries: BTreeMap<NodeId, (Geometry, Lease<Mesh>)>,
    styles: Styles,
    panels: Panels,
    lines: Lines,
    emitters: Emitters,
    lifetimes: Lifetimes,
    glides: BTreeMap<NodeId, Glides>,
    /// By the node that has `copies` or `tracks`.
    groups: BTreeMap<NodeId, Group>,
    /// Far positions at the top of the tree as they were given, until the origin is chosen.
    exact_positions: HashMap<NodeId, DVec3>,
    follow: Option<String>,
    /// Made at the first ray or search.
    index: RefCell<Option<SpatialIndex>>,
    /// Nodes with a trail or particles.
    paths: usize,
    cameras: Cameras,
    primitives: usize,
    lights: usize,
    waters: usize,
    /// It opened with no light and no panorama, or has none yet.
    wants_sun: bool,
    /// It opened with no camera, so only a cut gives it one.
    is_framed: bool,
    keeps_in_sight: bool,
    widening: Option<Widening>,
    /// Nodes that are hidden until they have a position, each with its own `visible` key.
    unplaced: HashMap<NodeId, bool>,
    /// As the last tick left it.
    shown_camera: Option<NodeId>,
    last_displacements: HashMap<NodeId, Displacement>,
    summary: Summary,
    pending: Pending,
    /// These bring back the lists that the playback is done with.
    spare: (SyncSender<Vec<Movement>>, Receiver<Vec<Movement>>),
    spare_styles: (SyncSender<Vec<Restyle>>, Receiver<Vec<Restyle>>),
}

#[derive(Clone, Copy, Default)]
struct TickClock {
    tick: u64,
    time: Duration,
    previous_time: Duration,
    dt: f64,
}

impl World {
    /// An empty world, in tick 0.
    pub(crate) fn new(assets: Box<dyn Assets>) -> Self {
        Self {
            id: AssetId::unique(),
            assets,
            folder: PathBuf::new(),
            clock: TickClock::default(),
            nodes: Nodes::default(),
            names: HashMap::new(),
            materials: MaterialTable::default(),
            models: ModelTable::default(),
            environment: Environment::new(),
            panorama: None,
            behaviours: Vec::new(),
            terrains: BTreeMap::new(),
            geometries: BTreeMap::new(),
            styles: Styles::default(),
            panels: Panels::default(),
            lines: Lines::default(),
            emitters: Emitters::default(),
            lifetimes: Lifetimes::default(),
            glides: BTreeMap::new(),
            groups: BTreeMap::new(),
            exact_positions: HashMap::new(),
            follow: None,
            index: RefCell::new(None),
            paths: 0,
            cameras: Cameras::default(),
            primitives: 0,
            lights: 0,
            waters: 0,
            wants_sun: true,
            is_framed: false,
            keeps_in_sight: false,
            widening: None,
            unplaced: HashMap::new(),
            shown_camera: None,
            last_displacements: HashMap::new(),
            summary: Summary::default(),
            pending: Pending::default(),
            spare: sync_channel(1),
            spare_styles: sync_channel(1),
        }
    }

    /// Relative paths in keys start from here until the next call.
    pub(crate) fn set_folder(&mut self, folder: &Path) {
        folder.clone_into(&mut self.folder);
    }

    /// As `Assets::check_room`, for paths as keys give them.
    pub(crate) fn check_room(&mut self, files: impl Iterator<Item = (AssetKind, PathBuf)>) -> Result<()> {
        self.assets.check_room(&Vec::from_iter(files.map(|(kind, path)| (kind, self.folder.join(path)))))
    }

    /// Makes `path` name these bytes in place of any file, for a model, texture, font, shader, heightmap or panorama
    /// that is in memory. What was loaded from that path before stays as it is.
    pub fn add_file(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        self.assets.add_file(path.into(), bytes.into());
    }

    /// Makes `path` name this picture, for a material's `texture` or a box's `image`, which takes it up when next set.
    pub fn add_texture(&mut self, path: impl Into<PathBuf>, image: Image) -> Result<()> {
        self.assets.add_image(path.into(), image)
    }

    /// The number of the tick being made. Tick 0 is the scene as loaded.
    pub fn tick(&self) -> u64 {
        self.clock.tick
    }

    /// This tick's world time, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time.as_secs_f64()
    }

    /// The length of a tick, in seconds.
    pub fn dt(&self) -> f64 {
        self.clock.dt
    }

    /// The node with this name. `knight/hand` is the first node `hand` inside the model `knight`.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        // The name of a table's object has a `/` of its own, and may have more.
        let mut splits = name
            .match_indices('/')
            .take_while(|(at, _)| *at <= 2 * limits::NAME_BYTES + 1)
            .map(|(at, _)| (&name[..at], &name[at + 1..]));
        self.names.get(name).copied().or_else(|| {
            splits.find_map(|(root, inner)| {
                let rig = self.nodes[*self.names.get(root)?].state.rig()?;
                rig.model.find(inner).map(|index| rig.nodes[index])
            })
        })
    }

    /// Whether the node is still in the world.
    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.get(node).is_some_and(|entry| !entry.despawned)
    }

    /// Every node in the world, those inside models included, in no set order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.entries().filter(|entry| !entry.despawned).map(|entry| entry.state.id)
    }

    /// The nodes right under a node, in no set order.
    pub fn children(&self, node: impl Into<NodeRef>) -> Result<Vec<NodeId>> {
        Ok(self.entry(node)?.children.clone())
    }

    /// The node's name, if it has one. Inside a model it is the name in the model's file.
    pub fn name(&self, node: impl Into<NodeRef>) -> Result<Option<&str>> {
        Ok(self.entry(node)?.state.name.as_deref())
    }

    /// The node's parent, unless it is at the top.
    pub fn parent(&self, node: impl Into<NodeRef>) -> Result<Option<NodeId>> {
        Ok(self.entry(node)?.state.parent)
    }

    /// The node's pose in its parent's space.
    pub fn pose(&self, node: impl Into<NodeRef>) -> Result<Pose> {
        let state = &self.entry(node)?.state;
        let pose = self.posed(None).local_pose(state);
        Ok(Pose { position: pose.position + self.origin_of(state.id), ..pose })
    }

    /// The node's origin in the world.
    pub fn world_position(&self, node: impl Into<NodeRef>) -> Result<Vec3> {
        Ok(Vec3::from(self.world_from_node(self.resolve(&node.into())?).translation) + self.summary.origin)
    }

    /// The node's own `visible` key, whatever its ancestors' are. A table's object is visible only while it has rows.
    pub fn is_visible(&self, node: impl Into<NodeRef>) -> Result<bool> {
        Ok(self.entry(node)?.state.is_visible_at(self.clock.time))
    }

    /// The height of the highest terrain at a point. Terrains may be moved, scaled and turned about Y.
    pub fn height(&self, x: f32, z: f32) -> Option<f32> {
        let (x, z) = (x - self.summary.origin.x, z - self.summary.origin.z);
        let heights = self.terrains.iter().filter_map(|(&id, (_, ground))| {
            let world_from_ground = self.world_from_node(id);
            let point = world_from_ground.inverse().transform_point3(Vec3::new(x, world_from_ground.translation.y, z));
            Some(world_from_ground.transform_point3(point.with_y(ground.height(point.x, point.z)?)).y)
        });
        heights.reduce(f32::max).map(|height| height + self.summary.origin.y)
    }

    /// Looks through another camera from this tick's time on.
    pub fn cut_to(&mut self, camera: impl Into<NodeRef>) -> Result<()> {
        let state = &self.entry(camera)?.state;
        if state.camera().is_none() {
            return Err(Error::bad_value(format!("{} has no `camera`", describe(state))));
        }
        self.summary.camera = Some(state.id);
        Ok(())
    }

    /// Makes this tick the last. The program ends once it has been shown.
    pub fn quit(&mut self) {
        self.summary.has_quit = true;
    }

    pub(crate) fn summary(&self) -> &Summary {
        &self.summary
    }

    pub(crate) fn assets(&mut self) -> &mut dyn Assets {
        &mut *self.assets
    }

    pub(crate) fn swap_assets(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.assets, &mut other.assets);
    }

    pub(crate) fn note_logic(&mut self) {
        self.summary.has_logic = true;
    }

    pub(crate) fn set_is_model(&mut self, is_model: bool) {
        self.summary.is_model = is_model;
    }

    /// Whether there has been anything to draw, in this tick or an earlier one.
    pub(crate) fn has_drawn(&self) -> bool {
        let shows = |entry: &Entry| {
            let state = &entry.state;
            let has_geometry =
                state.parts.is_some() || state.water().is_some() || state.line().is_some() || state.emitter().is_some();
            has_geometry && !entry.despawned && self.lineage(entry.state.id).all(|entry| entry.state.visible)
        };
        self.summary.has_drawn || (!self.pending.edited.is_empty() && self.nodes.entries().any(shows))
    }

    pub(crate) fn resolve(&self, node: &NodeRef) -> Result<NodeId> {
        match &node.0 {
            Reference::Id(id) if self.contains(*id) => Ok(*id),
            Reference::Id(_) => Err(Error::new(ErrorKind::Despawned, "the node was despawned")),
            Reference::Name(name) => self.find(name).ok_or_else(|| self.unknown_node(name)),
        }
    }

    fn unknown_node(&self, name: &str) -> Error {
        let (root, inner) = name.split_once('/').unwrap_or((name, ""));
        let Some(&id) = self.names.get(root) else {
            let unknown = Error::unknown("node", root, self.names.keys().map(|name| &**name));
            let member =
                self.names.keys().filter(|full| full.split_once('/').is_some_and(|(_, own)| own == name)).min();
            return match member {
                Some(full) => {
                    unknown.reworded(printable(format_args!("unknown node `{name}`; did you mean `{full}`?")))
                }
                None => unknown,
            };
        };
        if self.groups.contains_key(&id) {
            return Error::unknown("node", name, self.names.keys().map(|name| &**name));
        }
        let inside = self.nodes[id].state.rig().into_iter().flat_map(|rig| &rig.model.nodes);
        let parts: Vec<_> = inside.filter_map(|node| node.name.as_deref()).collect();
        let names: Vec<_> = parts.iter().map(|part| format!("{root}/{part}")).collect();
        let unknown = Error::unknown("node", &format!("{root}/{inner}"), names.iter().map(String::as_str));
        if parts.is_empty() {
            return unknown;
        }
        Error::new(unknown.kind(), format!("{unknown} (the model has {:.2000})", printable(parts.join(", "))))
    }

    fn entry(&self, node: impl Into<NodeRef>) -> Result<&Entry> {
        Ok(&self.nodes[self.resolve(&node.into())?])
    }

    /// The node itself, then its parent, and so on up.
    fn lineage(&self, id: NodeId) -> impl Iterator<Item = &Entry> {
        std::iter::successors(Some(&self.nodes[id]), |entry| entry.state.parent.map(|parent| &self.nodes[parent]))
    }

    pub(crate) fn world_from_node(&self, id: NodeId) -> Affine3A {
        self.posed(None).world_from_node(&self.nodes[id].state)
    }

    /// The node's state, for a change that this tick will then send.
    fn edit(&mut self, id: NodeId) -> &mut NodeState {
        self.touch(id);
        let entry = &mut self.nodes[id];
        if !std::mem::replace(&mut entry.edited, true) {
            self.pending.edited.push(id);
        }
        &mut entry.state
    }
}

fn describe(state: &NodeState) -> String {
    state.name.as_ref().map_or_else(|| "the node".to_owned(), |name| format!("`{}`", printable(name)))
}
