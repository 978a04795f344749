//! The values of keys, and the patches that keep, remove or set them.

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, Visitor};

use super::Form;
use crate::Result;

/// A type that a key can hold.
pub trait Value: Clone {
    /// Returns the ways in which a value of this type can be written.
    fn form() -> Form;

    /// Refuses a value that no scene may hold.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Takes in a later value. Key sets merge key by key, and maps merge name by name. By default the value is
    /// replaced.
    fn merge(&mut self, later: &Self) {
        self.clone_from(later);
    }

    /// Returns whether the value is a path, or has one among its keys.
    fn has_path(&self) -> bool {
        false
    }

    /// Calls `visit` on every path in the value. A key holds a path by being declared as a `PathBuf`.
    fn visit_paths(&mut self, _visit: &mut dyn FnMut(&mut PathBuf)) {}
}

/// What a change says about one key.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Patch<T> {
    /// The key is not mentioned, so it stays as it is.
    #[default]
    Keep,
    /// The key goes back to its default. A feed writes this as `null`, and a script as `false`.
    Remove,
    Set(T),
}

impl<T> Patch<T> {
    /// Returns a patch that sets the value if there is one, and otherwise keeps the key.
    pub fn if_some(value: Option<T>) -> Self {
        value.map_or(Self::Keep, Self::Set)
    }

    /// Returns the value that the patch sets.
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Keep | Self::Remove => None,
        }
    }

    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    /// Returns the value that the patch sets, or else `default`.
    pub fn or(&self, default: T) -> T
    where
        T: Copy,
    {
        self.get().copied().unwrap_or(default)
    }

    /// Returns the key's new value, which is `default` if the key is removed, or `None` if the key is kept.
    pub fn change(&self, default: T) -> Option<T>
    where
        T: Copy,
    {
        (!self.is_keep()).then(|| self.or(default))
    }

    /// Applies the patch to a stored value, which is `None` where the key is not set.
    pub fn merge_into(&self, stored: &mut Option<T>)
    where
        T: Value,
    {
        match (self, stored.as_mut()) {
            (Self::Keep, _) => {}
            (Self::Remove, _) => *stored = None,
            (Self::Set(later), Some(value)) => value.merge(later),
            (Self::Set(later), None) => *stored = Some(later.clone()),
        }
    }

    /// Returns whether the key has a value once the patch is applied.
    pub fn is_present_after(&self, was_present: bool) -> bool {
        self.get().is_some() || (self.is_keep() && was_present)
    }

    /// Turns a patch that keeps the key into one that removes it.
    pub fn or_removed(self) -> Self {
        if self.is_keep() { Self::Remove } else { self }
    }

    /// Runs `convert` on the value, if the patch sets one. An error is placed in `key`.
    pub fn try_map<U>(&self, key: &str, convert: impl FnOnce(&T) -> Result<U>) -> Result<Option<U>> {
        self.get().map(convert).transpose().map_err(|error| error.in_key(key))
    }
}

/// Large values are boxed to keep `Node` small, since most nodes set few keys.
impl<T: Value> Value for Box<T> {
    fn form() -> Form {
        T::form()
    }

    fn check(&self) -> Result<()> {
        T::check(self)
    }

    fn merge(&mut self, later: &Self) {
        T::merge(self, later);
    }

    fn has_path(&self) -> bool {
        T::has_path(self)
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        T::visit_paths(self, visit);
    }
}

impl<T: Value> Value for Patch<T> {
    fn form() -> Form {
        Form::Removable(Box::new(T::form()))
    }

    fn check(&self) -> Result<()> {
        self.get().map_or(Ok(()), T::check)
    }

    fn merge(&mut self, later: &Self) {
        match (self, later) {
            (_, Self::Keep) => {}
            (Self::Set(value), Self::Set(later)) => value.merge(later),
            (earlier, later) => earlier.clone_from(later),
        }
    }

    fn has_path(&self) -> bool {
        self.get().is_some_and(T::has_path)
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        if let Self::Set(value) = self {
            value.visit_paths(visit);
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Patch<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Removable(PhantomData))
    }
}

/// Reads a patch, which may be the mark that removes a key.
struct Removable<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Removable<T> {
    type Value = Patch<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_none<E: de::Error>(self) -> Result<Patch<T>, E> {
        Ok(Patch::Remove)
    }

    /// A Luau table cannot hold nil, so its reader offers `false`, which removes any key but a boolean.
    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Patch<T>, E> {
        PatchVisitor(PhantomData).visit_bool::<E>(value).or(Ok(Patch::Remove))
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<Patch<T>, D::Error> {
        value.deserialize_any(PatchVisitor(PhantomData))
    }
}

/// Reads the value that a patch sets, by handing whatever was written to the value's own reader.
struct PatchVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> PatchVisitor<T> {
    fn set<D: Deserializer<'de>>(value: D) -> Result<Patch<T>, D::Error> {
        T::deserialize(value).map(Patch::Set)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for PatchVisitor<T> {
    type Value = Patch<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Patch<T>, E> {
        Self::set(value.into_deserializer())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Patch<T>, E> {
        Self::set(value.into_deserializer())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Patch<T>, E> {
        Self::set(value.into_deserializer())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Patch<T>, E> {
        // A whole float is passed on as an integer, since many programs write every number as a float, counts included.
        if value.fract() == 0.0 && value.abs() <= f64::from(u32::MAX) {
            return self.visit_i64(value as i64);
        }
        Self::set(value.into_deserializer())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Patch<T>, E> {
        Self::set(value.into_deserializer())
    }

    fn visit_bytes<E: de::Error>(self, value: &[u8]) -> Result<Patch<T>, E> {
        Self::set(value.into_deserializer())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Patch<T>, A::Error> {
        let value = Self::set(SeqAccessDeserializer::new(&mut list))?;
        if list.size_hint() == Some(0) {
            return Ok(value);
        }
        list.next_element::<de::IgnoredAny>()?
            .map_or(Ok(value), |_| Err(de::Error::custom("the list has too many items")))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Patch<T>, A::Error> {
        Self::set(MapAccessDeserializer::new(table))
    }
}
