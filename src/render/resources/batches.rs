//! The batches and their instances, as the cull pass reads them.

use glam::Vec3;

use super::assets::GpuAssets;
use super::meshes::Indices;
use crate::Result;
use crate::id::{MaterialId, Slot};
use crate::render::constants::NONE;
use crate::render::gpu::{Context, EditableRowBuffer, RowBuffer};
use crate::render::plan::{Batch, Batches, InstanceRange};
use crate::scene::Level;
use crate::shader_struct::shader_struct;

shader_struct! {
    pub struct BatchRow {
        center: Vec3,
        radius: f32,
        /// Half the sides of the mesh's box.
        extent: Vec3,
        /// Metres that its material may move a vertex.
        reach: f32,
        /// Of levels 1 and up. Those that it lacks are huge.
        errors: [f32; Level::MOST] as [glam::Vec4; Level::MOST / 4],
        range: InstanceRange,
        /// With all the batches that share its draw in a shadow pass.
        caster_range: InstanceRange,
        level_count: u32,
        first_draw: u32,
        base_vertex: u32,
        first_index: u32,
        first_mirrored_index: u32,
        first_caster_index: u32,
        joint_count: u32,
        morph_count: u32,
        /// In `store`: a sphere about the vertices of each joint, and then the longest offset of each morph.
        joint_spheres: u32,
        /// In `store`: where each level's indices start among the mesh's, and where the last's end.
        level_starts: u32,
    }

    pub struct InstanceRow {
        /// NONE at a spare place.
        slot: Slot,
        material: MaterialId,
    }
}

const VACANT: InstanceRow = InstanceRow { slot: NONE, material: 0 };

pub struct BatchTables {
    pub rows: EditableRowBuffer<BatchRow>,
    /// By place.
    pub instances: RowBuffer<InstanceRow>,
}

impl BatchTables {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            rows: EditableRowBuffer::new(device, "pairs of mesh and material"),
            instances: RowBuffer::new(device, "drawn nodes"),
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
            let first_instance = batches.list[first].range.first_instance as usize;
            let mut instances = Vec::new();
            for batch in &batches.list[first..end] {
                instances.extend(
                    batch
                        .instances
                        .iter()
                        .map(|instance| InstanceRow { slot: instance.slot, material: instance.material }),
                );
                instances.resize(batch.range.end() as usize - first_instance, VACANT);
            }
            if end == batches.list.len() {
                instances.resize(batches.instance_capacity - first_instance, VACANT);
            }
            self.instances.write(cx, first_instance, &instances)?;
        }
        self.rows.flush(cx)
    }
}

fn row(batch: &Batch, assets: &GpuAssets) -> BatchRow {
    let (center, [low, high]) = (batch.mesh.bounds.center, batch.mesh.corners);
    let row = BatchRow {
        center,
        radius: batch.mesh.bounds.radius,
        extent: (high - center).max(center - low),
        errors: std::array::from_fn(|level| batch.errors().get(level).copied().unwrap_or(f32::MAX)),
        range: batch.range,
        caster_range: batch.caster_range,
        level_count: batch.level_count() as u32,
        first_draw: batch.first_draw as u32,
        reach: f32::from_bits(batch.key.reach),
        ..BatchRow::default()
    };
    // An empty batch may have outlived its mesh.
    let Some(mesh) = assets.meshes.get(batch.key.mesh) else { return row };
    BatchRow {
        base_vertex: mesh.base_vertex(),
        first_index: mesh.first_index(Indices::Plain),
        first_mirrored_index: mesh.first_index(Indices::Mirrored),
        first_caster_index: mesh.first_index(Indices::of_caster(batch)),
        joint_count: mesh.joint_count,
        morph_count: mesh.morph_count,
        joint_spheres: mesh.stored.start,
        level_starts: mesh.stored.end - mesh.level_starts.len() as u32,
        ..row
    }
}
