//! Finds the column that a key names.

use unicode_normalization::UnicodeNormalization;

use super::{Name, Sample};
use crate::keys::{Column, ColumnKey};
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result};

impl Sample {
    /// Finds one column by its name, or by its number counted from 1.
    pub fn find(&self, column: &Column) -> Result<usize> {
        let names = &self.header.names;
        let text = column.to_string();
        let folded = |name: &str| name.nfc().collect::<String>().to_lowercase();
        let by_name = || {
            let is_pattern = text.contains(['*', ',']) || text.starts_with('-');
            let bare = Some(Name::new(&text, "").joined()).filter(|bare| !bare.is_empty() && !is_pattern);
            let exact = names.iter().position(|name| *name == text);
            let alike = || names.iter().position(|name| folded(name) == folded(&text));
            exact.or_else(alike).or_else(|| self.names.iter().position(|name| Some(name.joined()) == bare))
        };
        let by_number = text
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=self.names.len()).contains(number))
            .map(|number| number - 1);
        let found = if matches!(column.0, ColumnKey::Number(_)) { by_number } else { by_name().or(by_number) };
        found.ok_or_else(|| {
            let unknown = Error::unknown("column", &text, names.iter().map(String::as_str));
            Error::new(ErrorKind::UnknownName, format!("{unknown} ({})", self.listed()))
        })
    }

    /// Describes the table's columns, for an error message.
    pub fn listed(&self) -> String {
        let names = printable(self.header.names.join(", "));
        match names.char_indices().nth(200) {
            _ if !self.has_header() => format!("it has no header, and columns 1 to {}", self.names.len()),
            Some((cut, _)) => format!("its {} columns are {}…", self.names.len(), &names[..cut]),
            None => format!("its columns are {names}"),
        }
    }
}
