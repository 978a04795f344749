//! Holds the shaders against the Rust that fills them, and the GPU's work against the CPU's.

mod pipelines;
mod poses;
mod shaders;
