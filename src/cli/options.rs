//! Turns flags into the options of a run, and refuses those that make no sense together.

use std::collections::HashSet;
use std::path::PathBuf;

use super::flags::Flags;
use crate::app::{Capture, Format, Length, Mode, Options, PictureOptions, Target, WindowOptions};
use crate::files::{Files, has_extension, is_model};
use crate::limits::GIF_FPS;
use crate::load::SaveMode;
use crate::logic::{DEFAULT_SIZE, InputOut, RunSaver, Sources};
use crate::output::{Guard, is_stream};
use crate::scene::CameraOverride;
use crate::terminal::printable;
use crate::time::nearest;
use crate::view::Pace;
use crate::{Error, ErrorKind, Result};

/// A recording with one of these suffixes is meant to be a file, in a format that is not written.
const OTHER_FORMATS: [&str; 13] =
    ["apng", "avi", "avif", "jpeg", "jpg", "m4v", "mkv", "mov", "mpg", "png", "webm", "webp", "wmv"];

impl Flags {
    /// Checks the flags and groups them. `scene` is the file to open if the flags name none.
    pub fn into_options(self, scene: Option<PathBuf>) -> Result<Options> {
        let mode = self.mode()?;
        if self.eye.is_some() && self.eye == self.target {
            return Err(usage("--eye is at the point that it looks at; give another --target"));
        }
        if self.file.iter().any(|path| path == "-") && self.feed.as_ref().is_some_and(|path| path == "-") {
            return Err(usage("the table and the feed cannot both come from standard input"));
        }
        self.check_outputs_differ()?;
        let guard = Guard::new(self.overwrite);
        let is_live_play = matches!(mode, Mode::Window(_)) && self.input.is_none() && self.saved_run.is_none();
        let is_table =
            |path: &&PathBuf| !is_model(path) && !has_extension(path, "toml") && !has_extension(path, "feed");
        if let Some(other) = self.file.iter().find(|path| !is_table(path)).filter(|_| self.file.len() > 1) {
            return Err(usage("only tables can be opened together, and this is none").at(other.display()));
        }
        let save = self.saver(&guard)?;
        let maps = self.map.iter().map(|source| format!("map={}", toml::Value::from(source.as_str())));
        let tracks = self.track.into_iter().chain(maps).collect();
        let mut files = self.file.into_iter();
        let sources = Sources {
            home: Default::default(),
            record: None,
            chosen_settings: Default::default(),
            file: files.next().or(scene),
            more_tables: files.collect(),
            file_is_model: Default::default(),
            animation: self.animation,
            variant: self.variant,
            script: self.script,
            feed: self.feed,
            feed_files: Default::default(),
            live: self.live,
            feed_starts_at_0: self.feed_start == 0,
            feed_end: self.feed_end.map(Into::into),
            is_repeat: false,
            is_strict: self.check,
            tracks,
            exploration: None,
            title: self.title,
            saved_run: self.saved_run,
            save,
            follow: self.follow,
            shots: self.shots,
            input: self.input,
            input_out: self.input_out.map(|path| InputOut::new(path, guard.clone())),
            save_mode: if is_live_play || self.saves.is_some() { SaveMode::OnDisk } else { SaveMode::in_memory() },
            saves: self.saves,
            guard,
            seed: self.seed,
            tick_rate: self.tick_rate.or(self.tick_ms.map(|milliseconds| 1e3 / milliseconds)),
            camera: self.camera,
            camera_override: CameraOverride { eye: self.eye, target: self.target, fov: self.fov },
            size: self.size,
            environment: self.environment,
            background: self.background,
            assignments: self.set,
        };
        if sources.animation.is_some() && !sources.is_model() {
            log::warn!("--animation does nothing without a model as FILE; in a scene, give the node an `animation`");
        }
        if sources.variant.is_some() && !sources.is_model() {
            log::warn!("--variant does nothing without a model as FILE; in a scene, give the node a `variant`");
        }
        if !sources.tracks.is_empty() && !sources.is_table() {
            log::warn!("--track and --map do nothing without a table as FILE; in a scene, give the node `tracks`");
        }
        if sources.live && sources.feed.is_none() {
            log::warn!("--live does nothing without a --feed");
        }
        if self.frame_times.is_some() && matches!(mode, Mode::Window(_)) {
            log::warn!("--frame-times does nothing in a window; add --record or --headless");
        }
        Ok(Options {
            mode,
            sources,
            pace: Pace {
                at: self.at,
                speed: self.speed,
                max_stall: self.max_stall.map(nearest),
                turntable: self.turntable,
            },
            history: (self.history * f64::from(1 << 20)) as usize,
            picture: PictureOptions {
                interpolation: self.interpolation,
                show: self.show,
                quality: self.quality,
                tonemap: self.tonemap,
                exposure: self.exposure,
                samples: self.samples,
            },
            size: self.size.unwrap_or(DEFAULT_SIZE),
            is_muted: self.mute,
            stats: self.stats,
            player: None,
        })
    }

    fn saver(&self, guard: &Guard) -> Result<Option<RunSaver>> {
        let Some(path) = &self.save else { return Ok(None) };
        let feed = self.feed.as_ref().ok_or_else(|| usage("--save keeps a feed; give one with --feed"))?;
        if !has_extension(path, "feed") {
            return Err(usage("--save writes a saved run; name a .feed file"));
        }
        if self.file.iter().any(|path| path == "-") {
            return Err(usage("--save cannot keep a table from standard input; name a file"));
        }
        guard.note_input(feed);
        RunSaver::new(path.clone(), self.file.clone(), self.kept.clone(), feed, guard.clone()).map(Some)
    }

    fn check_outputs_differ(&self) -> Result<()> {
        let outputs = [&self.screenshot, &self.record, &self.stats, &self.input_out, &self.save];
        let mut seen = HashSet::new();
        for path in outputs.into_iter().flatten().filter(|path| !is_stream(path)) {
            if !seen.insert(Files::disk().identity(path)) {
                return Err(usage("two outputs have this name; give each its own").at(path.display()));
            }
        }
        Ok(())
    }

    /// Decides between a check, a capture and a window.
    fn mode(&self) -> Result<Mode> {
        let recorded = self.record.clone().map(Target::recording);
        let gif = recorded.as_ref().is_some_and(|target| target.format == Format::Gif);
        let fps = self.fps.unwrap_or(if gif { 25.0 } else { 60.0 });
        if gif && fps > GIF_FPS {
            return Err(usage(format!("a GIF plays at {GIF_FPS} fps at most; lower --fps, or record an .mp4")));
        }
        if self.frames.is_some() && recorded.as_ref().is_none_or(|target| target.format != Format::Folder) {
            return Err(usage("--frames is for a recording to a folder; give --record FOLDER"));
        }
        if self.check {
            if self.screenshot.is_some() || self.record.is_some() {
                log::warn!("--check draws nothing, so no picture is saved");
            }
            if self.duration.is_some() && self.input.is_none() && self.feed.is_none() {
                log::warn!(
                    "--check runs no ticks without --input or --feed; to run them, give --headless in its place"
                );
            }
            return Ok(Mode::Check { idle_ticks: 0 });
        }
        if let Some(path) = &self.screenshot {
            if path.extension().is_some() && !has_extension(path, "png") {
                return Err(usage("--screenshot writes a PNG; name a .png file"));
            }
            let target = Some(Target { format: Format::Png, path: path.clone() });
            return Ok(Mode::Capture(Capture { target, fps, length: Length::Frames(1), part: None }));
        }
        if self.record.is_some() || self.headless {
            return self.recording(recorded, fps).map(Mode::Capture);
        }
        Ok(Mode::Window(WindowOptions {
            fullscreen: self.fullscreen,
            vsync: !self.no_vsync,
            paused: self.paused,
            fps_cap: self.fps,
            duration: self.duration.map(nearest),
            has_default_size: self.size.is_none(),
        }))
    }

    /// Makes the options of `--record`, or of `--headless` if there is no target.
    fn recording(&self, target: Option<Target>, fps: f64) -> Result<Capture> {
        if let Some(Target { format: Format::Folder, path }) = &target
            && path.extension().is_some()
            && !path.is_dir()
        {
            if OTHER_FORMATS.iter().any(|suffix| has_extension(path, suffix)) {
                let cause = "--record writes a .gif, an .mp4 or a folder of frames, and --screenshot a .png";
                return Err(usage(cause).at(path.display()));
            }
            log::warn!("--record writes a .gif or an .mp4, so {} will be a folder of PNGs", printable(path.display()));
        }
        let length = match (&self.frame_times, self.duration.map(|seconds| (seconds * fps).round() as u64)) {
            (Some(path), _) => Length::Listed(path.clone()),
            (_, Some(0)) => return Err(usage(format!("--duration is too short for one frame at {fps} fps"))),
            (_, Some(frames)) => Length::Frames(frames),
            _ => Length::Whole,
        };
        Ok(Capture { target, fps, length, part: self.frames.clone() })
    }
}

pub fn usage(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Usage, cause)
}
