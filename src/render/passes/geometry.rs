//! Encodes a plan's draws, for any pass over the scene's meshes, and sets no state twice.

use glam::Vec2;
use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{BufferUsages, RenderPass, TextureFormat};

use super::cull::VisibleInstances;
use super::resolve::Poses;
use crate::keys::Alpha;
use crate::render::gpu::{
    Context, DEPTH, DepthTest, PipelineDescriptor, PipelineKey, RasterState, Shader, Triangles, bindings,
};
use crate::render::plan::{
    Abilities, Batch, CasterDraw, CulledView, Draw, FramePlan, GeometryKey, InstanceRange, Instanced, MaterialKey,
    SortedDraw, TextureSet, View,
};
use crate::render::resources::{
    DEFORMED_BUFFERS, Indices, MATERIAL_BUFFER, MaterialRow, MeshBinding, NodeRow, PARTICLE_BUFFERS, RIGID_BUFFERS,
    SLOT_BUFFER, Scene, Transform,
};
use crate::scene::Topology;

bindings! {
    /// The first group of every shader that imports `geometry`. One that imports `maps` has those second.
    pub struct GeometryBindings for VERTEX_FRAGMENT {
        view: Uniform<View>,
        transforms: Storage<Transform>,
        nodes: Storage<NodeRow>,
        bones: Storage,
        weights: Storage,
        store: Storage,
        materials: Storage<MaterialRow>,
    }
}

const MAPS_GROUP: u32 = 1;
/// Seconds after which the time that a material's shader sees starts again, so that it stays precise.
const TIME_WRAP: u128 = 3600;

/// Draws through `geometry.wgsl`, `maps.wgsl` and the shader's `main`.
pub fn mesh_pipeline(
    shader: &'static Shader,
    material: MaterialKey,
    geometry: GeometryKey,
    targets: &[TextureFormat],
    adjust: impl FnOnce(&mut RasterState),
) -> PipelineDescriptor {
    let mut raster = raster_state(geometry, material.double_sided, targets);
    adjust(&mut raster);
    let slot_word =
        |word: usize| material.slots.iter().skip(8 * word).take(8).rfold(0, |bits, &slot| bits << 4 | u32::from(slot));
    let constants = vec![
        ("is_cut_out", (material.alpha == Alpha::Mask).into()),
        ("has_flipbook", (material.flipbook && geometry.topology == Topology::Triangles).into()),
        ("has_shader", material.shader.is_some().into()),
        // A blended surface fades by its alpha.
        ("has_fades", (geometry.fades && !material.is_blended()).into()),
        ("transforms_uvs", material.transforms_uvs.into()),
        ("is_premultiplied", material.premultiplied.into()),
        ("holds_coverage", material.holds_coverage.into()),
        ("is_lines", (geometry.topology == Topology::Lines).into()),
        ("is_points", (geometry.topology == Topology::Points).into()),
        ("slots_0", slot_word(0)),
        ("slots_1", slot_word(1)),
        ("slots_2", slot_word(2)),
    ];
    let specialization = if geometry.styled { Vec::new() } else { vec![("has_styles", 0)] };
    PipelineDescriptor { shader, hooks: material.shader, constants, specialization, raster: Some(raster) }
}

/// Draws solid geometry through `geometry.wgsl` and the shader's `main`.
pub fn raster_state(geometry: GeometryKey, double_sided: bool, targets: &[TextureFormat]) -> RasterState {
    let topology = match geometry.topology {
        _ if geometry.particles => wgpu::PrimitiveTopology::TriangleStrip,
        Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::Points => wgpu::PrimitiveTopology::PointList,
    };
    let cull_mode = (!double_sided).then_some(wgpu::Face::Back);
    let (vertex, buffers) = match geometry {
        GeometryKey { particles: true, .. } => ("particle", PARTICLE_BUFFERS),
        GeometryKey { deformed: true, .. } => ("deformed", DEFORMED_BUFFERS),
        _ => ("rigid", RIGID_BUFFERS),
    };
    RasterState {
        vertex,
        buffers,
        primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
        depth: Some((DEPTH, DepthTest::Write)),
        slope_bias: geometry.slope_bias,
        fragment: Some("main"),
        targets: targets.to_vec(),
        blended: false,
    }
}

/// The scene's meshes, posed and culled for one shot.
pub struct Geometry<'a> {
    pub scene: Scene<'a>,
    pub poses: Poses,
    culled: VisibleInstances,
    /// The slots and the materials of the plan's sorted instances.
    sorted: [wgpu::Buffer; 2],
    particles: Option<wgpu::Buffer>,
    abilities: Abilities,
    has_levels: bool,
    time: f32,
}

impl<'a> Geometry<'a> {
    pub fn new(
        cx: &mut Context,
        plan: &FramePlan,
        scene: Scene<'a>,
        poses: Poses,
        culled: VisibleInstances,
        particles: Option<wgpu::Buffer>,
    ) -> Self {
        let (slots, materials): (Vec<_>, Vec<_>) =
            plan.sorted_instances.iter().map(|instance| (instance.slot, instance.material)).unzip();
        let sorted = [("sorted slots", slots), ("sorted materials", materials)].map(|(label, values)| {
            let buffer = cx.scratch.buffer::<u32>(label, values.len(), BufferUsages::VERTEX);
            cx.uploads.write(&buffer, 0, &values);
            buffer
        });
        let time = (plan.moment.time.as_nanos() % (TIME_WRAP * 1_000_000_000)) as f64 / 1e9;
        cx.commands.triangles = Triangles { draws: Some(culled.draws.clone()), ..Triangles::default() };
        let has_levels = plan.culling.lod_error > 0.0;
        Self { scene, poses, culled, sorted, particles, abilities: plan.abilities, has_levels, time: time as f32 }
    }

    /// Draws what the cull pass found. `lighting` is the group after the maps, if the shader has one.
    pub fn draw_culled<K: PipelineKey + PartialEq>(
        &self,
        cx: &mut Context,
        pass: &mut RenderPass<'_>,
        (view, draws): (&CulledView, &[Draw]),
        lighting: Option<&wgpu::BindGroup>,
        key: impl Fn(MaterialKey, GeometryKey) -> K,
    ) {
        let mut state = PassState::new(self, &view.view, lighting);
        for &Draw { batch: index, mirrored } in draws {
            let batch = &self.scene.batches.list[index];
            let (list, indices) =
                if mirrored { (view.mirrored_list, Indices::Mirrored) } else { (view.list, Indices::Plain) };
            let key = key(batch.key.material, batch.key.geometry.with(self.abilities));
            if state.set_pipeline(cx, pass, key) && state.set_maps(cx, pass, &batch.key.textures) {
                state.set_mesh(pass, batch, indices);
                state.draw_at_wire_offsets(cx, pass, batch, |cx, pass| {
                    self.draw_list(cx, pass, list, batch, batch.range)
                });
            }
        }
    }

    pub fn draw_casters<K: PipelineKey + PartialEq>(
        &self,
        cx: &mut Context,
        pass: &mut RenderPass<'_>,
        (view, draws): (&CulledView, &[CasterDraw]),
        key: impl Fn(&CasterDraw) -> K,
    ) {
        let mut state = PassState::new(self, &view.view, None);
        for draw in draws {
            let batch = &self.scene.batches.list[draw.batch];
            if state.set_pipeline(cx, pass, key(draw))
                && (draw.cut_out.is_none() || state.set_maps(cx, pass, &batch.key.textures))
            {
                state.set_mesh(pass, batch, Indices::of_caster(batch));
                self.draw_list(cx, pass, view.list, batch, batch.caster_range);
            }
        }
    }

    pub fn draw_sorted<K: PipelineKey + PartialEq>(
        &self,
        cx: &mut Context,
        pass: &mut RenderPass<'_>,
        (view, draws): (&View, &[SortedDraw]),
        lighting: &wgpu::BindGroup,
        key: impl Fn(MaterialKey, GeometryKey) -> K,
    ) {
        let (mut state, batches) = (PassState::new(self, view, Some(lighting)), self.scene.batches);
        let mut are_instances_bound = false;
        for SortedDraw { of, instances, level } in draws {
            match *of {
                Instanced::Meshes(Draw { batch, mirrored }) | Instanced::Depth(Draw { batch, mirrored }) => {
                    let batch = &batches.list[batch];
                    let Some(mesh) = self.scene.assets.meshes.get(batch.key.mesh) else { continue };
                    let material = batch.key.material;
                    let material = if matches!(of, Instanced::Depth(_)) { material.for_depth() } else { material };
                    let key = key(material, batch.key.geometry.with(self.abilities));
                    if !(state.set_pipeline(cx, pass, key) && state.set_maps(cx, pass, &batch.key.textures)) {
                        continue;
                    }
                    if !std::mem::replace(&mut are_instances_bound, true) {
                        pass.set_vertex_buffer(SLOT_BUFFER, self.sorted[0].slice(..));
                        pass.set_vertex_buffer(MATERIAL_BUFFER, self.sorted[1].slice(..));
                    }
                    let indices = if mirrored { Indices::Mirrored } else { Indices::Plain };
                    state.set_mesh(pass, batch, indices);
                    let indices = mesh.level(indices, *level);
                    if batch.key.geometry.topology == Topology::Triangles {
                        cx.commands.triangles.direct += (indices.len() / 3 * instances.len()) as u64;
                    }
                    state.draw_at_wire_offsets(cx, pass, batch, |cx, pass| {
                        pass.draw_indexed(indices.clone(), mesh.base_vertex() as i32, instances.clone());
                        cx.commands.counts.draw_calls += 1;
                    });
                }
                Instanced::Particles(material) => {
                    let (Some(particles), material) = (&self.particles, &batches.states[material as usize]) else {
                        continue;
                    };
                    let key = key(material.key, GeometryKey::PARTICLES);
                    if !(state.set_pipeline(cx, pass, key) && state.set_maps(cx, pass, &material.textures)) {
                        continue;
                    }
                    are_instances_bound = false;
                    pass.set_vertex_buffer(SLOT_BUFFER, particles.slice(..));
                    pass.draw(0..4, instances.clone());
                    cx.commands.counts.draw_calls += 1;
                }
            }
        }
    }

    /// Binds the draw's own range of instances, since not every device can start an indirect draw past the first.
    fn draw_list(&self, cx: &mut Context, pass: &mut RenderPass<'_>, list: u32, batch: &Batch, range: InstanceRange) {
        let (VisibleInstances { slots, materials, draws }, batches) = (&self.culled, self.scene.batches);
        let offset = (list as usize * batches.instance_capacity + range.first_instance as usize) * size_of::<u32>();
        let first = list as usize * batches.draw_count + batch.first_draw;
        let count = if self.has_levels { batch.level_count() } else { 1 };
        pass.set_vertex_buffer(SLOT_BUFFER, slots.slice(offset as u64..));
        pass.set_vertex_buffer(MATERIAL_BUFFER, materials.slice(offset as u64..));
        pass.multi_draw_indexed_indirect(draws, (first * size_of::<DrawIndexedIndirectArgs>()) as u64, count as u32);
        if batch.key.geometry.topology == Topology::Triangles {
            cx.commands.triangles.issued.push(first..first + count);
        }
        cx.commands.counts.draw_calls += 1;
    }
}

/// What a run of draws has bound so far.
struct PassState<'a, K> {
    geometry: &'a Geometry<'a>,
    view: &'a View,
    lighting: Option<&'a wgpu::BindGroup>,
    /// With whether it is built.
    pipeline: Option<(K, bool)>,
    maps: Option<&'a TextureSet>,
    mesh: Option<MeshBinding>,
    /// The first group, for each wire_offset that has been drawn.
    groups: Vec<(Vec2, wgpu::BindGroup)>,
}

impl<'a, K: PipelineKey + PartialEq> PassState<'a, K> {
    fn new(geometry: &'a Geometry<'a>, view: &'a View, lighting: Option<&'a wgpu::BindGroup>) -> Self {
        Self { geometry, view, lighting, pipeline: None, maps: None, mesh: None, groups: Vec::new() }
    }

    /// Says whether it is built.
    fn set_pipeline(&mut self, cx: &mut Context, pass: &mut RenderPass<'_>, key: K) -> bool {
        match &self.pipeline {
            Some((current, is_built)) if *current == key => return *is_built,
            Some(_) => {}
            None => self.set_shared_groups(cx, pass),
        }
        let is_built = cx.set_pipeline(pass, &key, &[]);
        self.pipeline = Some((key, is_built));
        is_built
    }

    fn set_shared_groups(&mut self, cx: &mut Context, pass: &mut RenderPass<'_>) {
        self.set_wire_offset(cx, pass, Vec2::ZERO);
        if let Some(lighting) = self.lighting {
            pass.set_bind_group(MAPS_GROUP + 1, lighting, &[]);
        }
    }

    fn set_wire_offset(&mut self, cx: &mut Context, pass: &mut RenderPass<'_>, wire_offset: Vec2) {
        if let Some((_, group)) = self.groups.iter().find(|(own, _)| *own == wire_offset) {
            return pass.set_bind_group(0, group, &[]);
        }
        let &Geometry { scene, ref poses, time, abilities, .. } = self.geometry;
        let group = cx.binder.group(&GeometryBindings {
            view: &cx.uploads.uniform(&View {
                time,
                supersample: abilities.supersample as f32,
                wire_offset,
                ..*self.view
            }),
            transforms: &poses.transforms,
            nodes: scene.tables.nodes.buffer(),
            bones: &poses.bones,
            weights: &poses.weights,
            store: &scene.assets.store.table.buffer,
            materials: scene.tables.materials.rows.buffer(),
        });
        pass.set_bind_group(0, &group, &[]);
        self.groups.push((wire_offset, group));
    }

    /// Lines and points are one sample wide, so they are drawn at each offset that makes up a pixel.
    fn draw_at_wire_offsets(
        &mut self,
        cx: &mut Context,
        pass: &mut RenderPass<'_>,
        batch: &Batch,
        draw: impl Fn(&mut Context, &mut RenderPass<'_>),
    ) {
        let side = self.geometry.abilities.supersample;
        let offsets = || (0..side).map(move |index| index as f32 - (side - 1) as f32 / 2.0);
        let wire_offsets: Vec<_> = match batch.key.geometry.topology {
            Topology::Triangles => return draw(cx, pass),
            Topology::Points => offsets().flat_map(|x| offsets().map(move |y| Vec2::new(x, y))).collect(),
            Topology::Lines => {
                offsets().map(|x| Vec2::X * x).chain(offsets().filter(|&y| y != 0.0).map(|y| Vec2::Y * y)).collect()
            }
        };
        for wire_offset in wire_offsets {
            self.set_wire_offset(cx, pass, wire_offset);
            draw(cx, pass);
        }
    }

    /// Says whether they are uploaded.
    fn set_maps(&mut self, cx: &mut Context, pass: &mut RenderPass<'_>, textures: &'a TextureSet) -> bool {
        if self.maps != Some(textures) {
            let Some(group) = self.geometry.scene.assets.textures.group(textures) else { return false };
            pass.set_bind_group(MAPS_GROUP, group, &[]);
            cx.commands.counts.material_changes += 1;
            self.maps = Some(textures);
        }
        true
    }

    fn set_mesh(&mut self, pass: &mut RenderPass<'_>, batch: &Batch, indices: Indices) {
        let meshes = &self.geometry.scene.assets.meshes;
        let binding = meshes.get(batch.key.mesh).map(|mesh| mesh.binding(indices));
        if let Some(binding) = binding.filter(|_| binding != self.mesh) {
            meshes.bind(pass, binding);
            self.mesh = Some(binding);
        }
    }
}
