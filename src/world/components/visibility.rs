//! The `visible` key, and hiding a node that has no usable position because a feed gave one that is not finite.

use std::collections::HashMap;

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::request::Request;
use crate::world::steps::PoseParts;

#[derive(Default)]
pub struct Visibility {
    /// The nodes that are hidden until they have a position, each with the value that `visible` will then take.
    pub awaiting_position: HashMap<NodeId, bool>,
}

impl Component for Visibility {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.visible.is_keep()
    }

    fn prepare(_: &mut World, _: &mut Request<'_>) -> Result<()> {
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        world.set_visible(id, keys.or_default().visible());
    }

    fn remove(world: &mut World, id: NodeId) {
        world.components.visibility.awaiting_position.remove(&id);
    }
}

impl World {
    pub(in crate::world) fn set_visible(&mut self, id: NodeId, visible: bool) {
        if let Some(deferred) = self.components.visibility.awaiting_position.get_mut(&id) {
            *deferred = visible;
        } else if self.nodes[id].state.visible != visible {
            self.edit(id).visible = visible;
        }
    }

    /// Hides a node until it is given a position. Shown at its parent's origin, it would mislead the viewer, and an
    /// automatic view would frame it.
    pub(crate) fn hide_until_placed(&mut self, id: NodeId) {
        if !self.components.visibility.awaiting_position.contains_key(&id) {
            let visible = self.nodes[id].state.visible;
            self.set_visible(id, false);
            self.components.visibility.awaiting_position.insert(id, visible);
        }
    }

    /// Call this before a node is given a position. A node that was waiting for one appears there at the tick's time.
    pub(in crate::world) fn note_placed(&mut self, id: NodeId) {
        let awaiting_position = &mut self.components.visibility.awaiting_position;
        // Testing for an empty map saves hashing on every move.
        if !awaiting_position.is_empty()
            && let Some(visible) = awaiting_position.remove(&id)
        {
            self.jump(id, PoseParts::POSITION);
            self.set_visible(id, visible);
        }
    }
}
