//! What reading a table assumed, found and left out.

use crate::weight::weigh_fields;

/// How a table was read. The library prints none of this, so show it to whoever must trust the picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableReport {
    pub(crate) file: String,
    pub(crate) guesses: Vec<String>,
    pub(crate) summary: String,
    pub(crate) warnings: Vec<String>,
}

weigh_fields!(TableReport { heap: [file, guesses, summary, warnings] });

impl TableReport {
    /// Returns the name of the table's file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Returns each key of [`Tracks`](crate::Tracks) that was guessed, as `key=value`. With all of them given, the
    /// table is read the same way.
    pub fn guesses(&self) -> &[String] {
        &self.guesses
    }

    /// Returns one line that states the objects, the rows, the length in time, the extent and the usual speed.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Returns a line for each kind of row that was left out, replaced or respaced, with their count and where the
    /// first is.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
