//! The entries under one key of a line, each of which is parsed as it is applied.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::files::json::{Dialect, Reader};
use crate::keys::{Environment, NodeRef};
use crate::{Error, Result};

/// How the value of a line's key is divided into entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// The whole value is one entry.
    Single,
    /// The value is a list, and each item is an entry.
    List,
    /// The value is an object, and each member is an entry that starts with its name.
    Named,
}

/// A type that a line's key may be declared with.
pub trait Section {
    type Entry;
    const LAYOUT: Layout;
}

impl<T> Section for Vec<T> {
    type Entry = T;
    const LAYOUT: Layout = Layout::List;
}

impl<T> Section for BTreeMap<String, T> {
    type Entry = T;
    const LAYOUT: Layout = Layout::Named;
}

macro_rules! single_sections {
    ($($type:ty),*) => {$(
        impl Section for $type {
            type Entry = Self;
            const LAYOUT: Layout = Layout::Single;
        }
    )*};
}

single_sections!(bool, u32, Environment, NodeRef);

/// Where an entry starts in the text of its line.
#[derive(Clone, Copy)]
pub struct EntryStart {
    /// The index in `LINE_KEYS` of the key that the entry is under.
    pub key: u8,
    pub offset: u32,
}

/// The entries under one key, in the order written. Each holds a `T`.
pub struct Entries<'a, T> {
    text: &'a str,
    starts: &'a [EntryStart],
    layout: Layout,
    dialect: Dialect,
    entry: PhantomData<T>,
}

impl<'a> Entries<'a, ()> {
    pub fn new(text: &'a str, starts: &'a [EntryStart], layout: Layout, dialect: Dialect) -> Self {
        Self { text, starts, layout, dialect, entry: PhantomData }
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Says what type the entries hold.
    pub fn of_type<T>(self) -> Entries<'a, T> {
        Entries { text: self.text, starts: self.starts, layout: self.layout, dialect: self.dialect, entry: PhantomData }
    }

    /// Returns the path that each entry gives under `key`, without parsing its other keys. It passes over faults, which
    /// are reported when the entry is applied.
    pub fn paths(self, key: &'static str) -> impl Iterator<Item = PathBuf> {
        let layout = self.layout;
        self.readers().filter_map(move |mut reader| {
            if layout == Layout::Named {
                reader.key().ok()?;
            }
            if !reader.take(b'{') {
                return None;
            }
            let mut count = 0;
            while reader.next_member(b'}', count).ok()? {
                if reader.key().ok()? == key {
                    return reader.read().ok();
                }
                reader.skip_value().ok()?;
                count += 1;
            }
            None
        })
    }
}

impl<'a, T: DeserializeOwned> Entries<'a, T> {
    /// Parses the items of a list one by one. An error has its item's index as a key.
    pub fn values(self) -> impl Iterator<Item = Result<T>> {
        self.readers().enumerate().map(|(index, mut reader)| reader.read().map_err(|error| error.in_key(index)))
    }

    /// Parses and applies each entry that has no name. An error in a list has its item's index as a key.
    pub fn each(self, mut apply: impl FnMut(T) -> Result<()>) -> Result<()> {
        let is_list = self.layout == Layout::List;
        for (index, mut reader) in self.readers().enumerate() {
            let applied = reader.read().and_then(&mut apply);
            applied.map_err(|error| if is_list { error.in_key(index) } else { error })?;
        }
        Ok(())
    }

    /// Parses and applies each named entry. An error has its entry's name as a key.
    pub fn each_named(self, mut apply: impl FnMut(&str, T) -> Result<()>) -> Result<()> {
        for mut reader in self.readers() {
            let name = reader.key()?;
            let applied = reader.read().and_then(|value| apply(&name, value));
            applied.map_err(|error| in_name(error, &name))?;
        }
        Ok(())
    }

    fn readers(self) -> impl Iterator<Item = Reader<'a>> {
        self.starts.iter().map(move |start| Reader::new(self.text, start.offset as usize, self.dialect))
    }
}

/// Adds a name that the user wrote to an error's key. A very long name is cut short.
pub fn in_name(error: Error, name: &str) -> Error {
    error.in_key(format_args!("{name:.80}"))
}
