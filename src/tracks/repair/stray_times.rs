//! Leaves out rows whose clock had not been set, and lone rows that are very far in time from all others.

use crate::scene::{DAY, Nanos, TimeKind};
use crate::tracks::log::Log;
use crate::tracks::roles::Plan;
use crate::tracks::rows::{Object, usual_step};

const YEAR: f64 = 365.25 * DAY as f64;
/// The years since 1970 that a clock shows if it was never set: before 1981, the start of 2000, and from 2079.
const UNSET_YEARS: [std::ops::Range<f64>; 3] = [f64::MIN..11.0, 29.99..30.1, 109.0..f64::MAX];
/// The fewest other rows that a log needs for a suspect row to be left out.
const FEWEST_ROWS: usize = 5;
/// The most groups of strays that are removed. Both ends of a log may have strays, from more than one era.
const MOST_ROUNDS: usize = 8;

/// A range of time with no long gap between its rows.
#[derive(Clone, Copy)]
struct Cluster {
    start: Nanos,
    end: Nanos,
    rows: usize,
}

/// Repeatedly splits the log at its widest gap, and drops the smaller side if that is stray.
pub fn leave_out(log: &mut Log, plan: &Plan) {
    let all = clusters(&log.objects);
    let has_dates = matches!(plan.time.reader.kind(None), TimeKind::Date(_));
    let mut kept = &all[..];
    for _ in 0..MOST_ROUNDS {
        let gap = |&index: &usize| kept[index].start.saturating_sub(kept[index - 1].end);
        let Some(widest) = (1..kept.len()).max_by_key(gap) else { break };
        let mut sides = <[&[Cluster]; 2]>::from(kept.split_at(widest));
        sides.sort_by_key(|side| rows_in(side));
        if !is_stray(sides[0], sides[1], gap(&widest) as f64, has_dates) {
            break;
        }
        kept = sides[1];
    }
    if kept.len() < all.len() {
        let times = kept[0].start..=kept[kept.len() - 1].end;
        log.leave_out(|row| !times.contains(&row.time), "with a time that is impossibly far from all others");
    }
}

fn clusters(objects: &[Object]) -> Vec<Cluster> {
    let widest_step = usual_step(objects).unwrap_or(0).saturating_mul(100);
    let runs =
        objects.iter().flat_map(|object| object.rows.chunk_by(|a, b| b.time.saturating_sub(a.time) <= widest_step));
    let mut clusters = Vec::from_iter(runs.map(|rows| Cluster {
        start: rows[0].time,
        end: rows[rows.len() - 1].time,
        rows: rows.len(),
    }));
    clusters.sort_by_key(|cluster| cluster.start);
    clusters.dedup_by(|later, kept| {
        let is_joined = later.start.saturating_sub(kept.end) <= widest_step;
        if is_joined {
            *kept = Cluster { end: kept.end.max(later.end), rows: kept.rows + later.rows, ..*kept };
        }
        is_joined
    });
    clusters
}

fn rows_in(clusters: &[Cluster]) -> usize {
    clusters.iter().map(|cluster| cluster.rows).sum()
}

/// Returns whether the few rows on one side of a gap are strays. `gap` is its length in nanoseconds.
fn is_stray(few: &[Cluster], many: &[Cluster], gap: f64, has_dates: bool) -> bool {
    // `span` leaves out the clusters that hold only the outer tenth of `many`'s rows at each end, since they may be the
    // strays of the next round.
    let margin = rows_in(many) / 10;
    let past_margin = |passed: &mut usize, cluster: &Cluster| {
        *passed += cluster.rows;
        *passed > margin
    };
    let mut passed = [0, 0];
    let start = many.iter().find(|cluster| past_margin(&mut passed[0], cluster)).map_or(0, |cluster| cluster.start);
    let end = many.iter().rev().find(|cluster| past_margin(&mut passed[1], cluster)).map_or(0, |cluster| cluster.end);
    let span = end.saturating_sub(start) as f64;

    let is_unset = |cluster: &Cluster| UNSET_YEARS.iter().any(|years| years.contains(&(cluster.start as f64 / YEAR)));
    let is_lone = rows_in(few) == 1 && gap > 1000.0 * span;
    let is_ages_off = rows_in(few) <= 3 && gap > YEAR && gap > 100.0 * span;
    let was_never_set = has_dates && few.iter().all(is_unset) && gap > 5.0 * YEAR && gap > 3.0 * span;
    rows_in(many) >= FEWEST_ROWS && span > 0.0 && (is_lone || is_ages_off || was_never_set)
}
