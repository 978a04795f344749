//! The `cast_shadows` key, which also covers the nodes of a node's model.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::request::Request;

#[derive(Default)]
pub struct CastShadows;

impl Component for CastShadows {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.cast_shadows.is_keep()
    }

    fn prepare(_: &mut World, _: &mut Request<'_>) -> Result<()> {
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        for covered in world.with_model_nodes(id) {
            world.edit(covered).cast_shadows = keys.or_default().cast_shadows();
        }
    }
}
