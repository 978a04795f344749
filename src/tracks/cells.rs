//! Holds the text of a table's cells, record by record.

use std::fmt::Write;

use super::source::{Cell, Row};

/// The unit separator ends each cell. A cell that has one gets a space in its place.
const SEPARATOR: char = '\u{1f}';

#[derive(Default)]
pub struct Cells {
    text: String,
    /// The offset in `text` at which each record ends.
    ends: Vec<usize>,
}

impl Cells {
    pub fn push(&mut self, row: Row<'_>) {
        for column in 0..row.len() {
            match row.cell(column) {
                Cell::Text(text) if text.contains(SEPARATOR) => self.text += &text.replace(SEPARATOR, " "),
                Cell::Text(text) => self.text += text,
                typed => _ = write!(self.text, "{typed}"),
            }
            self.text.push(SEPARATOR);
        }
        self.ends.push(self.text.len());
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    /// Returns the cells of a record, or none if there is no such record.
    pub fn record(&self, index: u32) -> impl Iterator<Item = &str> {
        let index = index as usize;
        let start = index.checked_sub(1).and_then(|previous| self.ends.get(previous)).copied().unwrap_or(0);
        self.text[start..self.ends.get(index).copied().unwrap_or(start)].split_terminator(SEPARATOR)
    }
}
