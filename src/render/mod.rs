//! Draws a playback at one moment.
//!
//! `plan` works a frame out as plain data, `resources` keeps the GPU's copy of the scene, and `passes` encode the plan.
//! `passes/frame.rs` lists the stages in order, and `frame_renderer.rs` has the steps around them.

mod constants;
mod frame;
mod frame_renderer;
mod gpu;
mod passes;
mod plan;
mod renderer;
mod resources;
mod sample;
#[cfg(test)]
pub mod tests;
mod warmup;

pub use frame::{Frame, FrameKind, Show, Vantage};
pub use frame_renderer::{Drawn, FrameRenderer, Missing};
pub use gpu::{Adapters, CanvasCopy, Counts, DRIVER_ADVICE, Gpu, name_of};
pub use plan::{Annotation, Annotations, Ink};
pub use renderer::Renderer;
pub use sample::Sample;
