//! Where the node that the camera follows has been.

use super::World;
use crate::scene::Followed;

impl World {
    pub(crate) fn follow(&mut self, name: Option<String>) {
        self.follow = name;
    }

    /// The name that is to be followed, if no node has had it.
    pub(crate) fn unfound_follow(&self) -> Option<crate::Error> {
        self.follow.as_ref().filter(|_| self.summary.followed.is_none()).map(|name| self.unknown_node(name))
    }

    /// For the end of a tick, while what it despawned is still there.
    pub(super) fn update_followed(&mut self) {
        let Some(name) = &self.follow else { return };
        let before = self.summary.followed;
        let Some(node) =
            self.find(name).or(before.map(|before| before.node)).filter(|&id| self.nodes.get(id).is_some())
        else {
            return;
        };
        let place = |id| self.world_from_node(id).translation.into();
        let (latest, camera) =
            (place(node), self.summary.camera.or(self.components.cameras.first()).filter(|&id| self.contains(id)));
        let first = Followed { node, first: latest, latest, camera: camera.map(|id| (id, place(id))) };
        // Until something is drawn, the origin may yet move.
        self.summary.followed =
            Some(Followed { node, latest, ..before.filter(|_| self.summary.has_drawn).unwrap_or(first) });
    }
}
