//! What the world and the playback both know of a node, apart from its pose.

use std::sync::Arc;
use std::time::Duration;

use super::{Emitter, Focus, LineState, Mesh, Model, PanelState, Player, Pose, Tracked};
use crate::id::{MaterialId, NodeId};
use crate::keys::{Camera, Hover, Light, Trail, Water};
use crate::weight::{weigh_fields, weigh_inline};

/// One draw's worth of a node.
#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    pub material: MaterialId,
}

weigh_fields!(Part { heap: [mesh], inline: [material] });

#[derive(Clone, Debug)]
pub struct NodeState {
    pub id: NodeId,
    pub name: Option<Arc<str>>,
    pub parent: Option<NodeId>,
    pub visible: bool,
    pub cast_shadows: bool,
    pub billboard: bool,
    pub pickable: bool,
    /// Whether it or an ancestor has had a negative scale, or has a clip that could give it one.
    pub may_be_mirrored: bool,
    /// Where it appeared, along a curve on which neighbours are near each other.
    pub cell: u32,
    /// Shared by all nodes that look the same.
    pub parts: Option<Arc<[Part]>>,
    /// When it appeared or took its material, which is when a flipbook starts. In nanoseconds, which take half the room.
    pub material_since: u64,
    pub member: Option<Member>,
    pub extras: Option<Box<Extras>>,
}

weigh_fields!(NodeState {
    heap: [name, parts, extras],
    inline: [id, parent, visible, cast_shadows, billboard, pickable, may_be_mirrored, cell, material_since, member]
});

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
    /// Whether these hold until the tick, and do not blend.
    pub is_stepped: bool,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
    /// Metres from a camera to the point of its last `look_at`.
    pub target_distance: Option<f32>,
    pub water: Option<Water>,
    pub rig: Option<Arc<Rig>>,
    pub player: Player,
    /// Of its model.
    pub variant: Option<usize>,
    pub hover: Option<Box<Hover>>,
    pub label: Option<Arc<PanelState>>,
    pub hud: Option<Arc<PanelState>>,
    pub line: Option<Arc<LineState>>,
    pub trail: Option<Box<Trail>>,
    pub emitter: Option<Arc<Emitter>>,
    pub tracked: Option<Box<Tracked>>,
}

weigh_inline!(Hover, Trail);
weigh_fields!(Extras {
    heap: [rig, player, hover, label, hud, line, trail, emitter, tracked],
    inline: [is_stepped, light, camera, target_distance, water, variant]
});

/// One copy of a model.
#[derive(Debug)]
pub struct Rig {
    pub model: Arc<Model>,
    /// The copy of each of the model's nodes.
    pub nodes: Vec<NodeId>,
}

weigh_fields!(Rig { heap: [model, nodes] });

impl NodeState {
    pub fn light(&self) -> Option<&Light> {
        self.extras.as_ref()?.light.as_ref()
    }

    pub fn camera(&self) -> Option<&Camera> {
        self.extras.as_ref()?.camera.as_ref()
    }

    pub fn focus(&self) -> Option<Focus> {
        Some(Focus::new(self.camera()?, self.extras.as_ref()?.target_distance))
    }

    pub fn water(&self) -> Option<&Water> {
        self.extras.as_ref()?.water.as_ref()
    }

    pub fn hover(&self) -> Option<&Hover> {
        self.extras.as_ref()?.hover.as_deref()
    }

    pub fn label(&self) -> Option<&PanelState> {
        self.extras.as_ref()?.label.as_deref()
    }

    pub fn hud(&self) -> Option<&PanelState> {
        self.extras.as_ref()?.hud.as_deref()
    }

    pub fn line(&self) -> Option<&LineState> {
        self.extras.as_ref()?.line.as_deref()
    }

    pub fn trail(&self) -> Option<&Trail> {
        self.extras.as_ref()?.trail.as_deref()
    }

    pub fn emitter(&self) -> Option<&Emitter> {
        self.extras.as_ref()?.emitter.as_deref()
    }

    pub fn tracked(&self) -> Option<&Tracked> {
        self.extras.as_ref()?.tracked.as_deref()
    }

    /// Whatever its ancestors are. A table's object shows only while it has rows.
    pub fn is_visible_at(&self, time: Duration) -> bool {
        self.visible && self.tracked().is_none_or(|tracked| tracked.interval(time).is_shown)
    }

    pub fn rig(&self) -> Option<&Arc<Rig>> {
        self.extras.as_ref()?.rig.as_ref()
    }

    pub fn variant(&self) -> Option<usize> {
        self.extras.as_ref()?.variant
    }

    pub fn player(&self) -> Option<&Player> {
        self.extras.as_ref().map(|extras| &extras.player)
    }

    pub fn parts(&self) -> &[Part] {
        self.parts.as_deref().unwrap_or_default()
    }

    /// Whether a click can give it: as itself, or as the root of a model.
    pub fn can_be_hit(&self) -> bool {
        self.member.is_none() && (self.parts.is_some() || self.rig().is_some() || self.water().is_some())
    }

    /// Where this root's clips put one of its model's nodes.
    pub fn posed(&self, member: Member, rest: Pose, time: Duration) -> Pose {
        let playing = self.rig().zip(self.player());
        playing.map_or(rest, |(rig, player)| player.pose(&rig.model, member.index as usize, time, rest))
    }
}
