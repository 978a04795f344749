//! The macro that declares a key set: a struct, such as `Node`, whose fields are keys that may each be left out.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use crate::{Error, Result};

/// A view of a key set with a method for each key that has a default. The method returns that if the key is not set.
pub struct OrDefault<'a, T>(pub &'a T);

/// Reads the name of one of the listed keys. Any other name is an error that suggests the nearest.
#[derive(Clone, Copy)]
pub struct KnownKey(pub &'static [&'static str]);

impl KnownKey {
    pub fn find(self, key: &str) -> Result<&'static str> {
        let known = self.0.iter().copied();
        known.clone().find(|known| *known == key).ok_or_else(|| {
            let unknown = Error::unknown("key", key, known);
            if matches!(key, "color" | "colour") && self.0.contains(&"tint") {
                return unknown.reworded(format!("unknown key `{key}`; did you mean `tint`?"));
            }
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

/// Declares a key set once for Rust, scene files, feeds, scripts and editors. From the declaration come the builder
/// methods, the reader, the defaults, the range checks, the merging, the list of paths and the schema.
///
/// | syntax | meaning |
/// |---|---|
/// | `key: Type` | declares a key; a `PathBuf` is a path, which is made relative to the file that gave it |
/// | `key as "spelling": Type` | spells the key differently in files |
/// | `key: Type = value` | gives the key a default |
/// | `key: Type => range` | refuses a value outside the range |
/// | `measure key as Kind;` | has the file that a path names measured before any file is decoded; see `AssetKind` |
/// | `shorthand key;` | lets a bare string stand for a set with only this key |
/// | `numeral key;` | lets a bare number stand for a set with only this key |
/// | `either one or other;` | refuses both keys at once, and lets a later one displace the other |
macro_rules! key_set {
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $spelling:literal) => { $spelling };
    (@bare $field:ident $form:expr) => { $form };
    // Behind `Into`, a bare `4` would be taken for an `i32`, and refused.
    (@argument u32) => { u32 };
    (@argument f32) => { f32 };
    (@argument f64) => { f64 };
    // A position is stored in 64 bits, but its builder method takes the `Vec3` that the rest of the API uses.
    (@argument DVec3) => { impl Into<glam::Vec3> };
    (@argument Box<$type:ty>) => { impl Into<$type> };
    (@argument $type:ty) => { impl Into<$type> };
    (@stored $value:ident DVec3) => { Into::<glam::Vec3>::into($value).as_dvec3() };
    (@stored $value:ident Box) => { Box::new($value.into()) };
    (@stored $value:ident $type:ident) => { $value.into() };
    (
        $(#[doc = $doc:literal])*
        $vis:vis struct $name:ident {
            $(
                $(#[doc = $field_doc:literal])+
                $field:ident $(as $spelling:literal)?: $type:ident $(<$($parameter:ty),*>)?
                    $(= $default:expr)? $(=> $range:expr)?,
            )*
        }
        $(measure $measured:ident as $kind:ident;)*
        $(shorthand $short:ident;)?
        $(numeral $numeral:ident;)?
        $(either $one:ident or $other:ident;)*
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $vis struct $name {
            $(pub(crate) $field: $crate::keys::Patch<$type $(<$($parameter),*>)?>,)*
        }

        #[allow(dead_code, reason = "a private key set is read from text, and need not be built by hand")]
        impl $name {
            const KEYS: $crate::keys::KnownKey =
                $crate::keys::KnownKey(&[$($crate::keys::key_set!(@key $field $($spelling)?)),*]);

            /// The keys whose files are measured ahead, for a search of text that has not been parsed yet.
            pub(crate) const MEASURED_KEYS: &[(&str, $crate::keys::AssetKind)] =
                &[$((stringify!($measured), $crate::keys::AssetKind::$kind)),*];

            /// Returns the files that the measured keys name.
            pub(crate) fn measured_files(&self) -> Vec<($crate::keys::AssetKind, std::path::PathBuf)> {
                std::iter::empty()
                    $(.chain(self.$measured.get().map(|path| ($crate::keys::AssetKind::$kind, path.clone()))))*
                    .collect()
            }

            /// Returns a change that sets no key.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                $(#[doc = $field_doc])+
                $(#[doc = concat!("\nIts default is `", stringify!($default), "`.")])?
                #[must_use]
                pub fn $field(
                    mut self,
                    value: $crate::keys::key_set!(@argument $type $(<$($parameter),*>)?),
                ) -> Self {
                    self.$field = $crate::keys::Patch::Set($crate::keys::key_set!(@stored value $type));
                    self
                }
            )*

            /// Returns how many keys are set or removed.
            pub(crate) fn changed_key_count(&self) -> usize {
                0 $(+ usize::from(!self.$field.is_keep()))*
            }

            /// Returns the first key that is set or removed, as files spell it.
            pub(crate) fn first_changed_key(&self) -> Option<&'static str> {
                let changed = [$(!self.$field.is_keep()),*];
                changed.into_iter().position(|is_changed| is_changed).map(|index| Self::KEYS.0[index])
            }

            pub(crate) fn or_default(&self) -> $crate::keys::OrDefault<'_, Self> {
                $crate::keys::OrDefault(self)
            }

            /// Removes the key that files spell `key`, which puts its default back.
            pub fn without(mut self, key: &str) -> $crate::Result<Self> {
                let key = Self::KEYS.find(key)?;
                $(if key == $crate::keys::key_set!(@key $field $($spelling)?) {
                    self.$field = $crate::keys::Patch::Remove;
                })*
                Ok(self)
            }
        }

        #[allow(dead_code, reason = "some defaults are declared only for the schema")]
        impl $crate::keys::OrDefault<'_, $name> {
            $($(pub fn $field(&self) -> $type {
                self.0.$field.or($default)
            })?)*
        }

        impl $crate::keys::Value for $name {
            fn form() -> $crate::keys::Form {
                use $crate::keys::{Form, Key, KeySetForm};
                Form::KeySet(|| KeySetForm {
                    name: stringify!($name),
                    comment: &[$($doc),*],
                    keys: vec![$(
                        Key::new(
                            $crate::keys::key_set!(@key $field $($spelling)?),
                            &[$($field_doc),+],
                            <$type $(<$($parameter),*>)? as $crate::keys::Value>::form(),
                        )
                        $(.with_default::<$type>($default))?
                        $(.with_range::<$type>($range))?
                    ),*],
                    rivals: &[$([stringify!($one), stringify!($other)]),*],
                })
                $(.or($crate::keys::key_set!(@bare $short Form::Text)))?
                $(.or($crate::keys::key_set!(@bare $numeral Form::Number)))?
            }

            fn check(&self) -> $crate::Result<()> {
                $(if let Some(value) = self.$field.get() {
                    $crate::keys::Value::check(value)
                        $(.and_then(|()| $crate::keys::check_range(*value, $range)))?
                        .map_err(|error| error.in_key($crate::keys::key_set!(@key $field $($spelling)?)))?;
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
                        self.$other = $crate::keys::Patch::Keep;
                    }
                    if later.$other.get().is_some() {
                        self.$one = $crate::keys::Patch::Keep;
                    }
                )*
                $($crate::keys::Value::merge(&mut self.$field, &later.$field);)*
            }

            fn has_path(&self) -> bool {
                false $(|| $crate::keys::Value::has_path(&self.$field))*
            }

            fn visit_paths(&mut self, visit: &mut dyn FnMut(&mut std::path::PathBuf)) {
                $($crate::keys::Value::visit_paths(&mut self.$field, visit);)*
            }
        }

        // `for<'any>` makes each bound a condition, so a set with a key that cannot be written merely lacks this.
        impl $crate::keys::Written for $name where $(for<'any> $type $(<$($parameter),*>)?: $crate::keys::Written,)* {
            fn written(&self) -> serde_json::Value {
                let keys = [$((
                    $crate::keys::key_set!(@key $field $($spelling)?),
                    self.$field.get().map($crate::keys::Written::written),
                )),*];
                keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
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
                        Ok($name::new().$numeral($crate::keys::numeral(number)))
                    }

                    fn visit_i64<E>(self, number: i64) -> Result<$name, E> {
                        Ok($name::new().$numeral(number.to_string()))
                    }

                    fn visit_u64<E>(self, number: u64) -> Result<$name, E> {
                        Ok($name::new().$numeral(number.to_string()))
                    })?

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        let mut keys = $name::new();
                        while let Some(key) = map.next_key_seed($name::KEYS)? {
                            $(if key == $crate::keys::key_set!(@key $field $($spelling)?) {
                                keys.$field = map.next_value()?;
                            })*
                        }
                        Ok(keys)
                    }
                }

                deserializer.deserialize_any(Keys)
            }
        }
    };
}
pub(crate) use key_set;
