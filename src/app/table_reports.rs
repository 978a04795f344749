//! Prints how each table was read.

use std::io::Write;
use std::sync::{Mutex, Once};

use crate::lock::lock;
use crate::logic::Sources;
use crate::scene::TableReport;
use crate::terminal::{printable, quoted};
use crate::world::World;

/// Prints each report once, however often the scene restarts.
pub fn print_new(world: &World) {
    static PRINTED: Mutex<Vec<TableReport>> = Mutex::new(Vec::new());
    for report in world.table_reports() {
        let mut printed = lock(&PRINTED);
        if !printed.contains(report) {
            print(report);
            printed.push(report.clone());
        }
    }
}

/// Says once how to get a map, if FILE is a table of latitudes and longitudes that has none.
pub fn hint_at_maps(world: &World, sources: &Sources) {
    static HINT: Once = Once::new();
    if sources.is_table() && world.lacks_a_map() {
        let hint = "for a map under it, give --map with tiles, such as 'tiles/{z}/{x}/{y}.png' or a server's URL";
        HINT.call_once(|| _ = writeln!(std::io::stderr(), "{hint}"));
    }
}

fn print(report: &TableReport) {
    let flags = Vec::from_iter(report.guesses().iter().map(|guess| format!("--track {}", quoted(guess))));
    let guess = if flags.is_empty() { None } else { Some(format!("read as {}", flags.join(" "))) };
    for line in guess.as_deref().into_iter().chain([report.summary()]) {
        // Standard error may be closed, which is no reason to stop.
        _ = writeln!(std::io::stderr(), "{}: {}", report.file(), printable(line));
    }
    for warning in report.warnings() {
        log::warn!(target: "inbetween", "{warning}");
    }
}
