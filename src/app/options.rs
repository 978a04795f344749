//! What the user asked for, checked and grouped by who needs it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::Vec3;

use crate::render::Show;
use crate::scene::Quality;
use crate::scene::keys::{Background, Tonemap};

#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    pub sources: Sources,
    pub pace: Pace,
    pub placement: Placement,
    pub look: Look,
    pub size: [u32; 2],
    pub stats: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Mode {
    Window(WindowOptions),
    Capture(Capture),
    Check,
}

#[derive(Clone, Copy, Debug)]
pub struct WindowOptions {
    pub fullscreen: bool,
    pub vsync: bool,
    pub paused: bool,
    pub fps_cap: Option<f64>,
    pub duration: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Capture {
    /// Without one, frames are drawn and not kept.
    pub target: Option<Target>,
    pub fps: f64,
    pub length: Length,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub format: Format,
    pub path: PathBuf,
}

impl Target {
    /// The name decides the format.
    pub fn recording(path: PathBuf) -> Self {
        let known = [("gif", Format::Gif), ("mp4", Format::Mp4)];
        let format = known.into_iter().find(|(extension, _)| has_extension(&path, extension));
        Self { format: format.map_or(Format::Folder, |(_, format)| format), path }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Folder,
    Gif,
    Mp4,
}

#[derive(Clone, Debug)]
pub enum Length {
    Frames(u64),
    /// A file of frame times.
    Listed(PathBuf),
    OfFeed,
}

/// What the world is made from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub file: Option<PathBuf>,
    pub animation: Option<String>,
    pub script: Option<PathBuf>,
    pub feed: Option<PathBuf>,
    pub live: bool,
    pub seed: u64,
    pub tick_rate: Option<f64>,
    pub camera: Option<String>,
    pub environment: Option<PathBuf>,
    pub background: Option<Background>,
    /// Each `KEY=VALUE` of `--set`.
    pub assignments: Vec<String>,
}

impl Sources {
    pub fn is_model(&self) -> bool {
        self.file.as_ref().is_some_and(|file| has_extension(file, "gltf") || has_extension(file, "glb"))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The world time of the first frame, in seconds.
    pub at: f64,
    pub speed: f64,
    pub max_stall: Duration,
}

/// What flags say of the camera, over any in the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov: Option<f32>,
}

/// What flags, and later the inspector, say of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub interpolation: Interpolation,
    pub show: Show,
    pub quality: Option<Quality>,
    pub tonemap: Option<Tonemap>,
    pub exposure: Option<f32>,
}

impl Look {
    pub const QUALITIES: [(&str, Quality); 3] =
        [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
    pub const SHOWS: [(&str, Show); 6] = [
        ("final", Show::Final),
        ("albedo", Show::Albedo),
        ("normal", Show::Normal),
        ("depth", Show::Depth),
        ("shadow", Show::Shadow),
        ("reflection", Show::Reflection),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    On,
    Off,
    Compare,
}

impl Interpolation {
    pub const NAMED: [(&str, Self); 3] = [("on", Self::On), ("off", Self::Off), ("compare", Self::Compare)];
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
