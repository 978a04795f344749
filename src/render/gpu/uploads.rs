//! Uploads data to the GPU: through the queue, through a staging belt, or as a frame's uniforms.

use bytemuck::Pod;
use wgpu::util::StagingBelt;

use super::device::Gpu;
use super::scratch;

/// The size of the uniform buffer, which holds the uniforms of every view and every water many times over.
const UNIFORM_BYTES: u64 = 1 << 20;
const UNIFORM_ALIGNMENT: usize = 256;
const BELT_CHUNK: usize = 1 << 20;

/// A value in the uniform buffer. It is valid until the next submission.
#[derive(Clone, Debug)]
pub struct Uniform {
    pub(super) buffer: wgpu::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
}

pub struct Uploads {
    /// The bytes uploaded since the last frame ended.
    pub bytes: u64,
    /// The bytes streamed since the last submission.
    pub staged: usize,
    queue: wgpu::Queue,
    belt: StagingBelt,
    uniform_buffer: wgpu::Buffer,
    /// The uniforms of the next submission, which `flush` uploads in one piece.
    uniforms: Vec<u8>,
}

impl Uploads {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            bytes: 0,
            staged: 0,
            queue: gpu.queue.clone(),
            belt: StagingBelt::new(gpu.device.clone(), BELT_CHUNK as u64),
            uniform_buffer: scratch::buffer(&gpu.device, "uniforms", UNIFORM_BYTES, wgpu::BufferUsages::UNIFORM),
            uniforms: Vec::new(),
        }
    }

    /// Writes to a buffer ahead of all commands of the next submission, so those all see the buffer's last write.
    pub fn write<T: Pod>(&mut self, buffer: &wgpu::Buffer, offset: u64, values: &[T]) {
        if !values.is_empty() {
            self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(values));
            self.bytes += size_of_val(values) as u64;
        }
    }

    /// Fills one mip level of a texture.
    pub fn write_texture(&mut self, texture: &wgpu::Texture, mip_level: u32, texels: &[u8]) {
        let size = texture.size().mip_level_size(mip_level, texture.dimension()).physical_size(texture.format());
        let rows = size.height / texture.format().block_dimensions().1;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(texels.len() as u32 / rows), ..Default::default() };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            texels,
            layout,
            size,
        );
        self.bytes += texels.len() as u64;
    }

    /// Writes to a buffer in order with the encoder's commands. No pass may be open.
    ///
    /// The staging memory is reused, because for a large tick fresh pages would cost several times the copy.
    pub fn stream<T: Pod>(&mut self, encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer, offset: u64, values: &[T]) {
        let pieces = bytemuck::cast_slice::<T, u8>(values).chunks(BELT_CHUNK);
        for (offset, piece) in (offset..).step_by(BELT_CHUNK).zip(pieces) {
            if let Some(size) = wgpu::BufferSize::new(piece.len() as u64) {
                self.belt.write_buffer(encoder, to, offset, size).copy_from_slice(piece);
            }
        }
        self.bytes += size_of_val(values) as u64;
        self.staged += size_of_val(values);
    }

    /// Adds a value to the uniforms of the next submission.
    pub fn uniform<T: Pod>(&mut self, value: &T) -> Uniform {
        self.uniform_array(std::slice::from_ref(value), 1)
    }

    /// Adds a struct that ends in an array, and uploads only its first `used_bytes`.
    pub fn uniform_prefix<T: Pod>(&mut self, value: &T, used_bytes: usize) -> Uniform {
        self.uniform_array(&bytemuck::bytes_of(value)[..used_bytes], size_of::<T>())
    }

    /// Adds a uniform array of `capacity` elements, of which only `values` are uploaded.
    pub fn uniform_array<T: Pod>(&mut self, values: &[T], capacity: usize) -> Uniform {
        let offset = self.uniforms.len().next_multiple_of(UNIFORM_ALIGNMENT);
        self.uniforms.resize(offset, 0);
        self.uniforms.extend_from_slice(bytemuck::cast_slice(values));
        let size = (capacity * size_of::<T>()).next_multiple_of(16);
        Uniform { buffer: self.uniform_buffer.clone(), offset: offset as u64, size: size as u64 }
    }

    /// Uploads the uniforms and closes the staging belt. Call this just before `encoder` is submitted.
    pub fn flush(&mut self, encoder: &wgpu::CommandEncoder) {
        let uniforms = std::mem::take(&mut self.uniforms);
        let buffer = self.uniform_buffer.clone();
        self.write(&buffer, 0, &uniforms);
        self.staged = 0;
        self.belt.finish_and_recall_on_submit(encoder);
    }
}
