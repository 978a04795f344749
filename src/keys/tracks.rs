//! The keys that say how a table of timed positions is read and shown.

use std::fmt;
use std::path::PathBuf;

use glam::Vec3;
use serde::Deserialize;

use super::{AngleUnit, Axis, Decimal, Form, Strays, TimeUnit, Unit, Up, Value, table};
use crate::limits::{MAGNITUDE, PATH_SECONDS};

table! {
    /// A table of timed positions. Columns that are not named are guessed.
    pub struct Tracks {
        /// Delimited text, Parquet, JSON, JSON Lines, GeoJSON or GPX, gzipped or not.
        file: PathBuf,
        /// Which object a row is of: one column or several, or `"none"` for one object.
        id: Column,
        /// Seconds, epoch seconds to nanoseconds, dates, or frames.
        time: Column,
        /// A column whose values play one after another, where time starts again in each.
        period: Column,
        /// East, by default. A leading `-` negates a column, and a `*` reads a wide table.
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
        /// In place of `heading`: an angle anticlockwise from +x.
        yaw: Column,
        /// Of `heading` or `yaw`; from the header, or else from the way that objects travel.
        angle_unit: AngleUnit,
        /// The body axis of `rotation` that points ahead; from the way that objects travel, or else x.
        forward: Axis,
        /// Of a `time` that is a number; from the header, or else from its size.
        time_unit: TimeUnit,
        /// The decimal mark, for a file whose numbers leave it open.
        decimal: Decimal,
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
        /// Metres. A longer step between rows is a jump and not a glide, as at the edge of a world that wraps.
        max_step: f32 => 0.0..=MAGNITUDE,
        /// What becomes of lone rows that are impossibly far from their neighbours in place or time.
        strays: Strays = Strays::Skip,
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
    either rotation or yaw;
    either heading or yaw;
    either rate or time_unit;
}

impl Tracks {
    /// Returns only the keys that decide what is read from the file. The others say how the objects are shown.
    pub(crate) fn for_reading(&self) -> Self {
        let Self { trail, size, clock, legend, .. } = Self::new();
        Self { trail, size, clock, legend, ..self.clone() }
    }

    /// Returns only the keys that decide which objects there are and how they move.
    pub(crate) fn for_motion(&self) -> Self {
        let Self { color_by, label_by, .. } = Self::new();
        Self { color_by, label_by, ..self.for_reading() }
    }
}

/// A table's column, by its name or by its number from 1. Several have commas between them.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Column(pub(crate) ColumnKey);

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "expected a column's name or number")]
pub(crate) enum ColumnKey {
    Name(String),
    Number(u32),
    Several(Vec<String>),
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
            ColumnKey::Several(names) => names.join(",").fmt(f),
        }
    }
}

impl Value for Column {
    fn form() -> Form {
        Form::Text.or(Form::Count).or(Form::Text.list())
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
            Self::Dm => 0.1,
            Self::Um => 1e-6,
            Self::In => 0.0254,
            Self::Yd => 0.9144,
            Self::Mi => 1609.344,
            Self::Nmi => 1852.0,
        }
    }
}

impl TimeUnit {
    pub(crate) fn nanos(self) -> i64 {
        match self {
            Self::D => 86_400_000_000_000,
            Self::H => 3_600_000_000_000,
            Self::Min => 60_000_000_000,
            Self::S => 1_000_000_000,
            Self::Ms => 1_000_000,
            Self::Us => 1000,
            Self::Ns => 1,
        }
    }
}

impl Axis {
    pub(crate) fn vector(self) -> Vec3 {
        match self {
            Self::X => Vec3::X,
            Self::Y => Vec3::Y,
            Self::Z => Vec3::Z,
            Self::NegativeX => Vec3::NEG_X,
            Self::NegativeY => Vec3::NEG_Y,
            Self::NegativeZ => Vec3::NEG_Z,
        }
    }
}
