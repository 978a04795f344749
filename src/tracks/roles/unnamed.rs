//! Guesses the position in a file with no header, where only the values and their order show what a column is.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use super::chooser::Chooser;

/// The number of values that decide what a column holds.
const NUMBERS_TRIED: usize = 5000;
/// The greatest plausible height, in metres. A column that stays above it is taken as a map coordinate, unless y
/// reaches it too.
const HIGHEST: f64 = 1e5;

impl Chooser<'_> {
    /// Returns the columns that may be coordinates, in order. `quaternion` is the first column of the rotation.
    pub fn unnamed_coordinates(&self, quaternion: Option<usize>) -> impl Iterator<Item = usize> {
        let sample = self.sample;
        let numeric = Vec::from_iter(self.free().filter(|&column| !sample.has_header() && sample.is_numeric(column)));
        // A column with fractions may always be a coordinate. One of whole numbers may be only if it is among the three
        // before a quaternion, or among the last two free columns if there is no quaternion.
        let is_last = |column: usize| match quaternion {
            Some(first) => (first.saturating_sub(3)..first).contains(&column),
            None => self.free().filter(|&later| later > column).nth(1).is_none(),
        };
        let is_candidate = |&column: &usize| is_last(column) || sample.has_fractions(column);
        let mut candidates = Vec::from_iter(numeric.iter().copied().filter(is_candidate));
        // If two earlier columns of whole numbers are measurements, such as millimetres, the choice is ambiguous and
        // none is made.
        let before = &numeric[..numeric.partition_point(|column| Some(column) < candidates.first())];
        if before.array_windows().any(|&[x, y]| self.is_measurement(x) && self.is_measurement(y)) {
            candidates.clear();
        }
        candidates.into_iter()
    }

    /// Returns the column after y as the height, unless its values show it to be something else.
    pub fn unnamed_height(&self, y_column: usize, quaternion: Option<usize>) -> Option<usize> {
        let column = self.free().find(|&column| column == y_column + 1)?;
        if quaternion == Some(column + 1) {
            return Some(column);
        }
        let [low, high] = self.range(column);
        let fills = |start: f64, end: f64| {
            let margin = 0.01 * (end - start);
            (low - start).abs() < margin && (high - end).abs() < margin
        };
        let is_angle = fills(-PI, PI) || fills(0.0, TAU) || fills(-180.0, 180.0) || fills(0.0, 360.0);
        let is_on_a_map = low > HIGHEST && self.range(y_column).iter().all(|y| y.abs() < HIGHEST);
        (self.sample.has_fractions(column) && !is_angle && !is_on_a_map).then_some(column)
    }

    /// Returns whether a column of whole numbers takes many values, and does not count frames or objects.
    fn is_measurement(&self, column: usize) -> bool {
        let numbers = Vec::from_iter(self.sample.numbers(column).take(NUMBERS_TRIED).map(|number| number as i64));
        let counting = numbers.array_windows().filter(|[from, to]| (0..=1).contains(&to.saturating_sub(*from))).count();
        HashSet::<&i64>::from_iter(&numbers).len() > 20 && counting * 2 < numbers.len()
    }

    fn range(&self, column: usize) -> [f64; 2] {
        self.sample
            .numbers(column)
            .fold([f64::MAX, f64::MIN], |[low, high], number| [low.min(number), high.max(number)])
    }
}
