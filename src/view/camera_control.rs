//! The viewer's camera: what the mouse and the inspector have done to it, from frame to frame.

use glam::{Vec2, Vec3};

use super::film::{Film, Stage};
use super::ground::above_ground;
use crate::id::NodeId;
use crate::playback::Playback;
use crate::scene::{
    CameraIdentity, CameraName, CameraOverride, CameraPose, CameraSetup, Followed, MOST_ZOOM, Moment, Orbits, Posed,
    Rect, Sphere, View, Viewpoint, aspect_of,
};

/// A drag as long as the picture is high orbits the camera by this many radians.
const ORBIT_RATE: f32 = 4.0;

/// What the film does to the camera. The default does nothing.
#[derive(Clone, Copy, Default)]
pub struct Directions<'a> {
    /// How many times a turntable has carried the camera round.
    pub turns: f64,
    /// The shots, while they are playing.
    pub shots: Option<(&'a Film, Stage<'a>)>,
    /// Whether the height of a map's relief may be waited for.
    pub waits: bool,
}

/// Holds the viewer's own state, and gives it to a [`CameraSetup`] for each picture.
#[derive(Debug, Default)]
pub struct CameraControl {
    overrides: CameraOverride,
    subject: FramedSubject,
    /// The node that the user has chosen to keep in the middle. It takes priority over `--follow`.
    chosen: Option<Followed>,
    orbits: Orbits,
    last_picture: Option<LastPicture>,
}

/// The sphere that the camera keeps in view, when neither the scene nor the flags place it.
#[derive(Debug, Default)]
struct FramedSubject {
    /// The first sphere that the scene gave. It is kept until the world's origin changes, so that a reload does not
    /// move the view.
    first: Option<Sphere>,
    /// A wider sphere that replaces `first`. It stays as it is once the user has zoomed or panned.
    widened: Option<Sphere>,
    /// The world's origin, which both spheres are measured from.
    origin: Vec3,
}

/// The camera as the last picture showed it, which is what the user aims the mouse by.
#[derive(Debug)]
struct LastPicture {
    pose: CameraPose,
    aspect: f32,
    /// How far following a chosen node had moved the pivot.
    followed_shift: Vec3,
}

impl CameraControl {
    pub fn new(overrides: CameraOverride) -> Self {
        Self { overrides, ..Self::default() }
    }

    /// Undoes what the mouse did, stops following the chosen node, and frames the scene afresh.
    pub fn reset(&mut self) {
        *self = Self::new(self.overrides);
    }

    /// Keeps a node in the middle of the picture from now on.
    pub fn follow(&mut self, node: NodeId, playback: &Playback) {
        self.chosen = Followed::centred(node, &playback.at(playback.moment(), None));
        self.orbits.current.pan = Vec3::ZERO;
    }

    /// Stops following the chosen node. The view stays where following has brought it.
    pub fn stop_following(&mut self) {
        self.chosen = None;
        if let Some(last) = &mut self.last_picture {
            self.orbits.current.pan += std::mem::take(&mut last.followed_shift);
        }
    }

    /// Returns the node that the user has chosen to follow.
    pub fn followed(&self) -> Option<NodeId> {
        self.chosen.map(|chosen| chosen.node)
    }

    /// Orbits by a drag, which is measured in heights of the picture, with +Y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.orbits.current.yaw -= drag.x * ORBIT_RATE;
        self.orbits.current.pitch += drag.y * ORBIT_RATE;
    }

    /// Magnifies the picture by this power of two.
    pub fn zoom(&mut self, doublings: f32) {
        self.orbits.current.zoom = (self.orbits.current.zoom - doublings).clamp(-MOST_ZOOM, MOST_ZOOM);
    }

    /// Slides the view, so that the scene follows the pointer from one position to another, in points.
    pub fn pan(&mut self, from: Vec2, to: Vec2) {
        if let Some(last) = &self.last_picture {
            self.orbits.current.pan += last.pose.pan_for_drag([from, to], last.aspect);
        }
    }

    /// Slides the view so that a point of the world is no further right than `limit`, in points.
    pub fn keep_left_of(&mut self, point: Vec3, limit: f32) {
        let Some(LastPicture { pose, aspect, .. }) = &self.last_picture else { return };
        let shown = Viewpoint::new(pose.position, pose.rotation, pose.lens).project(point, *aspect);
        if let Some((screen, _)) =
            shown.filter(|(screen, _)| screen.x > limit && Rect::picture(*aspect).contains(*screen))
        {
            self.pan(screen, screen.with_x(limit));
        }
    }

    /// Returns whether the mouse can move the camera of the last picture.
    pub fn is_movable(&self) -> bool {
        self.last_picture.as_ref().is_some_and(|last| last.pose.pivot.is_some())
    }

    /// Returns whether the mouse can pan the camera of the last picture.
    pub fn can_pan(&self) -> bool {
        self.is_movable() && self.last_pose().is_some_and(|pose| pose.limits.pans)
    }

    /// Returns whether the camera of the last picture has a map's controls.
    pub fn is_map(&self) -> bool {
        self.last_picture.as_ref().is_some_and(|last| last.pose.is_map)
    }

    /// Returns the camera of the last picture.
    pub fn last_pose(&self) -> Option<&CameraPose> {
        self.last_picture.as_ref().map(|last| &last.pose)
    }

    /// Places the camera for a picture of one moment.
    pub fn viewpoint(
        &mut self,
        playback: &Playback,
        moment: Moment,
        size: [u32; 2],
        film: Directions<'_>,
    ) -> Viewpoint {
        let scene = playback.at(moment, None);
        let aspect = aspect_of(size);
        // The mouse of an input file replaces the real one.
        let replayed = playback.replayed_orbit.map(|orbit| orbit.at(moment));
        let user_has_reframed =
            replayed.is_none() && (self.orbits.current.zoom != 0.0 || self.orbits.current.pan != Vec3::ZERO);

        let mut setup = CameraSetup::new(&scene, playback.camera(moment), self.overrides, aspect);
        setup.subject = self.subject.update(&scene, user_has_reframed);
        setup.turns = film.turns;
        setup.waits = film.waits;
        if let Some(chosen) = &mut self.chosen {
            chosen.update(&scene);
            setup.followed = Some(*chosen);
        }

        let own = setup.rest_pose();
        let of_shot = film.shots.and_then(|(film, stage)| {
            film.camera(stage, moment, &own.clone().orbited(own.limit(replayed.unwrap_or_default(), &scene)), aspect)
        });
        let is_directed = of_shot.is_some();
        // A shot replaces the scene's camera, with all that an input file has done to it.
        let replayed = replayed.filter(|_| !is_directed);
        let rest = of_shot.unwrap_or(own);
        let of_shots = CameraIdentity { name: CameraName::Shot, teleported_in: 0 };
        self.orbits.cut_to(if is_directed { of_shots } else { rest.identity.clone() });
        // The orbit is stored after it is clamped, so that a drag beyond a limit need not be undone before the camera
        // moves back.
        self.orbits.current = rest.limit(replayed.unwrap_or(self.orbits.current), &scene);
        let followed_shift = match (self.chosen, rest.pivot) {
            (Some(_), Some(pivot)) if !is_directed => setup.own_pose().pivot.map_or(Vec3::ZERO, |own| pivot - own),
            _ => Vec3::ZERO,
        };
        let pose = setup.final_pose(rest, self.orbits.current);
        let pose = if is_directed { above_ground(pose, playback, moment, film.waits) } else { pose };
        let viewpoint = setup.viewpoint(&pose);
        self.last_picture = Some(LastPicture { pose, aspect, followed_shift });
        viewpoint
    }

    /// Describes the last picture's viewpoint for logic to read.
    pub fn view(&self, viewpoint: &Viewpoint, aspect: f32) -> View {
        View::new(viewpoint, aspect, self.is_movable().then_some(self.orbits.current), self.subject.origin)
    }
}

impl FramedSubject {
    /// Returns the sphere to frame in this scene. A view that the user has reframed widens no further.
    fn update(&mut self, scene: &impl Posed, user_has_reframed: bool) -> Option<Sphere> {
        let summary = scene.summary();
        if self.first.is_none() || self.origin != summary.origin {
            self.first = summary.framing.subject;
            self.origin = summary.origin;
        }
        if !user_has_reframed {
            self.widened = scene.widened_subject();
        }
        self.widened.or(self.first)
    }
}
