//! A log of which rows (elements) of an array have changed, from which any number of readers can each catch up.

use std::collections::VecDeque;
use std::ops::Range;

use crate::scene::DirtySet;
use crate::weight::weigh_fields;

/// A log may keep this many runs even if its array has fewer rows.
const FEWEST_KEPT: usize = 1024;

/// The runs of consecutive rows that have changed in one array, oldest first. A version is the number of runs that have
/// ever been logged.
#[derive(Clone, Debug, Default)]
pub struct ChangeLog {
    runs: VecDeque<Range<u32>>,
    /// The number of older runs that have been dropped.
    forgotten: u64,
    /// The version at the last `seal`. A reader may have seen the runs up to it, so they must not grow.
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

    /// Ends a round of changes, after which readers may look. `rows` is the array's length. The log keeps at most that
    /// many runs, or `FEWEST_KEPT` if that is more, since a reader further behind might as well read the whole array.
    pub fn seal(&mut self, rows: usize) {
        let excess = self.runs.len().saturating_sub(rows.max(FEWEST_KEPT));
        self.runs.drain(..excess);
        self.forgotten += excess as u64;
        self.sealed = self.version();
    }

    /// Makes every reader read the whole array again. Call it when the rows have moved.
    pub fn forget_all(&mut self) {
        self.forgotten = self.version() + 1;
        self.runs.clear();
    }

    /// Returns the rows that have changed since a version, or all `rows` of the array if the log has forgotten that
    /// version.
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
