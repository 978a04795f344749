//! What the world and the stage both know of a node, apart from its pose.

use std::sync::Arc;
use std::time::Duration;

use slotmap::{DefaultKey, Key, KeyData};

use super::keys::{Camera, Light, Water};
use super::{Mesh, Model, Player, Pose};

/// A handle to a node. Once the node is despawned, no other in its world answers to it. The default
/// is a handle to nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) DefaultKey);

/// A node's index in the stage's and the GPU's tables. A later node may reuse it.
pub type Slot = u32;

impl NodeId {
    pub(crate) fn slot(self) -> Slot {
        self.to_bits() as Slot
    }

    pub(crate) fn to_bits(self) -> u64 {
        self.0.data().as_ffi()
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(KeyData::from_ffi(bits).into())
    }
}

/// An index into the list of surfaces, which never shrinks.
pub type SurfaceId = u32;

/// One draw's worth of a node.
#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    pub surface: SurfaceId,
}

#[derive(Clone, Debug)]
pub struct NodeState {
    pub id: NodeId,
    pub name: Option<Arc<str>>,
    pub parent: Option<NodeId>,
    pub visible: bool,
    pub cast_shadows: bool,
    pub billboard: bool,
    /// Shared by all nodes that look the same.
    pub parts: Option<Arc<[Part]>>,
    /// When it appeared or took its material, which is when a flipbook starts.
    pub dressed_at: Duration,
    pub member: Option<Member>,
    pub extras: Option<Box<Extras>>,
}

/// Says which node of which model's copy a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The node with the `model` key.
    pub root: NodeId,
    pub index: u32,
}

/// What few nodes have.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub light: Option<Light>,
    pub camera: Option<Camera>,
    pub water: Option<Water>,
    pub rig: Option<Arc<Rig>>,
    pub player: Player,
}

/// One copy of a model.
#[derive(Debug)]
pub struct Rig {
    pub model: Arc<Model>,
    /// The copy of each of the model's nodes.
    pub nodes: Vec<NodeId>,
}

impl NodeState {
    pub fn light(&self) -> Option<&Light> {
        self.extras.as_ref()?.light.as_ref()
    }

    pub fn camera(&self) -> Option<&Camera> {
        self.extras.as_ref()?.camera.as_ref()
    }

    pub fn water(&self) -> Option<&Water> {
        self.extras.as_ref()?.water.as_ref()
    }

    pub fn rig(&self) -> Option<&Arc<Rig>> {
        self.extras.as_ref()?.rig.as_ref()
    }

    pub fn player(&self) -> Option<&Player> {
        self.extras.as_ref().map(|extras| &extras.player)
    }

    pub fn parts(&self) -> &[Part] {
        self.parts.as_deref().unwrap_or_default()
    }

    /// Where this root's clips put one of its model's nodes.
    pub fn posed(&self, member: Member, rest: Pose, time: Duration) -> Pose {
        let playing = self.rig().zip(self.player());
        playing.map_or(rest, |(rig, player)| player.pose(&rig.model, member.index as usize, time, rest))
    }
}
