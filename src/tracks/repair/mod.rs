//! Puts each object's rows in order, with one row for each time and no impossible rows.

mod held_fixes;
mod periods;
mod shared_times;
mod stray_positions;
mod stray_times;
mod wrapping;

use rayon::prelude::*;

use super::log::Log;
use super::roles::Plan;
use super::rows::{RawRow, Space, row_count};
use super::source::Tally;
use crate::keys::{Strays, Tracks};
use crate::{Error, Result};

const HOW_TO_SPLIT: &str = "give --track id=COLUMN, with commas between several, or --track period=COLUMN";

/// Runs the repairs that apply to this table and its keys. Returns the length in metres beyond which a step is a jump,
/// if there is one.
pub fn all(log: &mut Log, plan: &Plan, keys: &Tracks) -> Result<Option<f64>> {
    let skips_strays = keys.or_default().strays() == Strays::Skip;
    if skips_strays {
        stray_positions::leave_out_zeros(log, plan.space);
    }
    if log.objects.is_empty() {
        return Err(Error::bad_value("no row has both a position and a time"));
    }
    put_in_order(log, plan, keys)?;
    periods::join(log, plan);
    if skips_strays {
        stray_times::leave_out(log, plan);
    }
    shared_times::settle(log, plan.space, keys)?;
    if plan.space == Space::Degrees {
        held_fixes::spread(log);
    }
    let max_step =
        keys.max_step.get().map(|&metres| metres.into()).or_else(|| wrapping::guess_max_step(log, plan.space));
    if skips_strays {
        stray_positions::leave_out_lone_rows(log, plan.space, max_step.is_some());
    }
    Ok(max_step)
}

/// Sorts each object's rows by time, and fills missing heights. If no `id` was given and sorting interleaves over a
/// quarter of the rows, they are several objects, which is an error.
fn put_in_order(log: &mut Log, plan: &Plan, keys: &Tracks) -> Result<()> {
    let of_each = log.objects.par_iter_mut().map(|object| {
        let restarts = sort(&mut object.rows, plan.space);
        let mut height = object.rows.iter().map(|row| row.position.z).find(|height| !height.is_nan()).unwrap_or(0.0);
        for row in &mut object.rows {
            height = if row.position.z.is_nan() { height } else { row.position.z };
            row.position.z = height;
        }
        restarts
    });
    let interleaved = of_each.reduce(Tally::default, Tally::merged);
    if keys.id.is_keep() && interleaved.count * 4 > row_count(&log.objects) as u64 {
        let line = log.line_of(interleaved.first);
        return Err(Error::bad_value(format!("time starts again at line {line}, in another place; {HOW_TO_SPLIT}")));
    }
    log.warn_of(interleaved, "put ROWS among earlier ones, since time starts again here");
    Ok(())
}

/// Sorts rows by time. If the clock restarts a few times and sorting more than triples the path's length, it returns a
/// tally of the rows after the first restart. Otherwise the tally is empty.
fn sort(rows: &mut [RawRow], space: Space) -> Tally {
    let steps_back = |rows: &[RawRow]| rows.array_windows().filter(|[from, to]| to.time < from.time).count();
    let length = |rows: &[RawRow]| rows.array_windows().map(|[from, to]| space.distance(from, to)).sum::<f64>();
    if steps_back(rows) == 0 {
        return Tally::default();
    }
    // Rows that mostly run backward in time are reversed first, so that the stable sort leaves those that share a time
    // in the order of their motion.
    if rows.array_windows().filter(|[from, to]| to.time > from.time).count() < steps_back(rows) {
        rows.reverse();
    }
    // A few steps back are restarts of the clock, whereas many are a file in no order.
    let has_few_restarts = steps_back(rows) * 10 <= rows.len();
    let first_step_back = rows.array_windows().position(|[from, to]| to.time < from.time);
    let first_restart = if has_few_restarts { first_step_back } else { None };
    let Some(last) = first_restart else {
        rows.sort_by_key(|row| row.time);
        return Tally::default();
    };
    let after_restart = Tally { count: (rows.len() - last - 1) as u64, first: rows[last + 1].record_index.into() };
    let length_as_written = length(rows);
    rows.sort_by_key(|row| row.time);
    if length(rows) > 3.0 * length_as_written { after_restart } else { Tally::default() }
}
