//! A value for every copy of a node, as numbers or as the bytes that a program already holds.

use std::borrow::Cow;
use std::fmt;

use glam::{DVec3, Quat, Vec3};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Form, Value, key_set};
use crate::{Error, Result, limits};

key_set! {
    /// Values for all the `copies` of a node, in their order.
    ///
    /// ```
    /// use inbetween::{Arrays, Node, Shape, Vec3, World};
    ///
    /// fn start(world: &mut World) -> inbetween::Result<()> {
    ///     let swarm = world.spawn(&Node::new().copies(2).each(Node::new().mesh(Shape::Cube)))?;
    ///     world.set_arrays(swarm, &Arrays::new().position(&[Vec3::X, Vec3::Y][..]).visible(&[1_u8, 0][..]))
    /// }
    /// ```
    pub struct Arrays {
        /// The positions, with three numbers for each copy. As bytes they are floats of 32 bits or 64.
        position: Array,
        /// The rotations, with a quaternion for each copy in the order x, y, z, w.
        rotation: Array,
        /// The scales, with one number or three for each copy.
        scale: Array,
        /// The tints, with four sRGB bytes for each copy: red, green, blue and alpha.
        tint: Array,
        /// A byte for each copy, which is 0 to hide it.
        visible: Array,
    }
}

/// One of a node's [`Arrays`]. Make it from a slice of `f32`, `Vec3`, `Quat` or `u8`. Bytes that are given for floats
/// are read as little-endian floats of 32 bits. Positions may also have 64 bits, which their length shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Array(Items);

#[derive(Clone, Debug, PartialEq)]
enum Items {
    Numbers(Vec<f32>),
    Bytes(Vec<u8>),
}

impl Array {
    /// Returns the array's positions if it is bytes that hold three 64-bit floats for each of the `copies`.
    pub(crate) fn wide_positions(&self, copies: usize) -> Option<impl Iterator<Item = DVec3> + Clone> {
        let Items::Bytes(bytes) = &self.0 else { return None };
        let (rows, _) = bytes.as_chunks().0.as_chunks::<3>();
        let positions = rows.iter().map(|row| DVec3::from(row.map(f64::from_le_bytes)));
        (bytes.len() == copies * size_of::<DVec3>()).then_some(positions)
    }

    /// Returns the array as floats. It must have the same count of floats for each of the `copies`, and that count must
    /// be one of `widths`.
    pub(crate) fn floats(&self, copies: usize, widths: &[usize]) -> Result<Cow<'_, [f32]>> {
        match &self.0 {
            Items::Numbers(numbers) => {
                check_length(numbers.len(), "numbers", copies, widths, 1).map(|()| numbers.into())
            }
            Items::Bytes(bytes) => {
                check_length(bytes.len(), "bytes", copies, widths, size_of::<f32>())?;
                Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
            }
        }
    }

    /// Returns the array as bytes. It must have `width` bytes for each of the `copies`.
    pub(crate) fn bytes(&self, copies: usize, width: usize) -> Result<Cow<'_, [u8]>> {
        match &self.0 {
            Items::Bytes(bytes) => check_length(bytes.len(), "bytes", copies, &[width], 1).map(|()| bytes.into()),
            Items::Numbers(numbers) => {
                check_length(numbers.len(), "numbers", copies, &[width], 1)?;
                let byte = |(index, &number): (usize, &f32)| {
                    Some(number as u8).filter(|&byte| f32::from(byte) == number).ok_or_else(|| {
                        Error::bad_value(format!("{number} is not a whole number from 0 to 255")).in_key(index)
                    })
                };
                numbers.iter().enumerate().map(byte).collect()
            }
        }
    }
}

fn check_length(length: usize, items: &str, copies: usize, widths: &[usize], item_size: usize) -> Result<()> {
    let due = widths.iter().map(|width| width * item_size * copies);
    if due.clone().any(|due| due == length) {
        return Ok(());
    }
    let due = Vec::from_iter(due.map(|due| due.to_string())).join(" or ");
    Err(Error::bad_value(format!("it has {length} {items}, and {copies} copies need {due}")))
}

impl From<&[f32]> for Array {
    fn from(numbers: &[f32]) -> Self {
        Self(Items::Numbers(numbers.into()))
    }
}

impl From<&[Vec3]> for Array {
    fn from(vectors: &[Vec3]) -> Self {
        bytemuck::cast_slice::<_, f32>(vectors).into()
    }
}

impl From<&[Quat]> for Array {
    fn from(quaternions: &[Quat]) -> Self {
        bytemuck::cast_slice::<_, f32>(quaternions).into()
    }
}

impl From<&[u8]> for Array {
    fn from(bytes: &[u8]) -> Self {
        Self(Items::Bytes(bytes.into()))
    }
}

/// An array has no `check` of its own. The world checks its items, since what they may be depends on its key.
impl Value for Array {
    fn form() -> Form {
        Form::Bytes.or(Form::Number.or(Form::Flag).or(Form::numbers(3)).or(Form::Number.list()).list())
    }
}

impl<'de> Deserialize<'de> for Array {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ArrayReader)
    }
}

struct ArrayReader;

impl<'de> Visitor<'de> for ArrayReader {
    type Value = Array;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of numbers, or base64")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Array, E> {
        let bytes = base64_simd::STANDARD.decode_to_vec(text);
        bytes
            .map(|bytes| Array(Items::Bytes(bytes)))
            .map_err(|_| E::custom("not base64 of the standard alphabet, with its padding"))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Array, E> {
        Ok(bytes.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Array, A::Error> {
        let mut numbers = Vec::new();
        Flattened(&mut numbers).visit_seq(list).map(|()| Array(Items::Numbers(numbers)))
    }

    /// Takes an empty table as an empty list, since Luau has one value for both.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Array, A::Error> {
        match map.next_key::<IgnoredAny>()? {
            None => Ok(Array(Items::Numbers(Vec::new()))),
            Some(_) => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

/// Appends an item's numbers to a flat list, so that a list of vectors reads the same as a list of their numbers.
struct Flattened<'a>(&'a mut Vec<f32>);

impl<'de> DeserializeSeed<'de> for Flattened<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Flattened<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.0.push(number as f32);
        Error::check_count(self.0.len(), 4 * limits::NODES, "numbers").map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.visit_f64(number as f64)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.visit_u64(flag.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Flattened(self.0))?.is_some() {}
        Ok(())
    }
}
