//! A JSON list of objects, or one object a line. Keys are columns, and nested ones are joined by dots.

use std::collections::HashMap;
use std::fmt;
use std::io::{BufRead, BufReader, Read};

use csv::StringRecord;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::Value;

use super::source::{Header, Record, Source, Visit};
use crate::limits::TABLE_COLUMNS;
use crate::load::replace_not_finite;
use crate::scene::keys::in_plain_words;
use crate::{Error, Result};

const FEED_KEYS: [&str; 5] = ["spawn", "set", "put", "arrays", "materials"];

#[derive(Default)]
struct Rows {
    header: Header,
    columns: HashMap<String, usize>,
    cells: Vec<String>,
}

impl Rows {
    fn visit(&mut self, row: &Value, number: u64, visit: Visit<'_>) -> Result<bool> {
        self.cells.iter_mut().for_each(String::clear);
        self.flatten(row, &mut String::new());
        visit(&Record { header: &self.header, cells: &StringRecord::from_iter(&self.cells), number })
    }

    fn flatten(&mut self, value: &Value, name: &mut String) {
        let mut inside = |key: &dyn fmt::Display, value: &Value| {
            let length = name.len();
            *name += &format!("{}{key}", if length == 0 { "" } else { "." });
            self.flatten(value, name);
            name.truncate(length);
        };
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, value)| inside(key, value)),
            Value::Array(items) => (1..).zip(items).for_each(|(index, value)| inside(&index, value)),
            Value::Null => self.set(name, String::new()),
            Value::String(text) => self.set(name, text.clone()),
            other => self.set(name, other.to_string()),
        }
    }

    fn set(&mut self, name: &str, text: String) {
        match self.columns.get(name) {
            Some(&column) => self.cells[column] = text,
            // One too many is enough for the row to be refused.
            None if self.cells.len() > TABLE_COLUMNS => {}
            None => {
                self.columns.insert(name.to_owned(), self.cells.len());
                self.header.names.push(name.to_owned());
                self.cells.push(text);
            }
        }
    }
}

pub fn read_lines(source: &Source<'_>, whole: impl Read, visit: Visit<'_>) -> Result<()> {
    let mut rows = Rows::default();
    for (number, line) in (1..).zip(BufReader::new(whole).lines()) {
        let line = line.map_err(|error| source.fault(number, error))?;
        if line.trim().is_empty() {
            continue;
        }
        let parse = |text: &str| serde_json::from_str::<Value>(text);
        // Python writes a missing number as `NaN`.
        let row = parse(&line).or_else(|_| parse(&replace_not_finite(&line, "null"))).map_err(|error| {
            source.fault(number, format_args!("a table is a JSON list of objects, or one whole object a line: {error}"))
        })?;
        if FEED_KEYS.iter().any(|key| row.get(key).is_some_and(|value| value.is_object() || value.is_array())) {
            return Err(source.fault(number, "this is a line of a feed, and a feed takes --feed"));
        }
        if !rows.visit(&row, number, visit)? {
            break;
        }
    }
    Ok(())
}

pub fn read_list(source: &Source<'_>, whole: impl Read, visit: Visit<'_>) -> Result<()> {
    let mut stop = None;
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(whole));
    let outcome = parser.deserialize_seq(List { visit, stop: &mut stop }).and_then(|()| parser.end());
    stop.unwrap_or_else(|| outcome.map_err(|error| source.fault(0, in_plain_words(&error.to_string()))))
}

struct List<'a, 'v> {
    visit: Visit<'v>,
    /// Why it has left the list before its end.
    stop: &'a mut Option<Result<(), Error>>,
}

impl<'de> Visitor<'de> for List<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let (mut rows, mut number) = (Rows::default(), 0);
        rows.header.counts_items = true;
        while let Some(row) = list.next_element::<Value>()? {
            number += 1;
            if let stop @ (Ok(false) | Err(_)) = rows.visit(&row, number, self.visit) {
                *self.stop = Some(stop.map(drop));
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
