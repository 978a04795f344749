//! Where the picture is taken from: a camera node, flags or automatic framing, and the mouse on top.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::{CameraPose, Lens, Moment, Playback, Sphere, Viewpoint, facing};

const DEFAULT_LENS: Lens = Lens::Perspective { fov: Lens::DEFAULT_FOV };
/// From a framed subject to its camera: 30° round from +Z, and 20° up.
const THREE_QUARTERS: Vec3 = Vec3::new(0.47, 0.342, 0.814);
const MARGIN: f32 = 1.05;
/// Radians of orbit for a drag the height of the picture.
const ORBIT_RATE: f32 = 4.0;
/// Stops an orbit short of straight up or down, where it would turn over.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

impl CameraPose {
    fn aimed(position: Vec3, target: Vec3, lens: Lens) -> Self {
        Self { name: None, position, rotation: facing(position - target, Vec3::Y), lens, pivot: Some(target) }
    }

    /// As near as it can be with all of the subject in the picture.
    fn framing(subject: Sphere, fov: f32, aspect: f32) -> Self {
        let half_angle = ((fov.to_radians() / 2.0).tan() * aspect.min(1.0)).atan();
        let distance = MARGIN * subject.radius / half_angle.sin();
        Self::aimed(subject.center + THREE_QUARTERS * distance, subject.center, Lens::Perspective { fov })
    }
}

/// What flags say of the camera, over any in the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct CameraOverride {
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov: Option<f32>,
}

/// What the mouse has done to a camera.
#[derive(Clone, Copy, Debug, Default)]
struct Orbit {
    yaw: f32,
    pitch: f32,
    /// Doublings of the distance.
    zoom: f32,
    pan: Vec3,
}

#[derive(Debug, Default)]
pub struct CameraControl {
    overrides: CameraOverride,
    /// Kept once it is known, so that a reload does not move the view.
    subject: Option<Sphere>,
    orbit: Orbit,
    /// The camera that `orbit` belongs to.
    orbited: Option<Arc<str>>,
    /// How the last picture was turned, and its height in metres at the pivot.
    span: (Quat, f32),
}

impl CameraControl {
    pub fn new(overrides: CameraOverride) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// Undoes what the mouse did, and frames the scene afresh.
    pub fn reset(&mut self) {
        *self = Self::new(self.overrides);
    }

    /// Drags are in heights of the picture, with +Y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.orbit.yaw -= drag.x * ORBIT_RATE;
        self.orbit.pitch += drag.y * ORBIT_RATE;
    }

    pub fn zoom(&mut self, doublings: f32) {
        self.orbit.zoom = (self.orbit.zoom - doublings).clamp(-12.0, 12.0);
    }

    /// Slides the view so that what is as far away as the pivot follows the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        let (rotation, height) = self.span;
        self.orbit.pan += rotation * Vec3::new(-drag.x, drag.y, 0.0) * height;
    }

    pub fn viewpoint(&mut self, playback: &Playback, moment: Moment, [width, height]: [u32; 2]) -> Viewpoint {
        let (camera, subject, aspect) = (playback.camera(moment), playback.subject(), width as f32 / height as f32);
        let is_model = playback.summary.is_model;
        self.subject = self.subject.or(subject);
        let subject = subject.filter(|_| is_model || (camera.is_none() && self.overrides.eye.is_none()));
        let pose = self.overridden_pose(camera, aspect);
        if pose.name != self.orbited || pose.pivot.is_none() {
            (self.orbit, self.orbited) = (Orbit::default(), pose.name.clone());
        }
        let pose = self.orbited_pose(pose);
        let mut viewpoint = Viewpoint::new(pose.position, pose.rotation, pose.lens);
        let focus = pose.pivot.or(subject.map(|subject| subject.center));
        let distance = focus.map_or(1.0, |focus| focus.distance(pose.position));
        // GL's depth is only as fine as the near plane is far, so one speck in a large scene must not pull that in.
        let for_smallest =
            playback.summary.radii.map_or(f32::INFINITY, |(small, large)| (small / 4.0).max(large / 1e4));
        let has_focus = focus.is_some() && distance > 0.0;
        viewpoint.near = if has_focus { (distance / 100.0).min(0.1) } else { viewpoint.near.min(for_smallest) };
        if let Some(subject) = subject {
            viewpoint.shadow_reach = subject.center.distance(pose.position) + 3.0 * subject.radius;
        }
        let depth = if matches!(pose.lens, Lens::Perspective { .. }) { distance } else { 1.0 };
        self.span = (pose.rotation, 2.0 * viewpoint.half_extent(aspect).y * depth);
        viewpoint
    }

    fn overridden_pose(&self, camera: Option<CameraPose>, aspect: f32) -> CameraPose {
        let CameraOverride { eye, target, fov } = self.overrides;
        let pose = match (eye, camera) {
            (Some(Vec3::ZERO), _) => CameraPose::aimed(Vec3::ZERO, Vec3::NEG_Z, DEFAULT_LENS),
            (Some(eye), _) => CameraPose::aimed(eye, Vec3::ZERO, DEFAULT_LENS),
            (None, Some(camera)) => camera,
            (None, None) => {
                let subject = self.subject.unwrap_or(Sphere { center: Vec3::ZERO, radius: 1.0 });
                CameraPose::framing(subject, fov.unwrap_or(Lens::DEFAULT_FOV), aspect)
            }
        };
        let lens = fov.map_or(pose.lens, |fov| Lens::Perspective { fov });
        target.map_or(CameraPose { lens, ..pose.clone() }, |target| CameraPose::aimed(pose.position, target, lens))
    }

    fn orbited_pose(&mut self, pose: CameraPose) -> CameraPose {
        let Some(pivot) = pose.pivot else { return pose };
        let elevation = (pose.rotation * Vec3::Z).y.clamp(-1.0, 1.0).asin();
        self.orbit.pitch = self.orbit.pitch.clamp((-STEEPEST - elevation).min(0.0), (STEEPEST - elevation).max(0.0));
        let Orbit { yaw, pitch, zoom, pan } = self.orbit;
        let turn = Quat::from_rotation_y(yaw) * Quat::from_scaled_axis(pose.rotation * Vec3::X * -pitch);
        let (lens, stretch) = match pose.lens {
            Lens::Perspective { .. } => (pose.lens, zoom.exp2()),
            // Moving in would only clip, but moving out keeps a wider view clear of the ground.
            Lens::Orthographic { height } => {
                (Lens::Orthographic { height: height * zoom.exp2() }, zoom.max(0.0).exp2())
            }
        };
        let position = pivot + pan + turn * (pose.position - pivot) * stretch;
        CameraPose { position, rotation: turn * pose.rotation, lens, pivot: Some(pivot + pan), ..pose }
    }
}
