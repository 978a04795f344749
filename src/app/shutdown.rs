//! What a run does last, however it ends.

use std::path::PathBuf;

use super::interrupt;
use super::stats::Stats;
use super::ticker::SharedLogic;
use crate::Result;
use crate::logic::{InputOut, RunSaver};
use crate::output::Guard;

/// All that must be finished before the process exits.
pub struct Shutdown {
    pub logic: Option<SharedLogic>,
    pub input_out: Option<InputOut>,
    pub save: Option<RunSaver>,
    pub stats_path: Option<PathBuf>,
    pub guard: Guard,
}

impl Shutdown {
    /// Drops the game's logic, removes any unused draft of `--input-out`, and writes `--save` and `--stats`. A second call does not
    /// write them again.
    pub fn run(&mut self, outcome: Result<()>, stats: &Stats) -> Result<()> {
        if let Some(logic) = self.logic.take() {
            logic.retire();
        }
        if let Some(input_out) = &self.input_out {
            input_out.note_end();
        }
        if let Some(save) = self.save.take()
            && outcome.is_ok()
            && interrupt::check().is_ok()
        {
            save.finish()?;
        }
        // A run that failed writes no figures. One that Ctrl-C ended after its first frame does, since that is one way
        // to end a measurement.
        let is_measured = outcome.is_ok() || (interrupt::check().is_err() && stats.frames > 0);
        if let Some(path) = self.stats_path.take()
            && is_measured
        {
            stats.write(&path, &self.guard)?;
        }
        outcome.and(interrupt::check())
    }
}
