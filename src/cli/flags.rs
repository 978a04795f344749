//! Every flag, and which of them cannot go together.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use clap::parser::ValueSource;
use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;
use glam::DVec3;

use super::schema::Schema;
use super::values::{frame_range, one_of, point, size, within};
use super::{help, saved_flags};
use crate::Result;
use crate::keys::{Background, Quality, Tonemap};
use crate::limits::{EXPOSURE, FOV, FPS, SAMPLES, SECONDS, SPEED, TICK_RATE};
use crate::logic::{SavedFlags, SavedRun};
use crate::render::Show;
use crate::view::{Interpolation, Start};

const OPEN: &str = "Open a model or a log";
const LOGIC: &str = "Run logic";
const TIME: &str = "Move through time";
const CAMERA: &str = "Place the camera";
const PICTURE: &str = "Change the picture";
const RECORD: &str = "Record";
const MEASURE: &str = "Test and measure";
const GIVE: &str = "Give a game away";
const SET_UP: &str = "Set up";

/// A 3D renderer that draws smooth motion from slowly ticking logic.
#[derive(Debug, Parser)]
#[command(version, args_override_self = true, allow_negative_numbers = true)]
#[command(disable_help_flag = true, disable_version_flag = true, help_template = help::full_template())]
#[command(mut_args = |flag| if flag.get_action().takes_values() { flag.ignore_case(true) } else { flag })]
pub struct Flags {
    /// A scene (.toml), a model (.gltf, .glb, .vrm), a saved run (.feed), or one or more tables of timed positions, where `-` is standard input. With no FILE, script or feed, the demo runs
    pub file: Vec<PathBuf>,
    /// The flags that were given and that a saved run keeps.
    #[arg(skip)]
    pub kept: SavedFlags,
    /// The names of the fields that the command line itself gave.
    #[arg(skip)]
    pub given: Vec<String>,
    /// The saved run that FILE names, whose flags have been taken in.
    #[arg(skip)]
    pub saved_run: Option<Arc<SavedRun>>,

    /// The clip that a model given as FILE plays, or `none` for its rest pose [default: the first]
    #[arg(long, help_heading = OPEN, value_name = "NAME")]
    pub animation: Option<String>,
    /// The material variant that a model given as FILE shows
    #[arg(long, help_heading = OPEN, value_name = "NAME")]
    pub variant: Option<String>,
    /// How a table given as FILE is read and shown, such as id=callsign; repeatable
    #[arg(long, help_heading = OPEN, value_name = "KEY=VALUE")]
    pub track: Vec<String>,
    /// Lay this under a table: tiles as a URL or a path with {z}, {x} and {y}, a picture, or GeoJSON; repeatable
    #[arg(long, help_heading = OPEN, value_name = "SOURCE")]
    pub map: Vec<String>,
    /// Print a scene file that draws what these tables and flags would
    #[arg(long, help_heading = OPEN)]
    pub print_scene: bool,

    /// A Luau script, in place of the scene's
    #[arg(long, help_heading = LOGIC, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// JSON Lines, one for each tick; `-` is standard input
    #[arg(long, help_heading = LOGIC, value_name = "FILE")]
    pub feed: Option<PathBuf>,
    /// The tick that a feed's first line belongs to
    #[arg(long, help_heading = LOGIC, value_name = "0|1", default_value = "1", value_parser = within(0..=1_u8))]
    pub feed_start: u8,
    /// The feed ends at this line, and it is an error if it stops before
    #[arg(long, help_heading = LOGIC, value_name = "LINE")]
    pub feed_end: Option<String>,
    /// The feed's writer keeps its own clock, and the picture follows it
    #[arg(long, help_heading = LOGIC, conflicts_with_all = ["screenshot", "record", "headless", "check"])]
    pub live: bool,
    /// Play this file of input in place of the keyboard and mouse
    #[arg(long, help_heading = LOGIC, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Write each tick's input as a line of JSON; `-` is standard output
    #[arg(long, help_heading = LOGIC, value_name = "FILE")]
    pub input_out: Option<PathBuf>,
    /// Where logic saves and loads [default: `saves` beside the scene, which only live play writes to]
    #[arg(long, help_heading = LOGIC, value_name = "FOLDER")]
    pub saves: Option<PathBuf>,
    /// Seeds a script's math.random
    #[arg(long, help_heading = LOGIC, value_name = "N", default_value = "0")]
    pub seed: u64,
    /// Logic ticks a second, 0.1 to 1000 [default: 10]
    #[arg(long, help_heading = LOGIC, value_name = "HZ", value_parser = within(TICK_RATE))]
    pub tick_rate: Option<f64>,
    /// The length of a tick, in place of the rate
    #[arg(long, help_heading = LOGIC, value_name = "MS", conflicts_with = "tick_rate")]
    #[arg(value_parser = within(1e3 / TICK_RATE.end()..=1e3 / TICK_RATE.start()))]
    pub tick_ms: Option<f64>,

    /// The first frame's time, in seconds or as a table has it, such as 14:00 [default: the start]
    #[arg(long, help_heading = TIME, value_name = "TIME", value_parser = Start::parse)]
    pub at: Option<Start>,
    /// How long to record, or to keep the window open [default: a recording goes to its input's, feed's or table's end]
    #[arg(long, help_heading = TIME, value_name = "SECONDS", value_parser = within(0.0..=SECONDS))]
    pub duration: Option<f64>,
    /// World seconds a real second; negative goes back [default: 1; a long table plays in a minute]
    #[arg(long, help_heading = TIME, value_name = "X", value_parser = within(-SPEED..=SPEED))]
    pub speed: Option<f64>,
    /// Start paused
    #[arg(long, help_heading = TIME, conflicts_with_all = ["screenshot", "record", "headless", "check"])]
    pub paused: bool,
    /// Memory for going back
    #[arg(long, help_heading = TIME, value_name = "MIB", default_value = "256", value_parser = within(0.0..=1e6))]
    pub history: f64,
    /// `off` shows the last tick reached; `compare` splits the view, off on the left
    #[arg(long, help_heading = TIME, value_name = "MODE", default_value = "on")]
    #[arg(value_parser = one_of::<Interpolation>())]
    pub interpolation: Interpolation,
    /// A longer frame counts as this long [default: 1 in a window; frame times count as written]
    #[arg(long, help_heading = TIME, value_name = "SECONDS", value_parser = within(1e-6..=SECONDS))]
    pub max_stall: Option<f64>,

    /// Look through this camera node [default: the first]
    #[arg(long, help_heading = CAMERA, value_name = "NAME", conflicts_with = "eye")]
    pub camera: Option<String>,
    /// Place a camera here
    #[arg(long, help_heading = CAMERA, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub eye: Option<DVec3>,
    /// Aim the camera at this point [default: the origin, with --eye]
    #[arg(long, help_heading = CAMERA, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub target: Option<DVec3>,
    /// Direct a film by this TOML file of [[shot]] tables, which F10 adds to in a window
    #[arg(long, help_heading = CAMERA, value_name = "FILE")]
    pub shots: Option<PathBuf>,
    /// Keep the camera's offset from this node
    #[arg(long, help_heading = CAMERA, value_name = "NAME")]
    pub follow: Option<String>,
    /// The camera goes round its target once in this time
    #[arg(long, help_heading = CAMERA, value_name = "SECONDS", value_parser = within(1e-3..=SECONDS))]
    pub turntable: Option<f64>,
    /// The vertical field of view [default: the camera node's, or 45]
    #[arg(long, help_heading = CAMERA, value_name = "DEGREES", value_parser = within(FOV))]
    pub fov: Option<f32>,

    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, help_heading = PICTURE, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// A heading on the picture
    #[arg(long, help_heading = PICTURE, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// A preset for the scene's render keys [default: high; low in a window on a software adapter]
    #[arg(long, help_heading = PICTURE, value_name = "PRESET", value_parser = one_of::<Quality>())]
    pub quality: Option<Quality>,
    /// Pictures averaged into each frame of a capture or of a paused window, 1 to 1024
    #[arg(long, help_heading = PICTURE, value_name = "N", value_parser = within(SAMPLES))]
    pub samples: Option<u32>,
    /// Light by this .hdr or .exr panorama, in place of the sky
    #[arg(long, help_heading = PICTURE, value_name = "FILE")]
    pub environment: Option<PathBuf>,
    /// `#rrggbb`, `sky` or `transparent` [default: sky]
    #[arg(long, help_heading = PICTURE, value_name = "COLOUR")]
    pub background: Option<Background>,
    /// How light is fitted to the screen [default: soft]
    #[arg(long, help_heading = PICTURE, value_name = "CURVE", value_parser = one_of::<Tonemap>())]
    pub tonemap: Option<Tonemap>,
    /// Each stop doubles the light [default: 0, or what a model's own lights need]
    #[arg(long, help_heading = PICTURE, value_name = "STOPS", allow_hyphen_values = true)]
    #[arg(value_parser = within(EXPOSURE))]
    pub exposure: Option<f32>,
    /// Any scene key outside nodes, such as render.bloom=false; repeatable
    #[arg(long, help_heading = PICTURE, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// A stage's own output
    #[arg(long, help_heading = PICTURE, value_name = "STAGE", default_value = "final")]
    #[arg(value_parser = one_of::<Show>())]
    pub show: Show,
    /// Fill the screen
    #[arg(long, help_heading = PICTURE)]
    pub fullscreen: bool,
    /// No sound, in a window or a recording
    #[arg(long, help_heading = PICTURE)]
    pub mute: bool,
    /// Do not wait for the screen's refresh
    #[arg(long, help_heading = PICTURE)]
    pub no_vsync: bool,

    /// Save one frame
    #[arg(long, help_heading = RECORD, value_name = "FILE.png", conflicts_with_all = ["record", "headless"])]
    pub screenshot: Option<PathBuf>,
    /// Save a .gif, an .mp4 (through ffmpeg), or else a folder of 00000.png, 00001.png, ...
    #[arg(long, help_heading = RECORD, value_name = "PATH", conflicts_with = "headless")]
    pub record: Option<PathBuf>,
    /// Also keep the feed, its settings and its files in one file, which plays as FILE
    #[arg(long, help_heading = RECORD, value_name = "FILE.feed")]
    pub save: Option<PathBuf>,
    /// A capture's frame rate, or a window's cap [default: 60, a GIF 25, no cap]
    #[arg(long, help_heading = RECORD, value_name = "N", value_parser = within(FPS))]
    pub fps: Option<f64>,
    /// When recording to a folder, write only frames A to B - 1, and touch no others
    #[arg(long, help_heading = RECORD, value_name = "A..B", value_parser = frame_range)]
    pub frames: Option<Range<u64>>,
    /// Uneven frames for a capture: each line is the milliseconds to the next frame
    #[arg(long, help_heading = RECORD, value_name = "FILE", conflicts_with_all = ["fps", "duration"])]
    pub frame_times: Option<PathBuf>,
    /// Let a folder of frames, --stats, --save or --input-out replace files that inbetween did not write
    #[arg(long, help_heading = RECORD)]
    pub overwrite: bool,

    /// Check a scene, and write a folder that plays it with nothing installed
    #[arg(long, help_heading = GIVE, value_name = "FOLDER")]
    pub pack: Option<PathBuf>,
    /// Pack this build of inbetween, such as the one for Windows [default: the running one]
    #[arg(long, help_heading = GIVE, value_name = "FILE", requires = "pack")]
    pub pack_program: Option<PathBuf>,

    /// Load, run `init` and validate a feed, with no GPU
    #[arg(long, help_heading = MEASURE)]
    pub check: bool,
    /// Draw every frame and save none
    #[arg(long, help_heading = MEASURE)]
    pub headless: bool,
    /// At exit, write timings and counts as JSON; `-` is standard output
    #[arg(long, help_heading = MEASURE, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// List the graphics adapters, test each, and print a report
    #[arg(long, help_heading = MEASURE)]
    pub doctor: bool,

    /// Write a small `game` or `simulation` that runs, with help for your editor
    #[arg(long, help_heading = SET_UP, num_args = 2, value_names = ["KIND", "FOLDER"], conflicts_with = "file")]
    pub new: Option<Vec<PathBuf>>,
    /// Print a JSON Schema, or Luau's type definitions
    #[arg(long, help_heading = SET_UP, value_name = "FORMAT", value_parser = one_of::<Schema>(), conflicts_with = "new")]
    pub schema: Option<Schema>,
    /// Print a script that completes these flags in a shell
    #[arg(long, help_heading = SET_UP, value_name = "SHELL", conflicts_with_all = ["new", "schema"])]
    pub completions: Option<Shell>,
    /// Print examples and the commonest flags
    #[arg(short = 'h', help_heading = SET_UP)]
    pub brief: bool,
    /// Print this
    #[arg(long, help_heading = SET_UP, action = ArgAction::HelpShort)]
    help: Option<bool>,
    /// Print the version
    #[arg(long, help_heading = SET_UP, short = 'V', action = ArgAction::Version)]
    version: Option<bool>,
}

impl Flags {
    /// Parses a game's built-in flags and its command line. Neither list may contradict itself.
    /// Where they contradict each other, the command line wins.
    pub fn read(built_in: &[OsString], command_line: &[OsString]) -> Result<Self, clap::Error> {
        let strict = Self::command().no_binary_name(true).bin_name("inbetween");
        let alone = strict.clone().try_get_matches_from(command_line)?;
        let names = strict.get_arguments().map(|flag| flag.get_id().to_string());
        let given = Vec::from_iter(names.filter(|name| alone.value_source(name) == Some(ValueSource::CommandLine)));
        strict.clone().try_get_matches_from(built_in)?;
        let yielding = strict.clone().mut_args(|flag| {
            let rivals: Vec<_> =
                strict.get_arg_conflicts_with(&flag).iter().map(|rival| rival.get_id().clone()).collect();
            flag.overrides_with_all(rivals)
        });
        let matches = yielding.try_get_matches_from(built_in.iter().chain(command_line))?;
        let flags = Self::from_arg_matches(&matches)?;
        let file = alone.get_many("file").map_or(flags.file, |files| files.cloned().collect());
        Ok(Self { file, given, kept: saved_flags::given_in(&matches), ..flags })
    }

    /// Returns whether the command line gave the flag of this field.
    pub fn was_given(&self, field: &str) -> bool {
        self.given.iter().any(|given| given == field)
    }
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
                let both = Flags::read(&words(built_in), &words(given));
                let alone = Flags::read(&[], &words(given));
                assert_eq!(format!("{:?}", both.unwrap()), format!("{:?}", alone.unwrap()));
            }
            assert!(Flags::read(&[], &words(&format!("{one} {other}"))).is_err());
        }
    }
}
