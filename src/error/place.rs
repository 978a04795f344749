//! Where an error lies: in a file, or in something else that the user knows by name.

use std::fmt;
use std::path::{self, Path, PathBuf};

/// Where an error lies. `Error::at` takes a path for a file, and text for anything else.
#[derive(Clone, Debug)]
pub enum Place {
    /// A file, with the line and the column if they are known. Both count from 1.
    File { path: PathBuf, line: Option<u64>, column: Option<u64> },
    /// A record of a file that is not counted in lines. The `noun` says what is counted, such as "row".
    Record { path: PathBuf, noun: &'static str, number: u64 },
    /// Something that is not a file, such as a flag or a part of a glTF document.
    Named(String),
}

impl Place {
    /// Returns the place of a whole line of a file.
    pub fn of_line(path: impl Into<PathBuf>, line: u64) -> Self {
        Self::File { path: path.into(), line: Some(line), column: None }
    }

    /// Returns the place of one character of a file.
    pub fn of_column(path: impl Into<PathBuf>, line: u64, column: u64) -> Self {
        Self::File { path: path.into(), line: Some(line), column: Some(column) }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } | Self::Record { path, .. } => Some(path),
            Self::Named(_) => None,
        }
    }

    pub fn line(&self) -> Option<u64> {
        match self {
            Self::File { line, .. } => *line,
            Self::Record { .. } | Self::Named(_) => None,
        }
    }

    pub fn column(&self) -> Option<u64> {
        match self {
            Self::File { column, .. } => *column,
            Self::Record { .. } | Self::Named(_) => None,
        }
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Self {
        Self::File { path: path.to_owned(), line: None, column: None }
    }
}

impl From<path::Display<'_>> for Place {
    fn from(path: path::Display<'_>) -> Self {
        Self::from(Path::new(&path.to_string()))
    }
}

impl From<String> for Place {
    fn from(name: String) -> Self {
        Self::Named(name)
    }
}

impl From<&String> for Place {
    fn from(name: &String) -> Self {
        Self::Named(name.clone())
    }
}

impl From<&str> for Place {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

impl From<fmt::Arguments<'_>> for Place {
    fn from(name: fmt::Arguments<'_>) -> Self {
        Self::Named(name.to_string())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Record { path, noun, number } => write!(f, "{}: {noun} {number}", path.display()),
            Self::File { path, line, column } => {
                write!(f, "{}", path.display())?;
                line.iter().chain(column).try_for_each(|number| write!(f, ":{number}"))
            }
        }
    }
}
