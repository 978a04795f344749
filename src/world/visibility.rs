//! A node's `visible` key, and hiding a node whose first position was not a number.

use super::World;
use crate::id::NodeId;

impl World {
    pub(super) fn set_visible(&mut self, id: NodeId, visible: bool) {
        if let Some(own) = self.unplaced.get_mut(&id) {
            *own = visible;
        } else if self.nodes[id].state.visible != visible {
            self.edit(id).visible = visible;
        }
    }

    /// Hides a node until it is given a position. Shown at its parent's origin, it would mislead and take the framing.
    pub(crate) fn hide_until_placed(&mut self, id: NodeId) {
        if !self.unplaced.contains_key(&id) {
            let visible = self.nodes[id].state.visible;
            self.set_visible(id, false);
            self.unplaced.insert(id, visible);
        }
    }

    /// Call this before a node is given a position. One that had none appears there at the tick's time.
    pub(super) fn note_placed(&mut self, id: NodeId) {
        if !self.unplaced.is_empty()
            && let Some(visible) = self.unplaced.remove(&id)
        {
            self.jump(id, [true, false, false]);
            self.set_visible(id, visible);
        }
    }
}
