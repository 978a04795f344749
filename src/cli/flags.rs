//! Every flag, and which of them cannot go together.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser};
use glam::DVec3;

use super::values::{frame_range, one_of, point, size, within};
use crate::app::{
    Capture, Format, Interpolation, Length, Mode, Options, Pace, PictureOptions, Start, Target, WindowOptions,
};
use crate::limits::{EXPOSURE, FOV, FPS, GIF_FPS, SAMPLES, SECONDS, SPEED, TICK_RATE};
use crate::load::has_extension;
use crate::logic::{DEFAULT_SIZE, Sources, is_piped};
use crate::render::Show;
use crate::scene::keys::{Background, Tonemap};
use crate::scene::{CameraOverride, Quality};
use crate::time::nearest;
use crate::{Error, ErrorKind, Result};

const TONEMAPS: [(&str, Tonemap); 3] =
    [("neutral", Tonemap::Neutral), ("aces", Tonemap::Aces), ("none", Tonemap::None)];

const EXAMPLES: &str = "\
Examples:
  inbetween                                            the built-in demo
  inbetween model.glb                                  look at a model
  inbetween buses.csv                                  play a log
  inbetween scene.toml --tick-ms 600                   a scene, with slower ticks
  python3 flock.py | inbetween --feed -                logic from another program
  inbetween scene.toml --screenshot out.png --at 2.5   one frame, with no window
  inbetween --record demo.gif --duration 4 --size 640x360

In a window, F1 opens the inspector, which lists the other keys, and Escape quits.";

/// A 3D renderer that draws smooth motion from slowly ticking logic.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES, args_override_self = true, allow_negative_numbers = true)]
pub struct Flags {
    /// A scene (.toml), a model (.gltf, .glb, .vrm) or a table of timed positions. With no FILE, script or feed, the demo runs
    file: Option<PathBuf>,

    /// Logic ticks a second, 0.1 to 1000 [default: 10]
    #[arg(long, help_heading = "Time", value_name = "HZ", value_parser = within(TICK_RATE))]
    tick_rate: Option<f64>,
    /// The length of a tick, in place of the rate
    #[arg(long, help_heading = "Time", value_name = "MS", conflicts_with = "tick_rate")]
    #[arg(value_parser = within(1e3 / TICK_RATE.end()..=1e3 / TICK_RATE.start()))]
    tick_ms: Option<f64>,
    /// World seconds a real second; negative goes back [default: 1; a long table plays in a minute]
    #[arg(long, help_heading = "Time", value_name = "X", value_parser = within(-SPEED..=SPEED))]
    speed: Option<f64>,
    /// Memory for going back
    #[arg(long, help_heading = "Time", value_name = "MIB", default_value = "256", value_parser = within(0.0..=1e6))]
    history: f64,
    /// Start paused
    #[arg(long, help_heading = "Time", conflicts_with_all = ["screenshot", "record", "headless", "check"])]
    paused: bool,
    /// `off` shows the last tick reached; `compare` splits the view, off on the left
    #[arg(long, help_heading = "Time", value_name = "MODE", default_value = "on")]
    #[arg(value_parser = one_of(&Interpolation::NAMED))]
    interpolation: Interpolation,
    /// A longer frame counts as this long
    #[arg(long, help_heading = "Time", value_name = "SECONDS", default_value = "1")]
    #[arg(value_parser = within(1e-6..=SECONDS))]
    max_stall: f64,
    /// The first frame's time, in seconds or as a table has it, such as 14:00 [default: the start]
    #[arg(long, help_heading = "Time", value_name = "TIME", value_parser = Start::parse)]
    at: Option<Start>,
    /// How long to record, or to keep the window open [default: a recording goes to its input's, feed's or table's end]
    #[arg(long, help_heading = "Time", value_name = "SECONDS", value_parser = within(0.0..=SECONDS))]
    duration: Option<f64>,
    /// A capture's frame rate, or a window's cap [default: 60, a GIF 25, no cap]
    #[arg(long, help_heading = "Time", value_name = "N", value_parser = within(FPS))]
    fps: Option<f64>,
    /// Uneven frames for a capture: each line is the milliseconds to the next frame
    #[arg(long, help_heading = "Time", value_name = "FILE", conflicts_with_all = ["fps", "duration"])]
    frame_times: Option<PathBuf>,

    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, help_heading = "View", value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Fill the screen
    #[arg(long, help_heading = "View")]
    fullscreen: bool,
    /// Do not wait for the screen's refresh
    #[arg(long, help_heading = "View")]
    no_vsync: bool,
    /// Look through this camera node [default: the first]
    #[arg(long, help_heading = "View", value_name = "NAME", conflicts_with = "eye")]
    camera: Option<String>,
    /// Place a camera here
    #[arg(long, help_heading = "View", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    eye: Option<DVec3>,
    /// Aim the camera at this point [default: the origin, with --eye]
    #[arg(long, help_heading = "View", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    target: Option<DVec3>,
    /// Keep the camera's offset from this node
    #[arg(long, help_heading = "View", value_name = "NAME")]
    follow: Option<String>,
    /// The camera goes round its target once in this time
    #[arg(long, help_heading = "View", value_name = "SECONDS", value_parser = within(1e-3..=SECONDS))]
    turntable: Option<f64>,
    /// The vertical field of view [default: the camera node's, or 45]
    #[arg(long, help_heading = "View", value_name = "DEGREES", value_parser = within(FOV))]
    fov: Option<f32>,

    /// Light by this .hdr or .exr panorama, in place of the sky
    #[arg(long, help_heading = "Picture", value_name = "FILE")]
    environment: Option<PathBuf>,
    /// `#rrggbb`, `sky` or `transparent` [default: sky]
    #[arg(long, help_heading = "Picture", value_name = "COLOUR")]
    background: Option<Background>,
    /// How light is fitted to the screen [default: neutral]
    #[arg(long, help_heading = "Picture", value_name = "CURVE", value_parser = one_of(&TONEMAPS))]
    tonemap: Option<Tonemap>,
    /// Each stop doubles the light [default: 0, or what a model's own lights need]
    #[arg(long, help_heading = "Picture", value_name = "STOPS", allow_hyphen_values = true)]
    #[arg(value_parser = within(EXPOSURE))]
    exposure: Option<f32>,
    /// A preset for the scene's render keys [default: high; low in a window on a software adapter]
    #[arg(long, help_heading = "Picture", value_name = "PRESET", value_parser = one_of(&PictureOptions::QUALITIES))]
    quality: Option<Quality>,
    /// Pictures averaged into each frame of a capture or of a paused window, 1 to 1024
    #[arg(long, help_heading = "Picture", value_name = "N", value_parser = within(SAMPLES))]
    samples: Option<u32>,
    /// Any scene key outside nodes, such as render.bloom=false; repeatable
    #[arg(long, help_heading = "Picture", value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A stage's own output
    #[arg(long, help_heading = "Picture", value_name = "STAGE", default_value = "final")]
    #[arg(value_parser = one_of(&PictureOptions::SHOWS))]
    show: Show,

    /// The clip that a model given as FILE plays, or `none` for its rest pose [default: the first]
    #[arg(long, help_heading = "Logic", value_name = "NAME")]
    animation: Option<String>,
    /// The material variant that a model given as FILE shows
    #[arg(long, help_heading = "Picture", value_name = "NAME")]
    variant: Option<String>,
    /// How a table given as FILE is read and shown, such as id=callsign; repeatable
    #[arg(long, help_heading = "Logic", value_name = "KEY=VALUE")]
    track: Vec<String>,
    /// A Luau script, in place of the scene's
    #[arg(long, help_heading = "Logic", value_name = "FILE")]
    script: Option<PathBuf>,
    /// JSON Lines, one for each tick; `-` is standard input
    #[arg(long, help_heading = "Logic", value_name = "FILE")]
    feed: Option<PathBuf>,
    /// The tick that a feed's first line belongs to
    #[arg(long, help_heading = "Logic", value_name = "0|1", default_value = "1", value_parser = within(0..=1_u8))]
    feed_start: u8,
    /// The feed's writer keeps its own clock, and the picture follows it
    #[arg(long, help_heading = "Logic", conflicts_with_all = ["screenshot", "record", "headless", "check"])]
    live: bool,
    /// Play this file of input in place of the keyboard and mouse
    #[arg(long, help_heading = "Logic", value_name = "FILE")]
    input: Option<PathBuf>,
    /// Write each tick's input as a line of JSON; `-` is standard output
    #[arg(long, help_heading = "Logic", value_name = "FILE")]
    input_out: Option<PathBuf>,
    /// Where logic saves and loads [default: `saves` beside the scene]
    #[arg(long, help_heading = "Logic", value_name = "FOLDER")]
    saves: Option<PathBuf>,
    /// Seeds a script's math.random
    #[arg(long, help_heading = "Logic", value_name = "N", default_value = "0")]
    seed: u64,

    /// Save one frame
    #[arg(long, help_heading = "Without a window", value_name = "FILE.png", conflicts_with_all = ["record", "headless"])]
    screenshot: Option<PathBuf>,
    /// Save a .gif, an .mp4 (through ffmpeg), or else a folder of 00000.png, 00001.png, ...
    #[arg(long, help_heading = "Without a window", value_name = "PATH", conflicts_with = "headless")]
    record: Option<PathBuf>,
    /// Of a recording to a folder, write only frames A to B - 1, and touch no others
    #[arg(long, help_heading = "Without a window", value_name = "A..B", value_parser = frame_range)]
    frames: Option<Range<u64>>,
    /// Draw every frame and save none
    #[arg(long, help_heading = "Without a window")]
    headless: bool,
    /// Load, run `init` and validate a feed, with no GPU
    #[arg(long, help_heading = "Without a window")]
    check: bool,

    /// At exit, write timings and counts as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

impl Flags {
    /// Neither list may contradict itself. Where they contradict each other, the command line wins.
    pub fn read(built_in: &[OsString], command_line: &[OsString]) -> Result<Self, clap::Error> {
        let strict = Self::command().no_binary_name(true).bin_name("inbetween");
        for words in [command_line, built_in] {
            strict.clone().try_get_matches_from(words)?;
        }
        let yielding = strict.clone().mut_args(|flag| {
            let rivals: Vec<_> =
                strict.get_arg_conflicts_with(&flag).iter().map(|rival| rival.get_id().clone()).collect();
            flag.overrides_with_all(rivals)
        });
        Self::from_arg_matches(&yielding.try_get_matches_from(built_in.iter().chain(command_line))?)
    }

    /// `scene` serves where the flags name no file.
    pub fn into_options(self, scene: Option<PathBuf>) -> Result<Options> {
        let mode = self.mode()?;
        if self.eye.is_some() && self.eye == self.target {
            return Err(usage("--eye is at the point that it looks at; give another --target"));
        }
        let sources = Sources {
            file: self.file.or(scene),
            file_is_model: Default::default(),
            animation: self.animation,
            variant: self.variant,
            script: self.script,
            feed: self.feed,
            live: self.live,
            feed_starts_at_0: self.feed_start == 0,
            is_strict: self.check,
            tracks: self.track,
            follow: self.follow,
            input: self.input,
            input_out: self.input_out,
            saves: self.saves,
            seed: self.seed,
            tick_rate: self.tick_rate.or(self.tick_ms.map(|milliseconds| 1e3 / milliseconds)),
            camera: self.camera,
            camera_override: CameraOverride { eye: self.eye, target: self.target, fov: self.fov },
            size: self.size,
            environment: self.environment,
            background: self.background,
            assignments: self.set,
        };
        if let Some(written) =
            sources.input_out.as_ref().filter(|path| !is_piped(path)).and_then(|path| path.canonicalize().ok())
        {
            let read = [&sources.input, &sources.feed, &sources.script, &sources.file];
            if read.into_iter().flatten().any(|path| path.canonicalize().is_ok_and(|path| path == written)) {
                return Err(usage("--input-out would write over a file that this run reads; name another"));
            }
        }
        if sources.animation.is_some() && !sources.is_model() {
            log::warn!("--animation does nothing without a model as FILE; in a scene, give the node an `animation`");
        }
        if sources.variant.is_some() && !sources.is_model() {
            log::warn!("--variant does nothing without a model as FILE; in a scene, give the node a `variant`");
        }
        if !sources.tracks.is_empty() && !sources.is_table() {
            log::warn!("--track does nothing without a table as FILE; in a scene, give the node `tracks`");
        }
        if sources.live && sources.feed.is_none() {
            log::warn!("--live does nothing without a --feed");
        }
        if self.frame_times.is_some() && matches!(mode, Mode::Window(_)) {
            log::warn!("--frame-times does nothing in a window; add --record or --headless");
        }
        let (tonemap, exposure) = (self.tonemap, self.exposure);
        Ok(Options {
            mode,
            sources,
            pace: Pace {
                at: self.at,
                speed: self.speed,
                max_stall: nearest(self.max_stall),
                history: (self.history * f64::from(1 << 20)) as usize,
                turntable: self.turntable,
            },
            picture: PictureOptions {
                interpolation: self.interpolation,
                show: self.show,
                quality: self.quality,
                tonemap,
                exposure,
                samples: self.samples,
            },
            size: self.size.unwrap_or(DEFAULT_SIZE),
            stats: self.stats,
        })
    }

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
            return Ok(Mode::Check);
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

    fn recording(&self, target: Option<Target>, fps: f64) -> Result<Capture> {
        if let Some(Target { format: Format::Folder, path }) = &target
            && path.extension().is_some()
            && !path.is_dir()
        {
            log::warn!("--record writes a .gif or an .mp4, so {path:?} will be a folder of PNGs");
        }
        let length = match (&self.frame_times, self.duration.map(|seconds| (seconds * fps).round() as u64)) {
            (Some(path), _) => Length::Listed(path.clone()),
            (_, Some(0)) => return Err(usage(format!("--duration is too short for one frame at {fps} fps"))),
            (_, Some(frames)) => Length::Frames(frames),
            _ if let Some(seconds) = self.turntable.filter(|_| self.speed == Some(0.0)) => {
                Length::Frames(((seconds * fps).round() as u64).max(1))
            }
            _ if self.speed == Some(0.0) => {
                return Err(usage("at --speed 0 a recording never ends; give a --duration"));
            }
            _ => Length::Whole,
        };
        Ok(Capture { target, fps, length, part: self.frames.clone() })
    }
}

fn usage(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Usage, cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_displaces_contrary_built_in_flags() {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(OsString::from));
        for (one, other) in
            [("--tick-rate 5", "--tick-ms 100"), ("--eye 1,1,1", "--camera a"), ("--paused", "--headless")]
        {
            for (built_in, given) in [(one, other), (other, one)] {
                let (both, alone) = (Flags::read(&words(built_in), &words(given)), Flags::read(&[], &words(given)));
                assert_eq!(format!("{:?}", both.unwrap()), format!("{:?}", alone.unwrap()));
            }
            assert!(Flags::read(&[], &words(&format!("{one} {other}"))).is_err());
        }
    }
}
