//! Chooses the columns of an object's rotation, which is a quaternion or one angle.

use glam::{DMat3, DQuat, DVec3};

use super::chooser::{Chooser, Selection};
use super::names::{DOUBTFUL_ANGLE, HEADING, NOT_ANGLE, QUATERNION, YAW};
use super::position::Position;
use crate::keys::AngleUnit;
use crate::tracks::columns::{NumberColumn, Quantity, is_among};
use crate::tracks::source::Cell;
use crate::{Error, Result};

/// The number of rows that decide whether four columns are a quaternion.
const ROWS_TRIED: usize = 200;

/// The zero and the direction of an angle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Convention {
    /// The angle runs clockwise from north.
    Heading,
    /// The angle runs anticlockwise from east.
    Yaw,
}

/// A column of angles. Its convention and unit may still have to be inferred from the direction of travel.
pub struct Angle {
    pub selection: Selection,
    /// The convention that the key, or else the column's name, implies.
    pub convention: Convention,
    /// The text by which a key would name the column, if it was guessed. It is `None` if a key gave it, which also
    /// fixes its convention.
    pub guess: Option<String>,
    /// The size of its unit in degrees, if anything states that.
    pub unit: Option<f64>,
    /// Whether the column could be something else, so that it is used only if it agrees with the direction of travel.
    pub needs_proof: bool,
}

impl Chooser<'_> {
    /// Chooses the columns of a quaternion, in the order x, y, z, w.
    pub fn quaternion(&mut self, time: usize) -> Result<Option<[Selection; 4]>> {
        let columns = match self.keys.rotation.get().map(Vec::as_slice) {
            Some([none]) if none.is("none") => return Ok(None),
            Some([x, y, z, w]) => [self.select(x)?, self.select(y)?, self.select(z)?, self.select(w)?],
            Some(_) => return Err(Error::bad_value("it needs four columns, in the order x, y, z, w")),
            None if !self.keys.heading.is_keep() || !self.keys.yaw.is_keep() => return Ok(None),
            None => {
                let Some(columns) = self.named_quaternion().or_else(|| self.unnamed_quaternion(time)) else {
                    return Ok(None);
                };
                self.notes.guess("rotation", &self.spelt_together(columns));
                columns.map(|column| Selection::plain([column]))
            }
        };
        columns.iter().for_each(|column| self.take(column));
        Ok(Some(columns))
    }

    fn named_quaternion(&self) -> Option<[usize; 4]> {
        let part = |axis: &str| {
            self.free().find(|&column| {
                let name = self.name(column);
                name.has(&format!("q{axis}")) || (name.has(axis) && name.has(QUATERNION))
            })
        };
        let [Some(x), Some(y), Some(z), Some(w)] = ["x", "y", "z", "w"].map(part) else { return None };
        Some([x, y, z, w])
    }

    /// Finds four adjacent columns whose values have unit length, in a file with no header or with names such as `q0`.
    fn unnamed_quaternion(&self, time: usize) -> Option<[usize; 4]> {
        let is_part = |column: usize| match self.name(column).words.first() {
            Some(word) => is_among(word.trim_end_matches(char::is_numeric), QUATERNION),
            None => !self.sample.has_header() && column >= time + 3,
        };
        let parts = Vec::from_iter(self.free().filter(|&column| is_part(column)));
        let mut fours = Vec::from_iter(parts.array_windows::<4>().copied().filter(|four| four[3] == four[0] + 3));
        // A time and three coordinates usually come first, so the four columns after those are tried first.
        fours.sort_by_key(|four| four[0] != time + 4);
        let [a, b, c, d] = fours.into_iter().find(|&four| {
            let lengths = Vec::from_iter(self.quaternions(four).map(DQuat::length));
            !lengths.is_empty()
                && 20 * lengths.iter().filter(|length| (**length - 1.0).abs() > 0.01).count() <= lengths.len()
        })?;
        let is_from_0 = self.name(a).words.iter().chain(&self.name(a).note).any(|word| word.ends_with('0'));
        let [usual, other] = if is_from_0 { [[b, c, d, a], [a, b, c, d]] } else { [[a, b, c, d], [b, c, d, a]] };
        // The scalar part is taken as first if the names count from 0, and otherwise as last. The other order is used
        // if the first would turn objects over and the other keeps them upright.
        let uprightness = |order| {
            let ups = Vec::from_iter(self.quaternions(order).map(|rotation| (rotation.normalize() * DVec3::Z).z));
            ups.iter().sum::<f64>() / ups.len() as f64
        };
        Some(if uprightness(usual) < 0.0 && uprightness(other) > 0.8 { other } else { usual })
    }

    /// Reads four columns of the first rows as quaternions. An unreadable cell makes one that is far from unit length.
    fn quaternions(&self, columns: [usize; 4]) -> impl Iterator<Item = DQuat> {
        let readers = columns.map(|column| self.sample.plain_column(column));
        let rows = (0..self.sample.rows().min(ROWS_TRIED)).map(move |row| {
            DQuat::from_array(
                readers.map(|reader| reader.read(Cell::Text(self.sample.cell(row, reader.index))).unwrap_or(9.0)),
            )
        });
        rows.filter(|rotation| !rotation.is_nan())
    }

    /// Chooses the column of a heading or a yaw. `may_guess` is false if the table has a quaternion or is wide.
    pub fn angle(&mut self, is_geodetic: bool, may_guess: bool) -> Result<Option<Angle>> {
        let given = [("heading", &self.keys.heading, Convention::Heading), ("yaw", &self.keys.yaw, Convention::Yaw)];
        let (selection, convention, guess) = match given.into_iter().find(|(_, key, _)| key.get().is_some()) {
            Some((key, given, convention)) => (self.settle(key, given, |_| None)?, convention, None),
            None if !may_guess => return Ok(None),
            None => {
                let Some((column, convention)) = self.guess_angle(is_geodetic) else {
                    return Ok(None);
                };
                (Selection::plain([column]), convention, Some(self.spelt(column)))
            }
        };
        let Some(column) = selection.first() else { return Ok(None) };
        self.take(&selection);
        let unit = match self.keys.angle_unit.get() {
            Some(unit) => Some(if *unit == AngleUnit::Rad { 1.0_f64.to_degrees() } else { 1.0 }),
            None => {
                self.stated_unit(column, Quantity::Angle, "give --track angle_unit=deg or --track angle_unit=rad")?
            }
        };
        // A logger with no compass writes zeros, so a guessed column of zeros must also agree with the direction of
        // travel.
        let is_unset = self.sample.numbers(column).all(|angle| angle == 0.0);
        let needs_proof = guess.is_some() && (is_unset || self.name(column).has(DOUBTFUL_ANGLE));
        Ok(Some(Angle { selection, convention, guess, unit, needs_proof }))
    }

    fn guess_angle(&self, is_geodetic: bool) -> Option<(usize, Convention)> {
        let is_angle = |column: usize| {
            let name = self.name(column);
            // A column named `track` is usually an id. It counts as an aircraft's track angle only if the table is in
            // degrees and the column has fractions.
            let is_aircrafts = || is_geodetic && self.sample.has_fractions(column);
            self.sample.is_numeric(column)
                && !name.has(NOT_ANGLE)
                && !name.has("id")
                && (!name.has("track") || is_aircrafts())
        };
        let is_sure = |column: usize| is_angle(column) && !self.name(column).has(DOUBTFUL_ANGLE);
        let heading = self.named(HEADING, is_sure).map(|column| (column, Convention::Heading));
        // An aircraft that logs latitude and longitude measures its yaw from north.
        let yaw_convention = if is_geodetic { Convention::Heading } else { Convention::Yaw };
        heading
            .or_else(|| Some((self.named(YAW, is_angle)?, yaw_convention)))
            .or_else(|| Some((self.named(HEADING, is_angle)?, Convention::Heading)))
    }

    pub fn angle_column(&mut self, angle: &Angle, object: Option<&str>) -> Option<NumberColumn> {
        let column = angle.selection.of(object).next()?;
        Some(self.number_column(column, Quantity::Angle, angle.unit.unwrap_or(1.0), angle.selection.is_negated))
    }

    /// Returns the matrix from a quaternion's frame to the table's x, y and z, after any negation.
    pub fn axes_from_frame(&self, position: &Position) -> DMat3 {
        let signs = DVec3::from(position.axes.each_ref().map(|axis| if axis.is_negated { -1.0 } else { 1.0 }));
        let x = position.axes[0].first();
        // In a north-east-down frame, north is the first axis.
        let is_ned = position.axes[2].is_negated && x.is_some_and(|x| self.name(x).has("east pe y"));
        let order = if is_ned { DMat3::from_cols(DVec3::Y, DVec3::X, DVec3::Z) } else { DMat3::IDENTITY };
        DMat3::from_diagonal(signs) * order
    }
}
