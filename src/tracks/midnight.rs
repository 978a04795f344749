//! Assigns a day to each time of day, so that a log continues past midnight.

use std::ops::RangeInclusive;

use super::columns::{Sample, TimeColumn, TimeReader};
use super::source::Cell;
use crate::scene::{DAY, Nanos, TimeKind};

/// Tracks the day while a file's times of day are read in the order written.
pub struct Midnight {
    /// The time after which the clock starts again. It is a day, or an hour for minutes and seconds.
    cycle: Nanos,
    /// The file's direction in time, which is 1 for forward and −1 for backward. The times in `seen` are multiplied by
    /// it.
    direction: Nanos,
    /// The time of the previous row, and the range of all times so far.
    seen: Option<(Nanos, RangeInclusive<Nanos>)>,
}

impl Midnight {
    /// Returns `None` if the times are not times of day, if the sample shows that the clock does not wrap, or if the
    /// rows are too disordered for the day to be inferred.
    pub fn new(sample: &Sample, time: &TimeColumn) -> Option<Self> {
        if time.reader.kind(None) != TimeKind::TimeOfDay {
            return None;
        }
        let cycle = if time.reader == TimeReader::Minutes { DAY / 24 } else { DAY };
        let mut joined = String::new();
        let read = |row| time.read(time.cell(|column| Cell::Text(sample.cell(row, column)), &mut joined)).ok()?;
        let times = Vec::from_iter((0..sample.rows()).filter_map(read).map(|parsed| parsed.time));
        let latest = *times.iter().max()?;
        // A clock that reaches a whole cycle does not wrap. Nor does one of minutes and seconds that stays under 59:00,
        // such as a match's clock that resets for each half.
        if latest >= cycle || (cycle < DAY && latest < cycle - cycle / 60) {
            return None;
        }
        let steps = times.array_windows().map(|[from, to]| (to - from).rem_euclid(cycle)).filter(|&step| step > 0);
        let forward = steps.clone().filter(|&step| step < cycle / 2).count();
        let backward = steps.count() - forward;
        let is_reversed = backward > 3 * forward && backward >= 3;
        (is_reversed || forward >= 2 * backward).then_some(Self {
            cycle,
            direction: if is_reversed { -1 } else { 1 },
            seen: None,
        })
    }

    /// Returns a time of day with its day added. `own_last` is the time of the same object's previous row.
    pub fn dated(&mut self, of_day: Nanos, own_last: Option<Nanos>) -> Nanos {
        if of_day >= self.cycle {
            return of_day;
        }
        let time = self.direction * of_day;
        let dated = match (own_last, &self.seen) {
            (Some(last), _) => self.after(self.direction * last, time),
            (None, Some((last, span))) => self.of_new_object(time, *last, span),
            (None, None) => time,
        };
        let span =
            self.seen.take().map_or(dated..=dated, |(_, span)| dated.min(*span.start())..=dated.max(*span.end()));
        self.seen = Some((dated, span));
        self.direction * dated
    }

    /// Returns the occurrence of `time` that goes with a previous row at `last`. A time that falls back by over half a
    /// cycle is in the next cycle. One that is just before the wrap, and within `slack` behind `last`, is in the
    /// previous cycle.
    fn after(&self, last: Nanos, time: Nanos) -> Nanos {
        let ahead = (time - last).rem_euclid(self.cycle);
        let has_fallen = time.rem_euclid(self.cycle) < last.rem_euclid(self.cycle);
        let is_behind = if has_fallen { ahead >= self.cycle / 2 } else { self.cycle - ahead <= self.slack() };
        last + ahead - if is_behind { self.cycle } else { 0 }
    }

    /// Returns the time of an object's first row. In a file that goes object by object, it falls within the times seen
    /// so far.
    fn of_new_object(&self, time: Nanos, last: Nanos, span: &RangeInclusive<Nanos>) -> Nanos {
        let onward = self.after(last, time);
        let start = span.start() - self.slack();
        let earliest = start + (time - start).rem_euclid(self.cycle);
        if (onward - last).abs() > self.slack() && earliest <= *span.end() { earliest } else { onward }
    }

    /// Returns how far out of order a row may be without starting a new cycle.
    fn slack(&self) -> Nanos {
        self.cycle / 24
    }
}
