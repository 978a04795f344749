//! The `motion` key, which says how a node travels between ticks.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::{Motion, Node};
use crate::world::World;
use crate::world::request::Request;

#[derive(Default)]
pub struct MotionKey;

impl Component for MotionKey {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.motion.is_keep()
    }

    fn prepare(_: &mut World, _: &mut Request<'_>) -> Result<()> {
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        let motion = keys.or_default().motion();
        world.nodes[id].motion = motion;
        if world.nodes[id].state.extras.is_some() {
            world.edit_extras(id).is_stepped = motion == Motion::Stepped;
        }
        // The new motion also applies to the changes of pose and style that this tick has already made to the node.
        world.set_step_motion(id, motion);
        let entry = &world.nodes[id];
        if let Some(restyle) = world.components.styles.restyle_of(entry) {
            restyle.blends = !entry.just_spawned && motion != Motion::Stepped;
        }
    }
}
