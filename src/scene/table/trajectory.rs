//! One object's rows, and where it is between them.

use std::ops::Range;

use glam::{I16Vec4, Quat, Vec3, Vec4};

use super::Nanos;
use crate::color::{Color, PackedColor};
use crate::scene::Pose;
use crate::weight::{weigh_fields, weigh_inline};

/// An object that faces the way it goes takes this part of each step to turn.
const TURNING: Nanos = 5;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Since the table's earliest row.
    pub time: Nanos,
    pub position: Vec3,
    /// Its place among the file's rows.
    pub source: u32,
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

#[derive(Debug)]
pub struct Trajectory {
    pub id: String,
    /// At least one, in rising time.
    pub rows: Vec<Row>,
    pub max_gap: Nanos,
    /// The metres beyond which a step is a jump.
    pub max_step: f32,
    /// The rows that have a gap before them however short the time, in order.
    pub breaks: Vec<u32>,
    /// Whether each row's rotation is that of the step after it, and not one that was logged.
    pub faces_its_way: bool,
    pub color: Option<Color>,
    /// One for each row, unless they are all alike.
    pub colors: Vec<PackedColor>,
    pub label: Option<String>,
}

weigh_fields!(Trajectory {
    heap: [id, rows, breaks, colors, label],
    inline: [max_gap, max_step, faces_its_way, color]
});

/// A stretch of time over which an object moves and turns evenly.
#[derive(Clone, Debug)]
pub struct Piece {
    pub span: Range<Nanos>,
    pub ends: [Pose; 2],
    /// The latest so far, or else the first.
    pub row: usize,
    pub is_shown: bool,
}

impl Piece {
    pub fn share(&self, time: Nanos) -> f32 {
        if self.is_shown {
            ((time - self.span.start) as f64 / (self.span.end - self.span.start) as f64) as f32
        } else {
            0.0
        }
    }
}

impl Trajectory {
    /// Whether it shows all the time from the row before to this one.
    fn shows_until(&self, row: usize) -> bool {
        let is_soon = row > 0 && self.rows.get(row).is_some_and(|to| to.time - self.rows[row - 1].time <= self.max_gap);
        is_soon && self.breaks.binary_search(&(row as u32)).is_err()
    }

    /// Whether it moves to this row from the one before.
    pub fn glides_to(&self, row: usize) -> bool {
        self.shows_until(row)
            && self.rows[row].position.distance_squared(self.rows[row - 1].position) <= self.max_step * self.max_step
    }

    /// The runs of rows that it glides through.
    pub fn stretches(&self) -> impl Iterator<Item = &[Row]> {
        let mut row = 0;
        self.rows.chunk_by(move |_, _| {
            row += 1;
            self.glides_to(row)
        })
    }

    /// How many rows have come by a time.
    pub fn reached(&self, time: Nanos) -> usize {
        self.rows.partition_point(|row| row.time <= time)
    }

    pub fn piece(&self, time: Nanos) -> Piece {
        let next = self.reached(time);
        let (row, until) = (next.saturating_sub(1), self.rows.get(next).map_or(Nanos::MAX, |next| next.time));
        let (since, from) = (self.rows[row].time, self.rows[row].pose());
        let (span, ends, is_shown) = match next {
            0 => (Nanos::MIN..until, [from; 2], false),
            _ if self.glides_to(next) => {
                let (span, ends) = self.part_of_step(row, time);
                (span, ends, true)
            }
            // Before a jump it waits where it is.
            _ if self.shows_until(next) => (since..until, [from; 2], true),
            _ if time == since => (since..since + 1, [from; 2], true),
            _ => (since + 1..until, [from; 2], false),
        };
        Piece { span, ends, row, is_shown }
    }

    fn part_of_step(&self, row: usize, time: Nanos) -> (Range<Nanos>, [Pose; 2]) {
        let ([start, end], [from, to]) =
            ([row, row + 1].map(|row| self.rows[row].time), [row, row + 1].map(|row| self.rows[row].pose()));
        if !self.faces_its_way {
            return (start..end, [from, to]);
        }
        let (to, turned_at) = (Pose { position: to.position, ..from }, start + (end - start) / TURNING);
        if !self.glides_to(row) || self.rows[row - 1].rotation == self.rows[row].rotation {
            return (start..end, [from, to]);
        }
        let turned = Pose { position: from.position.lerp(to.position, 1.0 / TURNING as f32), ..from };
        if time < turned_at {
            (start..turned_at, [Pose { position: from.position, ..self.rows[row - 1].pose() }, turned])
        } else {
            (turned_at..end, [turned, to])
        }
    }
}
