//! Decides why rows share a time: they are repeats, or the clock is coarse, or they belong to several objects.

use super::rows::{RawRow, Space};

/// Counts of the rows that share their time with another.
#[derive(Clone, Copy, Default)]
pub struct SharedTimes {
    rows: usize,
    /// The number of rows with the same time and position as the row before.
    pub repeats: usize,
    /// The number of rows with the same time as the row before, and another position.
    pub collisions: usize,
    /// The number of times that have collisions and are followed by another time.
    shared_times: usize,
    /// The number of those times whose rows lead on to the next time's first row, as one object's rows would.
    leading_on: usize,
}

impl SharedTimes {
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
            if collisions > 0
                && let Some(next) = rows.get(end)
            {
                // With several objects, the next time starts again with the first object, so its row is nearer to the
                // first row than to the last.
                let onward = space.distance(last, next);
                let mean_step = steps.sum::<f64>() / collisions as f64;
                let leads_on = mean_step <= 3.0 * onward && space.distance(first, next) > 1.3 * onward;
                sharing.shared_times += 1;
                // The rows of unrelated objects can pass that test by chance, so a large group must also form a path.
                sharing.leading_on += usize::from(leads_on && (collisions < 10 || is_path(group, space)));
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

    /// Returns whether one object's rows come faster than its clock's resolution.
    pub fn is_coarse(&self) -> bool {
        let has_evidence = self.shared_times >= 2 || self.collisions >= 10;
        has_evidence && self.collisions * 20 >= self.rows && self.leading_on * 2 > self.shared_times
    }

    /// Returns whether the rows are a crowd, which means that they must belong to more than one object. That is so if a
    /// quarter of the distinct rows, and at least two, are collisions that a coarse clock does not explain.
    pub fn is_crowd(&self) -> bool {
        self.collisions >= 2 && self.collisions * 4 >= self.rows - self.repeats && !self.is_coarse()
    }
}

/// Returns whether the rows follow one path, as opposed to being scattered objects. There must be at least five.
///
/// Along a path, four steps cover more distance than one: four times as much on a straight line, and twice as much on
/// a random walk. Among scattered objects, any two rows are equally far apart on average.
fn is_path(rows: &[RawRow], space: Space) -> bool {
    let mean_distance = |apart: usize| {
        let distances = rows.iter().zip(&rows[apart..]).map(|(from, to)| space.distance(from, to));
        distances.sum::<f64>() / (rows.len() - apart) as f64
    };
    mean_distance(4) > 1.35 * mean_distance(1)
}
