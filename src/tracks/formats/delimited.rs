//! Reads delimited text, such as CSV, which has one row a line.

use std::io::{BufRead, BufReader, Read};

use csv::{StringRecord, Terminator};

use super::BUFFER_BYTES;
use super::heading::{self, Heading, SPACES, dialect, is_comment, split, split_at_spaces, values_in};
use super::unread::NOT_A_TABLE;
use crate::Result;
use crate::files::not_text;
use crate::limits::TABLE_ROW_BYTES;
use crate::tracks::source::{Record, Row, Source, Unvisited, Visit};

/// A sentinel that is appended to the file, followed by a line end. It joins the last row if the file has no final line
/// break, and the line end joins it too if a quote is left open.
const END: char = '\u{4}';
/// The most bytes that are read for one row. The parser reads a buffer ahead of the row that it is on.
const READ_LIMIT: u64 = TABLE_ROW_BYTES + BUFFER_BYTES as u64;

/// Visits each row. `head` is the start of the file, and `whole` is all of it.
pub fn read(source: &Source<'_>, head: &str, whole: impl Read, visit: Visit<'_>) -> Result<Unvisited> {
    let has_no_rows = head.trim().lines().count() <= 1;
    let heading = heading::find(head)
        .ok_or_else(|| source.fault(if has_no_rows { "the table has no rows" } else { NOT_A_TABLE }))?;
    let Heading { header, separator, line_end, width, lines, point } = &heading;
    let names = &header.names[..point.as_ref().map_or(header.names.len(), |point| point.file_columns)];
    let ending = String::from_iter([END, *line_end]);
    let mut whole = BufReader::with_capacity(BUFFER_BYTES, whole.chain(ending.as_bytes()));
    for _ in 0..*lines {
        whole.skip_until(*line_end as u8).map_err(|error| source.fault(error))?;
    }
    let mut reader = dialect(*separator)
        .terminator(Terminator::Any(*line_end as u8))
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(whole.take(READ_LIMIT));
    let mut raw = StringRecord::new();
    let mut words = StringRecord::new();
    let mut wider = StringRecord::new();
    let mut last_line = *lines as u64;
    loop {
        reader.get_mut().set_limit(READ_LIMIT);
        let outcome = reader.read_record(&mut raw);
        let next_line = last_line + 1;
        if reader.get_ref().limit() == 0 {
            let most = TABLE_ROW_BYTES >> 20;
            return Err(
                source.fault_at(next_line, format_args!("a row may have {most} MiB at most; is a quote left open?"))
            );
        }
        // The parser counts only line feeds.
        last_line = if *line_end == '\n' { *lines as u64 + reader.position().line() - 1 } else { next_line };
        match outcome {
            Ok(true) => {}
            Ok(false) => return Ok(Unvisited::default()),
            Err(error) if error.is_io_error() => return Err(source.fault_at(next_line, error)),
            Err(_) => return Err(source.fault_at(last_line, not_text("the line"))),
        }

        let mut line = last_line;
        if (last_line > next_line || *line_end != '\n') && raw.as_slice().contains(*line_end) {
            let breaks = raw.as_slice().matches(*line_end).count() as u64;
            let is_never_closed = raw.as_slice().ends_with(&ending);
            line = if *line_end == '\n' { last_line + u64::from(is_never_closed) - breaks } else { next_line };
            if let Some(opening) = open_quote(&raw, &heading, is_never_closed) {
                return Err(
                    source.fault_at(line + opening, "a quote opens here and is not closed; close it, or double it")
                );
            }
        }
        // A quote that opens on the last line has swallowed that line's end.
        if raw.as_slice().ends_with(&ending) {
            return Ok(Unvisited { cut_off: Some(line), ..Unvisited::default() });
        }
        let is_unterminated = raw.as_slice().ends_with(END);
        if is_unterminated {
            raw = raw.iter().map(|cell| cell.trim_end_matches([END, '\0', '\u{1a}'])).collect();
        }

        let cells = if *separator == SPACES { split_at_spaces(&raw, &mut words) } else { &raw };
        if is_no_row(cells, names, &heading) {
            continue;
        }
        let most = names.len().max(*width);
        if cells.iter().skip(most).any(|cell| !cell.trim().is_empty()) {
            let cause = format!("the row has {} cells, and others have {most}", cells.len());
            return Err(source.fault_at(line, format_args!("{cause}; is a separator or a decimal comma unquoted?")));
        }
        let cells = point.as_ref().map_or(cells, |point| point.append(cells, &mut wider));
        if !visit(&Record { is_unterminated, ..Record::new(header, Row::Texts(cells), line) })? {
            return Ok(Unvisited::default());
        }
    }
}

/// Returns whether a line is blank, a comment, or a repeat of the names or the units. Concatenated files repeat their
/// header, with its byte-order mark.
fn is_no_row(cells: &StringRecord, names: &[String], Heading { header, width, .. }: &Heading) -> bool {
    let repeats = |line: &[String]| {
        let line = line.iter().skip(header.lacks_first_name.into());
        cells.iter().map(|cell| cell.trim_start_matches('\u{feff}').trim()).eq(line)
    };
    let is_blank = cells.iter().all(|cell| cell.trim().is_empty());
    is_blank || is_comment(cells, *width) || repeats(names) || repeats(&header.units)
}

/// Finds a quoted cell that has swallowed the rows after it, and returns how many lines into the record it starts.
fn open_quote(record: &StringRecord, heading: &Heading, is_never_closed: bool) -> Option<u64> {
    let is_row = |line: &str| {
        let cells = split(line, heading.separator);
        cells.len() + 1 >= heading.width && values_in(&cells) >= 3
    };
    let mut lines_before = 0;
    for (index, cell) in record.iter().enumerate() {
        let breaks = cell.matches(heading.line_end).count();
        let runs_to_the_end = is_never_closed && index + 1 == record.len() && breaks > 1;
        if runs_to_the_end || cell.split(heading.line_end).skip(1).take(3).any(is_row) {
            return Some(lines_before);
        }
        lines_before += breaks as u64;
    }
    None
}
