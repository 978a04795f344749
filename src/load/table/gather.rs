//! Reads every row, and deals them out to their objects.

use std::collections::HashMap;

use glam::{DVec3, Quat};
use jiff::tz::Offset;

use super::columns::{ColorBy, Plan, time_cell};
use super::header::{is_missing, number};
use super::source::{Record, Source};
use crate::limits::{MAGNITUDE, NAME_BYTES, TABLE_OBJECTS, TABLE_ROWS};
use crate::scene::{Cells, Nanos};
use crate::{Error, Result};

/// As the file has it, but in metres. A missing height is NaN.
#[derive(Clone, Copy)]
pub struct RawRow {
    pub time: Nanos,
    pub across: [f64; 2],
    pub up: f64,
    pub source: u32,
    /// Its cell in the column of colours.
    pub value: ColorCell,
}

/// A number, or else one of the texts, which is a NaN with its index inside.
#[derive(Clone, Copy, PartialEq)]
pub struct ColorCell(u32);

impl ColorCell {
    const TEXTS: u32 = 0x7fc0_0000;
    const MOST_TEXTS: usize = 1 << 22;
    const MISSING: Self = Self(u32::MAX);

    pub fn of(number: f64) -> Self {
        if (number as f32).is_finite() { Self((number as f32).to_bits()) } else { Self::MISSING }
    }

    pub fn number(self) -> Option<f32> {
        Some(f32::from_bits(self.0)).filter(|number| number.is_finite())
    }

    pub fn text(self) -> Option<usize> {
        self.0.checked_sub(Self::TEXTS).map(|index| index as usize).filter(|&index| index < Self::MOST_TEXTS)
    }
}

#[derive(Default)]
pub struct Object {
    pub id: String,
    pub rows: Vec<RawRow>,
    /// That of its earliest row with one.
    pub label: Option<(Nanos, String)>,
}

#[derive(Default)]
pub struct Gathered {
    pub objects: Vec<Object>,
    /// By `source`, in the file's own axes, if it has them. A missing one is NaN.
    pub rotations: Vec<Quat>,
    pub headings: Vec<f32>,
    pub texts: HashMap<String, u32>,
    /// The earliest row's time and offset.
    pub earliest: Option<(Nanos, Option<Offset>)>,
    pub cells: Cells,
    /// How many rows had no position or no time, and the number of the first.
    pub skipped: Option<(u64, u64)>,
    /// The number of the first row at latitude and longitude 0, and whether any other is within a degree of there.
    at_zero: (Option<u64>, bool),
    rows: usize,
    indices: HashMap<String, usize>,
    /// The last row's object.
    current: usize,
}

pub fn all(source: &Source<'_>, plan: &Plan) -> Result<Gathered> {
    let (mut gathered, mut joined) = (Gathered::default(), String::new());
    source.read(&mut |record| gathered.add(record, plan, &mut joined).map(|()| true))?;
    gathered.cells.names = plan.header.names.clone();
    Ok(gathered)
}

impl Record<'_> {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    fn fault(&self, column: usize, cell: &str, expected: &str) -> Error {
        let name = self.header.names.get(column).map(|name| format!(" ({name:.80})")).unwrap_or_default();
        Error::bad_value(format!("column {}{name}: `{cell:.80}` is not {expected}", column + 1))
    }

    /// NaN if the cell is empty.
    fn number(&self, column: usize, largest: f64) -> Result<f64> {
        let cell = self.cell(column);
        match number(cell, self.header.has_decimal_commas) {
            Some(number) if number.abs() <= largest => Ok(number),
            _ if is_missing(cell) => Ok(f64::NAN),
            Some(_) => Err(self.fault(column, cell, &format!("within ±{largest}"))),
            None => Err(self.fault(column, cell, "a number")),
        }
    }
}

impl Gathered {
    /// The number of a row that a receiver with no fix probably wrote.
    pub fn stray_zero(&self) -> Option<u64> {
        self.at_zero.0.filter(|_| !self.at_zero.1)
    }

    fn add(&mut self, record: &Record<'_>, plan: &Plan, joined: &mut String) -> Result<()> {
        let furthest = f64::from(MAGNITUDE) / 1e3;
        let largest = if plan.is_geodetic { [360.0, 90.0] } else { [furthest; 2] };
        let across = [record.number(plan.across[0], largest[0])?, record.number(plan.across[1], largest[1])?];
        let cell = time_cell(record.cells, plan.time, plan.date, joined);
        if across.iter().any(|value| value.is_nan()) || is_missing(record.cell(plan.time)) {
            self.skipped.get_or_insert((0, record.number)).0 += 1;
            return Ok(());
        }
        if plan.is_geodetic && across == [0.0; 2] {
            self.at_zero.0.get_or_insert(record.number);
        } else {
            self.at_zero.1 |= across.iter().all(|degrees| degrees.abs() < 1.0);
        }
        let up = plan.up.map_or(Ok(0.0), |column| record.number(column, furthest))?;
        let units = if plan.is_geodetic { DVec3::new(1.0, 1.0, plan.units[2]) } else { plan.units.into() };
        let [x, y, up] = (DVec3::new(across[0], across[1], up) * units).to_array();
        let (time, offset) =
            plan.times.read(cell).ok_or_else(|| record.fault(plan.time, cell, &plan.times.expected()))?;
        if self.earliest.is_none_or(|(earliest, _)| time < earliest) {
            self.earliest = Some((time, offset));
        }
        if let Some(columns) = plan.rotation {
            let [x, y, z, w] = columns.map(|column| record.number(column, furthest).map(|part| part as f32));
            self.rotations.push(Quat::from_xyzw(x?, y?, z?, w?).normalize());
        }
        if let Some((column, degrees)) = plan.heading {
            self.headings.push((record.number(column, furthest)? * degrees % 360.0) as f32);
        }
        let value = if let ColorBy::Column(column) = plan.color {
            self.color_cell(record.cell(column))?
        } else {
            ColorCell::MISSING
        };
        Error::check_count(self.rows + 1, TABLE_ROWS, "rows")?;
        let row = RawRow { time, across: [x, y], up, source: self.rows as u32, value };
        self.rows += 1;
        self.cells.push(record.cells.iter());

        let object = self.object(plan.id.map_or("1", |column| record.cell(column)))?;
        object.rows.push(row);
        let label = plan.label.map(|column| record.cell(column)).filter(|text| !is_missing(text));
        if let Some(text) = label.filter(|_| object.label.as_ref().is_none_or(|(since, _)| time <= *since)) {
            object.label = Some((time, format!("{text:.200}")));
        }
        Ok(())
    }

    fn color_cell(&mut self, cell: &str) -> Result<ColorCell> {
        if let Some(number) = number(cell, true).or(is_missing(cell).then_some(f64::NAN)) {
            return Ok(ColorCell::of(number));
        }
        if !self.texts.contains_key(cell) {
            Error::check_count(self.texts.len() + 1, TABLE_OBJECTS, "different texts to colour by")?;
            self.texts.insert(cell.to_owned(), self.texts.len() as u32);
        }
        Ok(ColorCell(ColorCell::TEXTS + self.texts[cell]))
    }

    /// Most files go object by object, or through the objects in turn, and then nothing is looked up.
    fn object(&mut self, id: &str) -> Result<&mut Object> {
        let near = [self.current, self.current + 1]
            .into_iter()
            .find(|&index| self.objects.get(index).is_some_and(|object| object.id == id));
        self.current = match near.or_else(|| self.indices.get(id).copied()) {
            Some(index) => index,
            None => {
                Error::check_count(id.len(), NAME_BYTES, "bytes in an id")?;
                Error::check_count(self.objects.len() + 1, TABLE_OBJECTS, "objects")?;
                self.indices.insert(id.to_owned(), self.objects.len());
                self.objects.push(Object { id: id.to_owned(), ..Object::default() });
                self.objects.len() - 1
            }
        };
        Ok(&mut self.objects[self.current])
    }
}
