//! Gives the reader's tokens to serde, and adds each key and list index to the errors that pass through it.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::Reader;
use super::numbers::Number;
use crate::Error;
use crate::keys::in_plain_words;

/// The deepest nesting of lists and objects. Each level takes some of the stack.
const MOST_DEPTH: u32 = 128;

/// An [`Error`] that serde can make.
#[derive(Debug)]
pub struct Fault(pub Error);

impl Fault {
    fn in_key(self, key: impl fmt::Display) -> Self {
        Self(self.0.in_key(format_args!("{key:.80}")))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        // serde calls JSON's `null` a "unit value", which means nothing to the writer of a feed.
        let cause = cause.to_string().replacen("invalid type: unit value", "invalid type: null", 1);
        Self(Error::bad_value(format_args!("{:.400}", in_plain_words(&cause))))
    }
}

impl Reader<'_> {
    /// Returns the error for a next value that is not what was `expected`, such as "found a list, expected …".
    pub fn unexpected(&mut self, expected: &'static str) -> Error {
        struct Refusal(&'static str);

        impl Visitor<'_> for Refusal {
            type Value = std::convert::Infallible;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.0)
            }
        }

        let Err(Fault(error)) = self.deserialize_any(Refusal(expected));
        error
    }

    /// Consumes the bracket that opens a list or an object.
    fn enter(&mut self) -> Result<(), Error> {
        if self.depth == MOST_DEPTH {
            return Err(self.syntax_error("lists and objects go too deep"));
        }
        self.depth += 1;
        self.offset += 1;
        Ok(())
    }
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.peek() {
            Some(b'"') => match self.string()? {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
            Some(b'[') => {
                let mut members = Members::enter(self, b']')?;
                let list = visitor.visit_seq(&mut members)?;
                members.leave("the list has too many items")?;
                Ok(list)
            }
            Some(b'{') => {
                let mut members = Members::enter(self, b'}')?;
                let object = visitor.visit_map(&mut members)?;
                members.leave("the object has too many keys")?;
                Ok(object)
            }
            Some(b't' | b'f') if matches!(self.word(), "true" | "false") => {
                let word = self.word();
                self.offset += word.len();
                visitor.visit_bool(word == "true")
            }
            Some(b'n') if self.take_null() => visitor.visit_unit(),
            _ => match self.number()? {
                Number::Unsigned(number) => visitor.visit_u64(number),
                Number::Negative(number) => visitor.visit_i64(number),
                Number::Float(number) => visitor.visit_f64(number),
            },
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.take_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// The members of the list or object that is being read.
struct Members<'reader, 'de> {
    reader: &'reader mut Reader<'de>,
    closing: u8,
    /// The number of members that have been started.
    count: usize,
    /// The key of the current member of an object.
    key: Cow<'de, str>,
    /// Whether the closing bracket has been consumed.
    has_ended: bool,
}

impl<'reader, 'de> Members<'reader, 'de> {
    #[inline]
    fn enter(reader: &'reader mut Reader<'de>, closing: u8) -> Result<Self, Fault> {
        reader.enter()?;
        Ok(Self { reader, closing, count: 0, key: Cow::Borrowed(""), has_ended: false })
    }

    /// Moves to the next member, and returns false if there is none.
    #[inline]
    fn advance(&mut self) -> Result<bool, Fault> {
        self.has_ended = self.has_ended || !self.reader.next_member(self.closing, self.count)?;
        self.count += 1;
        Ok(!self.has_ended)
    }

    /// Consumes the closing bracket. If the visitor has left members unread, it fails with `too_many`.
    #[inline]
    fn leave(&mut self, too_many: &str) -> Result<(), Fault> {
        self.reader.depth -= 1;
        if self.advance()? { Err(Error::bad_value(too_many).into()) } else { Ok(()) }
    }
}

impl<'de> de::SeqAccess<'de> for Members<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let index = self.count;
        if !self.advance()? {
            return Ok(None);
        }
        seed.deserialize(&mut *self.reader).map(Some).map_err(|fault| fault.in_key(index))
    }
}

impl<'de> de::MapAccess<'de> for Members<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        if !self.advance()? {
            return Ok(None);
        }
        self.key = self.reader.key()?;
        seed.deserialize(StrDeserializer::<Fault>::new(&self.key)).map(Some).map_err(|fault| fault.in_key(&self.key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(&mut *self.reader).map_err(|fault| fault.in_key(&self.key))
    }
}
