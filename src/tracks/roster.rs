//! Finds the object that a row is of, and names each new one.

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

/// Each object has its own entry in each period, and its id may be spelt in several ways.
const MOST_KEYS: usize = 8 * TABLE_OBJECTS;

/// A layout's index, with a row's id and period as the file spells them.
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

#[derive(Default)]
pub struct Roster {
    /// The text of a key that has several cells.
    joined: String,
    /// Each key so far, with its object, in the order of their first rows.
    keys: Vec<(Key<'static>, usize)>,
    /// The place of each key in `keys`.
    places: HashMap<Key<'static>, usize>,
    last_place: usize,
    /// Each object by its name and its period.
    objects: HashMap<(String, usize), usize>,
    /// The layout that each name belongs to.
    owners: HashMap<String, usize>,
    periods: HashMap<String, usize>,
}

impl Roster {
    /// Gives the object's place in the log, to which it adds a new one.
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
        // Most files go object by object, or through the objects in turn, and then nothing is looked up.
        let is_it = |&place: &usize| self.keys.get(place).is_some_and(|(known, _)| *known == key);
        let near = [self.last_place + 1, self.last_place].into_iter().find(is_it);
        let places: &HashMap<Key<'_>, usize> = &self.places;
        self.last_place = match near.or_else(|| places.get(&key).copied()) {
            Some(place) => place,
            None => {
                let key = key.into_owned();
                self.enrol(key, row, plan, layout, log)?
            }
        };
        Ok(self.keys[self.last_place].1)
    }

    #[cold]
    fn enrol(&mut self, key: Key<'static>, row: Row<'_>, plan: &Plan, layout: usize, log: &mut Log) -> Result<usize> {
        Error::check_count(self.keys.len() + 1, MOST_KEYS, "objects in all periods")?;
        let mut id = name_of(row, &plan.layouts[layout]);
        // A vehicle and a person may both be called `0`.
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
        self.places.insert(key.clone(), self.keys.len());
        self.keys.push((key, object));
        Ok(self.keys.len() - 1)
    }
}

/// The cells of the id and the layout's name, with spaces between. Texts that differ only in normalisation are one.
fn name_of(row: Row<'_>, layout: &Layout) -> String {
    let cells = layout.id.iter().map(|&column| row.cell(column).to_string());
    let parts = Vec::from_iter(cells.chain(layout.name.clone().filter(|_| !layout.has_own_id)));
    if parts.is_empty() {
        return "1".to_owned();
    }
    parts.join(" ").trim().nfc().collect()
}
