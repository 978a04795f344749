//! The values that keys hold, and the ways each can be written.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use glam::{DVec3, EulerRot, Quat, Vec2, Vec3, Vec4};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, Visitor};

use super::Value;
use crate::scene::{Color, NodeId};
use crate::{Error, ErrorKind, Result, limits};

pub fn check_range<T: PartialOrd + fmt::Debug>(value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    // `Debug` gives a huge number an exponent, where `Display` would write out all its digits.
    let [value, low, high] =
        [&value, range.start(), range.end()].map(|number| format!("{number:?}").trim_end_matches(".0").to_owned());
    Err(Error::bad_value(format!("{value} is outside {low} to {high}")))
}

impl Value for bool {}
impl Value for u32 {}
impl Value for PathBuf {}

impl Value for String {
    fn check(&self) -> Result<()> {
        if self.len() > limits::NAME_BYTES {
            return Err(Error::new(ErrorKind::Limit, format!("a name may have {} bytes at most", limits::NAME_BYTES)));
        }
        Ok(())
    }
}

impl Value for f32 {
    fn check(&self) -> Result<()> {
        match self.abs() {
            size if size <= limits::MAGNITUDE => Ok(()),
            size if size.is_finite() => Err(Error::bad_value(format!("{self:e} is beyond ±{:e}", limits::MAGNITUDE))),
            _ => Err(Error::bad_value(format!("{self} is not a finite number"))),
        }
    }
}

impl Value for f64 {
    fn check(&self) -> Result<()> {
        (*self as f32).check()
    }
}

impl Value for Vec3 {
    fn check(&self) -> Result<()> {
        self.to_array().iter().try_for_each(f32::check)
    }
}

impl Value for DVec3 {
    fn check(&self) -> Result<()> {
        self.as_vec3().check()
    }
}

impl Value for Vec2 {
    fn check(&self) -> Result<()> {
        self.extend(0.0).check()
    }
}

impl<T: Value> Value for Vec<T> {
    fn check(&self) -> Result<()> {
        self.iter().enumerate().try_for_each(|(index, item)| item.check().map_err(|error| error.in_key(index)))
    }
}

/// Tables by name, such as a scene's materials.
impl<T: Value> Value for BTreeMap<String, T> {
    fn check(&self) -> Result<()> {
        self.iter().try_for_each(|(name, table)| table.check().map_err(|error| error.in_key(name)))
    }

    fn merge(&mut self, later: &Self) {
        for (name, table) in later {
            self.entry(name.clone()).and_modify(|earlier| earlier.merge(table)).or_insert_with(|| table.clone());
        }
    }
}

/// The forms that a short value takes in text.
pub(super) enum Literal {
    Number(f32),
    Two(Vec2),
    Three(Vec3),
    Four(Vec4),
    Text(String),
}

impl Literal {
    /// Reads any form, and lets `accept` say what it means or that it is not `expected`.
    fn read<'de, D: Deserializer<'de>, T>(
        deserializer: D,
        expected: &'static str,
        accept: impl FnOnce(Self) -> Option<Result<T>>,
    ) -> Result<T, D::Error> {
        let value = accept(Expecting { expected, shortest: 3 }.deserialize(deserializer)?);
        value.unwrap_or_else(|| Err(Error::bad_value(format!("expected {expected}")))).map_err(de::Error::custom)
    }

    pub fn color(self) -> Option<Result<Color>> {
        match self {
            Self::Text(text) => Some(text.parse()),
            Self::Three(c) => Some(Ok(Color::srgb(c.x, c.y, c.z))),
            Self::Four(c) => Some(Ok(Color::srgb(c.x, c.y, c.z).with_alpha(c.w))),
            Self::Number(_) | Self::Two(_) => None,
        }
    }
}

pub(super) struct Expecting {
    pub expected: &'static str,
    /// Of a list.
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
        let (mut numbers, mut length) = (Vec4::ZERO, 0);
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

/// An orientation, from a quaternion or from degrees about X, Y and Z, applied Z, then X, then Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rotation(Quat);

impl Rotation {
    pub(crate) fn is_finite(self) -> bool {
        self.0.is_finite()
    }

    pub(crate) fn quat(self) -> Quat {
        self.0.normalize()
    }
}

impl From<Quat> for Rotation {
    fn from(quaternion: Quat) -> Self {
        Self(quaternion)
    }
}

impl From<[f32; 3]> for Rotation {
    fn from(degrees: [f32; 3]) -> Self {
        let [x, y, z] = degrees.map(|angle| (angle % 360.0).to_radians());
        Self(Quat::from_euler(EulerRot::YXZ, y, x, z))
    }
}

impl Value for Rotation {
    fn check(&self) -> Result<()> {
        if !self.0.is_finite() {
            return Err(Error::bad_value("an angle is not a finite number"));
        }
        Vec4::from(self.0).try_normalize().map(drop).ok_or_else(|| Error::bad_value("a quaternion cannot be zero"))
    }
}

impl<'de> Deserialize<'de> for Rotation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Literal::read(deserializer, "three angles or a quaternion", |literal| match literal {
            Literal::Three(degrees) => Some(Ok(degrees.to_array().into())),
            Literal::Four(xyzw) => Some(Ok(Quat::from_vec4(xyzw).into())),
            _ => None,
        })
    }
}

/// One factor for all axes, or one for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub(crate) Vec3);

impl From<f32> for Scale {
    fn from(factor: f32) -> Self {
        Self(Vec3::splat(factor))
    }
}

impl From<Vec3> for Scale {
    fn from(factors: Vec3) -> Self {
        Self(factors)
    }
}

impl From<[f32; 3]> for Scale {
    fn from(factors: [f32; 3]) -> Self {
        Self(factors.into())
    }
}

impl Value for Scale {
    fn check(&self) -> Result<()> {
        self.0.check()
    }
}

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Literal::read(deserializer, "one number or three", |literal| match literal {
            Literal::Number(factor) => Some(Ok(factor.into())),
            Literal::Three(factors) => Some(Ok(factors.into())),
            _ => None,
        })
    }
}

impl Value for Color {
    fn check(&self) -> Result<()> {
        // Decoding 1.0 may round to just above it.
        let inside = self.0.cmpge(Vec4::ZERO) & self.0.cmple(Vec4::splat(1.0001));
        if inside.all() { Ok(()) } else { Err(Error::bad_value("a colour's channels go from 0 to 1")) }
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Literal::read(deserializer, "a colour such as \"#ff8000\"", Literal::color)
    }
}

/// Plain text, never markup. Make one from a `&str` or a `String`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub(crate) Arc<str>);

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

/// To twelve figures, so that 24 × 1.1 shows as 26.4.
pub fn numeral(number: f64) -> Text {
    format!("{number:.11e}").parse().unwrap_or(number).to_string().into()
}

impl Value for Text {
    fn check(&self) -> Result<()> {
        Error::check_count(self.0.len(), limits::TEXT_BYTES, "bytes")
    }
}

/// A score or a damage needs no quotes.
impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextReader)
    }
}

struct TextReader;

impl Visitor<'_> for TextReader {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text")
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(text.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Text, E> {
        Ok(numeral(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }
}

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// The panorama if there is one, and otherwise the sky that follows the sun.
    #[default]
    Sky,
    /// Zero alpha in a PNG.
    Transparent,
    /// A colour that comes out as given, whatever the exposure and tone mapping.
    Color(Color),
}

impl From<Color> for Background {
    fn from(color: Color) -> Self {
        Self::Color(color)
    }
}

impl FromStr for Background {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "sky" => Ok(Self::Sky),
            "transparent" => Ok(Self::Transparent),
            _ => text.parse().map(Self::Color).map_err(|_| {
                Error::bad_value(format!("`{text:.40}` is not `sky`, `transparent` or a colour such as \"#203040\""))
            }),
        }
    }
}

impl Value for Background {
    fn check(&self) -> Result<()> {
        if let Self::Color(color) = self { color.check() } else { Ok(()) }
    }
}

impl<'de> Deserialize<'de> for Background {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Literal::read(deserializer, "`sky`, `transparent` or a colour", |literal| match literal {
            Literal::Text(text) => Some(text.parse()),
            numbers => numbers.color().map(|color| color.map(Self::Color)),
        })
    }
}

/// A node, by handle or by name. `knight/hand` is the first node `hand` inside the model `knight`.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeRef(pub(crate) Reference);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reference {
    Id(NodeId),
    Name(String),
}

impl From<NodeId> for NodeRef {
    fn from(id: NodeId) -> Self {
        Self(Reference::Id(id))
    }
}

impl From<String> for NodeRef {
    fn from(name: String) -> Self {
        Self(Reference::Name(name))
    }
}

impl From<&str> for NodeRef {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl From<&String> for NodeRef {
    fn from(name: &String) -> Self {
        name.as_str().into()
    }
}

impl Value for NodeRef {}

impl<'de> Deserialize<'de> for NodeRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}
