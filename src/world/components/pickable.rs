//! The `pickable` key, which says whether the pointer and rays meet a node.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::request::Request;

#[derive(Default)]
pub struct Pickable;

impl Component for Pickable {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.pickable.is_keep()
    }

    fn prepare(_: &mut World, _: &mut Request<'_>) -> Result<()> {
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        world.edit(id).pickable = keys.or_default().pickable();
    }
}
