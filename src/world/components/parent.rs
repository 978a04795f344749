//! The `parent` key, which moves a node in the tree and keeps its local pose.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::graph::check_depth;
use crate::world::request::Request;

#[derive(Default)]
pub struct Parent;

impl Component for Parent {
    /// The new parent, or `None` for the top of the tree.
    type Change = Option<NodeId>;

    fn is_named_in(keys: &Node) -> bool {
        !keys.parent.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        let key = request.keys.parent.get();
        let parent = match request.node {
            Some(id) => world.checked_parent(id, key),
            // A new node has no descendants, so its parent needs no check for a cycle.
            None => key.map(|parent| world.resolve(parent)).transpose(),
        };
        let parent = parent.map_err(|error| error.in_key("parent"))?;
        request.depth = parent.map_or(0, |parent| world.nodes[parent].depth() + 1);
        check_depth(request.depth).map_err(|error| error.in_key("parent"))?;
        Ok(parent)
    }

    fn commit(world: &mut World, id: NodeId, _: &Node, parent: &Self::Change) {
        world.set_parent(id, *parent);
    }
}
