//! Converts between world time and a table's own time, such as a date or a frame number.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::{Error, Result};

/// A signed time in nanoseconds.
pub type Nanos = i64;
pub const SECOND: Nanos = 1_000_000_000;
pub const DAY: Nanos = 86_400 * SECOND;

/// How world time maps to a table's own time, and how that is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    /// The table's own time at world time 0.
    pub start: Nanos,
    pub kind: TimeKind,
    /// Whether the clock shows hundredths of a second.
    pub is_fine: bool,
}

/// What a table's times count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeKind {
    /// The times count from 1970. If the table has no UTC offset, they are taken as UTC.
    Date(Option<Offset>),
    TimeOfDay,
    Seconds,
    /// The times were frame numbers, at this many frames a second.
    Frames(f64),
}

impl Calendar {
    /// Converts a time, and clamps it far enough inside the range of `Nanos` that sums cannot overflow.
    pub fn nanos(time: Duration) -> Nanos {
        time.as_nanos().min(Nanos::MAX as u128 / 4) as Nanos
    }

    /// Writes a world time as the table's own time, for the clock.
    pub fn text(&self, time: Duration) -> String {
        let own = self.start.saturating_add(Self::nanos(time));
        let civil = |offset: Offset, pattern: &str| {
            let at = offset.to_datetime(Timestamp::from_nanosecond(own.into()).unwrap_or_default());
            let hundredths = if self.is_fine { format!(".{:02}", at.millisecond() / 10) } else { String::new() };
            format!("{}{hundredths}", at.strftime(pattern))
        };
        let seconds = format!("{:.*} s", if self.is_fine { 2 } else { 0 }, own as f64 / SECOND as f64);
        match self.kind {
            TimeKind::Date(None) => civil(Offset::UTC, "%Y-%m-%d %H:%M:%S"),
            TimeKind::Date(Some(Offset::UTC)) => civil(Offset::UTC, "%Y-%m-%d %H:%M:%S") + " UTC",
            TimeKind::Date(Some(offset)) => format!("{} UTC{offset}", civil(offset, "%Y-%m-%d %H:%M:%S")),
            TimeKind::TimeOfDay => civil(Offset::UTC, "%H:%M:%S"),
            TimeKind::Seconds => seconds,
            // A frame's own time was rounded to a nanosecond, so a small margin keeps it from showing as the frame
            // before.
            TimeKind::Frames(rate) => {
                format!("frame {}, {seconds}", (own as f64 / SECOND as f64 * rate + 1e-4).floor())
            }
        }
    }

    /// Writes a world time briefly, for the axis of a chart that spans this long. A short span is in seconds. Otherwise
    /// the offset from UTC is left out, and so is the date within a day.
    pub fn short_text(&self, time: Duration, span: Nanos) -> String {
        if span < 600 * SECOND {
            return format!("{} s", (time.as_secs_f64() * 100.0).round() / 100.0);
        }
        let text = self.text(time);
        let without_offset = text.split(" UTC").next().unwrap_or_default();
        let drops_date = matches!(self.kind, TimeKind::Date(_)) && span < DAY;
        without_offset.split_once(' ').filter(|_| drops_date).map_or(without_offset, |(_, rest)| rest).to_owned()
    }

    /// Returns the offset from UTC in which dates and times of day are written. It fails if the times are neither.
    pub fn utc_offset(&self) -> Result<Offset> {
        match self.kind {
            TimeKind::Date(offset) => Ok(offset.unwrap_or(Offset::UTC)),
            TimeKind::TimeOfDay => Ok(Offset::UTC),
            _ => Err(Error::bad_value("the table's times are not dates; give seconds")),
        }
    }

    /// Returns the world time of a date, or of the first occurrence of a time of day.
    pub fn find(&self, text: &str) -> Result<Duration> {
        let offset = self.utc_offset()?;
        let since_start = match (Self::date(text, offset), Self::time_of_day(text)) {
            (Some((own, _)), _) => own.saturating_sub(self.start),
            (_, Some(of_day)) => {
                let ahead = (of_day - Nanos::from(offset.seconds()) * SECOND - self.start % DAY).rem_euclid(DAY);
                if ahead > DAY - SECOND { ahead - DAY } else { ahead }
            }
            _ => {
                return Err(Error::bad_value(
                    "expected seconds, a time such as 14:00, or a date such as 2018-08-01T14:00:00",
                ));
            }
        };
        // A time less than a second before the first row counts as the start, since it may be copied from a clock that
        // shows whole seconds.
        if since_start <= -SECOND {
            return Err(Error::bad_value(format!("the table starts later, at {}", self.text(Duration::ZERO))));
        }
        Ok(Duration::from_nanos(since_start.max(0) as u64))
    }

    /// Parses an ISO 8601 date. Returns the time since 1970, and the text's own UTC offset if it has one.
    pub fn date(text: &str, otherwise: Offset) -> Option<(Nanos, Option<Offset>)> {
        let (bare, named) = text.strip_suffix(" UTC").map_or((text, None), |bare| (bare, Some(Offset::UTC)));
        let pieces = Pieces::parse(bare).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let offset = pieces.to_numeric_offset().or(named);
        let timestamp = offset.unwrap_or(otherwise).to_timestamp(civil).ok()?;
        Some((timestamp.as_nanosecond().try_into().ok()?, offset))
    }

    /// Parses a time such as `9:30` or `14:00:05.5`, and returns the time since midnight.
    pub fn time_of_day(text: &str) -> Option<Nanos> {
        let time: Time = match text.find(':')? {
            1 => format!("0{text}").parse().ok()?,
            2 => text.parse().ok()?,
            _ => return None,
        };
        Some(Time::midnight().duration_until(time).as_nanos() as Nanos)
    }
}
