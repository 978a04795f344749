//! Where each water lies, for drawing and picking alike.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Playback;
use crate::scene::{Moment, NodeState, WaterBody};

/// A water at the displayed moment. It follows its node's place, heading and scale, but stays level.
#[derive(Clone, Copy)]
pub struct WaterPlane {
    pub body: WaterBody,
    pub center: Vec3,
    /// Unit vectors along its sides, in the XZ plane.
    pub axes: [Vec2; 2],
    pub half_size: Vec2,
}

impl WaterPlane {
    /// A point's X and Z along the plane's own sides.
    pub fn local(&self, point: Vec3) -> Vec2 {
        self.axes.map(|axis| axis.dot((point - self.center).xz())).into()
    }

    /// Whether a point is straight above or below some part of it.
    pub fn spans(&self, point: Vec3) -> bool {
        self.local(point).abs().cmplt(self.half_size).all()
    }
}

impl Playback {
    /// The waters that are shown, and not scaled to nothing.
    pub(crate) fn water_planes(&self, moment: Moment) -> impl Iterator<Item = (&NodeState, WaterPlane)> {
        self.waters.iter().filter_map(move |(&slot, body)| {
            let node = self.slot(slot).filter(|node| self.is_shown(node))?;
            let (matrix, body) = (self.world_from_node(node, moment, None), body.at(moment));
            let x_axis = matrix.x_axis.xz().normalize_or(Vec2::X);
            let half_size = body.size / 2.0 * Vec2::new(matrix.x_axis.length(), matrix.z_axis.length());
            let plane =
                WaterPlane { body, center: matrix.translation.into(), axes: [x_axis, x_axis.perp()], half_size };
            (half_size.min_element() > 0.0).then_some((node, plane))
        })
    }
}
