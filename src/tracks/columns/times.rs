//! Reads a column's cells as times.

use std::fmt::Write;

use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

use super::numbers::{NumberColumn, Unreadable, is_missing};
use super::zones::split_zone;
use crate::scene::{Calendar, DAY, Nanos, SECOND, TimeKind};
use crate::tracks::source::Cell;

/// The format of a column of times.
#[derive(Clone, Debug, PartialEq)]
pub enum TimeReader {
    /// A count of the column's unit. If it counts from a date, `zero` is that date in nanoseconds since 1970.
    Number { zero: Option<Nanos> },
    /// A count of frames, at this many a second.
    Frames(f64),
    /// Seconds and nanoseconds since 1970 in two columns, as ROS writes them.
    SecondsAndNanos,
    /// An ISO 8601 date, with or without a time.
    Iso,
    /// Hours, minutes and perhaps seconds: a time of day, or a length of time.
    Clock,
    /// Minutes and seconds.
    Minutes,
    /// A date or a time in this `strptime` pattern.
    Pattern(String),
}

/// The time that a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParsedTime {
    pub time: Nanos,
    /// The offset from UTC, if the cell states one.
    pub offset: Option<Offset>,
    /// For a time in the hour that a zone's clocks repeat, how much later its second occurrence is. Otherwise it is
    /// zero.
    pub repeat: Nanos,
}

impl From<Nanos> for ParsedTime {
    fn from(time: Nanos) -> Self {
        Self { time, offset: None, repeat: 0 }
    }
}

/// The reader of each row's time, from one column or from several that are joined by spaces.
#[derive(Clone, Debug)]
pub struct TimeColumn {
    pub columns: Vec<usize>,
    pub reader: TimeReader,
    /// The decimal mark and the unit of a time that is a number.
    pub number: NumberColumn,
}

impl TimeColumn {
    /// Returns a row's time cell. If the time has several columns, their text is joined in `joined`.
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
            // A column of dates may have been exported from instants, so a time of midnight is dropped from it.
            _ = write!(joined, "{} ", text.trim_end_matches("T00:00:00").trim_end_matches(" 00:00:00"));
        }
        Cell::Text(joined.trim_end())
    }

    /// Reads a time cell. A cell that is NaN or `is_missing` gives `None`.
    #[inline]
    pub fn read(&self, cell: Cell<'_>) -> Result<Option<ParsedTime>, Unreadable> {
        let unit = self.number.unit as Nanos;
        let parsed = match (cell, &self.reader) {
            (Cell::Instant(time), _) => Some(time.into()),
            (Cell::Text(text), _) if is_missing(text) => return Ok(None),
            (Cell::Float(float), _) if float.is_nan() => return Ok(None),
            (_, TimeReader::Frames(rate)) => {
                rounded(self.number.read(cell)? / rate * SECOND as f64).map(ParsedTime::from)
            }
            (_, TimeReader::Number { zero }) => {
                let since = match cell {
                    Cell::Integer(count) => count.checked_mul(unit),
                    Cell::Text(text) => self.read_count(text)?,
                    Cell::Float(count) => of_float(count, unit),
                    Cell::Instant(_) => None,
                };
                let since = since.and_then(|since| since.checked_mul(self.number.sign as Nanos));
                since.and_then(|since| since.checked_add(zero.unwrap_or(0))).map(ParsedTime::from)
            }
            (Cell::Text(text), reader) => reader.read_text(text),
            (typed, reader) => reader.read_text(&typed.to_string()),
        };
        parsed.map(Some).ok_or_else(|| Unreadable::Not(self.reader.expected()))
    }

    /// Reads a count of the column's unit as nanoseconds, or as `None` if it is out of range.
    fn read_count(&self, text: &str) -> Result<Option<Nanos>, Unreadable> {
        if self.number.is_as_rust_writes(text)
            && let Some(nanos) = exact_nanos(text, self.number.unit as Nanos)
        {
            return Ok(Some(nanos));
        }
        let (plain, unit) = self.number.parts(text)?;
        Ok(exact_nanos(&plain, unit as Nanos))
    }
}

impl TimeReader {
    /// Reads a time from its text. Returns `None` if it does not fit, and always for `Number` and `Frames`, which
    /// `TimeColumn::read` handles.
    pub fn read_text(&self, text: &str) -> Option<ParsedTime> {
        match self {
            Self::Number { .. } | Self::Frames(_) => None,
            Self::SecondsAndNanos => {
                let (seconds, nanos) = text.split_once(' ')?;
                exact_nanos(seconds, SECOND)?.checked_add(exact_nanos(nanos, 1)?).map(ParsedTime::from)
            }
            Self::Clock => clock(text).map(ParsedTime::from),
            Self::Minutes => minutes_and_seconds(text).map(ParsedTime::from),
            Self::Iso | Self::Pattern(_) => {
                let with_zone = split_zone(text).and_then(|(date, zone)| self.date(date, Some(&zone)));
                with_zone.or_else(|| self.date(text, None))
            }
        }
    }

    fn date(&self, text: &str, zone: Option<&TimeZone>) -> Option<ParsedTime> {
        let Self::Pattern(pattern) = self else {
            let pieces = Pieces::parse(text).ok()?;
            let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            return resolve_zone(civil, pieces.to_numeric_offset(), zone);
        };
        let parts = strtime::parse(pattern, text).ok()?;
        if let Some(instant) = parts.timestamp() {
            return Some(ParsedTime {
                time: instant.as_nanosecond().try_into().ok()?,
                offset: parts.offset(),
                repeat: 0,
            });
        }
        let civil =
            if has_date(pattern) { parts.to_datetime() } else { parts.to_time().map(|time| time.on(1970, 1, 1)) };
        let named = parts.iana_time_zone().and_then(|name| TimeZone::get(name).ok());
        resolve_zone(civil.ok()?, parts.offset(), named.as_ref().or(zone))
    }

    /// Returns how a clock should show times in this format.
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

/// Converts a civil time to an instant. An offset in the cell takes priority over the name of a zone. With neither, the
/// time is taken as UTC.
fn resolve_zone(civil: DateTime, offset: Option<Offset>, zone: Option<&TimeZone>) -> Option<ParsedTime> {
    let (Some(zone), None) = (zone, offset) else {
        let time = offset.unwrap_or(Offset::UTC).to_timestamp(civil).ok()?.as_nanosecond().try_into().ok()?;
        return Some(ParsedTime { time, offset, repeat: 0 });
    };
    let readings = zone.to_ambiguous_timestamp(civil);
    let first = readings.compatible().ok()?;
    let repeat = first.duration_until(readings.later().ok()?).as_nanos() as Nanos;
    Some(ParsedTime { time: first.as_nanosecond().try_into().ok()?, offset: Some(zone.to_offset(first)), repeat })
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
    let seconds =
        exact_nanos(&seconds.replace(',', "."), SECOND).filter(|seconds| (0..60 * SECOND).contains(seconds))?;
    Some(Nanos::from(minutes.parse::<u16>().ok()?) * 60 * SECOND + seconds)
}

fn rounded(nanos: f64) -> Option<Nanos> {
    (nanos.abs() < Nanos::MAX as f64).then_some(nanos.round() as Nanos)
}

/// Converts a count of `unit` to nanoseconds. The digits before the point are parsed as an integer, because a 64-bit
/// float cannot hold the seconds since 1970 to the nanosecond.
fn exact_nanos(plain: &str, unit: Nanos) -> Option<Nanos> {
    let (whole, fraction) = plain.split_once('.').unwrap_or((plain, ""));
    let has_plain_fraction = fraction.bytes().all(|digit| digit.is_ascii_digit());
    let whole = match whole.parse::<Nanos>() {
        Ok(whole) if has_plain_fraction => whole,
        _ => return of_float(plain.parse().ok()?, unit),
    };
    let share = fraction.bytes().rev().fold(0.0, |share, digit| (share + f64::from(digit - b'0')) / 10.0);
    let sign = if plain.starts_with('-') { -1 } else { 1 };
    whole.checked_mul(unit)?.checked_add(sign * rounded(share * unit as f64)?)
}

fn of_float(count: f64, unit: Nanos) -> Option<Nanos> {
    rounded(count.trunc())?.checked_mul(unit)?.checked_add(rounded(count.fract() * unit as f64)?)
}
