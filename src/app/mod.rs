//! Puts loading, logic and drawing together: in a window, for a capture, or only to check.

mod capture;
mod casting;
mod interrupt;
mod options;
mod run;
mod run_end;
mod shutdown;
pub mod signals;
mod stats;
mod table_reports;
mod ticker;
mod window;

use std::time::Duration;

pub use options::*;

use crate::view::Director;
use crate::{Logic, Result};
use run::Run;
use run_end::RunEnd;
use shutdown::Shutdown;
use stats::Stats;
use ticker::{Ending, SharedLogic};

/// Does all that the options ask for, and then shuts down.
pub fn run(options: Options, logic: Option<Box<dyn Logic>>) -> Result<()> {
    options.check_outputs()?;
    let mut stats = Stats::default();
    let logic = logic.map(SharedLogic::new);
    let mut shutdown = Shutdown {
        logic: logic.clone(),
        input_out: options.sources.input_out.clone(),
        save: options.sources.save.clone(),
        stats_path: options.stats.clone(),
        guard: options.sources.guard.clone(),
    };
    let outcome = match &options.mode {
        Mode::Window(window) => window::run(&options, *window, logic, &mut stats, &mut shutdown),
        Mode::Capture(capture) => capture::run(&options, capture, logic, &mut stats),
        Mode::Check => check(&options, logic, &mut stats),
    };
    shutdown.run(outcome, &stats)
}

/// Runs `--check`. A feed's lines can name what earlier lines or the script spawned, so they are checked by running
/// them.
fn check(options: &Options, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let sources = &options.sources;
    let shots = sources.read_shots()?;
    let can_rehearse = logic.is_none() && !sources.has_piped_feed();
    let mut run = Run::start(sources, logic, Ending::WithLastLine, 0)?;
    if !shots.shots.is_empty() {
        run.seek(Duration::ZERO, stats)?;
        let time_map = run.time_map(&options.pace, sources, &RunEnd::new(sources))?;
        let mut director = Director::new(time_map, sources.camera_override);
        run.direct(&mut director, shots, sources)?;
        if can_rehearse {
            run.rehearse(&mut director, sources)?;
        }
    }
    run.seek(Duration::MAX, stats)?;
    stats.nodes = run.playback.node_count();
    // `note_start` lets `--input-out` replace its old file. A check with no input file has no input to write, so it
    // keeps the old one.
    if sources.input.is_some() { sources.note_start() } else { Ok(()) }
}
