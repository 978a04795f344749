//! Finds the node that `--follow` names, and records where it has been. `Followed` moves the camera by that.

use super::World;
use crate::Error;
use crate::scene::Followed;

/// What the world has been asked to follow.
#[derive(Default)]
pub(super) struct Following {
    /// The name of the node. It is looked up in every tick, since the node may come late or be replaced.
    name: Option<String>,
}

impl World {
    pub(crate) fn follow(&mut self, name: Option<String>) {
        self.following.name = name;
    }

    /// Returns an error if there is a name to follow, and no node has been found by it yet.
    pub(crate) fn unfound_follow(&self) -> Option<Error> {
        let name = self.following.name.as_ref()?;
        if self.summary.camera.followed.is_none() { Some(self.unknown_node(name)) } else { None }
    }

    /// Records where the followed node is. Call it at the end of a tick, while the despawned nodes are still there.
    pub(super) fn update_followed(&mut self) {
        let Some(name) = &self.following.name else { return };
        let before = self.summary.camera.followed;
        // A node that is renamed is still followed, until another takes the name.
        let Some(node) = self.find(name).or(before.map(|before| before.node)) else { return };
        if self.nodes.get(node).is_none() {
            return;
        }
        let scene = self.posed(None);
        self.summary.camera.followed = match before {
            Some(mut followed) if self.summary.framing.has_drawn => {
                followed.node = node;
                followed.update(&scene);
                Some(followed)
            }
            // Until something is drawn, the world's origin may yet move, so the offset is measured again.
            _ => {
                let camera = self.summary.camera.node.or(self.components.cameras.first());
                Followed::at_offset(node, camera.filter(|&id| self.contains(id)), &scene)
            }
        };
    }
}
