//! Finds the object that a row belongs to, and names each new object.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use super::log::Log;
use super::roles::{Layout, Plan};
use super::rows::Object;
use super::source::{Cell, Row};
use crate::limits::{NAME_BYTES, TABLE_OBJECTS};
use crate::{Error, Result};

/// The most entries in `Roster::keys`. Each object has one in each period, and more if the file writes its id in
/// several Unicode forms.
const MOST_KEYS: usize = 8 * TABLE_OBJECTS;

/// What a row's object is looked up by: its layout's index, and its cells of id and period as the file has them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Integer(usize, i64),
    Text(usize, Cow<'a, str>),
}

impl Key<'_> {
    fn into_owned(self) -> Key<'static> {
        match self {
            Self::Integer(layout, integer) => Key::Integer(layout, integer),
            Self::Text(layout, text) => Key::Text(layout, text.into_owned().into()),
        }
    }
}

/// The map from a row's id and period to its object.
#[derive(Default)]
pub struct Roster {
    /// A buffer for the text of a key that has several cells.
    joined: String,
    /// Each key so far with its object's index, in the order of their first rows.
    keys: Vec<(Key<'static>, usize)>,
    /// The index of each key in `keys`.
    key_indices: HashMap<Key<'static>, usize>,
    /// The index in `keys` of the previous row's key.
    last_index: usize,
    /// Each object's index, by its name and its period.
    objects: HashMap<(String, usize), usize>,
    /// The layout that each name belongs to.
    owners: HashMap<String, usize>,
    /// Each period's index, by its name.
    periods: HashMap<String, usize>,
}

impl Roster {
    /// Returns the index in the log of a row's object, and adds the object if it is new.
    #[inline]
    pub fn find(&mut self, row: Row<'_>, plan: &Plan, layout: usize, log: &mut Log) -> Result<usize> {
        let columns = || plan.layouts[layout].id.iter().chain(plan.period.as_ref().map(|period| &period.column));
        let mut cells = columns().map(|&column| row.cell(column));
        let key = match (cells.next(), cells.next()) {
            (None, _) => Key::Integer(layout, 0),
            (Some(Cell::Integer(integer)), None) => Key::Integer(layout, integer),
            (Some(Cell::Text(text)), None) => Key::Text(layout, text.into()),
            _ => {
                self.joined.clear();
                columns().for_each(|&column| _ = write!(self.joined, "{}\0", row.cell(column)));
                Key::Text(layout, self.joined.as_str().into())
            }
        };
        // Most files go object by object, or through the objects in turn, so trying the next key and the same key saves
        // a hash lookup.
        let is_match = |&index: &usize| self.keys.get(index).is_some_and(|(known, _)| *known == key);
        let near = [self.last_index + 1, self.last_index].into_iter().find(is_match);
        let key_indices: &HashMap<Key<'_>, usize> = &self.key_indices;
        self.last_index = match near.or_else(|| key_indices.get(&key).copied()) {
            Some(index) => index,
            None => {
                let key = key.into_owned();
                self.enrol(key, row, plan, layout, log)?
            }
        };
        Ok(self.keys[self.last_index].1)
    }

    /// Adds a new key, and its object if that is new too. Returns the key's index.
    #[cold]
    fn enrol(&mut self, key: Key<'static>, row: Row<'_>, plan: &Plan, layout: usize, log: &mut Log) -> Result<usize> {
        Error::check_count(self.keys.len() + 1, MOST_KEYS, "objects in all periods")?;
        let mut id = name_of(row, &plan.layouts[layout]);
        // Two layouts may use the same id, such as a vehicle and a person both called `0`, so the later one gets a
        // prefix.
        if *self.owners.entry(id.clone()).or_insert(layout) != layout {
            id = format!("{} {id}", plan.layouts[layout].name.as_deref().unwrap_or_default());
            self.owners.insert(id.clone(), layout);
        }
        Error::check_count(id.len(), NAME_BYTES, "bytes in an id")?;
        Error::check_count(self.owners.len(), TABLE_OBJECTS, "objects")?;

        let period = plan
            .period
            .as_ref()
            .map(|period| format!("{:.200}", row.cell(period.column).to_string()))
            .unwrap_or_default();
        let period = *self.periods.entry(period).or_insert_with_key(|period| {
            log.periods.push(period.clone());
            log.periods.len() - 1
        });
        let object = *self.objects.entry((id, period)).or_insert_with_key(|(id, _)| {
            log.objects.push(Object { id: id.clone(), period, ..Object::default() });
            log.objects.len() - 1
        });
        self.key_indices.insert(key.clone(), self.keys.len());
        self.keys.push((key, object));
        Ok(self.keys.len() - 1)
    }
}

/// Returns an object's name. It is the cells of its id, and then its layout's name unless the layout `has_own_id`,
/// joined by spaces and normalised to Unicode's form C. An object with neither is named `1`.
fn name_of(row: Row<'_>, layout: &Layout) -> String {
    let cells = layout.id.iter().map(|&column| row.cell(column).to_string());
    let mut parts = Vec::from_iter(cells);
    if !layout.has_own_id {
        parts.extend(layout.name.clone());
    }
    if parts.is_empty() {
        return "1".to_owned();
    }
    parts.join(" ").trim().nfc().collect()
}
