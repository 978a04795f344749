//! Finds what lies at a point of the picture, or within a rectangle of it.

use glam::{Vec2, Vec3};

use super::Posed;
use super::hud::topmost_at;
use crate::id::NodeId;
use crate::scene::{Rect, SpatialIndex, Viewpoint};

/// Where the pointer is, and what it is on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pointer {
    /// The pointer's position, in points from the picture's top left. The picture is 720 points high.
    pub screen: Vec2,
    /// The topmost pickable `hud` there, or else the nearest pickable node or its model's root.
    pub node: Option<NodeId>,
    /// The point on that node, in the world. A `hud` has none.
    pub position: Option<Vec3>,
}

impl Pointer {
    /// Makes a pointer that is at `screen` in the picture, and on `node` at `position` in the world.
    pub fn new(screen: impl Into<Vec2>, node: Option<NodeId>, position: Option<Vec3>) -> Self {
        Self { screen: screen.into(), node, position }
    }

    pub(crate) fn is_on_hud(&self) -> bool {
        self.node.is_some() && self.position.is_none()
    }

    /// Finds what is at the point `screen` in a picture of the scene.
    pub(crate) fn on(
        scene: &impl Posed,
        index: &mut SpatialIndex,
        viewpoint: &Viewpoint,
        screen: Vec2,
        aspect: f32,
    ) -> Self {
        let huds = scene.placed_huds(aspect);
        if let Some(hud) = topmost_at(scene, &huds, screen) {
            return Self { screen, node: Some(hud.panel.node.id), position: None };
        }
        let hit = index.cast(scene, &viewpoint.ray(screen, aspect), f32::INFINITY);
        Self { screen, node: hit.map(|hit| hit.node), position: hit.map(|hit| hit.position + scene.summary().origin) }
    }
}

/// Returns the pickable nodes with a mesh, a model or water whose origins appear within a rectangle of the picture. A
/// model's own nodes are left out.
pub fn nodes_within(scene: &impl Posed, viewpoint: &Viewpoint, rect: Rect, aspect: f32) -> Vec<NodeId> {
    let is_within = |origin: Vec3| viewpoint.project(origin, aspect).is_some_and(|(point, _)| rect.contains(point));
    let nodes =
        scene.nodes().filter(|node| node.can_be_hit() && is_within(scene.origin(node)) && scene.is_pickable(node));
    nodes.map(|node| node.id).collect()
}
