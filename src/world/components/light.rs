//! The `light` key.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::NodeState;
use crate::world::World;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;

#[derive(Default)]
pub struct Lights;

impl Component for Lights {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.light.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<()> {
        let was_light = request.state(world).and_then(NodeState::light).is_some();
        let is_light = request.keys.light.get().is_some();
        request.reserve(world, Quota::Lights, was_light.into(), is_light.into()).map_err(|error| error.in_key("light"))
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        keys.light.merge_into(&mut world.edit_extras(id).light);
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        usage[Quota::Lights] += usize::from(state.light().is_some());
    }
}
