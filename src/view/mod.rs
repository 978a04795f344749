//! What the viewer sees of a playback: the map from film time to world time, the camera, the legend and the clock.
//!
//! A [`Director`] joins the time map and the camera, and makes each frame that a window or a capture draws. The public
//! methods of `Playback` and `Renderer` that need a camera are here too, since those layers are below this one.

mod annotations;
mod camera_control;
mod director;
mod drawing;
mod picking;
mod skips;
mod start;
mod time_map;

pub use annotations::annotate;
pub use camera_control::CameraControl;
pub use director::{Director, FilmMoment, Interpolation};
pub use start::Start;
pub use time_map::{Pace, TimeMap};
