//! Records one frame's commands, and counts what they cost.

use std::time::Instant;

use bytemuck::Pod;
use glam::UVec2;
use wgpu::util::StagingBelt;
use wgpu::{BufferUsages, ShaderStages};

use super::bind::Binder;
use super::pipelines::{Pipelines, Targets};
use super::scratch::{self, Scratch};
use super::{Bind, Constants, DEPTH, Group, HDR, Recipe, Uniform};
use crate::render::shaders::{self, Shader};
use crate::render::{Counts, Gpu};

const UNIFORM_ALIGNMENT: usize = 256;
const BELT_CHUNK: usize = 1 << 20;
const WORKGROUP: u32 = 64;

/// What lasts from frame to frame.
pub struct Kit {
    pub gpu: Gpu,
    pub stand_ins: StandIns,
    belt: StagingBelt,
    binder: Binder,
    pipelines: Pipelines,
    scratch: Scratch,
}

/// For bindings that a pipeline has but does not read.
#[derive(Clone)]
pub struct StandIns {
    pub texture: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

impl Kit {
    pub fn new(gpu: &Gpu) -> Self {
        let stand_in =
            |format| scratch::texture(&gpu.device, "stand-in", UVec2::ONE, format, 1).create_view(&Default::default());
        Self {
            gpu: gpu.clone(),
            stand_ins: StandIns { texture: stand_in(HDR), depth: stand_in(DEPTH) },
            belt: StagingBelt::new(gpu.device.clone(), BELT_CHUNK as u64),
            binder: Binder::new(&gpu.device),
            pipelines: Pipelines::default(),
            scratch: Scratch::default(),
        }
    }
}

/// What a pass starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    /// Zero: black, transparent and infinitely far.
    Clear,
    Keep,
}

pub struct Pass {
    pub raw: wgpu::RenderPass<'static>,
    targets: Targets,
}

pub struct Recorder<'a> {
    pub kit: &'a mut Kit,
    pub encoder: wgpu::CommandEncoder,
    pub counts: Counts,
    uniforms: Vec<u8>,
}

impl<'a> Recorder<'a> {
    pub fn new(kit: &'a mut Kit) -> Self {
        let encoder = kit.gpu.device.create_command_encoder(&Default::default());
        Self { kit, encoder, counts: Counts::default(), uniforms: Vec::new() }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.kit.gpu.device
    }

    /// Sends what is recorded so far. Writes land before the commands of their submission, so those
    /// all see a buffer's last write. No `Uniform` outlasts this.
    pub fn submit(&mut self) {
        let (uniforms, buffer) = (std::mem::take(&mut self.uniforms), self.kit.binder.uniforms.clone());
        self.write(&buffer, 0, &uniforms);
        self.kit.belt.finish_and_recall_on_submit(&self.encoder);
        let next = self.device().create_command_encoder(&Default::default());
        self.kit.gpu.queue.submit([std::mem::replace(&mut self.encoder, next).finish()]);
        self.counts.submitted.get_or_insert_with(Instant::now);
    }

    /// As `submit`, while the frame still has passes to come.
    pub fn submit_early(&mut self) {
        self.submit();
        self.counts.submitted = None;
    }

    /// Submits the rest of the frame.
    pub fn finish(mut self) -> Counts {
        self.submit();
        self.kit.scratch.free_unused();
        self.counts
    }

    pub fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: u64, values: &[T]) {
        if !values.is_empty() {
            self.kit.gpu.queue.write_buffer(buffer, offset, bytemuck::cast_slice(values));
            self.counts.upload_bytes += size_of_val(values) as u64;
        }
    }

    /// As `write`, but in order with the commands and through memory that is used again: for a large
    /// tick, fresh pages would cost several times the copy. No pass may be open.
    pub fn stream<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: u64, values: &[T]) {
        let pieces = bytemuck::cast_slice::<T, u8>(values).chunks(BELT_CHUNK);
        for (offset, piece) in (offset..).step_by(BELT_CHUNK).zip(pieces) {
            if let Some(size) = wgpu::BufferSize::new(piece.len() as u64) {
                self.kit.belt.write_buffer(&mut self.encoder, buffer, offset, size).copy_from_slice(piece);
            }
        }
        self.counts.upload_bytes += size_of_val(values) as u64;
    }

    pub fn uniform<T: Pod>(&mut self, value: &T) -> Uniform {
        let (offset, size) =
            (self.uniforms.len().next_multiple_of(UNIFORM_ALIGNMENT), size_of::<T>().next_multiple_of(16));
        self.uniforms.resize(offset + size, 0);
        self.uniforms[offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
        Uniform { offset: offset as u64, size: size as u64 }
    }

    /// A uniform array of `capacity` elements, of which only those given are uploaded.
    pub fn uniform_array<T: Pod>(&mut self, label: &'static str, values: &[T], capacity: usize) -> wgpu::Buffer {
        let buffer = self.scratch::<T>(label, capacity, BufferUsages::UNIFORM);
        self.write(&buffer, 0, values);
        buffer
    }

    /// A buffer that lasts.
    pub fn buffer<T: Pod>(&mut self, label: &str, values: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = scratch::buffer(self.device(), label, size_of_val(values) as u64, usage);
        self.write(&buffer, 0, values);
        buffer
    }

    pub fn scratch<T>(&mut self, label: &'static str, count: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.kit.scratch.buffer(&self.kit.gpu.device, label, (count * size_of::<T>()) as u64, usage)
    }

    pub fn target(&mut self, label: &'static str, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
        self.target_with_levels(label, size, format, 1)
    }

    pub fn target_with_levels(
        &mut self,
        label: &'static str,
        size: UVec2,
        format: wgpu::TextureFormat,
        levels: u32,
    ) -> wgpu::TextureView {
        self.kit.scratch.target(&self.kit.gpu.device, label, size.max(UVec2::ONE), format, levels)
    }

    pub fn group(&mut self, binds: &[Bind<'_>]) -> Group {
        self.kit.binder.group(&self.kit.gpu.device, ShaderStages::VERTEX_FRAGMENT, binds)
    }

    /// Runs a compute shader on at least `threads[0]` by `threads[1]` invocations.
    pub fn compute(&mut self, shader: &'static Shader, constants: Constants, binds: &[Bind<'_>], threads: [usize; 2]) {
        if threads.contains(&0) {
            return;
        }
        let device = &self.kit.gpu.device;
        let group = self.kit.binder.group(device, ShaderStages::COMPUTE, binds);
        let mut pass = self
            .encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(shader.name), ..Default::default() });
        pass.set_pipeline(self.kit.pipelines.compute(device, shader, constants, &group.layout));
        pass.set_bind_group(0, &group.group, &[]);
        pass.dispatch_workgroups((threads[0] as u32).div_ceil(WORKGROUP), threads[1] as u32, 1);
    }

    pub fn pass(
        &mut self,
        label: &str,
        colors: &[(&wgpu::TextureView, Load)],
        depth: Option<(&wgpu::TextureView, Load)>,
    ) -> Pass {
        fn operations<T: Default>(load: Load) -> wgpu::Operations<T> {
            let load = if load == Load::Clear { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load };
            wgpu::Operations { load, store: wgpu::StoreOp::Store }
        }
        let attachments = colors.iter().map(|&(view, load)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: operations(load),
            })
        });
        let raw = self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &attachments.collect::<Vec<_>>(),
            depth_stencil_attachment: depth.map(|(view, load)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(operations(load)),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let format = |(view, _): &(&wgpu::TextureView, Load)| view.texture().format();
        Pass {
            raw: raw.forget_lifetime(),
            targets: Targets { colors: colors.iter().map(format).collect(), depth: depth.as_ref().map(format) },
        }
    }

    /// Sets a pipeline and its groups.
    pub fn prepare(&mut self, pass: &mut Pass, recipe: Recipe, groups: &[Option<&Group>]) {
        let layouts = groups.iter().map(|group| group.map(|group| group.layout.clone())).collect();
        pass.raw.set_pipeline(self.kit.pipelines.render(&self.kit.gpu.device, recipe, pass.targets.clone(), layouts));
        self.counts.pipeline_changes += 1;
        for (index, group) in (0..).zip(groups) {
            group.inspect(|group| pass.set_group(index, group));
        }
    }

    /// Draws one triangle over the viewport.
    pub fn cover(&mut self, pass: &mut Pass, recipe: Recipe, groups: &[Option<&Group>]) {
        self.prepare(pass, recipe, groups);
        pass.raw.draw(0..3, 0..1);
        self.counts.draw_calls += 1;
    }

    /// A whole pass that works one picture out from some resources.
    pub fn filter(&mut self, target: &wgpu::TextureView, recipe: Recipe, binds: &[Bind<'_>]) {
        let group = self.group(binds);
        let load = if recipe.blended { Load::Keep } else { Load::Clear };
        let mut pass = self.pass(recipe.fragment.unwrap_or_default(), &[(target, load)], None);
        self.cover(&mut pass, recipe, &[Some(&group)]);
    }

    /// Runs one of the `resample` shader's filters.
    pub fn resample(
        &mut self,
        source: &wgpu::TextureView,
        target: &wgpu::TextureView,
        entry: &'static str,
        blended: bool,
    ) {
        let recipe = Recipe { blended, ..Recipe::screen(&shaders::RESAMPLE, entry, Vec::new()) };
        self.filter(target, recipe, &[Bind::Texture(source), Bind::Smooth]);
    }

    /// Fills every level of a texture from its first.
    pub fn make_mipmaps(&mut self, texture: &wgpu::Texture) {
        for level in 1..texture.mip_level_count() {
            self.resample(&super::level(texture, level - 1), &super::level(texture, level), "halve", false);
        }
    }
}

impl Pass {
    pub fn set_group(&mut self, index: u32, group: &Group) {
        self.raw.set_bind_group(index, &group.group, &[]);
    }
}
