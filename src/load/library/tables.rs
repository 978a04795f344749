//! Loads tables and their maps. Each file is read once, however many ways it is shown in.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use super::Library;
use crate::files::normalized;
use crate::keys::{MapSource, Tracks};
use crate::load::map;
use crate::lock::lock;
use crate::scene::{Lease, Leased, MapSheet, Table};
use crate::tracks::{self, Reading};
use crate::weight::Weigh;
use crate::{Error, Result};

/// The files that have been read as tables, and their maps. A window shares these among its runs, so that a new filter
/// reads no file and fetches no tile.
#[derive(Clone, Default)]
pub struct SharedTables(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    readings: Vec<(Tracks, Arc<Reading>)>,
    maps: Vec<(MapKey, Arc<dyn MapSheet>)>,
}

/// All that a map is loaded from: the keys that read its table and name its layers, and the table's `relief_level`.
type MapKey = (Tracks, Option<u8>);

impl fmt::Debug for SharedTables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedTables").finish_non_exhaustive()
    }
}

/// What one library keeps of its tables.
#[derive(Default)]
pub struct Tables {
    pub shared: SharedTables,
    /// Each table that may still be in use, with the keys that it was made by.
    shown: Vec<(Tracks, Weak<Leased<Table>>)>,
    /// The tables that were made last are kept alive, since a scene is fitted to them before a world asks for them.
    latest: Vec<Lease<Table>>,
}

impl Tables {
    /// Lets go of all that nothing else uses.
    pub fn forget_idle(&mut self) {
        self.latest.clear();
        self.shown.retain(|(_, table)| table.strong_count() > 0);
        let mut known = lock(&self.shared.0);
        known.readings.retain(|(_, reading)| reading.is_shown());
        known.maps.retain(|(_, map)| Arc::strong_count(map) > 1);
    }

    /// Forgets all that was read from a file, which has been replaced.
    pub fn forget_file(&mut self, path: &Path) {
        let is_other = |keys: &Tracks| keys.file.get().is_none_or(|file| normalized(file) != path);
        self.shown.retain(|(keys, _)| is_other(keys));
        let mut known = lock(&self.shared.0);
        known.readings.retain(|(keys, _)| is_other(keys));
        known.maps.clear();
    }
}

impl Library {
    pub(super) fn load_table(&mut self, keys: &Tracks) -> Result<Lease<Table>> {
        let keys = keys.for_table();
        let shown = &self.tables.shown;
        if let Some(lease) = shown.iter().filter(|(known, _)| *known == keys).find_map(|(_, table)| table.upgrade()) {
            return Ok(lease);
        }
        let reading = self.reading(&keys.for_reading())?;
        let relief = keys.relief.try_map("relief", |source| {
            self.check_may_use(source)?;
            map::heights_under(&self.files, source, &reading.whole).map_err(Error::flattened)
        });
        let mut relief = relief?;
        let table = reading.show(&keys, relief.as_mut().map(|relief| &mut **relief as _))?;
        // Another way of showing the same file replaces the last, so that logic cannot pile them up.
        self.tables.latest.retain(|other| !Arc::ptr_eq(&other.0.records, &table.records));
        self.tables.shown.retain(|(_, table)| table.strong_count() > 0);
        let bytes = table.heap_bytes();
        self.make_room(bytes)?;
        let lease = self.memory.admit(Leased(Arc::new(table)), bytes);
        self.tables.shown.push((keys, Arc::downgrade(&lease)));
        self.tables.latest.push(Arc::clone(&lease));
        Ok(lease)
    }

    fn reading(&mut self, keys: &Tracks) -> Result<Arc<Reading>> {
        let shared = &self.tables.shared.0;
        if let Some((_, reading)) = lock(shared).readings.iter().find(|(known, _)| known == keys) {
            return Ok(Arc::clone(reading));
        }
        let is_of_file =
            |table: &Lease<Table>| keys.file.get().is_some_and(|file| Path::new(table.0.report.file()) == file);
        self.tables.latest.retain(|table| !is_of_file(table));
        lock(shared).readings.retain(|(_, reading)| reading.is_shown());
        let reading = Arc::new(tracks::read(&self.files, keys)?);
        lock(shared).readings.push((keys.clone(), Arc::clone(&reading)));
        Ok(reading)
    }

    pub(super) fn load_map(&mut self, keys: &Tracks, table: &Table) -> Result<Arc<dyn MapSheet>> {
        let Tracks { map, map_bounds, relief, .. } = keys.clone();
        let key = (Tracks { map, map_bounds, relief, ..keys.for_reading() }, table.relief_level);
        if let Some((_, sheet)) = lock(&self.tables.shared.0).maps.iter().find(|(known, _)| *known == key) {
            return Ok(Arc::clone(sheet));
        }
        keys.map_sources().try_for_each(|source| self.check_may_use(source))?;
        lock(&self.tables.shared.0).maps.retain(|(_, map)| Arc::strong_count(map) > 1);
        let sheet = map::load(&self.files, keys, table, &mut self.memory)?;
        lock(&self.tables.shared.0).maps.push((key, Arc::clone(&sheet)));
        Ok(sheet)
    }

    /// Refuses tiles in a saved run. It could not hold them, and opening it must reach no server.
    fn check_may_use(&self, source: &MapSource) -> Result<()> {
        if self.files.is_of_saved_run && source.is_tiles() {
            return Err(Error::bad_value("a saved run cannot hold a map's tiles; use a picture or GeoJSON"));
        }
        Ok(())
    }
}
