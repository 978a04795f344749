//! Joins periods, such as the halves of a match, in each of which time starts again.

use std::collections::HashMap;

use crate::scene::{Nanos, SECOND};
use crate::tracks::log::Log;
use crate::tracks::roles::Plan;
use crate::tracks::rows::{Object, usual_step};

/// Joins each id's periods into one object. A period that would overlap the previous one starts a step after its end.
pub fn join(log: &mut Log, plan: &Plan) {
    let Some(period) = &plan.period else { return };
    if log.periods.len() <= 1 {
        return;
    }
    let mut spans = vec![None; log.periods.len()];
    for Object { period, rows, .. } in &log.objects {
        let [start, end] = spans[*period].unwrap_or([Nanos::MAX, Nanos::MIN]);
        spans[*period] = Some([start.min(rows[0].time), end.max(rows[rows.len() - 1].time)]);
    }
    // Numbered periods are ordered by number, and others keep the order of the file.
    let number = |index: usize| log.periods[index].parse().unwrap_or(f64::INFINITY);
    let mut order = Vec::from_iter(0..log.periods.len());
    order.sort_by(|&a, &b| number(a).total_cmp(&number(b)));

    let step = usual_step(&log.objects).unwrap_or(SECOND);
    let mut shifts = vec![0; log.periods.len()];
    let mut ranks = vec![0; log.periods.len()];
    let mut last_end: Option<Nanos> = None;
    for (rank, &index) in order.iter().enumerate() {
        let Some([start, end]) = spans[index] else { continue };
        ranks[index] = rank;
        if let Some(last_end) = last_end
            && start <= last_end
        {
            shifts[index] = last_end.saturating_sub(start).saturating_add(step);
        }
        last_end = Some(end.saturating_add(shifts[index]));
    }
    if let Some(guess) = &period.guess
        && shifts.iter().any(|&shift| shift != 0)
    {
        log.notes.guess("period", guess);
    }

    let mut parts = std::mem::take(&mut log.objects);
    parts.sort_by_key(|part| ranks[part.period]);
    let mut object_indices = HashMap::new();
    for mut part in parts {
        part.rows.iter_mut().for_each(|row| row.time = row.time.saturating_add(shifts[part.period]));
        let object_index = *object_indices.entry(part.id.clone()).or_insert(log.objects.len());
        match log.objects.get_mut(object_index) {
            Some(whole) => whole.rows.append(&mut part.rows),
            None => log.objects.push(part),
        }
    }
}
