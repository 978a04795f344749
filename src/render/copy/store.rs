//! Data that is uploaded once and read by address: keyframes, bind matrices and morphs.

use bytemuck::Pod;

use crate::Result;
use crate::render::kit::{Recorder, Table};

pub struct Store {
    pub table: Table<u32>,
    uploaded: usize,
    pending: Vec<u32>,
}

impl Store {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { table: Table::new(device, "keyframes and morph targets"), uploaded: 0, pending: Vec::new() }
    }

    /// The address that the next value will get.
    pub fn end(&self) -> u32 {
        (self.uploaded + self.pending.len()) as u32
    }

    pub fn push<T: Pod>(&mut self, values: &[T]) -> Result<u32> {
        let (address, words): (u32, &[u32]) = (self.end(), bytemuck::cast_slice(values));
        self.table.check_room(address as usize + words.len())?;
        self.pending.extend_from_slice(words);
        Ok(address)
    }

    pub fn flush(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        self.table.write(recorder, self.uploaded, &pending)?;
        self.uploaded += pending.len();
        Ok(())
    }
}
