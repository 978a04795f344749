//! A time as the user writes it, for `--at` and the timeline's field.

use crate::keys::check_range;
use crate::scene::TableTimes;
use crate::{Error, Result, limits};

/// A time to start from.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// A world time, in seconds.
    Seconds(f64),
    /// A date or a time of day, which only a table's calendar can turn into a world time.
    Calendar(String),
}

impl Start {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        match text.parse() {
            Ok(seconds) => check_range(seconds, 0.0..=limits::SECONDS).map(|()| Self::Seconds(seconds)),
            Err(_) if text.contains(':') || text.matches('-').count() == 2 => Ok(Self::Calendar(text.to_owned())),
            Err(_) => Err(Error::bad_value("expected a number of seconds, or a table's own time such as 14:00")),
        }
    }

    /// Returns the world time, in seconds.
    pub fn seconds(&self, tables: Option<TableTimes>) -> Result<f64> {
        match (self, tables) {
            (Self::Seconds(seconds), _) => Ok(*seconds),
            (Self::Calendar(text), Some(tables)) => tables.calendar.find(text).map(|time| time.as_secs_f64()),
            (Self::Calendar(_), None) => Err(Error::bad_value("only a scene with a table has dates; give seconds")),
        }
    }
}
