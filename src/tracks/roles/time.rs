//! Chooses the column of the time, and its format.

use std::collections::HashSet;
use std::ops::Range;

use super::chooser::Chooser;
use super::names::{DATE, DATE_PARTS, FRAME, NANOSECONDS, STEP, TIME};
use crate::keys::{Choice, TimeUnit};
use crate::scene::{DAY, Nanos, SECOND};
use crate::tracks::columns::{DateFormats, Quantity, TimeColumn, TimeReader, is_missing};
use crate::tracks::source::{Cell, Source};
use crate::{Error, Result};

/// A time of more seconds than this is taken as a date since 1970. It falls in 1973.
const EPOCH_SECONDS: f64 = 1e8;
/// The years from 2001 to 2039, in seconds since 1970.
const RECENT_SECONDS: Range<f64> = 1e9..2.2e9;
/// A spreadsheet's numbers for the days from 1970 to 2100.
const DAY_NUMBERS: Range<f64> = 25_569.0..73_051.0;
/// A spreadsheet's numbers for the days from 2009 to 2036.
const RECENT_DAY_NUMBERS: Range<f64> = 40_000.0..50_000.0;
/// The formats of dates that are written as one number, by their count of digits before any point.
const COMPACT_DATES: [(usize, &str); 4] =
    [(8, "%Y%m%d"), (10, "%Y%m%d%H"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S%.f")];
/// The number of cells that decide what a column of numbers is.
const CELLS_TRIED: usize = 2000;

/// How certain the unit of a time is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    Stated,
    /// Nothing states the unit, so it must give plausible speeds.
    Assumed,
    /// The numbers could also be a spreadsheet's days.
    MayBeDays {
        is_likely: bool,
    },
}

impl Chooser<'_> {
    /// Chooses the columns of the time, and their reader.
    pub fn time(&mut self, source: &Source<'_>) -> Result<(TimeColumn, Certainty)> {
        let selection = self.settle("time", &self.keys.time, Self::guess_time)?;
        let mut columns = Vec::from_iter(selection.of(None));
        let &first = columns.first().ok_or_else(|| self.missing("the time", "--track time=COLUMN"))?;
        if self.keys.time.get().is_some() && columns.len() == 1 {
            columns.splice(..0, self.date_beside(first));
        }
        let mut time = TimeColumn { columns, reader: TimeReader::Iso, number: self.sample.plain_column(first) };
        let mut certainty = Certainty::Stated;
        time.reader = match (self.keys.time_format.get(), &time.columns[..]) {
            (Some(pattern), _) => TimeReader::Pattern(pattern.clone()),
            (None, &[_, nanos]) if self.name(nanos).has(NANOSECONDS) => TimeReader::SecondsAndNanos,
            (None, &[column]) if self.sample.is_numeric(column) => self.read_numbers(&mut time, &mut certainty)?,
            (None, _) => self.read_dates(source, &time)?,
        };
        if selection.is_negated {
            let is_count = matches!(time.reader, TimeReader::Number { zero: None } | TimeReader::Frames(_));
            if !is_count {
                return Err(Error::bad_value("only a number that counts down can be negated").in_key("time"));
            }
            time.number.sign = -1.0;
        }
        if let (TimeReader::Pattern(pattern), None) = (&time.reader, self.keys.time_format.get()) {
            self.notes.guess("time_format", pattern);
        }
        Ok((time, certainty))
    }

    fn guess_time(&self) -> Option<String> {
        let sample = self.sample;
        let varies = |column| sample.rows() == 1 || sample.varies(column);
        let frames = self.called(FRAME, |_| true);
        let is_date = |&column: &usize| {
            sample
                .cells(column)
                .next()
                .is_some_and(|cell| cell.contains(':') && cell.starts_with(|letter: char| letter.is_ascii_digit()))
        };
        // Whole numbers in a file with no header could as well be frames or ids.
        let is_seconds = |&column: &usize| {
            let is_like_time = sample.has_fractions(column) || sample.numbers(column).all(|time| time > 1e9);
            !sample.has_header() && sample.is_numeric(column) && is_like_time && column + 3 <= sample.names.len()
        };
        let is_epoch = |&column: &usize| {
            let is_recent = |time: f64| RECENT_SECONDS.contains(&time) || RECENT_SECONDS.contains(&(time / 1e3));
            !sample.has_header() && sample.is_numeric(column) && varies(column) && sample.numbers(column).all(is_recent)
        };
        let parts =
            Vec::from_iter(DATE_PARTS.iter().map_while(|list| self.called(list, |column| sample.is_numeric(column))));
        if parts.len() >= 3 && self.called("timestamp datetime time", varies).is_none() {
            return Some(self.spelt_together(parts));
        }
        let time = (sample.header.time)
            .or(if self.keys.rate.get().is_some() { frames } else { None })
            .or_else(|| self.named(TIME, varies))
            .or_else(|| self.named(TIME, |_| true))
            .or(frames)
            .or_else(|| self.free().find(is_date))
            .or_else(|| self.free().find(is_epoch))
            .or_else(|| self.free().take(2).find(is_seconds))?;
        let nanos = self.free().find(|&column| {
            column == time + 1 && self.name(column).has(NANOSECONDS) && self.name(time).has("sec secs seconds")
        });
        Some(self.spelt_together(self.date_beside(time).into_iter().chain([time]).chain(nanos)))
    }

    /// Finds the column of dates that goes with a column of times of day.
    fn date_beside(&self, time: usize) -> Option<usize> {
        let reads = |reader: TimeReader, column| {
            self.sample.cells(column).next().and_then(|cell| reader.read_text(cell)).is_some()
        };
        let with_noon = || {
            ["%I:%M:%S%.f %p", "%I:%M %p"].into_iter().any(|pattern| reads(TimeReader::Pattern(pattern.into()), time))
        };
        let is_of_day = reads(TimeReader::Clock, time) || with_noon() || self.are_hours_minutes_seconds(time);
        let wants_date = self
            .keys
            .time_format
            .get()
            .is_none_or(|pattern| ["%d", "%e", "%F", "%D", "%j"].iter().any(|day| pattern.contains(day)));
        // A `day` of one or two digits is not a whole date.
        let is_date = |column| {
            self.sample
                .cells(column)
                .next()
                .is_some_and(|cell| cell.len() >= 6 && cell.contains(|letter: char| letter.is_ascii_digit()))
        };
        let before = || {
            self.free()
                .find(|&column| column + 1 == time && !self.sample.is_numeric(column) && reads(TimeReader::Iso, column))
        };
        if is_of_day && wants_date { self.named(DATE, is_date).or_else(before) } else { None }
    }

    /// Returns whether a column has times of day such as `083015`. Its first cells must all be valid times of six
    /// digits. To rule out other numbers, one must start with 0, or the minutes and seconds must vary, or the table
    /// must have a date.
    fn are_hours_minutes_seconds(&self, column: usize) -> bool {
        let reader = TimeReader::Pattern("%H%M%S%.f".into());
        let cells = self.sample.cells(column).take(CELLS_TRIED);
        let fits = |cell: &str| {
            whole_part(cell).len() == 6 && reader.read_text(cell).is_some() && whole_part(cell).get(4..5) < Some("6")
        };
        let distinct = |digits: Range<usize>| {
            HashSet::<&str>::from_iter(cells.clone().filter_map(|cell| cell.get(digits.clone()))).len()
        };
        let has_date = || self.named(DATE, |date| date != column).is_some();
        cells.clone().all(fits)
            && (cells.clone().any(|cell| cell.starts_with('0'))
                || (distinct(4..6) >= 5 && distinct(0..4) >= 2)
                || has_date())
    }

    /// Chooses the reader of a time that is a number: frames, a compact date, or a count of some unit.
    fn read_numbers(&mut self, time: &mut TimeColumn, certainty: &mut Certainty) -> Result<TimeReader> {
        let column = time.number.index;
        if let Some(rate) = self.frame_rate(column)? {
            time.number = self.number_column(column, Quantity::Plain, 1.0, false);
            return Ok(TimeReader::Frames(rate));
        }
        let given = self.keys.time_unit.get().map(|unit| unit.nanos() as f64);
        let stated = match given {
            Some(unit) => Ok(Some(unit)),
            None => self.stated_unit(column, Quantity::Time, "give --track time_unit=UNIT"),
        };
        let may_be_compact =
            given.is_none() && !stated.as_ref().is_ok_and(|unit| unit.is_some_and(|unit| unit != DAY as f64));
        if may_be_compact && let Some(pattern) = self.compact_pattern(column) {
            return Ok(TimeReader::Pattern(pattern.to_owned()));
        }

        let mut numbers =
            Vec::from_iter(self.sample.numbers(column).take(CELLS_TRIED).filter(|number| number.is_finite()));
        numbers.sort_by(f64::total_cmp);
        // The median is used, since a clock that has not been set yet writes small numbers first.
        let usual = numbers.get(numbers.len() / 2).copied().unwrap_or(0.0);
        let is_like_days = DAY_NUMBERS.contains(&usual);
        let stated = stated?.or((is_like_days && self.name(column).has("date datetime")).then_some(DAY as f64));
        let is_epoch = |unit: f64| usual * unit >= EPOCH_SECONDS * SECOND as f64;
        let by_size = [TimeUnit::Ns, TimeUnit::Us, TimeUnit::Ms]
            .into_iter()
            .map(|unit| unit.nanos() as f64)
            .find(|&unit| is_epoch(unit));
        let unit = stated.or(by_size).unwrap_or(SECOND as f64);
        time.number = self.number_column(column, Quantity::Time, unit, false);
        if let Some(named) = TimeUnit::VALUES.iter().find(|named| named.nanos() as f64 == unit && given.is_none()) {
            self.notes.guess("time_unit", named.word());
        }
        if stated.is_none() && !self.name(column).has(STEP) {
            let is_short = numbers.last().zip(numbers.first()).is_some_and(|(last, first)| last - first < 400.0);
            let is_fine = numbers.iter().any(|number| ((number * 1e3).round() - number * 1e3).abs() > 1e-4);
            let is_likely = is_short && (is_fine || RECENT_DAY_NUMBERS.contains(&usual));
            *certainty = if is_like_days { Certainty::MayBeDays { is_likely } } else { Certainty::Assumed };
        }
        let is_day_number = is_like_days && unit == DAY as f64;
        let zero = if is_day_number { Some(-(DAY_NUMBERS.start as Nanos) * DAY) } else { is_epoch(unit).then_some(0) };
        Ok(TimeReader::Number { zero })
    }

    /// Returns the frames a second, if the column counts frames.
    fn frame_rate(&mut self, column: usize) -> Result<Option<f64>> {
        let counts_frames = self.is_called(column, FRAME);
        if self.keys.rate.get().is_some() || self.keys.time_unit.get().is_some() {
            return Ok(self.keys.rate.get().copied());
        }
        let may_count_frames =
            counts_frames || (self.name(column).words.is_empty() && !self.sample.has_fractions(column));
        let rate = if may_count_frames { stated_rate(&self.sample.header.preamble) } else { None };
        match rate {
            Some(rate) => {
                self.notes.guess("rate", &rate.to_string());
                Ok(Some(rate))
            }
            None if counts_frames => Err(Error::bad_value(
                "its times are frames, at no stated rate; give --track rate=N, in frames a second",
            )),
            None => Ok(None),
        }
    }

    /// Returns the pattern of numbers such as `20260601`, if all are dates from 1970 to 2099, or if all are times of
    /// day.
    fn compact_pattern(&self, column: usize) -> Option<&'static str> {
        let fits = |&(digits, pattern): &(usize, &str)| {
            let reader = TimeReader::Pattern(pattern.into());
            self.sample.cells(column).take(CELLS_TRIED).all(|cell| {
                let year = cell.get(..4).and_then(|year| year.parse().ok());
                whole_part(cell).len() == digits
                    && year.is_some_and(|year: u32| (1970..2100).contains(&year))
                    && reader.read_text(cell).is_some()
            })
        };
        let date = COMPACT_DATES.into_iter().find(fits).map(|(_, pattern)| pattern);
        date.or_else(|| self.are_hours_minutes_seconds(column).then_some("%H%M%S%.f"))
    }

    /// Chooses the format of a time that is text. It reads past the sample for as long as two formats both fit.
    fn read_dates(&self, source: &Source<'_>, time: &TimeColumn) -> Result<TimeReader> {
        let mut formats = DateFormats::all();
        // This returns whether more cells are needed.
        let mut narrow = |cell: Cell<'_>| match cell {
            Cell::Text(text) if !is_missing(text) => formats.narrow(text),
            _ => true,
        };
        let mut joined = String::new();
        let is_undecided = (0..self.sample.rows())
            .all(|row| narrow(time.cell(|column| Cell::Text(self.sample.cell(row, column)), &mut joined)));
        if is_undecided && !self.sample.is_whole {
            // An error in the file is ignored here, since reading the rows will report it.
            _ = source.read(Some(&time.columns), &mut |record| {
                Ok(narrow(time.cell(|column| record.row.cell(column), &mut joined)))
            });
        }
        formats.choose()
    }
}

fn whole_part(number: &str) -> &str {
    number.split('.').next().unwrap_or_default()
}

/// Reads the frames a second from a comment such as `# framerate: 25.00`.
fn stated_rate(preamble: &str) -> Option<f64> {
    let text = preamble.to_lowercase();
    let (_, after) = ["framerate", "frame rate", "frame_rate"].iter().find_map(|word| text.split_once(word))?;
    let mut numbers = after.lines().next()?.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    numbers.find(|word| !word.is_empty())?.parse().ok().filter(|rate| (1e-6..=1e9).contains(rate))
}
