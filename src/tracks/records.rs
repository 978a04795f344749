//! Gives any column of a table's file after the table has been read, from memory or by reading the file again.

use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::cells::Cells;
use super::columns::{NumberColumn, Sample, Unreadable, is_missing};
use super::log::{Log, Runs};
use super::source::{Cell, Source};
use crate::files::Files;
use crate::scene::{CellValue, Records};
use crate::weight::{Weigh, Weigher};
use crate::{Error, Result, limits};

/// A float holds every whole number with up to this many digits.
const EXACT_DIGITS: usize = 15;

/// The records of one file.
pub struct FileRecords {
    files: Files,
    path: PathBuf,
    /// The first records, which say what each column is called and how its numbers are written.
    pub sample: Sample,
    pub count: u32,
    line_shifts: Runs<i64>,
    /// Every cell. A large or columnar table has them only once a script has asked for a row.
    cells: OnceLock<Result<Cells>>,
}

impl FileRecords {
    /// Takes what the log has kept of the file's records.
    pub fn new(source: &Source<'_>, sample: Sample, log: &mut Log) -> Self {
        Self {
            files: source.files.clone(),
            path: source.path.to_owned(),
            sample,
            count: log.record_count,
            line_shifts: std::mem::take(&mut log.line_shifts),
            cells: log.cells.take().map_or_else(OnceLock::new, |cells| Ok(cells).into()),
        }
    }

    pub fn source(&self) -> Source<'_> {
        Source { files: &self.files, path: &self.path }
    }

    /// Returns a column's name, or its number if it has none.
    pub fn name(&self, column: usize) -> String {
        let name = self.sample.header.names.get(column).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    /// Visits one column's cell of every record, in order, with the record's index.
    pub fn visit(&self, column: usize, mut visit: impl FnMut(u32, Cell<'_>) -> Result<()>) -> Result<()> {
        let source = self.source();
        if let Some(Ok(cells)) = self.cells.get() {
            return (0..self.count).try_for_each(|index| {
                let line = || u64::from(index).saturating_add_signed(self.line_shifts.at(index));
                visit(index, Cell::Text(cells.record(index).nth(column).unwrap_or_default()))
                    .map_err(|error| error.at(source.location(&self.sample.header, line())))
            });
        }
        let mut index = 0;
        let read = source.read(Some(&[column]), &mut |record| {
            visit(index, record.row.cell(column))?;
            index += 1;
            Ok(index < self.count)
        });
        self.files.set_percent_read(0);
        read?;
        if index < self.count { Err(source.fault("the file has lost rows since it was read")) } else { Ok(()) }
    }

    /// Returns what `convert` makes of one column's cell of every record.
    pub fn column<T>(&self, column: usize, mut convert: impl FnMut(Cell<'_>) -> Result<T>) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(self.count as usize);
        self.visit(column, |_, cell| convert(cell).map(|value| values.push(value)))?;
        Ok(values)
    }

    /// Reads a cell as a number, which is NaN for an empty cell. Other text gives `None`.
    pub fn number(&self, reader: &NumberColumn, cell: Cell<'_>) -> Result<Option<f64>> {
        match reader.read(cell) {
            Err(fault @ Unreadable::AmbiguousMark) => {
                Err(self.sample.header.fault_in(reader.index, fault.explained(&cell.to_string())))
            }
            read => Ok(read.ok()),
        }
    }

    fn read_all_cells(&self) -> Result<Cells> {
        let mut cells = Cells::default();
        let read = self.source().read(None, &mut |record| {
            cells.push(record.row);
            Error::check_count(cells.bytes(), limits::ASSET_BYTES, "bytes of cells in memory").map(|()| true)
        });
        self.files.set_percent_read(0);
        read.map(|_| cells)
    }

    fn value_of(&self, column: usize, text: &str) -> CellValue {
        if is_missing(text) {
            return CellValue::Empty;
        }
        let is_long_integer = text.len() > EXACT_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
        match self.sample.plain_column(column).read(Cell::Text(text)) {
            Ok(number) if self.sample.is_numeric(column) && !is_long_integer => CellValue::Number(number),
            _ => CellValue::Text(text.to_owned()),
        }
    }
}

impl Records for FileRecords {
    fn names(&self) -> Vec<String> {
        (0..self.sample.names.len()).map(|column| self.name(column)).collect()
    }

    fn texts(&self, record: u32) -> Option<Vec<&str>> {
        if let Some(Ok(cells)) = self.cells.get() {
            return Some(cells.record(record).collect());
        }
        let row = record as usize;
        let columns = 0..self.sample.names.len();
        (row < self.sample.rows()).then(|| columns.map(|column| self.sample.cell(row, column)).collect())
    }

    fn cells(&self, record: u32) -> Result<Vec<CellValue>> {
        let cells = self.cells.get_or_init(|| self.read_all_cells()).as_ref().map_err(Error::clone)?;
        let mut texts = cells.record(record);
        Ok((0..self.sample.names.len()).map(|column| self.value_of(column, texts.next().unwrap_or(""))).collect())
    }
}

impl Weigh for FileRecords {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        let cells = self.cells.get().and_then(|cells| cells.as_ref().ok());
        weigher.add(self.sample.bytes() + cells.map_or(0, Cells::bytes));
    }
}

impl fmt::Debug for FileRecords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileRecords").field("path", &self.path).field("count", &self.count).finish_non_exhaustive()
    }
}
