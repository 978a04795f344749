//! Vertex or index buffers that many meshes share.

use std::ops::Range;

use bytemuck::Pod;
use range_alloc::RangeAllocator;

use super::context::Context;
use super::scratch;

/// Each slab is as large as all before it together, within these bytes, unless one mesh needs more.
const SLAB_BYTES: Range<usize> = 256 << 10..32 << 20;

/// The same stretch of each of one slab's buffers.
#[derive(Clone, Debug)]
pub struct Allocation {
    pub slab: usize,
    pub range: Range<u32>,
}

struct Slab {
    buffers: Vec<wgpu::Buffer>,
    allocator: RangeAllocator<u32>,
}

pub struct Pool {
    label: &'static str,
    usage: wgpu::BufferUsages,
    /// The bytes of an element in each buffer.
    strides: &'static [usize],
    slabs: Vec<Slab>,
}

impl Pool {
    pub fn new(label: &'static str, usage: wgpu::BufferUsages, strides: &'static [usize]) -> Self {
        Self { label, usage, strides, slabs: Vec::new() }
    }

    pub fn buffers(&self, slab: usize) -> &[wgpu::Buffer] {
        &self.slabs[slab].buffers
    }

    pub fn allocate(&mut self, device: &wgpu::Device, count: usize) -> Allocation {
        let count = count.max(1) as u32;
        for (slab, Slab { allocator, .. }) in self.slabs.iter_mut().enumerate() {
            if let Ok(range) = allocator.allocate_range(count) {
                return Allocation { slab, range };
            }
        }
        let stride: usize = self.strides.iter().sum();
        let held: usize = self.slabs.iter().map(|slab| slab.allocator.initial_range().len() * stride).sum();
        let capacity = count.max((held.clamp(SLAB_BYTES.start, SLAB_BYTES.end) / stride) as u32);
        let buffer =
            |&stride: &usize| scratch::buffer(device, self.label, u64::from(capacity) * stride as u64, self.usage);
        let slab =
            Slab { buffers: self.strides.iter().map(buffer).collect(), allocator: RangeAllocator::new(0..capacity) };
        match self.slabs.iter_mut().find(|slab| slab.buffers.is_empty()) {
            Some(vacant) => *vacant = slab,
            None => self.slabs.push(slab),
        }
        self.allocate(device, count as usize)
    }

    pub fn write<T: Pod>(&self, cx: &mut Context, allocation: &Allocation, buffer: usize, values: &[T]) {
        let offset = u64::from(allocation.range.start) * self.strides[buffer] as u64;
        cx.uploads.write(&self.slabs[allocation.slab].buffers[buffer], offset, values);
    }

    /// A slab that is left empty gives its memory back, and keeps its number for the next.
    pub fn free(&mut self, Allocation { slab, range }: Allocation) {
        let slab = &mut self.slabs[slab];
        slab.allocator.free_range(range);
        if slab.allocator.is_empty() {
            *slab = Slab { buffers: Vec::new(), allocator: RangeAllocator::new(0..0) };
        }
    }
}
