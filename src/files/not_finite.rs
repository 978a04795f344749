//! `NaN` and `Infinity`, which JSON lacks and which programs write anyway.

pub fn is_not_finite(word: &str) -> bool {
    ["nan", "inf", "infinity"].iter().any(|spelling| word.eq_ignore_ascii_case(spelling))
}

/// The text with `stand_in` for each of them and its sign, wherever it is not inside a string.
pub fn replace_not_finite(text: &str, stand_in: &str) -> String {
    let (mut replaced, mut in_string, mut is_escaped) = (String::with_capacity(text.len()), false, false);
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphabetic()) {
        let (word, mark) = piece.split_at(piece.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(piece.len()));
        if is_not_finite(word) && !in_string {
            replaced.truncate(replaced.strip_suffix('-').unwrap_or(&replaced).len());
            replaced.extend([stand_in, mark]);
        } else {
            replaced.push_str(piece);
        }
        let escapes_mark = is_escaped && word.is_empty();
        in_string ^= mark == "\"" && !escapes_mark;
        is_escaped = mark == "\\" && !escapes_mark;
    }
    replaced
}
