//! The keys that say how a table of timed positions is read and shown.

use std::fmt;
use std::path::PathBuf;

use glam::Vec3;
use serde::Deserialize;

use super::{
    AngleUnit, Axis, Decimal, Form, MapSource, Palette, RowTest, Several, Strays, TimeUnit, Unit, Up, Value, key_set,
};
use crate::limits::{MAGNITUDE, PATH_SECONDS};

key_set! {
    /// A table of timed positions. Columns that are not named are guessed.
    pub struct Tracks {
        /// The file to read: delimited text, Parquet, JSON, JSON Lines, GeoJSON or GPX, gzipped or not.
        file: PathBuf,
        /// The column or columns that say which object a row belongs to, or `"none"` for one object.
        id: Column,
        /// The column of times, which may hold seconds, epoch seconds to nanoseconds, dates, or frames.
        time: Column,
        /// A column of periods, such as the halves of a match. Time starts again in each, and they play one after
        /// another.
        period: Column,
        /// The column of x, which is east by default. A leading `-` negates a column, and a `*` reads a wide table.
        x: Column,
        /// The column of y, which is north by default.
        y: Column,
        /// The column of z, which is up by default. `"none"` keeps objects on the ground.
        z: Column,
        /// The column of degrees north, in WGS 84.
        latitude: Column,
        /// The column of degrees east, in WGS 84.
        longitude: Column,
        /// The column of heights. `"none"` keeps objects on the ground.
        altitude: Column,
        /// The four columns of a quaternion, in the order x, y, z, w.
        rotation: Vec<Column>,
        /// The column of angles clockwise from north. With neither this nor `rotation`, an object's +Z faces the way
        /// that it moves.
        heading: Column,
        /// A column of angles anticlockwise from +x, in place of `heading`.
        yaw: Column,
        /// The unit of `heading` or `yaw`. By default it comes from the header, or else from the way that objects
        /// travel.
        angle_unit: AngleUnit,
        /// The body axis of `rotation` that points ahead. By default it comes from the way that objects travel, or else
        /// is x.
        forward: Axis,
        /// The unit of a `time` that is a number. By default it comes from the header, or else from the numbers' size.
        time_unit: TimeUnit,
        /// The decimal mark, for a file whose numbers leave it open.
        decimal: Decimal,
        /// Says that `time` counts frames, this many a second.
        rate: f64 => 1e-6..=1e9,
        /// A strftime pattern for `time`.
        time_format: String,
        /// The table's axis that points up.
        up: Up = Up::Z,
        /// The unit of x, y and z. By default it comes from the header, or else is metres.
        unit: Unit,
        /// The unit of `altitude` or `z`. By default it comes from the header, or else is that of x and y.
        altitude_unit: Unit,
        /// Two numbers that x and y are multiplied by, as for a table in percent of a pitch.
        stretch: Vec<f64>,
        /// The latitude and longitude at the node. By default it is the middle of the data.
        origin: Vec<f64>,
        /// The longest gap between an object's rows that it stays visible through, in seconds. By default it is ten
        /// times the object's median step.
        max_gap: f64 => 0.0..=1e9,
        /// The longest step between rows that an object glides, in metres. A longer one is a jump, as at the edge of a
        /// world that wraps.
        max_step: f32 => 0.0..=MAGNITUDE,
        /// What becomes of lone rows that are impossibly far from their neighbours in place or time.
        strays: Strays = Strays::Skip,
        /// A test that a row must pass to be shown, such as `team=home` or `altitude>3000`, or a list of them.
        filter as "where": Several<RowTest>,
        /// Starts every object at time 0.
        align: bool = false,
        /// What sets each object's tint: a column, `"speed"` or `"none"`. By default it is the id.
        color_by: Column,
        /// A column whose value in an object's current row labels that object.
        label_by: Column,
        /// The numbers at the palette's two ends. By default they are the 2nd and the 98th percentile.
        color_range: Vec<f64>,
        /// The colours of `color_by`: a name such as `"turbo"`, or a list of colours.
        palette: Palette,
        /// A column or `"speed"`, or a list of them, to chart against time.
        plot: Several<Column>,
        /// The length of the trail behind each object, in seconds.
        trail: f32 => 0.0..=PATH_SECONDS,
        /// The width of each object, in metres. By default a marker keeps a size that suits the picture.
        size: f32 => 0.0..=MAGNITUDE,
        /// Shows the table's own time.
        clock: bool = false,
        /// Shows what the colours mean.
        legend: bool = false,
        /// The font file of the labels, the legend and the clock.
        font: PathBuf,
        /// Shows a gridded ground just under the data.
        ground: bool = false,
        /// Shows each object's whole way, as a faint line.
        routes: bool = false,
        /// Shows each object's three body axes, this many metres long.
        axes: f32 => 0.0..=MAGNITUDE,
        /// What lies on the ground, from bottom to top: templates of tiles, pictures and GeoJSON files.
        map: Several<MapSource>,
        /// The west, south, east and north of a picture in `map`, in degrees or in the table's own x and y.
        map_bounds: Vec<f64>,
        /// A line of text for the picture's corner, which says whose map it is.
        map_credit: String,
        /// A template of Terrarium tiles, whose heights the map lies on.
        relief: MapSource,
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
    /// Returns only the keys that decide the table that is played. The others say what is drawn with it.
    pub(crate) fn for_table(&self) -> Self {
        let Self { trail, size, clock, legend, font, ground, routes, axes, map, map_bounds, map_credit, .. } =
            Self::new();
        Self { trail, size, clock, legend, font, ground, routes, axes, map, map_bounds, map_credit, ..self.clone() }
    }

    /// Returns only the keys that decide which objects there are and how they move.
    pub(crate) fn for_motion(&self) -> Self {
        let Self { color_by, label_by, color_range, palette, plot, .. } = Self::new();
        Self { color_by, label_by, color_range, palette, plot, ..self.for_table() }
    }

    /// Returns only the keys that decide how the file is read.
    pub(crate) fn for_reading(&self) -> Self {
        let Self { filter, align, relief, .. } = Self::new();
        Self { filter, align, relief, ..self.for_motion() }
    }

    /// Returns only the keys that choose the objects' colours.
    pub(crate) fn for_colors(&self) -> Self {
        let Self { color_by, color_range, palette, .. } = self.clone();
        Self { color_by, color_range, palette, ..Self::new() }
    }

    /// Returns every source of the map, with that of the relief last.
    pub(crate) fn map_sources(&self) -> impl Iterator<Item = &MapSource> {
        self.map.items().iter().chain(self.relief.get())
    }
}

key_set! {
    /// A legend for numbers, as a bar of colours.
    pub struct ColorBar {
        /// What the numbers are, with their unit.
        title: String,
        /// The numbers at the bar's two ends.
        range: Vec<f64>,
        /// The bar's colours. By default they are viridis.
        palette: Palette,
    }
}

/// A table's column, by its name or by its number from 1. To name several columns, put commas between them.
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
