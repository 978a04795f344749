//! Which camera the world looks through, and which node that follows.

use std::time::Duration;

use crate::id::NodeId;
use crate::scene::Followed;

/// The world's choice of camera. The view applies the flags and the mouse on top of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ActiveCamera {
    /// The camera's node. Without one, the view frames the scene.
    pub node: Option<NodeId>,
    /// The time when the view last jumped, by a cut or by a teleport of the camera.
    pub last_cut: Duration,
    /// The node that `--follow` names, once there has been one of that name.
    pub followed: Option<Followed>,
}
