//! The batches and their items, as the cull pass reads them.

use glam::Vec3;

use super::assets::GpuAssets;
use super::meshes::Indices;
use crate::Result;
use crate::render::constants::NONE;
use crate::render::gpu::{Context, EditableTable, Table};
use crate::render::plan::{Batch, Batches};
use crate::render::shader_struct::shader_struct;
use crate::scene::{MaterialId, Slot};

shader_struct! {
    pub struct BatchRow {
        center: Vec3,
        radius: f32,
        places: [u32; 2],
        caster_places: [u32; 2],
        index_count: u32,
        base_vertex: u32,
        first_index: u32,
        first_mirrored_index: u32,
        first_caster_index: u32,
        joint_count: u32,
        morph_count: u32,
        joint_spheres: u32,
        reach: f32,
        _padding: [u32; 3],
    }

    pub struct ItemRow {
        slot: Slot,
        material: MaterialId,
    }
}

const VACANT: ItemRow = ItemRow { slot: NONE, material: 0 };

pub struct BatchTables {
    pub rows: EditableTable<BatchRow>,
    /// By place.
    pub items: Table<ItemRow>,
}

impl BatchTables {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            rows: EditableTable::new(device, "pairs of mesh and material"),
            items: Table::new(device, "drawn nodes"),
        }
    }

    /// Uploads the `changed` batches, and their meshes if those are new.
    pub fn update(
        &mut self,
        cx: &mut Context,
        assets: &mut GpuAssets,
        batches: &Batches,
        changed: &[u32],
    ) -> Result<()> {
        for &index in changed {
            let batch = &batches.list[index as usize];
            if let Some(mesh) = batch.mesh.source.upgrade() {
                assets.meshes.upload(cx, &mut assets.store, &mesh, batch.may_be_mirrored)?;
            }
            self.rows.set(index, row(batch, assets));
        }
        for neighbours in changed.chunk_by(|a, b| a + 1 == *b) {
            let (first, end) = (neighbours[0] as usize, neighbours[0] as usize + neighbours.len());
            let first_place = batches.list[first].places.start as usize;
            let mut items = Vec::new();
            for batch in &batches.list[first..end] {
                items.extend(batch.items.iter().map(|item| ItemRow { slot: item.slot, material: item.material }));
                items.resize(batch.places.end as usize - first_place, VACANT);
            }
            if end == batches.list.len() {
                items.resize(batches.place_count - first_place, VACANT);
            }
            self.items.write(cx, first_place, &items)?;
        }
        self.rows.flush(cx)
    }
}

fn row(batch: &Batch, assets: &GpuAssets) -> BatchRow {
    let [places, caster_places] = [&batch.places, &batch.caster_places].map(|places| [places.start, places.end]);
    let (center, radius) = (batch.mesh.bounds.center, batch.mesh.bounds.radius);
    let row = BatchRow {
        center,
        radius,
        places,
        caster_places,
        reach: f32::from_bits(batch.key.reach),
        ..BatchRow::default()
    };
    // An empty batch may have outlived its mesh.
    let Some(mesh) = assets.meshes.get(batch.key.mesh) else { return row };
    BatchRow {
        index_count: mesh.index_count,
        base_vertex: mesh.base_vertex(),
        first_index: mesh.first_index(Indices::Plain),
        first_mirrored_index: mesh.first_index(Indices::Mirrored),
        first_caster_index: mesh.first_index(Indices::of_caster(batch)),
        joint_count: mesh.joint_count,
        morph_count: mesh.morph_count,
        joint_spheres: mesh.stored.start,
        ..row
    }
}
