//! A table's file as rows of text, whatever its format.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use csv::StringRecord;
use flate2::bufread::MultiGzDecoder;

use super::{delimited, gpx, json};
use crate::limits::{TABLE_BYTES, TABLE_COLUMNS, TABLE_ROW_BYTES};
use crate::load::Files;
use crate::{Error, ErrorKind, Result};

/// Enough to hold a title, comments, a header and some rows.
const HEAD_BYTES: u64 = 256 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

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
    files: &'a Files,
    pub path: &'a Path,
}

impl<'a> Source<'a> {
    pub fn new(files: &'a Files, path: &'a Path) -> Self {
        Self { files, path }
    }

    /// Goes through the rows from the first.
    pub fn read(&self, visit: Visit<'_>) -> Result<()> {
        let (file, length) = self.files.stream(self.path)?;
        let (stored, unpacked, row_start) = (Cell::new(0), Cell::new(0), Cell::new(0));
        let mut file = BufReader::with_capacity(
            1 << 16,
            Metered(file, |count| {
                stored.update(|stored| stored + count);
                self.files.set_percent_read((100 * stored.get() / length.max(1)) as u32);
                Ok(())
            }),
        );
        let is_packed = file.fill_buf().map_err(|error| self.fault(0, error))?.starts_with(&GZIP);
        let stream: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let mut stream = Metered(stream, |count| {
            unpacked.update(|unpacked| unpacked + count);
            check_lengths(unpacked.get(), unpacked.get() - row_start.get())
        });
        let mut head = Vec::new();
        stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| self.fault(0, error))?;
        if head.contains(&0) {
            return Err(self.fault(0, "it is not a scene (.toml), a model (.gltf, .glb) or a table in UTF-8 text"));
        }
        let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
        let (text, whole) = (String::from_utf8_lossy(head), Cursor::new(head).chain(stream));
        let visit: Visit<'_> = &mut |record| {
            row_start.set(unpacked.get());
            let in_row = |error: Error| error.at(self.place(record.header, record.number));
            Error::check_count(record.cells.len(), TABLE_COLUMNS, "columns")
                .and_then(|()| visit(record))
                .map_err(in_row)
        };
        let mut marks = text.chars().filter(|c| !c.is_whitespace());
        match (marks.next(), marks.next()) {
            (Some('['), Some('{' | '[' | ']')) => json::read_list(self, whole, visit),
            (Some('{'), _) => json::read_lines(self, whole, visit),
            (Some('<'), _) => gpx::read(self, whole, visit),
            _ => delimited::read(self, &text, whole, visit),
        }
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

fn check_lengths(whole: u64, of_row: u64) -> io::Result<()> {
    // Readers take more than the row that they are on.
    if of_row > TABLE_ROW_BYTES + HEAD_BYTES {
        return Err(io::Error::other(format!(
            "a row may have {} MiB at most; is a quote left open?",
            TABLE_ROW_BYTES >> 20
        )));
    }
    if whole > TABLE_BYTES {
        return Err(io::Error::other(format!("a table may have {} GiB at most", TABLE_BYTES >> 30)));
    }
    Ok(())
}

/// Tells of each read's length.
struct Metered<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1(count as u64).map(|()| count)
    }
}
