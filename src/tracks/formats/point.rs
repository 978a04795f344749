//! Splits a position that is written in one cell into two new columns, which follow the file's own.

use csv::StringRecord;

use crate::tracks::columns::Name;
use crate::tracks::source::Header;

/// A column whose cells each hold two coordinates.
pub struct Point {
    column: usize,
    /// The number of columns that the file itself has.
    pub file_columns: usize,
}

impl Point {
    /// Looks for a column of `POINT (x y)`, or of a flight log's `latitude,longitude`, unless the header already names
    /// an x or a latitude. If it finds one, it adds the names of the two new columns to the header.
    pub fn find(header: &mut Header, rows: &[StringRecord]) -> Option<Self> {
        let has_word = |name: &String, list: &str| Name::new(name, "").has(list);
        let has_altitude = header.names.iter().any(|name| has_word(name, "altitude"));
        if header.names.iter().any(|name| has_word(name, "x lat latitude")) {
            return None;
        }
        let (column, axes) = header.names.iter().enumerate().find_map(|(column, name)| {
            let cell = rows.iter().filter_map(|row| row.get(column)).find(|cell| !cell.is_empty())?;
            let is_fine = |number: &str| number.split_once('.').is_some_and(|(_, fraction)| fraction.len() >= 4);
            let is_degrees = has_altitude && has_word(name, "position") && halves(cell).into_iter().all(is_fine);
            let axes = if cell.starts_with("POINT") { ["x", "y"] } else { ["latitude", "longitude"] };
            (cell.starts_with("POINT") || is_degrees).then_some((column, axes))
        })?;
        let point = Self { column, file_columns: header.names.len() };
        header.names.extend(axes.map(String::from));
        Some(point)
    }

    /// Copies a row to `wider`, with its two coordinates at the end.
    pub fn append<'a>(&self, row: &StringRecord, wider: &'a mut StringRecord) -> &'a StringRecord {
        wider.clear();
        wider.extend((0..self.file_columns).map(|column| row.get(column).unwrap_or_default()));
        wider.extend(halves(row.get(self.column).unwrap_or_default()));
        wider
    }
}

/// Splits a cell into its two coordinates. A cell that is not a pair is kept whole, so that it is reported as not being
/// a number.
fn halves(cell: &str) -> [&str; 2] {
    let pair = cell.trim_start_matches("POINT").trim_matches([' ', '(', ')']).trim_start_matches("EMPTY");
    pair.split_once([',', ' ']).unwrap_or((pair, pair)).into()
}
