//! Settles where a table's time starts, and finds the spans in which nothing shows.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::scene::{Calendar, Nanos, Table, TimeKind, Trajectory, spans_between};

/// Moves the earliest row to time zero, or with `aligns` the first row of every object.
pub fn start_at_zero(table: &mut Table, aligns: bool) {
    let earliest = table.objects.iter().map(|object| object.rows[0].time).min().unwrap_or(0);
    table.objects.par_iter_mut().for_each(|object| {
        let shift = if aligns { object.rows[0].time } else { earliest };
        if shift != 0 {
            Arc::make_mut(&mut object.rows).iter_mut().for_each(|row| row.time -= shift);
        }
    });
    table.length = table.objects.iter().flat_map(|object| object.rows.last()).map(|row| row.time).max().unwrap_or(0);
    table.calendar = match table.calendar {
        calendar if aligns => Calendar { start: 0, kind: TimeKind::Seconds, ..calendar },
        calendar => Calendar { start: calendar.start + earliest, ..calendar },
    };
}

/// Returns the spans between the earliest row and the latest in which no object shows, in order.
pub fn idle_spans(objects: &[Trajectory]) -> Vec<Range<Nanos>> {
    spans_between(objects.par_iter().flat_map_iter(shown_spans).collect())
}

fn shown_spans(object: &Trajectory) -> impl Iterator<Item = Range<Nanos>> {
    let mut row = 0;
    let runs = object.rows.chunk_by(move |_, _| {
        row += 1;
        object.shows_until(row)
    });
    runs.map(|rows| rows[0].time..rows[rows.len() - 1].time)
}
