//! A table of timed positions, as it is kept once it has been read.

mod calendar;
mod report;
mod tracked;
mod trajectory;

use glam::{DVec2, Vec3};

pub use self::calendar::{Calendar, DAY, Nanos, SECOND, TimeKind};
pub use self::report::TableReport;
pub use self::tracked::{TrackRow, Tracked};
pub use self::trajectory::{Interval, Row, Trajectory};
use crate::color::Color;
use crate::weight::weigh_fields;

#[derive(Debug)]
pub struct Table {
    /// In the order of their ids.
    pub objects: Vec<Trajectory>,
    pub calendar: Calendar,
    /// From the earliest row to the latest.
    pub length: Nanos,
    /// The median time from one row of an object to its next.
    pub step: Nanos,
    /// Taken off every position of a table that lies far from its own origin.
    pub offset: Vec3,
    /// The corners of a box about all positions.
    pub bounds: [Vec3; 2],
    /// The latitude and longitude at the origin, of a table that has those.
    pub place: Option<DVec2>,
    pub has_rotations: bool,
    pub is_y_up: bool,
    pub legend: Option<Legend>,
    pub cells: Cells,
    pub report: TableReport,
}

weigh_fields!(Table {
    heap: [objects, legend, cells, report],
    inline: [calendar, length, step, offset, bounds, place, has_rotations, is_y_up]
});

#[derive(Debug)]
pub struct Legend {
    pub title: String,
    pub entries: Vec<(Color, String)>,
    /// How many more there are than it lists.
    pub omitted: usize,
}

weigh_fields!(Legend { heap: [title, entries], inline: [omitted] });

/// The text of as many of the file's first rows as are worth keeping, for a user to look at.
#[derive(Debug, Default)]
pub struct Cells {
    names: Vec<String>,
    text: String,
    ends: Vec<u32>,
}

weigh_fields!(Cells { heap: [names, text, ends] });

impl Cells {
    const MOST_BYTES: usize = 32 << 20;
    const SEPARATOR: char = '\u{1f}';

    pub fn named(names: Vec<String>) -> Self {
        Self { names, ..Self::default() }
    }

    pub fn push<'a>(&mut self, row: impl Iterator<Item = &'a str>) {
        if self.text.len() < Self::MOST_BYTES {
            row.for_each(|cell| self.text.extend([cell, Self::SEPARATOR.encode_utf8(&mut [0; 4])]));
            self.ends.push(self.text.len() as u32);
        }
    }

    /// Each column's name, and its cell.
    pub fn row(&self, index: u32) -> Option<impl Iterator<Item = (&String, &str)>> {
        let (end, start) =
            (*self.ends.get(index as usize)?, index.checked_sub(1).map_or(0, |last| self.ends[last as usize]));
        Some(self.names.iter().zip(self.text[start as usize..end as usize].split_terminator(Self::SEPARATOR)))
    }
}
