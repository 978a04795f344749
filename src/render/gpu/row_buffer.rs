//! Storage buffers that last from frame to frame, grow as needed, and upload only the rows that changed. A *row* is one
//! element of the array that such a buffer holds.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::bindings::{Bindings, bindings};
use super::context::Context;
use super::descriptor::{PipelineDescriptor, PipelineKey, Setup, Variants};
use super::scratch::{self, ScratchBuffer};
use super::shader::Shader;
use crate::render::constants::STORAGE_LIMIT;
use crate::scene::DirtySet;
use crate::shader_struct::shader_struct;
use crate::{Error, ErrorKind, Result};

/// The most rows that are staged before the amount of staging memory is checked again.
pub const PIECE_ROWS: usize = 1 << 14;

shader_struct! {
    /// The uniforms of `resolve/scatter.wgsl`.
    struct Scatter {
        rows: u32,
        words_per_row: u32,
    }
}

bindings! {
    struct ScatterBindings for COMPUTE {
        scatter: Uniform<Scatter>,
        changes: Storage,
        row_buffer: WritableStorage,
    }
}

static SCATTER: Shader = Shader { path: "resolve/scatter", groups: &[ScatterBindings::LAYOUT] };

static CHANGED_ROWS: ScratchBuffer<u8> = ScratchBuffer::storage("changed rows");

pub struct ScatterKey;

impl PipelineKey for ScatterKey {
    fn describe(&self) -> PipelineDescriptor {
        PipelineDescriptor::compute(&SCATTER)
    }
}

impl Variants for ScatterKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self]
    }
}

/// An array of `T` in a storage buffer. Growing replaces `buffer`, so read that field only after the last write.
pub struct RowBuffer<T> {
    /// What the rows are, in a user's words. An error message uses it.
    label: &'static str,
    pub buffer: wgpu::Buffer,
    rows: PhantomData<T>,
}

impl<T: Pod> RowBuffer<T> {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { label, buffer: scratch::buffer(device, label, 0, BufferUsages::STORAGE), rows: PhantomData }
    }

    /// Returns the error for more rows than one binding can hold.
    pub fn out_of_room(&self) -> Error {
        let label = self.label;
        let mebibytes = STORAGE_LIMIT >> 20;
        Error::new(
            ErrorKind::Limit,
            format!("the scene's {label} need more than the {mebibytes} MiB that a GPU binding holds"),
        )
    }

    /// Makes room for this many rows, and keeps those that are there.
    pub fn reserve(&mut self, cx: &mut Context, rows: usize) -> Result<()> {
        let size = (rows * size_of::<T>()) as u64;
        if size > STORAGE_LIMIT as u64 {
            return Err(self.out_of_room());
        }
        if size > self.buffer.size() {
            let size = scratch::grown(self.buffer.size(), size);
            let larger = scratch::buffer(&cx.gpu.device, self.label, size, BufferUsages::STORAGE);
            cx.commands.encoder().copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            self.buffer = larger;
            cx.binder.clear();
        }
        Ok(())
    }

    /// Uploads `rows`, starting at the index `first`.
    pub fn write(&mut self, cx: &mut Context, first: usize, rows: &[T]) -> Result<()> {
        self.reserve(cx, first + rows.len())?;
        cx.stream(&self.buffer, first * size_of::<T>(), rows);
        Ok(())
    }

    /// Uploads the rows of `all` whose indices are in `changed`.
    pub fn update(&mut self, cx: &mut Context, all: &[T], changed: &DirtySet) -> Result<()> {
        self.update_from(cx, all.len(), changed, |rows| all[rows].chunks(PIECE_ROWS))
    }

    /// Uploads the `changed` rows out of `count`. `pieces` returns the rows of any range, as one or more slices.
    ///
    /// If at least two thirds of the rows from the first changed one to the last have changed, that whole range is
    /// uploaded. Otherwise the changed rows are packed, and a compute pass scatters them. This may submit, so call it
    /// before a frame's passes.
    pub fn update_from<I: Iterator<Item: AsRef<[T]>>>(
        &mut self,
        cx: &mut Context,
        count: usize,
        changed: &DirtySet,
        pieces: impl Fn(Range<usize>) -> I,
    ) -> Result<()> {
        self.reserve(cx, count)?;
        let span = changed.span();
        let is_dense = 2 * span.len() <= 3 * changed.count();
        if is_dense {
            let mut first = span.start;
            for piece in pieces(span) {
                cx.stream(&self.buffer, first * size_of::<T>(), piece.as_ref());
                cx.bound_staging()?;
                first += piece.as_ref().len();
            }
            return Ok(());
        }
        let indices = &changed.indices()[..];
        let mut rows = Vec::with_capacity(changed.count());
        for &index in indices {
            pieces(index as usize..index as usize + 1).for_each(|piece| rows.extend_from_slice(piece.as_ref()));
        }
        let size = size_of_val(indices) + size_of_val(rows.as_slice());
        let changes = &cx.scratch.buffer(&CHANGED_ROWS, size);
        cx.stream(changes, 0, indices);
        cx.stream(changes, size_of_val(indices), &rows);
        let scatter =
            &cx.uploads.uniform(&Scatter { rows: rows.len() as u32, words_per_row: size_of::<T>() as u32 / 4 });
        cx.dispatch(&ScatterKey, &ScatterBindings { scatter, changes, row_buffer: &self.buffer }, [rows.len(), 1]);
        Ok(())
    }
}

/// A `RowBuffer` with a copy of its rows on the CPU, where they can be changed one at a time.
pub struct EditableRowBuffer<T> {
    uploaded: RowBuffer<T>,
    rows: Vec<T>,
    changed: DirtySet,
}

impl<T: Pod> EditableRowBuffer<T> {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { uploaded: RowBuffer::new(device, label), rows: Vec::new(), changed: DirtySet::default() }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.uploaded.buffer
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Returns a row to change, which the next `flush` uploads. An index past the end adds zeroed rows.
    pub fn edit(&mut self, index: u32) -> &mut T {
        self.rows.resize(self.rows.len().max(index as usize + 1), T::zeroed());
        self.changed.insert(index);
        &mut self.rows[index as usize]
    }

    /// Sets a row. The next `flush` uploads it only if it differs from before.
    pub fn set(&mut self, index: u32, row: T) {
        if self.rows.get(index as usize).map(bytemuck::bytes_of) != Some(bytemuck::bytes_of(&row)) {
            *self.edit(index) = row;
        }
    }

    /// Uploads the rows that have changed since the last call.
    pub fn flush(&mut self, cx: &mut Context) -> Result<()> {
        self.uploaded.update(cx, &self.rows, &self.changed)?;
        self.changed.clear();
        Ok(())
    }
}
