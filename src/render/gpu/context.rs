//! Everything that a pass needs to encode itself, and the steps that use several of those things at once.
//!
//! A window never waits for a pipeline, so a step can find that its pipeline is not built. There are two cases.
//!
//! - A draw is left out. Its target is redrawn by every frame, so the frame only lacks an object or an effect.
//! - A dispatch, or a pass that fills a lasting texture, cannot be left out, because later work would read stale data.
//!   The frame is abandoned: nothing more is dispatched or drawn, and `finish_frame` says so.

use std::time::Instant;

use bytemuck::Pod;

use super::binder::{BindGroup, Binder};
use super::bindings::{Bindings, Defaults};
use super::commands::{Attachment, Commands, Counts};
use super::descriptor::{Pipeline, PipelineDescriptor, PipelineKey};
use super::device::Gpu;
use super::pipelines::Pipelines;
use super::scratch::Scratch;
use super::uploads::Uploads;
use crate::Result;
use crate::render::constants::WORKGROUP;

pub struct Context {
    /// This field comes first, so that the worker threads stop before anything else is dropped.
    pub pipelines: Pipelines,
    pub commands: Commands,
    pub uploads: Uploads,
    pub scratch: Scratch,
    pub binder: Binder,
    pub defaults: Defaults,
    pub gpu: Gpu,
    /// Whether this frame has lacked a pipeline that it cannot do without.
    is_abandoned: bool,
}

/// How a frame ended.
#[must_use = "an abandoned frame leaves stale data on the GPU"]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameOutcome {
    Drawn(Counts),
    /// A pipeline that the frame cannot do without was not built. The caller must not show the frame, and must discard
    /// every buffer and texture that the frame could have written.
    Abandoned,
}

impl Context {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pipelines: Pipelines::new(gpu),
            commands: Commands::new(gpu),
            uploads: Uploads::new(gpu),
            scratch: Scratch::new(&gpu.device),
            binder: Binder::new(&gpu.device),
            defaults: Defaults::new(&gpu.device),
            gpu: gpu.clone(),
            is_abandoned: false,
        }
    }

    /// Writes to a buffer, in order with the commands that are encoded. `offset` is in bytes.
    pub fn stream<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: usize, values: &[T]) {
        if !values.is_empty() {
            self.uploads.stream(self.commands.encoder(), buffer, offset as u64, values);
        }
    }

    /// Submits and waits if more bytes are in staging memory than the tuning allows, so that the memory is reused.
    pub fn bound_staging(&mut self) -> Result<()> {
        if self.uploads.staged > self.gpu.tuning.most_staged {
            self.submit();
            self.gpu.wait()?;
        }
        Ok(())
    }

    /// Runs a compute shader on at least `invocations[0]` by `invocations[1]` invocations, or abandons the frame.
    pub fn dispatch(&mut self, key: &impl PipelineKey, bindings: &impl Bindings, invocations: [usize; 2]) {
        if !invocations.contains(&0) {
            let [across, down] = invocations.map(|count| count as u32);
            self.compute(key, bindings, |pass| pass.dispatch_workgroups(across.div_ceil(WORKGROUP), down, 1));
        }
    }

    /// Runs a compute shader on the workgroup counts that an earlier shader wrote at byte `offset` of `arguments`, or
    /// abandons the frame. `bindings` must not hold that buffer.
    pub fn dispatch_indirect(
        &mut self,
        key: &impl PipelineKey,
        bindings: &impl Bindings,
        arguments: &wgpu::Buffer,
        offset: usize,
    ) {
        self.compute(key, bindings, |pass| pass.dispatch_workgroups_indirect(arguments, offset as u64));
    }

    fn compute(
        &mut self,
        key: &impl PipelineKey,
        bindings: &impl Bindings,
        dispatch: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        let descriptor = key.describe();
        let Some(Pipeline::Compute(pipeline)) = self.pipeline_or_abandon(descriptor) else { return };
        let pass = self.commands.compute_pass();
        pass.set_pipeline(&pipeline);
        self.binder.group(bindings).bind_to_compute(pass);
        dispatch(pass);
    }

    /// Returns a pipeline that the frame cannot do without. `None` means that the frame is abandoned.
    fn pipeline_or_abandon(&mut self, descriptor: PipelineDescriptor) -> Option<Pipeline> {
        let pipeline = self.pipelines.get_required(descriptor);
        self.is_abandoned |= pipeline.is_none();
        if self.is_abandoned { None } else { pipeline }
    }

    /// Sets a render pipeline and its first bind groups. Returns false if its draws must be left out, because it is not
    /// built yet or the frame is abandoned.
    #[must_use]
    pub fn set_pipeline(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        key: &impl PipelineKey,
        groups: &[&BindGroup],
    ) -> bool {
        if self.is_abandoned {
            return false;
        }
        let Some(Pipeline::Render(pipeline)) = self.pipelines.get(key.describe()) else { return false };
        pass.set_pipeline(&pipeline);
        self.commands.counts.pipeline_changes += 1;
        for (index, &group) in (0..).zip(groups) {
            group.bind(pass, index);
        }
        true
    }

    /// Draws one triangle over the viewport, or leaves it out if the pipeline is not built.
    pub fn draw_fullscreen(&mut self, pass: &mut wgpu::RenderPass<'_>, key: &impl PipelineKey, groups: &[&BindGroup]) {
        if self.set_pipeline(pass, key, groups) {
            pass.draw(0..3, 0..1);
            self.commands.counts.draw_calls += 1;
        }
    }

    /// Encodes a whole pass that runs a fragment shader over a target that every frame redraws.
    pub fn fullscreen_pass<B: Bindings>(&mut self, target: Attachment<'_>, key: &impl PipelineKey, bindings: &B) {
        let group = self.binder.group(bindings);
        let mut pass = self.commands.render_pass(B::LAYOUT.name, &[target], None);
        self.draw_fullscreen(&mut pass, key, &[&group]);
    }

    /// Runs a fragment shader over a texture that may outlast the frame, such as a mipmap, or abandons the frame.
    pub fn bake<B: Bindings>(&mut self, texture: &wgpu::TextureView, key: &impl PipelineKey, bindings: &B) {
        if self.pipeline_or_abandon(key.describe()).is_some() {
            let group = self.binder.unpooled_group(bindings);
            let mut pass = self.commands.render_pass(B::LAYOUT.name, &[Attachment::cleared(texture)], None);
            self.draw_fullscreen(&mut pass, key, &[&group]);
        }
    }

    /// Submits everything that is encoded so far. Every `Uniform` becomes invalid.
    pub fn submit(&mut self) {
        self.uploads.flush(self.commands.encoder());
        self.commands.submit(&self.gpu);
    }

    /// Submits, and notes the time as that at which the frame's passes went to the queue.
    pub fn submit_passes(&mut self) {
        self.submit();
        self.commands.counts.submitted.get_or_insert_with(Instant::now);
    }

    /// Submits the rest of the frame. With `frees_unused`, it frees the targets and buffers that the frame did not ask
    /// for.
    pub fn finish_frame(&mut self, frees_unused: bool) -> FrameOutcome {
        self.commands.finish_timing(&self.gpu);
        self.submit_passes();
        if self.scratch.finish_frame(frees_unused) {
            self.binder.clear();
        }
        self.binder.finish_frame();
        let upload_bytes = std::mem::take(&mut self.uploads.bytes);
        let counts = Counts { upload_bytes, ..std::mem::take(&mut self.commands.counts) };
        if std::mem::take(&mut self.is_abandoned) { FrameOutcome::Abandoned } else { FrameOutcome::Drawn(counts) }
    }
}
