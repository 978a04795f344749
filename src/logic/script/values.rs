//! Reads Luau values as keys, and converts the world's values to Luau's.

use std::fmt;

use glam::{DVec3, EulerRot, Quat, Vec3};
use mlua::{LightUserData, LuaString, Table, Value, Vector};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Unexpected, Visitor};

use super::faults;
use crate::id::NodeId;
use crate::keys::{Node, NodeRef, Patch, in_plain_words};
use crate::{Error, Result};

/// The deepest nesting of tables that is read. No real keys go this deep, but a table could hold itself as its `each`.
const DEEPEST: u32 = 12;

/// Converts a node to light userdata that holds its handle's bits. Such a value allocates nothing, and equals any other
/// for the same node. A table with nodes for keys also iterates in the same order on every run.
pub fn from_node(node: NodeId) -> Value {
    Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(node.to_bits() as usize)))
}

pub fn as_node(value: &Value) -> Option<NodeId> {
    value.as_light_userdata().map(|bits| NodeId::from_bits(bits.0.addr() as u64))
}

pub fn node_or_name(value: &Value) -> Result<NodeRef> {
    match as_node(value) {
        Some(node) => Ok(node.into()),
        None if value.is_string() => read(value),
        None => Err(Error::bad_value(format!("expected a node or its name, not {}", kind(value)))),
    }
}

pub fn from_vec3(vector: Vec3) -> Value {
    Value::Vector(Vector::new(vector.x, vector.y, vector.z))
}

/// Returns Euler angles for a rotation, in degrees about X, Y and Z. Two sets of angles give any rotation. This picks
/// the smaller, so that angles mostly read back as they were written.
pub fn angles(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    // This rounds off the noise of a 32-bit quaternion, and wraps the angle to above −180 and up to 180.
    let tidy = |degrees: f64| 180.0 - (180.0 - (degrees * 1e4).round() / 1e4).rem_euclid(360.0);
    let first = DVec3::new(x, y, z).map(f64::to_degrees);
    if tidy(first.x).abs() == 90.0 {
        // In gimbal lock, Y and Z turn about the same axis, so all of the turn is given to Y.
        return DVec3::new(first.x, first.y - first.z * first.x.signum(), 0.0).map(tidy).as_vec3();
    }
    let second = (DVec3::new(-first.x, first.y, first.z) + 180.0).map(tidy);
    let first = first.map(tidy);
    let smaller = if second.abs().element_sum() < first.abs().element_sum() { second } else { first };
    smaller.as_vec3()
}

/// Reads a Luau value with the same `Deserialize` code that reads scene files and feeds.
pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(Reader { value, without_parent: false, depth: 0 }).map_err(|Fault(error)| error)
}

/// Reads a node's keys. Their `parent` may be a node as well as a name.
pub fn node_keys(value: &Value) -> Result<Node> {
    let parent = value.as_table().map(|table| table.raw_get("parent")).transpose().map_err(faults::internal)?;
    let parent = parent.as_ref().and_then(as_node);
    let reader = Reader { value, without_parent: parent.is_some(), depth: 0 };
    let mut keys: Node = de::Deserialize::deserialize(reader).map_err(|Fault(error)| error)?;
    if let Some(parent) = parent {
        keys.parent = Patch::Set(parent.into());
    }
    Ok(keys)
}

/// Names the type of a value, for an error message.
pub fn kind(value: &Value) -> &'static str {
    match value {
        Value::Nil => "nil",
        Value::Boolean(_) => "a boolean",
        Value::Integer(_) | Value::Number(_) => "a number",
        Value::Vector(_) => "a vector",
        Value::String(_) => "a string",
        Value::Table(_) => "a table",
        Value::Function(_) => "a function",
        Value::LightUserData(_) => "a node",
        other => other.type_name(),
    }
}

/// An [`Error`] that serde can make.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Fault(Error);

impl de::Error for Fault {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self(Error::bad_value(format_args!("{:.400}", in_plain_words(&cause.to_string()))))
    }
}

impl From<mlua::Error> for Fault {
    fn from(fault: mlua::Error) -> Self {
        Self(faults::internal(fault))
    }
}

/// Gives one Luau value to serde.
struct Reader<'a> {
    value: &'a Value,
    /// Whether to pass over the key `parent`, because it holds a node and serde has no way to carry one.
    without_parent: bool,
    /// The number of tables that the value is inside.
    depth: u32,
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Boolean(flag) => visitor.visit_bool(*flag),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::String(text) => visitor.visit_str(&utf8(text)?),
            Value::Buffer(bytes) => visitor.visit_bytes(&bytes.to_vec()),
            Value::Vector(v) => visitor.visit_seq(Coordinates { numbers: [v.x(), v.y(), v.z()], next: 0 }),
            Value::Table(_) if self.depth == DEEPEST => {
                Err(de::Error::custom("tables go too deep; does one hold itself?"))
            }
            Value::Table(table) if table.raw_len() > 0 => {
                let mut items = Items { table, next: 1, depth: self.depth + 1 };
                let list = visitor.visit_seq(&mut items)?;
                if items.next <= table.raw_len() {
                    return Err(de::Error::custom("the list has too many items"));
                }
                Ok(list)
            }
            Value::Table(table) => visitor.visit_map(Pairs {
                pairs: table.pairs(),
                without_parent: self.without_parent,
                pair: None,
                depth: self.depth + 1,
            }),
            other => Err(de::Error::invalid_type(Unexpected::Other(kind(other)), &visitor)),
        }
    }

    /// A Luau table cannot hold nil, so `false` is how a script removes a key. `Patch` takes it as a value for a
    /// boolean key, and as a removal for any other.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if matches!(self.value, Value::Boolean(false)) { visitor.visit_bool(false) } else { visitor.visit_some(self) }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

fn utf8(text: &LuaString) -> Result<mlua::BorrowedStr, Fault> {
    text.to_str().map_err(|_| de::Error::custom("the string is not UTF-8 text"))
}

/// Gives the numbers of a vector to serde. A `z` of zero need not be read, so that a position on the screen serves as a
/// pair.
struct Coordinates {
    numbers: [f32; 3],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Coordinates {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let number = self.numbers.get(self.next);
        self.next += 1;
        number.map(|number| seed.deserialize(number.into_deserializer())).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        let needed: usize = if self.numbers[2] == 0.0 { 2 } else { 3 };
        Some(needed.saturating_sub(self.next))
    }
}

/// Gives the items of a Luau list to serde.
struct Items<'a> {
    table: &'a Table,
    /// The index of the next item. Luau counts from 1.
    next: usize,
    depth: u32,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        if self.next > self.table.raw_len() {
            return Ok(None);
        }
        let value = &self.table.raw_get(self.next)?;
        self.next += 1;
        seed.deserialize(Reader { value, without_parent: false, depth: self.depth }).map(Some)
    }
}

/// Gives the keys and values of a Luau table to serde.
struct Pairs<'a> {
    pairs: mlua::table::TablePairs<'a, Value, Value>,
    without_parent: bool,
    /// The pair whose key has been read, and whose value is next.
    pair: Option<(Value, Value)>,
    depth: u32,
}

impl<'de> de::MapAccess<'de> for Pairs<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.pair = self.pairs.next().transpose()?;
        let Some((key, _)) = &self.pair else { return Ok(None) };
        if self.without_parent && key.as_string().is_some_and(|key| *key == "parent") {
            return self.next_key_seed(seed);
        }
        seed.deserialize(Reader { value: key, without_parent: false, depth: self.depth }).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = &self.pair.take().unwrap_or_default();
        seed.deserialize(Reader { value, without_parent: false, depth: self.depth }).map_err(|Fault(error)| {
            let key = key.as_string().map(LuaString::to_string_lossy).unwrap_or_default();
            Fault(error.in_key(format_args!("{key:.80}")))
        })
    }
}
