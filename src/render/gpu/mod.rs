//! The layer over wgpu that every pass uses: the device, bindings, pipelines, uploads and scratch memory.

mod adapters;
mod binder;
mod bindings;
mod canvas;
mod commands;
mod context;
mod descriptor;
mod device;
mod module;
mod pipelines;
mod pool;
mod readback;
mod resample;
mod row_buffer;
mod scratch;
mod shader;
mod swapchain;
mod timer;
mod tuning;
mod uploads;
mod worker;

pub use adapters::{Adapters, DRIVER_ADVICE};
pub use binder::{BindGroup, Binder};
pub(super) use bindings::bindings;
pub use bindings::{Bindings, Kind, Layout, Resource};
pub use canvas::{Canvas, CanvasCopy};
pub use commands::{Attachment, Counts, Triangles};
pub use context::{Context, FrameOutcome};
pub use descriptor::{
    Blend, DepthTest, Overrides, PipelineDescriptor, PipelineKey, RasterState, Setup, Variants, VertexBuffers,
    sample_counts,
};
pub use device::{Gpu, name_of};
pub use pipelines::Pipelines;
pub use pool::{Allocation, Pool};
pub use resample::{Resample, ResampleKey, make_mipmaps, resample};
pub use row_buffer::{EditableRowBuffer, PIECE_ROWS, RowBuffer, ScatterKey};
pub use scratch::{DEPTH, HDR, Levels, ScratchBuffer, Target, TargetUse, level, texture};
pub use shader::Shader;
pub use swapchain::{Swapchain, Window};
pub use timer::StageTimes;
pub use uploads::Uniform;
pub use worker::Task;
#[cfg(test)]
pub use {module::Module, shader::FILES, tuning::Tuning};
