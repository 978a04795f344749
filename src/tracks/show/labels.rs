//! Gives each row the text of its cell in the `label_by` column.

use std::fmt::Write;

use rayon::prelude::*;

use crate::keys::Column;
use crate::scene::{Labels, Row, Table};
use crate::tracks::Reading;
use crate::tracks::columns::is_missing;
use crate::tracks::reading::Field;
use crate::tracks::source::Cell;
use crate::{Error, Result};

/// A label is cut to this many characters.
const MOST_CHARACTERS: usize = 200;

pub fn apply(reading: &Reading, table: &mut Table, name: Option<&Column>) -> Result<()> {
    let Some(name) = name.filter(|name| !name.is("none")) else { return Ok(()) };
    let column = match reading.field(name)? {
        Field::Column(column) => column,
        Field::Speed => return Err(Error::bad_value("the table has no column of speeds")),
        Field::Id => {
            table.objects.iter_mut().for_each(|object| object.labels = Labels::from_iter([object.id.as_str()]));
            return Ok(());
        }
    };
    let mut owners = vec![None; reading.records.count as usize];
    for (index, object) in (0_u32..).zip(&table.objects) {
        object.rows.iter().for_each(|row| owners[row.source as usize] = Some(index));
    }
    let mut labels = LabelColumn::default();
    reading.records.visit(column, |record, cell| {
        if let Some(object) = owners[record as usize] {
            labels.add(record, object as usize, cell);
        }
        Ok(())
    })?;
    table.objects.par_iter_mut().for_each(|object| object.labels = labels.of(&object.rows));
    Ok(())
}

/// The label of each record. A text that repeats its object's previous one is stored once.
#[derive(Default)]
struct LabelColumn {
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
    fn add(&mut self, record_index: u32, object: usize, cell: Cell<'_>) {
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
    fn of(&self, rows: &[Row]) -> Labels {
        rows.iter().map(|row| self.text_at(self.of_records[row.source as usize])).collect()
    }

    fn text_at(&self, index: u32) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start..self.ends[index as usize]]
    }
}
