//! Where the picture is taken from: a camera node, flags or automatic framing, and the mouse on top.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};

use super::Placement;
use crate::scene::{Lens, Moment, Sphere, Stage, Viewpoint, facing};

const DEFAULT_LENS: Lens = Lens::Perspective { fov: Lens::DEFAULT_FOV };
/// From a framed subject to its camera: 30° round from +Z, and 20° up.
const THREE_QUARTERS: Vec3 = Vec3::new(0.47, 0.342, 0.814);
const MARGIN: f32 = 1.05;
/// Radians of orbit for a drag the height of the picture.
const ORBIT_RATE: f32 = 4.0;
/// Stops an orbit short of straight up or down, where it would turn over.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;

/// A camera before the user has moved it.
#[derive(Clone, Debug)]
pub struct Mount {
    name: Option<Arc<str>>,
    position: Vec3,
    rotation: Quat,
    lens: Lens,
    /// What the mouse orbits it about, if it may.
    pivot: Option<Vec3>,
}

impl Mount {
    /// The scene's own camera.
    pub fn of(stage: &Stage, moment: Moment) -> Option<Self> {
        let node = stage.node(stage.summary.camera?)?;
        let position = stage.world_from_node(node, moment, None).translation.into();
        // Scale is ignored, so the rotations compose by themselves.
        let rotation =
            stage.lineage(node).fold(Quat::IDENTITY, |below, node| stage.local_pose(node, moment).rotation * below);
        let parent = node.parent.and_then(|parent| stage.node(parent));
        let pivot = node.camera()?.orbit.or(false).then(|| {
            parent.map_or(Vec3::ZERO, |parent| stage.world_from_node(parent, moment, None).translation.into())
        });
        let lens = stage.lenses.get(&node.id.slot())?.at(moment);
        Some(Self { name: node.name.clone(), position, rotation, lens, pivot })
    }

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
pub struct View {
    placement: Placement,
    /// Kept once it is known, so that a reload does not move the view.
    subject: Option<Sphere>,
    orbit: Orbit,
    /// The camera that `orbit` belongs to.
    orbited: Option<Arc<str>>,
    /// How the last picture was turned, and its height in metres at the pivot.
    span: (Quat, f32),
}

impl View {
    pub fn new(placement: Placement) -> Self {
        Self { placement, ..Self::default() }
    }

    /// Undoes what the mouse did, and frames the scene afresh.
    pub fn reset(&mut self) {
        *self = Self::new(self.placement);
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

    /// `subject` is what there is to frame. If it `is_model`, there is never anything else to see.
    pub fn viewpoint(
        &mut self,
        camera: Option<Mount>,
        subject: Option<Sphere>,
        is_model: bool,
        aspect: f32,
    ) -> Viewpoint {
        self.subject = self.subject.or(subject);
        let subject = subject.filter(|_| is_model || (camera.is_none() && self.placement.eye.is_none()));
        let mount = self.mount(camera, aspect);
        if mount.name != self.orbited || mount.pivot.is_none() {
            (self.orbit, self.orbited) = (Orbit::default(), mount.name.clone());
        }
        let mount = self.moved(mount);
        let mut viewpoint = Viewpoint::new(mount.position, mount.rotation, mount.lens);
        let focus = mount.pivot.or(subject.map(|subject| subject.center));
        let distance = focus.map_or(1.0, |focus| focus.distance(mount.position));
        viewpoint.near = (distance / 100.0).clamp(1e-4, 0.1);
        if let Some(subject) = subject {
            viewpoint.shadow_reach = subject.center.distance(mount.position) + 3.0 * subject.radius;
        }
        let depth = if matches!(mount.lens, Lens::Perspective { .. }) { distance } else { 1.0 };
        self.span = (mount.rotation, 2.0 * viewpoint.half_extent(aspect).y * depth);
        viewpoint
    }

    fn mount(&self, camera: Option<Mount>, aspect: f32) -> Mount {
        let Placement { eye, target, fov } = self.placement;
        let mount = match (eye, camera) {
            (Some(Vec3::ZERO), _) => Mount::aimed(Vec3::ZERO, Vec3::NEG_Z, DEFAULT_LENS),
            (Some(eye), _) => Mount::aimed(eye, Vec3::ZERO, DEFAULT_LENS),
            (None, Some(camera)) => camera,
            (None, None) => {
                let subject = self.subject.unwrap_or(Sphere { center: Vec3::ZERO, radius: 1.0 });
                Mount::framing(subject, fov.unwrap_or(Lens::DEFAULT_FOV), aspect)
            }
        };
        let lens = fov.map_or(mount.lens, |fov| Lens::Perspective { fov });
        target.map_or(Mount { lens, ..mount.clone() }, |target| Mount::aimed(mount.position, target, lens))
    }

    fn moved(&mut self, mount: Mount) -> Mount {
        let Some(pivot) = mount.pivot else { return mount };
        let elevation = (mount.rotation * Vec3::Z).y.clamp(-1.0, 1.0).asin();
        self.orbit.pitch = self.orbit.pitch.clamp((-STEEPEST - elevation).min(0.0), (STEEPEST - elevation).max(0.0));
        let Orbit { yaw, pitch, zoom, pan } = self.orbit;
        let turn = Quat::from_rotation_y(yaw) * Quat::from_scaled_axis(mount.rotation * Vec3::X * -pitch);
        let (lens, stretch) = match mount.lens {
            Lens::Perspective { .. } => (mount.lens, zoom.exp2()),
            // Moving in would only clip, but moving out keeps a wider view clear of the ground.
            Lens::Orthographic { height } => {
                (Lens::Orthographic { height: height * zoom.exp2() }, zoom.max(0.0).exp2())
            }
        };
        let position = pivot + pan + turn * (mount.position - pivot) * stretch;
        Mount { position, rotation: turn * mount.rotation, lens, pivot: Some(pivot + pan), ..mount }
    }
}
