//! Reads a column's cells as numbers.

use super::digits::{Clue, WrittenNumber};
use super::name::tokens;
use super::units::{Quantity, is_remark};
use crate::keys::Decimal;
use crate::tracks::source::Cell;

const MISSING: [&str; 16] = [
    "nan", "-nan", "na", "n/a", "#n/a", "<na>", "nat", "null", "(null)", "nil", "none", "-", "--", "—", "\\n", "ground",
];

/// Returns whether a cell is empty, or holds a word that stands for no value.
pub fn is_missing(cell: &str) -> bool {
    cell.is_empty()
        || (cell.len() <= 6
            && !cell.ends_with(|letter: char| letter.is_ascii_digit())
            && MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word)))
}

/// The reason that a cell cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub enum Unreadable {
    /// The cell is not what the column should hold, which the text describes.
    Not(String),
    /// The number's point or comma may be a decimal mark or a thousands separator.
    AmbiguousMark,
    UnknownUnit,
}

impl Unreadable {
    pub fn explained(&self, cell: &str) -> String {
        match self {
            Self::Not(expected) => format!("`{cell:.80}` is not {expected}"),
            Self::AmbiguousMark => format!(
                "`{cell:.80}` may have a decimal mark or a mark of thousands, and no other number settles which; \
                 give --track decimal=point or --track decimal=comma"
            ),
            Self::UnknownUnit => format!("`{cell:.80}` has an unknown unit"),
        }
    }
}

/// The reader of one column of numbers.
#[derive(Clone, Copy, Debug)]
pub struct NumberColumn {
    pub index: usize,
    /// The decimal mark with which an ambiguous number such as `1,250` is read. If it is `None`, such a number is an
    /// error.
    pub decimal: Option<Decimal>,
    pub quantity: Quantity,
    /// The size of the unit of a cell that does not state its own.
    pub unit: f64,
    /// The factor on every value, which is −1 for a negated column and otherwise 1.
    pub sign: f64,
}

impl NumberColumn {
    /// Returns a cell's value in the base unit of the quantity. A cell that `is_missing` is NaN.
    #[inline]
    pub fn read(&self, cell: Cell<'_>) -> Result<f64, Unreadable> {
        let bare = match cell {
            Cell::Float(float) => float,
            Cell::Integer(integer) => integer as f64,
            Cell::Text(text)
                if self.is_as_rust_writes(text)
                    && let Ok(number) = text.parse() =>
            {
                number
            }
            Cell::Text(text) => return Ok(self.sign * self.read_written(text)?),
            Cell::Instant(_) => return Err(not_a_number()),
        };
        Ok(self.sign * self.unit * bare)
    }

    /// Returns whether the text has no point, or the column's decimal mark is the point. Rust's own parser then cannot
    /// misread it, and is tried first as a fast path.
    pub(super) fn is_as_rust_writes(&self, text: &str) -> bool {
        self.decimal == Some(Decimal::Point) || !text.contains('.')
    }

    fn read_written(&self, text: &str) -> Result<f64, Unreadable> {
        if is_missing(text) {
            return Ok(f64::NAN);
        }
        if self.quantity == Quantity::Angle
            && let Some(degrees) = sexagesimal(text)
        {
            return Ok(degrees);
        }
        let (plain, unit) = self.parts(text)?;
        Ok(plain.parse::<f64>().map_err(|_| not_a_number())? * unit)
    }

    /// Returns a cell's number in Rust's syntax, and the size of its unit. That size is negative for south and west.
    pub(super) fn parts(&self, text: &str) -> Result<(String, f64), Unreadable> {
        let written = WrittenNumber::of(text).ok_or_else(not_a_number)?;
        let decimal = match written.clue() {
            Clue::None => Decimal::Point,
            Clue::Is(mark) => mark,
            Clue::Ambiguous(_) => self.decimal.ok_or(Unreadable::AmbiguousMark)?,
        };
        let plain = written.plain(decimal).ok_or_else(not_a_number)?;
        if written.suffix.is_empty() {
            return Ok((plain, self.unit));
        }
        let words = tokens(written.suffix);
        let is_angle = self.quantity == Quantity::Angle;
        let sign = if is_angle { words.last().and_then(|word| hemisphere_sign(word)) } else { None };
        let own_unit = self.quantity.unit_among(&words[..words.len().min(1)]);
        let unit = if sign.is_some() { own_unit.or(Some(self.unit)) } else { own_unit };
        match unit {
            Some(unit) if words.iter().skip(1).all(|word| is_remark(word) && word.parse::<u64>().is_err()) => {
                Ok((plain, unit * sign.unwrap_or(1.0)))
            }
            _ if written.suffix.chars().all(char::is_alphabetic) => Err(Unreadable::UnknownUnit),
            _ => Err(not_a_number()),
        }
    }
}

fn not_a_number() -> Unreadable {
    Unreadable::Not("a number".to_owned())
}

/// Returns 1 for north or east, and −1 for south or west.
pub fn hemisphere_sign(word: &str) -> Option<f64> {
    let is_any = |words: [&str; 4]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    [(["n", "north", "e", "east"], 1.0), (["s", "south", "w", "west"], -1.0)]
        .into_iter()
        .find(|&(words, _)| is_any(words))
        .map(|(_, sign)| sign)
}

/// Reads degrees with minutes and perhaps seconds, such as `33°30'12.5"S`.
fn sexagesimal(text: &str) -> Option<f64> {
    let is_of_number = |letter: char| letter.is_ascii_digit() || ".,".contains(letter);
    let parts = text.split(|letter| !is_of_number(letter)).filter(|part| !part.is_empty());
    let parts: Vec<f64> = parts.map(|part| part.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let (degrees, minutes, seconds) = match parts[..] {
        _ if !text.contains(['°', 'º']) => return None,
        [degrees, minutes] => (degrees, minutes, 0.0),
        [degrees, minutes, seconds] => (degrees, minutes, seconds),
        _ => return None,
    };
    let sign = if text.starts_with(['-', '−']) || text.contains(['S', 'W']) { -1.0 } else { 1.0 };
    (minutes < 60.0 && seconds <= 60.0).then(|| sign * (degrees + minutes / 60.0 + seconds / 3600.0))
}
