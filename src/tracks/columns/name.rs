//! Splits a column's name into words, and finds its unit.

use super::units::{Quantity, is_remark, is_unit};

/// A column's name, as lower-case words.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// The words before any bracket.
    pub words: Vec<String>,
    /// The words of the column's cell in a row of units, and the words in the name's brackets.
    pub note: Vec<String>,
}

/// Returns whether a word is in a space-separated list.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Returns the value of the first entry whose space-separated list includes the word.
pub fn look_up<T: Copy>(entries: &[(&str, T)], word: &str) -> Option<T> {
    entries.iter().find(|(list, _)| is_among(word, list)).map(|&(_, value)| value)
}

/// Splits a text into lower-case words. A degree sign and a percent sign each count as a word.
pub fn tokens(text: &str) -> Vec<String> {
    let spaced = text.to_lowercase().replace(['°', 'º'], " ° ").replace('%', " % ");
    let words = spaced.split(|letter: char| !letter.is_alphanumeric() && !"°%".contains(letter));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

impl Name {
    /// Parses a column's name. `unit` is the column's cell in a row of units, or is empty.
    pub fn new(name: &str, unit: &str) -> Self {
        let (name, bracketed) = name.split_once(['[', '(']).unwrap_or((name, ""));
        let mut spaced = String::new();
        for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
            // A change from lower case to upper case starts a word, as in `trackId`.
            if before.is_lowercase() && letter.is_uppercase() {
                spaced.push(' ');
            }
            spaced.push(letter);
        }
        let mut words = tokens(spaced.trim_start_matches('%'));
        let mut note = [tokens(unit), tokens(bracketed)].concat();
        // In `latitude N/S` the letters only say how the cells are signed.
        if let [_, .., first, second] = &words[..]
            && is_among(&format!("{first}{second}"), "ns ew")
        {
            words.truncate(words.len() - 2);
        }
        // In `position (x)` the axis is part of the name.
        words.extend(note.extract_if(.., |word| is_among(word, "x y z")));
        Self { words, note }
    }

    /// Returns the words before any unit, joined without spaces. A `d` is kept, since it may mean down and not days.
    pub fn joined(&self) -> String {
        let unit = self.words.iter().skip(1).position(|word| is_unit(word) && word != "d");
        self.words[..unit.map_or(self.words.len(), |index| index + 1)].concat()
    }

    /// Returns whether any of the name's words is in a space-separated list.
    pub fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(word, list))
    }

    /// Returns the size of the unit that the name states. Unless the quantity is `Plain`, it is an error if `note` has
    /// a factor before its unit, or if no unit is found and `note` has a word that `is_remark` rejects. The error is
    /// the text of `note`.
    pub fn unit(&self, quantity: Quantity) -> Result<Option<f64>, String> {
        // A name such as `seconds` is all unit.
        let own_words = if quantity == Quantity::Time && self.words.len() == 1 {
            &self.words[..]
        } else {
            self.words.get(1..).unwrap_or_default()
        };
        let noted = quantity.unit_among(&self.note);
        let has_factor = self.note.first().is_some_and(|word| word.starts_with(|letter: char| letter.is_ascii_digit()));
        let unit = noted.or(quantity.unit_among(own_words));
        let is_unknown =
            if unit.is_some() { noted.is_some() && has_factor } else { !self.note.iter().all(|word| is_remark(word)) };
        if is_unknown && quantity != Quantity::Plain { Err(self.note.join(" ")) } else { Ok(unit) }
    }
}
