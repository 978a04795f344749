//! The state of a node that the world and the playback share, apart from its pose and its style.

use std::sync::Arc;
use std::time::Duration;

use super::{
    DecalState, Emitter, Figure, Focus, Ground, LineState, Mesh, Model, PanelState, Player, Pose, SoundState, Tracked,
};
use crate::id::{MaterialId, NodeId};
use crate::keys::{Camera, Hover, Light, Trail, Water};
use crate::weight::{weigh_fields, weigh_inline};

/// One mesh that a node draws, and its material.
#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    pub material: MaterialId,
}

weigh_fields!(Part { heap: [mesh], inline: [material] });

/// A shared list of parts. The `Vec` makes the pointer one word, of which every node holds three copies.
pub type Parts = Arc<Vec<Part>>;

/// A node, as `Changes` carries it from the world to the playback.
#[derive(Clone, Debug)]
pub struct NodeState {
    pub id: NodeId,
    pub name: Option<Arc<str>>,
    pub parent: Option<NodeId>,
    pub visible: bool,
    pub cast_shadows: bool,
    pub billboard: bool,
    /// Whether the node shrinks where it would be wider than `MARKER_POINTS` on the screen.
    pub fits_screen: bool,
    pub pickable: bool,
    /// Whether the node or an ancestor has had a negative scale, or has a clip that could give it one.
    pub may_be_mirrored: bool,
    /// The Morton code of the grid cell in which the node's meshes were centred when it was spawned. Instances are
    /// sorted by it.
    pub cell: u32,
    /// The meshes that the node draws. Nodes that look the same share one list.
    pub parts: Option<Parts>,
    /// The world time at which the node was spawned or took its material, which is when a flipbook starts. It is in
    /// nanoseconds, since a `Duration` would take twice the room.
    pub material_since: u64,
    /// This is set if the node was spawned as part of a model.
    pub in_model: Option<ModelNodeRef>,
    pub extras: Option<Box<Extras>>,
}

weigh_fields!(NodeState {
    heap: [name, parts, extras],
    inline: [
        id,
        parent,
        visible,
        cast_shadows,
        billboard,
        fits_screen,
        pickable,
        may_be_mirrored,
        cell,
        material_since,
        in_model
    ]
});

/// Identifies a node that was spawned as part of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelNodeRef {
    /// The node that has the `model` key.
    pub root: NodeId,
    /// The node's index in `Model::nodes`.
    pub index: u32,
}

/// The components that few nodes have. They are boxed to keep `NodeState` small.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Whether the components hold their values until the tick, and do not blend.
    pub is_stepped: bool,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
    /// The number by which a camera with no name is told from others, in this run and after a reload.
    pub camera_number: u32,
    /// The last tick that teleported a camera, which undid all that the mouse had done to it.
    pub teleported_in: u64,
    /// The metres from a camera to the point of its last `look_at`.
    pub target_distance: Option<f32>,
    pub water: Option<Water>,
    pub rig: Option<Arc<Rig>>,
    pub player: Player,
    /// The index of the chosen variant of the node's model.
    pub variant: Option<usize>,
    pub hover: Option<Box<Hover>>,
    pub label: Option<Arc<PanelState>>,
    pub hud: Option<Arc<PanelState>>,
    pub line: Option<Arc<LineState>>,
    pub trail: Option<Box<Trail>>,
    pub emitter: Option<Arc<Emitter>>,
    pub decal: Option<Box<DecalState>>,
    pub sound: Option<Arc<SoundState>>,
    pub tracked: Option<Box<Tracked>>,
    pub figure: Option<Arc<Figure>>,
    /// The heights of the node's terrain, which a shot's camera stays above.
    pub terrain: Option<Arc<Ground>>,
}

weigh_inline!(Hover, Trail, DecalState);
weigh_fields!(Extras {
    heap: [rig, player, hover, label, hud, line, trail, emitter, decal, sound, tracked, figure, terrain],
    inline: [is_stepped, light, camera, camera_number, teleported_in, target_distance, water, variant]
});

/// One spawned copy of a model.
#[derive(Debug)]
pub struct Rig {
    pub model: Arc<Model>,
    /// The world's node for each of the model's nodes.
    pub nodes: Vec<NodeId>,
}

weigh_fields!(Rig { heap: [model, nodes] });

impl NodeState {
    /// Makes the state of a top-level node with no keys, which is spawned with this pose at `time`.
    pub fn new(id: NodeId, pose: Pose, time: Duration) -> Self {
        Self {
            id,
            name: None,
            parent: None,
            visible: true,
            cast_shadows: true,
            billboard: false,
            fits_screen: false,
            pickable: true,
            may_be_mirrored: pose.scale.min_element() < 0.0,
            cell: 0,
            parts: None,
            material_since: time.as_nanos() as u64,
            in_model: None,
            extras: None,
        }
    }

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

    pub fn decal(&self) -> Option<DecalState> {
        self.extras.as_ref()?.decal.as_deref().copied()
    }

    pub fn sound(&self) -> Option<&Arc<SoundState>> {
        self.extras.as_ref()?.sound.as_ref()
    }

    pub fn tracked(&self) -> Option<&Tracked> {
        self.extras.as_ref()?.tracked.as_deref()
    }

    pub fn terrain(&self) -> Option<&Ground> {
        self.extras.as_ref()?.terrain.as_deref()
    }

    pub fn figure(&self) -> Option<&Figure> {
        self.extras.as_ref()?.figure.as_deref()
    }

    /// Returns whether the node has a `hud` or a `sound`, and nothing that is drawn in the scene or that acts on it.
    pub fn is_only_hud_or_sound(&self) -> bool {
        let Some(Extras {
            hud,
            sound,
            light: None,
            camera: None,
            water: None,
            rig: None,
            label: None,
            line: None,
            trail: None,
            emitter: None,
            decal: None,
            tracked: None,
            figure: None,
            ..
        }) = self.extras.as_deref()
        else {
            return false;
        };
        (hud.is_some() || sound.is_some()) && self.parts.is_none() && self.in_model.is_none()
    }

    /// Returns whether the node's world transform depends on where it is seen from.
    pub fn follows_camera(&self) -> bool {
        self.billboard || self.fits_screen
    }

    /// Returns whether the node itself is visible, ignoring its ancestors. A table's object is also hidden before its
    /// first row, after its last, and in a gap.
    pub fn is_visible_at(&self, time: Duration) -> bool {
        self.visible && self.tracked().is_none_or(|tracked| tracked.is_shown(time, None))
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
        self.parts.as_deref().map_or(&[], Vec::as_slice)
    }

    /// Returns whether a ray's hit can name this node, if it is visible and pickable. The node needs a mesh, a model or
    /// water. A hit on any part of a model names the model's root.
    pub fn can_be_hit(&self) -> bool {
        self.in_model.is_none() && (self.parts.is_some() || self.rig().is_some() || self.water().is_some())
    }

    /// Returns the pose that this root's clips give one of its model's nodes at a time.
    pub fn posed(&self, in_model: ModelNodeRef, rest: Pose, time: Duration) -> Pose {
        let playing = self.rig().zip(self.player());
        playing.map_or(rest, |(rig, player)| player.pose(&rig.model, in_model.index as usize, time, rest))
    }
}
