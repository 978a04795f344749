//! The world time at which a run ends. The timeline, a recording's length and a film that plays backwards all ask here.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::Run;
use crate::logic::Sources;

/// A run ends with the last line of its input file, or else of its feed, or else with the last row of its tables.
/// A table given as FILE is played to its end, even if its feed ends sooner.
///
/// The lines of a file are counted at most once, and only by `counting` or by a method that waits.
#[derive(Clone)]
pub struct RunEnd(Arc<LineCount>);

struct LineCount {
    sources: Sources,
    /// The tick of the last line, once it has been counted. It holds `None` if there is no file to count.
    last_tick: OnceLock<Option<u64>>,
}

impl RunEnd {
    pub fn new(sources: &Sources) -> Self {
        Self(Arc::new(LineCount { sources: sources.clone(), last_tick: OnceLock::new() }))
    }

    /// Starts to count the lines on a thread, since the file may be long and a window must not wait.
    pub fn counting(sources: &Sources) -> Self {
        let end = Self::new(sources);
        if end.has_lines() {
            let counter = end.clone();
            _ = std::thread::Builder::new().name("count".into()).spawn(move || counter.count());
        }
        end
    }

    /// Returns whether the run has an input file or a feed.
    pub fn has_lines(&self) -> bool {
        self.0.sources.input.is_some() || self.0.sources.feed.is_some()
    }

    /// Returns the end as far as it is known now. It never waits.
    pub fn known(&self, run: &Run) -> Option<Duration> {
        let of_file = self.0.last_tick.get().copied().flatten().map(|tick| run.time_of(tick));
        let of_tables = run.playback.summary.tables.map(|tables| tables.end);
        of_file.or(run.feed_end).max(self.least(run)).or(of_tables)
    }

    /// Returns the time before which no feed ends the run.
    pub fn least(&self, run: &Run) -> Option<Duration> {
        let sources = &self.0.sources;
        run.playback.summary.tables.map(|tables| tables.end).filter(|_| sources.is_table() && sources.input.is_none())
    }

    /// Waits for the lines to be counted, and then returns the end.
    pub fn wait(&self, run: &Run) -> Option<Duration> {
        self.count();
        self.known(run)
    }

    /// Waits for the lines to be counted, and returns the time of the last. Returns `None` if there is no file to
    /// count, as when the feed is a pipe.
    pub fn wait_for_last_line(&self, run: &Run) -> Option<Duration> {
        self.count().map(|tick| run.time_of(tick).max(self.least(run).unwrap_or_default()))
    }

    fn count(&self) -> Option<u64> {
        *self.0.last_tick.get_or_init(|| self.0.sources.last_tick())
    }
}
