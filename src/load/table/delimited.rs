//! Text with a row a line: finds its separator and its header, and reads it.

use std::io::Read;

use csv::{ReaderBuilder, StringRecord, Terminator};

use super::header::{is_unit, number};
use super::source::{Header, Record, Source, Visit};
use crate::{Error, Result};

const SPACES: u8 = b' ';
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACES];
/// Of the last in the file's head, which judge a separator.
const LINES_TRIED: usize = 20;

pub fn read(source: &Source<'_>, head: &str, whole: impl Read, visit: Visit<'_>) -> Result<()> {
    let line_end = if head.contains('\n') || !head.contains('\r') { '\n' } else { '\r' };
    let lines = Vec::from_iter(head.split_inclusive(line_end));
    let (separator, width) = separator_of(&lines);
    let (header, first_row) = header_of(&lines, separator, width).ok_or_else(|| {
        source.fault(0, "it is not a scene (.toml), a model (.gltf, .glb) or a table with rows of times and positions; a script takes --script")
    })?;
    let mut whole = std::io::BufReader::with_capacity(1 << 16, whole.chain(&b"\n"[..]));
    for _ in 0..first_row {
        std::io::BufRead::skip_until(&mut whole, line_end as u8).map_err(|error| source.fault(0, error))?;
    }
    let mut reader = dialect(separator).terminator(Terminator::Any(line_end as u8)).from_reader(whole);
    let (mut raw, mut words, mut count) = (StringRecord::new(), StringRecord::new(), 0);
    loop {
        let outcome = reader.read_record(&mut raw);
        count += 1;
        let line = first_row as u64 + if line_end == '\n' { reader.position().line() - 1 } else { count };
        match outcome {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) if error.is_io_error() => return Err(source.fault(line + 1, error)),
            Err(_) => return Err(source.fault(line, "the line is not UTF-8 text; save the file in the UTF-8 encoding")),
        }
        let cells = if separator == SPACES { split_at_spaces(&raw, &mut words) } else { &raw };
        let is_heading = || cells.iter().map(str::trim).eq(header.names.iter().map(String::as_str));
        if cells.iter().all(|cell| cell.trim().is_empty()) || is_comment(cells, width) || is_heading() {
            continue;
        }
        let most = width.max(header.names.len());
        if cells.iter().skip(most).any(|cell| !cell.trim().is_empty()) {
            let cause = format!(
                "the row has {} cells, and others have {most}; is a separator or a decimal comma unquoted?",
                cells.len()
            );
            return Err(Error::bad_value(cause).at(source.place(&header, line)));
        }
        if !visit(&Record { header: &header, cells, number: line })? {
            return Ok(());
        }
    }
}

fn dialect(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(1 << 16);
    builder
}

fn split_at_spaces<'a>(raw: &StringRecord, words: &'a mut StringRecord) -> &'a StringRecord {
    words.clear();
    words.extend(raw.iter().flat_map(|cell| cell.split('\t')).filter(|word| !word.trim().is_empty()));
    words
}

/// A first cell may also be a colour, or an id such as `#7`.
fn is_comment(cells: &StringRecord, width: usize) -> bool {
    let rest = cells.get(0).and_then(|first| first.strip_prefix('#'));
    rest.is_some_and(|rest| cells.len() != width || !rest.starts_with(char::is_alphanumeric))
}

fn split(line: &str, separator: u8) -> StringRecord {
    let raw = dialect(separator).from_reader(line.trim_end_matches(['\r', '\n']).as_bytes()).records().next();
    let raw = raw.and_then(|raw| raw.ok()).unwrap_or_default();
    let mut cells = if separator == SPACES { split_at_spaces(&raw, &mut StringRecord::new()).clone() } else { raw };
    cells.trim();
    cells
}

fn numbers_in(cells: &StringRecord) -> usize {
    cells.iter().filter(|cell| number(cell, true).is_some_and(f64::is_finite)).count()
}

/// The one that makes the most numbers of the rows, and how many cells those mostly have.
fn separator_of(lines: &[&str]) -> (u8, usize) {
    let rows = lines.iter().rev().filter(|line| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with("# "));
    let rows = Vec::from_iter(rows.take(LINES_TRIED));
    let tried = SEPARATORS.map(|separator| {
        let cells = Vec::from_iter(rows.iter().map(|line| split(line, separator)));
        let share = |width: &usize| cells.iter().filter(|row| row.len() == *width).count();
        let width = cells.iter().map(StringRecord::len).max_by_key(|width| (share(width), *width)).unwrap_or(0);
        // Commas inside numbers cut more pieces than the real separator does, but not more whole numbers at its edges.
        let is_real =
            width >= 3 && (separator != b',' || !rows.iter().all(|line| line.matches([';', '\t']).count() >= 2));
        (if is_real { cells.iter().map(numbers_in).sum() } else { 0 }, separator, width)
    });
    tried
        .into_iter()
        .rev()
        .max_by_key(|(numbers, ..)| *numbers)
        .map_or((b',', 0), |(_, separator, width)| (separator, width))
}

/// And the index of the first line that is a row.
fn header_of(lines: &[&str], separator: u8, width: usize) -> Option<(Header, usize)> {
    let values = |cells: &StringRecord| {
        cells
            .iter()
            .filter(|cell| cell.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit()))
            .count()
    };
    let usual = lines.iter().rev().take(LINES_TRIED).map(|line| values(&split(line, separator))).max()?;
    let mut header = Header { has_decimal_commas: true, ..Header::default() };
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let bare = line.trim_start().trim_start_matches(['#', '%']).trim_start_matches("//");
        let (is_remark, cells) = (
            bare.len() != line.trim_start().len() && values(&split(bare, separator)) * 2 <= usual,
            split(bare, separator),
        );
        let is_units = numbers_in(&cells) == 0
            && !header.names.is_empty()
            && cells.iter().filter(|cell| is_unit(cell)).count() >= 2;
        let is_row =
            values(&cells) * 2 > usual || (values(&cells) > 0 && !header.names.is_empty() && cells.len() == width);
        if is_row && !is_remark && !is_units && cells.len() >= 3 && !is_comment(&split(line, separator), width) {
            header.preamble = lines[..index].concat();
            return Some((header, index));
        }
        // A header in a comment may have spaces where its rows have something else.
        let cells = if is_remark && cells.len() < 3 { split(bare, SPACES) } else { cells };
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        if is_units {
            header.units = cells.iter().map(String::from).collect();
        } else if filled * 2 > width
            && (cells.len().abs_diff(width) <= usize::from(separator != SPACES) || (!is_remark && separator != SPACES))
            && !bare.contains(": ")
        {
            (header.names, header.units) = (cells.iter().map(String::from).collect(), Vec::new());
        }
    }
    None
}
