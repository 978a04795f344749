//! Errors for a misspelt name, which suggest the name that was probably meant.

use super::{Error, ErrorKind};
use crate::terminal::printable;

/// The most names that an error lists from a model.
const MOST_LISTED: usize = 12;

impl Error {
    /// Says that no `what` is called `name`, and suggests the nearest of the `known` names if any is close.
    pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Edit distance takes quadratic time, so both sides are kept short. Nobody mistypes a longer name.
        let shown: String = name.chars().take(80).collect();
        let typed = shown.to_lowercase();
        let candidates = known.into_iter().filter(|candidate| candidate.len() <= 256);
        let close = candidates.filter_map(|name| Some((edits_if_close(&typed, &name.to_lowercase())?, name)));
        let hint = match close.min() {
            Some((_, nearest)) => format!("; did you mean `{}`?", nearest.escape_debug()),
            None => String::new(),
        };
        Self::new(ErrorKind::UnknownName, format!("unknown {what} `{}`{hint}", shown.escape_debug()))
    }

    /// Says that a model has no `what` called `name`, suggests the nearest, and lists the first few that it has.
    pub(crate) fn not_in_model<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let first_few = Vec::from_iter(known.clone().take(MOST_LISTED));
        let listed = if first_few.is_empty() { "none".to_owned() } else { printable(first_few.join(", ")) };
        let more = if known.clone().count() > MOST_LISTED { ", …" } else { "" };
        let unknown = Self::unknown(what, name, known);
        Self::new(ErrorKind::UnknownName, format!("{unknown} (the model has {listed}{more})"))
    }
}

/// Returns the edit distance between two names, if they are close. Names are close when they differ by about one edit
/// for each five letters, or when one has at least three letters and is a prefix of the other.
fn edits_if_close(typed: &str, name: &str) -> Option<usize> {
    let lengths = [typed, name].map(|text| text.chars().count());
    let shorter = lengths[0].min(lengths[1]);
    let longer = lengths[0].max(lengths[1]);
    let is_prefix = shorter >= 3 && (name.starts_with(typed) || typed.starts_with(name));
    let allowed_edits = if longer < 3 { 0 } else { ((longer + 1) / 5).max(1) };
    if !is_prefix && longer - shorter > allowed_edits {
        return None;
    }
    let edits = strsim::osa_distance(typed, name);
    (is_prefix || edits <= allowed_edits).then_some(edits)
}
