//! The members of `world.input` that are values.

use glam::{Vec2, Vec3};
use mlua::{IntoLua, Lua, Value};

use super::values::{from_node, from_vec3};
use crate::id::NodeId;
use crate::keys::Choice;
use crate::logic::Input;

pub fn members(lua: &Lua, input: &Input) -> mlua::Result<[(&'static str, Value); 6]> {
    let clicks = input.clicks().iter().map(|click| {
        let [screen, node, position] = place(click.screen, click.node, click.position);
        record(lua, [("button", click.button.word().into_lua(lua)?), screen, node, position])
    });
    let pointer =
        input.pointer().map(|pointer| record(lua, place(Some(pointer.screen), pointer.node, pointer.position)));
    let drags = input.drags().iter().map(|drag| {
        let nodes = lua.create_sequence_from(drag.nodes.iter().copied().map(from_node))?;
        let [from, to] = [drag.from, drag.to].map(from_vec2);
        record(
            lua,
            [("button", drag.button.word().into_lua(lua)?), ("from", from), ("to", to), ("nodes", Value::Table(nodes))],
        )
    });
    let view = input.view().map(|view| {
        let [eye, forward, up] = [view.eye, view.forward, view.up].map(from_vec3);
        let [fov, height] = [view.fov.into_lua(lua)?, view.ortho_height.into_lua(lua)?];
        let size = from_vec2(view.size);
        record(
            lua,
            [("eye", eye), ("forward", forward), ("up", up), ("size", size), ("fov", fov), ("ortho_height", height)],
        )
    });
    Ok([
        ("clicks", clicks.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)?),
        ("pointer", pointer.transpose()?.unwrap_or_default()),
        ("drags", drags.collect::<mlua::Result<Vec<_>>>()?.into_lua(lua)?),
        ("wheel", input.wheel().into_lua(lua)?),
        ("text", input.text().into_lua(lua)?),
        ("view", view.transpose()?.unwrap_or_default()),
    ])
}

pub fn record<const N: usize>(lua: &Lua, fields: [(&str, Value); N]) -> mlua::Result<Value> {
    lua.create_table_from(fields).map(Value::Table)
}

fn place(screen: Option<Vec2>, node: Option<NodeId>, position: Option<Vec3>) -> [(&'static str, Value); 3] {
    let fields =
        [("screen", screen.map(from_vec2)), ("node", node.map(from_node)), ("position", position.map(from_vec3))];
    fields.map(|(name, value)| (name, value.unwrap_or_default()))
}

fn from_vec2(point: Vec2) -> Value {
    from_vec3(point.extend(0.0))
}
