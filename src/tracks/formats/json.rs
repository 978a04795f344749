//! Reads JSON items as rows. The items may be in a list, one after another, or in a list inside an object. Nested keys
//! are joined by dots.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::io::{self, BufRead, BufReader, Read};

use csv::StringRecord;
use serde_json::Value;

use super::json_scanner::Scanner;
use super::{BUFFER_BYTES, geojson};
use crate::Result;
use crate::files::json::{self, Dialect};
use crate::files::not_text;
use crate::limits::TABLE_COLUMNS;
use crate::tracks::source::{Header, Record, Row, Source, Unvisited, Visit};

const FEED_KEYS: [&str; 5] = ["spawn", "set", "put", "arrays", "materials"];
/// If a wrapper object has several lists of objects, the rows are the first list that has one of these keys, or else
/// the first list.
const LIST_KEYS: [&str; 9] =
    ["features", "data", "rows", "records", "items", "results", "locations", "points", "positions"];

/// The row that is being filled, and the columns that have been seen so far.
#[derive(Default)]
pub struct Rows {
    pub header: Header,
    pub segment: u32,
    columns: HashMap<String, usize>,
    cells: Vec<String>,
    record: StringRecord,
}

impl Rows {
    pub fn clear(&mut self) {
        self.cells.iter_mut().for_each(String::clear);
    }

    /// Sets a cell for each value inside `value`, whose own name is `name`.
    pub fn flatten(&mut self, value: &Value, name: &mut String) {
        let mut inside = |key: &dyn fmt::Display, value: &Value| {
            let length = name.len();
            _ = write!(name, "{}{key}", if length == 0 { "" } else { "." });
            self.flatten(value, name);
            name.truncate(length);
        };
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, value)| inside(key, value)),
            Value::Array(items) => (1..).zip(items).for_each(|(index, value)| inside(&index, value)),
            scalar => _ = self.set(name, scalar),
        }
    }

    /// Sets the cell of the named column, which is added if it is new. Returns the index of that column.
    pub fn set(&mut self, name: &str, scalar: &Value) -> usize {
        let column = match self.columns.get(name) {
            Some(&column) => column,
            // No more columns are added once there is one too many, which is enough for the row to be refused.
            None if self.cells.len() > TABLE_COLUMNS => return 0,
            None => {
                self.columns.insert(name.to_owned(), self.cells.len());
                self.header.names.push(name.to_owned());
                self.cells.push(String::new());
                self.cells.len() - 1
            }
        };
        let cell = &mut self.cells[column];
        cell.clear();
        match scalar {
            Value::Null => {}
            Value::String(text) => cell.push_str(text),
            other => _ = write!(cell, "{other}"),
        }
        column
    }

    pub fn visit(&mut self, line: u64, visit: Visit<'_>) -> Result<bool> {
        self.record.clear();
        self.record.extend(&self.cells);
        visit(&Record { segment: self.segment, ..Record::new(&self.header, Row::Texts(&self.record), line) })
    }
}

pub fn read(source: &Source<'_>, head: &[u8], whole: impl Read, visit: Visit<'_>) -> Result<Unvisited> {
    let list_key = match outline(head).map_err(|error| source.fault(error))? {
        Outline::Rows => None,
        Outline::Wrapper(key) => Some(key),
        Outline::Feed => return Err(source.fault_at(1, "this is a line of a feed, and a feed takes --feed")),
        Outline::ByColumn => {
            let advice = "in pandas, save it with `to_json(orient=\"records\")` or `to_parquet`";
            return Err(source.fault(format_args!("it is JSON by columns, as pandas writes by default; {advice}")));
        }
    };
    let mut scanner = Scanner::new(BufReader::with_capacity(BUFFER_BYTES, whole));
    let is_list = enter_list(&mut scanner, list_key.as_deref()).map_err(|error| source.fault(error))?;
    let mut rows = Rows::default();
    let is_one_line = is_list && !head.trim_ascii().contains(&b'\n');
    rows.header.counted = is_one_line.then_some("item");
    for count in 1.. {
        let next = scanner.peek().map_err(|error| source.fault_at(scanner.line, error))?;
        let line = if is_one_line { count } else { scanner.line };
        let fault = |cause: &dyn fmt::Display| source.fault_in(&rows.header, line, cause);
        let cut_off = Unvisited { cut_off: Some(line), ..Unvisited::default() };
        match next {
            None if is_list => return Ok(cut_off),
            None => break,
            Some(b']') if list_key.is_some() => break,
            Some(b']') if is_list => {
                let mut rest = || Ok(scanner.skip(b']')? && scanner.peek()?.is_some());
                if rest().map_err(|error: io::Error| source.fault(error))? {
                    return Err(source.fault_at(scanner.line, "there is more after the end of the list"));
                }
                break;
            }
            Some(_) => {}
        }
        let is_whole = scanner.take_value().map_err(|error| fault(&error))?;
        // An unfinished object at the end means that the file is cut off. But if another item starts on a later line
        // inside it, a bracket is missing in the middle of the file, and parsing reports that as an error.
        let swallows_lines = || scanner.value.windows(2).any(|pair| pair == b"\n{");
        if !is_whole && scanner.value.starts_with(b"{") && !swallows_lines() {
            return Ok(cut_off);
        }
        let item = parse(&scanner.value).map_err(|cause| fault(&cause))?;
        rows.clear();
        let goes_on = if geojson::is_feature(&item) {
            geojson::visit_feature(source, item, &mut rows, line, visit)?
        } else {
            rows.flatten(&item, &mut String::new());
            rows.visit(line, visit)?
        };
        if !goes_on {
            break;
        }
    }
    Ok(Unvisited::default())
}

fn parse(bytes: &[u8]) -> Result<Value, String> {
    let text = str::from_utf8(bytes).map_err(|_| not_text("the item"))?;
    // Python writes a missing number as `NaN`, which a `Value` holds as null.
    let dialect = Dialect { accepts_not_finite: true, cut_off_message: "not JSON: it has no end" };
    json::parse(text, dialect).map_err(|error| format!("in the item that starts here: {error}"))
}

/// Moves the scanner to the first item, and returns whether the items are in a list.
fn enter_list(scanner: &mut Scanner<impl BufRead>, list_key: Option<&str>) -> io::Result<bool> {
    if let Some(list_key) = list_key {
        scanner.skip(b'{')?;
        while scanner.take_key()?.is_some_and(|key| key != list_key) {
            scanner.take_value()?;
        }
    }
    scanner.skip(b'[')
}

/// The kind of JSON file, judging by its first value.
enum Outline {
    /// A list of rows, or one row after another.
    Rows,
    /// An object that holds the rows under this key.
    Wrapper(String),
    /// A feed, which is not a table.
    Feed,
    /// An object with a list or an object for each column, which is not read.
    ByColumn,
}

fn outline(head: &[u8]) -> io::Result<Outline> {
    let mut scanner = Scanner::new(head);
    let mut lists = Vec::new();
    let mut columns = 0;
    let mut is_feature = false;
    if !scanner.skip(b'{')? {
        return Ok(Outline::Rows);
    }
    while let Some(key) = scanner.take_key()? {
        let is_whole = scanner.take_value()?;
        let start = Vec::from_iter(scanner.value.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(3));
        is_feature |= ["geometry", "temporalGeometry"].contains(&key.as_str());
        match start[..] {
            [b'{' | b'[', ..] if FEED_KEYS.contains(&key.as_str()) => return Ok(Outline::Feed),
            [b'[', b'{', ..] => lists.push(key),
            // A column that is longer than the head hides those after it, so it counts as enough columns by itself.
            [b'[', ..] | [b'{', b'"', b'0'..=b'9'] => columns += if is_whole { 1 } else { 3 },
            _ => {}
        }
    }
    let is_alone = !scanner.skip(b'}')? || scanner.peek()?.is_none();
    Ok(match lists.into_iter().min_by_key(|key| !LIST_KEYS.contains(&key.as_str())) {
        _ if is_feature || !is_alone => Outline::Rows,
        Some(key) => Outline::Wrapper(key),
        None if columns >= 3 || (columns == 2 && head.windows(9).any(|key| key == b"\"columns\"")) => Outline::ByColumn,
        None => Outline::Rows,
    })
}
