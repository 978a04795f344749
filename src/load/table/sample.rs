//! A table's first rows, and the questions that guessing asks of them.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use csv::StringRecord;

use super::header::{Name, is_missing, number};
use super::source::{Header, Source};
use crate::scene::keys::{Column, ColumnKey, Patch};
use crate::terminal::quoted;
use crate::{Error, ErrorKind, Result};

/// Enough for each object of a large crowd to come twice.
const SAMPLE_ROWS: usize = 2 * crate::limits::TABLE_OBJECTS;
const SAMPLE_BYTES: usize = 48 << 20;

pub struct Sample {
    pub header: Header,
    pub names: Vec<Name>,
    pub rows: Vec<StringRecord>,
    pub is_whole: bool,
    /// Those that have a part already.
    pub taken: Vec<usize>,
    pub guesses: Vec<String>,
}

impl Sample {
    pub fn of(source: &Source<'_>) -> Result<Self> {
        let (mut header, mut rows, mut bytes, mut is_whole) = (Header::default(), Vec::new(), 0, true);
        source.read(&mut |record| {
            if rows.is_empty() || record.header.names.len() != header.names.len() {
                header = record.header.clone();
            }
            rows.push(record.cells.clone());
            bytes += 2 * (record.cells.as_slice().len() + 8 * record.cells.len());
            is_whole = rows.len() < SAMPLE_ROWS && bytes < SAMPLE_BYTES;
            Ok(is_whole)
        })?;
        let width = rows.iter().map(StringRecord::len).max().ok_or_else(|| source.fault(0, "the table has no rows"))?;
        let text = |list: &[String], column: usize| list.get(column).cloned().unwrap_or_default();
        let names = (0..width.max(header.names.len()))
            .map(|column| Name::new(&text(&header.names, column), &text(&header.units, column)));
        Ok(Self { names: names.collect(), header, rows, is_whole, taken: Vec::new(), guesses: Vec::new() })
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(str::trim).filter(|cell| !is_missing(cell))
    }

    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        self.cells(column).filter_map(|cell| number(cell, true))
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.cells(column).take(100).any(|cell| number(cell, true).is_some())
    }

    /// An id such as `3e1234` reads as infinite, and has none.
    pub fn has_fractions(&self, column: usize) -> bool {
        self.numbers(column).any(|number| number.fract().abs() > 0.0)
    }

    pub fn distinct(&self, columns: &[usize]) -> usize {
        let hash = |row: &StringRecord| {
            let mut hasher = DefaultHasher::new();
            columns.iter().for_each(|&column| row.get(column).map(str::trim).hash(&mut hasher));
            hasher.finish()
        };
        self.rows.iter().map(hash).collect::<HashSet<_>>().len()
    }

    /// Those with no part yet, and something in them.
    pub fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(|column| !self.taken.contains(column) && self.cells(*column).next().is_some())
    }

    pub fn find(&self, column: &Column) -> Result<usize> {
        let (names, word) = (&self.header.names, column.to_string());
        let named = || {
            let alike = |name: &String| name.to_lowercase() == word.to_lowercase();
            let bare = || {
                self.names.iter().position(|name| !name.words.is_empty() && name.words == Name::new(&word, "").words)
            };
            names.iter().position(|name| *name == word).or_else(|| names.iter().position(alike)).or_else(bare)
        };
        let numbered = word
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=self.names.len()).contains(number))
            .map(|number| number - 1);
        let found = if matches!(column.0, ColumnKey::Number(_)) { numbered } else { named().or(numbered) };
        found.ok_or_else(|| {
            Error::new(
                ErrorKind::UnknownName,
                format!("{} ({})", Error::unknown("column", &word, names.iter().map(String::as_str)), self.listed()),
            )
        })
    }

    pub fn listed(&self) -> String {
        match self.header.names.join(", ") {
            names if names.is_empty() => format!("it has no header, and columns 1 to {}", self.names.len()),
            names => format!("its columns are {names:.1000}"),
        }
    }

    /// The column whose whole name, or else one of whose words, comes first in a list.
    pub fn named(&self, list: &str, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let free = Vec::from_iter(self.free());
        let search = |matches: &dyn Fn(&Name, &str) -> bool| {
            list.split(' ').find_map(|word| {
                free.iter().copied().find(|&column| matches(&self.names[column], word) && fits(column))
            })
        };
        search(&|name, word| name.joined() == word).or_else(|| search(&|name, word| name.has(word)))
    }

    pub fn spelt(&self, column: usize) -> String {
        let name = self
            .header
            .names
            .get(column)
            .filter(|name| self.find(&name.as_str().into()).ok() == Some(column) && !name.is_empty());
        name.cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    pub fn note(&mut self, key: &str, value: &str) {
        self.guesses.push(format!("--track {}", quoted(format!("{key}={value}"))));
    }

    /// What a key names, or else a guess.
    pub fn settle(
        &mut self,
        key: &str,
        given: &Patch<Column>,
        guess: impl FnOnce(&Self) -> Option<usize>,
    ) -> Result<Option<usize>> {
        let column = match given.get() {
            Some(column) if column.is("none") => None,
            Some(column) => Some(self.find(column).map_err(|error| error.in_key(key))?),
            None => guess(self),
        };
        if let (None, Some(column)) = (given.get(), column) {
            self.note(key, &self.spelt(column));
        }
        self.taken.extend(column);
        Ok(column)
    }

    pub fn missing(&self, what: &str, flags: &str) -> Error {
        Error::bad_value(format!("no column is plainly {what} ({}); give {flags}", self.listed()))
    }
}
