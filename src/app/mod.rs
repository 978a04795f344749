//! Puts loading, logic and drawing together: in a window, for a capture, or only to check.

mod capture;
mod draft;
mod interrupt;
mod options;
mod run;
mod stats;
mod ticker;
mod window;

use std::time::Duration;

pub use interrupt::interrupt;
pub use options::*;

use crate::logic::Sources;
use crate::{Logic, Result};
use run::Run;
use stats::Stats;
use ticker::{Ending, SharedLogic};

pub fn run(options: Options, logic: Option<Box<dyn Logic>>) -> Result<()> {
    let (mut stats, logic) = (Stats::default(), logic.map(SharedLogic::new));
    let outcome = match &options.mode {
        Mode::Window(window) => window::run(&options, *window, logic.clone(), &mut stats),
        Mode::Capture(capture) => capture::run(&options, capture, logic.clone(), &mut stats),
        Mode::Check => check(&options.sources, logic.clone(), &mut stats),
    };
    if let Some(logic) = logic {
        logic.retire();
    }
    // Ctrl-C is one way to end a run that is being measured.
    if outcome.is_ok() || (interrupt::check().is_err() && stats.frames > 0) {
        options.stats.map_or(Ok(()), |path| stats.write(&path))?;
    }
    outcome.and(interrupt::check())
}

/// A feed's lines can name what earlier ones or the script spawned, so they are checked by running them.
fn check(sources: &Sources, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<()> {
    let mut run = Run::start(sources, logic, Ending::WithFeed)?;
    run.seek(Duration::MAX, Duration::MAX, stats)?;
    stats.nodes = run.playback.node_count();
    Ok(())
}
