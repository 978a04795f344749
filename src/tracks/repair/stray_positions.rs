//! Leaves out rows at 0, 0, and lone rows that their object could not have reached and returned from.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use crate::tracks::log::Log;
use crate::tracks::rows::{RawRow, Space, bulk_extent, quantile, sampled_rows};
use crate::tracks::source::Tally;

/// The fewest moving steps from which an object's usual pace is judged. With fewer, an object in metres keeps all its
/// rows, and one in degrees is judged by `IMPOSSIBLE_SPEED` if it has more rows than this.
const FEWEST_STEPS: usize = 6;
/// A leap is a step that is over this many times as long and as fast as the upper quartile of its object's moving
/// steps.
const LEAP: f64 = 10.0;
/// A speed that ordinary things can reach, in metres a second. In a table in degrees, a slower step is never a leap.
const ORDINARY_SPEED: f64 = 25.0;
/// A speed that almost nothing reaches on the globe, in metres a second.
const IMPOSSIBLE_SPEED: f64 = 400.0;
/// The most consecutive rows that count as one stray, if they are reached at an impossible speed. In a table in metres,
/// a stray is always one row.
const LONGEST_RUN: usize = 3;

/// Leaves out rows at 0, 0, which a receiver with no fix writes. They are kept if the log comes near there.
pub fn leave_out_zeros(log: &mut Log, space: Space) {
    let positions = || log.objects.par_iter().flat_map_iter(|object| &object.rows).map(|row| row.position.truncate());
    let zeros = positions().filter(|&position| position == DVec2::ZERO).count();
    if zeros == 0 {
        return;
    }
    let others = || positions().filter(|&position| position != DVec2::ZERO);
    let Some(nearest) = others().map(DVec2::length).reduce_with(f64::min) else { return };
    let extent = || (others().reduce(|| DVec2::MIN, DVec2::max) - others().reduce(|| DVec2::MAX, DVec2::min)).length();
    let is_far = match space {
        Space::Degrees => nearest > 1.0,
        // In metres, something may really stand at the origin while another thing circles it from afar, so the test is
        // stricter.
        Space::Metres => nearest > 1000.0 && nearest > 10.0 * extent() && others().count() > zeros.max(FEWEST_STEPS),
    };
    if is_far {
        log.leave_out(|row| row.position.truncate() == DVec2::ZERO, "at 0, 0, as a receiver with no fix writes");
    }
}

/// Leaves out rows that are reached by a leap and left by a leap back, and rows at an object's start or end that are
/// impossibly far from the rest. `has_jumps` says that the table has a `max_step`, and then a step of up to twice the
/// table's extent is not a leap.
pub fn leave_out_lone_rows(log: &mut Log, space: Space, has_jumps: bool) {
    let extent = bulk_extent(sampled_rows(&log.objects).into_iter(), space);
    let of_each = log.objects.par_iter_mut().map(|object| {
        let Some(mut pace) = Pace::of(&object.rows, space, extent) else { return Tally::default() };
        if has_jumps {
            pace.longest = pace.longest.max(2.0 * extent);
        }
        let strays = pace.strays(&object.rows);
        let mut tally = Tally::default();
        if !strays.is_empty() {
            let mut indices = 0..;
            let is_stray = |_: &mut RawRow| indices.next().is_some_and(|index| strays.binary_search(&index).is_ok());
            object.rows.extract_if(.., is_stray).for_each(|row| tally.add(row.record_index.into()));
        }
        tally
    });
    let strays = of_each.reduce(Tally::default, Tally::merged);
    log.warn_of(
        strays,
        "left out ROWS impossibly far from the rows before and after, which --track strays=keep would keep",
    );
}

/// The limits of one object's ordinary steps.
struct Pace {
    space: Space,
    /// A step is a leap if it is longer than `longest` metres and faster than `fastest` metres a second.
    longest: f64,
    fastest: f64,
    /// The size of most of the table, in metres.
    extent: f64,
}

impl Pace {
    fn of(rows: &[RawRow], space: Space, extent: f64) -> Option<Self> {
        let steps = rows.array_windows().step_by(rows.len().div_ceil(200) | 1);
        let moving = Vec::from_iter(
            steps
                .map(|[from, to]| (space.distance(from, to), from.seconds_until(to)))
                .filter(|&(metres, _)| metres > 0.0),
        );
        if moving.len() < FEWEST_STEPS {
            // An object that stands still on the globe has no pace of its own, so only an impossible speed is a leap.
            let can_judge = space == Space::Degrees && rows.len() > FEWEST_STEPS;
            return can_judge.then_some(Self { space, longest: 0.0, fastest: IMPOSSIBLE_SPEED, extent });
        }
        let longest = LEAP * quantile(moving.iter().map(|&(metres, _)| metres).collect(), 0.75)?;
        let fastest = LEAP * quantile(moving.iter().map(|(metres, seconds)| metres / seconds).collect(), 0.75)?;
        Some(Self {
            space,
            longest,
            fastest: if space == Space::Degrees { fastest.max(ORDINARY_SPEED) } else { fastest },
            extent,
        })
    }

    #[inline]
    fn is_leap(&self, from: &RawRow, to: &RawRow) -> bool {
        let metres = self.space.distance(from, to);
        metres > self.longest && metres > self.fastest * from.seconds_until(to)
    }

    /// Returns whether a leap is too great to believe, even with no leap back to show that it is wrong.
    fn is_impossible(&self, from: &RawRow, to: &RawRow) -> bool {
        let metres = self.space.distance(from, to);
        let least =
            if self.space == Space::Degrees { IMPOSSIBLE_SPEED * from.seconds_until(to) } else { LEAP * self.extent };
        self.is_leap(from, to) && metres > least
    }

    /// Returns the indices of the stray rows, in order.
    fn strays(&self, rows: &[RawRow]) -> Vec<usize> {
        let good = self.without_stray_ends(rows);
        let mut strays = Vec::from_iter(0..good.start);
        let mut was_leap = false;
        let mut index = good.start + 1;
        while index < good.end {
            let is_leap = self.is_leap(&rows[index - 1], &rows[index]);
            // A leap that follows a leap with no return shows that the object really moves fast, so it starts no stray.
            let run = if is_leap && !was_leap { self.rows_until_return(&rows[index - 1..good.end]) } else { None };
            strays.extend(index..index + run.unwrap_or(0));
            was_leap = is_leap && run.is_none();
            index += run.unwrap_or(0) + 1;
        }
        strays.extend(good.end..rows.len());
        strays
    }

    fn longest_run(&self) -> usize {
        if self.space == Space::Degrees { LONGEST_RUN } else { 1 }
    }

    /// Returns the range of rows that is left once any strays at the start and the end are removed.
    fn without_stray_ends(&self, rows: &[RawRow]) -> Range<usize> {
        let runs = 1..=self.longest_run().min((rows.len() - FEWEST_STEPS).max(1));
        // The rows next to the suspects must have no leaps among them, or else they may be the strays themselves.
        let is_edge = |leap: usize, inner: Range<usize>| {
            let is_calm = rows[inner].array_windows().all(|[from, to]| !self.is_leap(from, to));
            self.is_impossible(&rows[leap - 1], &rows[leap]) && is_calm
        };
        let last = rows.len();
        let start =
            runs.clone().find(|&run| is_edge(run, run..run + 4) && !self.comes_back(&rows[run - 1], &rows[run..]));
        let end = runs
            .map(|run| last - run)
            .find(|&end| is_edge(end, end - 4..end) && !self.comes_back(&rows[end], &rows[..end]));
        start.unwrap_or(0)..end.unwrap_or(last)
    }

    /// Returns whether several other rows are near a suspect row, in which case its object really visits that position.
    fn comes_back(&self, suspect: &RawRow, others: &[RawRow]) -> bool {
        others.iter().filter(|other| self.space.distance(suspect, other) <= self.longest).count() > LONGEST_RUN
    }

    /// Returns how many rows lie between a leap and a leap back to where it began. `rows` must start with the leap.
    fn rows_until_return(&self, rows: &[RawRow]) -> Option<usize> {
        let [start, first, ..] = rows else { return None };
        (1..=self.longest_run().min(rows.len() - 2)).find(|&run| {
            let [last, end] = [&rows[run], &rows[run + 1]];
            let away = self.space.distance(start, first).min(self.space.distance(last, end));
            let returns =
                self.is_leap(last, end) && self.space.distance(start, end) < 0.4 * away && !self.is_leap(start, end);
            returns && (run == 1 || self.is_impossible(start, first))
        })
    }
}
