//! What a column's name says.

use super::units::{Quantity, is_remark, is_unit};

/// A name in lower-case words.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// The words before any bracket.
    pub words: Vec<String>,
    /// The words of its cell in a row of units, and those in its brackets.
    pub note: Vec<String>,
}

/// `list` has a space between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Gives the value of the first entry whose list of spellings has the word.
pub fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(list, _)| is_among(word, list)).map(|&(_, value)| value)
}

/// The words of a text in lower case. A degree sign and a percent sign are words too.
pub fn tokens(text: &str) -> Vec<String> {
    let spaced = text.to_lowercase().replace(['°', 'º'], " ° ").replace('%', " % ");
    let words = spaced.split(|letter: char| !letter.is_alphanumeric() && !"°%".contains(letter));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

impl Name {
    /// `unit` is its cell in a row of units.
    pub fn new(name: &str, unit: &str) -> Self {
        let (name, bracketed) = name.split_once(['[', '(']).unwrap_or((name, ""));
        let mut spaced = String::new();
        for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
            spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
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

    /// The words before any unit, as one. A last `d` may be `down`, and stays.
    pub fn joined(&self) -> String {
        let unit = self.words.iter().skip(1).position(|word| is_unit(word) && word != "d");
        self.words[..unit.map_or(self.words.len(), |index| index + 1)].concat()
    }

    pub fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(word, list))
    }

    /// The size of the unit that it states. The error is a note that must be a unit, and is not known as one.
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
