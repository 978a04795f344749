//! What keys accept, as data. Schemas for editors are made from it.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec2, Vec3};
use serde_json::{Value as Json, json};

use crate::color::Color;

/// A way to write a value.
pub enum Form {
    Flag,
    Number,
    /// A whole number from 0 up.
    Count,
    Text,
    /// `#rrggbb` or `#rrggbbaa`.
    Hex,
    /// One of these words in any letter case, each with what it means.
    Choice(Vec<(&'static str, &'static str)>),
    /// One of these names, in exactly this letter case.
    Name(Vec<&'static str>),
    /// A node's name, or in a script the node itself.
    Node,
    /// Base64, or in a script a buffer.
    Bytes,
    /// A list of the given length, or of any length if that is `None`.
    List(Box<Form>, Option<usize>),
    /// Values under names that the user chooses, as a scene's materials are.
    Named(Box<Form>),
    /// A key set. It is behind a function, since a node's `each` makes the form of `Node` contain itself.
    KeySet(fn() -> KeySetForm),
    /// A value that may also be `null` in a feed or `false` in a script, which removes its key.
    Removable(Box<Form>),
    /// Any one of these forms.
    Either(Vec<Form>),
}

impl Form {
    pub fn numbers(length: usize) -> Self {
        Self::List(Box::new(Self::Number), Some(length))
    }

    pub fn list(self) -> Self {
        Self::List(Box::new(self), None)
    }

    pub fn or(self, other: Self) -> Self {
        let alternatives = |form| if let Self::Either(forms) = form { forms } else { vec![form] };
        Self::Either([self, other].into_iter().flat_map(alternatives).collect())
    }
}

/// The description of one key set, such as `Node`.
pub struct KeySetForm {
    pub name: &'static str,
    /// The lines of the key set's doc comment.
    pub comment: &'static [&'static str],
    pub keys: Vec<Key>,
    /// Pairs of keys that cannot both be set.
    pub rivals: &'static [[&'static str; 2]],
}

impl KeySetForm {
    pub fn description(&self) -> String {
        first_paragraph(self.comment)
    }
}

/// The description of one key.
pub struct Key {
    pub name: &'static str,
    comment: &'static [&'static str],
    pub form: Form,
    pub default: Option<Json>,
    pub range: Option<[Json; 2]>,
}

impl Key {
    pub fn new(name: &'static str, comment: &'static [&'static str], form: Form) -> Self {
        Self { name, comment, form, default: None, range: None }
    }

    pub fn with_default<T: Written>(self, default: T) -> Self {
        Self { default: Some(default.written()), ..self }
    }

    pub fn with_range<T: Written>(self, range: RangeInclusive<T>) -> Self {
        Self { range: Some([range.start(), range.end()].map(T::written)), ..self }
    }

    /// Returns the key's description with its range and its default, since editors show only the description.
    pub fn description(&self) -> String {
        let range = self.range.as_ref().map(|[low, high]| format!(" Range: {low} to {high}."));
        let default = self.default.as_ref().map(|default| format!(" Default: {default}."));
        first_paragraph(self.comment) + &range.unwrap_or_default() + &default.unwrap_or_default()
    }
}

fn first_paragraph(comment: &[&str]) -> String {
    Vec::from_iter(comment.iter().map(|line| line.trim()).take_while(|line| !line.is_empty())).join(" ")
}

/// A value that can be written as JSON: a key's default or a bound of its range in a schema, or a player's settings.
pub trait Written {
    fn written(&self) -> Json;
}

impl Written for bool {
    fn written(&self) -> Json {
        json!(self)
    }
}

impl Written for u32 {
    fn written(&self) -> Json {
        json!(self)
    }
}

impl Written for f64 {
    fn written(&self) -> Json {
        if self.fract() == 0.0 { json!(*self as i64) } else { json!(self) }
    }
}

impl Written for f32 {
    /// Writes the number by its shortest digits, so that 0.2 does not become 0.20000000298.
    fn written(&self) -> Json {
        self.to_string().parse().unwrap_or(f64::from(*self)).written()
    }
}

impl Written for Vec2 {
    fn written(&self) -> Json {
        self.to_array().iter().map(f32::written).collect()
    }
}

impl Written for Vec3 {
    fn written(&self) -> Json {
        self.to_array().iter().map(f32::written).collect()
    }
}

impl Written for DVec3 {
    fn written(&self) -> Json {
        self.as_vec3().written()
    }
}

impl Written for Color {
    fn written(&self) -> Json {
        let [red, green, blue] = self.srgb_bytes();
        json!(format!("#{red:02x}{green:02x}{blue:02x}"))
    }
}
