//! Reads tables of timed positions, in steps. Each step adds what it assumed or left out to one report.
//!
//! | step | from | to |
//! |---|---|---|
//! | `formats` | bytes | rows of cells |
//! | `columns` | a sample of those rows | columns with a type, a unit and a decimal mark |
//! | `roles` | columns | a plan, which says which is the time, the position and the id |
//! | `gather` | every row | each object's rows |
//! | `repair` | each object's rows | rows in order, one for each time, with no strays |
//! | `geodesy` | degrees | metres |
//! | `plausibility` and `facing` | the motion | the units and axes that agree with it |
//! | `trajectories` | rows | a `Reading`, which has every object's trajectory |
//! | `show` | a `Reading` | the `Table` that is played, with its filter, colours and labels |
//!
//! These modules use a few terms:
//!
//! - A *record* is one row of the file. From `gather` on, a *row* is one object's position at one time.
//! - A *wide* table has columns for several objects in each record, so that a record gives several rows.
//! - An object's *step* is its move from one row to the next.
//! - A *period* is a part of a table in which time starts again, such as a half of a match.
//! - A *stray* is a row whose position or time is impossibly far from those of the other rows.

mod cells;
mod columns;
mod facing;
mod formats;
mod gather;
mod geodesy;
mod log;
mod midnight;
mod plausibility;
mod reading;
mod records;
mod repair;
mod report;
mod roles;
mod roster;
mod rows;
mod sharing;
mod show;
mod source;
#[cfg(test)]
mod tests;
mod trajectories;

use std::sync::Arc;

use self::columns::Sample;
pub use self::reading::Reading;
use self::records::FileRecords;
use self::report::Notes;
use self::roles::Plan;
pub use self::show::Heights;
use self::source::Source;
use crate::files::Files;
use crate::keys::Tracks;
use crate::{Error, Result};

/// Reads the table that a node's `tracks` key names.
pub fn read(files: &Files, keys: &Tracks) -> Result<Reading> {
    let path = keys.file.get().ok_or_else(|| Error::bad_value("it needs a `file`"))?;
    let reading = read_in_steps(&Source { files, path }, keys);
    files.set_percent_read(0);
    reading
}

fn read_in_steps(source: &Source<'_>, keys: &Tracks) -> Result<Reading> {
    let in_file = |error: Error| error.at(source.file());
    let sample = Sample::of(source, keys.decimal.get().copied())?;
    let mut notes = Notes::new(source, &sample.header);
    let plan = Plan::new(source, &sample, keys, &mut notes).map_err(in_file)?;
    let mut log = gather::all(source, &sample, &plan, notes)?;
    let max_step = repair::all(&mut log, &plan, keys).map_err(in_file)?;
    let origin = geodesy::project(&mut log, &plan, keys).map_err(in_file)?;
    plausibility::check(&mut log, &plan).map_err(in_file)?;
    let facing = facing::settle(&mut log, &plan, keys);
    let records = Arc::new(FileRecords::new(source, sample, &mut log));
    let findings = trajectories::Findings { max_step, origin, facing };
    let whole = trajectories::table_of(log, &plan, keys, &findings, records.clone()).map_err(in_file)?;
    Ok(Reading::new(whole, records, &plan, keys))
}
