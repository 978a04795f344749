//! Reads a short value that can be written in more than one way.

use std::fmt;

use glam::{Vec2, Vec3, Vec4};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use crate::color::Color;
use crate::{Error, Result};

/// The forms that a short value takes in text.
pub(super) enum Literal {
    Number(f32),
    Two(Vec2),
    Three(Vec3),
    Four(Vec4),
    Text(String),
}

impl Literal {
    /// Reads any form and passes it to `accept`. If that returns `None`, the error says what was `expected`.
    pub fn read<'de, D: Deserializer<'de>, T>(
        deserializer: D,
        expected: &'static str,
        accept: impl FnOnce(Self) -> Option<Result<T>>,
    ) -> Result<T, D::Error> {
        let value = accept(Expecting { expected, shortest: 3 }.deserialize(deserializer)?);
        value.unwrap_or_else(|| Err(Error::bad_value(format!("expected {expected}")))).map_err(de::Error::custom)
    }

    /// Returns the colour that the literal spells, or `None` if no colour has this form.
    pub fn color(self) -> Option<Result<Color>> {
        match self {
            Self::Text(text) => Some(text.parse()),
            Self::Three(c) => Some(Ok(Color::srgb(c.x, c.y, c.z))),
            Self::Four(c) => Some(Ok(Color::srgb(c.x, c.y, c.z).with_alpha(c.w))),
            Self::Number(_) | Self::Two(_) => None,
        }
    }
}

/// Reads a [`Literal`]. `expected` describes the wanted value for an error message.
pub(super) struct Expecting {
    pub expected: &'static str,
    /// The fewest numbers that a list may have, which is two or three.
    pub shortest: usize,
}

impl<'de> DeserializeSeed<'de> for Expecting {
    type Value = Literal;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Literal, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Expecting {
    type Value = Literal;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_f64<E>(self, number: f64) -> Result<Literal, E> {
        Ok(Literal::Number(number as f32))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Literal, E> {
        Ok(Literal::Number(number as f32))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Literal, E> {
        Ok(Literal::Number(number as f32))
    }

    fn visit_str<E>(self, text: &str) -> Result<Literal, E> {
        Ok(Literal::Text(text.to_owned()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Literal, A::Error> {
        let mut numbers = Vec4::ZERO;
        let mut length = 0;
        while let Some(number) = list.next_element::<f64>()? {
            numbers[length.min(3)] = number as f32;
            length += 1;
        }
        match length {
            2 if self.shortest == 2 => Ok(Literal::Two(Vec2::new(numbers.x, numbers.y))),
            3 => Ok(Literal::Three(numbers.truncate())),
            4 => Ok(Literal::Four(numbers)),
            _ => Err(de::Error::invalid_length(length, &self)),
        }
    }
}
