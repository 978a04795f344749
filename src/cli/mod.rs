//! The program's entry point: flags from the command line or from code, and the exit status.

mod flags;
mod help;
mod options;
mod pack;
mod project;
mod saved_flags;
mod schema;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::terminal::print_failure;
use crate::{Error, ErrorKind, Logic, Result, app};
use flags::Flags;
use pack::Manifest;

/// The whole program, for a game to add Rust logic to. It takes every flag of the `inbetween` command.
///
/// ```
/// use inbetween::{App, Input, Node, Shape, Vec3, World};
///
/// let tick = |world: &mut World, _: &Input| {
///     let cube = match world.find("cube") {
///         Some(cube) => cube,
///         None => world.spawn(&Node::new().name("cube").mesh(Shape::Cube))?,
///     };
///     world.turn(cube, Vec3::Y, 18.0)
/// };
/// App::new().flags(["--headless", "--duration", "0.3", "--fps", "10", "--size", "32x32"]).logic(tick).run()?;
/// # Ok::<(), inbetween::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct App {
    flags: Vec<OsString>,
    command_line: Vec<OsString>,
    scene: Option<PathBuf>,
    logic: Option<Box<dyn Logic>>,
}

impl App {
    /// Makes a program that ignores its command line.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a program that takes flags, and a scene or model, from its command line.
    pub fn from_args() -> Self {
        Self { command_line: std::env::args_os().skip(1).collect(), ..Self::default() }
    }

    /// Adds flags, written as on the command line. If the command line has the same flag or a contrary one, the command
    /// line wins.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Sets the scene or model to start from, unless the flags name one.
    pub fn scene(self, path: impl Into<PathBuf>) -> Self {
        Self { scene: Some(path.into()), ..self }
    }

    /// Sets the logic that runs in every tick, after any feed and script. Without a scene it starts in an empty world.
    pub fn logic(self, logic: impl Logic + 'static) -> Self {
        Self { logic: Some(Box::new(logic)), ..self }
    }

    /// Runs until the window closes or the capture is done. A window needs the main thread, and a
    /// process can open only one.
    pub fn run(self) -> Result<()> {
        match Flags::read(&self.flags, &self.command_line) {
            Ok(Flags { brief: true, .. }) => print(&help::brief(Flags::command())),
            Ok(Flags { schema: Some(schema), .. }) => print(&schema.text()),
            Ok(Flags { completions: Some(shell), .. }) => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Flags::command(), "inbetween", &mut script);
                print(&String::from_utf8_lossy(&script))
            }
            Ok(Flags { new: Some(ref words), .. }) if let [.., kind, folder] = &words[..] => {
                print(&project::create(&kind.to_string_lossy(), folder)?)
            }
            Ok(Flags { doctor: true, .. }) => app::doctor::run(print),
            Ok(flags) if let Some(manifest) = Manifest::of_this_program() => {
                app::run(manifest.options(flags)?, self.logic)
            }
            Ok(flags) if let Some(folder) = flags.pack.clone() => {
                print(&pack::pack(flags, &folder, self.scene, self.logic)?)
            }
            Ok(flags) if flags.print_scene => print(&flags.printed_scene()?),
            Ok(flags) => {
                let over_saved =
                    |saved: Vec<OsString>| Flags::read(&[saved, self.flags.clone()].concat(), &self.command_line);
                app::run(flags.with_saved_run(over_saved)?.into_options(self.scene)?, self.logic)
            }
            Err(error) if error.use_stderr() => {
                let text = error.to_string();
                Err(Error::new(ErrorKind::Usage, text.trim_start_matches("error: ").trim_end()))
            }
            Err(help) => printed(help.print()),
        }
    }

    /// Runs as the whole of a `main`: it also logs by `RUST_LOG`, ends cleanly on Ctrl-C and prints
    /// any error. The status is 0, 2 for bad flags, and 1 for any other failure.
    pub fn main(self) -> ExitCode {
        // Setting up the logger fails only if the game has set up its own.
        let _ = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("inbetween=warn")).try_init();
        app::signals::install();
        let Err(error) = self.run() else { return ExitCode::SUCCESS };
        print_failure(&error);
        ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
    }
}

fn print(text: &str) -> Result<()> {
    printed(io::stdout().write_all(text.as_bytes()))
}

/// Turns a failed write to standard output into an error.
fn printed(outcome: io::Result<()>) -> Result<()> {
    outcome.map_err(|error| Error::caused_by(ErrorKind::File, error).at("standard output"))
}
