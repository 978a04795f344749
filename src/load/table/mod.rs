//! Tables of timed positions: a look at the first rows settles how to read them, and one pass reads them all.

mod colors;
mod columns;
mod delimited;
mod gather;
mod geodesy;
mod gpx;
mod header;
mod json;
mod read;
mod sample;
mod scene;
mod source;
#[cfg(test)]
mod tests;
mod times;
mod trajectories;

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;

pub use self::scene::{assigned_tracks, table_scene};
use self::source::Source;
use super::Files;
use crate::lock::lock;
use crate::scene::Table;
use crate::scene::keys::Tracks;
use crate::{Error, Result};

pub fn read(files: &Files, keys: &Tracks) -> Result<Table> {
    let path = keys.file.get().ok_or_else(|| Error::bad_value("it needs a `file`"))?;
    let read = || {
        let source = Source::new(files, path);
        let plan = columns::plan(&source, keys)?;
        if !plan.guesses.is_empty() {
            tell(format!("{}: read as {}", path.display(), plan.guesses.join(" ")));
        }
        let gathered = gather::all(&source, &plan)?;
        if let Some((count, first)) = gathered.skipped {
            let (rows, place) = (if count == 1 { "row" } else { "rows" }, source.place(&plan.header, first));
            tell(format!("{}: skipped {count} {rows} with no position or time, from {place}", path.display()));
        }
        if let Some(number) = gathered.stray_zero() {
            let place = source.place(&plan.header, number);
            tell(format!(
                "{place}: latitude and longitude are 0, far from all else; empty those cells if there was no fix"
            ));
        }
        trajectories::table_of(gathered, &plan, keys).map_err(|error| error.at(path.display()))
    };
    let table = read();
    files.set_percent_read(0);
    table.map_err(Error::flattened)
}

/// Once, however often the scene restarts.
fn tell(news: String) {
    static TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&TOLD).insert(news.clone()) {
        // As an error is shown, so that a column's name cannot drive the terminal.
        _ = writeln!(std::io::stderr(), "{}", Error::bad_value(news));
    }
}
