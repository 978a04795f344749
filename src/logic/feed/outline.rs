//! Finds where each entry of a line starts, and applies the entries in the order of their keys.
//!
//! A line's keys apply in a fixed order, whatever the order written. Parsing all of a line first would hold up to a
//! million large key sets in memory. So the line is only scanned for its brackets when it is read, and each entry is
//! parsed once, at the moment that it is applied.

use std::path::PathBuf;

use super::entries::{Entries, EntryStart, Layout, in_name};
use super::keys::{LINE_KEYS, index_of};
use super::target::Target;
use crate::files::json::Reader;
use crate::keys::{AssetKind, Material, Node, Patch, check_range};
use crate::logic::lines::dialect;
use crate::{Error, Result, limits};

/// Where the entries of one line start. They are sorted by key, and within a key they are in the order written.
pub struct Outline(Vec<EntryStart>);

impl Outline {
    pub fn scan(text: &str) -> Result<Self> {
        let mut reader = Reader::new(text, 0, dialect(false));
        if !reader.take(b'{') {
            return Err(reader.unexpected("an object such as {\"set\": {…}}"));
        }
        let mut starts = Vec::new();
        let mut entries_by_key = [0; LINE_KEYS.len()];
        let mut key_count = 0;
        while reader.next_member(b'}', key_count)? {
            let name = reader.key()?;
            let key = index_of(&name).map_err(|error| in_name(error, &name))?;
            let scanned = scan_entries(&mut reader, LINE_KEYS[key].layout, |offset| {
                entries_by_key[key] += 1;
                if entries_by_key[key] > limits::NODES {
                    return Err(Error::bad_value(format!("a key may have {} entries at most", limits::NODES)));
                }
                starts.push(EntryStart { key: key as u8, offset: offset as u32 });
                Ok(())
            });
            scanned.map_err(|error| error.in_key(&name))?;
            key_count += 1;
        }
        reader.end()?;
        starts.sort_by_key(|start| start.key);
        Ok(Self(starts))
    }

    /// Returns the bytes that the outline holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.0.capacity() * size_of::<EntryStart>()
    }

    /// Returns the value of the line's `tick`, if it has one. `text` is the text that was scanned.
    pub fn tick(&self, text: &str) -> Result<Option<u64>> {
        let mut stated = None;
        // A `Patch` takes a whole number that is written as a float, as `3.0` is.
        self.entries(text, index_of("tick")?, true).of_type().each(|tick: Patch<u32>| {
            stated = tick.get().copied();
            check_range(tick.or(0), 0..=limits::LINE_TICKS)
        })?;
        Ok(stated.map(u64::from))
    }

    /// Applies the line to the world. `text` is the text that was scanned.
    pub fn apply(&self, text: &str, target: &mut Target<'_>) -> Result<()> {
        target.world.check_room(self.files(text)?.into_iter())?;
        for (index, key) in LINE_KEYS.iter().enumerate() {
            let entries = self.entries(text, index, target.is_strict);
            (key.apply)(target, entries).map_err(|error| error.in_key(key.name))?;
        }
        Ok(())
    }

    /// Lists the textures and models that the line's materials and new nodes name, so that a line which cannot fit in
    /// memory is refused before any of them is loaded.
    fn files(&self, text: &str) -> Result<Vec<(AssetKind, PathBuf)>> {
        let mut files = Vec::new();
        for (line_key, measured_keys) in
            [("materials", Material::MEASURED_KEYS), ("spawn", Node::MEASURED_KEYS), ("put", Node::MEASURED_KEYS)]
        {
            for &(path_key, kind) in measured_keys {
                let entries = self.entries(text, index_of(line_key)?, false);
                // The entries are looked into only if the key's name occurs in the text. Most lines name no file, and
                // one search costs far less.
                if !entries.is_empty() && text.contains(path_key) {
                    files.extend(entries.paths(path_key).map(|path| (kind, path)));
                }
            }
        }
        Ok(files)
    }

    /// Returns the entries under the key that has this index in `LINE_KEYS`.
    fn entries<'a>(&'a self, text: &'a str, key: usize, is_strict: bool) -> Entries<'a, ()> {
        let first = self.0.partition_point(|start| usize::from(start.key) < key);
        let end = self.0.partition_point(|start| usize::from(start.key) <= key);
        Entries::new(text, &self.0[first..end], LINE_KEYS[key].layout, dialect(is_strict))
    }
}

/// Moves past the value of one key, and calls `found` with the offset of each entry in it.
fn scan_entries(reader: &mut Reader<'_>, layout: Layout, mut found: impl FnMut(usize) -> Result<()>) -> Result<()> {
    // `null` counts as no entries, since many languages write it for an empty list or object.
    if reader.take_null() {
        return Ok(());
    }
    let mut count = 0;
    match layout {
        Layout::Single => {
            found(reader.offset())?;
            reader.skip_value()?;
        }
        Layout::List if reader.take(b'[') => {
            while reader.next_member(b']', count)? {
                found(reader.offset())?;
                reader.skip_value().map_err(|error| error.in_key(count))?;
                count += 1;
            }
        }
        Layout::Named if reader.take(b'{') => {
            while reader.next_member(b'}', count)? {
                found(reader.offset())?;
                let name = reader.key()?;
                reader.skip_value().map_err(|error| in_name(error, &name))?;
                count += 1;
            }
        }
        Layout::List => return Err(reader.unexpected("a list")),
        Layout::Named => return Err(reader.unexpected("an object with names for keys")),
    }
    Ok(())
}
