//! Draws a stage at one moment.

mod gpu;

pub use gpu::Gpu;
