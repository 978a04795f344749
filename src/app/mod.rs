//! Puts loading, logic and drawing together: in a window, for a capture, or only to check.

mod capture;
mod casting;
pub mod doctor;
pub mod interrupt;
mod options;
mod player;
mod run;
mod run_end;
mod shutdown;
pub mod signals;
mod stats;
mod table_reports;
mod ticker;
mod window;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

pub use capture::has_mark;
pub use options::*;
pub use player::{Placement, Player, WindowFlags};

use crate::view::Director;
use crate::{Error, ErrorKind, Logic, Result};
use run::Run;
use run_end::RunEnd;
use shutdown::Shutdown;
use stats::Stats;
use ticker::{Ending, SharedLogic};
use window::Desktop;

/// Does all that the options ask for. A packed game also logs a fatal error, and shows it in place of its window.
pub fn run(options: Options, logic: Option<Box<dyn Logic>>) -> Result<()> {
    let mut stats = Stats::default();
    let mut desktop = Desktop::default();
    let run = || run_and_shut_down(&options, logic, &mut desktop, &mut stats);
    let Some(player) = &options.player else { return run() };
    // A player has no terminal that would show a panic's message.
    let outcome =
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| Err(Error::of_panic("inbetween", &*panic)));
    if let Err(error) = &outcome
        && !matches!(error.kind(), ErrorKind::Usage | ErrorKind::Interrupted)
    {
        let log = player.log(error, stats.adapter.as_deref()).inspect_err(|error| log::warn!("{error}"));
        if let Mode::Window(window) = options.mode
            && let Err(failure) = desktop.alert(&player.game, error, log.ok().as_deref(), window.duration)
        {
            log::info!("the error cannot be shown in a window: {failure}");
        }
    }
    outcome
}

/// Returns the program's version and the system that it was built for.
fn build_name() -> String {
    format!("inbetween {} for {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
}

fn run_and_shut_down(
    options: &Options,
    logic: Option<Box<dyn Logic>>,
    desktop: &mut Desktop,
    stats: &mut Stats,
) -> Result<()> {
    options.check_outputs()?;
    options.sources.home.check_exists()?;
    let logic = logic.map(SharedLogic::new);
    let mut shutdown = Shutdown {
        logic: logic.clone(),
        input_out: options.sources.input_out.clone(),
        save: options.sources.save.clone(),
        stats_path: options.stats.clone(),
        guard: options.sources.guard.clone(),
    };
    let outcome = match &options.mode {
        Mode::Window(window) => desktop.run(options, *window, logic, stats, &mut shutdown),
        Mode::Capture(capture) => capture::run(options, capture, logic, stats),
        Mode::Check { idle_ticks } => check(options, *idle_ticks, logic, stats),
    };
    shutdown.run(outcome, stats)
}

/// Runs `--check`. A feed's lines can name what earlier lines or the script spawned, so they are checked by running
/// them.
fn check(options: &Options, idle_ticks: u64, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let sources = &options.sources;
    let shots = sources.read_shots()?;
    let can_rehearse = logic.is_none() && !sources.has_piped_feed();
    let is_idle = idle_ticks > 0 && sources.input.is_none() && sources.feed.is_none();
    let mut run = Run::start(sources, logic, if is_idle { Ending::Never } else { Ending::WithLastLine }, 0)?;
    run.seek(Duration::ZERO, stats)?;
    if !shots.shots.is_empty() {
        let time_map = run.time_map(&options.pace, sources, &RunEnd::new(sources))?;
        let mut director = Director::new(time_map, sources.camera_override);
        run.direct(&mut director, shots, sources)?;
        if can_rehearse {
            run.rehearse(&mut director, sources)?;
        }
    }
    run.seek(if is_idle { run.time_of(idle_ticks) } else { Duration::MAX }, stats)?;
    stats.nodes = run.playback.node_count();
    // `note_start` lets `--input-out` replace its old file. A check with no input file has no input to write, so it
    // keeps the old one.
    if sources.input.is_some() { sources.note_start() } else { Ok(()) }
}
