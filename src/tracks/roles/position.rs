//! Chooses the columns of the position, and their units.

use super::chooser::{Chooser, Selection};
use super::names::{
    ALTITUDE, AXES, DOWN, HEMISPHERE, LATITUDE, LONGITUDE, NOT_POSITION, NOT_POSITION_LETTERS, is_landmark,
};
use super::wide::Patterns;
use crate::keys::{Choice, Patch, Unit};
use crate::tracks::columns::{NumberColumn, Quantity, hemisphere_sign, is_among};
use crate::{Error, Result};

/// The columns of every object's position.
pub struct Position {
    /// The columns of longitude, latitude and altitude, or of x, y and z. The last may be empty.
    pub axes: [Selection; 3],
    pub is_geodetic: bool,
}

impl Chooser<'_> {
    /// Returns whether a column has the bare name of a coordinate, with no object's name in it.
    pub fn has_plain_position(&self) -> bool {
        [LONGITUDE, AXES[0]].iter().any(|list| self.called(list, |_| true).is_some())
    }

    /// Chooses the columns of the position. `quaternion` is the first column of the rotation.
    pub fn position(&mut self, wide: Option<&Patterns>, quaternion: Option<usize>) -> Result<Position> {
        let keys = self.keys;
        let (guesses, is_geodetic) = match wide {
            Some(patterns) => (patterns.across.clone().map(Some), patterns.is_geodetic),
            None => self.guess_across(quaternion)?,
        };
        let [x_guess, y_guess] = guesses;
        let across = if is_geodetic {
            [
                self.settle("longitude", &keys.longitude, |_| x_guess)?,
                self.settle("latitude", &keys.latitude, |_| y_guess)?,
            ]
        } else {
            [self.settle("x", &keys.x, |_| x_guess)?, self.settle("y", &keys.y, |_| y_guess)?]
        };
        let [x, y] = across;
        let (Some(_), Some(y_column)) = (x.first(), y.first()) else {
            return Err(self.missing("the position", "--track x=COLUMN --track y=COLUMN, or latitude and longitude"));
        };
        let key = if keys.z.is_keep() && is_geodetic { "altitude" } else { "z" };
        let given = if keys.z.is_keep() { &keys.altitude } else { &keys.z };
        let up = self.settle(key, given, |chooser| match wide {
            Some(patterns) => patterns.up.clone(),
            None if y.columns[0].0.is_some() => None,
            None => chooser.guess_up(is_geodetic, y_column, quaternion),
        })?;
        Ok(Position { axes: [x, y, up], is_geodetic })
    }

    /// Finds the column of one coordinate, from a list of its names. As a last resort, a column with one of those names
    /// other than `up` is taken even if it has no numbers, so that its cells are reported as errors.
    fn coordinate(&self, list: &str) -> Option<usize> {
        let is_position = |column| {
            let name = self.name(column);
            !name.has(NOT_POSITION) && !name.has(NOT_POSITION_LETTERS) && !is_landmark(self.sample, column)
        };
        let has_digits = |column| {
            self.sample.cells(column).take(100).any(|cell| cell.contains(|letter: char| letter.is_ascii_digit()))
        };
        self.called(list, |column| has_digits(column) && !self.name(column).has(NOT_POSITION))
            .or_else(|| self.with_word(list, |column| is_position(column) && self.sample.is_numeric(column)))
            .or_else(|| {
                self.called(list, |column| !self.is_called(column, "up") && !self.name(column).has(NOT_POSITION))
            })
    }

    fn axis(&self, axis: usize) -> Option<usize> {
        let numbered = format!("position{0} pos{0} location{0} xyz{0}", axis + 1);
        self.coordinate(AXES[axis]).or_else(|| self.called(&numbered, |_| true))
    }

    /// Guesses the two horizontal columns. Returns the values for their keys, and whether they are in degrees.
    fn guess_across(&self, quaternion: Option<usize>) -> Result<([Option<String>; 2], bool)> {
        let Self { keys, sample, .. } = *self;
        let is_planar = keys.x.get().or(keys.y.get()).is_some();
        let degrees = [LONGITUDE, LATITUDE].map(|list| self.coordinate(list));
        if keys.latitude.get().or(keys.longitude.get()).is_some() || (!is_planar && degrees.iter().all(Option::is_some))
        {
            // A name such as `lon [°W]` counts in the opposite direction, so it is negated.
            let spelt = |column: usize| {
                let is_reversed = self.name(column).note.iter().any(|word| is_among(word, "w west s south"));
                format!("{}{}", if is_reversed { "-" } else { "" }, self.spelt(column))
            };
            return Ok((degrees.map(|column| column.map(spelt)), true));
        }
        let mut unnamed = self.unnamed_coordinates(quaternion);
        let mut axes = [0, 1].map(|axis| self.axis(axis).or_else(|| unnamed.next()));
        let may_be_degrees = |[longitude, latitude]: [Option<usize>; 2]| {
            let (Some(longitude), Some(latitude)) = (longitude, latitude) else { return false };
            !is_planar && keys.unit.is_keep() && self.are_degrees([longitude, latitude])
        };
        // With no header, either column could be the latitude. One whose values pass ±90° must be the longitude, and if
        // neither does, the user must say.
        let is_longitude_first = may_be_degrees(axes);
        let is_latitude_first = !sample.has_header() && may_be_degrees([axes[1], axes[0]]);
        if is_longitude_first && is_latitude_first {
            return Err(self.missing("the latitude", "--track latitude=COLUMN --track longitude=COLUMN, or x and y"));
        }
        if is_latitude_first {
            axes.reverse();
        }
        Ok((axes.map(|column| column.map(|column| self.spelt(column))), is_longitude_first || is_latitude_first))
    }

    /// Returns whether two columns look like longitude and latitude. They must be within ±180 and ±90. Unless the first
    /// states a unit of angle, they must also state no length, have over three decimals, and lie close together far
    /// from zero, which positions in metres rarely do.
    fn are_degrees(&self, columns: [usize; 2]) -> bool {
        // The outermost values are ignored, since a receiver with no fix writes zeros.
        let [x, y] = columns.map(|column| {
            let mut numbers = Vec::from_iter(self.sample.numbers(column).filter(|&number| number != 0.0));
            let margin = numbers.len() / 40;
            let ranks = [margin, numbers.len().saturating_sub(margin + 1)];
            ranks.map(
                |rank| if numbers.is_empty() { 0.0 } else { *numbers.select_nth_unstable_by(rank, f64::total_cmp).1 },
            )
        });
        let fits = x[0] >= -180.0 && x[1] <= 180.0 && y[0] >= -90.0 && y[1] <= 90.0;
        let extent = (x[1] - x[0]).max(y[1] - y[0]);
        let is_far = x[0].hypot(y[0]) > (15.0 * extent).max(5.0);
        let is_fine = || {
            self.sample.numbers(columns[0]).take(1000).any(|value| ((value * 1e3).round() - value * 1e3).abs() > 1e-6)
        };
        let has_unit = |quantity| self.sample.stated_unit(columns[0], quantity).is_ok_and(|unit| unit.is_some());
        fits && (has_unit(Quantity::Angle) || (!has_unit(Quantity::Length) && extent < 2.0 && is_far && is_fine()))
    }

    /// Guesses the column of the height, and returns the value for its key. A depth is negated.
    fn guess_up(&self, is_geodetic: bool, y_column: usize, quaternion: Option<usize>) -> Option<String> {
        if !self.sample.has_header() {
            if is_geodetic {
                return None;
            }
            return self.unnamed_height(y_column, quaternion).map(|column| self.spelt(column));
        }
        let up = if is_geodetic { self.coordinate(ALTITUDE) } else { self.axis(2) };
        // Beside x and y, `down` is a count in a football game. It is an axis only beside north and east.
        let is_north = is_geodetic || !self.name(y_column).has("y");
        let down = || {
            self.named(DOWN, |column| {
                self.sample.is_numeric(column)
                    && !self.name(column).has(NOT_POSITION)
                    && (is_north || self.is_called(column, "depth"))
            })
        };
        up.map(|column| self.spelt(column)).or_else(|| down().map(|column| format!("-{}", self.spelt(column))))
    }

    /// Returns the readers of one object's position, or `None` if the object lacks a horizontal axis.
    pub fn coordinates(&mut self, position: &Position, object: Option<&str>) -> Result<Option<Coordinates>> {
        let keys = self.keys;
        let [Some(x), Some(y), up] = position.axes.each_ref().map(|axis| axis.of(object).next()) else {
            return Ok(None);
        };
        let (quantity, units) = if position.is_geodetic {
            let [x, y] = [x, y].map(|column| {
                self.stated_unit(column, Quantity::Angle, "latitude and longitude are in degrees or radians")
            });
            (Quantity::Angle, [x?.unwrap_or(1.0), y?.unwrap_or(1.0)])
        } else {
            let [x, y] = [x, y].map(|column| self.length_unit(column, "unit", &keys.unit));
            let [x, y] = [x?, y?];
            (Quantity::Length, [x.or(y), y.or(x)].map(|unit| unit.unwrap_or(1.0)))
        };
        if !position.is_geodetic && keys.unit.is_keep() && units[0] == units[1] {
            self.guess_length_unit("unit", units[0]);
        }
        let stretch = match keys.stretch.get().map(Vec::as_slice) {
            None => [1.0; 2],
            Some(&[x, y]) if x > 0.0 && y > 0.0 && !position.is_geodetic => [x, y],
            Some(_) => return Err(Error::bad_value("`stretch` is two numbers above 0, for a table of x and y")),
        };
        let across = [(0, x), (1, y)].map(|(axis, column)| {
            self.number_column(column, quantity, units[axis] * stretch[axis], position.axes[axis].is_negated)
        });
        let hemispheres = [x, y].map(|column| self.hemisphere_beside(column));
        let hemispheres = if position.is_geodetic { hemispheres } else { [None; 2] };
        let mut coordinates = Coordinates { across, hemispheres, up: None, is_up_unit_assumed: false };
        let Some(up) = up else { return Ok(Some(coordinates)) };

        let shares_unit = keys.altitude_unit.is_keep() && !position.is_geodetic;
        let stated =
            self.length_unit(up, "altitude_unit", if shares_unit { &keys.unit } else { &keys.altitude_unit })?;
        let unit = stated.or(keys.unit.get().map(|unit| unit.metres())).or((!position.is_geodetic).then_some(units[0]));
        coordinates.is_up_unit_assumed = unit.is_none();
        if let Some(unit) =
            unit.filter(|&unit| keys.altitude_unit.is_keep() && (position.is_geodetic || unit != units[0]))
        {
            self.guess_length_unit("altitude_unit", unit);
        }
        coordinates.up =
            Some(self.number_column(up, Quantity::Length, unit.unwrap_or(1.0), position.axes[2].is_negated));
        Ok(Some(coordinates))
    }

    /// Returns the size in metres of the unit that a key gives, or else of the one that the column states.
    fn length_unit(&self, column: usize, key: &str, given: &Patch<Unit>) -> Result<Option<f64>> {
        match given.get() {
            Some(unit) => Ok(Some(unit.metres())),
            None => self.stated_unit(column, Quantity::Length, &format!("give --track {key}=UNIT")),
        }
    }

    fn guess_length_unit(&mut self, key: &str, metres: f64) {
        if let Some(unit) = Unit::VALUES.iter().find(|unit| unit.metres() == metres) {
            self.notes.guess(key, unit.word());
        }
    }

    /// Finds and takes the column of letters that gives a latitude or a longitude its sign.
    fn hemisphere_beside(&mut self, degrees: usize) -> Option<usize> {
        let is_latitude = self.name(degrees).has(LATITUDE);
        let letters = if is_latitude { ['n', 's', 'N', 'S'] } else { ['e', 'w', 'E', 'W'] };
        let has_letters = |column| {
            self.sample
                .cells(column)
                .take(1000)
                .all(|cell| cell.starts_with(letters) && hemisphere_sign(cell).is_some())
        };
        let is_named = |column| {
            let name = self.name(column);
            is_among(&name.words.concat(), "ns ew")
                || (name.has(HEMISPHERE) && (name.has(LATITUDE) || name.has(LONGITUDE) || name.has("hemisphere")))
        };
        let is_next = |column| column == degrees + 1 && !self.name(column).has("direction heading bearing wind side");
        let column = self.free().find(|&column| (is_next(column) || is_named(column)) && has_letters(column))?;
        self.take(&Selection::plain([column]));
        Some(column)
    }
}

/// The readers of one object's position.
pub struct Coordinates {
    /// The two horizontal coordinates.
    pub across: [NumberColumn; 2],
    /// The columns of letters that give the horizontal coordinates their signs.
    pub hemispheres: [Option<usize>; 2],
    pub up: Option<NumberColumn>,
    /// Whether the altitude is only assumed to be in metres.
    pub is_up_unit_assumed: bool,
}
