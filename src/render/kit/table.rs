//! Storage buffers that last, grow, and take in only what changed.

use std::marker::PhantomData;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Bind, Recorder, scratch, shader_struct};
use crate::render::shaders;
use crate::scene::DirtySet;
use crate::{Error, ErrorKind, Result};

/// The most that one storage binding holds under WebGPU's default limits.
pub const STORAGE_LIMIT: u64 = 128 << 20;

shader_struct! {
    struct Scatter {
        rows: u32,
        words_per_row: u32,
    }
}

pub struct Table<T> {
    /// What the rows are, as a user would call them.
    label: &'static str,
    pub buffer: wgpu::Buffer,
    rows: PhantomData<T>,
}

impl<T: Pod> Table<T> {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { label, buffer: scratch::buffer(device, label, 0, BufferUsages::STORAGE), rows: PhantomData }
    }

    pub fn check_room(&self, rows: usize) -> Result<()> {
        if (rows * size_of::<T>()) as u64 > STORAGE_LIMIT {
            let cause = format!(
                "the scene's {} need more than the {} MiB that a GPU binding holds",
                self.label,
                STORAGE_LIMIT >> 20
            );
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        Ok(())
    }

    /// Makes room for `rows`, keeping those that are there.
    fn reserve(&mut self, recorder: &mut Recorder<'_>, rows: usize) -> Result<()> {
        self.check_room(rows)?;
        let size = (rows * size_of::<T>()) as u64;
        if size > self.buffer.size() {
            let larger =
                scratch::buffer(recorder.device(), self.label, scratch::with_headroom(size), BufferUsages::STORAGE);
            recorder.encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            self.buffer = larger;
        }
        Ok(())
    }

    pub fn write(&mut self, recorder: &mut Recorder<'_>, first: usize, rows: &[T]) -> Result<()> {
        self.reserve(recorder, first + rows.len())?;
        recorder.stream(&self.buffer, (first * size_of::<T>()) as u64, rows);
        Ok(())
    }

    /// Uploads the changed ones of `all`: as one stretch if they lie close, else to be scattered by the GPU.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, all: &[T], changed: &DirtySet) -> Result<()> {
        self.reserve(recorder, all.len())?;
        let span = changed.span();
        if 2 * span.len() <= 3 * changed.count() {
            return self.write(recorder, span.start, &all[span]);
        }
        let indices = &changed.indices()[..];
        let rows: Vec<T> = indices.iter().map(|&index| all[index as usize]).collect();
        let size = size_of_val(indices) + size_of_val(rows.as_slice());
        let changes = recorder.scratch::<u8>("changed rows", size, BufferUsages::STORAGE);
        recorder.stream(&changes, 0, indices);
        recorder.stream(&changes, size_of_val(indices) as u64, &rows);
        let scatter = recorder.uniform(&Scatter { rows: rows.len() as u32, words_per_row: size_of::<T>() as u32 / 4 });
        let binds = [Bind::Value(scatter), Bind::Read(&changes), Bind::Write(&self.buffer)];
        recorder.compute(&shaders::SCATTER, Vec::new(), &binds, [rows.len(), 1]);
        Ok(())
    }
}

/// A table with its rows on the CPU as well, to be changed one at a time.
pub struct MirroredTable<T> {
    pub table: Table<T>,
    rows: Vec<T>,
    changed: DirtySet,
}

impl<T: Pod> MirroredTable<T> {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { table: Table::new(device, label), rows: Vec::new(), changed: DirtySet::default() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn set(&mut self, index: u32, row: T) {
        if index as usize >= self.rows.len() {
            self.rows.resize(index as usize + 1, T::zeroed());
        } else if bytemuck::bytes_of(&self.rows[index as usize]) == bytemuck::bytes_of(&row) {
            return;
        }
        self.rows[index as usize] = row;
        self.changed.insert(index);
    }

    pub fn flush(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.table.update(recorder, &self.rows, &self.changed)?;
        self.changed.clear();
        Ok(())
    }
}
