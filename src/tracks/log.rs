//! A whole table between its file and its trajectories.

use std::collections::HashMap;

use glam::Vec4;
use jiff::tz::Offset;

use super::colors::ColorCell;
use super::report::Notes;
use super::rows::{Object, RawRow};
use super::source::{Header, Tally};
use crate::scene::Cells;

pub struct Log {
    pub header: Header,
    pub objects: Vec<Object>,
    pub extras: Vec<Extra>,
    /// The index of each text in the column of colours.
    pub texts: HashMap<String, u32>,
    pub periods: Vec<String>,
    pub cells: Cells,
    /// Each row's line, less its place among the rows.
    pub line_shifts: Runs<i64>,
    pub offsets: Runs<Option<Offset>>,
    pub segments: Runs<u32>,
    pub notes: Notes,
}

/// What only some tables have in a row.
#[derive(Clone, Copy)]
pub struct Extra {
    /// A quaternion, or an angle in `x`. An empty cell is NaN.
    pub turn: Vec4,
    pub color: ColorCell,
}

/// A value for each of a file's rows, kept only where it changes.
#[derive(Default)]
pub struct Runs<T>(Vec<(u32, T)>);

impl<T: Copy + Default + PartialEq> Runs<T> {
    #[inline]
    pub fn push(&mut self, source: u32, value: T) {
        if self.0.last().is_none_or(|&(_, last)| last != value) {
            self.0.push((source, value));
        }
    }

    pub fn at(&self, source: u32) -> T {
        self.0[..self.0.partition_point(|&(start, _)| start <= source)]
            .last()
            .map_or_else(T::default, |&(_, value)| value)
    }

    pub fn varies(&self) -> bool {
        self.0.len() > 1
    }
}

impl Log {
    pub fn line_of(&self, source: u64) -> u64 {
        source.saturating_add_signed(self.line_shifts.at(source as u32))
    }

    /// Warns of some rows, which are tallied by their `source`. `text` has `ROWS` where their count goes.
    pub fn warn_of(&mut self, rows: Tally, text: &str) {
        let first = self.line_of(rows.first);
        self.notes.warn_of(Tally { first, ..rows }, text);
    }

    /// Leaves out some rows, with a warning. An object with none left goes too.
    pub fn leave_out(&mut self, is_left_out: impl Fn(&RawRow) -> bool, why: &str) {
        let mut tally = Tally::default();
        for object in &mut self.objects {
            object.rows.extract_if(.., |row| is_left_out(row)).for_each(|row| tally.add(row.source.into()));
        }
        self.objects.retain(|object| !object.rows.is_empty());
        self.warn_of(tally, &format!("left out ROWS {why}"));
    }
}
