//! The passes of a frame, and what they share. A pass's file has its bindings, its pipeline keys, and an `encode`
//! function, or a `draw` function if it draws into another stage's render pass.

mod accumulate;
mod antialias;
mod bounce;
mod clusters;
mod cull;
mod decals;
mod deferred;
mod display_layer;
mod draw_kind;
mod draws;
mod environment;
mod forward;
mod frame;
mod geometry;
mod inspect;
mod lighting;
mod obstacles;
mod occluders;
mod occlusion;
mod outline;
mod output;
pub mod overlay;
mod particles;
mod post;
mod reflection;
mod registry;
mod reserve;
pub mod resolve;
mod scene_target;
mod shadow;
mod sky;
mod strokes;
mod targets;
mod water;

pub use accumulate::Sums;
pub use antialias::Antialiasing;
pub use draw_kind::DrawKind;
pub use environment::EnvironmentCache;
pub use frame::{encode, encode_mean};
pub use output::Output;
pub use registry::{draw_pipelines, shared_pipelines};
