//! Encodes the commands of a draw list, for every pass over the scene's meshes. It sets a pipeline, textures or mesh
//! buffers only when they differ from the last command's.

use std::ops::Range;

use glam::Vec2;
use wgpu::RenderPass;
use wgpu::util::DrawIndexedIndirectArgs;

use super::geometry::{Geometry, GeometryBindings};
use crate::render::gpu::{BindGroup, Context, PipelineKey};
use crate::render::plan::{
    Batch, Batches, CulledView, DrawCommand, GeometryKey, InstanceRange, Instances, MaterialKey, Phase, TextureSet,
    View,
};
use crate::render::resources::{Indices, MATERIAL_BUFFER, MeshBinding, SLOT_BUFFER};
use crate::scene::{Level, Topology};

// Every shader that draws meshes has its bind groups in this order.
const GEOMETRY_GROUP: u32 = 0;
const MAPS_GROUP: u32 = 1;
const LIGHTING_GROUP: u32 = 2;

/// The most commands in one multi-draw. Vulkan promises 65,535 draws in one, and a command has a draw for each level.
const MOST_MERGED: usize = u16::MAX as usize / (Level::MOST + 1);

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
        lighting: Option<&BindGroup>,
        key: impl Fn(MaterialKey, GeometryKey) -> K,
    ) {
        let commands = self.draws.phase(phase);
        if commands.is_empty() {
            return;
        }
        let batches = self.scene.batches;
        let mut encoder = Encoder::new(self, cx, pass, &view.view, lighting);
        let runs = commands.chunk_by(|a, b| self.can_merge(a, b, &key)).flat_map(|run| run.chunks(MOST_MERGED));
        for run in runs {
            let Some((command, last)) = in_sight(run, batches, view) else { continue };
            let span_from = |first: usize| [first, last.batch().unwrap_or(first)].map(|index| &batches.list[index]);
            if !encoder.set_pipeline(self.key_of(command, &key)) {
                continue;
            }
            match command.instances {
                Instances::Visible { batch, mirrored } => {
                    let list = if mirrored { view.mirrored_list } else { view.list };
                    let [first, last] = span_from(batch);
                    if encoder.set_maps(&first.key.textures) {
                        encoder.draw_indirect([first, last], Indices::of_winding(mirrored), list, first.range);
                    }
                }
                Instances::Casters { batch } => {
                    let [first, last] = span_from(batch);
                    // A solid caster's shader has no maps to bind.
                    if first.key.is_solid_caster() || encoder.set_maps(&first.key.textures) {
                        encoder.draw_indirect([first, last], Indices::of_caster(first), view.list, first.caster_range);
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

    fn key_of<K>(&self, command: &DrawCommand, key: impl Fn(MaterialKey, GeometryKey) -> K) -> K {
        let (material, geometry) = command.pipeline_keys(self.scene.batches);
        key(material, geometry.with(self.abilities))
    }

    /// Returns whether one multi-draw can cover two indirect commands: they bind the same things, and their arguments
    /// are adjacent.
    fn can_merge<K: PartialEq>(
        &self,
        first: &DrawCommand,
        second: &DrawCommand,
        key: impl Fn(MaterialKey, GeometryKey) -> K,
    ) -> bool {
        let list = &self.scene.batches.list;
        let (a, b, indices) = match (&first.instances, &second.instances) {
            (&Instances::Visible { batch: a, mirrored: false }, &Instances::Visible { batch: b, mirrored: false }) => {
                (&list[a], &list[b], [Indices::Plain; 2])
            }
            (&Instances::Casters { batch: a }, &Instances::Casters { batch: b }) => {
                (&list[a], &list[b], [a, b].map(|index| Indices::of_caster(&list[index])))
            }
            _ => return false,
        };
        let needs_no_maps = matches!(first.instances, Instances::Casters { .. }) && a.key.is_solid_caster();
        let buffers = |batch: &Batch, indices| Some(self.scene.assets.meshes.get(batch.key.mesh)?.binding(indices));
        self.abilities.can_name_first_instance
            && a.first_draw + a.level_count() == b.first_draw
            && (needs_no_maps || a.key.textures == b.key.textures)
            && buffers(a, indices[0]) == buffers(b, indices[1])
            && self.key_of(first, &key) == self.key_of(second, &key)
    }
}

/// Returns the first and the last command of a run that may draw anything in the view.
fn in_sight<'a>(
    run: &'a [DrawCommand],
    batches: &Batches,
    view: &CulledView,
) -> Option<(&'a DrawCommand, &'a DrawCommand)> {
    let mut seen = run.iter().filter(|command| command.may_be_in(&view.frustum, batches));
    let first = seen.next()?;
    Some((first, seen.next_back().unwrap_or(first)))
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
    /// The buffer of slots that is bound, and the index at which it is.
    instances: Option<(&'a wgpu::Buffer, usize)>,
    /// The geometry bind group for each wire offset that has been used.
    groups: Vec<(Vec2, BindGroup)>,
}

impl<'a, 'pass, K: PipelineKey + PartialEq> Encoder<'a, 'pass, K> {
    /// Binds the groups that all commands share.
    fn new(
        geometry: &'a Geometry<'a>,
        cx: &'a mut Context,
        pass: &'a mut RenderPass<'pass>,
        view: &'a View,
        lighting: Option<&BindGroup>,
    ) -> Self {
        if let Some(lighting) = lighting {
            lighting.bind(pass, LIGHTING_GROUP);
        }
        let mut encoder = Self {
            geometry,
            cx,
            pass,
            view,
            pipeline: None,
            maps: None,
            mesh: None,
            instances: None,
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
            group.bind(self.pass, MAPS_GROUP);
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

    /// Binds the instances' slots and materials, from the index `first` on.
    fn set_instances(&mut self, slots: &'a wgpu::Buffer, materials: &wgpu::Buffer, first: usize) {
        if self.instances.replace((slots, first)) != Some((slots, first)) {
            let offset = (first * size_of::<u32>()) as u64;
            self.pass.set_vertex_buffer(SLOT_BUFFER, slots.slice(offset..));
            self.pass.set_vertex_buffer(MATERIAL_BUFFER, materials.slice(offset..));
        }
    }

    /// Binds the geometry group, with a view that shifts lines and points by `wire_offset` rendered pixels.
    fn set_wire_offset(&mut self, wire_offset: Vec2) {
        if let Some((_, group)) = self.groups.iter().find(|(offset, _)| *offset == wire_offset) {
            return group.bind(self.pass, GEOMETRY_GROUP);
        }
        let &Geometry { scene, ref poses, time, abilities, .. } = self.geometry;
        let view = View { time, supersample: abilities.supersample as f32, wire_offset, ..*self.view };
        let group = self.cx.binder.group(&GeometryBindings {
            view: &self.cx.uploads.uniform(&view),
            transforms: &poses.transforms,
            nodes: &scene.buffers.nodes.buffer,
            bones: &poses.bones,
            weights: &poses.weights,
            store: scene.assets.store.buffer(),
            materials: scene.buffers.materials.rows.buffer(),
        });
        group.bind(self.pass, GEOMETRY_GROUP);
        self.groups.push((wire_offset, group));
    }

    /// Draws the instances that the cull pass has packed into one of its lists, for the batches from `batch` to `last`
    /// and at every level of detail. `range` is that of the first batch.
    fn draw_indirect(&mut self, [batch, last]: [&Batch; 2], indices: Indices, list: u32, range: InstanceRange) {
        let Geometry { scene, visible, has_levels, abilities, .. } = self.geometry;
        let Some(mesh) = scene.assets.meshes.get(batch.key.mesh) else { return };
        self.set_mesh(mesh.binding(indices));

        // If an indirect draw cannot name its first instance, the buffers are bound at that instance instead.
        let within_list = if abilities.can_name_first_instance { 0 } else { range.first_instance as usize };
        let first_instance = list as usize * scene.batches.instance_capacity + within_list;
        self.set_instances(&visible.slots, &visible.materials, first_instance);

        let first_draw = list as usize * scene.batches.draw_count + batch.first_draw;
        let draw_offset = (first_draw * size_of::<DrawIndexedIndirectArgs>()) as u64;
        let draw_count = last.first_draw - batch.first_draw + if *has_levels { last.level_count() } else { 1 };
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
        self.set_instances(sorted_slots, sorted_materials, 0);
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
        self.instances = None;
        self.issue(Topology::Triangles, |pass| pass.draw(0..4, instances.clone()));
    }

    /// Draws a range of the frame's decals with these textures, each as a box that is one strip of 14 vertices.
    fn draw_decals(&mut self, textures: &TextureSet, instances: &Range<u32>) {
        let Some(decals) = &self.geometry.decals else { return };
        let Some(maps) = self.geometry.scene.assets.textures.decal_group(&mut self.cx.binder, textures) else { return };
        maps.bind(self.pass, MAPS_GROUP);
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
