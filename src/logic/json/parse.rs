//! Reads JSON, and says in plain words what is wrong with it.

use serde::{Deserialize, de};

use crate::files::is_not_finite;
use crate::keys::in_plain_words;
use crate::{Error, ErrorKind, Result};

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|fault| {
        // Following the keys costs time, so it waits until there is a fault to find.
        let again = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        let path = again.as_ref().err().into_iter().flat_map(|again| again.path()).rev();
        path.fold(explain(text, &fault), |error, segment| match segment {
            serde_path_to_error::Segment::Seq { index } => error.in_key(index),
            serde_path_to_error::Segment::Map { key } => error.in_key(format_args!("{key:.80}")),
            _ => error,
        })
    })
}

fn explain(text: &str, fault: &serde_json::Error) -> Error {
    let message = fault.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if fault.is_eof() {
        return Error::new(ErrorKind::File, format!("the line is cut off ({cause}); a tick is one whole line of JSON"));
    }
    if !fault.is_syntax() {
        return Error::bad_value(format_args!("{:.400}", in_plain_words(cause)));
    }
    let (before, after) = text.split_at(text.floor_char_boundary(fault.column().saturating_sub(1)));
    let start = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
    let word = text[start..].split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    if is_not_finite(word) {
        return Error::bad_value(format!("{word} is not a finite number"));
    }
    // Good JSON is refused only for a number beyond `f64`, or for a list left partly unread.
    match serde_json::from_str::<de::IgnoredAny>(text) {
        Ok(_) if cause.starts_with("trailing") => Error::bad_value("the list has too many items"),
        Ok(_) if cause.starts_with("number") => Error::bad_value("too large to be a finite number"),
        _ => Error::new(ErrorKind::File, format!("not JSON: {cause}, at `{after:.20}`")),
    }
}
