//! Parses numbers as people write them, with a sign, a decimal mark, thousands separators and a suffix.

use crate::keys::Decimal;

/// The thousands separators other than the point and the comma.
const THOUSANDS_SEPARATORS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];
const MINUSES: [char; 3] = ['-', '−', '–'];

/// A cell, split into the parts of a number.
pub struct WrittenNumber<'a> {
    pub is_negative: bool,
    /// The digits, with their separators, decimal mark and exponent.
    digits: &'a str,
    /// A unit or the letter of a hemisphere, or an empty text.
    pub suffix: &'a str,
}

/// What one number reveals about its file's decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub enum Clue {
    /// The number has no point or comma.
    None,
    /// The number can only be read with this decimal mark.
    Is(Decimal),
    /// The number has this mark between one to three digits and three more, as `1,250` has. The mark may be a decimal
    /// mark or a thousands separator.
    Ambiguous(Decimal),
}

impl Decimal {
    fn mark(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    pub(crate) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

impl<'a> WrittenNumber<'a> {
    /// Splits a cell into the parts of a number, or returns `None` if it does not start like one.
    pub fn of(cell: &'a str) -> Option<Self> {
        // Spreadsheets write `="12"` and `'12` to keep a number as text.
        let cell = cell.trim_start_matches(['=', '\'', '"']).trim_end_matches('"');
        let in_brackets = cell.strip_prefix('(').and_then(|inside| inside.strip_suffix(')'));
        let cell = in_brackets.unwrap_or(cell);
        let (prefix, cell) = cell.split_at(usize::from(cell.starts_with(['N', 'S', 'E', 'W'])));
        let unsigned = cell.trim_start().strip_prefix(MINUSES);
        let rest = unsigned.or(cell.strip_prefix('+')).unwrap_or(cell).trim_start();
        if !rest.trim_start_matches(['.', ',']).starts_with(|letter: char| letter.is_ascii_digit()) {
            return None;
        }
        let mantissa = rest.find(|letter: char| {
            !letter.is_ascii_digit() && !".,".contains(letter) && !THOUSANDS_SEPARATORS.contains(&letter)
        });
        let mantissa = rest[..mantissa.unwrap_or(rest.len())].trim_end_matches(THOUSANDS_SEPARATORS).len();
        let exponent =
            rest[mantissa..].strip_prefix(['e', 'E']).map(|after| after.strip_prefix(['+', '-']).unwrap_or(after));
        let after_exponent = exponent.filter(|digits| digits.starts_with(|letter: char| letter.is_ascii_digit()));
        let after = after_exponent
            .map_or(&rest[mantissa..], |digits| digits.trim_start_matches(|letter: char| letter.is_ascii_digit()));
        let suffix = match (prefix, after.trim()) {
            ("", "-") => "",
            ("", suffix) | (suffix, "" | "°") => suffix,
            _ => return None,
        };
        let is_negative = unsigned.is_some() || in_brackets.is_some() || after.trim() == "-";
        Some(Self { is_negative, digits: &rest[..rest.len() - after.len()], suffix })
    }

    pub fn clue(&self) -> Clue {
        let Some(last) = self.digits.rfind(['.', ',']) else { return Clue::None };
        let mark = if self.digits.as_bytes()[last] == b'.' { Decimal::Point } else { Decimal::Comma };
        let whole = &self.digits[..last];
        let fraction = &self.digits[last + 1..];
        let is_group = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
        if whole.contains(mark.mark()) {
            Clue::Is(mark.other())
        } else if fraction.len() == 3
            && (1..=3).contains(&whole.len())
            && is_group(fraction)
            && is_group(whole)
            && !whole.starts_with('0')
        {
            Clue::Ambiguous(mark)
        } else {
            Clue::Is(mark)
        }
    }

    pub fn ends_in_zero(&self) -> bool {
        self.digits.ends_with('0')
    }

    /// Returns the number in Rust's syntax, given its decimal mark. Returns `None` if its digits are not grouped as
    /// thousands are.
    pub fn plain(&self, decimal: Decimal) -> Option<String> {
        let (whole, rest) =
            self.digits.split_at(self.digits.find([decimal.mark(), 'e', 'E']).unwrap_or(self.digits.len()));
        let mut groups = whole.split(|letter: char| !letter.is_ascii_digit());
        let first = groups.next()?;
        // The Indian system has groups of two digits before the last group.
        let is_grouped = groups.next_back().is_none_or(|last| {
            (1..=3).contains(&first.len()) && last.len() == 3 && groups.all(|group| (2..=3).contains(&group.len()))
        });
        let mut plain = String::from(if self.is_negative { "-" } else { "" });
        plain.extend(whole.chars().filter(char::is_ascii_digit));
        plain.extend(rest.chars().map(|letter| if letter == decimal.mark() { '.' } else { letter }));
        is_grouped.then_some(plain)
    }

    /// Returns the value with the decimal mark that the number itself suggests, so `1,250` is 1.25.
    pub fn likely_value(&self) -> Option<f64> {
        let decimal = match self.clue() {
            Clue::None => Decimal::Point,
            Clue::Is(mark) | Clue::Ambiguous(mark) => mark,
        };
        self.plain(decimal)?.parse().ok()
    }
}

/// Returns whether a cell is a number in any style, followed by nothing but a unit or a hemisphere.
pub fn is_number(cell: &str) -> bool {
    let is_suffix = |suffix: &str| ["", "N", "S", "E", "W"].contains(&suffix) || super::units::is_unit(suffix);
    WrittenNumber::of(cell)
        .is_some_and(|written| is_suffix(written.suffix) && written.likely_value().is_some_and(f64::is_finite))
}

/// The evidence for a decimal mark in a column, or in a whole file.
#[derive(Clone, Copy, Default)]
pub struct Clues {
    /// How many numbers certainly have a decimal point.
    points: usize,
    /// How many numbers certainly have a decimal comma.
    commas: usize,
    /// The mark in the numbers that could be read either way.
    pub either: Option<Decimal>,
    /// Whether one of the ambiguous numbers ends in a zero, as `1.250` does. With `has_small_whole`, this shows that
    /// the mark separates thousands: a program that writes `800` for 800.000 would write `1.25` for 1.250.
    has_padded: bool,
    /// Whether there is a whole number from 1 to 999, which needs no thousands separator.
    pub has_small_whole: bool,
}

impl Clues {
    /// The number of certain clues after which no more cells are read.
    const ENOUGH: usize = 100;

    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut clues = Self::default();
        for cell in cells {
            let Some(written) = WrittenNumber::of(cell) else { continue };
            match written.clue() {
                Clue::None => clues.has_small_whole |= written.digits.len() <= 3 && written.digits != "0",
                _ if !is_number(cell) => {}
                Clue::Is(Decimal::Point) => clues.points += 1,
                Clue::Is(Decimal::Comma) => clues.commas += 1,
                Clue::Ambiguous(mark) => {
                    clues.either = Some(mark);
                    clues.has_padded |= written.ends_in_zero();
                }
            }
            if clues.points + clues.commas >= Self::ENOUGH {
                break;
            }
        }
        clues
    }

    pub fn merged(self, other: Self) -> Self {
        // `has_padded` and `has_small_whole` are evidence only if one column has both, so they are taken together from
        // one side, and not combined.
        let strongest = if self.either.is_none() || (other.has_padded && other.has_small_whole) { other } else { self };
        Self { points: self.points + other.points, commas: self.commas + other.commas, ..strongest }
    }

    pub fn is_empty(self) -> bool {
        self.points + self.commas == 0
    }

    /// Returns the decimal mark that the certain clues favour by ten to one. With no certain clue, it returns a mark
    /// only if the ambiguous numbers are shown to separate thousands.
    pub fn decimal(self) -> Option<Decimal> {
        if self.is_empty() {
            let separates_thousands = self.has_padded && self.has_small_whole;
            return if separates_thousands { self.either.map(Decimal::other) } else { None };
        }
        let by_count = [(Decimal::Point, self.points, self.commas), (Decimal::Comma, self.commas, self.points)];
        by_count.into_iter().find(|&(_, own, other)| own >= 10 * other).map(|(mark, ..)| mark)
    }
}
