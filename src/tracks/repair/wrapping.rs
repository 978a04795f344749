//! Recognises a world that wraps, where an object that leaves at one edge enters at the other.

use crate::tracks::log::Log;
use crate::tracks::report::rounded;
use crate::tracks::rows::{Space, bulk_bounds, quantile, sampled_rows, sampled_steps};

/// Returns half the width of the narrowest axis that wraps, if any does, and reports it as a guess of `max_step`. A
/// table in degrees is not tested.
pub fn guess_max_step(log: &mut Log, space: Space) -> Option<f64> {
    if space == Space::Degrees {
        return None;
    }
    let rows = sampled_rows(&log.objects);
    let [low, high] = bulk_bounds(rows.iter().copied(), 0.02);
    let usual = quantile(
        sampled_steps(&log.objects).iter().map(|[from, to]| from.position.distance(to.position)).collect(),
        0.75,
    )?;
    let wraps = |&axis: &usize| {
        let width = high[axis] - low[axis];
        // An axis does not wrap if it is only a few steps wide, or if its middle half has almost no rows. A few rows at
        // one wrong position would otherwise look like a far edge.
        let is_inside = |value: f64| (value - low[axis].midpoint(high[axis])).abs() < width / 4.0;
        if width < 5.0 * usual || rows.iter().filter(|row| is_inside(row.position[axis])).count() * 20 < rows.len() {
            return false;
        }
        let steps = log.objects.iter().flat_map(|object| object.rows.array_windows());
        let long =
            steps.map(|[from, to]| (to.position[axis] - from.position[axis]).abs()).filter(|&step| step > 0.4 * width);
        let (across, others): (Vec<f64>, Vec<f64>) = long.partition(|&step| (0.7 * width..1.5 * width).contains(&step));
        across.len() >= 2 && others.len() * 4 <= across.len()
    };
    let narrowest = (0..3).filter(wraps).map(|axis| high[axis] - low[axis]).reduce(f64::min)?;
    let spelling = rounded(narrowest / 2.0);
    log.notes.guess("max_step", &spelling);
    spelling.parse().ok()
}
