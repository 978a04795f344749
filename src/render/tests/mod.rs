//! Tests the shaders against the Rust that fills them, and the GPU's results against the CPU's.

pub mod adapters;
mod pipelines;
mod poses;
mod shaders;
