//! The macro that declares a choice of words, and reading one in any letter case.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Visitor};

/// An enum that is written as one word from a short list.
pub trait Choice: Copy + 'static {
    const WORDS: &[&str];
    /// The values, in the order of `WORDS`.
    const VALUES: &[Self];

    fn word(self) -> &'static str;

    /// Returns each word with its value.
    fn named() -> impl Iterator<Item = (&'static str, Self)> {
        Self::VALUES.iter().map(|&value| (value.word(), value))
    }

    fn find(text: &str) -> Option<Self> {
        Self::VALUES.iter().copied().find(|value| value.word().eq_ignore_ascii_case(text))
    }
}

/// Reads a [`Choice`] from its word, in any letter case.
pub struct ChoiceReader<T>(pub PhantomData<T>);

impl<T: Choice> Visitor<'_> for ChoiceReader<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a word, in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::find(text).ok_or_else(|| E::unknown_variant(text, T::WORDS))
    }
}

/// Implements [`Choice`] for an existing enum, so that a command-line flag can take it.
macro_rules! words {
    ($name:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        impl $crate::keys::Choice for $name {
            const WORDS: &[&str] = &[$($word),*];
            const VALUES: &[Self] = &[$(Self::$variant),*];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}
pub(crate) use words;

/// Declares public enums for keys to hold. A variant's doc comment is one line, which editors show.
macro_rules! choices {
    ($(
        $(#[$attribute:meta])*
        $name:ident { $(#[doc = $doc:literal] $(#[$default:meta])? $variant:ident = $word:literal,)* }
    )*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$attribute])*
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $doc] $(#[$default])? $variant,)*
        }

        $crate::keys::words!($name { $($variant = $word),* });

        impl $crate::keys::Value for $name {
            fn form() -> $crate::keys::Form {
                $crate::keys::Form::Choice(vec![$(($word, $doc.trim())),*])
            }
        }

        impl $crate::keys::Written for $name {
            fn written(&self) -> serde_json::Value {
                $crate::keys::Choice::word(*self).into()
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::keys::ChoiceReader(std::marker::PhantomData))
            }
        }
    )*};
}
pub(crate) use choices;
