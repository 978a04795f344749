//! A file that has been read, from which tables are shown with any filter, colours, labels and charts.

use std::sync::Arc;

use super::columns::Quantity;
use super::records::FileRecords;
use super::roles::Plan;
use super::rows::Space;
use crate::Result;
use crate::keys::{Choice, Column, Patch, Tracks, Unit};
use crate::scene::{SECOND, Table, Trajectory};

/// All rows of a file.
pub struct Reading {
    /// Every object, with no colour, label or chart.
    pub whole: Table,
    pub(super) records: Arc<FileRecords>,
    /// The columns of the id. A wide table has none.
    pub(super) id_columns: Vec<usize>,
    pub(super) time_columns: Vec<usize>,
    /// Each key of the position, such as `altitude`, with its column. A wide table has none.
    position_columns: Vec<(&'static str, usize)>,
    /// The unit that the heights were read in.
    height_unit: String,
    /// The unit that x and y were read in, unless they are stretched.
    level_unit: Option<String>,
}

/// What a key such as `color_by` stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Column(usize),
    /// The metres a second of the step after a row.
    Speed,
    Id,
}

impl Reading {
    pub(super) fn new(whole: Table, records: Arc<FileRecords>, plan: &Plan, keys: &Tracks) -> Self {
        let plain = plan.layouts.first().filter(|layout| layout.name.is_none());
        let mut position_columns = Vec::new();
        if let Some(position) = plain.map(|layout| &layout.position) {
            let names = if plan.space == Space::Degrees { ["longitude", "latitude"] } else { ["x", "y"] };
            position_columns.extend(names.into_iter().zip(position.across.map(|column| column.index)));
            position_columns.extend(position.up.iter().flat_map(|up| [("z", up.index), ("altitude", up.index)]));
        }
        let unit_of = |key: &str, given: &Patch<Unit>| {
            let guessed = whole.report.guesses.iter().find_map(|guess| guess.strip_prefix(key)?.strip_prefix('='));
            guessed.or(given.get().map(|unit| unit.word())).map(str::to_owned)
        };
        let level_unit = unit_of("unit", &keys.unit);
        Self {
            height_unit: unit_of("altitude_unit", &keys.altitude_unit).or(level_unit.clone()).unwrap_or("m".into()),
            level_unit: level_unit.filter(|_| keys.stretch.get().is_none()),
            id_columns: plain.map(|layout| layout.id.clone()).unwrap_or_default(),
            time_columns: plan.time.columns.clone(),
            position_columns,
            whole,
            records,
        }
    }

    /// Returns whether any table that was made from this reading is still in use.
    pub fn is_shown(&self) -> bool {
        // The reading holds its records twice: by itself, and in `whole`.
        Arc::strong_count(&self.records) > 2
    }

    /// Finds what a name stands for. A column of that name comes first. Otherwise `speed`, `id` and the keys of the
    /// position serve as names too.
    pub(super) fn field(&self, name: &Column) -> Result<Field> {
        let of_position = self.position_columns.iter().find(|(key, _)| name.is(key));
        match (self.records.sample.find(name), of_position) {
            (Ok(found), _) if self.id_columns == [found] => Ok(Field::Id),
            (Ok(found), _) | (_, Some(&(_, found))) => Ok(Field::Column(found)),
            _ if name.is("speed") => Ok(Field::Speed),
            _ if name.is("id") => Ok(Field::Id),
            (Err(error), None) => Err(error),
        }
    }

    /// Returns a field's name for a legend or a chart, with its unit if that is known and is not in the name.
    pub(super) fn title(&self, field: Field) -> String {
        let column = match field {
            Field::Column(column) => column,
            Field::Speed => return "speed, m/s".to_owned(),
            Field::Id => return Vec::from_iter(self.id_columns.iter().map(|&id| self.records.name(id))).join(", "),
        };
        let sample = &self.records.sample;
        let name = if sample.has_header() { self.records.name(column) } else { format!("column {}", column + 1) };
        let as_position = match self.position_columns.iter().find(|&&(_, own)| own == column) {
            Some(("z", _)) => Some(&self.height_unit),
            Some(("x" | "y", _)) => self.level_unit.as_ref(),
            _ => None,
        };
        let names_a_unit = sample.names[column].unit(Quantity::Length) != Ok(None);
        let unit = sample.header.units.get(column).filter(|unit| !unit.is_empty());
        match unit.or(as_position.filter(|_| !names_a_unit)) {
            Some(unit) => format!("{name}, {unit}"),
            None => name,
        }
    }

    /// Returns an object's speed at each row, which is that of the step after it. The last row, and a row before a jump
    /// or a gap, keep the speed of the step before. It is NaN where there has been no step.
    pub(super) fn speeds(&self, object: &Trajectory) -> Vec<f32> {
        let mut speed = f32::NAN;
        let speed_at = |row: usize| {
            if object.glides_to(row + 1) {
                let [from, to] = [object.rows[row], object.rows[row + 1]];
                let step = to.position - from.position;
                // An object with no heights of its own may have been laid on relief.
                let metres = if self.whole.has_heights { step.length() } else { step.with_y(0.0).length() };
                speed = metres / ((to.time - from.time) as f32 / SECOND as f32);
            }
            speed
        };
        (0..object.rows.len()).map(speed_at).collect()
    }
}
