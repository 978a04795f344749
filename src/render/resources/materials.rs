//! Uploads a row for every material, and the list of the materials whose factors blend during this tick.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use super::assets::GpuAssets;
use super::store::Words;
use crate::Result;
use crate::id::MaterialId;
use crate::limits::TERRAIN_LAYERS;
use crate::playback::Playback;
use crate::render::constants::{NONE, UV_TRANSFORM_WORDS};
use crate::render::gpu::{Context, EditableRowBuffer, RowBuffer};
use crate::render::plan::MaterialState;
use crate::scene::{Cover, Factors, FlipbookFrames, Image, Map, MapKind, MaterialInstance};
use crate::shader_struct::{padded, shader_struct};

shader_struct! {
    /// A flipbook's layout and clock.
    struct FlipbookGrid {
        /// The number of frames since time zero: the whole part, and then the fraction in units of 2^-32.
        clock: [u32; 2] as glam::UVec2,
        /// The number of columns and of rows.
        cells: [u32; 2] as glam::UVec2,
        /// The number of frames.
        count: u32,
        mode: u32,
    }

    /// A terrain's layers.
    struct CoverRow {
        /// The id of each layer's material. The shader reads a layer's factors from that row, so they blend.
        layers: [MaterialId; TERRAIN_LAYERS] as glam::UVec4,
        size: Vec3,
        _padding: u32,
    }

    /// A material as shaders read it.
    pub struct MaterialRow {
        factors: Factors,
        cover: CoverRow,
        flipbook: FlipbookGrid,
        /// The address in `store` of the texture transform of each kind of map, or `NONE`.
        uv_transforms: u32,
        _padding: u32,
    }
}

/// A material's factors at the start and at the end of the tick. `materials.wgsl` reads it as an array of `vec4`s.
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
    /// The materials whose factors differ between the start and the end of the tick.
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

    /// Updates the rows of the `changed` materials, and returns those whose flipbooks have changed.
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
            let material = &playback.materials[id as usize];
            let state = &states[id as usize];
            let MaterialInstance { factors, ref maps, flipbook, ref cover, .. } = material.from;
            assets.textures.upload(cx, &state.textures, images_of(&material.from, playback));
            let uv_transforms =
                if state.key.transforms_uvs { assets.store.intern(cx, uv_transforms(maps))? } else { NONE };
            // The row is uploaded even if it looks unchanged, because the GPU may have blended its own copy.
            *self.rows.edit(id) = MaterialRow {
                factors,
                cover: cover.as_deref().map(cover_row).unwrap_or_default(),
                flipbook: flipbook.map(grid).unwrap_or_default(),
                uv_transforms,
                _padding: 0,
            };

            if material.to == factors {
                self.blending.remove(&id);
            } else {
                self.blending.insert(id);
            }
            let old = match flipbook {
                Some(flipbook) => self.flipbooks.insert(id, flipbook),
                None => self.flipbooks.remove(&id),
            };
            if old != flipbook {
                new_flipbooks.insert(id);
            }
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

    /// Uploads the changed rows. It first sets the flipbooks' clocks, which need more precision than a shader has.
    pub fn flush(&mut self, cx: &mut Context, time: Duration) -> Result<()> {
        for (&id, frames) in &self.flipbooks {
            self.rows.edit(id).flipbook.clock = frames.clock(time);
        }
        self.rows.flush(cx)
    }
}

/// Returns the images that a material is drawn with, which include those of its layers.
fn images_of<'a>(
    material: &'a MaterialInstance,
    playback: &'a Playback,
) -> impl Iterator<Item = &'a Arc<Image>> + Clone {
    let layers = material.cover.iter().flat_map(|cover| &cover.layers);
    let layer_maps = layers.flat_map(|&layer| &playback.materials[layer as usize].from.maps);
    let splat = material.cover.iter().flat_map(|cover| &cover.splat);
    material.maps.iter().chain(layer_maps).map(|map| &map.image).chain(splat)
}

fn cover_row(cover: &Cover) -> CoverRow {
    CoverRow { layers: padded(cover.layers.iter().copied()), size: cover.size, _padding: 0 }
}

fn grid(FlipbookFrames { columns, rows, count, mode, .. }: FlipbookFrames) -> FlipbookGrid {
    FlipbookGrid { clock: [0; 2], cells: [columns, rows], count, mode: mode as u32 }
}

/// Returns the texture transform and the set of coordinates for each kind of map.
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
