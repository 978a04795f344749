//! Defines the fields that a script sees on `world`, on `world.input` and on a node.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use mlua::{Function, IntoLua, LightUserData, Lua, LuaString, Table, Value};

use super::host::{Host, function};
use super::values::{angles, as_node, from_node, from_vec3, kind, node_keys, node_or_name, read};
use super::{faults, input, saves};
use crate::id::NodeId;
use crate::keys::{KnownKey, Material, Node, Patch};
use crate::logic::{Input, key_codes};
use crate::world::World;
use crate::{CellValue, Error, Result};

/// The Luau type definitions of this API, for editors. A test checks that they list exactly the fields below.
pub const SCRIPT_TYPES: &str = include_str!("api.d.luau");

const WORLD_FIELDS: &[&str] = &["tick", "time", "dt", "input"];
const INPUT_FIELDS: &[&str] = &["clicks", "pointer", "drags", "wheel", "text", "view"];
const NODE_FIELDS: &[&str] =
    &["name", "parent", "children", "world_position", "row", "position", "rotation", "scale", "visible"];
/// The keys that `world:set` takes.
const WORLD_KEYS: KnownKey = KnownKey(&["materials", "environment", "camera", "render", "fullscreen", "volume"]);

/// The arguments of a node's method: the value before the colon, and up to two more.
type Arguments = (Value, Value, Value);
/// The body of a node's method, which is given the node and the two arguments after the colon.
type NodeMethod = fn(&mut World, NodeId, &Value, &Value) -> Result<()>;

const NODE_METHODS: [(&str, NodeMethod); 6] = [
    ("set", |world, node, keys, _| world.set(node, &node_keys(keys)?)),
    ("arrays", |world, node, arrays, _| world.set_arrays(node, &read(arrays)?)),
    ("turn", |world, node, axis, degrees| world.turn(node, named::<Vec3>("axis", axis)?, named("degrees", degrees)?)),
    ("teleport", |world, node, keys, _| world.teleport(node, &node_keys(keys)?)),
    ("reparent", |world, node, parent, _| match parent {
        Value::Nil | Value::Boolean(false) => world.unparent(node),
        parent => world.reparent(node, node_or_name(parent)?),
    }),
    ("despawn", |world, node, _, _| world.despawn(world.resolve(&node.into())?)),
];

/// The `world` that `init`, `tick` and `respond` are given. It is the same table for the script's whole life.
pub struct WorldTable {
    world: Table,
    input: Table,
}

impl WorldTable {
    pub fn table(&self) -> &Table {
        &self.world
    }

    /// Writes the fields that change from tick to tick, so that a script reads them without calling Rust.
    pub fn refresh(&self, lua: &Lua, world: &World, input: &Input) -> mlua::Result<()> {
        overwrite(&self.input, input::fields(lua, input)?)?;
        overwrite(&self.world, [("tick", world.tick() as f64), ("time", world.time()), ("dt", world.dt())])
    }
}

/// Sets fields of a table, and leaves the table read-only to the script.
fn overwrite<const N: usize>(table: &Table, fields: [(&str, impl IntoLua); N]) -> mlua::Result<()> {
    table.set_readonly(false);
    let written = fields.into_iter().try_for_each(|(name, value)| table.raw_set(name, value));
    table.set_readonly(true);
    written
}

/// Gives nodes their fields, and makes the `world` table.
pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<WorldTable> {
    install_nodes(lua, host)?;
    let input = object(lua, host, "world.input", INPUT_FIELDS, INPUT_METHODS)?;
    let world = object(lua, host, "world", WORLD_FIELDS, WORLD_METHODS)?;
    overwrite(&world, [("input", &input)])?;
    Ok(WorldTable { world, input })
}

/// The body of a method of `world` or `world.input`, which is given the three arguments after the colon.
type Method = fn(&Host, &Lua, &[Value; 3]) -> Result<Value>;

const INPUT_METHODS: &[(&str, Method)] = &[("down", down), ("pressed", pressed)];
const WORLD_METHODS: &[(&str, Method)] = &[
    ("find", find),
    ("spawn", spawn),
    ("set", set),
    ("height", height),
    ("raycast", raycast),
    ("near", near),
    ("save", |host, _, [name, table, _]| {
        saves::save(&mut host.world.borrow_mut(), &named::<String>("name", name)?, table).map(|()| Value::Nil)
    }),
    ("load", |host, lua, [name, ..]| saves::load(lua, &host.world.borrow(), &named::<String>("name", name)?)),
    ("cut", |host, _, _| host.world.borrow_mut().cut().map(|()| Value::Nil)),
    ("pause", |host, _, [is_paused, ..]| {
        host.world.borrow_mut().pause(named("paused", is_paused)?);
        Ok(Value::Nil)
    }),
    ("quit", |host, _, _| {
        host.world.borrow_mut().quit();
        Ok(Value::Nil)
    }),
];

/// Makes a table of methods that errors call `owner`. Reading a misspelt field raises an error that suggests the
/// nearest.
fn object(
    lua: &Lua,
    host: &Rc<Host>,
    owner: &'static str,
    fields: &'static [&str],
    methods: &'static [(&str, Method)],
) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    let address = table.to_pointer();
    for &(name, method) in methods {
        let call = move |host: &Host, lua: &Lua, (this, first, second, third): (Value, Value, Value, Value)| {
            if this.to_pointer() != address {
                return Err(needs_colon(owner, name));
            }
            method(host, lua, &[first, second, third])
        };
        table.raw_set(name, function(lua, host, call)?)?;
    }
    let missing = function(lua, host, move |host, _, (_, field): (Value, Value)| -> Result<Option<String>> {
        let field = read::<String>(&field)?;
        // The typed text is not stored in its table, so that the input learns whether the script wants it.
        if field == "text" && fields.contains(&"text") {
            return Ok(Some(host.input.borrow().text().to_owned()));
        }
        // A known field comes here when it is nil, as `pointer` is while the mouse is outside the window.
        if fields.contains(&&*field) {
            return Ok(None);
        }
        let known = fields.iter().copied().chain(methods.iter().map(|(name, _)| *name));
        Err(Error::unknown("member", &field, known).in_key(owner))
    })?;
    table.set_metatable(Some(metatable(lua, [("__index", missing)])?))?;
    Ok(table)
}

/// Makes a metatable that a script can neither read nor change.
fn metatable<const N: usize>(lua: &Lua, events: [(&str, Function); N]) -> mlua::Result<Table> {
    let table = lua.create_table_from(events)?;
    overwrite(&table, [("__metatable", false)])?;
    Ok(table)
}

fn needs_colon(owner: &str, method: &str) -> Error {
    Error::bad_value(format!("call it with a colon: `{owner}:{method}(…)`"))
}

/// Reads an argument, and gives any error the argument's name as its key.
fn named<T: serde::de::DeserializeOwned>(name: &str, value: &Value) -> Result<T> {
    read(value).map_err(|error| error.in_key(name))
}

fn find(host: &Host, _: &Lua, [node, ..]: &[Value; 3]) -> Result<Value> {
    let world = host.world.borrow();
    let found = match (as_node(node), node) {
        (Some(node), _) => Some(node).filter(|&node| world.contains(node)),
        (None, Value::String(name)) => name.to_str().ok().and_then(|name| world.find(&name)),
        (None, other) => return Err(Error::bad_value(format!("`find` takes a name, not {}", kind(other)))),
    };
    Ok(found.map(from_node).unwrap_or_default())
}

fn spawn(host: &Host, _: &Lua, [keys, ..]: &[Value; 3]) -> Result<Value> {
    let node = host.world.borrow_mut().spawn(&node_keys(keys)?)?;
    host.budget.allow_for_spawn();
    Ok(from_node(node))
}

fn set(host: &Host, _: &Lua, [keys, ..]: &[Value; 3]) -> Result<Value> {
    let table = keys.as_table().ok_or_else(|| Error::bad_value(format!("`set` takes a table, not {}", kind(keys))))?;
    for pair in table.pairs::<Value, Value>() {
        WORLD_KEYS.find(&read::<String>(&pair.map_err(faults::internal)?.0)?)?;
    }
    let mut world = host.world.borrow_mut();
    let mut with_key =
        |key: &str, apply: fn(&mut World, &Value) -> Result<()>| match table.raw_get(key).map_err(faults::internal)? {
            Value::Nil => Ok(()),
            value => apply(&mut world, &value).map_err(|error| error.in_key(key)),
        };
    with_key("materials", |world, materials| {
        let materials: BTreeMap<String, Patch<Material>> = read(materials)?;
        materials
            .iter()
            .try_for_each(|(name, keys)| world.patch_material(name, keys).map_err(|error| error.in_key(name)))
    })?;
    with_key("environment", |world, keys| world.set_environment(&read(keys)?))?;
    with_key("camera", |world, camera| world.cut_to(node_or_name(camera)?))?;
    with_key("render", |world, keys| world.set_render(&read(keys)?))?;
    with_key("fullscreen", |world, is_fullscreen| read(is_fullscreen).map(|is_on| world.set_fullscreen(is_on)))?;
    with_key("volume", |world, volume| world.set_volume(read(volume)?))?;
    Ok(Value::Nil)
}

fn height(host: &Host, _: &Lua, [x, z, _]: &[Value; 3]) -> Result<Value> {
    let height = host.world.borrow().height(named("x", x)?, named("z", z)?);
    Ok(height.map(|height| Value::Number(height.into())).unwrap_or_default())
}

fn raycast(host: &Host, lua: &Lua, [from, direction, distance]: &[Value; 3]) -> Result<Value> {
    let distance = if distance.is_nil() { f32::INFINITY } else { named("distance", distance)? };
    let hit =
        host.world.borrow().raycast(named::<Vec3>("from", from)?, named::<Vec3>("direction", direction)?, distance)?;
    let Some(hit) = hit else { return Ok(Value::Nil) };
    let fields = [
        ("node", from_node(hit.node)),
        ("position", from_vec3(hit.position)),
        ("normal", from_vec3(hit.normal)),
        ("distance", Value::Number(hit.distance.into())),
    ];
    input::record(lua, fields).map_err(faults::internal)
}

fn near(host: &Host, lua: &Lua, [point, radius, _]: &[Value; 3]) -> Result<Value> {
    let nodes = host.world.borrow().near(named::<Vec3>("point", point)?, named("radius", radius)?)?;
    host.budget.charge(nodes.len() as u64);
    list_of(lua, nodes)
}

fn list_of(lua: &Lua, nodes: Vec<NodeId>) -> Result<Value> {
    lua.create_sequence_from(nodes.into_iter().map(from_node)).map(Value::Table).map_err(faults::internal)
}

/// Returns a table's row as its cells by column name. An empty cell is left out, and so reads as nil.
fn row_of(lua: &Lua, cells: Vec<(String, CellValue)>) -> mlua::Result<Value> {
    let row = lua.create_table()?;
    for (name, cell) in cells {
        match cell {
            CellValue::Empty => {}
            CellValue::Number(number) => row.raw_set(name, number)?,
            CellValue::Text(text) => row.raw_set(name, text)?,
        }
    }
    Ok(Value::Table(row))
}

fn down(host: &Host, _: &Lua, [key, ..]: &[Value; 3]) -> Result<Value> {
    Ok(Value::Boolean(host.input.borrow().down(key_codes::known(&read::<String>(key)?)?)))
}

fn pressed(host: &Host, _: &Lua, [key, ..]: &[Value; 3]) -> Result<Value> {
    Ok(Value::Boolean(host.input.borrow().pressed(key_codes::known(&read::<String>(key)?)?)))
}

/// Sets the metatable of light userdata, which is the Luau type that nodes have.
fn install_nodes(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    for (name, method) in NODE_METHODS {
        let call = move |host: &Host, _: &Lua, (this, first, second): Arguments| {
            let node = as_node(&this).ok_or_else(|| needs_colon("node", name))?;
            method(&mut host.world.borrow_mut(), node, &first, &second)
        };
        methods.raw_set(name, function(lua, host, call)?)?;
    }
    let index = function(lua, host, move |host, lua, (node, field): (Value, Value)| {
        match methods.raw_get(&field).map_err(faults::internal)? {
            Value::Nil => read_field(lua, &host.world.borrow(), &node, &field),
            method => Ok(method),
        }
    })?;
    let new_index = function(lua, host, |host, _, (node, field, value): Arguments| {
        assign(&mut host.world.borrow_mut(), &node, &field, &value)
    })?;
    let to_string = function(lua, host, |host, _, node: Value| {
        Ok(match host.world.borrow().name(node_or_name(&node)?) {
            Ok(Some(name)) => format!("node {name}"),
            Ok(None) => format!("node #{}", as_node(&node).map_or(0, NodeId::slot)),
            Err(_) => "despawned node".to_owned(),
        })
    })?;
    let events = [("__index", index), ("__newindex", new_index), ("__tostring", to_string)];
    lua.set_type_metatable::<LightUserData>(Some(metatable(lua, events)?));
    Ok(())
}

/// Reads a field of a node, as in `node.position`.
fn read_field(lua: &Lua, world: &World, node: &Value, field: &Value) -> Result<Value> {
    let node = node_or_name(node)?;
    Ok(match field.as_string().map(LuaString::as_bytes).as_deref() {
        Some(b"name") => world.name(node)?.into_lua(lua).map_err(faults::internal)?,
        Some(b"parent") => world.parent(node)?.map(from_node).unwrap_or_default(),
        Some(b"children") => list_of(lua, world.children(node)?)?,
        Some(b"world_position") => from_vec3(world.world_position(node)?),
        Some(b"position") => from_vec3(world.pose(node)?.position),
        Some(b"rotation") => from_vec3(angles(world.pose(node)?.rotation)),
        Some(b"scale") => from_vec3(world.pose(node)?.scale),
        Some(b"visible") => Value::Boolean(world.is_visible(node)?),
        Some(b"row") => {
            world.row(node)?.map_or(Ok(Value::Nil), |cells| row_of(lua, cells).map_err(faults::internal))?
        }
        Some(key)
            if let Ok(key) = str::from_utf8(key)
                && Node::new().without(key).is_ok() =>
        {
            return Err(Error::bad_value(format!(
                "`{key}` cannot be read; to change it, write `node:set{{ {key} = … }}`"
            )));
        }
        _ => {
            let known = NODE_FIELDS.iter().copied().chain(NODE_METHODS.map(|(name, _)| name));
            return Err(Error::unknown("member", &read::<String>(field)?, known).in_key("node"));
        }
    })
}

/// Assigns to a field of a node, as in `node.position = …`.
fn assign(world: &mut World, node: &Value, field: &Value, value: &Value) -> Result<()> {
    // The builder methods would move this large struct about, and scripts make this call more than any other.
    let mut keys = Node::new();
    match field.as_string().map(LuaString::as_bytes).as_deref() {
        Some(b"position") => keys.position = Patch::Set(named("position", value)?),
        Some(b"rotation") => keys.rotation = Patch::Set(named("rotation", value)?),
        Some(b"scale") => keys.scale = Patch::Set(named("scale", value)?),
        Some(b"visible") => keys.visible = Patch::Set(named("visible", value)?),
        _ => return Err(unassignable(&read::<String>(field)?)),
    }
    world.set(node_or_name(node)?, &keys)
}

/// Returns the error for assigning to `field`, which says what to write in its place.
fn unassignable(field: &str) -> Error {
    match Node::new().without(field) {
        Ok(_) => Error::bad_value(format!("`{field}` cannot be assigned; write `node:set{{ {field} = … }}`")),
        Err(_) if NODE_FIELDS.contains(&field) => Error::bad_value(format!("`{field}` cannot be assigned")),
        Err(_) => Error::unknown("member", field, NODE_FIELDS.iter().copied()).in_key("node"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_definitions_have_exactly_the_fields() {
        let declared = |name: &str| {
            let (_, body) = SCRIPT_TYPES.split_once(&format!("export type {name} = {{\n")).unwrap();
            let lines = body.lines().take_while(|line| *line != "}").filter(|line| !line.contains("---"));
            Vec::from_iter(lines.map(|line| line.trim().split_once(':').unwrap().0))
        };
        let names = |methods: &[(&'static str, Method)]| Vec::from_iter(methods.iter().map(|(name, _)| *name));
        assert_eq!(declared("World"), [WORLD_FIELDS, &names(WORLD_METHODS)].concat());
        assert_eq!(declared("Input"), [INPUT_FIELDS, &names(INPUT_METHODS)].concat());
        assert_eq!(declared("Node"), [NODE_FIELDS, &NODE_METHODS.map(|(name, _)| name)].concat());
        assert_eq!(declared("WorldKeys"), WORLD_KEYS.0);
    }
}
