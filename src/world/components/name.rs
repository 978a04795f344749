//! The `name` key, and the index that finds a node by its name.

use std::collections::HashMap;
use std::sync::Arc;

use super::Component;
use crate::id::NodeId;
use crate::keys::Node;
use crate::terminal::printable;
use crate::world::World;
use crate::world::request::Request;
use crate::{Error, ErrorKind, Result};

/// The named nodes outside models. A node inside a model is found through its model's root.
#[derive(Default)]
pub struct Names(HashMap<Arc<str>, NodeId>);

impl Names {
    pub fn get(&self, name: &str) -> Option<NodeId> {
        self.0.get(name).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.keys().map(|name| &**name)
    }
}

impl Component for Names {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.name.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<()> {
        check_name(world, request).map_err(|error| error.in_key("name"))
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        rename(world, id, keys.name.get().map(String::as_str));
    }

    fn remove(world: &mut World, id: NodeId) {
        let state = &world.nodes[id].state;
        if let Some(name) = &state.name
            && state.in_model.is_none()
        {
            world.components.names.0.remove(name);
        }
    }
}

fn check_name(world: &World, request: &Request<'_>) -> Result<()> {
    request.check_outside_model(world, "renamed")?;
    let Some(name) = request.keys.name.get() else { return Ok(()) };
    if name.is_empty() || name.contains('/') {
        return Err(Error::bad_value("a name cannot be empty or have `/`"));
    }
    match world.components.names.get(name) {
        Some(owner) if Some(owner) != request.node => Err(duplicate_name(name)),
        _ => Ok(()),
    }
}

/// Gives a node a name that no other node has, or takes its name away.
pub(super) fn rename(world: &mut World, id: NodeId, name: Option<&str>) {
    let name = name.map(Arc::from);
    let old_name = std::mem::replace(&mut world.edit(id).name, name.clone());
    let names = &mut world.components.names.0;
    if let Some(old_name) = old_name {
        names.remove(&old_name);
    }
    if let Some(name) = name {
        names.insert(name, id);
    }
}

pub(super) fn duplicate_name(name: &str) -> Error {
    Error::new(ErrorKind::DuplicateName, format!("duplicate name: another node is called `{}`", printable(name)))
}
