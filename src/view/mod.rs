//! What the viewer sees of a playback: the map from film time to world time, the camera, the legend and the clock.
//!
//! A [`Director`] joins the time map, the shots and the camera, and makes each frame that a window or a capture draws. The public
//! methods of `Playback` and `Renderer` that need a camera are here too, since those layers are below this one.

mod annotations;
mod camera_control;
mod course;
mod director;
mod drawing;
mod film;
mod ground;
mod legs;
mod picking;
mod rig;
mod scout;
mod shot_text;
mod skips;
mod start;
mod time_map;

use annotations::{Caption, annotate};
pub use camera_control::CameraControl;
pub use director::{Director, FilmMoment, Interpolation};
pub use film::Film;
pub use scout::Scout;
pub use shot_text::{PointedView, next_shot};
pub use start::Start;
pub use time_map::{Pace, TimeMap};
