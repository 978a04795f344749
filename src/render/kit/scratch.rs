//! Targets and buffers that a frame fills afresh. What a frame does not ask for is freed, so an
//! effect that is off holds no memory.

use std::collections::HashMap;

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// No shader struct in an array is larger, and a binding must hold at least one.
const SMALLEST_BUFFER: u64 = 256;

pub fn texture(device: &wgpu::Device, label: &str, size: UVec2, format: TextureFormat, levels: u32) -> wgpu::Texture {
    let copies = if format.is_depth_stencil_format() {
        TextureUsages::empty()
    } else {
        TextureUsages::COPY_SRC | TextureUsages::COPY_DST
    };
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copies,
        view_formats: &[],
    })
}

pub fn level(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() })
}

pub fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size.max(SMALLEST_BUFFER).next_multiple_of(16),
        usage: usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// A little more than is needed, so that a slowly growing scene seldom moves house.
pub fn with_headroom(size: u64) -> u64 {
    (size + size / 8).min(super::STORAGE_LIMIT).max(size)
}

struct Lease<T> {
    value: T,
    used: bool,
}

#[derive(Default)]
pub struct Scratch {
    targets: HashMap<(&'static str, UVec2, TextureFormat, u32), Lease<wgpu::TextureView>>,
    buffers: HashMap<&'static str, Lease<wgpu::Buffer>>,
}

impl Scratch {
    pub fn target(
        &mut self,
        device: &wgpu::Device,
        label: &'static str,
        size: UVec2,
        format: TextureFormat,
        levels: u32,
    ) -> wgpu::TextureView {
        let create = || texture(device, label, size, format, levels).create_view(&Default::default());
        let lease =
            self.targets.entry((label, size, format, levels)).or_insert_with(|| Lease { value: create(), used: true });
        lease.used = true;
        lease.value.clone()
    }

    pub fn buffer(
        &mut self,
        device: &wgpu::Device,
        label: &'static str,
        size: u64,
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        let kept = self.buffers.remove(label).map(|lease| lease.value).filter(|buffer| buffer.size() >= size);
        let value = kept.unwrap_or_else(|| buffer(device, label, with_headroom(size), usage));
        self.buffers.insert(label, Lease { value: value.clone(), used: true });
        value
    }

    pub fn free_unused(&mut self) {
        self.targets.retain(|_, lease| std::mem::take(&mut lease.used));
        self.buffers.retain(|_, lease| std::mem::take(&mut lease.used));
    }
}
