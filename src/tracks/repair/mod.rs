//! Puts each object's rows in order, with one for each time and none that cannot be true.

mod held_fixes;
mod periods;
mod shared_times;
mod stray_places;
mod stray_times;
mod wrapping;

use rayon::prelude::*;

use super::log::Log;
use super::roles::Plan;
use super::rows::{RawRow, Space, row_count};
use super::source::Tally;
use crate::keys::{Strays, Tracks};
use crate::{Error, Result};

const HOW_TO_PART: &str = "give --track id=COLUMN, with commas between several, or --track period=COLUMN";

/// Gives the metres beyond which a step is a jump, if there is such a length.
pub fn all(log: &mut Log, plan: &Plan, keys: &Tracks) -> Result<Option<f64>> {
    let skips_strays = keys.or_default().strays() == Strays::Skip;
    if skips_strays {
        stray_places::leave_out_zeros(log, plan.space);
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
        stray_places::leave_out_lone_rows(log, plan.space, max_step.is_some());
    }
    Ok(max_step)
}

/// Sorts each object's rows by time, fills missing heights, and turns the table's axes to east, north and up.
fn put_in_order(log: &mut Log, plan: &Plan, keys: &Tracks) -> Result<()> {
    let of_each = log.objects.par_iter_mut().map(|object| {
        let restarts = sort(&mut object.rows, plan.space);
        let mut height = object.rows.iter().map(|row| row.place.z).find(|height| !height.is_nan()).unwrap_or(0.0);
        for row in &mut object.rows {
            height = if row.place.z.is_nan() { height } else { row.place.z };
            row.place = plan.level_from_table * row.place.with_z(height);
        }
        restarts
    });
    let interleaved = of_each.reduce(Tally::default, Tally::merged);
    if keys.id.is_keep() && interleaved.count * 4 > row_count(&log.objects) as u64 {
        let line = log.line_of(interleaved.first);
        return Err(Error::bad_value(format!("time starts again at line {line}, in another place; {HOW_TO_PART}")));
    }
    log.warn_of(interleaved, "put ROWS among earlier ones, since time starts again here");
    Ok(())
}

/// Gives the rows after the first step back in time, if sorting turned smooth stretches into a zigzag.
fn sort(rows: &mut [RawRow], space: Space) -> Tally {
    let steps_back = |rows: &[RawRow]| rows.array_windows().filter(|[from, to]| to.time < from.time).count();
    let length = |rows: &[RawRow]| rows.array_windows().map(|[from, to]| space.distance(from, to)).sum::<f64>();
    if steps_back(rows) == 0 {
        return Tally::default();
    }
    // Rows that share a time must stay in the order of their motion.
    if rows.array_windows().filter(|[from, to]| to.time > from.time).count() < steps_back(rows) {
        rows.reverse();
    }
    let restart =
        rows.array_windows().position(|[from, to]| to.time < from.time).filter(|_| steps_back(rows) * 10 <= rows.len());
    let after =
        restart.map(|last| Tally { count: (rows.len() - last - 1) as u64, first: rows[last + 1].source.into() });
    let length_as_written = if after.is_some() { length(rows) } else { 0.0 };
    rows.sort_by_key(|row| row.time);
    after.filter(|_| length(rows) > 3.0 * length_as_written).unwrap_or_default()
}
