//! What has changed in a playback, kept so that any number of readers can each catch up.

use std::collections::VecDeque;
use std::ops::Range;

use crate::scene::DirtySet;
use crate::weight::weigh_fields;

/// Runs that are kept even for a table with fewer rows.
const FEWEST_KEPT: usize = 1024;

/// How much of a playback a reader has seen. The default is none of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub movements: u64,
    pub nodes: u64,
    pub materials: u64,
    pub styles: u64,
    pub path_points: u64,
    pub lights: u64,
    /// Of lines, trails and the paths that those follow.
    pub strokes: u64,
}

/// The rows of one table that have changed, oldest first.
#[derive(Clone, Debug, Default)]
pub struct ChangeLog {
    runs: VecDeque<Range<u32>>,
    /// How many older runs have been forgotten.
    forgotten: u64,
    /// How many runs there were at the last `seal`.
    sealed: u64,
}

weigh_fields!(ChangeLog { heap: [runs], inline: [forgotten, sealed] });

impl ChangeLog {
    pub fn version(&self) -> u64 {
        self.forgotten + self.runs.len() as u64
    }

    pub fn add(&mut self, row: u32) {
        self.add_run(row..row + 1);
    }

    pub fn add_run(&mut self, run: Range<u32>) {
        if run.is_empty() {
            return;
        }
        let is_unseen = self.version() > self.sealed;
        match self.runs.back_mut() {
            Some(last) if is_unseen && last.end == run.start => last.end = run.end,
            _ => self.runs.push_back(run),
        }
    }

    /// Ends a round of changes, after which readers may look. A reader that is more runs behind than the
    /// table has `rows` does as well to take all of it, so no more are kept.
    pub fn seal(&mut self, rows: usize) {
        let excess = self.runs.len().saturating_sub(rows.max(FEWEST_KEPT));
        self.runs.drain(..excess);
        self.forgotten += excess as u64;
        self.sealed = self.version();
    }

    /// Has every reader take the whole table, for when its rows have moved.
    pub fn forget_all(&mut self) {
        self.forgotten = self.version() + 1;
        self.runs.clear();
    }

    /// Those of the table's `rows` that have changed since a version.
    pub fn since(&self, version: u64, rows: usize) -> DirtySet {
        let mut changed = DirtySet::default();
        match version.checked_sub(self.forgotten) {
            Some(seen) => self.runs.range(seen as usize..).for_each(|run| changed.insert_run(run.clone())),
            None => changed.insert_run(0..rows as u32),
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_gets_what_it_missed_and_one_far_behind_gets_everything() {
        let mut log = ChangeLog::default();
        log.add_run(0..3);
        log.seal(10);
        let early = log.version();
        log.add(3);
        log.add(7);
        log.seal(10);
        assert_eq!(
            [0, early, log.version()].map(|seen| log.since(seen, 10).indices()),
            [&[0, 1, 2, 3, 7][..], &[3, 7], &[]]
        );
        for _ in 0..5000 {
            log.add(9);
            log.seal(10);
        }
        assert_eq!(log.runs.len(), FEWEST_KEPT);
        assert_eq!([early, log.version() - 1].map(|seen| log.since(seen, 10).count()), [10, 1]);
    }
}
