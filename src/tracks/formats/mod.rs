//! Turns a table's bytes into rows of cells. It decompresses the file, and hands it to the reader of its format.

#[cfg(feature = "parquet")]
mod arrow_schema;
mod delimited;
mod geojson;
mod gpx;
mod heading;
mod json;
mod json_scanner;
#[cfg(feature = "parquet")]
mod parquet;
mod point;
mod unread;

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use super::source::{Source, Unvisited, Visit};
use crate::files::decoded;
use crate::limits::{TABLE_BYTES, TABLE_COLUMNS};
use crate::{Error, Result};

/// The size of a file's head, from which its format is detected. It is enough for a title, comments, a header and some
/// rows.
const HEAD_BYTES: u64 = 256 << 10;
const BUFFER_BYTES: usize = 64 << 10;
const GZIP: &[u8] = &[0x1f, 0x8b];
const PARQUET: &[u8] = b"PAR1";

impl Source<'_> {
    /// Visits the rows from the first. If `wanted` lists columns, a columnar format reads only those.
    pub fn read(&self, wanted: Option<&[usize]>, visit: Visit<'_>) -> Result<Unvisited> {
        let visit: Visit<'_> = &mut |record| {
            let visited = Error::check_count(record.row.len(), TABLE_COLUMNS, "columns").and_then(|()| visit(record));
            visited.map_err(|error| error.at(self.location(record.header, record.number)))
        };
        let mut start = Vec::new();
        let (file, _) = self.files.open(self.path)?.into_stream();
        file.take(4).read_to_end(&mut start).map_err(|error| self.fault(error))?;
        if start == PARQUET {
            return self.read_parquet(wanted, visit).map(|()| Unvisited::default());
        }

        let mut text = self.text()?;
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| self.fault(error))?;
        if let Some(advice) = unread::advice(&head, self.path) {
            return Err(self.fault(advice));
        }
        let head_text = String::from_utf8_lossy(&head);
        let whole = Cursor::new(&head).chain(text);
        let mut characters = head_text.chars().filter(|letter| !letter.is_whitespace());
        match (characters.next(), characters.next()) {
            (Some('['), Some('{' | '[' | ']')) | (Some('{' | '\u{1e}'), _) => json::read(self, &head, whole, visit),
            (Some('<'), _) => gpx::read(self, visit),
            _ => delimited::read(self, &head_text, whole, visit),
        }
    }

    /// Opens the file from its start, decompressed and decoded to UTF-8.
    fn text(&self) -> Result<impl Read> {
        let (file, length) = self.files.open(self.path)?.into_stream();
        let file = Metered::new(file, move |bytes| {
            self.files.set_percent_read((100 * bytes / length.max(1)) as u32);
            Ok(())
        });
        let mut file = BufReader::with_capacity(BUFFER_BYTES, file);
        let is_packed = file.fill_buf().map_err(|error| self.fault(error))?.starts_with(GZIP);
        let unpacked: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        Ok(decoded(Metered::new(unpacked, |bytes| match bytes {
            0..=TABLE_BYTES => Ok(()),
            _ => Err(io::Error::other(format!("a table may have {} GiB at most", TABLE_BYTES >> 30))),
        })))
    }

    #[cfg(feature = "parquet")]
    fn read_parquet(&self, wanted: Option<&[usize]>, visit: Visit<'_>) -> Result<()> {
        parquet::read(self, wanted, visit)
    }

    #[cfg(not(feature = "parquet"))]
    fn read_parquet(&self, _: Option<&[usize]>, _: Visit<'_>) -> Result<()> {
        Err(self.fault("this program was built without Parquet; turn on inbetween's `parquet` feature"))
    }
}

/// A stream that reports the total bytes that it has yielded, after each read.
struct Metered<R, F> {
    stream: R,
    bytes: u64,
    on_progress: F,
}

impl<R, F: FnMut(u64) -> io::Result<()>> Metered<R, F> {
    fn new(stream: R, on_progress: F) -> Self {
        Self { stream, bytes: 0, on_progress }
    }
}

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        self.bytes += count as u64;
        (self.on_progress)(self.bytes).map(|()| count)
    }
}
