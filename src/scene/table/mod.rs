//! A table of timed positions, as it is kept once it has been read.

mod calendar;
mod labels;
mod report;
mod tracked;
mod trajectory;

use glam::{DVec2, Vec3};

pub use self::calendar::{Calendar, DAY, Nanos, SECOND, TimeKind};
pub use self::labels::{LabelFonts, Labels};
pub use self::report::TableReport;
pub use self::tracked::{TrackRow, Tracked};
pub use self::trajectory::{Interval, Row, Trajectory};
use crate::color::Color;
use crate::weight::weigh_fields;

/// A user's table of data, as one trajectory for each of its objects.
#[derive(Debug)]
pub struct Table {
    /// The objects, in the order of their ids.
    pub objects: Vec<Trajectory>,
    pub calendar: Calendar,
    /// The time from the earliest row to the latest.
    pub length: Nanos,
    /// The median time from one row of an object to its next.
    pub step: Nanos,
    /// The offset that has been subtracted from every position, in a table that lies far from its own origin.
    pub offset: Vec3,
    /// The minimum and the maximum corner of the bounding box of all positions.
    pub bounds: [Vec3; 2],
    /// The latitude and longitude of the origin, if the table's positions were in degrees.
    pub place: Option<DVec2>,
    /// Whether the rotations were logged, and not derived from the direction of travel.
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

/// The meaning of a table's colours.
#[derive(Debug)]
pub struct Legend {
    pub title: String,
    pub entries: Vec<(Color, String)>,
    /// The number of further entries that are not listed.
    pub omitted: usize,
}

weigh_fields!(Legend { heap: [title, entries], inline: [omitted] });

/// The text of the file's first rows, up to a limit in bytes. The inspector shows it.
#[derive(Debug, Default)]
pub struct Cells {
    names: Vec<String>,
    /// The cells of the kept rows, each followed by `SEPARATOR`.
    text: String,
    /// The offset in `text` at which each row ends.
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

    /// Returns each column's name with its cell in one row, or `None` if that row was not kept.
    pub fn row(&self, index: u32) -> Option<impl Iterator<Item = (&String, &str)>> {
        let end = *self.ends.get(index as usize)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        Some(self.names.iter().zip(self.text[start as usize..end as usize].split_terminator(Self::SEPARATOR)))
    }
}
