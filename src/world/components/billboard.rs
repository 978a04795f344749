//! The `billboard` key, which keeps a node parallel to the screen.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::request::Request;

#[derive(Default)]
pub struct Billboard;

impl Component for Billboard {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.billboard.is_keep()
    }

    fn prepare(_: &mut World, _: &mut Request<'_>) -> Result<()> {
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        world.edit(id).billboard = keys.or_default().billboard();
    }
}
