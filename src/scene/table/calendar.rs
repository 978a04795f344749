//! World time in a table's own terms, and back.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::{Error, Result};

pub type Nanos = i64;
pub const SECOND: Nanos = 1_000_000_000;
pub const DAY: Nanos = 86_400 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calendar {
    /// The table's own time at world time 0.
    pub start: Nanos,
    pub kind: TimeKind,
    /// Whether its clock shows parts of a second.
    pub is_fine: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeKind {
    /// Since 1970. With no offset of its own it is taken as UTC.
    Date(Option<Offset>),
    TimeOfDay,
    Seconds,
    /// This many a second.
    Frames(f64),
}

impl Calendar {
    /// Far enough inside the range of `Nanos` for sums not to leave it.
    pub fn nanos(time: Duration) -> Nanos {
        time.as_nanos().min(Nanos::MAX as u128 / 4) as Nanos
    }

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
            // The nudge is for a frame's own time, which was rounded to a nanosecond.
            TimeKind::Frames(rate) => {
                format!("frame {}, {seconds}", (own as f64 / SECOND as f64 * rate + 1e-4).floor())
            }
        }
    }

    /// The world time of a date, or of the first such time of day.
    pub fn find(&self, text: &str) -> Result<Duration> {
        let offset = match self.kind {
            TimeKind::Date(offset) => offset.unwrap_or(Offset::UTC),
            TimeKind::TimeOfDay => Offset::UTC,
            _ => return Err(Error::bad_value("the table's times are not dates; give seconds")),
        };
        let since_start = match (Self::date(text, offset), Self::time_of_day(text)) {
            (Some((own, _)), _) => own.saturating_sub(self.start),
            (_, Some(of_day)) => (of_day - Nanos::from(offset.seconds()) * SECOND - self.start % DAY).rem_euclid(DAY),
            _ => {
                return Err(Error::bad_value(
                    "expected seconds, a time such as 14:00, or a date such as 2018-08-01T14:00:00",
                ));
            }
        };
        // A clock that shows whole seconds reads the same a little before the first row.
        let early = || Error::bad_value(format!("the table starts later, at {}", self.text(Duration::ZERO)));
        (since_start > -SECOND).then(|| Duration::from_nanos(since_start.max(0) as u64)).ok_or_else(early)
    }

    /// Reads ISO 8601, and gives the offset too if it has one of its own.
    pub fn date(text: &str, otherwise: Offset) -> Option<(Nanos, Option<Offset>)> {
        let (bare, named) = text.strip_suffix(" UTC").map_or((text, None), |bare| (bare, Some(Offset::UTC)));
        let pieces = Pieces::parse(bare).ok()?;
        let (civil, offset) =
            (pieces.date().to_datetime(pieces.time().unwrap_or_default()), pieces.to_numeric_offset().or(named));
        Some((offset.unwrap_or(otherwise).to_timestamp(civil).ok()?.as_nanosecond().try_into().ok()?, offset))
    }

    pub fn time_of_day(text: &str) -> Option<Nanos> {
        if text.find(':') == Some(1) {
            return Self::time_of_day(&format!("0{text}"));
        }
        let time: Time = Some(text).filter(|text| text.find(':') == Some(2))?.parse().ok()?;
        Some(Time::midnight().duration_until(time).as_nanos() as Nanos)
    }
}
