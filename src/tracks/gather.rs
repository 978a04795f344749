//! Reads every row, and deals them out to their objects.

use std::collections::HashMap;

use glam::{DVec3, Vec4};

use super::colors::ColorCell;
use super::columns::{NumberColumn, Sample, Stamp, Unreadable, is_missing};
use super::log::{Extra, Log, Runs};
use super::midnight::Midnight;
use super::report::Notes;
use super::roles::{ColorBy, LabelBy, Plan};
use super::roster::Roster;
use super::rows::{RawRow, Space};
use super::source::{Cell, Record, Row, Source, Tally};
use crate::limits::TABLE_ROWS;
use crate::scene::{Cells, Nanos};
use crate::terminal::printable;
use crate::{Error, Result};

/// The metres that a coordinate may reach.
const FURTHEST: f64 = 1e9;
/// This many rows wait to join their objects. Each goes to its own page of memory, and a tight loop overlaps the misses.
const WAITING_ROWS: usize = 8192;
/// AIS gives this longitude and latitude for "not available".
const NOT_AVAILABLE: [f64; 2] = [181.0, 91.0];
const OTHER_ANGLE_UNITS: &str =
    "; if it is not in degrees, write its unit after its name, as in `lat [e7]` or `lat [semicircles]`";

pub fn all(source: &Source<'_>, sample: &Sample, plan: &Plan, notes: Notes) -> Result<Log> {
    let mut gatherer = Gatherer::new(sample, plan, notes);
    let columns = plan.columns();
    let unvisited = source.read(Some(&columns), &mut |record| gatherer.add(record, &columns).map(|()| true))?;
    gatherer.deal_waiting_rows();
    let Gatherer { mut log, incomplete, off_the_globe, first_off_the_globe, nameless, cut_off, entries, .. } = gatherer;
    if let Some((line, error)) = first_off_the_globe.filter(|_| off_the_globe.count > entries as u64) {
        return Err(error.at(source.place(&log.header, line)));
    }
    let cut_off = cut_off.or(unvisited.cut_off).map_or(Tally::default(), |line| Tally { count: 1, first: line });
    log.notes.warn_of(incomplete, "left out ROWS with no position or time");
    log.notes.warn_of(off_the_globe, "left out ROWS with a latitude or longitude that is out of range");
    log.notes.warn_of(cut_off, "left out ROWS where the file is cut off");
    log.notes.warn_of(unvisited.planned, "left out ROWS of a planned route, since the file has tracks");
    if log.objects.len() > 1 {
        log.notes.warn_of(nameless, "took ROWS with no id as one object");
    }
    Ok(log)
}

struct Gatherer<'a> {
    sample: &'a Sample,
    plan: &'a Plan,
    log: Log,
    roster: Roster,
    /// Each row has its object's index beside it.
    waiting: Vec<(usize, RawRow)>,
    /// The time of each object's last row so far.
    last_times: Vec<Option<Nanos>>,
    midnight: Option<Midnight>,
    has_extras: bool,
    records: u32,
    /// The rows of objects so far, of which a wide table has several in a record.
    entries: usize,
    /// The fewest cells that a record has had.
    narrowest: usize,
    incomplete: Tally,
    nameless: Tally,
    off_the_globe: Tally,
    first_off_the_globe: Option<(u64, Error)>,
    cut_off: Option<u64>,
    joined: String,
}

impl<'a> Gatherer<'a> {
    fn new(sample: &'a Sample, plan: &'a Plan, notes: Notes) -> Self {
        let mut cells = Cells::named(sample.header.names.clone());
        // Of a file with columns apart, only the sample has every one.
        for row in (0..sample.rows()).filter(|_| sample.header.is_columnar) {
            cells.push((0..sample.names.len()).map(|column| sample.cell(row, column)));
        }
        let log = Log {
            header: sample.header.clone(),
            objects: Vec::new(),
            extras: Vec::new(),
            texts: HashMap::new(),
            periods: Vec::new(),
            cells,
            line_shifts: Runs::default(),
            offsets: Runs::default(),
            segments: Runs::default(),
            notes,
        };
        let is_turned = plan.layouts.iter().any(|layout| layout.quaternion.is_some() || layout.angle.is_some());
        Self {
            sample,
            plan,
            log,
            roster: Roster::default(),
            waiting: Vec::with_capacity(WAITING_ROWS),
            last_times: Vec::new(),
            midnight: Midnight::new(sample, &plan.time),
            has_extras: is_turned || matches!(plan.color, ColorBy::Column(_)),
            records: 0,
            entries: 0,
            narrowest: usize::MAX,
            incomplete: Tally::default(),
            nameless: Tally::default(),
            off_the_globe: Tally::default(),
            first_off_the_globe: None,
            cut_off: None,
            joined: String::new(),
        }
    }

    /// `columns` are all that the plan reads.
    fn add(&mut self, record: &Record<'_>, columns: &[usize]) -> Result<()> {
        if record.is_unterminated && self.is_cut_off(record, columns) {
            self.cut_off = Some(record.number);
            return Ok(());
        }
        let source = self.records;
        Error::check_count(source as usize + 1, TABLE_ROWS, "rows")?;
        self.records += 1;
        self.narrowest = self.narrowest.min(record.row.len());
        self.log.line_shifts.push(source, record.number as i64 - i64::from(source));
        self.log.segments.push(source, record.segment);
        if let Row::Texts(cells) = record.row {
            self.log.cells.push(cells.iter());
        }

        let mut stamp = None;
        let mut is_accounted_for = false;
        for (index, layout) in self.plan.layouts.iter().enumerate() {
            let place = layout
                .place(|column| record.row.cell(column))
                .map_err(|(column, fault)| record.fault(column, &fault))?;
            if place.x.is_nan() || place.y.is_nan() {
                continue;
            }
            if stamp.is_none() {
                stamp = self.read_time(record)?;
            }
            let Some(stamp) = stamp else { break };
            is_accounted_for = true;
            if self.is_in_range(record, index, place)? {
                self.add_row(record, index, stamp, place, source)?;
            }
        }
        if !is_accounted_for {
            self.incomplete.add(record.number);
        }
        Ok(())
    }

    /// A last line with no end is cut off if it lacks cells that all others have, or decimals that they all have.
    fn is_cut_off(&self, record: &Record<'_>, columns: &[usize]) -> bool {
        let last = record.row.len() - 1;
        let cell = record.row.cell(last).to_string();
        if self.records < 2 || columns.iter().all(|&column| column < last) {
            return false;
        }
        let decimals = |cell: &str| cell.rsplit_once(['.', ',']).map_or(0, |(_, fraction)| fraction.len());
        let others = self.sample.cells(last).take(1000.min(self.records as usize));
        let usual =
            others.clone().map(decimals).max().filter(|&most| others.clone().all(|other| decimals(other) == most));
        let is_short = self.records >= 5 && !is_missing(&cell) && Some(decimals(&cell)) < usual;
        let is_part_of_time = self.plan.time.columns == [last]
            && self.plan.time.read(Cell::Text(&cell)).is_err()
            && cell.starts_with(char::is_numeric);
        record.row.len() < self.narrowest || is_short || is_part_of_time
    }

    fn read_time(&mut self, record: &Record<'_>) -> Result<Option<Stamp>> {
        let time = &self.plan.time;
        let cell = time.cell(|column| record.row.cell(column), &mut self.joined);
        time.read(cell).map_err(|fault| record.fault_in(time.columns[0], cell, &fault))
    }

    /// A place off the globe is how some receivers say that they have no fix. One beyond all reach is an error.
    fn is_in_range(&mut self, record: &Record<'_>, layout: usize, place: DVec3) -> Result<bool> {
        let limits =
            if self.plan.space == Space::Degrees { DVec3::new(360.0, 90.0, FURTHEST) } else { DVec3::splat(FURTHEST) };
        let Some(axis) = (0..3).find(|&axis| place[axis].abs() > limits[axis]) else { return Ok(true) };
        let position = &self.plan.layouts[layout].position;
        let column = position.across.get(axis).or(position.up.as_ref()).map_or(0, |column| column.index);
        let advice = if limits[axis] == FURTHEST { "" } else { OTHER_ANGLE_UNITS };
        let error = || record.fault(column, &Unreadable::Not(format!("within ±{}{advice}", limits[axis])));
        if limits[axis] == FURTHEST {
            return Err(error());
        }
        self.off_the_globe.add(record.number);
        if self.first_off_the_globe.is_none() && [place.x, place.y] != NOT_AVAILABLE {
            self.first_off_the_globe = Some((record.number, error()));
        }
        Ok(false)
    }

    fn add_row(&mut self, record: &Record<'_>, layout: usize, stamp: Stamp, place: DVec3, source: u32) -> Result<()> {
        Error::check_count(self.entries + 1, TABLE_ROWS, "rows")?;
        self.entries += 1;
        self.log.offsets.push(source, stamp.offset);
        let extra = self.log.extras.len() as u32;
        if self.has_extras {
            let extra = self.read_extra(record, layout)?;
            self.log.extras.push(extra);
        }
        let index = self.roster.find(record.row, self.plan, layout, &mut self.log)?;
        let time = self.time_in_order(index, stamp);
        self.waiting.push((index, RawRow { time, place, source, extra }));
        if self.waiting.len() == WAITING_ROWS {
            self.deal_waiting_rows();
        }
        let object = &mut self.log.objects[index];
        if object.id.is_empty() {
            self.nameless.add(record.number);
        }
        if let LabelBy::Column(column) = self.plan.label
            && object.label.as_ref().is_none_or(|(since, _)| time <= *since)
        {
            let text = format!("{:.200}", record.row.cell(column).to_string());
            object.label = Some((time, text)).filter(|(_, text)| !is_missing(text)).or(object.label.take());
        }
        Ok(())
    }

    /// Settles a time that could be on more than one day, or in an hour that repeats, by its object's row before.
    fn time_in_order(&mut self, object: usize, stamp: Stamp) -> Nanos {
        self.last_times.resize(self.log.objects.len(), None);
        let last = self.last_times[object];
        let is_in_repeated_hour = last.is_some_and(|last| stamp.time < last && last <= stamp.time + stamp.repeat);
        let time = match &mut self.midnight {
            Some(midnight) => midnight.dated(stamp.time, last),
            None if is_in_repeated_hour => stamp.time + stamp.repeat,
            None => stamp.time,
        };
        self.last_times[object] = Some(time);
        time
    }

    fn deal_waiting_rows(&mut self) {
        for (object, row) in self.waiting.drain(..) {
            self.log.objects[object].rows.push(row);
        }
    }

    fn read_extra(&mut self, record: &Record<'_>, layout: usize) -> Result<Extra> {
        let read = |column: &NumberColumn| {
            column
                .read(record.row.cell(column.index))
                .map(|number| number as f32)
                .map_err(|fault| record.fault(column.index, &fault))
        };
        let layout = &self.plan.layouts[layout];
        let turn = match (&layout.quaternion, &layout.angle) {
            (Some([x, y, z, w]), _) => Vec4::new(read(x)?, read(y)?, read(z)?, read(w)?),
            (None, Some(angle)) => Vec4::splat(read(angle)?),
            (None, None) => Vec4::NAN,
        };
        let ColorBy::Column(column) = &self.plan.color else { return Ok(Extra { turn, color: ColorCell::MISSING }) };
        let cell = record.row.cell(column.index);
        let color = match (column.read(cell), cell) {
            (Ok(number), _) => ColorCell::of_number(number),
            (Err(Unreadable::EitherMark), _) => return Err(record.fault(column.index, &Unreadable::EitherMark)),
            (Err(_), Cell::Text(text)) => ColorCell::of_text(text, &mut self.log.texts)?,
            (Err(_), typed) => ColorCell::of_text(&typed.to_string(), &mut self.log.texts)?,
        };
        Ok(Extra { turn, color })
    }
}

impl Record<'_> {
    fn fault(&self, column: usize, fault: &Unreadable) -> Error {
        self.fault_in(column, self.row.cell(column), fault)
    }

    fn fault_in(&self, column: usize, cell: Cell<'_>, fault: &Unreadable) -> Error {
        let name = self.header.names.get(column).map(|name| format!(" ({name:.80})")).unwrap_or_default();
        Error::bad_value(printable(format_args!("column {}{name}: {}", column + 1, fault.explained(&cell.to_string()))))
    }
}
