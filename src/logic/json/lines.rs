//! From a stream of bytes to numbered lines of text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::files::{Decoded, decoded, not_text};
use crate::{Error, ErrorKind, Result, limits};

/// A line of arrays is megabytes long.
const READ_BYTES: usize = 128 << 10;

pub struct Line {
    /// As an editor counts, blank lines included.
    pub number: u64,
    pub text: String,
}

/// The lines that are not blank.
pub struct Lines<R> {
    name: String,
    reader: BufReader<Decoded<R>>,
    number: u64,
}

impl Lines<File> {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::caused_by(ErrorKind::File, error).at(path.display()))?;
        Ok(Self::new(&path.display().to_string(), file))
    }
}

impl<R: Read> Lines<R> {
    pub fn new(name: &str, reader: R) -> Self {
        Self { name: name.to_owned(), reader: BufReader::with_capacity(READ_BYTES, decoded(reader)), number: 0 }
    }

    fn read(&mut self) -> Result<Option<Line>> {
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
            // Files that were joined keep their byte-order marks.
            if text.starts_with('\u{feff}') {
                text.remove(0);
            }
            text.truncate(text.trim_end().len());
            if !text.is_empty() {
                return Ok(Some(Line { number: self.number, text }));
            }
        }
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        self.read().map_err(|error| error.at(format_args!("{}:{}", self.name, self.number))).transpose()
    }
}
