//! A key's value that is a list, where a list of one may be written as its item alone.

use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, SeqAccess, Visitor};

use super::{Form, Value};
use crate::{Error, Result, limits};

/// One item or a list of them. Make it from a text, or from an array or a `Vec` of texts.
#[derive(Clone, Debug, PartialEq)]
pub struct Several<T>(pub(crate) Vec<T>);

impl<'a, T: From<&'a str>> From<&'a str> for Several<T> {
    fn from(item: &'a str) -> Self {
        Self(vec![item.into()])
    }
}

impl<T, U: Into<T>> From<Vec<U>> for Several<T> {
    fn from(items: Vec<U>) -> Self {
        Self(items.into_iter().map(Into::into).collect())
    }
}

impl<T, U: Into<T>, const N: usize> From<[U; N]> for Several<T> {
    fn from(items: [U; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<T> super::Patch<Several<T>> {
    /// Returns the items that the key is set to, which are none if it is not set.
    pub fn items(&self) -> &[T] {
        self.get().map_or(&[], |several| &several.0)
    }
}

impl<T: Value> Value for Several<T> {
    fn form() -> Form {
        T::form().or(T::form().list())
    }

    fn check(&self) -> Result<()> {
        Error::check_count(self.0.len(), limits::LISTED, "items")?;
        match &self.0[..] {
            [item] => item.check(),
            _ => self.0.check(),
        }
    }

    fn has_path(&self) -> bool {
        self.0.iter().any(T::has_path)
    }

    fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        self.0.iter_mut().for_each(|item| item.visit_paths(visit));
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Several<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Items(PhantomData)).map(Self)
    }
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string, or a list of them")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        T::deserialize(text.into_deserializer()).map(|item| vec![item])
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Vec<T>, E> {
        T::deserialize(number.into_deserializer()).map(|item| vec![item])
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Vec<T>, E> {
        T::deserialize(number.into_deserializer()).map(|item| vec![item])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }
}
