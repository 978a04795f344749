//! What the viewer sees of a playback: the camera, and the map from real or film time to world time.

mod camera_control;
mod picking;

pub use camera_control::{CameraControl, CameraOverride};
