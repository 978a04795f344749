//! The command encoder, the passes that it opens, and the count of what they cost.

use std::ops::Range;
use std::time::Instant;

use wgpu::util::DrawIndexedIndirectArgs;

use super::device::Gpu;
use super::timer::Timer;
use crate::Result;

/// What one frame asked of the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub draw_calls: u32,
    pub pipeline_changes: u32,
    /// Of the set of textures. Materials that share one differ by nothing that is bound.
    pub material_changes: u32,
    pub upload_bytes: u64,
    /// When the frame's passes went to the queue. A driver may block a later submission until they are done.
    pub submitted: Option<Instant>,
}

/// What is needed to count a shot's triangles afterwards, since only the GPU knows how many it has culled.
#[derive(Default)]
pub struct Triangles {
    pub direct: u64,
    pub draws: Option<wgpu::Buffer>,
    /// Of `draws`.
    pub issued: Vec<Range<usize>>,
}

impl Triangles {
    pub fn read(&self, gpu: &Gpu) -> Result<u64> {
        let Some(draws) = &self.draws else { return Ok(self.direct) };
        let draws = gpu.read::<DrawIndexedIndirectArgs>(draws)?;
        let issued = self.issued.iter().flat_map(|range| &draws[range.clone()]);
        Ok(self.direct
            + issued.map(|draw| u64::from(draw.index_count / 3) * u64::from(draw.instance_count)).sum::<u64>())
    }
}

/// A pass's target, what it starts from, and whether anything reads it afterwards.
#[derive(Clone, Copy)]
pub struct Attachment<'a> {
    view: &'a wgpu::TextureView,
    clears: bool,
    store: wgpu::StoreOp,
}

impl<'a> Attachment<'a> {
    /// To zero: black, transparent and infinitely far.
    pub fn cleared(view: &'a wgpu::TextureView) -> Self {
        Self::new(view, true)
    }

    pub fn kept(view: &'a wgpu::TextureView) -> Self {
        Self::new(view, false)
    }

    pub fn new(view: &'a wgpu::TextureView, clears: bool) -> Self {
        Self { view, clears, store: wgpu::StoreOp::Store }
    }

    /// For a target's last use, which spares a tiled GPU writing it out.
    pub fn discarded_if(self, is_last: bool) -> Self {
        Self { store: if is_last { wgpu::StoreOp::Discard } else { self.store }, ..self }
    }

    fn operations<T: Default>(self) -> wgpu::Operations<T> {
        let load = if self.clears { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load };
        wgpu::Operations { load, store: self.store }
    }
}

pub struct Commands {
    pub encoder: wgpu::CommandEncoder,
    pub timer: Timer,
    pub counts: Counts,
    pub triangles: Triangles,
}

impl Commands {
    pub fn new(gpu: &Gpu) -> Self {
        let encoder = gpu.device.create_command_encoder(&Default::default());
        Self { encoder, timer: Timer::new(), counts: Counts::default(), triangles: Triangles::default() }
    }

    /// Later passes count towards this stage's time.
    pub fn begin_stage(&mut self, stage: &'static str) {
        self.timer.stage = Some(stage);
    }

    pub fn compute_pass(&mut self, label: &str) -> wgpu::ComputePass<'_> {
        let timestamp_writes = self.timer.next_pass().map(|(query_set, start, end)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: start,
            end_of_pass_write_index: end,
        });
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    /// Nothing else can be encoded until it is dropped.
    pub fn render_pass(
        &mut self,
        label: &str,
        colors: &[Attachment<'_>],
        depth: Option<Attachment<'_>>,
    ) -> wgpu::RenderPass<'static> {
        let colors = colors.iter().map(|&color| {
            let (view, ops) = (color.view, color.operations());
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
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

    pub fn submit(&mut self, gpu: &Gpu) {
        let next = gpu.device.create_command_encoder(&Default::default());
        gpu.queue.submit([std::mem::replace(&mut self.encoder, next).finish()]);
    }
}
