//! Runs logic without a GPU, and shows tests what would be drawn.

use std::fs;
use std::path::Path;
use std::time::Duration;

use glam::{Affine3A, Vec3};
use tempfile::TempDir;

use super::{Feed, Input, Script, Simulation};
use crate::Result;
use crate::load::{Files, Library, SceneFile};
use crate::scene::{Moment, NodeState, Stage, World};

pub struct Rehearsal {
    pub simulation: Simulation,
    pub stage: Stage,
    /// The one that reads from the stage see.
    pub moment: Moment,
    ticks: u32,
    dt: Duration,
    folder: Option<TempDir>,
}

impl Rehearsal {
    /// Writes the texts as `scene.toml`, `feed.jsonl` and `script.luau`, and makes tick 0.
    pub fn of(scene: &str, feed: impl AsRef<[u8]>, script: &str) -> Result<Self> {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("scene.toml"), format!("script = 'script.luau'\n{scene}")).unwrap();
        fs::write(path("feed.jsonl"), feed).unwrap();
        fs::write(path("script.luau"), script).unwrap();
        let feed = Feed::open(&path("feed.jsonl"))?;
        let rehearsal = Self::open(Files::disk(), &path("scene.toml"), Some(feed), 0)?;
        Ok(Self { folder: Some(folder), ..rehearsal })
    }

    pub fn open(files: Files, scene: &Path, feed: Option<Feed>, seed: u64) -> Result<Self> {
        let scene = SceneFile::read(&files, scene)?;
        let dt = Duration::from_secs_f64(1.0 / scene.tick_rate().unwrap_or(10.0));
        let script = scene.script().map(|path| Script::new(&files, &path, seed)).transpose()?;
        let mut world = World::new(Box::new(Library::new(files)));
        world.set_dt(dt.as_secs_f64());
        scene.populate(&mut world)?;
        let (mut simulation, mut stage) = (Simulation::new(world, feed, script), Stage::default());
        stage.push(simulation.init(None)?);
        let moment = stage.advance_to(Duration::ZERO);
        Ok(Self { simulation, stage, moment, ticks: 0, dt, folder: None })
    }

    pub fn folder(&self) -> &Path {
        self.folder.as_ref().unwrap().path()
    }

    pub fn tick(&mut self, input: &Input) -> Result<()> {
        self.ticks += 1;
        self.stage.push(self.simulation.tick(self.dt * self.ticks, self.dt.as_secs_f64(), input, None)?);
        Ok(())
    }

    /// Shows a moment, counted in ticks, after making those that it needs with no input.
    pub fn show(&mut self, ticks: f64) -> Result<&mut Self> {
        while f64::from(self.ticks) < ticks {
            self.tick(&Input::default())?;
        }
        self.moment = self.stage.advance_to(self.dt * ticks as u32 + self.dt.mul_f64(ticks.fract()));
        Ok(self)
    }

    /// Makes one tick and shows it.
    pub fn play(&mut self, input: &Input) -> Result<&mut Self> {
        self.tick(input)?;
        self.show(f64::from(self.ticks))
    }

    pub fn node(&self, name: &str) -> Option<&NodeState> {
        self.stage.nodes.iter().flatten().find(|node| node.name.as_deref() == Some(name))
    }

    pub fn matrix(&self, name: &str) -> Affine3A {
        let node = self.node(name).unwrap_or_else(|| panic!("`{name}` is not on the stage"));
        self.stage.world_from_node(node, self.moment, None)
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.matrix(name).translation.into()
    }

    #[track_caller]
    pub fn assert_at(&self, name: &str, due: impl Into<Vec3>) {
        let (shown, due) = (self.position(name), due.into());
        assert!(shown.distance(due) < 1e-3, "`{name}` is at {shown}, not {due}");
    }
}

#[track_caller]
pub fn assert_says<T>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.err().unwrap_or_else(|| panic!("no error where {parts:?} was due")).to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}
