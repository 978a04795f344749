//! The camera that a picture is taken with: as the renderer takes it, and as logic reads it.

use glam::{Quat, Vec2, Vec3};

use super::Orbit;
use crate::keys::DEFAULT_FOV;
use crate::scene::{Focus, Lens, PICTURE_POINTS, Ray, Rect, facing};

/// A camera at the displayed moment. It looks along −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub position: Vec3,
    pub rotation: Quat,
    pub lens: Lens,
    pub focus: Focus,
    /// The distance to the near plane, in metres.
    pub near: f32,
    /// The range of the sun's shadows in metres, unless the settings give one.
    pub shadow_reach: f32,
}

impl Viewpoint {
    /// Makes a viewpoint whose near plane and shadow range suit a scene on the human scale.
    pub fn new(position: Vec3, rotation: Quat, lens: Lens) -> Self {
        Self { position, rotation, lens, focus: Focus::DEFAULT, near: 0.01, shadow_reach: 100.0 }
    }

    /// Returns half the view's width and height. For a perspective lens they are measured one metre ahead.
    pub fn half_extent(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0)
            * match self.lens {
                Lens::Perspective { fov } => (fov.to_radians() / 2.0).tan(),
                Lens::Orthographic { height } => height / 2.0,
            }
    }

    /// Returns the metres that one point of the picture spans at a depth.
    pub fn point_size(&self, depth: f32) -> f32 {
        let spread = if matches!(self.lens, Lens::Perspective { .. }) { depth } else { 1.0 };
        2.0 * self.half_extent(1.0).y * spread / PICTURE_POINTS
    }

    /// Returns the ray through a position in the picture, which is given in points.
    pub fn ray(&self, screen: Vec2, aspect: f32) -> Ray {
        let across = (screen / Rect::picture(aspect).max - 0.5) * Vec2::new(2.0, -2.0) * self.half_extent(aspect);
        match self.lens {
            Lens::Perspective { .. } => Ray::new(self.position, self.rotation * across.extend(-1.0).normalize()),
            Lens::Orthographic { .. } => {
                Ray::new(self.position + self.rotation * across.extend(0.0), self.rotation * Vec3::NEG_Z)
            }
        }
    }

    /// Returns where a world position appears, in points, and its depth in metres. It is `None` behind the camera.
    pub fn project(&self, point: Vec3, aspect: f32) -> Option<(Vec2, f32)> {
        let local = self.rotation.inverse() * (point - self.position);
        let spread = if matches!(self.lens, Lens::Perspective { .. }) { -local.z } else { 1.0 };
        let across = local.truncate() / (self.half_extent(aspect) * spread);
        let screen = (across * Vec2::new(0.5, -0.5) + 0.5) * Rect::picture(aspect).max;
        (local.z < 0.0).then_some((screen, -local.z))
    }
}

/// The camera that a picture was taken with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The camera's position in the world.
    pub eye: Vec3,
    /// A unit vector into the middle of the picture.
    pub forward: Vec3,
    /// A unit vector towards the top of the picture.
    pub up: Vec3,
    /// The picture's width and height in points. The height is 720.
    pub size: Vec2,
    /// The vertical field of view in degrees, unless the camera is orthographic.
    pub fov: Option<f32>,
    /// The height of the view in metres, if the camera is orthographic.
    pub ortho_height: Option<f32>,
    /// What the mouse has done to the camera, if the mouse can move it.
    pub(crate) orbit: Option<Orbit>,
}

impl View {
    pub(crate) fn new(viewpoint: &Viewpoint, aspect: f32, orbit: Option<Orbit>, origin: Vec3) -> Self {
        let (fov, ortho_height) = match viewpoint.lens {
            Lens::Perspective { fov } => (Some(fov), None),
            Lens::Orthographic { height } => (None, Some(height)),
        };
        let [forward, up] = [Vec3::NEG_Z, Vec3::Y].map(|axis| viewpoint.rotation * axis);
        Self {
            eye: viewpoint.position + origin,
            forward,
            up,
            size: Rect::picture(aspect).max,
            fov,
            ortho_height,
            orbit,
        }
    }

    /// Converts the view to the coordinates of a world that has this origin.
    pub(crate) fn viewpoint(&self, origin: Vec3) -> Viewpoint {
        let perspective = Lens::Perspective { fov: self.fov.unwrap_or(DEFAULT_FOV) };
        let lens = self.ortho_height.map_or(perspective, |height| Lens::Orthographic { height });
        Viewpoint::new(self.eye - origin, facing(-self.forward, self.up), lens)
    }

    pub(crate) fn aspect(&self) -> f32 {
        self.size.x / self.size.y
    }
}

/// Returns a picture's width divided by its height.
pub fn aspect_of([width, height]: [u32; 2]) -> f32 {
    width as f32 / height as f32
}
