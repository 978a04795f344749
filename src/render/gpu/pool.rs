//! Vertex or index buffers that many meshes share.

use std::ops::Range;

use bytemuck::Pod;
use range_alloc::RangeAllocator;

use super::context::Context;
use super::scratch;

/// The least and the most bytes of a slab. Between them, a new slab is as large as all others together. A mesh that
/// needs more gets a slab of its own size.
const SLAB_BYTES: Range<usize> = 256 << 10..32 << 20;

/// A range of elements, which is the same in each buffer of one slab.
#[derive(Clone, Debug)]
pub struct Allocation {
    pub slab: usize,
    pub range: Range<u32>,
}

/// One buffer for each of the pool's strides, and the free ranges that they share. A vacant slab has no buffers.
struct Slab {
    buffers: Vec<wgpu::Buffer>,
    allocator: RangeAllocator<u32>,
}

/// Allocates ranges of elements from a few large buffers, so that draws of different meshes seldom bind another.
///
/// - An allocation never moves, and its slab never grows, so both stay valid until `free`.
/// - A freed range can be reused by any later allocation that fits it.
/// - A slab that becomes empty gives its memory back, and the next new slab takes its index.
pub struct Pool {
    label: &'static str,
    usage: wgpu::BufferUsages,
    /// The size in bytes of one element in each of a slab's buffers.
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

    /// Allocates `count` elements from the first slab that has room, or else from a new slab.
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

    /// Fills an allocation in the slab's buffer of index `buffer`.
    pub fn write<T: Pod>(&self, cx: &mut Context, allocation: &Allocation, buffer: usize, values: &[T]) {
        let offset = u64::from(allocation.range.start) * self.strides[buffer] as u64;
        cx.uploads.write(&self.slabs[allocation.slab].buffers[buffer], offset, values);
    }

    pub fn free(&mut self, Allocation { slab, range }: Allocation) {
        let slab = &mut self.slabs[slab];
        slab.allocator.free_range(range);
        if slab.allocator.is_empty() {
            *slab = Slab { buffers: Vec::new(), allocator: RangeAllocator::new(0..0) };
        }
    }
}
