//! How a column's cells become times.

use std::fmt::Write;

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

use super::numbers::{NumberColumn, Unreadable, is_missing};
use super::zones::split_zone;
use crate::scene::{Calendar, DAY, Nanos, SECOND, TimeKind};
use crate::tracks::source::Cell;

#[derive(Clone, Debug, PartialEq)]
pub enum TimeReader {
    /// A count of the column's unit. `zero` is the date that it counts from, if it is one.
    Number {
        zero: Option<Nanos>,
    },
    /// A count of frames, this many a second.
    Frames(f64),
    /// Seconds and nanoseconds since 1970 in two columns, as ROS writes them.
    SecondsAndNanos,
    Iso,
    /// Hours, minutes and perhaps seconds: a time of day, or a length of time.
    Clock,
    /// Minutes and seconds.
    Minutes,
    Pattern(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub time: Nanos,
    /// The offset from UTC that the cell gives.
    pub offset: Option<Offset>,
    /// In the hour that a zone's clocks repeat, how much later the second such time is.
    pub repeat: Nanos,
}

impl From<Nanos> for Stamp {
    fn from(time: Nanos) -> Self {
        Self { time, offset: None, repeat: 0 }
    }
}

/// The time of each row, from one column or from several that are joined by spaces.
#[derive(Clone, Debug)]
pub struct TimeColumn {
    pub columns: Vec<usize>,
    pub reader: TimeReader,
    /// The style and the unit of a time that is a number.
    pub number: NumberColumn,
}

impl TimeColumn {
    /// The row's cell. `joined` holds the text of several.
    #[inline]
    pub fn cell<'a>(&self, cell_of: impl Fn(usize) -> Cell<'a>, joined: &'a mut String) -> Cell<'a> {
        if let [column] = self.columns[..] {
            return cell_of(column);
        }
        joined.clear();
        for cell in self.columns.iter().map(|&column| cell_of(column)) {
            let text = cell.to_string();
            if is_missing(&text) {
                return Cell::EMPTY;
            }
            // A column of dates may have come from one of instants.
            _ = write!(joined, "{} ", text.trim_end_matches("T00:00:00").trim_end_matches(" 00:00:00"));
        }
        Cell::Text(joined.trim_end())
    }

    /// An empty cell gives `None`.
    #[inline]
    pub fn read(&self, cell: Cell<'_>) -> Result<Option<Stamp>, Unreadable> {
        let unit = self.number.unit as Nanos;
        let stamp = match (cell, &self.reader) {
            (Cell::Instant(time), _) => Some(time.into()),
            (Cell::Text(text), _) if is_missing(text) => return Ok(None),
            (Cell::Float(float), _) if float.is_nan() => return Ok(None),
            (_, TimeReader::Frames(rate)) => rounded(self.number.read(cell)? / rate * SECOND as f64).map(Stamp::from),
            (_, TimeReader::Number { zero }) => {
                let since = match cell {
                    Cell::Integer(count) => count.checked_mul(unit),
                    Cell::Text(text) => self.read_count(text)?,
                    Cell::Float(count) => of_float(count, unit),
                    Cell::Instant(_) => None,
                };
                let since = since.and_then(|since| since.checked_mul(self.number.sign as Nanos));
                since.and_then(|since| since.checked_add(zero.unwrap_or(0))).map(Stamp::from)
            }
            (Cell::Text(text), reader) => reader.read_text(text),
            (typed, reader) => reader.read_text(&typed.to_string()),
        };
        stamp.map(Some).ok_or_else(|| Unreadable::Not(self.reader.expected()))
    }

    fn read_count(&self, text: &str) -> Result<Option<Nanos>, Unreadable> {
        if self.number.is_as_rust_writes(text)
            && let Some(nanos) = exactly(text, self.number.unit as Nanos)
        {
            return Ok(Some(nanos));
        }
        let (plain, unit) = self.number.parts(text)?;
        Ok(exactly(&plain, unit as Nanos))
    }
}

impl TimeReader {
    /// Reads a time that is not a plain number.
    pub fn read_text(&self, text: &str) -> Option<Stamp> {
        match self {
            Self::Number { .. } | Self::Frames(_) => None,
            Self::SecondsAndNanos => {
                let (seconds, nanos) = text.split_once(' ')?;
                exactly(seconds, SECOND)?.checked_add(exactly(nanos, 1)?).map(Stamp::from)
            }
            Self::Clock => clock(text).map(Stamp::from),
            Self::Minutes => minutes_and_seconds(text).map(Stamp::from),
            Self::Iso | Self::Pattern(_) => {
                let with_zone = split_zone(text).and_then(|(date, zone)| self.date(date, Some(&zone)));
                with_zone.or_else(|| self.date(text, None))
            }
        }
    }

    fn date(&self, text: &str, zone: Option<&TimeZone>) -> Option<Stamp> {
        let Self::Pattern(pattern) = self else {
            let pieces = Pieces::parse(text).ok()?;
            let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            return stamp(civil, pieces.to_numeric_offset(), zone);
        };
        let parts = strtime::parse(pattern, text).ok()?;
        if let Some(instant) = parts.timestamp() {
            return Some(Stamp { time: instant.as_nanosecond().try_into().ok()?, offset: parts.offset(), repeat: 0 });
        }
        let civil =
            if has_date(pattern) { parts.to_datetime() } else { parts.to_time().map(|time| time.on(1970, 1, 1)) };
        let named = parts.iana_time_zone().and_then(|name| TimeZone::get(name).ok());
        stamp(civil.ok()?, parts.offset(), named.as_ref().or(zone))
    }

    pub fn kind(&self, offset: Option<Offset>) -> TimeKind {
        match self {
            Self::Number { zero: Some(0) } | Self::SecondsAndNanos => TimeKind::Date(Some(Offset::UTC)),
            Self::Number { zero: None } => TimeKind::Seconds,
            Self::Frames(rate) => TimeKind::Frames(*rate),
            Self::Clock | Self::Minutes => TimeKind::TimeOfDay,
            Self::Pattern(pattern) if !has_date(pattern) => TimeKind::TimeOfDay,
            Self::Number { .. } | Self::Iso | Self::Pattern(_) => TimeKind::Date(offset),
        }
    }

    fn expected(&self) -> String {
        match self {
            Self::Number { .. } => "within 290 years of zero; --track time_unit=UNIT gives a smaller unit".to_owned(),
            Self::Frames(_) | Self::SecondsAndNanos => "a number within 290 years of zero".to_owned(),
            Self::Iso => "a date such as 2018-08-01T14:00:00; --track time_format=… reads others".to_owned(),
            Self::Clock => "a time such as 14:00:00".to_owned(),
            Self::Minutes => "minutes and seconds, such as 45:10".to_owned(),
            Self::Pattern(pattern) => format!("a time in the format `{pattern}`"),
        }
    }
}

/// An offset in the cell ranks above the name of a zone. With neither, the time is taken as UTC.
fn stamp(civil: DateTime, offset: Option<Offset>, zone: Option<&TimeZone>) -> Option<Stamp> {
    let Some(zone) = zone.filter(|_| offset.is_none()) else {
        let time = offset.unwrap_or(Offset::UTC).to_timestamp(civil).ok()?.as_nanosecond().try_into().ok()?;
        return Some(Stamp { time, offset, repeat: 0 });
    };
    let readings = zone.to_ambiguous_timestamp(civil);
    let first = readings.compatible().ok()?;
    let repeat = first.duration_until(readings.later().ok()?).as_nanos() as Nanos;
    Some(Stamp { time: first.as_nanosecond().try_into().ok()?, offset: Some(zone.to_offset(first)), repeat })
}

fn has_date(pattern: &str) -> bool {
    ["%Y", "%y", "%F", "%D", "%s"].iter().any(|field| pattern.contains(field))
}

/// Reads `14:00`, `27:15:00.5`, and pandas' `1 days 03:15:00`.
fn clock(text: &str) -> Option<Nanos> {
    if let Some(time) = Calendar::time_of_day(text.trim_end_matches(" UTC").trim_end_matches('Z')) {
        return Some(time);
    }
    let (days, rest) = text.split_once(" days ").or(text.split_once(" day, ")).unwrap_or(("0", text));
    let (hours, rest) = rest.split_once(':')?;
    let within_hour = minutes_and_seconds(rest).filter(|&time| time < 3600 * SECOND)?;
    let [days, hours] = [days, hours].map(|count| count.parse::<u16>().ok().map(Nanos::from));
    Some(days? * DAY + hours? * 3600 * SECOND + within_hour)
}

fn minutes_and_seconds(text: &str) -> Option<Nanos> {
    let (minutes, seconds) = text.split_once(':')?;
    let seconds = exactly(&seconds.replace(',', "."), SECOND).filter(|seconds| (0..60 * SECOND).contains(seconds))?;
    Some(Nanos::from(minutes.parse::<u16>().ok()?) * 60 * SECOND + seconds)
}

fn rounded(nanos: f64) -> Option<Nanos> {
    (nanos.abs() < Nanos::MAX as f64).then_some(nanos.round() as Nanos)
}

/// Converts a count of `unit` to nanoseconds. The digits before the point are parsed as an integer, because a 64-bit
/// float cannot hold the seconds since 1970 to the nanosecond.
fn exactly(plain: &str, unit: Nanos) -> Option<Nanos> {
    let (whole, fraction) = plain.split_once('.').unwrap_or((plain, ""));
    let Some(whole) = whole.parse::<Nanos>().ok().filter(|_| fraction.bytes().all(|digit| digit.is_ascii_digit()))
    else {
        return of_float(plain.parse().ok()?, unit);
    };
    let share = fraction.bytes().rev().fold(0.0, |share, digit| (share + f64::from(digit - b'0')) / 10.0);
    let sign = if plain.starts_with('-') { -1 } else { 1 };
    whole.checked_mul(unit)?.checked_add(sign * rounded(share * unit as f64)?)
}

fn of_float(count: f64, unit: Nanos) -> Option<Nanos> {
    rounded(count.trunc())?.checked_mul(unit)?.checked_add(rounded(count.fract() * unit as f64)?)
}
