//! Defines `Log`, which holds a table after it is read and before it becomes trajectories.

use glam::Vec4;
use jiff::tz::Offset;

use super::cells::Cells;
use super::report::Notes;
use super::rows::{Object, RawRow};
use super::source::{Header, Tally};

/// A whole table, with its rows grouped by object.
pub struct Log {
    pub header: Header,
    pub objects: Vec<Object>,
    /// The rotation of each row, if the table has any. `RawRow::extra` is an index into it.
    pub extras: Vec<Extra>,
    /// The value in the `period` column of each period, such as a half of a match.
    pub periods: Vec<String>,
    /// The number of the file's records.
    pub record_count: u32,
    /// The text of every record, unless there is too much of it.
    pub cells: Option<Cells>,
    /// Each record's line number, minus its index among the records.
    pub line_shifts: Runs<i64>,
    /// Each record's offset from UTC.
    pub offsets: Runs<Option<Offset>>,
    /// Each record's `Record::segment`, such as the number of its GPX `trkseg`.
    pub segments: Runs<u32>,
    pub notes: Notes,
}

/// The values of a row that only some tables have.
#[derive(Clone, Copy)]
pub struct Extra {
    /// A quaternion, or an angle in `x`. An empty cell is NaN.
    pub rotation: Vec4,
}

/// A value for each of a file's records, run-length encoded.
#[derive(Default)]
pub struct Runs<T>(Vec<(u32, T)>);

impl<T: Copy + Default + PartialEq> Runs<T> {
    #[inline]
    pub fn push(&mut self, record_index: u32, value: T) {
        if self.0.last().is_none_or(|&(_, last)| last != value) {
            self.0.push((record_index, value));
        }
    }

    pub fn at(&self, record_index: u32) -> T {
        let runs_before = self.0.partition_point(|&(start, _)| start <= record_index);
        self.0[..runs_before].last().map_or_else(T::default, |&(_, value)| value)
    }

    pub fn varies(&self) -> bool {
        self.0.len() > 1
    }
}

impl Log {
    /// Returns the line number of a record.
    pub fn line_of(&self, record_index: u64) -> u64 {
        record_index.saturating_add_signed(self.line_shifts.at(record_index as u32))
    }

    /// Warns of some rows, which are tallied by their record index. `text` has `ROWS` where their count goes.
    pub fn warn_of(&mut self, rows: Tally, text: &str) {
        let first = self.line_of(rows.first);
        self.notes.warn_of(Tally { first, ..rows }, text);
    }

    /// Removes some rows, with a warning. An object with no rows left is removed too.
    pub fn leave_out(&mut self, is_left_out: impl Fn(&RawRow) -> bool, why: &str) {
        let mut tally = Tally::default();
        for object in &mut self.objects {
            object.rows.extract_if(.., |row| is_left_out(row)).for_each(|row| tally.add(row.record_index.into()));
        }
        self.objects.retain(|object| !object.rows.is_empty());
        self.warn_of(tally, &format!("left out ROWS {why}"));
    }
}
