//! Leaves out rows at 0, 0, and lone ones that their object could not have reached and come back from.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use crate::tracks::log::Log;
use crate::tracks::rows::{RawRow, Space, bulk_extent, quantile, sampled_rows};
use crate::tracks::source::Tally;

/// An object with fewer steps shows too little of its own pace, and keeps its rows.
const FEWEST_STEPS: usize = 6;
/// A leap is this many times as long and as fast as three quarters of its object's steps.
const LEAP: f64 = 10.0;
/// On the globe, metres a second that ordinary things can reach, and that next to nothing can.
const ORDINARY_SPEED: f64 = 25.0;
const IMPOSSIBLE_SPEED: f64 = 400.0;
/// At an impossible speed, this many rows together still count as lone.
const LONGEST_RUN: usize = 3;

/// A receiver with no fix writes zeros. They are a place like any other if the log comes near there.
pub fn leave_out_zeros(log: &mut Log, space: Space) {
    let places = || log.objects.par_iter().flat_map_iter(|object| &object.rows).map(|row| row.place.truncate());
    let zeros = places().filter(|&place| place == DVec2::ZERO).count();
    if zeros == 0 {
        return;
    }
    let others = || places().filter(|&place| place != DVec2::ZERO);
    let Some(nearest) = others().map(DVec2::length).reduce_with(f64::min) else { return };
    let extent = || (others().reduce(|| DVec2::MIN, DVec2::max) - others().reduce(|| DVec2::MAX, DVec2::min)).length();
    let is_far = match space {
        Space::Degrees => nearest > 1.0,
        // Something may well stand at the origin while another thing circles it from afar, or waits there.
        Space::Metres => nearest > 1000.0 && nearest > 10.0 * extent() && others().count() > zeros.max(FEWEST_STEPS),
    };
    if is_far {
        log.leave_out(|row| row.place.truncate() == DVec2::ZERO, "at 0, 0, as a receiver with no fix writes");
    }
}

/// In a table that `has_jumps`, a step across it is no leap.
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
            object.rows.extract_if(.., is_stray).for_each(|row| tally.add(row.source.into()));
        }
        tally
    });
    let strays = of_each.reduce(Tally::default, Tally::merged);
    log.warn_of(
        strays,
        "left out ROWS impossibly far from the rows before and after, which --track strays=keep would keep",
    );
}

/// What one object's steps are like.
struct Pace {
    space: Space,
    /// A step that is both longer and faster than these is a leap.
    longest: f64,
    fastest: f64,
    /// The metres across most of the table.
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
            // What stands still on the globe has no pace of its own to go by.
            let is_telling = space == Space::Degrees && rows.len() > FEWEST_STEPS;
            return is_telling.then_some(Self { space, longest: 0.0, fastest: IMPOSSIBLE_SPEED, extent });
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

    /// Whether a leap is beyond belief even with no way back to show it wrong.
    fn is_impossible(&self, from: &RawRow, to: &RawRow) -> bool {
        let metres = self.space.distance(from, to);
        let least =
            if self.space == Space::Degrees { IMPOSSIBLE_SPEED * from.seconds_until(to) } else { LEAP * self.extent };
        self.is_leap(from, to) && metres > least
    }

    /// The indices of the strays, in order.
    fn strays(&self, rows: &[RawRow]) -> Vec<usize> {
        let good = self.without_stray_ends(rows);
        let mut strays = Vec::from_iter(0..good.start);
        let mut was_leap = false;
        let mut index = good.start + 1;
        while index < good.end {
            let is_leap = self.is_leap(&rows[index - 1], &rows[index]);
            // A leap after a leap is something that really moves fast.
            let back = (is_leap && !was_leap).then(|| self.way_back(&rows[index - 1..good.end])).flatten();
            strays.extend(index..index + back.unwrap_or(0));
            was_leap = is_leap && back.is_none();
            index += back.unwrap_or(0) + 1;
        }
        strays.extend(good.end..rows.len());
        strays
    }

    fn longest_run(&self) -> usize {
        if self.space == Space::Degrees { LONGEST_RUN } else { 1 }
    }

    fn without_stray_ends(&self, rows: &[RawRow]) -> Range<usize> {
        let runs = 1..=self.longest_run().min((rows.len() - FEWEST_STEPS).max(1));
        // The rows next to the strays must be at peace with each other, or the strays may be those.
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

    /// Whether any of the other rows is near a suspect, which is then a place that its object really visits.
    fn comes_back(&self, suspect: &RawRow, others: &[RawRow]) -> bool {
        others.iter().filter(|other| self.space.distance(suspect, other) <= self.longest).count() > LONGEST_RUN
    }

    /// `rows` starts with a leap. Gives how many rows come before a leap back to where that began.
    fn way_back(&self, rows: &[RawRow]) -> Option<usize> {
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
