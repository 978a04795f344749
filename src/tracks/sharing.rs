//! What it means that rows share a time: they are repeats, or a coarse clock's, or those of several objects.

use super::rows::{RawRow, Space};

#[derive(Clone, Copy, Default)]
pub struct Sharing {
    rows: usize,
    /// Rows with the time and the place of the row before.
    pub repeats: usize,
    /// Rows with the time of the row before, and another place.
    pub collisions: usize,
    /// The times that have collisions and are followed by another time.
    shared_times: usize,
    /// Those of them whose rows lead on to the next time's first row, as one object's would.
    leading_on: usize,
}

impl Sharing {
    /// Counts the shared times in one object's rows, which must be sorted by time and then by their order in the file.
    pub fn of(rows: &[RawRow], space: Space) -> Self {
        let mut sharing = Self { rows: rows.len(), ..Self::default() };
        let mut end = 0;
        for group in rows.chunk_by(|a, b| a.time == b.time) {
            end += group.len();
            let [first, .., last] = group else { continue };
            let steps = group.array_windows().map(|[from, to]| space.distance(from, to)).filter(|&step| step > 0.0);
            let collisions = steps.clone().count();
            sharing.collisions += collisions;
            sharing.repeats += group.len() - 1 - collisions;
            if let Some(next) = rows.get(end).filter(|_| collisions > 0) {
                // In a crowd the next time starts again with the first object, which is nearer than the last.
                let onward = space.distance(last, next);
                let is_even = steps.sum::<f64>() <= 3.0 * onward * collisions as f64;
                sharing.shared_times += 1;
                sharing.leading_on += usize::from(is_even && space.distance(first, next) > 1.3 * onward);
            }
        }
        sharing
    }

    pub fn merged(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            repeats: self.repeats + other.repeats,
            collisions: self.collisions + other.collisions,
            shared_times: self.shared_times + other.shared_times,
            leading_on: self.leading_on + other.leading_on,
        }
    }

    /// Whether the rows come faster than the clock shows.
    pub fn is_coarse(&self) -> bool {
        let is_telling = self.shared_times >= 2 || self.collisions >= 10;
        is_telling && self.collisions * 20 >= self.rows && self.leading_on * 2 > self.shared_times
    }

    /// Whether the rows must be of more objects than one.
    pub fn is_crowd(&self) -> bool {
        self.collisions >= 2 && self.collisions * 4 >= self.rows - self.repeats && !self.is_coarse()
    }
}
