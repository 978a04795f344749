//! What a simulation is made from: its files, and the flags that override them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::feed::{FeedFiles, LineRules};
use super::{Feed, InputOut, RunSaver, SavedRun, demo};
use crate::files::{Files, Home, PathRecord, has_extension, is_model};
use crate::keys::{Background, Environment, Patch, Render};
use crate::load::{
    FirstView, Library, SaveMode, Saves, SceneFile, SharedTables, ShotList, TableScene, assigned_keys, printed,
    title_node,
};
use crate::output::{Guard, is_piped};
use crate::scene::{Assets, CameraOverride, RunSettings, aspect_of};
use crate::{Error, ErrorKind, Result};

/// The picture's size in pixels, where `--size` does not give it.
pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// All that a simulation is made from. A field with no comment holds the flag of the same name.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Where the relative paths of a scene and its logic start.
    pub home: Home,
    /// The list that takes the path of each file that is read, for `--pack`.
    pub record: Option<PathRecord>,
    /// The settings that a packed game's player chose before. They override the scene's, and those of `init`.
    pub chosen_settings: RunSettings,
    /// The scene file, model or table.
    pub file: Option<PathBuf>,
    /// The tables that are shown together with `file`.
    pub more_tables: Vec<PathBuf>,
    /// Whether `file` is a model. The answer is cached, because finding it may read the file.
    pub file_is_model: OnceLock<bool>,
    pub animation: Option<String>,
    pub variant: Option<String>,
    pub script: Option<PathBuf>,
    pub feed: Option<PathBuf>,
    /// The feed file as it was last read, which all clones of these sources share.
    pub feed_files: FeedFiles,
    pub live: bool,
    /// Whether a feed's first line is part of tick 0.
    pub feed_starts_at_0: bool,
    /// The line that must end the feed.
    pub feed_end: Option<Arc<str>>,
    /// Whether an earlier run has made the same ticks, and has printed and written all that they do.
    pub is_repeat: bool,
    /// Whether the run is only to find faults, so that what would be skipped with a warning is an error.
    pub is_strict: bool,
    /// Each `KEY=VALUE` of `--track`, with each `--map` as one too.
    pub tracks: Vec<String>,
    /// What a window's runs of the same tables share, so that a new filter is quick and keeps the view.
    pub exploration: Option<(SharedTables, FirstView)>,
    pub title: Option<String>,
    /// The saved run that is played, which has the feed and the files.
    pub saved_run: Option<Arc<SavedRun>>,
    pub save: Option<RunSaver>,
    pub follow: Option<String>,
    /// The file of shots, which replace any that the scene has.
    pub shots: Option<PathBuf>,
    pub input: Option<PathBuf>,
    pub input_out: Option<InputOut>,
    pub saves: Option<PathBuf>,
    /// Whether saves go to the disk or stay in memory.
    pub save_mode: SaveMode,
    /// The record of the files that the run reads, which no output may replace.
    pub guard: Guard,
    pub seed: u64,
    pub tick_rate: Option<f64>,
    pub camera: Option<String>,
    /// The values of `--eye`, `--target` and `--fov`. With `size`, they give the view that logic reads without a window.
    pub camera_override: CameraOverride,
    pub size: Option<[u32; 2]>,
    pub environment: Option<PathBuf>,
    pub background: Option<Background>,
    /// Each `KEY=VALUE` of `--set`.
    pub assignments: Vec<String>,
}

impl Sources {
    pub fn is_model(&self) -> bool {
        *self.file_is_model.get_or_init(|| self.file.as_deref().is_some_and(is_model))
    }

    /// Returns whether `file` is taken as a table, which is so for any file that is not a model or a `.toml` scene.
    pub fn is_table(&self) -> bool {
        !self.is_model() && self.file.as_ref().is_some_and(|file| !has_extension(file, "toml"))
    }

    /// Returns whether a camera that frames the scene should keep all that the feed moves in sight.
    pub(super) fn frames_feed(&self) -> bool {
        let is_aimed = self.camera.is_some() || self.camera_override.eye.is_some() || self.follow.is_some();
        !is_aimed && self.feed.is_some()
    }

    /// Returns whether the feed is read ahead, so that the first picture frames all of the run.
    pub(super) fn surveys_feed(&self) -> bool {
        // A saved run widens its view as it goes if the live run did.
        let was_piped = self.saved_run.as_ref().is_some_and(|run| run.was_piped());
        self.frames_feed() && !self.is_strict && !self.has_piped_feed() && !was_piped
    }

    pub fn has_piped_feed(&self) -> bool {
        self.feed.as_deref().is_some_and(is_piped)
    }

    /// Returns the sources of a run that makes the same ticks again, and leaves no other trace.
    pub fn for_repeat(&self) -> Self {
        Self { is_repeat: true, input_out: None, save: None, save_mode: self.save_mode.for_repeat(), ..self.clone() }
    }

    /// Makes relative paths start from a game's folder, and chooses the scene in it. The paths of `--script`, `--shots`
    /// and `--feed` are made absolute first, since the user wrote them from the working directory.
    pub fn open_game(&mut self, home: Home, scene: PathBuf) -> Result<()> {
        let feed = self.feed.as_mut().filter(|feed| !is_piped(feed));
        for path in [self.script.as_mut(), self.shots.as_mut(), feed].into_iter().flatten() {
            *path = std::path::absolute(&path).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
        }
        self.home = home;
        self.file = Some(scene);
        Ok(())
    }

    /// Notes that nothing can stop the run from starting any more. Until then, `--input-out` does not replace the input
    /// of an earlier run.
    pub fn note_start(&self) -> Result<()> {
        self.input_out.as_ref().map_or(Ok(()), InputOut::note_start)
    }

    pub fn aspect(&self) -> f32 {
        aspect_of(self.size.unwrap_or(DEFAULT_SIZE))
    }

    /// Opens the feed, if there is one, to be read from its first line.
    pub(super) fn open_feed(&self) -> Result<Option<Feed>> {
        let Some(path) = &self.feed else { return Ok(None) };
        let rules = LineRules {
            first_tick: (!self.feed_starts_at_0).into(),
            answers_input: self.input_out.is_some(),
            end: self.feed_end.clone(),
            saved_head: self.saved_run.as_ref().map(|run| run.head_lines()),
        };
        let mut feed = Feed::open(path, rules, &self.feed_files)?;
        feed.is_strict = self.is_strict;
        feed.warns = !self.is_repeat;
        feed.saver.clone_from(&self.save);
        if let Some(run) = &self.saved_run {
            feed.folder = run.feed_folder().to_owned();
        }
        Ok(Some(feed))
    }

    /// Returns the last tick of the input file, or else of a feed in a regular file. It may read all of that file.
    pub fn last_tick(&self) -> Option<u64> {
        match &self.input {
            Some(path) => super::input::Replay::open(path).ok().map(|replay| replay.last_tick),
            None if self.has_piped_feed() => None,
            None => self.open_feed().ok()??.ticks().ok()?,
        }
    }

    /// Returns the sources and the files of a run that is about to start. If there is nothing to run, they are the demo's.
    pub fn for_next_run(&self, has_logic: bool) -> (Self, Files) {
        let mut sources = Self { input_out: self.input_out.as_ref().map(InputOut::for_next_run), ..self.clone() };
        let mut files = self.files();
        if !has_logic && self.file.is_none() && self.script.is_none() && self.feed.is_none() {
            sources.file = Some(demo::SCENE.into());
            files.home = Home::BuiltIn(demo::FILES);
        }
        (sources, files)
    }

    /// Returns a reader with the run's home and guard, and with the files of any saved run.
    pub fn files(&self) -> Files {
        let mut files = Files::disk();
        files.home = self.home.clone();
        files.record = self.record.clone();
        files.guard = self.guard.clone();
        if let Some(run) = &self.saved_run {
            run.add_files_to(&mut files);
        }
        if let Some(saver) = &self.save {
            saver.record_files_of(&mut files);
        }
        files
    }

    /// Reads the shots that `--shots` names, or else those of the scene file.
    pub fn read_shots(&self) -> Result<ShotList> {
        let files = self.files();
        match (&self.shots, &self.file) {
            (Some(path), _) => ShotList::read(&files, path),
            (None, Some(path)) if has_extension(path, "toml") && !self.is_model() => ShotList::of_scene(&files, path),
            _ => Ok(ShotList::default()),
        }
    }

    /// Returns the path of the script that runs with a scene file, if any does.
    pub fn main_script(&self) -> Result<Option<PathBuf>> {
        let scene = self.file.as_deref().map(|path| SceneFile::read(&self.files(), path)).transpose()?;
        Ok(self.script.clone().or(scene.and_then(|scene| scene.script())))
    }

    /// Returns the `[render]` keys that `--set` gives. They override `--quality`, which overrides the scene file's own.
    pub fn assigned_render(&self) -> Result<Render> {
        let mut assigned = SceneFile::default();
        self.assignments.iter().try_for_each(|assignment| assigned.set(assignment))?;
        Ok(assigned.render())
    }

    fn open_saves(&self) -> Saves {
        let beside = self.file.as_deref().or(self.script.as_deref()).and_then(Path::parent);
        let folder = self.saves.clone().unwrap_or_else(|| beside.unwrap_or(Path::new("")).join("saves"));
        Saves::new(folder, self.save_mode.clone(), self.guard.clone())
    }

    /// Reads `file` as a scene. A model or a table is given a scene that shows it.
    pub(super) fn read_scene(&self, files: &Files, library: &mut dyn Assets) -> Result<SceneFile> {
        match &self.file {
            None => Ok(SceneFile::default()),
            Some(path) if self.is_model() => {
                SceneFile::for_model(library, path, self.animation.as_deref(), self.variant.as_deref())
            }
            Some(path) if has_extension(path, "toml") => SceneFile::read(files, path),
            Some(path) if has_extension(path, "luau") || has_extension(path, "lua") => {
                Err(Error::new(ErrorKind::File, "this is a script; open its scene, or give it to --script")
                    .at(path.display()))
            }
            Some(path) if path.is_dir() => {
                Err(Error::new(ErrorKind::File, "this is a folder; name a file in it, such as scene.toml")
                    .at(path.display()))
            }
            Some(_) => SceneFile::of(self.table_scene(library)?),
        }
    }

    fn table_scene(&self, library: &mut dyn Assets) -> Result<toml::Table> {
        let scene = TableScene {
            files: self.file.iter().chain(&self.more_tables).map(PathBuf::as_path).collect(),
            keys: assigned_keys(&self.tracks)?,
            aspect: self.aspect(),
            followed: self.follow.as_deref(),
            has_title: self.title.is_some(),
            first_view: self.exploration.as_ref().map(|(_, view)| view.clone()).unwrap_or_default(),
        };
        scene.build(library)
    }

    /// Returns the keys of the node that `--title` adds.
    pub(super) fn title_keys(&self) -> Option<toml::Table> {
        self.title.as_deref().map(|text| title_node(text, self.aspect()))
    }

    /// Returns the library that a run loads its assets through.
    pub(super) fn library(&self, files: &Files) -> Result<Library> {
        let mut own_files = files.clone();
        own_files.is_strict = self.is_strict;
        if self.file.iter().chain(&self.more_tables).any(|file| file == "-") {
            own_files.add_standard_input()?;
        }
        let mut library = Library::new(own_files);
        library.saves = self.open_saves();
        if let Some((tables, _)) = &self.exploration {
            library.share_tables(tables.clone());
        }
        Ok(library)
    }

    /// Returns the scene that the tables are shown in, as a file. `assignments` are in the form of `--set`.
    pub fn printed_scene(&self, assignments: &[String]) -> Result<String> {
        let mut library = self.library(&Files::disk())?;
        printed(self.table_scene(&mut library)?, self.title_keys(), assignments, self.camera_override)
    }

    /// Applies `--set`, `--environment` and `--background` to a scene.
    pub(super) fn override_keys(&self, scene: &mut SceneFile) -> Result<()> {
        self.assignments.iter().try_for_each(|assignment| scene.set(assignment))?;
        let hdr = Patch::if_some(self.environment.clone());
        let background = Patch::if_some(self.background);
        scene.set_environment(Environment { hdr, background, ..Environment::new() })
    }
}
