//! The arithmetic of cameras, with no state. The view draws through it, and logic reads the same camera at its ticks.

mod following;
mod limits;
mod obstacles;
mod orbit;
mod orbits;
mod pose;
mod setup;
mod viewpoint;

pub use following::Followed;
pub use limits::CameraLimits;
pub use orbit::{MOST_ZOOM, Orbit};
pub use orbits::{CameraIdentity, CameraName, Orbits};
pub use pose::{CameraPose, FROM_THE_SOUTH};
pub use setup::{CameraOverride, CameraSetup};
pub use viewpoint::{View, Viewpoint, aspect_of};
