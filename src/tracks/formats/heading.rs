//! Finds the separator of delimited text, and tells its names and units from its title and its rows.

use csv::{ReaderBuilder, StringRecord};

use super::point::Point;
use crate::tracks::columns::{Name, is_number, names_a_unit};
use crate::tracks::roles::is_known_name;
use crate::tracks::source::Header;

pub const SPACES: u8 = b' ';
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACES];
/// The last so many lines of the file's head judge a separator.
const LINES_TRIED: usize = 20;
/// A quoted name may run over this many lines.
const MOST_BREAKS: usize = 64;

pub struct Heading {
    pub header: Header,
    pub separator: u8,
    pub line_end: char,
    /// How many cells most rows have.
    pub width: usize,
    /// How many lines stand above the first row.
    pub lines: usize,
    pub point: Option<Point>,
}

pub fn find(head: &str) -> Option<Heading> {
    let line_end = if head.contains('\n') || !head.contains('\r') { '\n' } else { '\r' };
    let lines = Vec::from_iter(head.split_inclusive(line_end));
    let tried =
        lines.iter().rev().filter(|line| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with("# "));
    let tried = Vec::from_iter(tried.copied().take(LINES_TRIED));
    let (separator, width) = separator_of(&tried);
    let rows = Vec::from_iter(tried.iter().map(|line| split(line, separator)).filter(|cells| cells.len() == width));
    let shape = Shape { separator, width, values: rows.iter().map(values_in).max()? };

    let mut above = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let line_count = lines_in_record(&lines[index..], separator);
        let line = lines[index..index + line_count].concat();
        let is_row = shape.is_row(&line, !above.is_empty());
        if is_row && shape.is_title(&line, &above, &lines[index + line_count..]) {
            above.clear();
        } else if is_row {
            let mut header = names_and_units(&above, width);
            header.preamble = lines[..index].concat();
            header.separator = Some(separator);
            // R writes no name above its row names. A separator at the end of each row is no such case.
            let has_last_cell = rows.iter().any(|cells| cells.iter().next_back().is_some_and(|cell| !cell.is_empty()));
            if header.names.len() + 1 == width && has_last_cell {
                header.names.insert(0, String::new());
                header.units.insert(0, String::new());
                header.lacks_first_name = true;
            }
            let point = Point::find(&mut header, &rows);
            return Some(Heading { header, separator, line_end, width, lines: index, point });
        } else {
            above.extend(shape.as_names(&line));
        }
        index += line_count;
    }
    None
}

/// What the rows of a file are like.
struct Shape {
    separator: u8,
    width: usize,
    /// The most cells of a row that start as a number or a date does.
    values: usize,
}

impl Shape {
    fn is_row(&self, line: &str, has_names: bool) -> bool {
        let cells = split(without_comment_mark(line), self.separator);
        let values = values_in(&cells);
        let is_remark = is_marked(line) && values * 2 <= self.values;
        let is_units = !cells.iter().any(is_number) && cells.iter().filter(|cell| is_bare_unit(cell)).count() >= 2;
        let has_values = values * 2 > self.values || (values > 0 && has_names && cells.len() == self.width);
        has_values
            && !is_remark
            && !is_units
            && cells.len() >= 3
            && !is_comment(&split(line, self.separator), self.width)
    }

    /// Whether a line that looks like a row belongs to a summary above the table, going by the lines after it.
    fn is_title(&self, line: &str, above: &[Vec<String>], after: &[&str]) -> bool {
        let next = after.iter().find(|next| !next.trim().is_empty());
        let Some(next) = next.filter(|next| !is_marked(next) && !self.is_row(next, false)) else { return false };
        let is_header = |names: &Vec<String>| known_names(names) > 0;
        let is_too_wide = split(line, self.separator).iter().skip(self.width).any(|cell| !cell.is_empty());
        is_too_wide || (self.as_names(next).as_ref().is_some_and(is_header) && !above.iter().any(is_header))
    }

    /// The cells of a line that could be a header or a row of units.
    fn as_names(&self, line: &str) -> Option<Vec<String>> {
        let bare = without_comment_mark(line);
        let mut cells = split(bare, self.separator);
        // A header in a comment may have spaces where its rows have something else.
        if is_marked(line) && cells.len() < 3 {
            cells = split(bare, SPACES);
        }
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_full =
            filled * 2 > self.width || (filled > 1 && cells.len() == self.width) || cells.iter().any(is_bare_unit);
        let fits = match (is_marked(line), self.separator == SPACES) {
            (true, true) => cells.len() == self.width,
            (false, false) => cells.len() * 2 > self.width,
            _ => cells.len().abs_diff(self.width) <= 1,
        };
        let is_setting = bare.contains(": ") && (is_marked(line) || cells.len() != self.width);
        let on_one_line = |cell: &str| cell.replace("\r\n", " ").replace(['\r', '\n'], " ");
        (is_full && fits && !is_setting).then(|| cells.iter().map(on_one_line).collect())
    }
}

/// The header is the line with the most known names, or else the last. Units stand just below or above it.
fn names_and_units(lines: &[Vec<String>], width: usize) -> Header {
    let has_units = |line: &&Vec<String>| line.iter().any(|cell| names_a_unit(cell));
    let is_mostly_units = |line: &[String]| line.iter().filter(|cell| is_bare_unit(cell)).count() * 2 >= line.len();
    let is_full = |line: &[String]| line.iter().filter(|cell| !cell.is_empty()).count() * 2 > width;
    let candidates = (0..lines.len()).filter(|&index| is_full(&lines[index]));
    let Some(index) = candidates.max_by_key(|&index| (!is_mostly_units(&lines[index]), known_names(&lines[index])))
    else {
        return Header::default();
    };
    let mut names = lines[index].clone();
    let above = index.checked_sub(1).map(|above| &lines[above]).filter(|above| above.len() == names.len());
    let is_of_units = |line: &&Vec<String>| match line.iter().filter(|cell| is_bare_unit(cell)).count() {
        0 => false,
        1 => line.iter().filter(|cell| !cell.is_empty()).count() == 1,
        _ => true,
    };
    let units = lines.get(index + 1).filter(has_units).or(above.filter(is_of_units));
    // Names that repeat, as in `x, y, x, y`, belong to the groups in the line above.
    let repeats_x = names.iter().filter(|name| name.eq_ignore_ascii_case("x")).count() > 1;
    if let Some(groups) = above.filter(|_| repeats_x) {
        let mut group = "";
        for (name, own_group) in names.iter_mut().zip(groups) {
            group = if own_group.is_empty() { group } else { own_group };
            *name = format!("{group} {name}").trim().to_owned();
        }
    }
    name_pairs(&mut names);
    Header { names, units: units.cloned().unwrap_or_default(), ..Header::default() }
}

fn known_names(line: &[String]) -> usize {
    line.iter().filter(|name| is_known_name(&Name::new(name, ""))).count()
}

/// In a header that ends as `Player1,,Player2,,Ball,` does, each name stands over its object's x and y.
fn name_pairs(names: &mut [String]) {
    let is_pair = |pair: &&mut [String; 2]| !pair[0].is_empty() && pair[1].is_empty();
    let pairs = Vec::from_iter(names.as_rchunks_mut().1.iter_mut().rev().take_while(is_pair));
    if pairs.len() >= 3 {
        pairs.into_iter().for_each(|pair| *pair = ["x", "y"].map(|axis| format!("{} {axis}", pair[0])));
    }
}

fn is_bare_unit(cell: &str) -> bool {
    names_a_unit(cell) && names_a_unit(cell.split_whitespace().next().unwrap_or_default()) && !cell.contains('_')
}

/// How many lines a record takes, which is more than one where a quoted cell has a line break.
fn lines_in_record(lines: &[&str], separator: u8) -> usize {
    let opens_a_cell =
        lines[0].starts_with('"') || lines[0].as_bytes().windows(2).any(|pair| pair == [separator, b'"']);
    let mut quotes = 0;
    let closing = lines.iter().take(MOST_BREAKS).position(|line| {
        quotes += line.matches('"').count();
        quotes % 2 == 0
    });
    closing.filter(|_| opens_a_cell).map_or(1, |index| index + 1)
}

fn without_comment_mark(line: &str) -> &str {
    line.trim_start_matches(' ').trim_start_matches(['#', '%']).trim_start_matches("//")
}

fn is_marked(line: &str) -> bool {
    without_comment_mark(line).len() != line.trim_start_matches(' ').len()
}

/// A first cell that starts with `#` may also be a colour, or an id such as `#7`.
pub fn is_comment(cells: &StringRecord, width: usize) -> bool {
    let rest = cells.get(0).and_then(|first| first.strip_prefix('#'));
    rest.is_some_and(|rest| cells.len() != width || !rest.starts_with(char::is_alphanumeric))
}

pub fn dialect(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    builder
}

pub fn split_at_spaces<'a>(raw: &StringRecord, words: &'a mut StringRecord) -> &'a StringRecord {
    words.clear();
    words.extend(raw.iter().flat_map(|cell| cell.split('\t')).filter(|word| !word.trim().is_empty()));
    words
}

pub fn split(line: &str, separator: u8) -> StringRecord {
    let raw = dialect(separator).from_reader(line.trim_end_matches(['\r', '\n']).as_bytes()).records().next();
    let raw = raw.and_then(|raw| raw.ok()).unwrap_or_default();
    let mut cells = if separator == SPACES { split_at_spaces(&raw, &mut StringRecord::new()).clone() } else { raw };
    cells.trim();
    cells
}

/// How many cells are numbers, or start as a date does.
pub fn values_in(cells: &StringRecord) -> usize {
    let starts_with_digit = |cell: &str| {
        cell.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit()) && !cell.contains(": ")
    };
    cells.iter().filter(|cell| starts_with_digit(cell) || is_number(cell)).count()
}

/// The separator that makes the most numbers of some rows, and how many cells those mostly have.
fn separator_of(rows: &[&str]) -> (u8, usize) {
    let tried = SEPARATORS.into_iter().filter_map(|separator| {
        let cells = Vec::from_iter(rows.iter().map(|line| split(line, separator)));
        let share = |width: &usize| cells.iter().filter(|row| row.len() == *width).count();
        let width = cells.iter().map(StringRecord::len).max_by_key(|width| (share(width), *width))?;
        let numbers = cells.iter().flatten().filter(|cell| is_number(cell)).count();
        // Commas and spaces also stand inside numbers, where they cut more pieces than the real separator does.
        let is_plausible = separator != SPACES && numbers >= rows.len();
        (width >= 3).then_some(((is_plausible && separator != b',', is_plausible, numbers), (separator, width)))
    });
    tried.rev().max_by_key(|&(rank, _)| rank).map_or((b',', 0), |(_, found)| found)
}
