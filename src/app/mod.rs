//! Puts loading, logic and drawing together: in a window, for a capture, or only to check.

mod capture;
mod draft;
mod interrupt;
mod options;
mod playback;
mod setup;
mod stats;
mod ticker;
mod view;
mod window;

use std::time::Duration;

pub use interrupt::interrupt;
pub use options::*;

use crate::{Logic, Result};
use playback::Playback;
use stats::Stats;
use ticker::Ending;

pub fn run(options: Options, logic: Option<Box<dyn Logic>>) -> Result<()> {
    let mut stats = Stats::default();
    match &options.mode {
        Mode::Window(window) => window::run(&options, *window, logic, &mut stats)?,
        Mode::Capture(capture) => capture::run(&options, capture, logic, &mut stats)?,
        Mode::Check => check(&options.sources, logic, &mut stats)?,
    }
    options.stats.map_or(Ok(()), |path| stats.write(&path))?;
    interrupt::check()
}

/// A feed's lines can name what earlier ones or the script spawned, so they are checked by running them.
fn check(sources: &Sources, logic: Option<Box<dyn Logic>>, stats: &mut Stats) -> Result<()> {
    let mut playback = Playback::start(sources, logic, Ending::WithFeed)?;
    playback.seek(Duration::MAX, Duration::MAX, stats)?;
    stats.nodes = playback.stage.node_count();
    Ok(())
}
