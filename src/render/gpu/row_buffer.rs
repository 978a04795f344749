//! Storage buffers that last, grow, and take in only what changed.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::bindings::{Bindings, bindings};
use super::context::Context;
use super::descriptor::{PipelineDescriptor, PipelineKey, Setup, Variants};
use super::scratch;
use super::shader::Shader;
use crate::render::constants::STORAGE_LIMIT;
use crate::scene::DirtySet;
use crate::shader_struct::shader_struct;
use crate::{Error, ErrorKind, Result};

const PIECE_ROWS: usize = 1 << 14;

shader_struct! {
    struct Scatter {
        rows: u32,
        words_per_row: u32,
    }
}

bindings! {
    struct ScatterBindings for COMPUTE {
        scatter: Uniform<Scatter>,
        changes: Storage,
        table: WritableStorage,
    }
}

static SCATTER: Shader = Shader { path: "resolve/scatter", groups: &[ScatterBindings::LAYOUT] };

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

pub struct RowBuffer<T> {
    /// What the rows are, as a user would call them.
    label: &'static str,
    pub buffer: wgpu::Buffer,
    rows: PhantomData<T>,
}

impl<T: Pod> RowBuffer<T> {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { label, buffer: scratch::buffer(device, label, 0, BufferUsages::STORAGE), rows: PhantomData }
    }

    pub fn out_of_room(&self) -> Error {
        let (label, mebibytes) = (self.label, STORAGE_LIMIT >> 20);
        Error::new(
            ErrorKind::Limit,
            format!("the scene's {label} need more than the {mebibytes} MiB that a GPU binding holds"),
        )
    }

    /// Makes room for `rows`, keeping those that are there.
    pub fn reserve(&mut self, cx: &mut Context, rows: usize) -> Result<()> {
        let size = (rows * size_of::<T>()) as u64;
        if size > STORAGE_LIMIT as u64 {
            return Err(self.out_of_room());
        }
        if size > self.buffer.size() {
            let size = scratch::grown(self.buffer.size(), size);
            let larger = scratch::buffer(&cx.gpu.device, self.label, size, BufferUsages::STORAGE);
            cx.commands.encoder.copy_buffer_to_buffer(&self.buffer, 0, &larger, 0, self.buffer.size());
            self.buffer = larger;
        }
        Ok(())
    }

    pub fn write(&mut self, cx: &mut Context, first: usize, rows: &[T]) -> Result<()> {
        self.reserve(cx, first + rows.len())?;
        cx.stream(&self.buffer, first * size_of::<T>(), rows);
        Ok(())
    }

    /// Uploads the changed ones of `all`.
    pub fn update(&mut self, cx: &mut Context, all: &[T], changed: &DirtySet) -> Result<()> {
        self.update_from(cx, all.len(), changed, |rows| all[rows].chunks(PIECE_ROWS))
    }

    /// Uploads the changed ones of `count` rows: as one stretch if they lie close, else to be scattered by the GPU.
    /// `pieces` gives any stretch of them. It may submit, so it comes before a frame's passes.
    pub fn update_from<I: Iterator<Item: AsRef<[T]>>>(
        &mut self,
        cx: &mut Context,
        count: usize,
        changed: &DirtySet,
        pieces: impl Fn(Range<usize>) -> I,
    ) -> Result<()> {
        self.reserve(cx, count)?;
        let span = changed.span();
        if 2 * span.len() <= 3 * changed.count() {
            let mut first = span.start;
            for piece in pieces(span) {
                cx.stream(&self.buffer, first * size_of::<T>(), piece.as_ref());
                cx.bound_staging()?;
                first += piece.as_ref().len();
            }
            return Ok(());
        }
        let (indices, mut rows) = (&changed.indices()[..], Vec::with_capacity(changed.count()));
        for &index in indices {
            pieces(index as usize..index as usize + 1).for_each(|piece| rows.extend_from_slice(piece.as_ref()));
        }
        let size = size_of_val(indices) + size_of_val(rows.as_slice());
        let changes = &cx.scratch.buffer::<u8>("changed rows", size, BufferUsages::STORAGE);
        cx.stream(changes, 0, indices);
        cx.stream(changes, size_of_val(indices), &rows);
        let scatter =
            &cx.uploads.uniform(&Scatter { rows: rows.len() as u32, words_per_row: size_of::<T>() as u32 / 4 });
        cx.dispatch(&ScatterKey, &ScatterBindings { scatter, changes, table: &self.buffer }, [rows.len(), 1]);
        Ok(())
    }
}

/// A table with its rows on the CPU as well, to be changed one at a time.
pub struct EditableRowBuffer<T> {
    table: RowBuffer<T>,
    rows: Vec<T>,
    changed: DirtySet,
}

impl<T: Pod> EditableRowBuffer<T> {
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self { table: RowBuffer::new(device, label), rows: Vec::new(), changed: DirtySet::default() }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.table.buffer
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// A row that the next flush uploads.
    pub fn edit(&mut self, index: u32) -> &mut T {
        self.rows.resize(self.rows.len().max(index as usize + 1), T::zeroed());
        self.changed.insert(index);
        &mut self.rows[index as usize]
    }

    /// Uploads nothing if the row is the same already.
    pub fn set(&mut self, index: u32, row: T) {
        if self.rows.get(index as usize).map(bytemuck::bytes_of) != Some(bytemuck::bytes_of(&row)) {
            *self.edit(index) = row;
        }
    }

    pub fn flush(&mut self, cx: &mut Context) -> Result<()> {
        self.table.update(cx, &self.rows, &self.changed)?;
        self.changed.clear();
        Ok(())
    }
}
