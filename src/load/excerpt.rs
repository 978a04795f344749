//! Shows where in a text file a fault lies.

use std::ops::Range;
use std::path::Path;

use codespan_reporting::files::{Files, SimpleFile};

use crate::Error;

/// Characters shown on each side of a fault.
const CONTEXT: usize = 80;

/// Adds `file:line:column` and the line itself, with the span underlined.
pub fn point_at(error: Error, path: &Path, text: &str, span: Range<usize>) -> Error {
    // An error at the very end belongs to the last line that has anything on it.
    let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let (before, after) = text.split_at(start);
    let Ok(place) = SimpleFile::new("", before).location((), start) else {
        return error.at(path.display());
    };
    let before = before.rsplit('\n').next().unwrap_or_default();
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let after = after.lines().next().unwrap_or_default();
    let after = &after[..after.floor_char_boundary(CONTEXT)];

    let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let marks = "^".repeat(after[..after.floor_char_boundary(span.len())].chars().count().max(1));
    let (line, column) = (place.line_number.to_string(), place.column_number);
    let gutter = " ".repeat(line.len());
    error
        .reworded(format!("{error}\n {line} | {before}{after}\n {gutter} | {indent}{marks}"))
        .at(format!("{}:{line}:{column}", path.display()))
}
