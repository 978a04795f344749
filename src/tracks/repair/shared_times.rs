//! Leaves each object with one row for each time.

use rayon::prelude::*;

use super::HOW_TO_SPLIT;
use crate::keys::Tracks;
use crate::scene::{Nanos, SECOND};
use crate::tracks::log::Log;
use crate::tracks::rows::{RawRow, Space, quantile};
use crate::tracks::sharing::SharedTimes;
use crate::tracks::source::Tally;
use crate::{Error, Result};

/// Spreads out rows that share a time if the clock is coarse, and otherwise keeps the last row of each time. Rows that
/// must belong to several objects are an error, unless the `id` key is given.
pub fn settle(log: &mut Log, space: Space, keys: &Tracks) -> Result<()> {
    let sharing = log
        .objects
        .par_iter()
        .map(|object| SharedTimes::of(&object.rows, space))
        .reduce(SharedTimes::default, SharedTimes::merged);
    if sharing.repeats + sharing.collisions == 0 {
        return Ok(());
    }
    let mut repeated = Tally::default();
    let mut replaced = Tally::default();
    let mut spread = Tally::default();
    if sharing.is_coarse() {
        let resolution = resolution(log);
        for object in &mut log.objects {
            spread_evenly(&mut object.rows, resolution, &mut spread);
        }
    }
    for object in &mut log.objects {
        object.rows.dedup_by(|later, kept| {
            let is_shared = later.time == kept.time;
            if is_shared && later.record_index > kept.record_index {
                std::mem::swap(later, kept);
            }
            if is_shared {
                let tally = if later.position == kept.position { &mut repeated } else { &mut replaced };
                tally.add(later.record_index.into());
            }
            is_shared
        });
    }
    if sharing.is_crowd() && keys.id.is_keep() {
        let line = log.line_of(replaced.first);
        let doubt = format!("{} rows, from line {line}, share their time with a row in another place", replaced.count);
        return Err(Error::bad_value(format!(
            "{doubt}; {HOW_TO_SPLIT}. With id=none the last row of each time counts"
        )));
    }
    log.warn_of(spread, "spread ROWS evenly over the coarse times that they share");
    log.warn_of(replaced, "replaced ROWS by a later one with the same id and time");
    log.warn_of(repeated, "left out ROWS that a later one repeats");
    Ok(())
}

/// Returns the clock's resolution, which is the median step between distinct times.
fn resolution(log: &Log) -> Nanos {
    let steps = log
        .objects
        .iter()
        .flat_map(|object| object.rows.array_windows())
        .map(|[from, to]| to.time.saturating_sub(from.time));
    quantile(steps.filter(|&step| step > 0).map(|step| step as f64).collect(), 0.5).map_or(SECOND, |step| step as Nanos)
}

/// Spreads the rows that share a time evenly over one step of the clock. The first row of each time keeps it.
fn spread_evenly(rows: &mut [RawRow], resolution: Nanos, spread: &mut Tally) {
    let mut next_time = Nanos::MAX;
    for group in rows.chunk_by_mut(|a, b| a.time == b.time).rev() {
        let start = group[0].time;
        let length = i128::from(resolution.min(next_time.saturating_sub(start)));
        let count = group.len() as i128;
        for (index, row) in (0..).zip(group).skip(1) {
            row.time = start + (length * index / count) as Nanos;
            spread.add(row.record_index.into());
        }
        next_time = start;
    }
}
