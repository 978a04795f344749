//! The view that logic reads where no window gives it one.

use crate::scene::{CameraIdentity, CameraOverride, CameraPose, CameraSetup, Orbit, View};
use crate::world::World;

/// The camera at the time of the world's newest tick, which is the same at any frame rate.
pub struct TickCamera {
    overrides: CameraOverride,
    aspect: f32,
    /// The pose of the scene's last camera. The picture stays there when that camera is gone.
    last_pose: Option<CameraPose>,
    /// The yaw of the last orbit, from which the next one takes the shorter way round.
    last_yaw: f32,
}

impl TickCamera {
    pub fn new(overrides: CameraOverride, aspect: f32) -> Self {
        Self { overrides, aspect, last_pose: None, last_yaw: 0.0 }
    }

    /// Returns the view after the mouse has made this orbit.
    pub fn view(&mut self, world: &World, orbit: Orbit) -> View {
        self.last_yaw = orbit.yaw;
        CameraSetup::new(&world.posed(None), self.pose(world), self.overrides, self.aspect).view(orbit)
    }

    /// Returns the orbit that turns the scene's camera into this view.
    pub fn orbit_giving(&mut self, world: &World, view: &View) -> Orbit {
        let scene = world.posed(None);
        let setup = CameraSetup::new(&scene, self.pose(world), self.overrides, view.aspect());
        let orbit = setup.orbit_giving(view, self.last_yaw);
        self.last_yaw = orbit.yaw;
        orbit
    }

    /// Returns which camera is looked through.
    pub fn identity(&mut self, world: &World) -> CameraIdentity {
        CameraSetup::new(&world.posed(None), self.pose(world), self.overrides, self.aspect).own_pose().identity
    }

    fn pose(&mut self, world: &World) -> Option<CameraPose> {
        self.last_pose = world.camera_pose().or(self.last_pose.take());
        self.last_pose.clone()
    }
}
