//! The `hover` key, which is a node's look while the pointer is on it.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::Style;
use crate::world::World;
use crate::world::request::Request;

#[derive(Default)]
pub struct HoverKey;

impl Component for HoverKey {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.hover.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<()> {
        if request.keys.hover.get().is_some() {
            let action = "pointed at, since the pointer gives the model's root";
            request.check_outside_model(world, action).map_err(|error| error.in_key("hover"))?;
        }
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        keys.hover.merge_into(&mut world.edit_extras(id).hover);
        if let Some(hover) = world.nodes[id].state.hover() {
            // The pipelines for the hovered look are asked for now, since the pointer can arrive between ticks.
            world.summary.drawing.features.add_style(&Style::default().hovered(hover));
            world.summary.logic.has_hovers = true;
        }
    }
}
