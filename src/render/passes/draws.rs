//! Encodes the commands of a draw list, for every pass over the scene's meshes. It sets a pipeline, textures or mesh
//! buffers only when they differ from the last command's.

use std::ops::Range;

use glam::Vec2;
use wgpu::RenderPass;
use wgpu::util::DrawIndexedIndirectArgs;

use super::geometry::{Geometry, GeometryBindings};
use crate::render::gpu::{Context, PipelineKey};
use crate::render::plan::{
    Batch, CulledView, GeometryKey, InstanceRange, Instances, MaterialKey, Phase, TextureSet, View,
};
use crate::render::resources::{Indices, MATERIAL_BUFFER, MeshBinding, SLOT_BUFFER};
use crate::scene::Topology;

// Every shader that draws meshes has its bind groups in this order.
const GEOMETRY_GROUP: u32 = 0;
const MAPS_GROUP: u32 = 1;
const LIGHTING_GROUP: u32 = 2;

impl Geometry<'_> {
    /// Draws one phase of the plan's draw list from one view.
    ///
    /// `lighting` is the lighting bind group, if the pass's shader has one. `key` returns the pass's pipeline for a
    /// material on a kind of mesh. A command whose pipeline is not built yet is left out.
    pub fn draw<K: PipelineKey + PartialEq>(
        &self,
        cx: &mut Context,
        pass: &mut RenderPass<'_>,
        phase: Phase,
        view: &CulledView,
        lighting: Option<&wgpu::BindGroup>,
        key: impl Fn(MaterialKey, GeometryKey) -> K,
    ) {
        let commands = self.draws.phase(phase);
        if commands.is_empty() {
            return;
        }
        let batches = self.scene.batches;
        let mut encoder = Encoder::new(self, cx, pass, &view.view, lighting);
        for command in commands {
            let (material, geometry) = command.pipeline_keys(batches);
            if !encoder.set_pipeline(key(material, geometry.with(self.abilities))) {
                continue;
            }
            match command.instances {
                Instances::Visible { batch, mirrored } => {
                    let batch = &batches.list[batch];
                    let list = if mirrored { view.mirrored_list } else { view.list };
                    if encoder.set_maps(&batch.key.textures) {
                        encoder.draw_indirect(batch, Indices::of_winding(mirrored), list, batch.range);
                    }
                }
                Instances::Casters { batch } => {
                    let batch = &batches.list[batch];
                    // A solid caster's shader has no maps to bind.
                    if batch.key.is_solid_caster() || encoder.set_maps(&batch.key.textures) {
                        encoder.draw_indirect(batch, Indices::of_caster(batch), view.list, batch.caster_range);
                    }
                }
                Instances::Sorted { batch, mirrored, level, ref range } => {
                    let batch = &batches.list[batch];
                    if encoder.set_maps(&batch.key.textures) {
                        encoder.draw_sorted(batch, Indices::of_winding(mirrored), level, range);
                    }
                }
                Instances::Particles { material, ref range } => {
                    if encoder.set_maps(&batches.states[material as usize].textures) {
                        encoder.draw_particles(range);
                    }
                }
                Instances::Decals { material, ref range } => {
                    encoder.draw_decals(&batches.states[material as usize].textures, range);
                }
            }
        }
    }
}

/// A render pass that remembers what is bound, so that it can skip redundant state changes.
struct Encoder<'a, 'pass, K> {
    geometry: &'a Geometry<'a>,
    cx: &'a mut Context,
    pass: &'a mut RenderPass<'pass>,
    view: &'a View,
    /// The key of the last pipeline that was asked for, and whether that pipeline is built.
    pipeline: Option<(K, bool)>,
    maps: Option<&'a TextureSet>,
    mesh: Option<MeshBinding>,
    has_sorted_instances_bound: bool,
    /// The geometry bind group for each wire offset that has been used.
    groups: Vec<(Vec2, wgpu::BindGroup)>,
}

impl<'a, 'pass, K: PipelineKey + PartialEq> Encoder<'a, 'pass, K> {
    /// Binds the groups that all commands share.
    fn new(
        geometry: &'a Geometry<'a>,
        cx: &'a mut Context,
        pass: &'a mut RenderPass<'pass>,
        view: &'a View,
        lighting: Option<&wgpu::BindGroup>,
    ) -> Self {
        if let Some(lighting) = lighting {
            pass.set_bind_group(LIGHTING_GROUP, lighting, &[]);
        }
        let mut encoder = Self {
            geometry,
            cx,
            pass,
            view,
            pipeline: None,
            maps: None,
            mesh: None,
            has_sorted_instances_bound: false,
            groups: Vec::new(),
        };
        encoder.set_wire_offset(Vec2::ZERO);
        encoder
    }

    /// Sets a pipeline, and returns whether it is built.
    fn set_pipeline(&mut self, key: K) -> bool {
        if let Some((current, is_built)) = &self.pipeline
            && *current == key
        {
            return *is_built;
        }
        let is_built = self.cx.set_pipeline(self.pass, &key, &[]);
        self.pipeline = Some((key, is_built));
        is_built
    }

    /// Binds a material's textures, and returns whether they are uploaded.
    fn set_maps(&mut self, textures: &'a TextureSet) -> bool {
        if self.maps != Some(textures) {
            let Some(group) = self.geometry.scene.assets.textures.group(textures) else { return false };
            self.pass.set_bind_group(MAPS_GROUP, group, &[]);
            self.cx.commands.counts.material_changes += 1;
            self.maps = Some(textures);
        }
        true
    }

    /// Binds the shared vertex and index buffers that hold a mesh.
    fn set_mesh(&mut self, binding: MeshBinding) {
        if self.mesh != Some(binding) {
            self.geometry.scene.assets.meshes.bind(self.pass, binding);
            self.mesh = Some(binding);
        }
    }

    /// Binds the geometry group, with a view that shifts lines and points by `wire_offset` rendered pixels.
    fn set_wire_offset(&mut self, wire_offset: Vec2) {
        if let Some((_, group)) = self.groups.iter().find(|(offset, _)| *offset == wire_offset) {
            return self.pass.set_bind_group(GEOMETRY_GROUP, group, &[]);
        }
        let &Geometry { scene, ref poses, time, abilities, .. } = self.geometry;
        let view = View { time, supersample: abilities.supersample as f32, wire_offset, ..*self.view };
        let group = self.cx.binder.group(&GeometryBindings {
            view: &self.cx.uploads.uniform(&view),
            transforms: &poses.transforms,
            nodes: scene.buffers.nodes.buffer(),
            bones: &poses.bones,
            weights: &poses.weights,
            store: scene.assets.store.buffer(),
            materials: scene.buffers.materials.rows.buffer(),
        });
        self.pass.set_bind_group(GEOMETRY_GROUP, &group, &[]);
        self.groups.push((wire_offset, group));
    }

    /// Draws the instances that the cull pass has packed into `range` of one of its lists, at every level of detail.
    fn draw_indirect(&mut self, batch: &Batch, indices: Indices, list: u32, range: InstanceRange) {
        let Geometry { scene, visible, has_levels, .. } = self.geometry;
        let Some(mesh) = scene.assets.meshes.get(batch.key.mesh) else { return };
        self.set_mesh(mesh.binding(indices));

        // Not every device lets an indirect draw name a first instance, so the buffers are bound at an offset.
        let first_instance = list as usize * scene.batches.instance_capacity + range.first_instance as usize;
        let instance_offset = (first_instance * size_of::<u32>()) as u64;
        self.pass.set_vertex_buffer(SLOT_BUFFER, visible.slots.slice(instance_offset..));
        self.pass.set_vertex_buffer(MATERIAL_BUFFER, visible.materials.slice(instance_offset..));
        self.has_sorted_instances_bound = false;

        let first_draw = list as usize * scene.batches.draw_count + batch.first_draw;
        let draw_offset = (first_draw * size_of::<DrawIndexedIndirectArgs>()) as u64;
        let draw_count = if *has_levels { batch.level_count() } else { 1 };
        let topology = batch.key.geometry.topology;
        if topology == Topology::Triangles {
            self.cx.commands.triangles.issued.push(first_draw..first_draw + draw_count);
        }
        self.issue(topology, |pass| pass.multi_draw_indexed_indirect(&visible.draws, draw_offset, draw_count as u32));
    }

    /// Draws a range of the instances that the CPU has sorted, at one level of detail.
    fn draw_sorted(&mut self, batch: &Batch, indices: Indices, level: usize, instances: &Range<u32>) {
        let Geometry { scene, sorted_slots, sorted_materials, .. } = self.geometry;
        let Some(mesh) = scene.assets.meshes.get(batch.key.mesh) else { return };
        self.set_mesh(mesh.binding(indices));
        if !self.has_sorted_instances_bound {
            self.pass.set_vertex_buffer(SLOT_BUFFER, sorted_slots.slice(..));
            self.pass.set_vertex_buffer(MATERIAL_BUFFER, sorted_materials.slice(..));
            self.has_sorted_instances_bound = true;
        }
        let indices = mesh.level(indices, level);
        let topology = batch.key.geometry.topology;
        if topology == Topology::Triangles {
            self.cx.commands.triangles.direct += (indices.len() / 3 * instances.len()) as u64;
        }
        self.issue(topology, |pass| pass.draw_indexed(indices.clone(), mesh.base_vertex() as i32, instances.clone()));
    }

    /// Draws a range of the frame's particles, each as a strip of four vertices.
    fn draw_particles(&mut self, instances: &Range<u32>) {
        let Some(particles) = &self.geometry.particles else { return };
        self.pass.set_vertex_buffer(SLOT_BUFFER, particles.slice(..));
        self.has_sorted_instances_bound = false;
        self.issue(Topology::Triangles, |pass| pass.draw(0..4, instances.clone()));
    }

    /// Draws a range of the frame's decals with these textures, each as a box that is one strip of 14 vertices.
    fn draw_decals(&mut self, textures: &TextureSet, instances: &Range<u32>) {
        let Some(decals) = &self.geometry.decals else { return };
        let Some(maps) = self.geometry.scene.assets.textures.decal_group(&mut self.cx.binder, textures) else { return };
        self.pass.set_bind_group(MAPS_GROUP, &maps, &[]);
        self.cx.commands.counts.material_changes += 1;
        self.pass.set_vertex_buffer(SLOT_BUFFER, decals.slice(..));
        self.issue(Topology::Triangles, |pass| pass.draw(0..14, instances.clone()));
    }

    /// Issues a draw call: once for triangles, and once at each wire offset for lines and points.
    fn issue(&mut self, topology: Topology, draw: impl Fn(&mut RenderPass<'pass>)) {
        if topology == Topology::Triangles {
            draw(self.pass);
            self.cx.commands.counts.draw_calls += 1;
            return;
        }
        for offset in wire_offsets(topology, self.geometry.abilities.supersample) {
            self.set_wire_offset(offset);
            draw(self.pass);
            self.cx.commands.counts.draw_calls += 1;
        }
    }
}

/// Returns the offsets, in rendered pixels, at which to draw a mesh's lines or points.
///
/// The rasteriser makes them one rendered pixel wide, so with supersampling it takes several shifted draws to fill a
/// pixel of the picture. A point needs the whole square of offsets. A line needs a row and a column of them, and the
/// shader keeps whichever goes across it.
fn wire_offsets(topology: Topology, supersample: u32) -> Vec<Vec2> {
    let steps = || (0..supersample).map(move |index| index as f32 - (supersample - 1) as f32 / 2.0);
    if topology == Topology::Points {
        return steps().flat_map(|x| steps().map(move |y| Vec2::new(x, y))).collect();
    }
    let row = steps().map(|x| Vec2::X * x);
    let column = steps().filter(|&y| y != 0.0).map(|y| Vec2::Y * y);
    row.chain(column).collect()
}
