//! Leaves out the rows that fail a test of the `where` key.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::keys::{Column, Operator, RowTest};
use crate::scene::{Calendar, DAY, Nanos, SECOND, Table, Trajectory};
use crate::tracks::Reading;
use crate::tracks::columns::is_missing;
use crate::tracks::reading::Field;
use crate::tracks::report::counted;
use crate::tracks::source::Cell;
use crate::{Error, Result};

/// A test that is ready to be put to rows.
enum Test {
    /// The test is of a column, and this says whether each record passes.
    Records(Vec<bool>),
    Id(Operator, Vec<Comparand>),
    Speed(Operator, Vec<Comparand>),
    /// The bounds are times since the table's earliest row.
    Time(Operator, Vec<TimeBound>),
}

/// One value that a cell is compared with.
struct Comparand {
    text: String,
    /// The value as a number, if the cells are to be compared as numbers.
    number: Option<f64>,
    /// The value as a whole number, since a float cannot tell long ids apart.
    integer: Option<i64>,
}

#[derive(Clone, Copy)]
enum TimeBound {
    Instant(Nanos),
    /// A time of day, with the time of day of the table's earliest row.
    Daily {
        bound: Nanos,
        at_start: Nanos,
    },
}

pub fn apply(reading: &Reading, table: &mut Table, tests: &[RowTest]) -> Result<()> {
    if tests.is_empty() {
        return Ok(());
    }
    let prepared = tests.iter().map(|test| Test::new(reading, test)).collect::<Result<Vec<_>>>()?;
    let objects = std::mem::take(&mut table.objects).into_par_iter();
    let passing_part = |object: Trajectory| {
        let mut passes = vec![true; object.rows.len()];
        prepared.iter().for_each(|test| test.put_to(reading, &object, &mut passes));
        passing_rows(object, &passes)
    };
    table.objects = objects.filter_map(passing_part).collect();
    if table.objects.is_empty() {
        let tests = Vec::from_iter(tests.iter().map(|test| format!("`{test:.80}`")));
        return Err(Error::bad_value(format!("no row passes {}", tests.join(" and "))));
    }
    let objects = counted(table.objects.len(), "object");
    let rows = counted(table.objects.iter().map(|object| object.rows.len()).sum(), "row");
    table.report.summary += &format!("; `where` keeps {objects} and {rows}");
    Ok(())
}

/// Returns an object with only its rows that pass, unless none does. It is hidden where rows were left out.
fn passing_rows(object: Trajectory, passes: &[bool]) -> Option<Trajectory> {
    if passes.iter().all(|&passes| passes) {
        return Some(object);
    }
    let mut rows = Vec::new();
    let mut breaks = Vec::new();
    for index in (0..passes.len()).filter(|&index| passes[index]) {
        if !rows.is_empty() && (!passes[index - 1] || object.breaks.binary_search(&(index as u32)).is_ok()) {
            breaks.push(rows.len() as u32);
        }
        rows.push(object.rows[index]);
    }
    (!rows.is_empty()).then(|| Trajectory { rows: Arc::new(rows), breaks, ..object })
}

impl Test {
    fn new(reading: &Reading, test: &RowTest) -> Result<Self> {
        let (name, operator, value) = test.parts()?;
        let name = Column::from(name);
        // The whole value counts too, so that a text with a comma can be found.
        let values = if operator.is_equality() { value.split(',').map(str::trim).collect() } else { vec![value] };
        let whole = (values.len() > 1).then_some(value);
        let comparands = |are_numbers: bool| {
            let is_number = |text: &&str| text.parse::<f64>().is_ok();
            if are_numbers && !operator.is_equality() && !values.iter().all(is_number) {
                let advice = if value.contains(" and ") { "; give each test as a `where` of its own" } else { "" };
                return Err(Error::bad_value(format!("`{name:.80}` holds numbers, and `{value:.80}` is none{advice}")));
            }
            Ok(values.iter().copied().chain(whole).map(|text| Comparand::new(text, are_numbers)).collect::<Vec<_>>())
        };

        let sample = &reading.records.sample;
        let field = reading.field(&name);
        let is_time = match field {
            Ok(Field::Column(column)) if reading.time_columns.contains(&column) => {
                let is_calendar = reading.time_columns.len() == 1 || name.is("time");
                is_calendar
                    && (!sample.is_numeric(column) || value.parse::<f64>().is_err() && value.contains([':', '-']))
            }
            _ => field.is_err() && name.is("time"),
        };
        if is_time {
            let bounds = values.iter().map(|text| TimeBound::new(text, &reading.whole)).collect::<Result<_>>()?;
            return Ok(Self::Time(operator, bounds));
        }
        match field? {
            Field::Speed => Ok(Self::Speed(operator, comparands(true)?)),
            Field::Id => {
                let are_numbers = reading.whole.objects.iter().all(|object| object.id.parse::<u64>().is_ok());
                Ok(Self::Id(operator, comparands(are_numbers)?))
            }
            Field::Column(column) => {
                let comparands = comparands(sample.is_numeric(column))?;
                let has_numbers = comparands.iter().any(|comparand| comparand.number.is_some());
                let reader = has_numbers.then(|| sample.plain_column(column));
                let passes = reading.records.column(column, |cell| {
                    let number = reader.map(|reader| reading.records.number(&reader, cell)).transpose()?.flatten();
                    Ok(operator.passes(comparands.iter().map(|value| value.compared(operator, cell, number))))
                });
                passes.map(Self::Records)
            }
        }
    }

    /// Clears the flag of each of an object's rows that fails.
    fn put_to(&self, reading: &Reading, object: &Trajectory, passes: &mut [bool]) {
        let rows = passes.iter_mut().zip(&*object.rows);
        match self {
            Self::Records(of_records) => rows.for_each(|(passes, row)| *passes &= of_records[row.source as usize]),
            Self::Time(operator, bounds) => rows.for_each(|(passes, row)| {
                *passes &= operator.passes(bounds.iter().map(|bound| Some(bound.compared(row.time))));
            }),
            Self::Speed(operator, values) => rows.zip(reading.speeds(object)).for_each(|((passes, _), speed)| {
                *passes &= operator.passes(values.iter().map(|value| speed.partial_cmp(&(value.number? as f32))));
            }),
            Self::Id(operator, values) => {
                let compared =
                    |value: &Comparand| value.compared(*operator, Cell::Text(&object.id), object.id.parse().ok());
                if !operator.passes(values.iter().map(compared)) {
                    passes.fill(false);
                }
            }
        }
    }
}

impl Comparand {
    fn new(text: &str, is_number: bool) -> Self {
        let number = text.parse().ok().filter(|number: &f64| is_number && !number.is_nan());
        Self { text: text.nfc().collect(), number, integer: number.and(text.parse().ok()) }
    }

    /// Returns how a cell compares with this value. `number` is the cell as a number, if it is one.
    fn compared(&self, operator: Operator, cell: Cell<'_>, number: Option<f64>) -> Option<Ordering> {
        if let Some(own) = self.number {
            let as_integer = || match cell {
                Cell::Integer(integer) => Some(integer),
                Cell::Text(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => text.parse().ok(),
                _ => None,
            };
            let exact = || Some(as_integer()?.cmp(&self.integer?));
            return number?.partial_cmp(&own).map(|rough| if rough.is_eq() { exact().unwrap_or(rough) } else { rough });
        }
        let written;
        let text = match cell {
            Cell::Text(text) if text.is_ascii() => text,
            other => {
                written = String::from_iter(other.to_string().nfc());
                &written
            }
        };
        // Python, R and Parquet each spell truth in their own letter case.
        let is_truth = ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
        if (is_truth && text.eq_ignore_ascii_case(&self.text)) || (self.text.is_empty() && is_missing(text)) {
            return Some(Ordering::Equal);
        }
        (operator.is_equality() || !is_missing(text)).then(|| text.cmp(&self.text))
    }
}

impl TimeBound {
    /// Reads a date, a time of day, or the seconds since the first row.
    fn new(text: &str, table: &Table) -> Result<Self> {
        if let Ok(seconds) = text.parse::<f64>() {
            return Ok(Self::Instant((seconds * SECOND as f64) as Nanos));
        }
        let calendar = table.calendar;
        let offset = calendar.utc_offset()?;
        if let Some((time, _)) = Calendar::date(text, offset) {
            return Ok(Self::Instant(time.saturating_sub(calendar.start)));
        }
        let bound = Calendar::time_of_day(text).ok_or_else(|| {
            Error::bad_value(format!("`{text:.80}` is not seconds, a time such as 14:00, or a date such as 2018-08-01"))
        })?;
        let at_start = (calendar.start % DAY + Nanos::from(offset.seconds()) * SECOND).rem_euclid(DAY);
        // A time that comes just once in the table is that moment, so that a log of one night can pass midnight.
        let first = (bound - at_start).rem_euclid(DAY);
        let comes_once = first <= table.length && table.length < DAY;
        Ok(if comes_once { Self::Instant(first) } else { Self::Daily { bound, at_start } })
    }

    fn compared(self, time: Nanos) -> Ordering {
        match self {
            Self::Instant(bound) => time.cmp(&bound),
            Self::Daily { bound, at_start } => ((at_start + time) % DAY).cmp(&bound),
        }
    }
}
