//! The one table of all materials, and the list of those that are blending in this tick.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::assets::GpuAssets;
use super::store::Words;
use crate::Result;
use crate::id::MaterialId;
use crate::playback::Playback;
use crate::render::constants::{NONE, UV_TRANSFORM_WORDS};
use crate::render::gpu::{Context, EditableRowBuffer, RowBuffer};
use crate::render::plan::MaterialState;
use crate::scene::{Factors, FlipbookFrames, Map, MapKind};
use crate::shader_struct::shader_struct;

shader_struct! {
    struct FlipbookGrid {
        /// Whole frames, then 2^-32 parts of one.
        clock: [u32; 2] as glam::UVec2,
        cells: [u32; 2] as glam::UVec2,
        count: u32,
        mode: u32,
    }

    pub struct MaterialRow {
        factors: Factors,
        flipbook: FlipbookGrid,
        /// In `store`, by kind of map.
        uv_transforms: u32,
        _padding: u32,
    }
}

/// `materials.wgsl` reads it as plain vectors.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MaterialBlend {
    start: Factors,
    end: Factors,
    material: MaterialId,
    _padding: [u32; 3],
}

pub struct Materials {
    pub rows: EditableRowBuffer<MaterialRow>,
    pub blends: RowBuffer<MaterialBlend>,
    blending: BTreeSet<MaterialId>,
    flipbooks: BTreeMap<MaterialId, FlipbookFrames>,
}

impl Materials {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            rows: EditableRowBuffer::new(device, "materials"),
            blends: RowBuffer::new(device, "materials"),
            blending: BTreeSet::new(),
            flipbooks: BTreeMap::new(),
        }
    }

    pub fn blend_count(&self) -> usize {
        self.blending.len()
    }

    /// Takes in the `changed` materials, and gives those whose flipbooks have changed.
    pub fn update(
        &mut self,
        cx: &mut Context,
        assets: &mut GpuAssets,
        playback: &Playback,
        states: &[MaterialState],
        changed: &[MaterialId],
    ) -> Result<BTreeSet<MaterialId>> {
        let mut new_flipbooks = BTreeSet::new();
        for &id in changed {
            let (material, state) = (&playback.materials[id as usize], &states[id as usize]);
            let (factors, maps, flipbook) = (material.from.factors, &material.from.maps, material.from.flipbook);
            assets.textures.upload(cx, &state.textures, maps);
            let uv_transforms =
                if state.key.transforms_uvs { assets.store.intern(cx, uv_transforms(maps))? } else { NONE };
            // Even if it is the same as before, for the GPU may have blended it since.
            *self.rows.edit(id) =
                MaterialRow { factors, flipbook: flipbook.map(grid).unwrap_or_default(), uv_transforms, _padding: 0 };

            if material.to == factors {
                self.blending.remove(&id)
            } else {
                self.blending.insert(id)
            };
            let old = match flipbook {
                Some(flipbook) => self.flipbooks.insert(id, flipbook),
                None => self.flipbooks.remove(&id),
            };
            new_flipbooks.extend((old != flipbook).then_some(id));
        }
        if !changed.is_empty() {
            let blends = self.blending.iter().map(|&id| {
                let material = &playback.materials[id as usize];
                MaterialBlend { start: material.from.factors, end: material.to, material: id, _padding: [0; 3] }
            });
            self.blends.write(cx, 0, &blends.collect::<Vec<_>>())?;
        }
        Ok(new_flipbooks)
    }

    /// Uploads the rows, with the flipbooks' clocks set. Those take more bits than a shader has.
    pub fn flush(&mut self, cx: &mut Context, time: Duration) -> Result<()> {
        for (&id, frames) in &self.flipbooks {
            self.rows.edit(id).flipbook.clock = frames.clock(time);
        }
        self.rows.flush(cx)
    }
}

fn grid(FlipbookFrames { columns, rows, count, mode, .. }: FlipbookFrames) -> FlipbookGrid {
    FlipbookGrid { clock: [0; 2], cells: [columns, rows], count, mode: mode as u32 }
}

/// By kind of map.
fn uv_transforms(maps: &[Map]) -> Words {
    let mut transforms = [[0.0; UV_TRANSFORM_WORDS]; MapKind::COUNT];
    for map in maps {
        let [a, b, c, d, x, y] = map.uv_transform.to_cols_array();
        transforms[map.kind as usize] = [a, b, c, d, x, y, map.uv_set as f32];
    }
    let mut words = Words::default();
    words.push(&transforms);
    words
}
