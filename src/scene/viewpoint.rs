//! Where the picture is taken from.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::Lens;

/// A camera before the user has moved it.
#[derive(Clone, Debug)]
pub struct CameraPose {
    pub name: Option<Arc<str>>,
    pub position: Vec3,
    pub rotation: Quat,
    pub lens: Lens,
    /// What the mouse orbits it about, if it may.
    pub pivot: Option<Vec3>,
}

/// A camera at the displayed moment. It looks along −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub position: Vec3,
    pub rotation: Quat,
    pub lens: Lens,
    /// Metres to the nearest thing drawn.
    pub near: f32,
    /// How far the sun's shadows go, unless the settings say.
    pub shadow_reach: f32,
}

impl Viewpoint {
    /// A viewpoint for a scene on the human scale.
    pub fn new(position: Vec3, rotation: Quat, lens: Lens) -> Self {
        Self { position, rotation, lens, near: 0.01, shadow_reach: 100.0 }
    }

    /// Half the view's width and height: at one metre in perspective, and anywhere without.
    pub fn half_extent(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0)
            * match self.lens {
                Lens::Perspective { fov } => (fov.to_radians() / 2.0).tan(),
                Lens::Orthographic { height } => height / 2.0,
            }
    }

    /// The origin and unit direction of the ray through a point of the picture, from −1 to 1 with +Y up.
    pub fn ray(&self, point: Vec2, aspect: f32) -> (Vec3, Vec3) {
        let across = point * self.half_extent(aspect);
        match self.lens {
            Lens::Perspective { .. } => (self.position, self.rotation * across.extend(-1.0).normalize()),
            Lens::Orthographic { .. } => {
                (self.position + self.rotation * across.extend(0.0), self.rotation * Vec3::NEG_Z)
            }
        }
    }

    /// Where a point in front of the camera appears, from −1 to 1 with +Y up, and how many metres ahead it is.
    pub fn project(&self, point: Vec3, aspect: f32) -> Option<(Vec2, f32)> {
        let local = self.rotation.inverse() * (point - self.position);
        let spread = if matches!(self.lens, Lens::Perspective { .. }) { -local.z } else { 1.0 };
        (local.z < 0.0).then(|| (local.truncate() / (self.half_extent(aspect) * spread), -local.z))
    }
}
