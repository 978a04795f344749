//! A key that may be absent, removed or set, and the macro that makes tables of such keys.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use crate::{Error, Result};

/// What a key can hold.
pub trait Value: Clone {
    /// Refuses a value that no scene may hold.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Takes in a later value: tables merge, and everything else is replaced.
    fn merge(&mut self, later: &Self) {
        self.clone_from(later);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Patch<T> {
    #[default]
    Keep,
    /// Back to the default: `null` in a feed, `false` in a script.
    Remove,
    Set(T),
}

impl<T> Patch<T> {
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Keep | Self::Remove => None,
        }
    }

    pub fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    pub fn or(&self, default: T) -> T
    where
        T: Copy,
    {
        self.get().copied().unwrap_or(default)
    }

    /// The key's new value, unless it is left alone.
    pub fn change(&self, default: T) -> Option<T>
    where
        T: Copy,
    {
        (!self.is_keep()).then(|| self.or(default))
    }

    /// What `current` becomes.
    pub fn merged_over(&self, current: Option<&T>) -> Option<T>
    where
        T: Value,
    {
        let mut merged = current.cloned().map_or(Self::Keep, Self::Set);
        merged.merge(self);
        merged.get().cloned()
    }
}

/// Keeps a node's table of keys small, since most nodes have few of them.
impl<T: Value> Value for Box<T> {
    fn check(&self) -> Result<()> {
        T::check(self)
    }

    fn merge(&mut self, later: &Self) {
        T::merge(self, later);
    }
}

impl<T: Value> Value for Patch<T> {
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
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Patch<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Removable(PhantomData))
    }
}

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
        // Many writers spell every number as a float, counts included.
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
        list.next_element::<de::IgnoredAny>()?
            .map_or(Ok(value), |_| Err(de::Error::custom("the list has too many items")))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Patch<T>, A::Error> {
        Self::set(MapAccessDeserializer::new(table))
    }
}

/// Reads one of the listed keys, and answers any other with the nearest.
#[derive(Clone, Copy)]
pub struct KnownKey(pub &'static [&'static str]);

impl KnownKey {
    pub fn find(self, key: &str) -> Result<&'static str> {
        let known = self.0.iter().copied();
        known.clone().find(|known| *known == key).ok_or_else(|| {
            let unknown = Error::unknown("key", key, known);
            let is_worth_listing = self.0.len() <= 12 && !unknown.to_string().ends_with('?');
            if is_worth_listing {
                unknown.reworded(format!("{unknown}; the keys are {}", self.0.join(", ")))
            } else {
                unknown
            }
        })
    }
}

impl<'de> DeserializeSeed<'de> for KnownKey {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KnownKey {
    type Value = &'static str;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Self::Value, E> {
        self.find(key).map_err(E::custom)
    }
}

/// Declares a table of keys once for Rust, scene files, feeds and scripts: its builder methods,
/// its reading, its range checks and its merging.
///
/// `key as "spelling"` renames a key, `=> range` bounds it, `shorthand` names the key that a bare
/// string stands for, `numeral` the one that a bare number does, and `either` names two keys of which a later one displaces the other.
macro_rules! table {
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $spelling:literal) => { $spelling };
    // Behind `Into`, a bare `4` would be taken for an `i32`, and refused.
    (@argument u32) => { u32 };
    (@argument f32) => { f32 };
    (@argument f64) => { f64 };
    // Files give positions in 64 bits, and Rust in 32.
    (@argument DVec3) => { impl Into<glam::Vec3> };
    (@argument Box<$type:ty>) => { impl Into<$type> };
    (@argument $type:ty) => { impl Into<$type> };
    (@stored $value:ident DVec3) => { Into::<glam::Vec3>::into($value).as_dvec3() };
    (@stored $value:ident Box) => { Box::new($value.into()) };
    (@stored $value:ident $type:ident) => { $value.into() };
    (
        $(#[$doc:meta])*
        $vis:vis struct $name:ident {
            $(
                $(#[$field_doc:meta])*
                $field:ident $(as $spelling:literal)?: $type:ident $(<$($parameter:ty),*>)? $(=> $range:expr)?,
            )*
        }
        $(shorthand $short:ident;)?
        $(numeral $numeral:ident;)?
        $(either $one:ident or $other:ident;)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $vis struct $name {
            $(pub(crate) $field: $crate::scene::keys::Patch<$type $(<$($parameter),*>)?>,)*
        }

        #[allow(dead_code, reason = "a private table is read from text, and need not be built by hand")]
        impl $name {
            const KEYS: $crate::scene::keys::KnownKey =
                $crate::scene::keys::KnownKey(&[$($crate::scene::keys::table!(@key $field $($spelling)?)),*]);

            /// A table that sets no key.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                $(#[$field_doc])*
                #[must_use]
                pub fn $field(
                    mut self,
                    value: $crate::scene::keys::table!(@argument $type $(<$($parameter),*>)?),
                ) -> Self {
                    self.$field = $crate::scene::keys::Patch::Set($crate::scene::keys::table!(@stored value $type));
                    self
                }
            )*

            /// Removes the key that files spell `key`, which puts its default back.
            pub fn without(mut self, key: &str) -> $crate::Result<Self> {
                let key = Self::KEYS.find(key)?;
                $(if key == $crate::scene::keys::table!(@key $field $($spelling)?) {
                    self.$field = $crate::scene::keys::Patch::Remove;
                })*
                Ok(self)
            }
        }

        impl $crate::scene::keys::Value for $name {
            fn check(&self) -> $crate::Result<()> {
                $(if let Some(value) = self.$field.get() {
                    $crate::scene::keys::Value::check(value)
                        $(.and_then(|()| $crate::scene::keys::check_range(*value, $range)))?
                        .map_err(|error| error.in_key($crate::scene::keys::table!(@key $field $($spelling)?)))?;
                })*
                $(if self.$one.get().is_some() && self.$other.get().is_some() {
                    let cause = concat!("give `", stringify!($one), "` or `", stringify!($other), "`, not both");
                    return Err($crate::Error::bad_value(cause).in_key(stringify!($other)));
                })*
                Ok(())
            }

            fn merge(&mut self, later: &Self) {
                $(
                    if later.$one.get().is_some() {
                        self.$other = $crate::scene::keys::Patch::Keep;
                    }
                    if later.$other.get().is_some() {
                        self.$one = $crate::scene::keys::Patch::Keep;
                    }
                )*
                $($crate::scene::keys::Value::merge(&mut self.$field, &later.$field);)*
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Keys;

                impl<'de> serde::de::Visitor<'de> for Keys {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        $(write!(f, "a {}, or ", stringify!($short))?;)?
                        write!(f, "a table of {} keys", stringify!($name).to_lowercase())
                    }

                    $(fn visit_str<E>(self, text: &str) -> Result<$name, E> {
                        Ok($name::new().$short(text))
                    })?

                    $(fn visit_f64<E>(self, number: f64) -> Result<$name, E> {
                        Ok($name::new().$numeral($crate::scene::keys::numeral(number)))
                    }

                    fn visit_i64<E>(self, number: i64) -> Result<$name, E> {
                        Ok($name::new().$numeral(number.to_string()))
                    }

                    fn visit_u64<E>(self, number: u64) -> Result<$name, E> {
                        Ok($name::new().$numeral(number.to_string()))
                    })?

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        let mut table = $name::new();
                        while let Some(key) = map.next_key_seed($name::KEYS)? {
                            $(if key == $crate::scene::keys::table!(@key $field $($spelling)?) {
                                table.$field = map.next_value()?;
                            })*
                        }
                        Ok(table)
                    }
                }

                deserializer.deserialize_any(Keys)
            }
        }
    };
}
pub(crate) use table;
