//! One object's rows, and its pose between them.

use std::ops::Range;
use std::sync::Arc;

use glam::{I16Vec4, Quat, Vec3, Vec4};

use super::{Labels, Nanos, Series};
use crate::color::{Color, PackedColor};
use crate::scene::Pose;
use crate::weight::{weigh_fields, weigh_inline};

/// A step is divided into this many equal parts. An object that faces its direction of travel turns during the first.
const STEP_PARTS: Nanos = 5;
/// A search that starts from a guess walks this many rows before it falls back on a binary search.
const MOST_ROWS_WALKED: usize = 12;

/// One logged pose of an object.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The time since the table's earliest row.
    pub time: Nanos,
    pub position: Vec3,
    /// The index of the file's row that this was read from.
    pub source: u32,
    /// A quaternion, as signed normalised integers.
    rotation: [i16; 4],
}

weigh_inline!(Row);

impl Row {
    pub fn new(time: Nanos, position: Vec3, rotation: Quat, source: u32) -> Self {
        Self { time, position, source, rotation: packed(rotation) }
    }

    pub fn set_rotation(&mut self, rotation: Quat) {
        self.rotation = packed(rotation);
    }

    pub fn pose(&self) -> Pose {
        let rotation = Quat::from_vec4(I16Vec4::from(self.rotation).as_vec4()).normalize();
        Pose { position: self.position, rotation, scale: Vec3::ONE }
    }
}

fn packed(rotation: Quat) -> [i16; 4] {
    (Vec4::from(rotation) * 32767.0).round().as_i16vec4().into()
}

/// All rows of one object. A step is the time from one row to the next.
#[derive(Clone, Debug)]
pub struct Trajectory {
    pub id: String,
    /// The rows, in order of time. There is at least one. Tables that show one file in different ways share them.
    pub rows: Arc<Vec<Row>>,
    /// The object is hidden during a step that lasts longer than this.
    pub max_gap: Nanos,
    /// If a step covers more metres than this, the object waits and then jumps, and does not glide.
    pub max_step: f32,
    /// The sorted indices of the rows that have a gap before them, however short their step.
    pub breaks: Vec<u32>,
    /// Whether each row's rotation is the direction of the step after it, and not a logged one.
    pub faces_its_way: bool,
    /// The tint of the first row.
    pub color: Option<Color>,
    /// The tint of each row. The list is empty if they are all alike.
    pub colors: Vec<PackedColor>,
    pub labels: Labels,
    /// The object's numbers in each chart of `plot`.
    pub plotted: Vec<Series>,
}

weigh_fields!(Trajectory {
    heap: [id, rows, breaks, colors, labels, plotted],
    inline: [max_gap, max_step, faces_its_way, color]
});

/// A span of a table's time during which an object moves and turns at a constant rate.
#[derive(Clone, Debug)]
pub struct Interval {
    pub span: Range<Nanos>,
    /// The poses at the start and at the end of the span.
    pub ends: [Pose; 2],
    /// The index of the current row: the latest one so far, or the first if none has come yet.
    pub row: usize,
    pub is_shown: bool,
}

impl Interval {
    pub fn pose_at(&self, time: Nanos) -> Pose {
        let [start, end] = self.ends;
        // A hidden object is at rest, and its span may be endless.
        if !self.is_shown {
            return start;
        }
        let fraction = (time - self.span.start) as f64 / (self.span.end - self.span.start) as f64;
        start.mix(&end, fraction as f32)
    }
}

impl Trajectory {
    /// Returns whether the object shows during the whole step that ends at this row.
    pub fn shows_until(&self, row: usize) -> bool {
        if row == 0 || row >= self.rows.len() {
            return false;
        }
        let is_soon = self.rows[row].time - self.rows[row - 1].time <= self.max_gap;
        is_soon && self.breaks.binary_search(&(row as u32)).is_err()
    }

    /// Returns whether the object moves smoothly to this row from the one before.
    pub fn glides_to(&self, row: usize) -> bool {
        self.shows_until(row)
            && self.rows[row].position.distance_squared(self.rows[row - 1].position) <= self.max_step * self.max_step
    }

    /// Splits the rows at every gap and every jump.
    pub fn unbroken_runs(&self) -> impl Iterator<Item = &[Row]> {
        let mut row = 0;
        self.rows.chunk_by(move |_, _| {
            row += 1;
            self.glides_to(row)
        })
    }

    /// Counts the rows up to and including a time.
    fn rows_reached(&self, time: Nanos) -> usize {
        self.rows.partition_point(|row| row.time <= time)
    }

    /// Counts the rows up to and including a time, starting from a guess. In a large table each probe of a binary
    /// search is a cache miss, so a good guess saves most of the cost.
    pub fn rows_reached_near(&self, time: Nanos, guess: usize) -> usize {
        let mut count = guess.min(self.rows.len());
        for _ in 0..MOST_ROWS_WALKED {
            if self.rows.get(count).is_some_and(|next| next.time <= time) {
                count += 1;
            } else if count > 0 && self.rows[count - 1].time > time {
                count -= 1;
            } else {
                return count;
            }
        }
        self.rows_reached(time)
    }

    /// Returns the interval that contains a time.
    pub fn interval(&self, time: Nanos) -> Interval {
        self.interval_before(self.rows_reached(time), time)
    }

    /// Returns the interval that contains a time. It is quickest when that interval is near the row `guess`.
    pub fn interval_near(&self, time: Nanos, guess: usize) -> Interval {
        self.interval_before(self.rows_reached_near(time, guess), time)
    }

    /// Returns the interval that contains a time, where `next` is the index of the first row after that time.
    fn interval_before(&self, next: usize, time: Nanos) -> Interval {
        let row = next.saturating_sub(1);
        if self.glides_to(next) {
            return self.gliding_interval(row, time);
        }
        let since = self.rows[row].time;
        let until = self.rows.get(next).map_or(Nanos::MAX, |next| next.time);
        let at_rest = |span, is_shown| Interval { span, ends: [self.rows[row].pose(); 2], row, is_shown };
        if next == 0 {
            at_rest(Nanos::MIN..until, false)
        } else if self.shows_until(next) {
            // Before a jump, the object waits where it is.
            at_rest(since..until, true)
        } else if time == since {
            // Before a gap, the object shows only at the very time of its row.
            at_rest(since..since + 1, true)
        } else {
            at_rest(since + 1..until, false)
        }
    }

    /// Returns the interval that contains a time during the glide from this row to the next. A step that starts with a
    /// change of direction has two intervals: one in which the object turns, and one in which it goes straight on.
    fn gliding_interval(&self, row: usize, time: Nanos) -> Interval {
        let gliding = |span, ends| Interval { span, ends, row, is_shown: true };
        let start = self.rows[row].time;
        let end = self.rows[row + 1].time;
        let from = self.rows[row].pose();
        if !self.faces_its_way {
            return gliding(start..end, [from, self.rows[row + 1].pose()]);
        }
        let to = Pose { position: self.rows[row + 1].position, ..from };
        if !self.glides_to(row) || self.rows[row - 1].rotation == self.rows[row].rotation {
            return gliding(start..end, [from, to]);
        }
        let turn_end = start + (end - start) / STEP_PARTS;
        let turned = Pose { position: from.position.lerp(to.position, 1.0 / STEP_PARTS as f32), ..from };
        if time < turn_end {
            let unturned = Pose { position: from.position, ..self.rows[row - 1].pose() };
            gliding(start..turn_end, [unturned, turned])
        } else {
            gliding(turn_end..end, [turned, to])
        }
    }
}
