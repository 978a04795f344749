//! The command encoder, the passes that it opens, and counters of their cost.

use std::ops::Range;
use std::time::Instant;

use wgpu::util::DrawIndexedIndirectArgs;

use super::device::Gpu;
use super::timer::Timer;
use crate::Result;

/// The work that one frame gave the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The number of render and compute passes.
    pub passes: u32,
    pub submits: u32,
    pub draw_calls: u32,
    pub pipeline_changes: u32,
    /// The number of times that another set of textures was bound. Materials that share a set need no change.
    pub material_changes: u32,
    pub upload_bytes: u64,
    /// The time at which the frame's passes went to the queue. A driver may block a later submission until they are
    /// done.
    pub submitted: Option<Instant>,
}

/// A record of a vantage's draws, from which its triangles are counted afterwards. Only the GPU knows how many it culled.
#[derive(Default)]
pub struct Triangles {
    /// The triangles of the draws whose counts the CPU knows.
    pub direct: u64,
    /// The buffer of indirect draw arguments that the cull pass wrote.
    pub draws: Option<wgpu::Buffer>,
    /// The ranges of `draws` that were issued.
    pub issued: Vec<Range<usize>>,
}

impl Triangles {
    /// Waits for the GPU, and returns the total number of triangles.
    pub fn read(&self, gpu: &Gpu) -> Result<u64> {
        let Some(draws) = &self.draws else { return Ok(self.direct) };
        let draws = gpu.read::<DrawIndexedIndirectArgs>(draws)?;
        let issued = self.issued.iter().flat_map(|range| &draws[range.clone()]);
        let indirect: u64 = issued.map(|draw| u64::from(draw.index_count / 3) * u64::from(draw.instance_count)).sum();
        Ok(self.direct + indirect)
    }
}

/// A target of a render pass, with its load and store operations.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    view: &'a wgpu::TextureView,
    clears: bool,
    store: wgpu::StoreOp,
    resolve_target: Option<&'a wgpu::TextureView>,
}

impl<'a> Attachment<'a> {
    /// Clears the target to zero, which is transparent black for colour and infinitely far for depth.
    pub fn cleared(view: &'a wgpu::TextureView) -> Self {
        Self::new(view, true)
    }

    /// Keeps what the target holds.
    pub fn kept(view: &'a wgpu::TextureView) -> Self {
        Self::new(view, false)
    }

    pub fn new(view: &'a wgpu::TextureView, clears: bool) -> Self {
        Self { view, clears, store: wgpu::StoreOp::Store, resolve_target: None }
    }

    /// Writes the mean of each pixel's samples to `target` when the pass ends.
    pub fn resolved_to(self, target: &'a wgpu::TextureView) -> Self {
        Self { resolve_target: Some(target), ..self }
    }

    /// Discards the result if this is the target's last use, which spares a tiled GPU writing it to memory.
    pub fn discarded_if(self, is_last: bool) -> Self {
        Self { store: if is_last { wgpu::StoreOp::Discard } else { self.store }, ..self }
    }

    fn operations<T: Default>(self) -> wgpu::Operations<T> {
        let load = if self.clears { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load };
        wgpu::Operations { load, store: self.store }
    }
}

/// The command encoder of the current submission, with the frame's timer and counters.
pub struct Commands {
    /// The compute pass that is still open, so that consecutive dispatches share it.
    computing: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    pub timer: Timer,
    pub counts: Counts,
    pub triangles: Triangles,
    pub last_submission: Option<wgpu::SubmissionIndex>,
}

impl Commands {
    pub fn new(gpu: &Gpu) -> Self {
        let encoder = gpu.device.create_command_encoder(&Default::default());
        Self {
            computing: None,
            encoder,
            timer: Timer::new(),
            counts: Counts::default(),
            triangles: Triangles::default(),
            last_submission: None,
        }
    }

    /// Starts a stage. The passes that follow count towards its time.
    pub fn begin_stage(&mut self, stage: &'static str) {
        self.computing = None;
        self.timer.stage = Some(stage);
    }

    /// Returns the encoder, for a copy or a clear. This ends any compute pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.computing = None;
        &mut self.encoder
    }

    /// Returns the open compute pass, or begins one. wgpu puts a barrier between dispatches that depend on each other.
    pub fn compute_pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        self.computing.get_or_insert_with(|| {
            self.counts.passes += 1;
            let label = self.timer.stage;
            let timestamp_writes =
                self.timer.next_pass().map(|(query_set, start, end)| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: start,
                    end_of_pass_write_index: end,
                });
            self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes }).forget_lifetime()
        })
    }

    /// Begins a render pass. Nothing else can be encoded until the pass is dropped.
    pub fn render_pass(
        &mut self,
        label: &str,
        colors: &[Attachment<'_>],
        depth: Option<Attachment<'_>>,
    ) -> wgpu::RenderPass<'static> {
        self.computing = None;
        self.counts.passes += 1;
        let colors = colors.iter().map(|&color| {
            Some(wgpu::RenderPassColorAttachment {
                view: color.view,
                depth_slice: None,
                resolve_target: color.resolve_target,
                ops: color.operations(),
            })
        });
        let depth_stencil_attachment = depth.map(|depth| wgpu::RenderPassDepthStencilAttachment {
            view: depth.view,
            depth_ops: Some(depth.operations()),
            stencil_ops: None,
        });
        let timestamp_writes = self.timer.next_pass().map(|(query_set, start, end)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: start,
            end_of_pass_write_index: end,
        });
        let pass = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        });
        pass.forget_lifetime()
    }

    /// Encodes the reading of the frame's timestamps.
    pub fn finish_timing(&mut self, gpu: &Gpu) {
        self.computing = None;
        self.timer.finish(gpu, &mut self.encoder);
    }

    pub fn submit(&mut self, gpu: &Gpu) {
        let next = gpu.device.create_command_encoder(&Default::default());
        let commands = std::mem::replace(self.encoder(), next).finish();
        self.counts.submits += 1;
        self.last_submission = Some(gpu.queue.submit([commands]));
    }
}
