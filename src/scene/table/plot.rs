//! The numbers that `plot` charts for one object.

use crate::weight::weigh_fields;

/// A series is cut into this many runs of rows, and its outline keeps the least and the greatest number of each.
const RUNS: usize = 256;

/// One object's numbers in one chart.
#[derive(Clone, Debug)]
pub struct Series {
    /// The number at each row. It is NaN where the cell is empty.
    pub values: Vec<f32>,
    /// The rising indices of the rows that the chart's line goes through. They keep every peak, so a frame need not
    /// visit the other rows.
    pub outline: Vec<u32>,
}

weigh_fields!(Series { heap: [values, outline] });

impl Series {
    pub fn new(values: Vec<f32>) -> Self {
        let run_length = values.len().div_ceil(RUNS);
        let mut outline = Vec::new();
        for start in (0..values.len()).step_by(run_length) {
            let known = (start..values.len().min(start + run_length)).filter(|&row| values[row].is_finite());
            let by_value = |&a: &usize, &b: &usize| values[a].total_cmp(&values[b]);
            let mut extremes = [known.clone().min_by(by_value), known.max_by(by_value)];
            extremes.sort();
            outline.extend(extremes.map(|row| row.unwrap_or(start) as u32));
        }
        outline.dedup();
        Self { values, outline }
    }
}
