//! Places a camera in four steps: by the scene or the flags, by following a node, by the mouse, and by the turntable.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, EulerRot, Vec3};

use super::{CameraPose, Followed, MOST_ZOOM, Orbit, View, Viewpoint};
use crate::keys::DEFAULT_FOV;
use crate::scene::{Lens, Posed, Sphere};

const DEFAULT_LENS: Lens = Lens::Perspective { fov: DEFAULT_FOV };
/// A camera frames this sphere while the scene has nothing to draw.
const EMPTY_SUBJECT: Sphere = Sphere { center: Vec3::ZERO, radius: 1.0 };

/// The flags that place the camera. They take priority over the scene's own camera.
#[derive(Clone, Copy, Debug, Default)]
pub struct CameraOverride {
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub fov: Option<f32>,
}

/// All that places the camera in a scene at one instant, apart from the mouse.
pub struct CameraSetup<'a, P> {
    scene: &'a P,
    /// The scene's own camera.
    camera: Option<CameraPose>,
    overrides: CameraOverride,
    aspect: f32,
    /// The sphere to frame if neither the scene nor the flags place the camera.
    pub subject: Option<Sphere>,
    pub followed: Option<Followed>,
    /// How many times a turntable has carried the camera round.
    pub turns: f64,
    /// Whether the height of a map's relief may be waited for.
    pub waits: bool,
}

impl<'a, P: Posed> CameraSetup<'a, P> {
    /// Makes a setup that takes its subject and its followed node from the scene's `Summary`.
    pub fn new(scene: &'a P, camera: Option<CameraPose>, overrides: CameraOverride, aspect: f32) -> Self {
        let subject = current_subject(scene);
        Self {
            scene,
            camera,
            overrides,
            aspect,
            subject,
            followed: scene.summary().camera.followed,
            turns: 0.0,
            waits: false,
        }
    }

    /// Returns the camera that the flags give, or else the scene's own, or else one that frames the subject.
    pub fn own_pose(&self) -> CameraPose {
        let CameraOverride { eye, target, fov } = self.overrides;
        let origin = self.scene.summary().origin.as_dvec3();
        let [eye, target] = [eye, target].map(|point| point.map(|point| (point - origin).as_vec3()));
        let pose = match (eye, &self.camera) {
            (Some(Vec3::ZERO), _) => CameraPose::aimed(Vec3::ZERO, Vec3::NEG_Z, DEFAULT_LENS),
            (Some(eye), _) => CameraPose::aimed(eye, Vec3::ZERO, DEFAULT_LENS),
            (None, Some(camera)) => camera.clone(),
            (None, None) => {
                let framing =
                    if self.scene.summary().framing.has_ground { CameraPose::over } else { CameraPose::framing };
                framing(self.subject.unwrap_or(EMPTY_SUBJECT), fov.unwrap_or(DEFAULT_FOV), self.aspect)
            }
        };
        let lens = fov.map_or(pose.lens, |fov| Lens::Perspective { fov });
        match target {
            Some(target) => CameraPose { focus: pose.focus, ..CameraPose::aimed(pose.position, target, lens) },
            None => CameraPose { lens, ..pose },
        }
    }

    /// Returns the camera after following, which is the pose that the mouse's orbit starts from.
    pub fn rest_pose(&self) -> CameraPose {
        let pose = self.own_pose();
        let Some(followed) = self.followed else { return pose };
        let camera_node = if self.overrides.eye.is_none() { self.scene.summary().camera.node } else { None };
        followed.carry(pose, camera_node, self.scene)
    }

    /// Applies the mouse's orbit and the turntable to the rest pose, and keeps the camera clear of the scene.
    pub fn final_pose(&self, rest: CameraPose, orbit: Orbit) -> CameraPose {
        let orbit = rest.limit(orbit, self.scene);
        let mut pose = rest.clone().orbited(orbit).turned(self.turns);
        if orbit != Orbit::default() {
            pose = pose.lifted(&rest, self.scene, self.waits);
        }
        if pose.limits.collides { pose.unobstructed(self.scene) } else { pose }
    }

    /// Gives a final pose the near plane and the shadow range that suit the scene.
    pub fn viewpoint(&self, pose: &CameraPose) -> Viewpoint {
        let summary = self.scene.summary();
        let is_framed = self.camera.is_none() && self.overrides.eye.is_none();
        let subject = if summary.framing.is_model || is_framed { current_subject(self.scene) } else { None };
        let mut viewpoint = Viewpoint { focus: pose.focus, ..Viewpoint::new(pose.position, pose.rotation, pose.lens) };

        let target = pose.pivot.or(subject.map(|subject| subject.center));
        let distance = target.map_or(0.0, |target| target.distance(pose.position));
        if distance > 0.0 {
            // Nothing comes between a map's camera and its pivot, however many kilometres apart they are.
            let is_over_map = pose.is_map && summary.framing.has_ground;
            viewpoint.near = (distance / 100.0).min(if is_over_map { f32::INFINITY } else { 0.1 });
        } else if let Some((smallest, largest)) = summary.framing.radii {
            // The largest mesh sets a floor for the near plane, so that one tiny mesh in a large scene cannot pull it
            // close. GL loses depth precision as the near plane comes closer.
            viewpoint.near = viewpoint.near.min((smallest / 4.0).max(largest / 1e4));
        }
        if let Some(subject) = subject {
            viewpoint.shadow_reach = subject.center.distance(pose.position) + 3.0 * subject.radius;
        } else if summary.framing.has_ground && distance > 0.0 {
            viewpoint.shadow_reach = 2.0 * distance;
        }
        viewpoint
    }

    /// Returns the view that logic reads, after the mouse has made this orbit.
    pub fn view(&self, orbit: Orbit) -> View {
        let rest = self.rest_pose();
        let limited = rest.pivot.is_some().then(|| rest.limit(orbit, self.scene));
        let viewpoint = self.viewpoint(&self.final_pose(rest, orbit));
        View::new(&viewpoint, self.aspect, limited, self.scene.summary().origin)
    }

    /// Returns the orbit that gives a view. Of the yaws that do, it takes the nearest to `last_yaw`.
    pub fn orbit_giving(&self, view: &View, last_yaw: f32) -> Orbit {
        let wanted = view.viewpoint(self.scene.summary().origin);
        let rest = self.final_pose(self.rest_pose(), Orbit::default());
        let (wanted_yaw, wanted_pitch, _) = wanted.rotation.to_euler(EulerRot::YXZ);
        let (rest_yaw, rest_pitch, _) = rest.rotation.to_euler(EulerRot::YXZ);
        let zoom = match (wanted.lens, rest.lens) {
            (Lens::Orthographic { height }, Lens::Orthographic { height: at_rest }) => (height / at_rest).log2(),
            _ => 0.0,
        };
        let turned = Orbit {
            yaw: last_yaw + (wanted_yaw - rest_yaw - last_yaw + PI).rem_euclid(TAU) - PI,
            pitch: rest_pitch - wanted_pitch,
            zoom: zoom.clamp(-MOST_ZOOM, MOST_ZOOM),
            pan: Vec3::ZERO,
        };
        Orbit { pan: wanted.position - self.final_pose(self.rest_pose(), turned).position, ..turned }
    }
}

fn current_subject(scene: &impl Posed) -> Option<Sphere> {
    scene.widened_subject().or(scene.summary().framing.subject)
}
