//! What every pass over the scene's meshes shares: its first bind group, its pipeline state and its buffers.

use wgpu::{BufferUsages, TextureFormat};

use super::cull::VisibleInstances;
use super::resolve::Poses;
use crate::keys::Alpha;
use crate::render::gpu::{
    Blend, Context, DEPTH, DepthTest, PipelineDescriptor, RasterState, ScratchBuffer, Shader, Triangles, bindings,
};
use crate::render::plan::{Abilities, DecalInstance, DrawList, Fade, FramePlan, GeometryKey, MaterialKey, View};
use crate::render::resources::{
    DECAL_BUFFERS, DEFORMED_BUFFERS, MaterialRow, NodeRow, PARTICLE_BUFFERS, RIGID_BUFFERS, Scene, Transform,
};
use crate::scene::Topology;

bindings! {
    /// The first bind group of every shader that imports `geometry`. A shader that imports `maps` has those second.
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

/// The number of seconds after which the time that a material's shader sees wraps to zero, so that it stays precise.
const TIME_WRAP: u128 = 3600;

static SORTED_SLOTS: ScratchBuffer<u32> = ScratchBuffer::new("sorted slots", BufferUsages::VERTEX);
static SORTED_MATERIALS: ScratchBuffer<u32> = ScratchBuffer::new("sorted materials", BufferUsages::VERTEX);
static DECALS: ScratchBuffer<DecalInstance> = ScratchBuffer::new("decals", BufferUsages::VERTEX);

/// Describes a pipeline that draws a material on a mesh, with a vertex shader from `geometry.wgsl` and the `main` of
/// `shader`. `adjust` may change the raster state, which starts as that of an opaque surface.
pub fn mesh_pipeline(
    shader: &'static Shader,
    material: MaterialKey,
    geometry: GeometryKey,
    targets: &[TextureFormat],
    adjust: impl FnOnce(&mut RasterState),
) -> PipelineDescriptor {
    let mut raster = raster_state(geometry, material.double_sided, targets);
    adjust(&mut raster);
    // The shader gets the texture slot of each kind of map as four bits, eight to a word.
    let slot_word =
        |word: usize| material.slots.iter().skip(8 * word).take(8).rfold(0, |bits, &slot| bits << 4 | u32::from(slot));
    let constants = vec![
        ("is_cut_out", (material.alpha == Alpha::Mask).into()),
        ("has_flipbook", (material.flipbook && geometry.topology == Topology::Triangles).into()),
        ("has_shader", material.shader.is_some().into()),
        // A blended surface fades by its alpha, and needs no dither.
        ("dithers_fades", (geometry.fade == Fade::Dithered && !material.is_blended()).into()),
        ("blends_fades", (geometry.fade == Fade::Blended).into()),
        ("transforms_uvs", material.transforms_uvs.into()),
        ("is_ground", material.ground.is_some().into()),
        ("is_tiled", material.tiled.into()),
        ("derives_tangents", material.derives_tangents.into()),
        ("layer_count", material.cover.layer_count.into()),
        ("filled_slots", material.cover.filled_slots.into()),
        ("unlit_layers", material.cover.unlit_layers.into()),
        ("is_premultiplied", material.premultiplied.into()),
        ("holds_coverage", material.holds_coverage.into()),
        ("is_lines", (geometry.topology == Topology::Lines).into()),
        ("is_points", (geometry.topology == Topology::Points).into()),
        ("slot_count", material.slot_count_beyond_color()),
        ("slots_0", slot_word(0)),
        ("slots_1", slot_word(1)),
        ("slots_2", slot_word(2)),
    ];
    let specialization = if geometry.styled { Vec::new() } else { vec![("has_styles", 0)] };
    PipelineDescriptor { shader, hooks: material.shader, constants, specialization, raster: Some(raster) }
}

/// Returns the raster state of an opaque surface that writes depth, with the vertex shader for its kind of geometry.
pub fn raster_state(geometry: GeometryKey, double_sided: bool, targets: &[TextureFormat]) -> RasterState {
    let topology = match geometry.topology {
        _ if geometry.particles || geometry.decals => wgpu::PrimitiveTopology::TriangleStrip,
        Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
        Topology::Lines => wgpu::PrimitiveTopology::LineList,
        Topology::Points => wgpu::PrimitiveTopology::PointList,
    };
    let cull_mode = if double_sided { None } else { Some(wgpu::Face::Back) };
    let (vertex, buffers) = match geometry {
        GeometryKey { particles: true, .. } => ("particle", PARTICLE_BUFFERS),
        GeometryKey { decals: true, .. } => ("box_corner", DECAL_BUFFERS),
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
        blend: Blend::Replace,
        sample_count: 1,
    }
}

/// The scene's meshes, posed and culled for one vantage. `draws.rs` has the method that draws them.
pub struct Geometry<'a> {
    pub scene: Scene<'a>,
    pub poses: Poses,
    pub draws: &'a DrawList,
    pub visible: VisibleInstances,
    /// The node's slot of each of the draw list's sorted instances.
    pub sorted_slots: wgpu::Buffer,
    /// The material of each of the draw list's sorted instances.
    pub sorted_materials: wgpu::Buffer,
    /// The instances that the particle pass has written, if any particle is alive.
    pub particles: Option<wgpu::Buffer>,
    /// The draw list's decals, if it has any.
    pub decals: Option<wgpu::Buffer>,
    pub abilities: Abilities,
    /// Whether the cull pass may have chosen any level of detail but the finest.
    pub has_levels: bool,
    /// The time that materials' shaders see, in seconds.
    pub time: f32,
}

impl<'a> Geometry<'a> {
    /// Gathers the results of the compute passes, and uploads the plan's sorted instances and decals.
    pub fn new(
        cx: &mut Context,
        plan: &'a FramePlan,
        scene: Scene<'a>,
        poses: Poses,
        visible: VisibleInstances,
        particles: Option<wgpu::Buffer>,
    ) -> Self {
        let sorted = &plan.draws.sorted_instances;
        let mut upload = |handle, values: Vec<u32>| {
            let buffer = cx.scratch.buffer(handle, values.len());
            cx.uploads.write(&buffer, 0, &values);
            buffer
        };
        let sorted_slots = upload(&SORTED_SLOTS, sorted.iter().map(|instance| instance.slot).collect());
        let sorted_materials = upload(&SORTED_MATERIALS, sorted.iter().map(|instance| instance.material).collect());
        let decals = (!plan.draws.decals.is_empty()).then(|| {
            let buffer = cx.scratch.buffer(&DECALS, plan.draws.decals.len());
            cx.uploads.write(&buffer, 0, &plan.draws.decals);
            buffer
        });
        cx.commands.triangles = Triangles { draws: Some(visible.draws.clone()), ..Triangles::default() };
        let wrapped_nanos = plan.moment.time.as_nanos() % (TIME_WRAP * 1_000_000_000);
        Self {
            scene,
            poses,
            draws: &plan.draws,
            visible,
            sorted_slots,
            sorted_materials,
            particles,
            decals,
            abilities: plan.abilities,
            has_levels: plan.culling.lod_error > 0.0,
            time: (wrapped_nanos as f64 / 1e9) as f32,
        }
    }
}
