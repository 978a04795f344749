//! Holds a table's first rows as text, and answers the questions that guessing asks about them.

use std::fmt::Write;
use std::sync::OnceLock;

use super::digits::{Clues, WrittenNumber, is_number};
use super::name::{Name, tokens};
use super::numbers::{NumberColumn, is_missing};
use super::units::Quantity;
use crate::Result;
use crate::keys::Decimal;
use crate::tracks::source::{Cell, DAMAGED, Header, Source};

/// The most rows in a sample. It is enough for each object of the largest table to appear twice.
const SAMPLE_ROWS: usize = 2 * crate::limits::TABLE_OBJECTS;
const SAMPLE_BYTES: usize = 32 << 20;
/// The number of non-empty cells that decide what a column holds.
const CELLS_TRIED: usize = 100;

/// The first rows of a table, from which its columns' types and roles are guessed.
#[derive(Default)]
pub struct Sample {
    pub header: Header,
    pub names: Vec<Name>,
    /// Whether the sample has every row of the table.
    pub is_whole: bool,
    /// The text of all cells, joined.
    text: String,
    /// The offset in `text` at which each cell ends, row after row.
    cell_ends: Vec<u32>,
    /// The index in `cell_ends` at which each row ends.
    row_ends: Vec<u32>,
    /// Each column's evidence for a decimal mark, gathered when it is first needed.
    clues: Vec<OnceLock<Clues>>,
    file_clues: OnceLock<Clues>,
    are_numeric: Vec<OnceLock<bool>>,
    /// The decimal mark that the `decimal` key gives.
    given_decimal: Option<Decimal>,
}

impl Sample {
    pub fn of(source: &Source<'_>, given_decimal: Option<Decimal>) -> Result<Self> {
        let mut sample = Self { given_decimal, ..Self::default() };
        let mut width = 0;
        source.read(None, &mut |record| {
            let known = &sample.header;
            if sample.row_ends.is_empty()
                || (record.header.names.len(), record.header.time) != (known.names.len(), known.time)
            {
                sample.header = record.header.clone();
            }
            for column in 0..record.row.len() {
                match record.row.cell(column) {
                    Cell::Text(text) => sample.text.push_str(&text[..text.floor_char_boundary(4096)]),
                    typed => _ = write!(sample.text, "{typed}"),
                }
                sample.cell_ends.push(sample.text.len() as u32);
            }
            sample.row_ends.push(sample.cell_ends.len() as u32);
            width = width.max(record.row.len());
            sample.is_whole =
                sample.rows() < SAMPLE_ROWS && sample.text.len() + 4 * sample.cell_ends.len() < SAMPLE_BYTES;
            Ok(sample.is_whole)
        })?;
        if sample.rows() == 0 {
            return Err(source.fault("the table has no rows"));
        }
        let Header { names, units, .. } = &sample.header;
        let text = |list: &[String], column: usize| list.get(column).cloned().unwrap_or_default();
        sample.names =
            (0..width.max(names.len())).map(|column| Name::new(&text(names, column), &text(units, column))).collect();
        sample.clues = vec![OnceLock::new(); sample.names.len()];
        sample.are_numeric = vec![OnceLock::new(); sample.names.len()];
        Ok(sample)
    }

    pub fn rows(&self) -> usize {
        self.row_ends.len()
    }

    /// Returns about how much memory the sample takes.
    pub fn bytes(&self) -> usize {
        self.text.capacity() + size_of::<u32>() * (self.cell_ends.capacity() + self.row_ends.capacity())
    }

    pub fn has_header(&self) -> bool {
        !self.header.names.is_empty()
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        let end_before = |ends: &[u32], index: usize| index.checked_sub(1).map_or(0, |last| ends[last] as usize);
        let index = end_before(&self.row_ends, row) + column;
        if index >= self.row_ends[row] as usize {
            return "";
        }
        &self.text[end_before(&self.cell_ends, index)..self.cell_ends[index] as usize]
    }

    /// Returns the cells of a column, except those that are empty or hold a word such as `NA` for no value.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.rows()).map(move |row| self.cell(row, column)).filter(|cell| !is_missing(cell))
    }

    /// Returns a column's numbers, ignoring the column's unit. An ambiguous point or comma is read as a decimal mark.
    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        let reader = self.plain_column(column);
        self.cells(column).filter_map(move |cell| match reader.read(Cell::Text(cell)) {
            Ok(number) => Some(number),
            Err(_) if is_number(cell) => WrittenNumber::of(cell)?.likely_value(),
            Err(_) => None,
        })
    }

    /// Returns whether most of a column's first cells are numbers, angles with a degree sign, or `DAMAGED`.
    pub fn is_numeric(&self, column: usize) -> bool {
        *self.are_numeric[column].get_or_init(|| {
            let tried = self.cells(column).take(CELLS_TRIED);
            let numbers =
                tried.clone().filter(|cell| is_number(cell) || cell.contains('°') || *cell == DAMAGED).count();
            2 * numbers > tried.count()
        })
    }

    /// Returns whether a numeric column has a number with a fraction. An id such as `3e1234` reads as infinite, which
    /// has none.
    pub fn has_fractions(&self, column: usize) -> bool {
        self.is_numeric(column) && self.numbers(column).any(|number| number.fract().abs() > 0.0)
    }

    pub fn varies(&self, column: usize) -> bool {
        let first = self.cells(column).next();
        self.cells(column).any(|cell| Some(cell) != first)
    }

    /// Returns a reader of a column's numbers that applies no unit or sign.
    pub fn plain_column(&self, index: usize) -> NumberColumn {
        NumberColumn { index, decimal: self.decimal(index), quantity: Quantity::Plain, unit: 1.0, sign: 1.0 }
    }

    /// Returns the size of the unit that a column's name states, or else that its first cell states. The error is an
    /// unknown unit.
    pub fn stated_unit(&self, column: usize, quantity: Quantity) -> Result<Option<f64>, String> {
        let suffix = self.cells(column).next().and_then(WrittenNumber::of).map_or("", |written| written.suffix);
        Ok(self.names[column].unit(quantity)?.or(quantity.unit_among(&tokens(suffix))))
    }

    /// Returns whether the choice of decimal mark changes any of a column's numbers.
    pub fn depends_on_decimal(&self, column: usize) -> bool {
        self.clues(column).either.is_some()
    }

    /// Returns whether a column has ambiguous numbers that neither the `decimal` key nor any other number settles, in a
    /// file separated by tabs, semicolons or bars. Spreadsheets write such files, and may group thousands in them.
    pub fn is_decimal_assumed(&self, column: usize) -> bool {
        let has_clue = self.clues(column).decimal().or(self.file_clues().decimal()).is_some();
        let is_from_spreadsheet = self.header.separator.is_some_and(|separator| b"\t;|".contains(&separator));
        self.given_decimal.is_none() && self.depends_on_decimal(column) && !has_clue && is_from_spreadsheet
    }

    fn clues(&self, column: usize) -> Clues {
        *self.clues[column].get_or_init(|| Clues::of(self.cells(column)))
    }

    /// Returns a column's decimal mark, or `None` if the evidence conflicts or is too weak. The `decimal` key decides,
    /// or else the column's own numbers, or else the file's numbers, or else the file's separator.
    fn decimal(&self, column: usize) -> Option<Decimal> {
        if let Some(given) = self.given_decimal {
            return Some(given);
        }
        let own = self.clues(column);
        if !own.is_empty() {
            return own.decimal();
        }
        let file = self.file_clues();
        if !file.is_empty() {
            return file.decimal();
        }
        // A comma-separated file, or one in a typed format, does not group thousands with points.
        let has_points = [None, Some(b',')].contains(&self.header.separator);
        match own.either {
            None | Some(Decimal::Point) if has_points && file.either != Some(Decimal::Comma) => Some(Decimal::Point),
            _ if let Some(mark) = own.decimal().or(file.decimal()) => Some(mark),
            _ if own.has_small_whole => None,
            Some(Decimal::Comma) if self.header.separator == Some(b';') => Some(Decimal::Comma),
            Some(Decimal::Point) if self.header.separator != Some(b';') => Some(Decimal::Point),
            _ => None,
        }
    }

    fn file_clues(&self) -> Clues {
        let of_columns = (0..self.names.len()).map(|column| self.clues(column));
        *self.file_clues.get_or_init(|| of_columns.fold(Clues::default(), Clues::merged))
    }
}
