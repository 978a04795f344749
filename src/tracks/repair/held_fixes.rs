//! Smooths a log that writes rows faster than its receiver gets fixes, and so repeats each fix until the next.

use crate::tracks::log::Log;
use crate::tracks::rows::{RawRow, quantile};
use crate::tracks::source::Tally;

/// The longest time between a receiver's fixes, in seconds. A position that is held for longer is a real stop.
const LONGEST_HOLD: f64 = 2.5;
/// The fewest fixes in which a regular rate can be seen.
const FEWEST_FIXES: usize = 6;

/// Interpolates each repeated fix toward the next, in objects that repeat most of their fixes at short intervals. A fix
/// is a new position from a satellite receiver. The rows must be in degrees, in order, and one for each time.
pub fn spread(log: &mut Log) {
    let mut moved = Tally::default();
    for object in &mut log.objects {
        spread_one(&mut object.rows, &mut moved);
    }
    log.warn_of(moved, "moved ROWS along the way to the next fix, since each repeats the last");
}

fn spread_one(rows: &mut [RawRow], moved: &mut Tally) {
    let is_fix = |&index: &usize| index == 0 || rows[index].position.truncate() != rows[index - 1].position.truncate();
    let fixes = Vec::from_iter((0..rows.len()).filter(is_fix));
    let holds = fixes.array_windows().filter(|[fix, next]| next - fix > 1).count();
    if fixes.len() < FEWEST_FIXES || holds * 4 < fixes.len() * 3 {
        return;
    }
    let waits = fixes.array_windows().map(|&[fix, next]| rows[fix].seconds_until(&rows[next]));
    let Some(usual_wait) = quantile(waits.collect(), 0.5).filter(|&wait| wait <= LONGEST_HOLD) else { return };
    for &[fix, next] in fixes.array_windows() {
        let [from, to] = [rows[fix], rows[next]];
        let wait = from.seconds_until(&to);
        let crosses_date_line = (to.position.x - from.position.x).abs() > 180.0;
        if wait > 1.5 * usual_wait || crosses_date_line {
            continue;
        }
        // A height from a barometer has its own value in each row, which is kept.
        let holds_height = rows[fix..next].iter().all(|row| row.position.z == from.position.z);
        for row in &mut rows[fix + 1..next] {
            let position = from.position.lerp(to.position, from.seconds_until(row) / wait);
            row.position = if holds_height { position } else { position.with_z(row.position.z) };
            moved.add(row.record_index.into());
        }
    }
}
