//! Finds the separator of delimited text, and tells its lines of names and units from its title and its rows.

use csv::{ReaderBuilder, StringRecord};

use super::point::Point;
use crate::tracks::columns::{Name, is_number, names_a_unit};
use crate::tracks::roles::is_known_name;
use crate::tracks::source::Header;

/// The separator that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', SPACES];
/// The number of lines on which each separator is tried. They are the last lines of the file's head that have a digit
/// and do not start with `# `.
const LINES_TRIED: usize = 20;
/// The most lines that a quoted name may run over.
const MOST_BREAKS: usize = 64;

/// The dialect of a delimited file, and what stands above its rows.
pub struct Heading {
    pub header: Header,
    pub separator: u8,
    pub line_end: char,
    /// The number of cells that most rows have.
    pub width: usize,
    /// The number of lines above the first row.
    pub lines: usize,
    /// The column that holds a whole position in one cell, if there is one.
    pub point: Option<Point>,
}

/// Analyses the start of a file. Returns `None` if no line of it looks like a row.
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
            // R writes no name above its row names. A row that only ends in a separator also has one cell more, but
            // that is empty.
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

/// The shape of a file's rows, against which other lines are compared.
struct Shape {
    separator: u8,
    width: usize,
    /// The most cells in a row that start like a number or a date.
    values: usize,
}

impl Shape {
    fn is_row(&self, line: &str, has_names: bool) -> bool {
        let cells = split(without_comment_prefix(line), self.separator);
        let values = values_in(&cells);
        let is_remark = has_comment_prefix(line) && values * 2 <= self.values;
        let is_units = !cells.iter().any(is_number) && cells.iter().filter(|cell| is_bare_unit(cell)).count() >= 2;
        let has_values = values * 2 > self.values || (values > 0 && has_names && cells.len() == self.width);
        has_values
            && !is_remark
            && !is_units
            && cells.len() >= 3
            && !is_comment(&split(line, self.separator), self.width)
    }

    /// Returns whether a line that looks like a row belongs to a summary above the table, judging by the lines after
    /// it.
    fn is_title(&self, line: &str, above: &[Vec<String>], after: &[&str]) -> bool {
        let next = after.iter().find(|next| !next.trim().is_empty());
        let Some(next) = next.filter(|next| !has_comment_prefix(next) && !self.is_row(next, false)) else {
            return false;
        };
        let is_header = |names: &Vec<String>| known_names(names) > 0;
        let is_too_wide = split(line, self.separator).iter().skip(self.width).any(|cell| !cell.is_empty());
        is_too_wide || (self.as_names(next).as_ref().is_some_and(is_header) && !above.iter().any(is_header))
    }

    /// Returns the cells of a line, if it could be a header or a row of units.
    fn as_names(&self, line: &str) -> Option<Vec<String>> {
        let bare = without_comment_prefix(line);
        let mut cells = split(bare, self.separator);
        // A header in a comment may be separated by spaces even if its rows are not.
        if has_comment_prefix(line) && cells.len() < 3 {
            cells = split(bare, SPACES);
        }
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_full =
            filled * 2 > self.width || (filled > 1 && cells.len() == self.width) || cells.iter().any(is_bare_unit);
        let fits = match (has_comment_prefix(line), self.separator == SPACES) {
            (true, true) => cells.len() == self.width,
            (false, false) => cells.len() * 2 > self.width,
            _ => cells.len().abs_diff(self.width) <= 1,
        };
        let is_setting = bare.contains(": ") && (has_comment_prefix(line) || cells.len() != self.width);
        let on_one_line = |cell: &str| cell.replace("\r\n", " ").replace(['\r', '\n'], " ");
        if is_full && fits && !is_setting { Some(cells.iter().map(on_one_line).collect()) } else { None }
    }
}

/// Builds the header from the lines above the rows. The names come from a line in which over half the cells are filled.
/// A line that is not mostly units is preferred, then the one with the most known names, and then the last. The units
/// come from the line just below it, or else just above it.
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
    if repeats_x && let Some(groups) = above {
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

/// Names the columns of a header that ends like `Player1,,Player2,,Ball,`, where each name stands over its object's x
/// and y.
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

/// Returns the number of lines in a record, which is more than one if a quoted cell has a line break.
fn lines_in_record(lines: &[&str], separator: u8) -> usize {
    let opens_a_cell =
        lines[0].starts_with('"') || lines[0].as_bytes().windows(2).any(|pair| pair == [separator, b'"']);
    let mut quotes = 0;
    let closing = lines.iter().take(MOST_BREAKS).position(|line| {
        quotes += line.matches('"').count();
        quotes % 2 == 0
    });
    match closing {
        Some(index) if opens_a_cell => index + 1,
        _ => 1,
    }
}

fn without_comment_prefix(line: &str) -> &str {
    line.trim_start_matches(' ').trim_start_matches(['#', '%']).trim_start_matches("//")
}

fn has_comment_prefix(line: &str) -> bool {
    without_comment_prefix(line).len() != line.trim_start_matches(' ').len()
}

/// Returns whether a line is a comment. A first cell that starts with `#` may instead be a colour, or an id such as
/// `#7`.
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

/// Counts the cells that are numbers, or that start like a date.
pub fn values_in(cells: &StringRecord) -> usize {
    let starts_with_digit = |cell: &str| {
        cell.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit()) && !cell.contains(": ")
    };
    cells.iter().filter(|cell| starts_with_digit(cell) || is_number(cell)).count()
}

/// Returns the separator that best splits some rows into three or more cells, and the number of cells that most rows
/// then have. If none does, it returns a comma and 0.
fn separator_of(rows: &[&str]) -> (u8, usize) {
    let tried = SEPARATORS.into_iter().filter_map(|separator| {
        let cells = Vec::from_iter(rows.iter().map(|line| split(line, separator)));
        let share = |width: &usize| cells.iter().filter(|row| row.len() == *width).count();
        let width = cells.iter().map(StringRecord::len).max_by_key(|width| (share(width), *width))?;
        let numbers = cells.iter().flatten().filter(|cell| is_number(cell)).count();
        // The separator that yields the most numbers wins, except that commas and spaces rank lower. They also occur
        // inside numbers, where they cut more pieces than the real separator does.
        let is_plausible = separator != SPACES && numbers >= rows.len();
        let rank = (is_plausible && separator != b',', is_plausible, numbers);
        (width >= 3).then_some((rank, (separator, width)))
    });
    tried.rev().max_by_key(|&(rank, _)| rank).map_or((b',', 0), |(_, found)| found)
}
