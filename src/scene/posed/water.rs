//! The rectangle that a water covers in the world, which drawing and rays both use.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::scene::WaterBody;

/// A water's surface in the world. It follows its node's position, heading and scale, but stays level.
#[derive(Clone, Copy)]
pub struct WaterPlane {
    pub body: WaterBody,
    pub center: Vec3,
    /// The unit vectors along the water's sides, in the XZ plane.
    pub axes: [Vec2; 2],
    pub half_size: Vec2,
}

impl WaterPlane {
    /// Places a water by its node's transform. Returns `None` if that scales it to nothing.
    pub fn new(body: WaterBody, world_from_node: Affine3A) -> Option<Self> {
        let x_axis = world_from_node.x_axis.xz().normalize_or(Vec2::X);
        let half_size = body.size / 2.0 * Vec2::new(world_from_node.x_axis.length(), world_from_node.z_axis.length());
        let center = world_from_node.translation.into();
        let axes = [x_axis, x_axis.perp()];
        (half_size.min_element() > 0.0).then_some(Self { body, center, axes, half_size })
    }

    /// Returns a point's offset from the centre, along the water's own sides.
    pub fn local(&self, point: Vec3) -> Vec2 {
        self.axes.map(|axis| axis.dot((point - self.center).xz())).into()
    }

    /// Returns whether a point is straight above or below some part of the water.
    pub fn spans(&self, point: Vec3) -> bool {
        self.local(point).abs().cmplt(self.half_size).all()
    }
}
