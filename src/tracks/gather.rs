//! Reads every row of a table, and groups the rows by object.

use glam::{DVec3, Vec4};

use super::cells::Cells;
use super::columns::{NumberColumn, ParsedTime, Sample, Unreadable, is_missing};
use super::log::{Extra, Log, Runs};
use super::midnight::Midnight;
use super::report::Notes;
use super::roles::Plan;
use super::roster::Roster;
use super::rows::{RawRow, Space};
use super::source::{Cell, Record, Source, Tally};
use crate::limits::TABLE_ROWS;
use crate::scene::Nanos;
use crate::{Error, Result};

/// The greatest magnitude of a coordinate, in metres.
const MOST_METRES: f64 = 1e9;
/// The number of rows that are buffered before they join their objects. Each goes to a different page of memory, and a
/// tight loop overlaps the cache misses.
const WAITING_ROWS: usize = 8192;
/// The longitude and latitude that AIS writes for "not available".
const NOT_AVAILABLE: [f64; 2] = [181.0, 91.0];
/// A table whose cells take no more than this keeps them, so that another filter or colour does not read the file again.
const KEPT_CELL_BYTES: usize = 192 << 20;
const OTHER_ANGLE_UNITS: &str =
    "; if it is not in degrees, write its unit after its name, as in `lat [e7]` or `lat [semicircles]`";

/// Reads the whole table by its plan, and warns of the rows that were left out.
pub fn all(source: &Source<'_>, sample: &Sample, plan: &Plan, notes: Notes) -> Result<Log> {
    let mut gatherer = Gatherer::new(sample, plan, notes);
    let columns = plan.columns();
    let unvisited = source.read(Some(&columns), &mut |record| gatherer.add(record, &columns).map(|()| true))?;
    gatherer.flush_waiting_rows();
    let Gatherer { mut log, incomplete, off_the_globe, first_off_the_globe, nameless, cut_off, entries, .. } = gatherer;
    // If most rows are out of range, the unit is probably wrong, which is an error. AIS's `NOT_AVAILABLE` rows alone do
    // not cause it.
    if off_the_globe.count > entries as u64
        && let Some((line, error)) = first_off_the_globe
    {
        return Err(error.at(source.location(&log.header, line)));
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

/// The state of reading all rows.
struct Gatherer<'a> {
    sample: &'a Sample,
    plan: &'a Plan,
    log: Log,
    roster: Roster,
    /// The buffered rows, each with its object's index.
    waiting: Vec<(usize, RawRow)>,
    /// The time of each object's last row so far.
    last_times: Vec<Option<Nanos>>,
    midnight: Option<Midnight>,
    has_rotations: bool,
    /// The number of rows that have been added to objects so far. A record of a wide table gives several.
    entries: usize,
    /// The fewest cells that a record has had.
    narrowest: usize,
    /// The records with no position or no time.
    incomplete: Tally,
    /// The records with an empty id.
    nameless: Tally,
    /// The records whose latitude or longitude is out of range.
    off_the_globe: Tally,
    first_off_the_globe: Option<(u64, Error)>,
    /// The line of a last record that is cut off.
    cut_off: Option<u64>,
    /// A buffer for the text of a time that has several columns.
    joined: String,
}

impl<'a> Gatherer<'a> {
    fn new(sample: &'a Sample, plan: &'a Plan, notes: Notes) -> Self {
        let log = Log {
            header: sample.header.clone(),
            objects: Vec::new(),
            extras: Vec::new(),
            periods: Vec::new(),
            record_count: 0,
            // Only the columns in use are read from a columnar file.
            cells: (!sample.header.is_columnar).then(Cells::default),
            line_shifts: Runs::default(),
            offsets: Runs::default(),
            segments: Runs::default(),
            notes,
        };
        let has_rotations = plan.layouts.iter().any(|layout| layout.quaternion.is_some() || layout.angle.is_some());
        Self {
            sample,
            plan,
            log,
            roster: Roster::default(),
            waiting: Vec::with_capacity(WAITING_ROWS),
            last_times: Vec::new(),
            midnight: Midnight::new(sample, &plan.time),
            has_rotations,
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

    /// Adds a record's rows to their objects. `columns` lists every column that the plan reads.
    fn add(&mut self, record: &Record<'_>, columns: &[usize]) -> Result<()> {
        if record.is_unterminated && self.is_cut_off(record, columns) {
            self.cut_off = Some(record.number);
            return Ok(());
        }
        let record_index = self.log.record_count;
        Error::check_count(record_index as usize + 1, TABLE_ROWS, "rows")?;
        self.log.record_count += 1;
        self.narrowest = self.narrowest.min(record.row.len());
        self.log.line_shifts.push(record_index, record.number as i64 - i64::from(record_index));
        self.log.segments.push(record_index, record.segment);
        if let Some(cells) = &mut self.log.cells {
            cells.push(record.row);
        }
        self.log.cells.take_if(|cells| cells.bytes() > KEPT_CELL_BYTES);

        let mut parsed = None;
        let mut is_accounted_for = false;
        for (index, layout) in self.plan.layouts.iter().enumerate() {
            let as_written = layout
                .read_position(|column| record.row.cell(column))
                .map_err(|(column, fault)| record.fault(column, &fault))?;
            // Every later step takes the axes to be east, north and up. A matrix would spread a missing cell's NaN.
            let [x, y, z] = as_written.to_array();
            let position = if self.plan.is_y_up { DVec3::new(x, 0.0 - z, y) } else { as_written };
            if position.x.is_nan() || position.y.is_nan() {
                continue;
            }
            if parsed.is_none() {
                parsed = self.read_time(record)?;
            }
            let Some(parsed) = parsed else { break };
            is_accounted_for = true;
            if self.is_in_range(record, index, position)? {
                self.add_row(record, index, parsed, position, record_index)?;
            }
        }
        if !is_accounted_for {
            self.incomplete.add(record.number);
        }
        Ok(())
    }

    /// Returns whether a last line with no line break is cut off. It is if it has fewer cells than every earlier line,
    /// if its last cell has fewer decimals than the rest of that column all have, or if it ends in part of a time. It
    /// is not if the plan reads nothing from its last cell onward, or if under two records precede it.
    fn is_cut_off(&self, record: &Record<'_>, columns: &[usize]) -> bool {
        let last = record.row.len() - 1;
        let cell = record.row.cell(last).to_string();
        if self.log.record_count < 2 || columns.iter().all(|&column| column < last) {
            return false;
        }
        let decimals = |cell: &str| cell.rsplit_once(['.', ',']).map_or(0, |(_, fraction)| fraction.len());
        let others = self.sample.cells(last).take(1000.min(self.log.record_count as usize));
        let usual =
            others.clone().map(decimals).max().filter(|&most| others.clone().all(|other| decimals(other) == most));
        let is_short = self.log.record_count >= 5 && !is_missing(&cell) && Some(decimals(&cell)) < usual;
        let is_part_of_time = self.plan.time.columns == [last]
            && self.plan.time.read(Cell::Text(&cell)).is_err()
            && cell.starts_with(char::is_numeric);
        record.row.len() < self.narrowest || is_short || is_part_of_time
    }

    fn read_time(&mut self, record: &Record<'_>) -> Result<Option<ParsedTime>> {
        let time = &self.plan.time;
        let cell = time.cell(|column| record.row.cell(column), &mut self.joined);
        time.read(cell).map_err(|fault| record.fault_in(time.columns[0], cell, &fault))
    }

    /// Returns whether a position is usable. A latitude or a longitude that is out of range is how some receivers
    /// report having no fix, so it is tallied and gives false. A length beyond `MOST_METRES` is an error.
    fn is_in_range(&mut self, record: &Record<'_>, layout: usize, position: DVec3) -> Result<bool> {
        let limits = if self.plan.space == Space::Degrees {
            DVec3::new(360.0, 90.0, MOST_METRES)
        } else {
            DVec3::splat(MOST_METRES)
        };
        let Some(axis) = (0..3).find(|&axis| position[axis].abs() > limits[axis]) else { return Ok(true) };
        let coordinates = &self.plan.layouts[layout].position;
        let column = coordinates.across.get(axis).or(coordinates.up.as_ref()).map_or(0, |column| column.index);
        let advice = if limits[axis] == MOST_METRES { "" } else { OTHER_ANGLE_UNITS };
        let error = || record.fault(column, &Unreadable::Not(format!("within ±{}{advice}", limits[axis])));
        if limits[axis] == MOST_METRES {
            return Err(error());
        }
        self.off_the_globe.add(record.number);
        if self.first_off_the_globe.is_none() && [position.x, position.y] != NOT_AVAILABLE {
            self.first_off_the_globe = Some((record.number, error()));
        }
        Ok(false)
    }

    fn add_row(
        &mut self,
        record: &Record<'_>,
        layout: usize,
        parsed: ParsedTime,
        position: DVec3,
        record_index: u32,
    ) -> Result<()> {
        Error::check_count(self.entries + 1, TABLE_ROWS, "rows")?;
        self.entries += 1;
        self.log.offsets.push(record_index, parsed.offset);
        let extra = self.log.extras.len() as u32;
        if self.has_rotations {
            let extra = self.read_extra(record, layout)?;
            self.log.extras.push(extra);
        }
        let index = self.roster.find(record.row, self.plan, layout, &mut self.log)?;
        let time = self.time_in_order(index, parsed);
        self.waiting.push((index, RawRow { time, position, record_index, extra }));
        if self.waiting.len() == WAITING_ROWS {
            self.flush_waiting_rows();
        }
        if self.log.objects[index].id.is_empty() {
            self.nameless.add(record.number);
        }
        Ok(())
    }

    /// Resolves a time that could be on more than one day, or in an hour that repeats, from its object's previous row.
    fn time_in_order(&mut self, object: usize, parsed: ParsedTime) -> Nanos {
        self.last_times.resize(self.log.objects.len(), None);
        let last = self.last_times[object];
        let is_in_repeated_hour = last.is_some_and(|last| parsed.time < last && last <= parsed.time + parsed.repeat);
        let time = match &mut self.midnight {
            Some(midnight) => midnight.dated(parsed.time, last),
            None if is_in_repeated_hour => parsed.time + parsed.repeat,
            None => parsed.time,
        };
        self.last_times[object] = Some(time);
        time
    }

    fn flush_waiting_rows(&mut self) {
        for (object, row) in self.waiting.drain(..) {
            self.log.objects[object].rows.push(row);
        }
    }

    fn read_extra(&self, record: &Record<'_>, layout: usize) -> Result<Extra> {
        let read = |column: &NumberColumn| {
            column
                .read(record.row.cell(column.index))
                .map(|number| number as f32)
                .map_err(|fault| record.fault(column.index, &fault))
        };
        let layout = &self.plan.layouts[layout];
        let rotation = match (&layout.quaternion, &layout.angle) {
            (Some([x, y, z, w]), _) => Vec4::new(read(x)?, read(y)?, read(z)?, read(w)?),
            (None, Some(angle)) => Vec4::splat(read(angle)?),
            (None, None) => Vec4::NAN,
        };
        Ok(Extra { rotation })
    }
}

impl Record<'_> {
    fn fault(&self, column: usize, fault: &Unreadable) -> Error {
        self.fault_in(column, self.row.cell(column), fault)
    }

    fn fault_in(&self, column: usize, cell: Cell<'_>, fault: &Unreadable) -> Error {
        self.header.fault_in(column, fault.explained(&cell.to_string()))
    }
}
