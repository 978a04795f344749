//! Reads JSON Lines, which feeds and input files are made of, as numbered lines of text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::error::Place;
use crate::files::json::Dialect;
use crate::files::{Decoded, decoded, not_text};
use crate::{Error, ErrorKind, Result, limits};

/// The size of one read. It is large because a line of arrays can be megabytes long.
const READ_BYTES: usize = 128 << 10;

/// Returns the JSON dialect of a line. A strict reading refuses `NaN` and `Infinity`.
pub fn dialect(is_strict: bool) -> Dialect {
    Dialect { accepts_not_finite: !is_strict, cut_off_message: "the line is cut off; a tick is one whole line of JSON" }
}

/// A line of text, without its line break or trailing white space.
pub struct TextLine {
    /// The line's number as an editor counts it, with blank lines included.
    pub number: u64,
    pub text: String,
}

/// An iterator over the lines of a stream that are not blank.
pub struct TextLines<R> {
    /// The path that errors call the stream by.
    name: PathBuf,
    reader: BufReader<Decoded<R>>,
    /// The number of the line that was read last.
    number: u64,
}

impl TextLines<File> {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::caused_by(ErrorKind::File, error).at(path))?;
        Ok(Self::new(path, file))
    }
}

impl<R: Read> TextLines<R> {
    pub fn new(name: &Path, reader: R) -> Self {
        Self { name: name.to_owned(), reader: BufReader::with_capacity(READ_BYTES, decoded(reader)), number: 0 }
    }

    fn read(&mut self) -> Result<Option<TextLine>> {
        loop {
            self.number += 1;
            let mut bytes = Vec::new();
            let read = self.reader.by_ref().take(limits::FEED_LINE_BYTES).read_until(b'\n', &mut bytes);
            if read.map_err(|error| Error::caused_by(ErrorKind::File, error))? == 0 {
                return Ok(None);
            }
            if bytes.len() as u64 == limits::FEED_LINE_BYTES && !bytes.ends_with(b"\n") {
                let cause = format!("a line may have {} MiB at most", limits::FEED_LINE_BYTES >> 20);
                return Err(Error::new(ErrorKind::Limit, cause));
            }
            let mut text = String::from_utf8(bytes).map_err(|_| Error::new(ErrorKind::File, not_text("the line")))?;
            // Files that were concatenated keep their byte-order marks, so any line may start with one.
            if text.starts_with('\u{feff}') {
                text.remove(0);
            }
            text.truncate(text.trim_end().len());
            if !text.is_empty() {
                return Ok(Some(TextLine { number: self.number, text }));
            }
        }
    }
}

impl<R: Read> Iterator for TextLines<R> {
    type Item = Result<TextLine>;

    fn next(&mut self) -> Option<Result<TextLine>> {
        self.read().map_err(|error| error.at(Place::of_line(&self.name, self.number))).transpose()
    }
}
