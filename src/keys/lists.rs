//! Lists of numbers and of colours. They may be written flat, or as a list of short lists, which are called rows.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::literal::{Expecting, Literal};
use super::{Form, Value};
use crate::color::Color;
use crate::{Error, Result, limits};

/// A list of numbers. Make one from a number, or from a `Vec`, slice or array of `f32`, `u32`, `Vec2` or `Vec3`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    pub(crate) values: Arc<[f32]>,
    /// The length of the rows that the list was written in, or 1 if it was written flat.
    width: usize,
}

impl Numbers {
    /// Returns the numbers in rows of `N`. They may have been written flat, or in rows of that length.
    pub(crate) fn rows<const N: usize>(&self) -> Result<&[[f32; N]]> {
        match self.values.as_chunks() {
            _ if self.width > 1 && self.width != N => {
                Err(Error::bad_value(format!("its rows have {} numbers each, and need {N}", self.width)))
            }
            (rows, []) => Ok(rows),
            _ => Err(Error::bad_value(format!("it has {} numbers, which is not a multiple of {N}", self.values.len()))),
        }
    }

    /// Returns the numbers as a flat list, and refuses more than `most` of them.
    pub(crate) fn at_most(&self, most: usize) -> Result<&[f32]> {
        Error::check_count(self.values.len(), most, "numbers").map(|()| &self.values[..])
    }
}

impl From<f32> for Numbers {
    fn from(number: f32) -> Self {
        [number].into()
    }
}

/// Implements `From` for a slice, a `Vec` and an array of each item type, given the conversion of the slice.
macro_rules! from_lists {
    ($($list:ident of $item:ty = |$items:ident| $value:expr;)*) => {$(
        impl From<&[$item]> for $list {
            fn from($items: &[$item]) -> Self {
                $value
            }
        }

        impl From<Vec<$item>> for $list {
            fn from(items: Vec<$item>) -> Self {
                items[..].into()
            }
        }

        impl<const N: usize> From<[$item; N]> for $list {
            fn from(items: [$item; N]) -> Self {
                items[..].into()
            }
        }
    )*};
}

from_lists! {
    Numbers of f32 = |items| Self { values: items.into(), width: 1 };
    Numbers of u32 = |items| Self { values: items.iter().map(|&item| item as f32).collect(), width: 1 };
    Numbers of Vec2 = |items| Self { values: bytemuck::cast_slice(items).into(), width: 2 };
    Numbers of Vec3 = |items| Self { values: bytemuck::cast_slice(items).into(), width: 3 };
    Colors of Color = |items| Self(ColorList::Each(items.into()));
}

impl Value for Numbers {
    fn form() -> Form {
        Form::Number.or(Form::Number.or(Form::numbers(2)).or(Form::numbers(3)).or(Form::numbers(4)).list())
    }

    fn check(&self) -> Result<()> {
        self.values.iter().try_for_each(f32::check)
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListReader { takes_colors: false }).map(|(numbers, _)| numbers)
    }
}

/// A list of colours. Make one from a [`Color`], or from a `Vec`, slice or array of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Colors(ColorList);

#[derive(Clone, Debug, PartialEq)]
enum ColorList {
    Each(Arc<[Color]>),
    /// A flat list of channels. Whether a colour has three or four is known only once the number of colours is.
    Flat(Arc<[f32]>),
}

impl Colors {
    /// Returns the colours. A flat list of channels must hold exactly `flat_count` of them.
    pub(crate) fn resolve(&self, flat_count: usize) -> Result<Arc<[Color]>> {
        let channels = match &self.0 {
            ColorList::Each(colors) => return Ok(Arc::clone(colors)),
            ColorList::Flat(channels) if channels.is_empty() => return Ok(Arc::default()),
            ColorList::Flat(channels) => channels,
        };
        let Some(width) = [3, 4].into_iter().find(|width| width * flat_count == channels.len()) else {
            let given = channels.len();
            let [rgb, rgba] = [3, 4].map(|width| width * flat_count);
            return Err(Error::bad_value(format!("it has {given} numbers, and needs {rgb}, or {rgba} with alpha")));
        };
        let color = |c: &[f32]| Color::srgb(c[0], c[1], c[2]).with_alpha(c.get(3).copied().unwrap_or(1.0));
        let colors: Arc<[Color]> = channels.chunks(width).map(color).collect();
        colors.iter().try_for_each(Color::check).map(|()| colors)
    }
}

impl From<Color> for Colors {
    fn from(color: Color) -> Self {
        [color].into()
    }
}

impl Value for Colors {
    fn form() -> Form {
        Form::Hex.or(Form::Number.or(Color::form()).list())
    }

    fn check(&self) -> Result<()> {
        match &self.0 {
            ColorList::Each(colors) => colors.iter().try_for_each(Color::check),
            ColorList::Flat(_) => Ok(()),
        }
    }
}

impl<'de> Deserialize<'de> for Colors {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (numbers, colors) = deserializer.deserialize_any(ListReader { takes_colors: true })?;
        Ok(if colors.is_empty() { Self(ColorList::Flat(numbers.values)) } else { colors.into() })
    }
}

/// Reads a list as numbers or as colours. Of the pair that it returns, at least one is empty.
struct ListReader {
    takes_colors: bool,
}

impl ListReader {
    fn expected(&self) -> &'static str {
        if self.takes_colors { "a colour, or a list of colours" } else { "a number, or a list of numbers" }
    }
}

impl<'de> Visitor<'de> for ListReader {
    type Value = (Numbers, Vec<Color>);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(((number as f32).into(), Vec::new()))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        if !self.takes_colors {
            return Err(E::invalid_type(de::Unexpected::Str(text), &self));
        }
        Ok((Numbers::default(), vec![text.parse().map_err(E::custom)?]))
    }

    /// Takes an empty table as an empty list, since Luau has one value for both.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        match map.next_key::<IgnoredAny>()? {
            None => Ok(Default::default()),
            Some(_) => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut values = Vec::new();
        let mut colors = Vec::new();
        let mut width = None;
        let expected = if self.takes_colors { "a colour" } else { "a number, or a list of them" };
        while let Some(item) = list.next_element_seed(Expecting { expected, shortest: 2 })? {
            let before = values.len();
            match item {
                Literal::Number(number) => values.push(number),
                Literal::Two(row) if !self.takes_colors => values.extend(row.to_array()),
                Literal::Three(row) if !self.takes_colors => values.extend(row.to_array()),
                Literal::Four(row) if !self.takes_colors => values.extend(row.to_array()),
                other => {
                    let color = other.color().filter(|_| self.takes_colors);
                    let color = color.unwrap_or_else(|| Err(Error::bad_value(format!("each item must be {expected}"))));
                    colors.push(color.map_err(de::Error::custom)?);
                }
            }
            if *width.get_or_insert(values.len() - before) != values.len() - before {
                return Err(de::Error::custom("the list is ragged: its items are not all of one length"));
            }
            Error::check_count(values.len() + 4 * colors.len(), limits::INDICES, "numbers")
                .map_err(de::Error::custom)?;
        }
        Ok((Numbers { values: values.into(), width: width.unwrap_or(1) }, colors))
    }
}
