//! Assigns a role to each column: as the keys say, or else as the names suggest and the first rows confirm.

mod chooser;
mod id;
mod names;
mod orientation;
mod position;
mod time;
mod unnamed;
mod wide;

use std::collections::HashSet;

use glam::{DMat3, DVec3};

use self::chooser::{Chooser, Selection};
use self::id::IdSearch;
pub use self::names::is_known_name;
pub use self::orientation::{Angle, Convention};
use self::position::{Coordinates, Position};
pub use self::time::Certainty;
use super::columns::{NumberColumn, Quantity, Sample, TimeColumn, Unreadable, hemisphere_sign, is_missing};
use super::report::Notes;
use super::rows::{RawRow, Space};
use super::source::{Cell, Source};
use crate::keys::{Tracks, Up};
use crate::terminal::quoted;
use crate::{Error, Result};

/// The most distinct values in a column that is guessed to be the period.
const MOST_PERIODS: usize = 32;

/// The plan for reading every row. Columns count from 0.
pub struct Plan {
    pub time: TimeColumn,
    pub time_certainty: Certainty,
    pub period: Option<Period>,
    /// The layout of each object in a row. Only a wide table has more than one.
    pub layouts: Vec<Layout>,
    pub space: Space,
    /// Whether the table's y is the height, so that its z points south.
    pub is_y_up: bool,
    /// The matrix from the frame of the table's quaternions to east, north and up.
    pub enu_from_frame: DMat3,
    pub angle: Option<Angle>,
}

/// The columns of one object in a row.
pub struct Layout {
    /// The text that the `*` of a wide table's keys matches for this object.
    pub name: Option<String>,
    pub id: Vec<usize>,
    /// Whether the `id` columns belong to this layout alone, so that the object's name need not include `name`.
    pub has_own_id: bool,
    pub position: Coordinates,
    pub quaternion: Option<[NumberColumn; 4]>,
    pub angle: Option<NumberColumn>,
}

/// The column that says which period a row is in. A period is a part of a log in which the clock starts again, such as
/// the half of a match.
pub struct Period {
    pub column: usize,
    /// The text by which a key would name the column, if it was guessed. It is `None` if a key gave it.
    pub guess: Option<String>,
}

impl Plan {
    pub fn new(source: &Source<'_>, sample: &Sample, keys: &Tracks, notes: &mut Notes) -> Result<Self> {
        let mut chooser = Chooser::new(sample, keys, notes);
        let (time, time_certainty) = chooser.time(source)?;
        chooser.take(&Selection::plain(time.columns.iter().copied()));
        let period = chooser.period()?;
        let is_guessing = [&keys.x, &keys.y, &keys.latitude, &keys.longitude].iter().all(|key| key.is_keep());
        let patterns = if is_guessing && !chooser.has_plain_position() { wide::propose(sample) } else { None };
        // With an id column, a row is one object. Its other position columns, such as a destination, are no objects.
        let has_id = keys.id.get().map_or(chooser.has_plain_id(), |id| !id.is("none") && !id.to_string().contains('*'));
        let wide = patterns.as_ref().filter(|patterns| patterns.id.is_some() || !has_id);

        let is_wide =
            wide.is_some() || keys.x.get().or(keys.longitude.get()).is_some_and(|x| x.to_string().contains('*'));
        let may_guess = !is_wide || keys.rotation.get().is_some();
        let quaternion = if may_guess {
            chooser.quaternion(time.columns[0]).map_err(|error| error.in_key("rotation"))?
        } else {
            None
        };
        let first_rotation_column = quaternion.iter().flatten().filter_map(Selection::first).min();
        let position = chooser.position(wide, first_rotation_column)?;
        if let (Some(patterns), None) = (&patterns, wide) {
            let axes = if patterns.is_geodetic { ["longitude", "latitude"] } else { ["x", "y"] };
            let [x, y] = [0, 1].map(|axis| quoted(format!("{}={}", axes[axis], patterns.across[axis])));
            chooser.notes.warn(format!(
                "each row has several positions, and only one is read; for all, give --track {x} --track {y}"
            ));
        }
        let angle = chooser.angle(position.is_geodetic, quaternion.is_none() && !is_wide)?;
        let is_y_up = keys.or_default().up() == Up::Y && !position.is_geodetic;
        let enu_from_table = if is_y_up { DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y) } else { DMat3::IDENTITY };
        let mut plan = Self {
            time,
            time_certainty,
            period,
            layouts: chooser.layouts(&position, quaternion.as_ref(), angle.as_ref())?,
            space: if position.is_geodetic { Space::Degrees } else { Space::Metres },
            is_y_up,
            enu_from_frame: enu_from_table * chooser.axes_from_frame(&position),
            angle,
        };
        let id = chooser.settle("id", &keys.id, |chooser| match (wide, sample.header.id) {
            (Some(patterns), _) => patterns.id.clone(),
            (None, Some(column)) => Some(chooser.spelt(column)),
            (None, None) if is_wide => None,
            (None, None) => Some(plan.guess_id(chooser)),
        })?;
        for layout in &mut plan.layouts {
            layout.id = id.of(layout.name.as_deref()).collect();
            layout.has_own_id = id.columns.iter().any(|(object, _)| object.is_some() && *object == layout.name);
        }
        Ok(plan)
    }

    /// Returns the value for the `id` key that best fits the sample, which is `none` for a table of one object.
    fn guess_id(&self, chooser: &Chooser<'_>) -> String {
        let sample = chooser.sample;
        let mut joined = String::new();
        let rows = (0..sample.rows()).filter_map(|row| {
            let cell = |column| Cell::Text(sample.cell(row, column));
            let time = self.time.read(self.time.cell(cell, &mut joined)).ok()??.time;
            let position = self.layouts[0].read_position(cell).ok()?;
            position.truncate().is_finite().then_some(RawRow { time, position, record_index: row as u32, extra: 0 })
        });
        let period = self.period.as_ref().map(|period| period.column);
        let columns = IdSearch::new(chooser, rows.collect(), period, self.space).best();
        if columns.is_empty() { "none".to_owned() } else { chooser.spelt_together(columns) }
    }

    /// Returns every column that the plan reads.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns = self.time.columns.clone();
        for Layout { id, position, quaternion, angle, .. } in &self.layouts {
            let numbers = position.across.iter().chain(&position.up).chain(quaternion.iter().flatten()).chain(angle);
            columns.extend(numbers.map(|number| number.index).chain(position.hemispheres.into_iter().flatten()));
            columns.extend(id);
        }
        columns.extend(self.period.as_ref().map(|period| period.column));
        columns
    }
}

impl Layout {
    /// Reads the position in the table's own axes, with NaN for an empty cell. The error includes the column at fault.
    #[inline]
    pub fn read_position<'a>(&self, cell: impl Fn(usize) -> Cell<'a>) -> Result<DVec3, (usize, Unreadable)> {
        let read = |column: &NumberColumn| column.read(cell(column.index)).map_err(|fault| (column.index, fault));
        let Coordinates { across: [x, y], hemispheres, up, .. } = &self.position;
        let mut position = DVec3::new(read(x)?, read(y)?, up.as_ref().map_or(Ok(0.0), read)?);
        for (axis, column) in hemispheres.iter().enumerate().filter_map(|(axis, column)| Some((axis, (*column)?))) {
            if let Cell::Text(letter) = cell(column)
                && !is_missing(letter)
                && position[axis] > 0.0
            {
                position[axis] *=
                    hemisphere_sign(letter).ok_or_else(|| (column, Unreadable::Not("N, S, E or W".to_owned())))?;
            }
        }
        Ok(position)
    }
}

impl Chooser<'_> {
    /// Chooses the column of periods. A guessed one has an effect only if its periods' times turn out to overlap.
    fn period(&mut self) -> Result<Option<Period>> {
        if self.keys.period.get().is_some() {
            return Ok(self
                .settle("period", &self.keys.period, |_| None)?
                .first()
                .map(|column| Period { column, guess: None }));
        }
        let is_few = |column| {
            let values = HashSet::<&str>::from_iter(self.sample.cells(column));
            let is_filled = (0..self.sample.rows()).all(|row| !is_missing(self.sample.cell(row, column)));
            values.len() <= MOST_PERIODS && is_filled && !self.sample.has_fractions(column)
        };
        let Some(column) = self.called(names::PERIOD, is_few) else { return Ok(None) };
        self.take(&Selection::plain([column]));
        Ok(Some(Period { column, guess: Some(self.spelt(column)) }))
    }

    /// Returns whether a free column is named like an id, and has several values that each occur twice or more on
    /// average.
    fn has_plain_id(&self) -> bool {
        let comes_again = |column| {
            let cells = self.sample.cells(column);
            let count = HashSet::<&str>::from_iter(cells.clone()).len();
            count > 1 && count * 2 <= cells.count()
        };
        let with_id = String::from_iter(names::OBJECT.split(' ').map(|word| format!(" {word} {word}id")));
        self.called(&format!("id{with_id}"), comes_again).is_some()
    }

    /// Returns a layout for each object that has both horizontal coordinates.
    fn layouts(
        &mut self,
        position: &Position,
        quaternion: Option<&[Selection; 4]>,
        angle: Option<&Angle>,
    ) -> Result<Vec<Layout>> {
        let mut layouts = Vec::new();
        for (name, _) in &position.axes[0].columns {
            let object = name.as_deref();
            let Some(coordinates) = self.coordinates(position, object)? else { continue };
            let parts = quaternion.and_then(|parts| {
                let [x, y, z, w] = parts.each_ref().map(|part| {
                    Some(self.number_column(part.of(object).next()?, Quantity::Plain, 1.0, part.is_negated))
                });
                Some([x?, y?, z?, w?])
            });
            let angle = angle.and_then(|angle| self.angle_column(angle, object));
            layouts.push(Layout {
                name: name.clone(),
                id: Vec::new(),
                has_own_id: false,
                position: coordinates,
                quaternion: parts,
                angle,
            });
        }
        let is_several = position.axes.iter().any(|axis| axis.of(None).count() > 1);
        if layouts.is_empty() || is_several {
            return Err(Error::bad_value(
                "each axis is one column, or a name whose `*` matches the same objects as the others' do",
            ));
        }
        Ok(layouts)
    }
}
