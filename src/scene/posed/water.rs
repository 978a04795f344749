//! Where a water lies, for drawing and rays alike.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

use crate::scene::WaterBody;

/// It follows its node's place, heading and scale, but stays level.
#[derive(Clone, Copy)]
pub struct WaterPlane {
    pub body: WaterBody,
    pub center: Vec3,
    /// Unit vectors along its sides, in the XZ plane.
    pub axes: [Vec2; 2],
    pub half_size: Vec2,
}

impl WaterPlane {
    /// `None` if it is scaled to nothing.
    pub fn new(body: WaterBody, world_from_node: Affine3A) -> Option<Self> {
        let x_axis = world_from_node.x_axis.xz().normalize_or(Vec2::X);
        let half_size = body.size / 2.0 * Vec2::new(world_from_node.x_axis.length(), world_from_node.z_axis.length());
        let (center, axes) = (world_from_node.translation.into(), [x_axis, x_axis.perp()]);
        (half_size.min_element() > 0.0).then_some(Self { body, center, axes, half_size })
    }

    /// A point's X and Z along the plane's own sides.
    pub fn local(&self, point: Vec3) -> Vec2 {
        self.axes.map(|axis| axis.dot((point - self.center).xz())).into()
    }

    /// Whether a point is straight above or below some part of it.
    pub fn spans(&self, point: Vec3) -> bool {
        self.local(point).abs().cmplt(self.half_size).all()
    }
}
