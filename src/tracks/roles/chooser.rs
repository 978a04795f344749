//! Resolves each key to columns. A key that is not given is guessed. The guess is the text that a user would give for
//! that key, and is then read like a given key.

use super::wide;
use crate::keys::{Choice, Column, Decimal, Patch, Tracks};
use crate::terminal::printable;
use crate::tracks::columns::{Name, NumberColumn, Quantity, Sample, is_among};
use crate::tracks::report::Notes;
use crate::{Error, Result};

/// The columns that a key names.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub is_negated: bool,
    /// Each column's index, with the text that a `*` matched in its name.
    pub columns: Vec<(Option<String>, usize)>,
}

impl Selection {
    /// Selects columns that no `*` matched, so that they serve every object, and does not negate them.
    pub fn plain(columns: impl IntoIterator<Item = usize>) -> Self {
        Self { is_negated: false, columns: columns.into_iter().map(|column| (None, column)).collect() }
    }

    pub fn first(&self) -> Option<usize> {
        self.columns.first().map(|&(_, column)| column)
    }

    /// Returns the columns of one object of a wide table. A column that was named with no `*` serves every object.
    pub fn of(&self, object: Option<&str>) -> impl Iterator<Item = usize> {
        let is_its = move |own: &Option<String>| own.is_none() || own.as_deref() == object;
        self.columns.iter().filter(move |(own, _)| is_its(own)).map(|&(_, column)| column)
    }
}

/// Assigns roles to columns. Each of the other files in `roles` adds the methods for one role.
pub struct Chooser<'a> {
    pub sample: &'a Sample,
    pub keys: &'a Tracks,
    pub notes: &'a mut Notes,
    /// Whether each column already has a role, or is empty.
    is_taken: Vec<bool>,
}

impl<'a> Chooser<'a> {
    pub fn new(sample: &'a Sample, keys: &'a Tracks, notes: &'a mut Notes) -> Self {
        let is_taken = (0..sample.names.len()).map(|column| sample.cells(column).next().is_none()).collect();
        let mut chooser = Self { sample, keys, notes, is_taken };
        let Tracks { id, time, period, x, y, z, latitude, longitude, altitude, heading, yaw, .. } = keys;
        for column in
            [id, time, period, x, y, z, latitude, longitude, altitude, heading, yaw].into_iter().filter_map(Patch::get)
        {
            chooser.take(&chooser.select(column).unwrap_or_default());
        }
        chooser
    }

    /// Records that these columns have a role, so that no later guess takes them.
    pub fn take(&mut self, selection: &Selection) {
        selection.columns.iter().for_each(|&(_, column)| self.is_taken[column] = true);
    }

    /// Returns the columns that have no role yet.
    pub fn free(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.is_taken.len()).filter(|&column| !self.is_taken[column])
    }

    pub fn name(&self, column: usize) -> &Name {
        &self.sample.names[column]
    }

    /// Returns the free column that fits and whose whole name comes earliest in a space-separated list.
    pub fn called(&self, list: &str, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let names = Vec::from_iter(self.free().map(|column| (column, self.name(column).joined())));
        list.split(' ')
            .find_map(|word| names.iter().find(|(column, name)| name == word && fits(*column)))
            .map(|&(column, _)| column)
    }

    /// Returns the free column that fits and whose name has the earliest word of a space-separated list.
    pub fn with_word(&self, list: &str, fits: impl Fn(usize) -> bool) -> Option<usize> {
        list.split(' ').find_map(|word| self.free().find(|&column| self.name(column).has(word) && fits(column)))
    }

    /// Returns a column by its whole name, or else by a word of its name.
    pub fn named(&self, list: &str, fits: impl Fn(usize) -> bool) -> Option<usize> {
        self.called(list, &fits).or_else(|| self.with_word(list, &fits))
    }

    pub fn is_called(&self, column: usize, list: &str) -> bool {
        is_among(&self.name(column).joined(), list)
    }

    /// Returns the columns that a key names, and takes them. If the key is not given, `guess` supplies its text.
    pub fn settle(
        &mut self,
        key: &str,
        given: &Patch<Column>,
        guess: impl FnOnce(&Self) -> Option<String>,
    ) -> Result<Selection> {
        let column = match given.get() {
            Some(column) => column.clone(),
            None => {
                let Some(spelling) = guess(self) else { return Ok(Selection::default()) };
                self.notes.guess(key, &spelling);
                spelling.as_str().into()
            }
        };
        let selection = self.select(&column).map_err(|error| error.in_key(key))?;
        self.take(&selection);
        Ok(selection)
    }

    /// Parses a key's text as columns. The text is first tried as a whole name, so a name with a minus, a comma or a
    /// star needs no escape.
    pub fn select(&self, column: &Column) -> Result<Selection> {
        let unknown = match self.sample.find(column) {
            _ if column.is("none") => return Ok(Selection::default()),
            Ok(found) => return Ok(Selection::plain([found])),
            Err(unknown) => unknown,
        };
        let text = column.to_string();
        if text.contains(',') {
            let parts: Result<Vec<_>> = text.split(',').map(|part| self.select(&part.trim().into())).collect();
            return Ok(Selection {
                is_negated: false,
                columns: parts?.into_iter().flat_map(|part| part.columns).collect(),
            });
        }
        if let Some(rest) = text.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
            return Ok(Selection { is_negated: true, ..self.select(&rest.into())? });
        }
        let columns = Vec::from_iter(
            wide::matches(self.sample, &text).into_iter().map(|(object, column)| (Some(object), column)),
        );
        if columns.is_empty() { Err(unknown) } else { Ok(Selection { is_negated: false, columns }) }
    }

    /// Returns the text by which a key would name a column. That is its name, or its number if it has no name or the
    /// name would be read as something else.
    pub fn spelt(&self, column: usize) -> String {
        let is_plain = |name: &&String| {
            let is_value = name.parse::<toml::Value>().is_ok() || name.eq_ignore_ascii_case("none");
            !name.is_empty()
                && !is_value
                && !name.contains(',')
                && self.sample.find(&name.as_str().into()).ok() == Some(column)
        };
        self.sample.header.names.get(column).filter(is_plain).cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    pub fn spelt_together(&self, columns: impl IntoIterator<Item = usize>) -> String {
        Vec::from_iter(columns.into_iter().map(|column| self.spelt(column))).join(",")
    }

    /// Returns the size of the unit that a column states. If the unit is unknown, the error ends with `remedy`.
    pub fn stated_unit(&self, column: usize, quantity: Quantity, remedy: &str) -> Result<Option<f64>> {
        self.sample.stated_unit(column, quantity).map_err(|unit| {
            Error::bad_value(format!(
                "column `{:.80}` has the unknown unit `{unit:.40}`; {remedy}",
                printable(self.spelt(column))
            ))
        })
    }

    /// Returns the reader of a column of numbers, and reports any guess of its decimal mark.
    pub fn number_column(&mut self, index: usize, quantity: Quantity, unit: f64, is_negated: bool) -> NumberColumn {
        let plain = self.sample.plain_column(index);
        let is_guessed = self.keys.decimal.is_keep() && self.sample.depends_on_decimal(index);
        let is_assumed = self.sample.is_decimal_assumed(index);
        // A guessed decimal comma is always reported. A point is the default, so it is reported only if no number in
        // the file confirms it and a spreadsheet could have meant thousands.
        if let Some(decimal) = plain.decimal.filter(|&mark| is_guessed && (is_assumed || mark == Decimal::Comma)) {
            if is_assumed && !self.notes.has_guessed("decimal") {
                let number = self.sample.cells(index).find(|cell| cell.contains(['.', ','])).unwrap_or_default();
                let doubt = format!("`{number:.40}` is read with a decimal {}", decimal.word());
                self.notes.warn(format_args!(
                    "{doubt}; if that marks thousands, give --track decimal={}",
                    decimal.other().word()
                ));
                self.notes.rival_decimal = Some(decimal.other());
            }
            self.notes.guess("decimal", decimal.word());
        }
        NumberColumn { quantity, unit, sign: if is_negated { -1.0 } else { 1.0 }, ..plain }
    }

    /// Returns the error for a role that no column clearly has.
    pub fn missing(&self, what: &str, flags: &str) -> Error {
        Error::bad_value(format!("no column is plainly {what} ({}); give {flags}", self.sample.listed()))
    }
}
