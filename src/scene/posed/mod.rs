//! A scene at one instant, which is either the world at its tick or the playback at a moment. Rays, the pointer, the
//! camera and framing read both through one trait, so logic with no window finds what a window would have shown.
//!
//! A world transform is found by walking a node's ancestors. The resolve pass computes the same for all nodes at once,
//! and tests compare the two.

mod camera;
mod flow;
mod framing;
mod hud;
mod metering;
mod pointer;
mod scroll;
mod skinning;
mod water;

use std::time::Duration;

use glam::{Affine3A, Vec3, Vec3Swizzles, Vec4};

pub use self::framing::bounds_through_clips;
pub use self::hud::{PlacedHud, PlacedPanel};
pub use self::pointer::{Pointer, nodes_within};
pub use self::scroll::Scrolls;
pub use self::skinning::{bones, posed_vertices};
pub use self::water::WaterPlane;
use super::{
    CameraPose, Focus, Hit, Lens, MARKER_POINTS, NodeState, PanelLook, Pose, Ray, Sphere, Summary, Sweep, Viewpoint,
};
use crate::id::{MaterialId, NodeId};

/// A scene whose nodes can be posed on the CPU.
pub trait Posed: Sized {
    fn node(&self, id: NodeId) -> Option<&NodeState>;
    /// Returns all nodes, in the order of their slots.
    fn nodes(&self) -> impl Iterator<Item = &NodeState>;
    /// Returns the nodes that have a `hud`.
    fn huds(&self) -> impl Iterator<Item = &NodeState>;
    /// Returns the nodes that have a terrain or water. A playback adds those with a figure.
    fn grounds(&self) -> impl Iterator<Item = &NodeState>;
    /// Returns the first pickable thing that a ray meets within a distance.
    fn cast(&self, ray: &Ray, distance: f32) -> Option<Hit>;
    fn time(&self) -> Duration;
    fn summary(&self) -> &Summary;
    /// Returns `Framing::widened` as it is at this instant.
    fn widened_subject(&self) -> Option<Sphere>;
    /// Returns the viewpoint that billboards face. With `None`, they keep their own rotation.
    fn viewpoint(&self) -> Option<&Viewpoint>;
    /// Returns a node's pose in its parent's space, before any clip or track is applied.
    fn own_pose(&self, node: &NodeState) -> Pose;
    /// Returns bounds on a node's own pose composed with any track. They hold until the node is next reported to the
    /// `SpatialIndex` as changed.
    fn sweep(&self, node: &NodeState) -> Sweep;
    fn lens(&self, node: &NodeState) -> Option<Lens>;
    fn focus(&self, node: &NodeState) -> Option<Focus>;
    fn hud_look(&self, node: &NodeState) -> Option<PanelLook>;
    fn scrolls(&self) -> &Scrolls;
    /// Returns a node's own tint without any hover, premultiplied. It is white if the node has none.
    fn own_tint(&self, node: &NodeState) -> Vec4;
    /// Returns whether a node's own tint is fully transparent, or `None` if it has no tint of its own.
    fn own_tint_is_clear(&self, node: &NodeState) -> Option<bool>;
    fn is_double_sided(&self, material: MaterialId) -> bool;

    /// Returns the index of a row that a table's object is at or near, if the scene knows one. It saves a binary
    /// search.
    fn nearby_row(&self, _node: &NodeState) -> Option<usize> {
        None
    }

    /// Returns the node itself, then its parent, and so on up to the top of the tree.
    fn lineage<'a>(&'a self, node: &'a NodeState) -> impl Iterator<Item = &'a NodeState> {
        std::iter::successors(Some(node), |node| self.node(node.parent?))
    }

    /// Returns whether a node itself is visible, ignoring its ancestors. A table's object is also hidden before its
    /// first row, after its last, and in a gap.
    fn is_visible(&self, node: &NodeState) -> bool {
        node.visible && node.tracked().is_none_or(|tracked| tracked.is_shown(self.time(), self.nearby_row(node)))
    }

    /// Returns whether a node and all of its ancestors are visible.
    fn is_shown(&self, node: &NodeState) -> bool {
        self.lineage(node).all(|node| self.is_visible(node))
    }

    /// Returns whether a ray can hit a node. The node and all of its ancestors must be visible and pickable, and the
    /// tint that it owns or inherits must not be fully transparent.
    fn is_pickable(&self, node: &NodeState) -> bool {
        self.lineage(node).all(|node| node.pickable && self.is_visible(node))
            && self.lineage(node).find_map(|node| self.own_tint_is_clear(node)) != Some(true)
    }

    /// Returns the root of the model that a node is part of, and the node's index in that model.
    fn model_root(&self, node: &NodeState) -> Option<(&NodeState, usize)> {
        let in_model = node.in_model?;
        Some((self.node(in_model.root)?, in_model.index as usize))
    }

    /// Returns a node's pose in its parent's space, with any track and clips applied.
    fn local_pose(&self, node: &NodeState) -> Pose {
        let own = self.own_pose(node);
        let own = node.tracked().map_or(own, |tracked| tracked.pose(own, self.time(), self.nearby_row(node)));
        let Some(in_model) = node.in_model else { return own };
        self.node(in_model.root).map_or(own, |root| root.posed(in_model, own, self.time()))
    }

    /// Returns a node's world transform. The nearest node in its lineage that follows the camera is turned or shrunk
    /// for the viewpoint, and carries its subtree along.
    fn world_from_node(&self, node: &NodeState) -> Affine3A {
        let mut matrix = Affine3A::IDENTITY;
        let mut follower = None;
        for node in self.lineage(node) {
            if node.follows_camera() && self.viewpoint().is_some() && follower.is_none() {
                follower = Some((node, std::mem::take(&mut matrix)));
            }
            matrix = self.local_pose(node).matrix() * matrix;
        }
        let Some(((follower, follower_from_node), viewpoint)) = follower.zip(self.viewpoint()) else { return matrix };
        let axes = matrix.matrix3;
        let position = matrix.translation.into();
        let scale =
            Vec3::new(axes.x_axis.length().copysign(axes.determinant()), axes.y_axis.length(), axes.z_axis.length());
        if follower.billboard {
            matrix = Pose { position, rotation: viewpoint.rotation, scale }.matrix();
        }
        if follower.fits_screen {
            let widest = MARKER_POINTS * viewpoint.point_size(position.distance(viewpoint.position));
            matrix.matrix3 *= (widest / scale.abs().max_element()).min(1.0);
        }
        matrix * follower_from_node
    }

    /// Returns the world position of a node's origin.
    fn origin(&self, node: &NodeState) -> Vec3 {
        self.world_from_node(node).translation.into()
    }

    /// Returns the height of a node's terrain, or of its figure's ground, over or under a point. If it `waits`, the height
    /// of a map's relief is exact.
    fn ground_height(&self, node: &NodeState, point: Vec3, waits: bool) -> Option<f32> {
        let world_from_ground = self.world_from_node(node);
        if let Some(terrain) = node.terrain() {
            return terrain.world_height(world_from_ground, point);
        }
        let in_ground = world_from_ground.inverse().transform_point3(point);
        let height = node.figure()?.ground.as_ref()?.height(in_ground.xz(), waits);
        Some(world_from_ground.transform_point3(in_ground.with_y(height)).y)
    }

    /// Returns the world pose and the lens of a node's camera, or `None` if it has none.
    fn camera_pose(&self, id: NodeId) -> Option<CameraPose> {
        camera::pose(self, self.node(id)?)
    }

    /// Returns an exposure in stops, if the scene's own lights would overexpose it.
    fn metered_exposure(&self) -> Option<f32> {
        metering::exposure(self)
    }

    /// Lays out the visible HUD boxes for a picture of this aspect ratio, and returns them in drawing order.
    fn placed_huds(&self, aspect: f32) -> Vec<PlacedHud<'_>> {
        hud::place(self, aspect)
    }
}
