//! What a simulation is made from: its files, and the flags that override them.

use std::path::{Path, PathBuf};

use super::demo;
use crate::load::{Files, Library, SceneFile, has_extension};
use crate::scene::CameraOverride;
use crate::scene::keys::{Background, Environment, Patch, Render};
use crate::{Error, ErrorKind, Result};

pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub file: Option<PathBuf>,
    pub animation: Option<String>,
    pub script: Option<PathBuf>,
    pub feed: Option<PathBuf>,
    pub live: bool,
    pub input: Option<PathBuf>,
    pub input_out: Option<PathBuf>,
    pub saves: Option<PathBuf>,
    pub seed: u64,
    pub tick_rate: Option<f64>,
    pub camera: Option<String>,
    /// With `size`, it makes the view that logic reads without a window.
    pub camera_override: CameraOverride,
    pub size: Option<[u32; 2]>,
    pub environment: Option<PathBuf>,
    pub background: Option<Background>,
    /// Each `KEY=VALUE` of `--set`.
    pub assignments: Vec<String>,
}

impl Sources {
    pub fn is_model(&self) -> bool {
        self.file.as_ref().is_some_and(|file| has_extension(file, "gltf") || has_extension(file, "glb"))
    }

    /// The demo runs when nothing else would.
    pub fn or_demo(&self, has_logic: bool) -> (Self, Files) {
        if has_logic || self.file.is_some() || self.script.is_some() || self.feed.is_some() {
            return (self.clone(), Files::disk());
        }
        (Self { file: Some(demo::SCENE.into()), ..self.clone() }, Files::built_in(demo::FILES))
    }

    /// The `[render]` keys that `--set` gives. They rank above `--quality`, and the file's own below it.
    pub fn assigned_render(&self) -> Result<Render> {
        let mut assigned = SceneFile::default();
        self.assignments.iter().try_for_each(|assignment| assigned.set(assignment))?;
        Ok(assigned.render())
    }

    pub(super) fn saves_folder(&self) -> PathBuf {
        let beside = self.file.as_deref().or(self.script.as_deref()).and_then(Path::parent);
        self.saves.clone().unwrap_or_else(|| beside.unwrap_or(Path::new("")).join("saves"))
    }

    pub(super) fn read_scene(&self, files: &Files, library: &mut Library) -> Result<SceneFile> {
        match &self.file {
            None => Ok(SceneFile::default()),
            Some(path) if self.is_model() => SceneFile::for_model(library, path, self.animation.as_deref()),
            Some(path) if has_extension(path, "toml") => SceneFile::read(files, path),
            Some(path) => {
                let cause = "expected a scene (.toml) or a model (.gltf, .glb); a script takes --script, a feed --feed";
                Err(Error::new(ErrorKind::File, cause).at(path.display()))
            }
        }
    }

    pub(super) fn override_keys(&self, scene: &mut SceneFile) -> Result<()> {
        self.assignments.iter().try_for_each(|assignment| scene.set(assignment))?;
        let hdr = self.environment.clone().map_or(Patch::Keep, Patch::Set);
        let background = self.background.map_or(Patch::Keep, Patch::Set);
        scene.set_environment(Environment { hdr, background, ..Environment::new() })
    }
}
