//! One test of the `where` key, which a table's row must pass to be shown.

use std::cmp::Ordering;
use std::fmt;

use serde::Deserialize;

use super::{Form, Value};
use crate::{Error, Result};

/// A test of a table's rows, such as `team=home` or `altitude>3000`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct RowTest(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    /// Each spelling comes before any that it starts with.
    const SPELLINGS: [(&str, Self); 7] = [
        ("==", Self::Equal),
        ("!=", Self::NotEqual),
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("=", Self::Equal),
        ("<", Self::Less),
        (">", Self::Greater),
    ];

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Returns whether a cell passes, given how it compares with each of the test's values. `None` stands for a cell
    /// that cannot be compared with that value.
    pub fn passes(self, mut orderings: impl Iterator<Item = Option<Ordering>>) -> bool {
        let is_met = match self {
            Self::Equal | Self::NotEqual => Ordering::is_eq,
            Self::Less => Ordering::is_lt,
            Self::AtMost => Ordering::is_le,
            Self::Greater => Ordering::is_gt,
            Self::AtLeast => Ordering::is_ge,
        };
        orderings.any(|ordering| ordering.is_some_and(is_met)) != (self == Self::NotEqual)
    }
}

impl RowTest {
    /// Splits the test into its column, its operator and its value.
    pub(crate) fn parts(&self) -> Result<(&str, Operator, &str)> {
        let at_operator = |(start, _)| {
            let (column, rest) = self.0.split_at(start);
            let mut spellings = Operator::SPELLINGS.iter();
            spellings.find_map(|&(text, operator)| Some((column.trim(), operator, rest.strip_prefix(text)?.trim())))
        };
        self.0.char_indices().find_map(at_operator).filter(|(column, ..)| !column.is_empty()).ok_or_else(|| {
            let cause = format!("`{:.80}` is no test; write a column, one of = != < <= > >=, and a value", self.0);
            Error::bad_value(cause + ", and quote it if a shell would take < or > for itself")
        })
    }
}

impl From<&str> for RowTest {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Display for RowTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Value for RowTest {
    fn form() -> Form {
        Form::Text
    }

    fn check(&self) -> Result<()> {
        Error::check_count(self.0.len(), crate::limits::TEXT_BYTES, "bytes in a test")?;
        self.parts().map(drop)
    }
}
