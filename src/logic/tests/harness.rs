//! Runs logic without a GPU, and shows tests what would be drawn.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::{Affine3A, Vec3};
use tempfile::TempDir;

use crate::Result;
use crate::files::Files;
use crate::logic::{Input, Simulation, Sources};
use crate::playback::Playback;
use crate::scene::{Moment, NodeState};

/// A simulation and its playback.
pub struct Harness {
    pub simulation: Simulation,
    pub playback: Playback,
    /// The moment that was shown last, at which positions are read.
    pub moment: Moment,
    /// The number of the newest tick.
    ticks: u32,
    dt: Duration,
    folder: Option<TempDir>,
}

impl Harness {
    /// Writes the texts as `scene.toml`, `feed.jsonl` and `script.luau`, and makes tick 0.
    pub fn of(scene: &str, feed: impl AsRef<[u8]>, script: &str) -> Result<Self> {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let script_key = if script.is_empty() { "" } else { "script = 'script.luau'" };
        fs::write(path("scene.toml"), format!("{script_key}\n{scene}")).unwrap();
        fs::write(path("feed.jsonl"), feed).unwrap();
        fs::write(path("script.luau"), script).unwrap();
        let harness = Self::open(Files::disk(), &path("scene.toml"), Some(path("feed.jsonl")), 0)?;
        Ok(Self { folder: Some(folder), ..harness })
    }

    pub fn open(files: Files, scene: &Path, feed: Option<PathBuf>, seed: u64) -> Result<Self> {
        let sources = Sources { file: Some(scene.into()), feed, seed, is_strict: true, ..Sources::default() };
        let mut simulation = Simulation::load(&sources, &files)?;
        let mut playback = Playback::new();
        playback.push(simulation.tick(&Input::new())?)?;
        let moment = playback.moment();
        let dt = Duration::from_secs_f64(simulation.cadence().dt());
        Ok(Self { simulation, playback, moment, ticks: 0, dt, folder: None })
    }

    pub fn folder(&self) -> &Path {
        self.folder.as_ref().unwrap().path()
    }

    pub fn tick(&mut self, input: &Input) -> Result<()> {
        self.ticks += 1;
        self.playback.push(self.simulation.tick(input)?)
    }

    /// Shows a moment, which is counted in ticks. Any ticks that it needs are made with no input.
    pub fn show(&mut self, ticks: f64) -> Result<&mut Self> {
        while f64::from(self.ticks) < ticks {
            self.tick(&Input::default())?;
        }
        let reached = self.simulation.cadence().time_of(ticks as u64);
        self.playback.advance_to(reached + self.dt.mul_f64(ticks.fract()));
        self.moment = self.playback.moment();
        Ok(self)
    }

    /// Makes one tick and shows it.
    pub fn play(&mut self, input: &Input) -> Result<&mut Self> {
        self.tick(input)?;
        self.show(f64::from(self.ticks))
    }

    pub fn node(&self, name: &str) -> Option<&NodeState> {
        self.playback.nodes.iter().flatten().find(|node| node.name.as_deref() == Some(name))
    }

    pub fn matrix(&self, name: &str) -> Affine3A {
        let node = self.node(name).unwrap_or_else(|| panic!("`{name}` is not in the playback"));
        self.playback.world_from_node(node, self.moment, None)
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.matrix(name).translation.into()
    }

    #[track_caller]
    pub fn assert_at(&self, name: &str, due: impl Into<Vec3>) {
        let shown = self.position(name);
        let due = due.into();
        assert!(shown.distance(due) < 1e-3, "`{name}` is at {shown}, not {due}");
    }
}

/// Asserts that the outcome is an error whose message has all of `parts`.
#[track_caller]
pub fn assert_says<T>(outcome: Result<T>, parts: &[&str]) {
    let message = outcome.err().unwrap_or_else(|| panic!("no error where {parts:?} was due")).to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}
