//! The scene graph as logic sees it: always at a tick, never between two.

mod answer;
mod arrays;
mod components;
mod environment;
mod figures;
mod fitting;
mod following;
mod framing;
mod glides;
mod graph;
mod lookup;
mod material_registry;
mod materials;
mod measuring;
mod model_registry;
mod nodes;
mod origin;
mod pending;
mod queries;
mod quota;
mod request;
mod routes;
mod saves;
mod set;
mod settings;
mod steps;
#[cfg(test)]
mod tests;
mod tick;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::answer::Answering;
use self::components::Components;
use self::environment::Surroundings;
use self::following::Following;
use self::framing::Widening;
use self::material_registry::MaterialRegistry;
use self::model_registry::ModelRegistry;
use self::nodes::{Entry, Nodes};
use self::origin::OriginChoice;
use self::pending::Pending;
use self::quota::Usage;
pub(crate) use self::saves::FoundSaves;
use self::saves::SaveLog;
use crate::Result;
use crate::id::{AssetId, NodeId};
use crate::keys::{AssetKind, Motion};
use crate::scene::{Assets, Extras, Image, LogicState, NodeState, SpatialIndex, Summary};

/// The scene, for logic to read and change. Reads reflect earlier writes in the same tick.
///
/// [`set`](Self::set) and [`turn`](Self::turn) play out on the way to the tick.
/// [`spawn`](Self::spawn), [`reparent`](Self::reparent), [`teleport`](Self::teleport),
/// [`despawn`](Self::despawn) and [`cut_to`](Self::cut_to) happen at its time.
pub struct World {
    /// The world's identity, by which a playback refuses the changes of another world.
    id: AssetId,
    assets: Box<dyn Assets>,
    /// The folder that relative paths in keys start from.
    folder: PathBuf,
    author: Author,
    clock: TickClock,
    nodes: Nodes,
    components: Components,
    usage: Usage,
    materials: MaterialRegistry,
    models: ModelRegistry,
    surroundings: Surroundings,
    /// The index is built at the first ray or search, so a world that has none pays nothing for it.
    spatial_index: RefCell<Option<SpatialIndex>>,
    save_log: RefCell<SaveLog>,
    origin: OriginChoice,
    following: Following,
    widening: Widening,
    /// Whether this tick has changed anything that a group's figure is made from.
    has_stale_figures: bool,
    summary: Summary,
    pending: Pending,
    /// This is set while logic answers input between ticks.
    answering: Option<Answering>,
}

/// Who gives the world its keys.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// The keys come from flags, a scene file or Rust.
    User,
    /// The keys come from a script or a feed, which may name no URL.
    Logic,
}

/// Which tick the world is in.
#[derive(Clone, Copy, Default)]
struct TickClock {
    tick: u64,
    time: Duration,
    previous_time: Duration,
    /// The length of a tick that logic reads, in seconds.
    dt: f64,
}

impl World {
    /// Makes an empty world, in tick 0.
    pub(crate) fn new(assets: Box<dyn Assets>) -> Self {
        Self {
            id: AssetId::unique(),
            assets,
            folder: PathBuf::new(),
            author: Author::User,
            clock: TickClock::default(),
            nodes: Nodes::default(),
            components: Components::default(),
            usage: Usage::default(),
            materials: MaterialRegistry::default(),
            models: ModelRegistry::default(),
            surroundings: Surroundings::default(),
            spatial_index: RefCell::new(None),
            save_log: RefCell::default(),
            origin: OriginChoice::default(),
            following: Following::default(),
            widening: Widening::default(),
            has_stale_figures: false,
            summary: Summary::default(),
            pending: Pending::default(),
            answering: None,
        }
    }

    /// Says who gives the keys until the next call, and the folder that their relative paths start from.
    pub(crate) fn take_keys_from(&mut self, author: Author, folder: &Path) {
        self.author = author;
        folder.clone_into(&mut self.folder);
    }

    /// Refuses files that cannot all fit in memory, before any is decoded. The paths are as keys give them.
    pub(crate) fn check_room(&mut self, files: impl Iterator<Item = (AssetKind, PathBuf)>) -> Result<()> {
        let files = Vec::from_iter(files.map(|(kind, path)| (kind, self.folder.join(path))));
        self.assets.check_room(&files)
    }

    /// Makes `path` name these bytes in place of any file, for a model, texture, font, sound, shader, heightmap or panorama
    /// that is in memory. What was loaded from that path before stays as it is.
    pub fn add_file(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) {
        self.assets.add_file(path.into(), bytes.into());
    }

    /// Makes `path` name this picture, for a material's `texture` or `normal_map`, a terrain's `splat`, or the `image`
    /// of a `label` or `hud`. One that already names the path takes the new picture when it is next set.
    pub fn add_texture(&mut self, path: impl Into<PathBuf>, image: Image) -> Result<()> {
        self.assets.add_image(path.into(), image)
    }

    /// Returns the number of the tick being made. Tick 0 is the scene as loaded.
    pub fn tick(&self) -> u64 {
        self.clock.tick
    }

    /// Returns this tick's world time, in seconds. In [`Logic::respond`](crate::Logic::respond) it is the time that is
    /// displayed.
    pub fn time(&self) -> f64 {
        self.now().as_secs_f64()
    }

    /// Returns the world time at which what logic does now will happen.
    fn now(&self) -> Duration {
        self.answering.as_ref().map_or(self.clock.time, |answering| answering.time)
    }

    /// Returns the length of a tick, in seconds.
    pub fn dt(&self) -> f64 {
        self.clock.dt
    }

    /// Makes this tick the last. The program ends once it has been shown.
    pub fn quit(&mut self) {
        self.summary.logic.has_quit = true;
    }

    /// Makes all of this tick happen at its time, with nothing blending on the way. It suits a change of level.
    pub fn cut(&mut self) -> Result<()> {
        self.check_in_tick("cut")?;
        self.pending.is_cut = true;
        Ok(())
    }

    pub(crate) fn summary(&self) -> &Summary {
        &self.summary
    }

    pub(crate) fn assets(&mut self) -> &mut dyn Assets {
        &mut *self.assets
    }

    /// Trades asset libraries with another world, so that a restart need not load its files again.
    pub(crate) fn swap_assets(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.assets, &mut other.assets);
    }

    pub(crate) fn logic_state(&mut self) -> &mut LogicState {
        &mut self.summary.logic
    }

    pub(crate) fn set_is_model(&mut self, is_model: bool) {
        self.summary.framing.is_model = is_model;
    }

    /// Returns whether there has been anything to draw, in this tick or an earlier one. That means a visible mesh,
    /// water, line or emitter. Labels, HUD boxes and trails do not count.
    pub(crate) fn has_drawn(&self) -> bool {
        let is_drawn = |entry: &Entry| {
            let state = &entry.state;
            let has_geometry =
                state.parts.is_some() || state.water().is_some() || state.line().is_some() || state.emitter().is_some();
            has_geometry && self.lineage(state.id).all(|entry| entry.state.visible)
        };
        self.summary.framing.has_drawn || (!self.pending.edited.is_empty() && self.nodes.living().any(is_drawn))
    }

    /// Returns the node's state for changing, and notes that this tick must send it to the playback.
    fn edit(&mut self, id: NodeId) -> &mut NodeState {
        self.invalidate_bounds(id);
        let entry = &mut self.nodes[id];
        if !entry.edited {
            entry.edited = true;
            self.pending.edited.push(id);
        }
        &mut entry.state
    }

    /// Returns the node's `Extras` for changing, as `edit` does its state. They are allocated at first use.
    fn edit_extras(&mut self, id: NodeId) -> &mut Extras {
        let is_stepped = self.nodes[id].motion == Motion::Stepped;
        self.edit(id).extras.get_or_insert_with(|| Box::new(Extras { is_stepped, ..Extras::default() }))
    }
}
