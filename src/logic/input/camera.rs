//! The view that logic reads where no window gives it one.

use crate::scene::{CameraPose, Orbit, View};
use crate::view::{CameraControl, CameraOverride};
use crate::world::World;

/// The camera at the time of the world's newest tick, so the same at any frame rate.
pub struct TickCamera {
    control: CameraControl,
    aspect: f32,
    /// The picture stays where the last camera was.
    last: Option<CameraPose>,
}

impl TickCamera {
    pub fn new(overrides: CameraOverride, aspect: f32) -> Self {
        Self { control: CameraControl::new(overrides), aspect, last: None }
    }

    pub fn view(&mut self, world: &World, orbit: Orbit) -> View {
        let pose = self.pose(world);
        let viewpoint = self.control.viewpoint_of(pose, &world.posed(None), self.aspect, Some(orbit));
        self.control.view(&viewpoint, self.aspect)
    }

    /// What the mouse must have done to give a view.
    pub fn orbit_giving(&mut self, world: &World, view: &View) -> Orbit {
        let pose = self.pose(world);
        self.control.orbit_giving(view, pose, &world.posed(None))
    }

    fn pose(&mut self, world: &World) -> Option<CameraPose> {
        self.last = world.camera_pose().or(self.last.take());
        self.last.clone()
    }
}
