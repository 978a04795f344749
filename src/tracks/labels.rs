//! Keeps the cells of the `label_by` column while a table is read.

use std::fmt::Write;

use super::columns::is_missing;
use super::rows::RawRow;
use super::source::Cell;
use crate::scene::Labels;

/// A label is cut to this many characters.
const MOST_CHARACTERS: usize = 200;

/// The label of each record. A text that repeats its object's previous one is stored once.
#[derive(Default)]
pub struct LabelColumn {
    /// The stored texts, end to end.
    text: String,
    /// The offset in `text` at which each stored text ends.
    ends: Vec<usize>,
    /// The index of each record's text. It means nothing for a record that became no object's row.
    of_records: Vec<u32>,
    /// The index of each object's latest text.
    of_objects: Vec<Option<u32>>,
}

impl LabelColumn {
    /// Keeps the cell of a record that has become a row of an object. Records must come in order.
    pub fn add(&mut self, record_index: u32, object: usize, cell: Cell<'_>) {
        // In a wide table, several objects share one record.
        if (record_index as usize) < self.of_records.len() {
            return;
        }
        let start = self.text.len();
        _ = write!(self.text, "{cell}");
        if is_missing(&self.text[start..]) {
            self.text.truncate(start);
        } else if let Some((cut, _)) = self.text[start..].char_indices().nth(MOST_CHARACTERS) {
            self.text.truncate(start + cut);
        }
        self.of_objects.resize(self.of_objects.len().max(object + 1), None);
        let index = match self.of_objects[object] {
            Some(latest) if *self.text_at(latest) == self.text[start..] => {
                self.text.truncate(start);
                latest
            }
            _ => {
                self.ends.push(self.text.len());
                self.ends.len() as u32 - 1
            }
        };
        self.of_objects[object] = Some(index);
        self.of_records.resize(record_index as usize + 1, index);
    }

    /// Returns the labels of an object's rows.
    pub fn of(&self, rows: &[RawRow]) -> Labels {
        rows.iter().map(|row| self.text_at(self.of_records[row.record_index as usize])).collect()
    }

    fn text_at(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start..self.ends[index as usize]]
    }
}
