//! Converts Luau tables to the JSON of a save, and back.

use std::cell::Cell;
use std::collections::BTreeMap;

use glam::Vec3;
use mlua::{IntoLua, Lua, Table, Value};
use serde::ser::{Error as _, Serialize, SerializeMap, Serializer};
use serde_json::Value as Json;

use super::faults;
use super::values::{from_vec3, kind};
use crate::limits::{SAVE_BYTES, SAVE_DEPTH};
use crate::world::World;
use crate::{Error, Result};

/// A vector is saved as an object that has only this key.
const VECTOR: &str = "$vector";

pub fn save(world: &mut World, name: &str, value: &Value) -> Result<()> {
    if !value.is_table() {
        return Err(Error::bad_value(format!("`save` takes a table, not {}", kind(value))));
    }
    world.save(name, &Saved { value, depth: 0, bytes: &Cell::new(0) })
}

pub fn load(lua: &Lua, world: &World, name: &str) -> Result<Value> {
    let Some(Loaded(json)) = world.load(name)? else { return Ok(Value::Nil) };
    from_json(lua, &json).map_err(faults::internal)
}

/// The JSON of a save, which has been checked to be a table that `save` could have written.
#[derive(serde::Deserialize)]
#[serde(try_from = "Json")]
struct Loaded(Json);

impl TryFrom<Json> for Loaded {
    type Error = &'static str;

    fn try_from(json: Json) -> Result<Self, Self::Error> {
        fn has_gap(json: &Json) -> bool {
            let in_list = json.as_array().is_some_and(|items| items.iter().any(|item| item.is_null() || has_gap(item)));
            in_list || json.as_object().is_some_and(|entries| entries.values().any(has_gap))
        }
        match &json {
            Json::Array(_) | Json::Object(_) if has_gap(&json) => Err("a list has a null in it"),
            Json::Array(_) | Json::Object(_) => Ok(Self(json)),
            _ => Err("it holds no table"),
        }
    }
}

fn from_json(lua: &Lua, json: &Json) -> mlua::Result<Value> {
    if let Some(Ok(vector)) = json.get(VECTOR).map(<Vec3 as serde::Deserialize>::deserialize) {
        return Ok(from_vec3(vector));
    }
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => flag.into_lua(lua),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(items) => table_from(lua, (1..).zip(items)),
        Json::Object(entries) => table_from(lua, entries.iter().map(|(key, value)| (key.as_str(), value))),
    }
}

fn table_from<'a>(lua: &Lua, mut entries: impl Iterator<Item = (impl IntoLua, &'a Json)>) -> mlua::Result<Value> {
    let table = lua.create_table()?;
    entries.try_for_each(|(key, value)| table.raw_set(key, from_json(lua, value)?))?;
    Ok(Value::Table(table))
}

/// A Luau value on its way to JSON.
#[derive(Clone, Copy)]
struct Saved<'a> {
    value: &'a Value,
    /// The number of tables that the value is inside.
    depth: usize,
    /// A lower bound on the bytes written so far. Tables that share tables can be small in memory, yet huge as text.
    bytes: &'a Cell<u64>,
}

impl Serialize for Saved<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bytes.update(|bytes| bytes + 2 + self.value.as_string().map_or(0, |text| text.as_bytes().len() as u64));
        if self.bytes.get() > SAVE_BYTES {
            return Err(S::Error::custom(format!("a save may have {} MiB at most", SAVE_BYTES >> 20)));
        }
        match self.value {
            Value::Boolean(flag) => flag.serialize(serializer),
            Value::Integer(number) => number.serialize(serializer),
            Value::Number(number) if number.is_finite() => number.serialize(serializer),
            Value::Vector(v) if Vec3::new(v.x(), v.y(), v.z()).is_finite() => {
                serializer.collect_map([(VECTOR, [v.x(), v.y(), v.z()])])
            }
            Value::Number(_) | Value::Vector(_) => Err(S::Error::custom("only finite numbers can be saved")),
            Value::String(text) => {
                text.to_str().map_err(|_| S::Error::custom("the string is not UTF-8 text"))?.serialize(serializer)
            }
            Value::Table(_) if self.depth == SAVE_DEPTH => {
                Err(S::Error::custom(format!("tables go more than {SAVE_DEPTH} deep; does one hold itself?")))
            }
            Value::Table(table) => self.table(table, serializer),
            other => Err(S::Error::custom(format!("{} cannot be saved", kind(other)))),
        }
    }
}

impl Saved<'_> {
    fn table<S: Serializer>(&self, table: &Table, serializer: S) -> Result<S::Ok, S::Error> {
        // The keys are sorted, so that the same table always gives the same file.
        let mut named = BTreeMap::new();
        let mut listed = BTreeMap::new();
        let bad_keys = || S::Error::custom("a saved table is a list with no gaps, or has only strings for keys");
        for pair in table.pairs::<Value, Value>() {
            match pair.map_err(S::Error::custom)? {
                (Value::String(key), value) => named.insert(key.to_str().map_err(|_| bad_keys())?.to_owned(), value),
                (Value::Integer(index), value) => listed.insert(index, value),
                _ => return Err(bad_keys()),
            };
        }
        let inner = |value| Saved { value, depth: self.depth + 1, bytes: self.bytes };
        if !listed.is_empty() {
            let is_list = named.is_empty() && listed.keys().copied().eq(1..=listed.len() as i64);
            return if is_list { serializer.collect_seq(listed.values().map(inner)) } else { Err(bad_keys()) };
        }
        let mut map = serializer.serialize_map(None)?;
        for (key, value) in &named {
            self.bytes.update(|bytes| bytes + key.len() as u64);
            map.serialize_entry(key, &inner(value))?;
        }
        map.end()
    }
}
