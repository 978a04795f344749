//! Brings bytes back from the GPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::device::Gpu;
use crate::{Error, ErrorKind, Result};

/// A buffer that the GPU fills, and that is then mapped for the CPU to read.
pub struct Readback {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    has_arrived: Arc<AtomicBool>,
}

impl Readback {
    /// Has `copy` encode the filling of a buffer of `size` bytes.
    pub fn new(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        copy(encoder, &buffer);
        let has_arrived = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_arrived);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| flag.store(true, Ordering::Release));
        Self { gpu: gpu.clone(), buffer, has_arrived }
    }

    /// Returns what `read` makes of the bytes. If they have not arrived, it first waits for all submitted work.
    pub fn read<T>(&self, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        if !self.has_arrived.load(Ordering::Acquire) {
            self.gpu.wait()?;
        }
        let bytes = self.buffer.get_mapped_range(..).map_err(|error| Error::caused_by(ErrorKind::Gpu, error))?;
        Ok(read(&bytes))
    }
}
