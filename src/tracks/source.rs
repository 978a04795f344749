//! A table's file as rows of cells, whatever its format.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use csv::StringRecord;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::files::Files;
use crate::scene::Nanos;
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result};

/// What a file says of its columns.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// This is empty in a file with no header.
    pub names: Vec<String>,
    pub units: Vec<String>,
    /// All that stands above the rows.
    pub preamble: String,
    /// The byte between two cells of delimited text.
    pub separator: Option<u8>,
    /// Whether the header was a cell short, so that its first name was taken to be missing.
    pub lacks_first_name: bool,
    /// What a row's number counts, in a file that has no lines to count.
    pub counted: Option<&'static str>,
    /// Whether the file stores its columns apart, so that only those that are wanted are read.
    pub is_columnar: bool,
    /// The columns of the id and the time, in a format that says which they are.
    pub id: Option<usize>,
    pub time: Option<usize>,
    /// The zone of each column of instants that has one.
    pub zones: BTreeMap<usize, TimeZone>,
}

/// The cells of a column that cannot be decoded, while roles are guessed. It is an error only if it is then chosen.
pub const DAMAGED: &str = "(damaged 0)";

/// Only Parquet has cells of any type but text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Integer(i64),
    Float(f64),
    /// Nanoseconds since 1970, in UTC.
    Instant(Nanos),
}

impl Cell<'_> {
    pub const EMPTY: Self = Self::Text("");
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => text.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
            Self::Instant(nanos) => {
                Offset::UTC.to_datetime(Timestamp::from_nanosecond(nanos.into()).unwrap_or_default()).fmt(f)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Texts(&'a StringRecord),
    Typed(&'a [Cell<'a>]),
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        match self {
            Self::Texts(cells) => cells.len(),
            Self::Typed(cells) => cells.len(),
        }
    }

    /// Text is trimmed, and a cell past the row's end is empty.
    #[inline]
    pub fn cell(self, column: usize) -> Cell<'a> {
        let cell = match self {
            Self::Texts(cells) => cells.get(column).map(Cell::Text),
            Self::Typed(cells) => cells.get(column).copied(),
        };
        match cell.unwrap_or(Cell::EMPTY) {
            Cell::Text(text) => Cell::Text(text.trim()),
            typed => typed,
        }
    }
}

pub struct Record<'a> {
    /// In JSON the header can gain columns from one record to the next.
    pub header: &'a Header,
    pub row: Row<'a>,
    /// The line on which it starts.
    pub number: u64,
    /// Rows of one object glide only within a segment, such as GPX's `trkseg`.
    pub segment: u32,
    /// Whether the file ends in it with no line break, so that it may be cut off.
    pub is_unterminated: bool,
}

impl<'a> Record<'a> {
    pub fn new(header: &'a Header, row: Row<'a>, number: u64) -> Self {
        Self { header, row, number, segment: 0, is_unterminated: false }
    }
}

/// Takes a record, and says whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(&Record<'_>) -> Result<bool>;

/// Some rows that have one thing in common, for a warning to count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    /// The least of their numbers.
    pub first: u64,
}

impl Tally {
    pub fn add(&mut self, number: u64) {
        *self = self.merged(Self { count: 1, first: number });
    }

    pub fn merged(self, other: Self) -> Self {
        let first = [self, other].into_iter().filter(|tally| tally.count > 0).map(|tally| tally.first).min();
        Self { count: self.count + other.count, first: first.unwrap_or(0) }
    }
}

/// What a format's reader did not pass on.
#[derive(Default)]
pub struct Unvisited {
    /// The line of a last row that is not whole.
    pub cut_off: Option<u64>,
    /// The points of GPX routes that stand beside tracks.
    pub planned: Tally,
}

pub struct Source<'a> {
    pub files: &'a Files,
    pub path: &'a Path,
}

impl Source<'_> {
    pub fn name(&self) -> String {
        if self.path == "-" { "standard input".to_owned() } else { printable(self.path.display()) }
    }

    pub fn place(&self, header: &Header, number: u64) -> String {
        match header.counted {
            Some(what) => format!("{}: {what} {number}", self.name()),
            None => format!("{}:{number}", self.name()),
        }
    }

    /// A fault of the whole file.
    pub fn fault(&self, cause: impl fmt::Display) -> Error {
        Error::new(ErrorKind::File, format!("{:.300}", cause.to_string())).at(self.name())
    }

    pub fn fault_at(&self, line: u64, cause: impl fmt::Display) -> Error {
        self.fault_in(&Header::default(), line, cause)
    }

    pub fn fault_in(&self, header: &Header, number: u64, cause: impl fmt::Display) -> Error {
        Error::new(ErrorKind::File, format!("{:.300}", cause.to_string())).at(self.place(header, number))
    }
}
