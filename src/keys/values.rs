//! The values that are particular to scenes: rotations, scales, insets, colours, backgrounds and nodes.

use std::str::FromStr;

use glam::{DQuat, EulerRot, Quat, Vec2, Vec3, Vec4};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error as _};
use serde_json::Value as Json;

use super::literal::{Expecting, Literal};
use super::{Form, Value, Written, check_range};
use crate::color::Color;
use crate::id::NodeId;
use crate::{Error, Result, limits};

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
        // Systems round a single-precision sine differently, and one bit of a sun's direction moves a shadow's edge.
        let [x, y, z] = degrees.map(|angle| f64::from(angle % 360.0).to_radians());
        Self(DQuat::from_euler(EulerRot::YXZ, y, x, z).as_quat())
    }
}

impl Value for Rotation {
    fn form() -> Form {
        Form::numbers(3).or(Form::numbers(4))
    }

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
    fn form() -> Form {
        Form::Number.or(Form::numbers(3))
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }
}

impl Written for Scale {
    fn written(&self) -> Json {
        self.0.written()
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

/// A distance inwards from the edges of a box, in points. It is one number, or one for the sides and one for the top and
/// the bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inset(pub(crate) Vec2);

impl From<f32> for Inset {
    fn from(points: f32) -> Self {
        Self(Vec2::splat(points))
    }
}

impl From<[f32; 2]> for Inset {
    fn from(points: [f32; 2]) -> Self {
        Self(points.into())
    }
}

impl Value for Inset {
    fn form() -> Form {
        Form::Number.or(Form::numbers(2))
    }

    fn check(&self) -> Result<()> {
        self.0.to_array().into_iter().try_for_each(|points| check_range(points, 0.0..=limits::SCREEN_POINTS))
    }
}

impl Written for Inset {
    fn written(&self) -> Json {
        self.0.written()
    }
}

impl<'de> Deserialize<'de> for Inset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let expected = "one number or two";
        match (Expecting { expected, shortest: 2 }).deserialize(deserializer)? {
            Literal::Number(points) => Ok(points.into()),
            Literal::Two(points) => Ok(Self(points)),
            _ => Err(D::Error::custom(format!("expected {expected}"))),
        }
    }
}

impl Value for Color {
    fn form() -> Form {
        Form::Hex.or(Form::numbers(3)).or(Form::numbers(4))
    }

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

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// The background is the panorama if there is one, and otherwise the sky that follows the sun.
    #[default]
    Sky,
    /// The background has zero alpha in a PNG.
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
        match &*text.to_ascii_lowercase() {
            "sky" => Ok(Self::Sky),
            "transparent" => Ok(Self::Transparent),
            _ => text.parse().map(Self::Color).map_err(|_| {
                Error::bad_value(format!("`{text:.40}` is not `sky`, `transparent` or a colour such as \"#203040\""))
            }),
        }
    }
}

impl Value for Background {
    fn form() -> Form {
        let words = vec![("sky", "The panorama, or else the sky."), ("transparent", "Zero alpha in a PNG.")];
        Form::Choice(words).or(Color::form())
    }

    fn check(&self) -> Result<()> {
        if let Self::Color(color) = self { color.check() } else { Ok(()) }
    }
}

impl Written for Background {
    fn written(&self) -> Json {
        match self {
            Self::Sky => "sky".into(),
            Self::Transparent => "transparent".into(),
            Self::Color(color) => color.written(),
        }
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

impl Value for NodeRef {
    fn form() -> Form {
        Form::Node
    }
}

impl<'de> Deserialize<'de> for NodeRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}
