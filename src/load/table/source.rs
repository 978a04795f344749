//! A table's file as rows of text, whatever its format.

use std::path::Path;

use csv::StringRecord;

use crate::load::Files;
use crate::{Error, ErrorKind, Result};

/// What a file says of its columns.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// None, in a file with no header.
    pub names: Vec<String>,
    pub units: Vec<String>,
    /// All that stands above the rows.
    pub preamble: String,
    pub has_decimal_commas: bool,
    /// Whether a row's number counts the items of a list, and not lines.
    pub counts_items: bool,
}

pub struct Record<'a> {
    /// It may have gained columns since the last row.
    pub header: &'a Header,
    pub cells: &'a StringRecord,
    pub number: u64,
}

/// It says whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(&Record<'_>) -> Result<bool>;

pub struct Source<'a> {
    pub files: &'a Files,
    pub path: &'a Path,
}

impl<'a> Source<'a> {
    pub fn new(files: &'a Files, path: &'a Path) -> Self {
        Self { files, path }
    }

    pub fn place(&self, header: &Header, number: u64) -> String {
        format!("{}{}{number}", self.path.display(), if header.counts_items { ": item " } else { ":" })
    }

    /// At a line, unless that is 0.
    pub fn fault(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        let line = if line > 0 { format!(":{line}") } else { String::new() };
        Error::new(ErrorKind::File, format!("{:.600}", cause.to_string()))
            .at(format_args!("{}{line}", self.path.display()))
    }
}
