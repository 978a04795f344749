//! Collects what was assumed and what was left out, and words the report.

use std::time::Duration;

use super::rows::{Object, moving_speeds, quantile, row_count};
use super::source::{Header, Source, Tally};
use crate::keys::Decimal;
use crate::scene::TableReport;
use crate::terminal::printable;

/// The guesses and warnings that the steps of reading a table have made so far.
pub struct Notes {
    /// The file's name, as messages show it.
    name: String,
    /// The text that comes before a row's number in a warning.
    before_number: String,
    guesses: Vec<String>,
    warnings: Vec<String>,
    /// The other decimal mark, if the file's numbers could equally be read with it.
    pub rival_decimal: Option<Decimal>,
}

impl Notes {
    pub fn new(source: &Source<'_>, header: &Header) -> Self {
        let before_number = source.location(header, 0).to_string().trim_end_matches('0').to_owned();
        let mut notes =
            Self { name: source.name(), before_number, guesses: Vec::new(), warnings: Vec::new(), rival_decimal: None };
        if header.lacks_first_name {
            notes.warn("the header is one cell short, so the first column is taken to have no name");
        }
        notes
    }

    /// Records a guess. Only the first guess of a key is kept, since each object of a wide table makes its own.
    pub fn guess(&mut self, key: &str, value: &str) {
        if !self.has_guessed(key) {
            self.guesses.push(format!("{key}={value}"));
        }
    }

    pub fn has_guessed(&self, key: &str) -> bool {
        self.guesses.iter().any(|guess| guess.split('=').next() == Some(key))
    }

    pub fn warn(&mut self, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {}", self.name, printable(warning)));
    }

    /// Warns of some rows, which are tallied by their line numbers. `text` has `ROWS` where their count goes.
    pub fn warn_of(&mut self, Tally { count, first }: Tally, text: &str) {
        if count > 0 {
            let which = if count == 1 { "" } else { " (this is the first)" };
            let text = text.replace("ROWS", &counted(count as usize, "row"));
            self.warnings.push(format!("{}{first}: {text}{which}", self.before_number));
        }
    }

    /// Builds the report. `extent` is the table's size to the east, to the north and up, in metres.
    pub fn report(&self, objects: &[Object], length: Duration, extent: [f64; 3]) -> TableReport {
        // A side that is tiny beside the others is only rounding error, and is shown as zero.
        let least = 1e-4 * extent.into_iter().fold(0.0, f64::max);
        let extent = extent.map(|side| if side < least { 0.0 } else { side });
        let [east, north, up] = extent.map(metres);
        let height = if extent[2] > 0.0 { format!(" and {up} high") } else { String::new() };
        let pace = match quantile(moving_speeds(objects), 0.5) {
            Some(speed) => format!("usually moving at {} m/s", rounded(speed)),
            None => "never moving".to_owned(),
        };
        let [objects, rows] = [counted(objects.len(), "object"), counted(row_count(objects), "row")];
        let summary =
            format!("{objects}, {rows}, {} long, {east} by {north}{height}, {pace}", seconds(length.as_secs_f64()));
        TableReport { file: self.name.clone(), guesses: self.guesses.clone(), summary, warnings: self.warnings.clone() }
    }
}

pub fn counted(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

/// Formats a number to three significant figures. One with more than three digits before the point keeps them all.
pub fn rounded(value: f64) -> String {
    let decimals = if value.is_normal() { (2.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize } else { 0 };
    let text = format!("{value:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

fn metres(length: f64) -> String {
    in_largest_unit(length, &[(1000.0, "km"), (1.0, "m"), (0.001, "mm")], "m")
}

/// Formats a duration in seconds, in the largest unit that fits.
pub fn seconds(length: f64) -> String {
    in_largest_unit(length, &[(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "h"), (60.0, "min")], "s")
}

fn in_largest_unit(value: f64, units: &[(f64, &str)], otherwise: &str) -> String {
    let (size, unit) = units.iter().copied().find(|&(size, _)| value >= size).unwrap_or((1.0, otherwise));
    let count = rounded(value / size);
    let is_one = count == "1" && unit.len() > 3;
    format!("{count} {}", if is_one { unit.trim_end_matches('s') } else { unit })
}
