//! The types that present a table's file as rows of cells, whatever its format.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use csv::StringRecord;
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::error::Place;
use crate::files::Files;
use crate::scene::Nanos;
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result};

/// What a file says about its columns.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// The names of the columns. The list is empty in a file with no header.
    pub names: Vec<String>,
    /// The cells of the row of units, if there is one.
    pub units: Vec<String>,
    /// All the text above the first row.
    pub preamble: String,
    /// The byte between two cells of delimited text.
    pub separator: Option<u8>,
    /// Whether the header was a cell short, so that its first name was taken to be missing.
    pub lacks_first_name: bool,
    /// The word for what a record's number counts, such as "row", in a file that has no lines to count.
    pub counted: Option<&'static str>,
    /// Whether the file stores each column separately, so that only the wanted ones are read.
    pub is_columnar: bool,
    /// The column of the id, in a format that says which it is.
    pub id: Option<usize>,
    /// The column of the time, in a format that says which it is.
    pub time: Option<usize>,
    /// The time zone of each column of instants that has one.
    pub zones: BTreeMap<usize, TimeZone>,
}

impl Header {
    /// Returns the error for a cell of a column.
    pub fn fault_in(&self, column: usize, cause: impl fmt::Display) -> Error {
        let name = self.names.get(column).map(|name| format!(" ({name:.80})")).unwrap_or_default();
        Error::bad_value(printable(format_args!("column {}{name}: {cause}", column + 1)))
    }
}

/// The text that a sample shows for each cell of a column that cannot be decoded. The column is an error only if it is
/// then given a role.
pub const DAMAGED: &str = "(damaged 0)";

/// The value of one cell. Only Parquet has cells of any type but text.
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

/// The cells of one record.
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

    /// Returns a cell, with any text trimmed. A cell past the row's end is empty.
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

/// One row of the file, with its header and its place in the file.
pub struct Record<'a> {
    /// The file's header. In JSON it can gain columns from one record to the next.
    pub header: &'a Header,
    pub row: Row<'a>,
    /// The line on which the record starts, or its number if `Header::counted` is set.
    pub number: u64,
    /// The segment that the record is in, such as a GPX `trkseg`. An object is interpolated only within a segment.
    pub segment: u32,
    /// Whether the file ends in this record with no line break, so that it may be cut off.
    pub is_unterminated: bool,
}

impl<'a> Record<'a> {
    pub fn new(header: &'a Header, row: Row<'a>, number: u64) -> Self {
        Self { header, row, number, segment: 0, is_unterminated: false }
    }
}

/// A function that takes a record, and returns whether to continue.
pub type Visit<'a> = &'a mut dyn FnMut(&Record<'_>) -> Result<bool>;

/// A count of rows that have one thing in common, for a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    /// The least line number or record index among these rows. `Notes::warn_of` takes the first kind, and
    /// `Log::warn_of` the second.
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

/// The rows that a format's reader did not pass on.
#[derive(Default)]
pub struct Unvisited {
    /// The line of a last row that is not whole.
    pub cut_off: Option<u64>,
    /// The points of GPX routes that were ignored because the file also has tracks.
    pub planned: Tally,
}

/// A table's file, which can be read more than once.
pub struct Source<'a> {
    pub files: &'a Files,
    pub path: &'a Path,
}

impl Source<'_> {
    pub fn name(&self) -> String {
        if self.path == "-" { "standard input".to_owned() } else { printable(self.path.display()) }
    }

    /// Returns the place of the whole file, for an error.
    pub fn file(&self) -> Place {
        Path::new(&self.name()).into()
    }

    /// Returns the file's name and a record's number, for a message.
    pub fn location(&self, header: &Header, number: u64) -> Place {
        match header.counted {
            Some(noun) => Place::Record { path: self.name().into(), noun, number },
            None => Place::of_line(self.name(), number),
        }
    }

    /// Returns an error about the whole file.
    pub fn fault(&self, cause: impl fmt::Display) -> Error {
        Error::new(ErrorKind::File, format!("{:.300}", cause.to_string())).at(self.file())
    }

    /// Returns an error at a line.
    pub fn fault_at(&self, line: u64, cause: impl fmt::Display) -> Error {
        self.fault_in(&Header::default(), line, cause)
    }

    /// Returns an error at a record, whose number counts whatever the header says.
    pub fn fault_in(&self, header: &Header, number: u64, cause: impl fmt::Display) -> Error {
        Error::new(ErrorKind::File, format!("{:.300}", cause.to_string())).at(self.location(header, number))
    }
}
