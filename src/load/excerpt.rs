//! Shows where in a text file an error lies.

use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{self, Files, SimpleFile};
use codespan_reporting::term::{self, Chars, Config};

use crate::Error;
use crate::error::Place;
use crate::terminal::without_secrets;

/// The most bytes of a line that are shown on each side of where the error starts.
const CONTEXT: usize = 80;
/// The lines that `codespan-reporting` prints above the source: the severity, the location and a margin.
const HEADER_LINES: usize = 3;

/// Adds `file:line:column` to an error, and the line itself with the span underlined.
pub fn point_at(error: Error, path: &Path, text: &str, span: Range<usize>) -> Error {
    // An error at the very end belongs to the last line that has anything on it.
    let start = text.floor_char_boundary(span.start.min(text.trim_end().len()));
    let Ok(location) = SimpleFile::new("", &text[..start]).location((), start) else {
        return error.at(path.display());
    };
    let excerpt = excerpt(text, start, span.len(), location.line_number).unwrap_or_default();
    error.with_note(excerpt).at(Place::of_column(path, location.line_number as u64, location.column_number as u64))
}

/// Returns the line that holds the byte `start` and its underline.
fn excerpt(text: &str, start: usize, length: usize, line_number: usize) -> Result<String, files::Error> {
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    // A key is hidden before the line is clipped, which could cut off the start of its URL.
    let text = without_secrets(text[line_start..].split('\n').next().unwrap_or_default());
    let start = start - line_start;
    // The line is clipped, since a generated scene may be one line of many megabytes.
    let before = &text[..start];
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let after = text[start..].lines().next().unwrap_or_default();
    let after = &after[..after.floor_char_boundary(CONTEXT)];
    let (culprit, rest) = after.split_at(after.ceil_char_boundary(length.max(1)));
    let culprit = with_visible_start(culprit);
    let line = Line { number: line_number, text: &format!("{before}{culprit}{rest}") };

    let underlined = before.len()..before.len() + culprit.len();
    let diagnostic = Diagnostic::error().with_label(Label::primary((), underlined));
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    let report = term::emit_into_string(&config, &line, &diagnostic)?;
    let lines = report.trim_end().lines().skip(HEADER_LINES).map(|line| format!(" {line}"));
    Ok(Vec::from_iter(lines).join("\n"))
}

/// Escapes a text's first character if it is invisible, such as a byte-order mark, so that it can be underlined.
fn with_visible_start(text: &str) -> String {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) if !first.is_ascii_graphic() => format!("{}{}", first.escape_debug(), characters.as_str()),
        _ => text.to_owned(),
    }
}

/// One line of a file, which `codespan-reporting` reads as a whole file that starts at this line number.
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl<'a> Files<'a> for Line<'a> {
    type FileId = ();
    type Name = &'static str;
    type Source = &'a str;

    fn name(&self, (): ()) -> Result<&'static str, files::Error> {
        Ok("")
    }

    fn source(&self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.text)
    }

    fn line_index(&self, (): (), _byte: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&self, (): (), _index: usize) -> Result<usize, files::Error> {
        Ok(self.number)
    }

    fn line_range(&self, (): (), _index: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.text.len())
    }
}
