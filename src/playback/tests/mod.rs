//! Tests of what the playback shows of what logic did. They need no disk and no GPU.

mod answers;
mod arm;
mod clips;
mod glides;
mod history;
mod motion;
pub mod random;
mod rewinding;
mod tracks;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{Affine3A, Vec3};

use super::Playback;
use crate::Result;
use crate::files::Files;
use crate::keys::{AssetKind, Geometry, Node, Shape};
use crate::load::Library;
use crate::scene::{
    Assets, Font, Ground, Image, Lease, Leased, MaterialShader, Mesh, Model, Moment, NodeState, Panorama, Relief,
};
use crate::world::World;

/// A world, and the playback that follows it.
pub struct Fixture {
    pub world: World,
    pub playback: Playback,
    /// The moment that was last shown.
    pub moment: Moment,
    tick_length: Duration,
}

impl Fixture {
    /// Shows tick 0 of a world that has these nodes and ticks ten times a second.
    pub fn of(nodes: &[Node]) -> Self {
        Self::ticking_every(100, nodes)
    }

    pub fn ticking_every(milliseconds: u64, nodes: &[Node]) -> Self {
        Self::new(Box::new(OnlyTheArm(Arc::new(arm::model()))), milliseconds, Playback::new(), nodes)
    }

    /// Shows tick 0 of a world in which `t.csv` is this table. The playback keeps `history` bytes of its past.
    pub fn with_table(table: &str, history: usize, nodes: &[Node]) -> Self {
        let mut files = Files::disk();
        files.add(Path::new("t.csv"), table.into());
        Self::new(Box::new(Library::new(files)), 100, Playback::with_history(history), nodes)
    }

    fn new(assets: Box<dyn Assets>, milliseconds: u64, mut playback: Playback, nodes: &[Node]) -> Self {
        let tick_length = Duration::from_millis(milliseconds);
        let mut world = World::new(assets);
        world.set_dt(tick_length.as_secs_f64());
        world.spawn_all(nodes).unwrap();
        playback.push(world.finish_tick()).unwrap();
        Self { moment: playback.moment(), world, playback, tick_length }
    }

    /// Makes the next tick, and leaves the picture where it is.
    #[track_caller]
    pub fn tick<T>(&mut self, logic: impl FnOnce(&mut World) -> Result<T>) -> T {
        self.world.begin_tick(self.tick_length * (self.world.tick() as u32 + 1));
        self.world.run_behaviours();
        let outcome = logic(&mut self.world).unwrap();
        self.playback.push(self.world.finish_tick()).unwrap();
        outcome
    }

    /// Makes an answer at a moment, counted in ticks, and leaves the picture where it is.
    #[track_caller]
    pub fn answer<T>(&mut self, ticks: f64, logic: impl FnOnce(&mut World) -> Result<T>) -> T {
        self.world.begin_answer(self.tick_length.mul_f64(ticks));
        let outcome = logic(&mut self.world).unwrap();
        self.playback.push(self.world.finish_answer()).unwrap();
        outcome
    }

    /// Makes a tick that sets one node's keys.
    #[track_caller]
    pub fn set(&mut self, name: &str, keys: Node) {
        self.tick(|world| world.set(name, &keys));
    }

    /// Shows a moment, counted in ticks. Any ticks that it lacks are made with no logic.
    pub fn show(&mut self, ticks: f64) -> &mut Self {
        while (self.world.tick() as f64) < ticks {
            self.tick(|_| Ok(()));
        }
        let time = self.tick_length.mul_f64(ticks);
        assert!(time >= self.playback.earliest(), "the playback cannot go back so far");
        self.playback.seek(time);
        self.moment = self.playback.moment();
        self
    }

    fn node(&self, name: &str) -> Option<&NodeState> {
        self.playback.nodes.iter().flatten().find(|node| node.name.as_deref() == Some(name))
    }

    fn matrix(&self, name: &str) -> Affine3A {
        self.playback.world_from_node(self.node(name).expect("it is in the playback"), self.moment, None)
    }

    #[track_caller]
    fn assert_at(&self, name: &str, due: impl Into<Vec3>) {
        assert_near(self.matrix(name).translation.into(), due);
    }
}

fn named(name: &str) -> Node {
    Node::new().name(name)
}

fn at_x(x: f32) -> Node {
    Node::new().position([x, 0.0, 0.0])
}

#[track_caller]
fn assert_near(shown: Vec3, due: impl Into<Vec3>) {
    let due = due.into();
    assert!(shown.distance(due) < 1e-3, "{shown} is not {due}");
}

/// Returns whether two transforms agree to a thousandth of their size, or to 0.001 if they are small.
pub fn alike(a: Affine3A, b: Affine3A) -> bool {
    let size = |numbers: &[f32]| numbers.iter().fold(1.0, |size, number| number.abs().max(size));
    a.matrix3.abs_diff_eq(b.matrix3, 1e-3 * size(&b.matrix3.to_cols_array()))
        && a.translation.abs_diff_eq(b.translation, 1e-3 * size(&b.to_cols_array()))
}

/// Assets that return the arm for any model and its sleeve for any shape.
struct OnlyTheArm(Arc<Model>);

impl Assets for OnlyTheArm {
    fn shape(&mut self, _: Shape) -> Arc<Mesh> {
        Arc::clone(&self.0.meshes[0][0].mesh)
    }

    fn model(&mut self, path: &Path) -> Result<Lease<Model>> {
        Ok(Arc::new(Leased(if path == "other arm.glb" { Arc::new(arm::model()) } else { Arc::clone(&self.0) })))
    }

    fn geometry(&mut self, keys: &Geometry) -> Result<Lease<Mesh>> {
        panic!("asked for {keys:?}")
    }

    fn font(&mut self, path: &Path) -> Result<Lease<Font>> {
        panic!("asked for {path:?}")
    }

    fn fallback_font(&self, letter: char) -> Option<Arc<Font>> {
        panic!("asked for {letter:?}")
    }

    fn sound(&mut self, path: &Path) -> Result<Lease<crate::scene::SoundClip>> {
        panic!("asked for {path:?}")
    }

    fn shader(&mut self, path: &Path) -> Result<Lease<MaterialShader>> {
        panic!("asked for {path:?}")
    }

    fn image(&mut self, path: &Path) -> Result<Lease<Image>> {
        panic!("asked for {path:?}")
    }

    fn panorama(&mut self, path: &Path) -> Result<Lease<Panorama>> {
        panic!("asked for {path:?}")
    }

    fn map(&mut self, keys: &crate::keys::Tracks, _: &crate::scene::Table) -> Result<Arc<dyn crate::scene::MapSheet>> {
        panic!("asked for {keys:?}")
    }

    fn table(&mut self, keys: &crate::keys::Tracks) -> Result<Lease<crate::scene::Table>> {
        panic!("asked for {keys:?}")
    }

    fn ground(&mut self, _: Vec3, relief: Relief<'_>) -> Result<Arc<Ground>> {
        panic!("asked for {relief:?}")
    }

    fn check_room(&mut self, files: &[(AssetKind, PathBuf)]) -> Result<()> {
        panic!("asked for {files:?}")
    }

    fn write_save(&mut self, name: &str, _: &[u8]) -> Result<()> {
        panic!("given {name:?}")
    }

    fn read_save(&self, name: &str) -> Result<Option<(PathBuf, String)>> {
        panic!("asked for {name:?}")
    }

    fn add_file(&mut self, path: PathBuf, _: Vec<u8>) {
        panic!("given {path:?}")
    }

    fn add_image(&mut self, path: PathBuf, _: Image) -> Result<()> {
        panic!("given {path:?}")
    }
}
