//! All that a pass needs to encode itself, and the few steps that take several of those at once.

use std::time::Instant;

use bytemuck::Pod;

use wgpu::util::DispatchIndirectArgs;

use super::bindings::{Binder, Bindings, Defaults};
use super::commands::{Attachment, Commands, Counts};
use super::descriptor::{Pipeline, PipelineKey};
use super::device::Gpu;
use super::pipelines::Pipelines;
use super::scratch::Scratch;
use super::uploads::Uploads;
use crate::Result;
use crate::render::constants::WORKGROUP;

pub struct Context {
    /// First, so that its worker has stopped before the rest goes.
    pub pipelines: Pipelines,
    pub commands: Commands,
    pub uploads: Uploads,
    pub scratch: Scratch,
    pub binder: Binder,
    pub defaults: Defaults,
    pub gpu: Gpu,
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
        }
    }

    /// Writes to a buffer in order with the commands.
    pub fn stream<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: usize, values: &[T]) {
        self.uploads.stream(&mut self.commands.encoder, buffer, offset as u64, values);
    }

    /// Where the tuning asks, waits for what has been streamed to land before more memory is taken for it.
    pub fn bound_staging(&mut self) -> Result<()> {
        if self.uploads.staged > self.gpu.tuning.most_staged {
            self.submit();
            self.gpu.wait()?;
        }
        Ok(())
    }

    /// Runs a compute shader on at least `threads[0]` by `threads[1]` invocations.
    pub fn dispatch(&mut self, key: &impl PipelineKey, bindings: &impl Bindings, threads: [usize; 2]) {
        if !threads.contains(&0) {
            let [across, down] = threads.map(|count| count as u32);
            self.compute(key, bindings, |pass| pass.dispatch_workgroups(across.div_ceil(WORKGROUP), down, 1));
        }
    }

    /// Likewise, on as many workgroups as an earlier shader has written at this word of `sizes`.
    pub fn dispatch_indirect(
        &mut self,
        key: &impl PipelineKey,
        bindings: &impl Bindings,
        sizes: &wgpu::Buffer,
        word: usize,
    ) {
        // A copy, since the shader may write to `sizes` too.
        let size = self.scratch.buffer::<DispatchIndirectArgs>("dispatch", 1, wgpu::BufferUsages::INDIRECT);
        let [offset, bytes] = [word * size_of::<u32>(), size_of::<DispatchIndirectArgs>()].map(|bytes| bytes as u64);
        self.commands.encoder.copy_buffer_to_buffer(sizes, offset, &size, 0, bytes);
        self.compute(key, bindings, |pass| pass.dispatch_workgroups_indirect(&size, 0));
    }

    fn compute(
        &mut self,
        key: &impl PipelineKey,
        bindings: &impl Bindings,
        dispatch: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        let descriptor = key.describe();
        let label = descriptor.shader.path;
        let Some(Pipeline::Compute(pipeline)) = self.pipelines.get(descriptor) else { return };
        let mut pass = self.commands.compute_pass(label);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &self.binder.group(bindings), &[]);
        dispatch(&mut pass);
    }

    /// Sets a pipeline and its first groups. False means that it is not built yet, and its draws are to be left out.
    pub fn set_pipeline(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        key: &impl PipelineKey,
        groups: &[&wgpu::BindGroup],
    ) -> bool {
        let Some(Pipeline::Render(pipeline)) = self.pipelines.get(key.describe()) else { return false };
        pass.set_pipeline(&pipeline);
        self.commands.counts.pipeline_changes += 1;
        for (index, &group) in (0..).zip(groups) {
            pass.set_bind_group(index, group, &[]);
        }
        true
    }

    /// Draws one triangle over the viewport.
    pub fn draw_fullscreen(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        key: &impl PipelineKey,
        groups: &[&wgpu::BindGroup],
    ) {
        if self.set_pipeline(pass, key, groups) {
            pass.draw(0..3, 0..1);
            self.commands.counts.draw_calls += 1;
        }
    }

    /// A whole pass that works one picture out from some resources.
    pub fn fullscreen_pass<B: Bindings>(&mut self, target: Attachment<'_>, key: &impl PipelineKey, bindings: &B) {
        let group = self.binder.group(bindings);
        let mut pass = self.commands.render_pass(B::LAYOUT.name, &[target], None);
        self.draw_fullscreen(&mut pass, key, &[&group]);
    }

    /// Sends what is encoded so far. No `Uniform` outlasts this.
    pub fn submit(&mut self) {
        self.uploads.flush(&self.commands.encoder);
        self.commands.submit(&self.gpu);
    }

    /// As `submit`, once the frame's passes are all encoded.
    pub fn submit_passes(&mut self) {
        self.submit();
        self.commands.counts.submitted.get_or_insert_with(Instant::now);
    }

    /// Submits the rest of the frame, and says what it cost.
    pub fn finish_frame(&mut self, frees_unused: bool) -> Counts {
        self.commands.timer.finish(&self.gpu, &mut self.commands.encoder);
        self.submit_passes();
        if frees_unused {
            self.scratch.free_unused();
        }
        Counts { upload_bytes: std::mem::take(&mut self.uploads.bytes), ..std::mem::take(&mut self.commands.counts) }
    }
}
