//! What a component is asked to prepare, and the room that one `set` or `spawn` reserves while it prepares.

use super::World;
use super::quota::{Quota, Usage};
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::NodeState;
use crate::{Error, Result, limits};

/// Keys that are about to be given to a node.
pub(super) struct Request<'a> {
    /// The node to change, or `None` for nodes that will be spawned if nothing is refused.
    pub node: Option<NodeId>,
    pub keys: &'a Node,
    /// How many nodes take these keys. It is over one only for the new children of a group.
    pub count: usize,
    /// How many ancestors the node will have. The `parent` component updates it for the components after it.
    pub depth: u32,
    pub reserved: &'a mut Reserved,
}

/// What all the requests of one `set` or `spawn` will add to the world and take from it. A `set` of a group's `each`
/// makes a request for every child, and these must fit under the limits together.
#[derive(Default)]
pub(super) struct Reserved {
    added: Usage,
    pub freed: Usage,
    nodes: usize,
}

impl<'a> Request<'a> {
    pub fn to_change(world: &World, id: NodeId, keys: &'a Node, reserved: &'a mut Reserved) -> Self {
        Self { node: Some(id), keys, count: 1, depth: world.nodes[id].depth(), reserved }
    }

    pub fn to_spawn(count: usize, depth: u32, keys: &'a Node, reserved: &'a mut Reserved) -> Self {
        Self { node: None, keys, count, depth, reserved }
    }

    /// Returns the node's state before the change. A node that is yet to be spawned has none.
    pub fn state<'w>(&self, world: &'w World) -> Option<&'w NodeState> {
        self.node.map(|id| &world.nodes[id].state)
    }

    /// Refuses a node that is inside a model. `action` finishes the sentence "so it cannot be …".
    pub fn check_outside_model(&self, world: &World, action: &str) -> Result<()> {
        self.node.map_or(Ok(()), |id| world.check_outside_model(id, action))
    }

    /// Reserves room for each node of the request to go from taking `before` of a quota to taking `after`.
    pub fn reserve(&mut self, world: &World, quota: Quota, before: usize, after: usize) -> Result<()> {
        let added = self.reserved.added[quota].saturating_add(after.saturating_mul(self.count));
        let freed = self.reserved.freed[quota] + before;
        quota.check(world.usage[quota].saturating_add(added).saturating_sub(freed))?;
        self.reserved.added[quota] = added;
        self.reserved.freed[quota] = freed;
        Ok(())
    }
}

impl Reserved {
    /// Reserves slots for new nodes. A despawned node frees none, since it is drawn until the tick's time.
    pub fn reserve_nodes(&mut self, world: &World, count: usize) -> Result<()> {
        self.nodes = self.nodes.saturating_add(count);
        let total = world.nodes.len().saturating_add(self.nodes);
        limits::check(total, limits::NODES, "nodes").map_err(|error| mention_despawned(error, world))
    }
}

fn mention_despawned(error: Error, world: &World) -> Error {
    match world.pending.despawned.len() {
        0 => error,
        gone => error.reworded(format!("{error}, and the {gone} that this tick despawned count until it ends")),
    }
}
