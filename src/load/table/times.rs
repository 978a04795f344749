//! How a column's cells become times.

use jiff::fmt::strtime;
use jiff::tz::Offset;

use super::header::{Name, is_among, number};
use crate::scene::{Calendar, Nanos, SECOND, TimeKind};
use crate::{Error, Result};

/// Units from 1973 on: a larger number than this is a time since 1970, in the finest unit that keeps it so.
const EPOCH_SECONDS: f64 = 1e8;
const FRAME_NAMES: &str = "frame frames frameid framenumber frameno framenum frameindex frameidx";

#[derive(Clone, Debug, PartialEq)]
pub enum TimeReader {
    Number { unit: Nanos, is_epoch: bool },
    Frames(f64),
    Iso,
    TimeOfDay,
    Pattern(String),
}

impl TimeReader {
    /// With the offset that the cell gives, if any.
    pub fn read(&self, cell: &str) -> Option<(Nanos, Option<Offset>)> {
        match self {
            Self::Number { unit, .. } => Some((scaled(cell, *unit)?, None)),
            Self::Frames(rate) => Some((rounded(number(cell, true)? / rate * SECOND as f64)?, None)),
            Self::Iso => Calendar::date(cell, Offset::UTC),
            Self::TimeOfDay => Some((Calendar::time_of_day(cell)?, None)),
            Self::Pattern(pattern) => {
                let parts = strtime::parse(pattern, cell).ok()?;
                let at = match (parts.timestamp(), parts.to_datetime(), parts.to_time()) {
                    (Some(at), ..) => at,
                    (_, Ok(civil), _) => parts.offset().unwrap_or(Offset::UTC).to_timestamp(civil).ok()?,
                    (_, _, Ok(time)) if !has_date(pattern) => {
                        Offset::UTC.to_timestamp(jiff::civil::date(1970, 1, 1).to_datetime(time)).ok()?
                    }
                    _ => return None,
                };
                Some((at.as_nanosecond().try_into().ok()?, parts.offset()))
            }
        }
    }

    pub fn kind(&self, offset: Option<Offset>) -> TimeKind {
        match self {
            Self::Number { is_epoch: true, .. } => TimeKind::Date(Some(Offset::UTC)),
            Self::Number { .. } => TimeKind::Seconds,
            Self::Frames(rate) => TimeKind::Frames(*rate),
            Self::TimeOfDay => TimeKind::TimeOfDay,
            Self::Pattern(pattern) if !has_date(pattern) => TimeKind::TimeOfDay,
            Self::Iso | Self::Pattern(_) => TimeKind::Date(offset),
        }
    }

    pub fn expected(&self) -> String {
        match self {
            Self::Number { .. } | Self::Frames(_) => "a number within 290 years of zero".to_owned(),
            Self::Iso => "a date such as 2018-08-01T14:00:00; --track time_format=… reads others".to_owned(),
            Self::TimeOfDay => "a time such as 14:00:00".to_owned(),
            Self::Pattern(pattern) => format!("a time in the format `{pattern}`"),
        }
    }

    /// For a column whose largest sampled cell is this number. `rate` is of frames, as a key or a comment gives it.
    pub fn for_numbers(name: &Name, largest: f64, rate: Option<f64>) -> Result<Self> {
        if let Some(rate) = rate {
            return Ok(Self::Frames(rate));
        }
        if counts_frames(name) {
            return Err(Error::bad_value(
                "its times are frames, at no stated rate; give --track rate=N, in frames a second",
            ));
        }
        let by_size = [1, 1000, 1_000_000, SECOND]
            .into_iter()
            .find(|&unit| largest * unit as f64 >= EPOCH_SECONDS * SECOND as f64);
        let unit = name.time_unit().or(by_size).unwrap_or(SECOND);
        Ok(Self::Number { unit, is_epoch: largest * unit as f64 >= EPOCH_SECONDS * SECOND as f64 })
    }
}

pub fn counts_frames(name: &Name) -> bool {
    is_among(&name.joined(), FRAME_NAMES)
}

/// From a comment such as `# framerate: 25.00`.
pub fn stated_rate(preamble: &str) -> Option<f64> {
    let text = preamble.to_lowercase();
    let after =
        ["framerate", "frame rate", "frame_rate"].iter().find_map(|word| text.split_once(word))?.1.lines().next()?;
    let digits = after.split(|c: char| !c.is_ascii_digit() && c != '.').find(|word| !word.is_empty())?;
    digits.parse().ok().filter(|rate| (1e-6..=1e9).contains(rate))
}

fn has_date(pattern: &str) -> bool {
    ["%Y", "%y", "%F", "%D", "%s"].iter().any(|field| pattern.contains(field))
}

fn rounded(nanos: f64) -> Option<Nanos> {
    (nanos.abs() < Nanos::MAX as f64).then_some(nanos.round() as Nanos)
}

/// The whole part is kept apart, since epoch seconds leave a 64-bit float no room for nanoseconds.
fn scaled(cell: &str, unit: Nanos) -> Option<Nanos> {
    let (whole, fraction) = cell.split_once(['.', ',']).unwrap_or((cell, ""));
    let Some(whole) = whole.parse::<Nanos>().ok().filter(|_| fraction.bytes().all(|digit| digit.is_ascii_digit()))
    else {
        return rounded(number(cell, true)? * unit as f64);
    };
    let share = fraction.bytes().rev().fold(0.0, |share, digit| (share + f64::from(digit - b'0')) / 10.0);
    whole.checked_mul(unit)?.checked_add(rounded(share * unit as f64)? * if cell.starts_with('-') { -1 } else { 1 })
}

/// The ways to read dates that have fitted every cell so far.
pub struct Candidates {
    readers: Vec<TimeReader>,
    /// A cell that two of them read differently.
    ambiguous: Option<String>,
}

impl Candidates {
    pub fn new() -> Self {
        let numeric = ["%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"];
        let dates = ["/", ".", "-"].into_iter().flat_map(|mark| numeric.map(|date| date.replace('/', mark)));
        let dates = dates.chain(["%d %b %Y", "%d-%b-%Y", "%b %d %Y", "%Y:%m:%d", "%Y%m%d"].map(String::from));
        let times = [
            "%H:%M:%S%.f",
            "%H:%M:%S%.f%:z",
            "%H:%M:%S%.f %z",
            "%H:%M:%S%.f %:z",
            "%H:%M",
            "%I:%M:%S%.f %p",
            "%I:%M %p",
        ];
        let patterns = dates.flat_map(|date| {
            [" ", "T", ", "].into_iter().flat_map(move |gap| {
                times.map(|time| format!("{date}{gap}{time}")).into_iter().chain((gap == " ").then(|| date.clone()))
            })
        });
        let readers = [TimeReader::Iso, TimeReader::TimeOfDay].into_iter().chain(patterns.map(TimeReader::Pattern));
        Self { readers: readers.collect(), ambiguous: None }
    }

    /// Says whether there is still a choice to make. A cell that none fits is left for the reading to report.
    pub fn narrow(&mut self, cell: &str) -> bool {
        let read = Vec::from_iter(self.readers.iter().map(|reader| reader.read(cell).map(|(time, _)| time)));
        let Some(first) = read.iter().flatten().next() else { return true };
        if self.ambiguous.is_none() && read.iter().flatten().any(|time| time != first) {
            self.ambiguous = Some(cell.to_owned());
        }
        let mut fits = read.iter();
        self.readers.retain(|_| fits.next().is_some_and(Option::is_some));
        self.readers.len() > 1 && self.readers[0] != TimeReader::Iso
    }

    pub fn choose(self) -> Result<TimeReader> {
        let differ = |cell: &String| self.readers.iter().any(|reader| reader.read(cell) != self.readers[0].read(cell));
        match (self.ambiguous.as_ref().filter(|cell| differ(cell)), &self.readers[..]) {
            (Some(cell), [TimeReader::Pattern(one), TimeReader::Pattern(other), ..]) => Err(Error::bad_value(format!(
                "`{cell:.40}` may have its day or its month first, and no row settles which; give --track 'time_format={one}' or --track 'time_format={other}'"
            ))),
            _ => Ok(self.readers[0].clone()),
        }
    }
}
