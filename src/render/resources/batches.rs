//! Uploads the batches and their instances, in the form that the cull pass reads.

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
    /// A batch as the culling shaders read it.
    pub struct BatchRow {
        /// The centre of the mesh's bounding sphere and box, in the mesh's space.
        center: Vec3,
        radius: f32,
        /// Half the size of the mesh's bounding box.
        extent: Vec3,
        /// The distance that the material's shader may move a vertex, in metres.
        reach: f32,
        /// The error of each level of detail from 1 up. A level that the mesh lacks has `f32::MAX`.
        errors: [f32; Level::MOST] as [glam::Vec4; Level::MOST / 4],
        range: InstanceRange,
        /// The range that covers all the batches which share this one's draw in a shadow view.
        caster_range: InstanceRange,
        level_count: u32,
        /// The index of the batch's first indirect draw within each of the cull pass's lists.
        first_draw: u32,
        base_vertex: u32,
        /// Where the mesh starts in the index buffer. The next two fields are for its other kinds of `Indices`.
        first_index: u32,
        first_mirrored_index: u32,
        first_caster_index: u32,
        joint_count: u32,
        morph_count: u32,
        /// The address in `store` of a sphere around the vertices of each joint. The longest offset of each morph
        /// follows.
        joint_spheres: u32,
        /// The address in `store` of the mesh's `GpuMesh::level_starts`.
        level_starts: u32,
    }

    /// One entry of the instance buffer.
    pub struct InstanceRow {
        /// The node's slot, or `NONE` for a spare entry.
        slot: Slot,
        material: MaterialId,
    }
}

const VACANT: InstanceRow = InstanceRow { slot: NONE, material: 0 };

pub struct BatchBuffers {
    pub rows: EditableRowBuffer<BatchRow>,
    /// The instance buffer, in which each batch has an `InstanceRange`.
    pub instances: RowBuffer<InstanceRow>,
}

impl BatchBuffers {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            rows: EditableRowBuffer::new(device, "pairs of mesh and material"),
            instances: RowBuffer::new(device, "drawn nodes"),
        }
    }

    /// Uploads the `changed` batches, whose indices must be in rising order, and any of their meshes that are new.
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
        // Adjacent batches have adjacent ranges, so their instances go up in one write.
        for neighbours in changed.chunk_by(|a, b| a + 1 == *b) {
            let first = neighbours[0] as usize;
            let end = first + neighbours.len();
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
    let center = batch.mesh.bounds.center;
    let [low, high] = batch.mesh.corners;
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
