//! Converts a tick's input into the fields of `world.input`.

use glam::{Vec2, Vec3};
use mlua::{IntoLua, Lua, Value};

use super::values::{from_node, from_vec3};
use crate::id::NodeId;
use crate::keys::Choice;
use crate::logic::Input;

/// Returns the name and the value of each field but `text`.
pub fn fields(lua: &Lua, input: &Input) -> mlua::Result<[(&'static str, Value); 5]> {
    let clicks = input.clicks().iter().map(|click| {
        let [screen, node, position] = pointer_fields(click.screen, click.node, click.position);
        record(lua, [("button", click.button.word().into_lua(lua)?), screen, node, position])
    });
    let pointer = input
        .pointer()
        .map(|pointer| record(lua, pointer_fields(Some(pointer.screen), pointer.node, pointer.position)));
    let drags = input.drags().iter().map(|drag| {
        let nodes = lua.create_sequence_from(drag.nodes.iter().copied().map(from_node))?;
        let [from, to] = [drag.from, drag.to].map(from_vec2);
        record(
            lua,
            [("button", drag.button.word().into_lua(lua)?), ("from", from), ("to", to), ("nodes", Value::Table(nodes))],
        )
    });
    let view = input.view().map(|view| {
        let fields = [
            ("eye", from_vec3(view.eye)),
            ("forward", from_vec3(view.forward)),
            ("up", from_vec3(view.up)),
            ("size", from_vec2(view.size)),
            ("fov", view.fov.into_lua(lua)?),
            ("ortho_height", view.ortho_height.into_lua(lua)?),
        ];
        record(lua, fields)
    });
    Ok([
        ("clicks", clicks.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)?),
        ("pointer", pointer.transpose()?.unwrap_or_default()),
        ("drags", drags.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)?),
        ("wheel", input.wheel().into_lua(lua)?),
        ("view", view.transpose()?.unwrap_or_default()),
    ])
}

/// Makes a table with these fields.
pub fn record<const N: usize>(lua: &Lua, fields: [(&str, Value); N]) -> mlua::Result<Value> {
    lua.create_table_from(fields).map(Value::Table)
}

/// Returns the fields that a click and the pointer share. One that is not known is nil.
fn pointer_fields(screen: Option<Vec2>, node: Option<NodeId>, position: Option<Vec3>) -> [(&'static str, Value); 3] {
    let fields =
        [("screen", screen.map(from_vec2)), ("node", node.map(from_node)), ("position", position.map(from_vec3))];
    fields.map(|(name, value)| (name, value.unwrap_or_default()))
}

fn from_vec2(point: Vec2) -> Value {
    from_vec3(point.extend(0.0))
}
