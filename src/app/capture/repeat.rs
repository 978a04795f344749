//! Lets a capture go back further than history reaches, by running the same ticks again.

use std::time::Duration;

use crate::app::{Ending, Run, SharedLogic, Stats};
use crate::logic::Sources;
use crate::{Error, ErrorKind, Result};

/// Starts a capture's runs. Only the first one prints, saves and writes input.
pub struct Runs {
    sources: Sources,
    logic: Option<SharedLogic>,
    ending: Ending,
    /// The memory for going back, in bytes.
    history: usize,
    pub has_repeated: bool,
}

impl Runs {
    /// Prepares to start runs. `history` is the memory for going back, in bytes, or `None` for a capture that only goes
    /// forward.
    pub fn new(sources: &Sources, logic: Option<SharedLogic>, ending: Ending, history: Option<usize>) -> Self {
        let mut sources = sources.clone();
        if history.is_some() {
            sources.save_mode = sources.save_mode.repeatable();
        }
        Self { sources, logic, ending, history: history.unwrap_or(0), has_repeated: false }
    }

    pub fn first(&self) -> Result<Run> {
        Run::start(&self.sources, self.logic.clone(), self.ending, self.history)
    }

    /// Returns a new run at its start, in place of one whose history is too short. Before the first repeat, `latest` is
    /// the latest time that any frame still needs.
    pub fn repeat(&mut self, mut run: Run, latest: Option<Duration>, stats: &mut Stats) -> Result<Run> {
        if let Some(obstacle) = self.obstacle() {
            let oldest = run.earliest().as_secs_f64();
            let cause = format!("history goes back only to {oldest} s, and {obstacle}; give a larger --history");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        self.has_repeated = true;
        if let Some(latest) = latest {
            // No repeat saves or prints, so the first run must make every tick that will be needed.
            run.seek(latest, stats)?;
        }
        drop(run);
        let mut run = Run::start(&self.sources.for_repeat(), None, self.ending, self.history)?;
        run.seek(Duration::ZERO, stats)?;
        Ok(run)
    }

    /// Returns the reason why the run cannot be repeated, if there is one.
    fn obstacle(&self) -> Option<&'static str> {
        if self.sources.has_piped_feed() {
            return Some("a piped feed cannot be read again");
        }
        self.logic.is_some().then_some("Rust logic may not make the same ticks again")
    }
}
