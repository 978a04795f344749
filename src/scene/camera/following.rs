//! A camera that moves with a node. This serves both `--follow` and the inspector's button.

use glam::Vec3;

use super::CameraPose;
use crate::id::NodeId;
use crate::scene::Posed;

/// A node that the camera follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Followed {
    pub node: NodeId,
    /// The node's position when it was last seen. The camera stays there once the node is gone.
    latest: Vec3,
    anchor: Anchor,
}

/// Where in the picture the node is held.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Anchor {
    /// The node is in the middle.
    Centre,
    /// The camera keeps the offset from the node that it had at the start.
    Offset {
        node_start: Vec3,
        /// The scene's camera at the start, and its position then.
        camera_start: Option<(NodeId, Vec3)>,
    },
}

impl Followed {
    /// Starts to keep a node in the middle of the picture. It returns `None` if the scene has no such node.
    pub fn centred(node: NodeId, scene: &impl Posed) -> Option<Self> {
        Some(Self { node, latest: position(scene, node)?, anchor: Anchor::Centre })
    }

    /// Starts to keep the camera's present offset from a node. It returns `None` if the scene has no such node.
    pub fn at_offset(node: NodeId, camera: Option<NodeId>, scene: &impl Posed) -> Option<Self> {
        let node_start = position(scene, node)?;
        let camera_start = camera.and_then(|camera| Some((camera, position(scene, camera)?)));
        Some(Self { node, latest: node_start, anchor: Anchor::Offset { node_start, camera_start } })
    }

    /// Notes where the node is now, if it is still in the scene.
    pub fn update(&mut self, scene: &impl Posed) {
        self.latest = position(scene, self.node).unwrap_or(self.latest);
    }

    /// Moves a camera along with the node. `camera` is the node that `pose` came from, if it came from one.
    pub fn carry(mut self, pose: CameraPose, camera: Option<NodeId>, scene: &impl Posed) -> CameraPose {
        self.update(scene);
        match self.anchor {
            Anchor::Centre => {
                let pivot = pose.pivot.unwrap_or(pose.ahead(pose.position.distance(self.latest)));
                CameraPose { pivot: Some(pivot), ..pose }.shifted(self.latest - pivot)
            }
            Anchor::Offset { node_start, camera_start } => {
                // A camera that moves by itself, as one under the node does, must not make that move twice.
                let own_move = match camera_start {
                    Some((id, start)) if camera == Some(id) => pose.position - start,
                    _ => Vec3::ZERO,
                };
                pose.shifted(self.latest - node_start - own_move)
            }
        }
    }
}

fn position(scene: &impl Posed, id: NodeId) -> Option<Vec3> {
    scene.node(id).map(|node| scene.origin(node))
}
