//! The `water` key.

use std::collections::BTreeSet;

use super::Component;
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::NodeState;
use crate::world::World;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;
use crate::{Error, Result};

#[derive(Default)]
pub struct Waters(BTreeSet<NodeId>);

impl Waters {
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().copied()
    }
}

impl Component for Waters {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.water.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<()> {
        let water = request.keys.water.get();
        if water.is_some_and(|water| water.or_default().size().min_element() <= 0.0) {
            return Err(Error::bad_value("both sides must be above zero").in_key("size").in_key("water"));
        }
        let was_water = request.state(world).and_then(NodeState::water).is_some();
        let is_water = water.is_some();
        request.reserve(world, Quota::Waters, was_water.into(), is_water.into()).map_err(|error| error.in_key("water"))
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        keys.water.merge_into(&mut world.edit_extras(id).water);
        if keys.water.get().is_some() {
            world.components.waters.0.insert(id);
        } else {
            Self::remove(world, id);
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        world.components.waters.0.remove(&id);
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        usage[Quota::Waters] += usize::from(state.water().is_some());
    }
}
