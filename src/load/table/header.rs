//! What a column's name says, and what counts as a number or as nothing.

use crate::scene::keys::Unit;
use crate::scene::{Nanos, SECOND};

const LENGTHS: [(&str, Unit); 5] = [
    ("m meter meters metre metres", Unit::M),
    ("cm", Unit::Cm),
    ("mm", Unit::Mm),
    ("km", Unit::Km),
    ("ft feet foot", Unit::Ft),
];
const TIMES: [(&str, Nanos); 6] = [
    ("s sec secs seconds", SECOND),
    ("ms msec millis milliseconds", 1_000_000),
    ("us µs usec micros microseconds", 1000),
    ("ns nsec nanos nanoseconds", 1),
    ("min minutes", 60 * SECOND),
    ("h hr hours", 3600 * SECOND),
];
const DEGREES: &str = "deg degree degrees ° degrees_north degrees_east";
const RADIANS: &str = "rad radians";

/// A name in lower-case words, apart from the unit that it ends in.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub words: Vec<String>,
    pub unit: String,
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn bare_unit(text: &str) -> String {
    text.trim_matches(|c: char| c.is_whitespace() || "[]()".contains(c)).to_lowercase()
}

pub fn is_unit(text: &str) -> bool {
    let lists = LENGTHS.map(|(list, _)| list).into_iter().chain(TIMES.map(|(list, _)| list)).chain([DEGREES, RADIANS]);
    let unit = bare_unit(text);
    lists.into_iter().any(|list| is_among(&unit, list))
}

impl Name {
    /// `unit` is its cell in a row of units.
    pub fn new(name: &str, unit: &str) -> Self {
        let (name, bracketed) = name.split_once(['[', '(']).unwrap_or((name, ""));
        let mut spaced = String::new();
        for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
            spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
            spaced.extend(letter.to_lowercase());
        }
        let mut words = Vec::from_iter(
            spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from),
        );
        let has_several = words.len() > 1;
        let last = words.pop_if(|last| has_several && is_unit(last)).unwrap_or_default();
        let unit = [unit, bracketed, &last].into_iter().map(bare_unit).find(|unit| !unit.is_empty());
        Self { words, unit: unit.unwrap_or_default() }
    }

    pub fn joined(&self) -> String {
        self.words.concat()
    }

    pub fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(word, list))
    }

    pub fn length_unit(&self) -> Option<Unit> {
        LENGTHS.into_iter().find(|(list, _)| is_among(&self.unit, list)).map(|(_, unit)| unit)
    }

    pub fn time_unit(&self) -> Option<Nanos> {
        let unit = if self.unit.is_empty() { self.joined() } else { self.unit.clone() };
        TIMES.into_iter().find(|(list, _)| is_among(&unit, list)).map(|(_, nanos)| nanos)
    }

    pub fn is_in_degrees(&self) -> bool {
        is_among(&self.unit, DEGREES)
    }

    pub fn is_in_radians(&self) -> bool {
        is_among(&self.unit, RADIANS)
    }
}

pub fn is_missing(cell: &str) -> bool {
    cell.is_empty()
        || (cell.len() <= 4
            && ["nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "\\n"]
                .iter()
                .any(|word| cell.eq_ignore_ascii_case(word)))
}

pub fn number(cell: &str, has_decimal_commas: bool) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        Some(cell).filter(|cell| has_decimal_commas && cell.contains(','))?.replacen(',', ".", 1).parse().ok()
    })
}
