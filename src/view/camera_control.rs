//! Where the picture is taken from: a camera node, flags or automatic framing, and the mouse on top.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};

use crate::id::NodeId;
use crate::keys::DEFAULT_FOV;
use crate::playback::Playback;
use crate::scene::{CameraPose, Focus, Followed, Lens, Moment, Posed, Sphere, View, Viewpoint, aspect_of, facing};
use crate::scene::{MOST_ZOOM, Orbit};

const DEFAULT_LENS: Lens = Lens::Perspective { fov: DEFAULT_FOV };
/// From a framed subject to its camera: 30° round from +Z, and 20° up.
const THREE_QUARTERS: Vec3 = Vec3::new(0.47, 0.342, 0.814);
const MARGIN: f32 = 1.05;
/// Radians of orbit for a drag the height of the picture.
const ORBIT_RATE: f32 = 4.0;
/// Stops an orbit short of straight up or down, where it would turn over.
const STEEPEST: f32 = FRAC_PI_2 - 0.01;
/// Radians that a map camera keeps above the ground.
const LOWEST: f32 = 0.1;

impl CameraPose {
    fn aimed(position: Vec3, target: Vec3, lens: Lens) -> Self {
        Self {
            name: None,
            position,
            rotation: facing(position - target, Vec3::Y),
            lens,
            focus: Focus::DEFAULT,
            pivot: Some(target),
            is_map: false,
        }
    }

    /// About the vertical through its target, counter-clockwise from above.
    fn turned(self, turns: f64) -> Self {
        if turns.fract() == 0.0 {
            return self;
        }
        let target = self.pivot.unwrap_or(self.position + self.rotation * Vec3::NEG_Z * self.focus.target);
        let turn = Quat::from_rotation_y(turns.fract() as f32 * TAU);
        Self { position: target + turn * (self.position - target), rotation: turn * self.rotation, ..self }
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
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub fov: Option<f32>,
}

#[derive(Debug, Default)]
pub struct CameraControl {
    /// Of a turntable, since its start.
    pub turns: f64,
    overrides: CameraOverride,
    /// Kept once it is known, so that a reload does not move the view.
    subject: Option<Sphere>,
    /// What is framed in place of `subject`. It stays as it is while the user has zoomed or panned.
    widened: Option<Sphere>,
    /// The world's, which `subject` is measured from.
    origin: Vec3,
    /// A node that the user has chosen to keep in the middle, and where it was last.
    chosen: Option<(NodeId, Option<Vec3>)>,
    orbit: Orbit,
    /// The camera that `orbit` belongs to.
    orbited: Option<Arc<str>>,
    /// Before following or the mouse moved it.
    own_pivot: Option<Vec3>,
    /// As the last picture had it, with that picture's aspect.
    shown: Option<(CameraPose, f32)>,
}

impl CameraControl {
    pub fn new(overrides: CameraOverride) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// Undoes what the mouse did, and frames the scene afresh.
    pub fn reset(&mut self) {
        *self = Self::new(self.overrides);
    }

    pub fn follow(&mut self, node: Option<NodeId>) {
        // The view stays where following has brought it.
        let (last, pivot) = (self.chosen.and_then(|(_, last)| last), self.own_pivot);
        self.orbit.pan = if node.is_some() {
            Vec3::ZERO
        } else {
            self.orbit.pan + last.zip(pivot).map_or(Vec3::ZERO, |(last, pivot)| last - pivot)
        };
        self.chosen = node.map(|node| (node, None));
    }

    pub fn followed(&self) -> Option<NodeId> {
        self.chosen.map(|(node, _)| node)
    }

    /// Drags are in heights of the picture, with +Y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.orbit.yaw -= drag.x * ORBIT_RATE;
        self.orbit.pitch += drag.y * ORBIT_RATE;
    }

    pub fn zoom(&mut self, doublings: f32) {
        self.orbit.zoom = (self.orbit.zoom - doublings).clamp(-MOST_ZOOM, MOST_ZOOM);
    }

    /// Whether the mouse moves the camera of the last picture.
    pub fn is_movable(&self) -> bool {
        self.shown.as_ref().is_some_and(|(pose, _)| pose.pivot.is_some())
    }

    pub fn is_map(&self) -> bool {
        self.shown.as_ref().is_some_and(|(pose, _)| pose.is_map)
    }

    /// Slides the view so that a map's ground, or else what is as far away as the pivot, follows the pointer from one
    /// place to another, in points.
    pub fn pan(&mut self, from: Vec2, to: Vec2) {
        let Some((pose @ CameraPose { pivot: Some(pivot), .. }, aspect)) = &self.shown else { return };
        let (viewpoint, back) = (Viewpoint::new(pose.position, pose.rotation, pose.lens), pose.rotation * Vec3::Z);
        let normal = if pose.is_map { Vec3::Y } else { back };
        let [from, to] = [from, to].map(|screen| {
            let ray = viewpoint.ray(screen, *aspect);
            // Near the horizon the ground is too far away to be dragged.
            ray.at((ray.origin - *pivot).dot(normal) / (-ray.direction.dot(normal)).max(LOWEST))
        });
        self.orbit.pan += (from - to).reject_from_normalized(normal);
    }

    pub fn viewpoint(&mut self, playback: &Playback, moment: Moment, size: [u32; 2]) -> Viewpoint {
        let replayed = playback.replayed_orbit.map(|orbit| orbit.at(moment));
        self.viewpoint_of(playback.camera(moment), &playback.at(moment, None), aspect_of(size), replayed)
    }

    /// Through the scene's `camera`. An input file's `replayed` mouse takes the place of the real one.
    pub fn viewpoint_of(
        &mut self,
        camera: Option<CameraPose>,
        scene: &impl Posed,
        aspect: f32,
        replayed: Option<Orbit>,
    ) -> Viewpoint {
        let summary = scene.summary();
        let has_moved = std::mem::replace(&mut self.origin, summary.origin) != summary.origin;
        self.subject = self.subject.filter(|_| !has_moved).or(summary.subject);
        let is_users_own = replayed.is_none() && (self.orbit.zoom != 0.0 || self.orbit.pan != Vec3::ZERO);
        if !is_users_own {
            self.widened = scene.widened_subject();
        }
        let subject = scene.widened_subject().or(summary.subject);
        let subject = subject.filter(|_| summary.is_model || (camera.is_none() && self.overrides.eye.is_none()));
        let pose = self.overridden_pose(camera, aspect);
        let pose = self.following_pose(pose, scene);
        if pose.name != self.orbited || pose.pivot.is_none() {
            (self.orbit, self.orbited) = (Orbit::default(), pose.name.clone());
        }
        self.orbit = replayed.unwrap_or(self.orbit);
        let pose = self.orbited_pose(pose).turned(self.turns);
        let mut viewpoint = Viewpoint { focus: pose.focus, ..Viewpoint::new(pose.position, pose.rotation, pose.lens) };
        let focus = pose.pivot.or(subject.map(|subject| subject.center));
        let distance = focus.map_or(1.0, |focus| focus.distance(pose.position));
        // GL's depth is only as fine as the near plane is far, so one speck in a large scene must not pull that in.
        let for_smallest = summary.radii.map_or(f32::INFINITY, |(small, large)| (small / 4.0).max(large / 1e4));
        let has_focus = focus.is_some() && distance > 0.0;
        viewpoint.near = if has_focus { (distance / 100.0).min(0.1) } else { viewpoint.near.min(for_smallest) };
        if let Some(subject) = subject {
            viewpoint.shadow_reach = subject.center.distance(pose.position) + 3.0 * subject.radius;
        }
        self.shown = Some((pose, aspect));
        viewpoint
    }

    /// For logic to read.
    pub fn view(&self, viewpoint: &Viewpoint, aspect: f32) -> View {
        View::new(viewpoint, aspect, self.is_movable().then_some(self.orbit), self.origin)
    }

    /// What the mouse must have done for the scene's `camera` to give a view.
    pub fn orbit_giving(&mut self, view: &View, camera: Option<CameraPose>, scene: &impl Posed) -> Orbit {
        let last_yaw = self.orbit.yaw;
        let mut with = |orbit: Orbit| self.viewpoint_of(camera.clone(), scene, view.aspect(), Some(orbit));
        let (plain, wanted) = (with(Orbit::default()), view.viewpoint(scene.summary().origin));
        let [(yaw, pitch, _), (plain_yaw, plain_pitch, _)] =
            [wanted, plain].map(|of| of.rotation.to_euler(glam::EulerRot::YXZ));
        let zoom = match (wanted.lens, plain.lens) {
            (Lens::Orthographic { height }, Lens::Orthographic { height: plain }) => (height / plain).log2(),
            _ => 0.0,
        };
        let yaw = last_yaw + (yaw - plain_yaw - last_yaw + PI).rem_euclid(TAU) - PI;
        let turned =
            Orbit { yaw, pitch: plain_pitch - pitch, zoom: zoom.clamp(-MOST_ZOOM, MOST_ZOOM), pan: Vec3::ZERO };
        Orbit { pan: wanted.position - with(turned).position, ..turned }
    }

    fn overridden_pose(&self, camera: Option<CameraPose>, aspect: f32) -> CameraPose {
        let CameraOverride { eye, target, fov } = self.overrides;
        let [eye, target] = [eye, target].map(|point| point.map(|point| (point - self.origin.as_dvec3()).as_vec3()));
        let pose = match (eye, camera) {
            (Some(Vec3::ZERO), _) => CameraPose::aimed(Vec3::ZERO, Vec3::NEG_Z, DEFAULT_LENS),
            (Some(eye), _) => CameraPose::aimed(eye, Vec3::ZERO, DEFAULT_LENS),
            (None, Some(camera)) => camera,
            (None, None) => {
                let subject = self.widened.or(self.subject).unwrap_or(Sphere { center: Vec3::ZERO, radius: 1.0 });
                CameraPose::framing(subject, fov.unwrap_or(DEFAULT_FOV), aspect)
            }
        };
        let lens = fov.map_or(pose.lens, |fov| Lens::Perspective { fov });
        target.map_or(CameraPose { lens, ..pose.clone() }, |target| CameraPose {
            focus: pose.focus,
            ..CameraPose::aimed(pose.position, target, lens)
        })
    }

    fn following_pose(&mut self, pose: CameraPose, scene: &impl Posed) -> CameraPose {
        let place = |id| scene.node(id).map(|node| scene.origin(node));
        let moved = |shift: Vec3, pivot: Option<Vec3>| CameraPose {
            position: pose.position + shift,
            pivot: pivot.map(|pivot| pivot + shift),
            ..pose.clone()
        };
        self.own_pivot = pose.pivot;
        if let Some((node, last)) = &mut self.chosen
            && let Some(point) = place(*node).or(*last)
        {
            *last = Some(point);
            let ahead = pose.position + pose.rotation * Vec3::NEG_Z * pose.position.distance(point);
            return pose.pivot.map_or(moved(point - ahead, Some(ahead)), |pivot| moved(point - pivot, Some(pivot)));
        }
        let Some(Followed { node, first, latest, camera }) = scene.summary().followed else { return pose };
        // The scene's camera may be moving by itself, as one under the node is.
        let own = camera.filter(|(id, _)| self.overrides.eye.is_none() && scene.summary().camera == Some(*id));
        moved(
            place(node).unwrap_or(latest) - first - own.map_or(Vec3::ZERO, |(_, start)| pose.position - start),
            pose.pivot,
        )
    }

    fn orbited_pose(&mut self, pose: CameraPose) -> CameraPose {
        let Some(pivot) = pose.pivot else { return pose };
        let elevation = (pose.rotation * Vec3::Z).y.clamp(-1.0, 1.0).asin();
        let lowest = if pose.is_map { LOWEST } else { -STEEPEST };
        self.orbit.pitch = self.orbit.pitch.clamp((lowest - elevation).min(0.0), (STEEPEST - elevation).max(0.0));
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
