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
        let scene = self.posed(None);
        // Until something is drawn, the world's origin may yet move, so the offset is measured again.
        self.summary.followed = if let Some(mut followed) = before
            && self.summary.has_drawn
        {
            followed.node = node;
            followed.update(&scene);
            Some(followed)
        } else {
            let camera = self.summary.camera.or(self.components.cameras.first()).filter(|&id| self.contains(id));
            Followed::at_offset(node, camera, &scene)
        };
    }
}
