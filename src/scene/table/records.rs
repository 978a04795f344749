//! The cells of a table's file, which scripts and the inspector read.

use std::fmt;

use crate::Result;
use crate::weight::Weigh;

/// The value of one cell of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CellValue {
    /// The cell is empty, or holds a word such as `NA` that stands for no value.
    Empty,
    /// The cell is a number, in the file's own unit.
    Number(f64),
    /// The cell is anything else, such as a name, a date, or a whole number too long for a float.
    Text(String),
}

/// The records of a table's file, by their index. A row's `source` is such an index.
pub trait Records: fmt::Debug + Weigh + Send + Sync {
    /// Returns the name of each column. A column with none goes by its number.
    fn names(&self) -> Vec<String>;

    /// Returns a record's cells as they were written, or `None` if they are not in memory. It never waits.
    fn texts(&self, record: u32) -> Option<Vec<&str>>;

    /// Returns a record's cells. The first call may read the whole file again.
    fn cells(&self, record: u32) -> Result<Vec<CellValue>>;
}
