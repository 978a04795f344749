//! Parses the names of time zones.

use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};

use super::name::look_up;

/// The abbreviations that usually have one meaning, with their offsets from UTC in minutes.
const ABBREVIATIONS: [(&str, i32); 21] = [
    ("UTC GMT UT Z WET", 0),
    ("CET MEZ BST WEST WAT", 60),
    ("CEST MESZ EET SAST CAT", 120),
    ("EEST MSK EAT", 180),
    ("IST", 330),
    ("SGT HKT AWST", 480),
    ("JST KST", 540),
    ("ACST", 570),
    ("AEST", 600),
    ("ACDT", 630),
    ("AEDT", 660),
    ("NZST", 720),
    ("NZDT", 780),
    ("ADT BRT", -180),
    ("EDT AST", -240),
    ("EST CDT", -300),
    ("CST MDT", -360),
    ("MST PDT", -420),
    ("PST AKDT", -480),
    ("AKST", -540),
    ("HST", -600),
];

/// Parses a name such as `America/Denver` or `CEST`, or an offset such as `+02:00` or `GMT-7`.
pub fn zone_named(name: &str) -> Option<TimeZone> {
    if let Some(minutes) = look_up(&ABBREVIATIONS, name) {
        return Offset::from_seconds(60 * minutes).ok().map(TimeZone::fixed);
    }
    let offset = name.trim_start_matches("UTC").trim_start_matches("GMT");
    if offset.len() == 2
        && let Ok(hours) = offset.parse()
    {
        return Offset::from_hours(hours).ok().map(TimeZone::fixed);
    }
    let is_zone = offset.starts_with(['+', '-']) || name.contains('/');
    if is_zone { DateTimeParser::new().parse_time_zone(offset).ok() } else { None }
}

/// Splits a date from the name of a zone at its end, as in `09:30 America/Denver` and `09:30[Europe/Oslo]`.
pub fn split_zone(cell: &str) -> Option<(&str, TimeZone)> {
    let (date, name) = cell.rsplit_once([' ', '[', '('])?;
    let name = name.trim_end_matches([']', ')']);
    if !name.starts_with(char::is_alphabetic) {
        return None;
    }
    Some((date.trim_end(), zone_named(name)?))
}
