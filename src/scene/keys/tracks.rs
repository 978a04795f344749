//! The keys that say how a table of timed positions is read and shown.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use super::{Form, Unit, Up, Value, table};
use crate::limits::{MAGNITUDE, PATH_SECONDS};

table! {
    /// A table of timed positions. Columns that are not named are guessed.
    pub struct Tracks {
        /// Delimited text, JSON, JSON Lines or GPX, gzipped or not.
        file: PathBuf,
        /// Which object a row is of; `"none"` for one object.
        id: Column,
        /// Seconds, epoch seconds to nanoseconds, dates, or frames.
        time: Column,
        /// East, by default.
        x: Column,
        /// North, by default.
        y: Column,
        /// Up, by default; `"none"` keeps it on the ground.
        z: Column,
        /// Degrees north, in WGS 84.
        latitude: Column,
        /// Degrees east.
        longitude: Column,
        /// Height; `"none"` keeps it on the ground.
        altitude: Column,
        /// The four columns of a quaternion, in the order x, y, z, w.
        rotation: Vec<Column>,
        /// Degrees clockwise from north. With neither this nor `rotation`, +Z faces the way it goes.
        heading: Column,
        /// `time` counts frames, this many a second.
        rate: f64 => 1e-6..=1e9,
        /// A strftime pattern for `time`.
        time_format: String,
        /// The table's axis that points up.
        up: Up = Up::Z,
        /// Of x, y and z; from the header, or else metres.
        unit: Unit,
        /// Of `altitude` or `z`; from the header, or else as the others.
        altitude_unit: Unit,
        /// The latitude and longitude at the node; the middle of the data by default.
        origin: Vec<f64>,
        /// Seconds. Over a longer gap an object is hidden. Ten times its median step by default.
        max_gap: f64 => 0.0..=1e9,
        /// A column, `"speed"` or `"none"`, which sets the tint; the id by default.
        color_by: Column,
        /// A column whose first value labels each object.
        label_by: Column,
        /// Seconds of trail behind each object.
        trail: f32 => 0.0..=PATH_SECONDS,
        /// Metres across each object.
        size: f32 => 0.0..=MAGNITUDE,
        /// Shows the table's own time.
        clock: bool = false,
        /// Shows what the colours mean.
        legend: bool = false,
    }
    either x or longitude;
    either y or latitude;
    either z or altitude;
    either rotation or heading;
}

/// A table's column, by its name or by its number from 1.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Column(pub(crate) ColumnKey);

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected a column's name or number")]
pub(crate) enum ColumnKey {
    Name(String),
    Number(u32),
}

impl Column {
    pub(crate) fn is(&self, word: &str) -> bool {
        matches!(&self.0, ColumnKey::Name(name) if name.eq_ignore_ascii_case(word))
    }
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self(ColumnKey::Name(name.to_owned()))
    }
}

impl From<u32> for Column {
    fn from(number: u32) -> Self {
        Self(ColumnKey::Number(number))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ColumnKey::Name(name) => name.fmt(f),
            ColumnKey::Number(number) => number.fmt(f),
        }
    }
}

impl Value for Column {
    fn form() -> Form {
        Form::Text.or(Form::Count)
    }
}

impl Unit {
    pub(crate) fn metres(self) -> f64 {
        match self {
            Self::M => 1.0,
            Self::Cm => 0.01,
            Self::Mm => 0.001,
            Self::Km => 1000.0,
            Self::Ft => 0.3048,
        }
    }
}
