//! A camera's position, direction and lens, and the ways to aim and move it.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::limits::LOWEST;
use super::{CameraIdentity, CameraLimits, Orbit, Viewpoint};
use crate::id::NodeId;
use crate::keys::Camera;
use crate::scene::{Focus, Lens, Sphere, facing};
use crate::weight::weigh_fields;

/// The direction from a framed subject to its camera: 30° round from +Z, and 20° up.
const THREE_QUARTERS: Vec3 = Vec3::new(0.47, 0.342, 0.814);
/// The direction from data on a ground to its camera, which is south of it and 50° up.
pub const FROM_THE_SOUTH: Vec3 = Vec3::new(0.0, 0.766_044, 0.642_788);
/// A camera that frames a subject stands this many times as far off as the distance at which the subject just fits.
const MARGIN: f32 = 1.05;

/// A camera in the world.
#[derive(Clone, Debug)]
pub struct CameraPose {
    pub identity: CameraIdentity,
    /// The parent of the camera's node.
    pub carrier: Option<NodeId>,
    pub position: Vec3,
    pub rotation: Quat,
    pub lens: Lens,
    pub focus: Focus,
    /// The point that the mouse orbits the camera about. It is `None` if the mouse cannot move the camera.
    pub pivot: Option<Vec3>,
    /// Whether the mouse pans the camera over the level ground that its pivot is on.
    pub is_map: bool,
    pub limits: CameraLimits,
}

weigh_fields!(CameraPose {
    heap: [identity],
    inline: [carrier, position, rotation, lens, focus, pivot, is_map, limits]
});

impl CameraPose {
    /// Makes a camera that looks at a target, which is also its pivot.
    pub fn aimed(position: Vec3, target: Vec3, lens: Lens) -> Self {
        Self {
            identity: CameraIdentity::default(),
            carrier: None,
            position,
            rotation: facing(position - target, Vec3::Y),
            lens,
            focus: Focus::DEFAULT,
            pivot: Some(target),
            is_map: false,
            limits: CameraLimits::from(&Camera::new()),
        }
    }

    /// Makes a camera that has all of the subject in the picture, with a small margin.
    pub fn framing(subject: Sphere, fov: f32, aspect: f32) -> Self {
        let half_angle = ((fov.to_radians() / 2.0).tan() * aspect.min(1.0)).atan();
        let distance = MARGIN * subject.radius / half_angle.sin();
        Self::aimed(subject.center + THREE_QUARTERS * distance, subject.center, Lens::Perspective { fov })
    }

    /// Makes a camera that frames the subject as a map does, from above and from the south.
    pub fn over(subject: Sphere, fov: f32, aspect: f32) -> Self {
        let Self { position, lens, .. } = Self::framing(subject, fov, aspect);
        let position = subject.center + FROM_THE_SOUTH * position.distance(subject.center);
        Self::aimed(position, subject.center, lens)
    }

    /// Returns the point that lies this many metres straight ahead.
    pub fn ahead(&self, distance: f32) -> Vec3 {
        self.position + self.rotation * Vec3::NEG_Z * distance
    }

    /// Moves the camera and its pivot together.
    pub fn shifted(self, shift: Vec3) -> Self {
        Self { position: self.position + shift, pivot: self.pivot.map(|pivot| pivot + shift), ..self }
    }

    /// Carries the camera round the vertical through its pivot, or through its focus target if it has no pivot. The
    /// turn is counter-clockwise as seen from above.
    pub fn turned(self, turns: f64) -> Self {
        if turns.fract() == 0.0 {
            return self;
        }
        let target = self.pivot.unwrap_or(self.ahead(self.focus.target));
        let turn = Quat::from_rotation_y(turns.fract() as f32 * TAU);
        Self { position: target + turn * (self.position - target), rotation: turn * self.rotation, ..self }
    }

    /// Applies what the mouse has done. A camera with no pivot stays as it is.
    pub fn orbited(self, Orbit { yaw, pitch, zoom, pan }: Orbit) -> Self {
        let Some(pivot) = self.pivot else { return self };
        let turn = Quat::from_rotation_y(yaw) * Quat::from_scaled_axis(self.rotation * Vec3::X * -pitch);
        let lens = match self.lens {
            Lens::Perspective { .. } => self.lens,
            Lens::Orthographic { height } => Lens::Orthographic { height: height * zoom.exp2() },
        };
        let distance_factor = match self.lens {
            Lens::Perspective { .. } => zoom.exp2(),
            // An orthographic camera backs off as it zooms out, to keep the wider view clear of the ground. It never
            // comes nearer than it began, since that would only clip the scene.
            Lens::Orthographic { .. } => zoom.max(0.0).exp2(),
        };
        let position = pivot + pan + turn * (self.position - pivot) * distance_factor;
        Self { position, rotation: turn * self.rotation, lens, pivot: Some(pivot + pan), ..self }
    }

    /// Returns the pan that keeps the scene under a pointer which is dragged between two positions, in points.
    /// What stays under it is a map's ground, or else the plane through the pivot that faces the camera.
    pub fn pan_for_drag(&self, drag: [Vec2; 2], aspect: f32) -> Vec3 {
        let Some(pivot) = self.pivot else { return Vec3::ZERO };
        let viewpoint = Viewpoint::new(self.position, self.rotation, self.lens);
        let normal = if self.is_map { Vec3::Y } else { self.rotation * Vec3::Z };
        let [from, to] = drag.map(|screen| {
            let ray = viewpoint.ray(screen, aspect);
            // Near the horizon the ground is too far away to be dragged, so the ray's slope has a lower limit.
            ray.at((ray.origin - pivot).dot(normal) / (-ray.direction.dot(normal)).max(LOWEST))
        });
        (from - to).reject_from_normalized(normal)
    }
}
