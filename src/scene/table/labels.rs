//! The text that `label_by` gives an object at each of its rows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::Table;
use crate::scene::Font;
use crate::weight::{weigh_fields, weigh_inline};

/// One object's label at each of its rows, run-length encoded. An empty text means that the row has no label.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// The texts of all runs, end to end.
    text: String,
    runs: Vec<LabelRun>,
}

weigh_fields!(Labels { heap: [text, runs] });

/// Consecutive rows that have the same label.
#[derive(Clone, Copy, Debug)]
struct LabelRun {
    first_row: usize,
    /// The offset in `Labels::text` at which the run's text ends.
    text_end: usize,
}

weigh_inline!(LabelRun);

/// Collects the label of each row, in order.
impl<'a> FromIterator<&'a str> for Labels {
    fn from_iter<I: IntoIterator<Item = &'a str>>(rows: I) -> Self {
        let mut labels = Self::default();
        let mut previous = None;
        for (row, text) in rows.into_iter().enumerate() {
            if previous != Some(text) {
                labels.text.push_str(text);
                labels.runs.push(LabelRun { first_row: row, text_end: labels.text.len() });
                previous = Some(text);
            }
        }
        labels.text.shrink_to_fit();
        labels.runs.shrink_to_fit();
        labels
    }
}

impl Labels {
    /// Returns whether no row has a label.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Returns whether any two rows differ in their labels.
    pub fn varies(&self) -> bool {
        self.runs.len() > 1
    }

    /// Returns the label with the most bytes, or `None` if no row has a label.
    pub fn longest(&self) -> Option<&str> {
        self.texts().filter(|text| !text.is_empty()).max_by_key(|text| text.len())
    }

    /// Returns the label of each run of rows.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.runs.len()).map(|run| self.text_of(run))
    }

    /// Returns a row's label, and the range of rows around it that have the same one.
    pub fn at(&self, row: usize) -> (&str, Range<usize>) {
        let next = self.runs.partition_point(|run| run.first_row <= row);
        let Some(run) = next.checked_sub(1) else { return ("", 0..usize::MAX) };
        let end = self.runs.get(next).map_or(usize::MAX, |next| next.first_row);
        (self.text_of(run), self.runs[run].first_row..end)
    }

    fn text_of(&self, run: usize) -> &str {
        let start = run.checked_sub(1).map_or(0, |previous| self.runs[previous].text_end);
        &self.text[start..self.runs[run].text_end]
    }
}

/// The fonts for those letters of a table's labels that the labels' own font lacks.
///
/// A table may have millions of labels, so each is shaped only when it comes into sight, on the drawing thread. The
/// fonts are found beforehand, so that no frame waits for a file.
#[derive(Debug)]
pub struct LabelFonts {
    by_letter: BTreeMap<char, Arc<Font>>,
}

weigh_fields!(LabelFonts { heap: [by_letter] });

impl LabelFonts {
    /// Asks `fallback` once for each letter beyond ASCII that the table's labels use and their `own` font lacks.
    pub fn new(table: &Table, own: &Font, fallback: impl Fn(char) -> Option<Arc<Font>>) -> Self {
        let mut letters = BTreeSet::new();
        for object in table.objects.iter().filter(|object| !object.labels.text.is_ascii()) {
            letters.extend(object.labels.text.chars().filter(|letter| !letter.is_ascii() && !letter.is_control()));
        }
        let lacking = letters.into_iter().filter(|&letter| !own.has(letter));
        Self { by_letter: lacking.filter_map(|letter| Some((letter, fallback(letter)?))).collect() }
    }

    /// Returns the font for a letter that a label's own font lacks.
    pub fn find(&self, letter: char) -> Option<Arc<Font>> {
        match self.by_letter.get(&letter) {
            Some(font) => Some(Arc::clone(font)),
            None => Font::built_in().ok().filter(|font| font.has(letter)),
        }
    }
}
