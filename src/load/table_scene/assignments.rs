//! Turns `--track` and `--map` into the keys of a node's `tracks`, as a scene file would have them.

use toml::{Table, Value as Toml};

use crate::keys::{Tracks, Value, in_plain_words};
use crate::{Error, ErrorKind, Result};

/// The keys whose column may be negated.
const COLUMN_KEYS: [&str; 9] = ["x", "y", "z", "latitude", "longitude", "altitude", "heading", "yaw", "rotation"];
/// The keys whose lists may be written with commas and no brackets.
const LIST_KEYS: [&str; 5] = ["rotation", "stretch", "origin", "color_range", "map_bounds"];
/// The keys that each assignment adds an item to.
const ADDING_KEYS: [&str; 3] = ["where", "map", "plot"];
/// The keys that hold a user's own text, which may look like a number or a date.
const TEXT_KEYS: [&str; 2] = ["map_credit", "font"];

/// Parses each `KEY=VALUE`, and merges them.
pub fn assigned_keys(assignments: &[String]) -> Result<Table> {
    let mut keys = Table::new();
    for assignment in assignments {
        let usage = |error: Error| Error::new(ErrorKind::Usage, error).at(format_args!("--track {assignment}"));
        let (key, text) = assignment.split_once('=').ok_or_else(|| usage(Error::bad_value("expected KEY=VALUE")))?;
        let key = key.trim();
        let mut value = parsed(key, text.trim());
        if let Some(earlier) = keys.get(key).filter(|_| ADDING_KEYS.contains(&key)) {
            let items = |value: &Toml| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
            value = Toml::Array([items(earlier), items(&value)].concat());
        }
        let latest = Table::from_iter([(key.to_owned(), value)]);
        tracks_of(&latest).map_err(usage)?;
        // Of two keys that cannot go together, the later displaces the earlier.
        keys.retain(|name, earlier| {
            let mut both = latest.clone();
            both.entry(name).or_insert_with(|| earlier.clone());
            tracks_of(&both).is_ok()
        });
        keys.extend(latest);
    }
    Ok(keys)
}

/// Reads and checks keys that are in TOML's form.
pub fn tracks_of(keys: &Table) -> Result<Tracks> {
    let tracks: Tracks =
        keys.clone().try_into().map_err(|error: toml::de::Error| Error::bad_value(in_plain_words(error.message())))?;
    tracks.check().map(|()| tracks)
}

/// Parses a key's value. A shell strips quotes, so what is not a TOML value is a string.
fn parsed(key: &str, text: &str) -> Toml {
    let item = |text: &str| match text.trim().parse() {
        // A negative integer here is the number of a negated column, which the key takes as a string.
        Ok(Toml::Integer(..0)) if COLUMN_KEYS.contains(&key) => text.trim().into(),
        Ok(value) if value.is_str() || !TEXT_KEYS.contains(&key) => value,
        _ => text.trim().into(),
    };
    match item(text) {
        list @ Toml::Array(_) => list,
        _ if LIST_KEYS.contains(&key) => Toml::Array(text.trim_matches(['[', ']']).split(',').map(item).collect()),
        other => other,
    }
}
