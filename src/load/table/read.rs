//! Unpacks a table's file, and hands it to the reader of its format.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use super::source::{Source, Visit};
use super::{delimited, gpx, json};
use crate::limits::{TABLE_BYTES, TABLE_COLUMNS, TABLE_ROW_BYTES};
use crate::{Error, Result};

/// Enough to hold a title, comments, a header and some rows.
const HEAD_BYTES: u64 = 256 << 10;
const GZIP: [u8; 2] = [0x1f, 0x8b];

impl Source<'_> {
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
