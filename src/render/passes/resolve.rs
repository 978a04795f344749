//! Brings the scene to the displayed moment, in compute passes. Those that write transforms and styles cover only the
//! nodes that `plan/activity.rs` selects.
//!
//! | shader | writes |
//! |---|---|
//! | `materials` | the factors of the materials that are blending |
//! | `blend` | each node's local transform, from its movement and its clips |
//! | `tracks` | the local transform of each object of a table, carried along its track |
//! | `billboards` | the world transform of each billboard, and of each marker that fits the screen |
//! | `compose` | each node's world transform |
//! | `styles` | each node's inherited tint, glow and outline |
//! | `bones`, `weights` | skinning matrices and morph weights |

use glam::{Vec3, Vec4};

use crate::render::constants::HOPS;
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Uniform, Variants, bindings,
};
use crate::render::plan::FramePlan;
use crate::render::resources::{
    BoneSource, ClipLayer, ClipPlayer, MaterialRow, NodeRow, Scene, Transform, WeightSource,
};
use crate::scene::{Factors, Instant, MARKER_POINTS, Movement, StyleRow, TrackRow, Viewpoint};
use crate::shader_struct::shader_struct;

shader_struct! {
    /// The displayed moment, as `blend.wgsl` reads it.
    struct Resolve {
        approaching_tick: u32,
        blend: f32,
        _padding_0: [u32; 2],
        now: Instant,
        _padding_1: [u32; 2],
    }

    /// The displayed moment and the number of style rows, as `styles.wgsl` reads them.
    struct Styling {
        style_count: u32,
        approaching_tick: u32,
        blend: f32,
        _padding_0: u32,
        now: Instant,
        _padding_1: [u32; 2],
    }

    struct MaterialBlending {
        blend_count: u32,
        blend: f32,
    }

    /// The displayed time and the number of morph weights, as `weights.wgsl` reads them.
    struct WeightSampling {
        weight_count: u32,
        _padding_0: [u32; 3],
        now: Instant,
        _padding_1: [u32; 2],
    }

    /// Which nodes a pass works on.
    struct Selection {
        count: u32,
        /// This is 1 if their slots are in the `selected` buffer, and 0 if they are the first `count` slots.
        is_listed: u32,
    }
}

shader_struct! {
    /// The camera, as the nodes that follow it need it.
    struct FacedCamera {
        rotation: Vec4,
        eye: Vec3,
        /// The most metres that a marker at the eye may be wide.
        marker_width: f32,
        /// How much that width grows with each metre from the eye.
        marker_spread: f32,
        _padding_0: u32,
        _padding_1: [u32; 2],
    }
}

impl FacedCamera {
    fn of(viewpoint: &Viewpoint) -> Self {
        let [at_eye, a_metre_off] = [0.0, 1.0].map(|depth| MARKER_POINTS * viewpoint.point_size(depth));
        Self {
            rotation: viewpoint.rotation.into(),
            eye: viewpoint.position,
            marker_width: at_eye,
            marker_spread: a_metre_off - at_eye,
            ..Self::default()
        }
    }
}

bindings! {
    struct BlendBindings for COMPUTE {
        resolve: Uniform<Resolve>,
        selection: Uniform<Selection>,
        selected: Storage,
        nodes: Storage<NodeRow>,
        movements: Storage<Movement>,
        waypoints: Storage,
        players: Storage<ClipPlayer>,
        layers: Storage<ClipLayer>,
        store: Storage,
        transforms: WritableStorage<Transform>,
    }

    struct TrackBindings for COMPUTE {
        now: Uniform<Instant>,
        selection: Uniform<Selection>,
        selected: Storage,
        tracks: Storage<TrackRow>,
        transforms: WritableStorage<Transform>,
    }

    struct BillboardBindings for COMPUTE {
        camera: Uniform<FacedCamera>,
        selection: Uniform<Selection>,
        selected: Storage,
        partial: Storage<Transform>,
        composed: WritableStorage<Transform>,
    }

    struct ComposeBindings for COMPUTE {
        selection: Uniform<Selection>,
        selected: Storage,
        partial: Storage<Transform>,
        composed: WritableStorage<Transform>,
    }

    struct StyleBindings for COMPUTE {
        styling: Uniform<Styling>,
        selection: Uniform<Selection>,
        selected: Storage,
        nodes: Storage<NodeRow>,
        styles: Storage<StyleRow>,
        transforms: WritableStorage<Transform>,
    }

    struct BoneBindings for COMPUTE {
        bone_count: Uniform,
        sources: Storage<BoneSource>,
        transforms: Storage<Transform>,
        store: Storage,
        bones: WritableStorage,
    }

    struct WeightBindings for COMPUTE {
        sampling: Uniform<WeightSampling>,
        sources: Storage<WeightSource>,
        players: Storage<ClipPlayer>,
        layers: Storage<ClipLayer>,
        store: Storage,
        weights: WritableStorage,
    }

    struct MaterialBindings for COMPUTE {
        blending: Uniform<MaterialBlending>,
        blends: Storage,
        materials: WritableStorage,
    }
}

static BLEND: Shader = Shader { path: "resolve/blend", groups: &[BlendBindings::LAYOUT] };
static TRACKS: Shader = Shader { path: "resolve/tracks", groups: &[TrackBindings::LAYOUT] };
static BILLBOARDS: Shader = Shader { path: "resolve/billboards", groups: &[BillboardBindings::LAYOUT] };
static COMPOSE: Shader = Shader { path: "resolve/compose", groups: &[ComposeBindings::LAYOUT] };
static STYLES: Shader = Shader { path: "resolve/styles", groups: &[StyleBindings::LAYOUT] };
static BONES: Shader = Shader { path: "resolve/bones", groups: &[BoneBindings::LAYOUT] };
static WEIGHTS: Shader = Shader { path: "resolve/weights", groups: &[WeightBindings::LAYOUT] };
static MATERIALS: Shader = Shader { path: "resolve/materials", groups: &[MaterialBindings::LAYOUT] };

static PARTIAL_TRANSFORMS: ScratchBuffer<Transform> = ScratchBuffer::storage("partial transforms");
static BONE_MATRICES: ScratchBuffer<[Vec4; 3]> = ScratchBuffer::storage("bones");
static MORPH_WEIGHTS: ScratchBuffer<f32> = ScratchBuffer::storage("weights");

pub enum ResolveKey {
    Blend { has_players: bool, has_waypoints: bool },
    Tracks,
    Billboards,
    Compose,
    Styles,
    Bones,
    Weights,
    Materials,
}

impl PipelineKey for ResolveKey {
    fn describe(&self) -> PipelineDescriptor {
        match *self {
            Self::Blend { has_players, has_waypoints } => PipelineDescriptor {
                specialization: vec![("has_players", has_players.into()), ("has_waypoints", has_waypoints.into())],
                ..PipelineDescriptor::compute(&BLEND)
            },
            Self::Tracks => PipelineDescriptor::compute(&TRACKS),
            Self::Billboards => PipelineDescriptor::compute(&BILLBOARDS),
            Self::Compose => PipelineDescriptor::compute(&COMPOSE),
            Self::Styles => PipelineDescriptor::compute(&STYLES),
            Self::Bones => PipelineDescriptor::compute(&BONES),
            Self::Weights => PipelineDescriptor::compute(&WEIGHTS),
            Self::Materials => {
                let in_vectors = |bytes: usize| (bytes / size_of::<Vec4>()) as u32;
                let constants = vec![
                    ("factor_vectors", in_vectors(size_of::<Factors>())),
                    ("row_vectors", in_vectors(size_of::<MaterialRow>())),
                ];
                PipelineDescriptor { constants, ..PipelineDescriptor::compute(&MATERIALS) }
            }
        }
    }
}

impl Variants for ResolveKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let blend = Self::Blend { has_players: true, has_waypoints: true };
        let mut keys =
            vec![blend, Self::Tracks, Self::Billboards, Self::Compose, Self::Bones, Self::Weights, Self::Materials];
        if setup.features.styles {
            keys.push(Self::Styles);
        }
        keys
    }
}

/// The buffers that hold the scene's poses at the displayed moment.
#[derive(Clone)]
pub struct Poses {
    /// Each node's world transform, indexed by slot.
    pub transforms: wgpu::Buffer,
    pub bones: wgpu::Buffer,
    pub weights: wgpu::Buffer,
}

/// The nodes that this frame poses again, as the two bindings of `lib/selection.wgsl`.
#[derive(Clone, Copy)]
struct Selected<'a> {
    selection: &'a Uniform,
    selected: &'a wgpu::Buffer,
    count: usize,
}

pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>) -> Poses {
    blend_materials(cx, plan, scene);
    let poses = &scene.buffers.poses;
    let count = poses.listed_count.unwrap_or(scene.buffers.node_count);
    let is_listed = poses.listed_count.is_some();
    let nodes = Selected {
        selection: &cx.uploads.uniform(&Selection { count: count as u32, is_listed: is_listed.into() }),
        selected: &poses.listed.buffer,
        count,
    };
    let transforms = poses.transforms.buffer.clone();
    pose_nodes(cx, plan, scene, nodes, &transforms);
    if plan.abilities.features.styles {
        inherit_styles(cx, plan, scene, nodes, &transforms);
    }
    Poses { bones: bones(cx, scene, &transforms), weights: weights(cx, plan, scene), transforms }
}

/// Writes the world transforms of the selected nodes into `transforms`.
fn pose_nodes(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, nodes: Selected<'_>, transforms: &wgpu::Buffer) {
    let Selected { selection, selected, count } = nodes;
    let buffers = scene.buffers;
    let compose_rounds = plan.tree_depth.checked_ilog(HOPS + 1).map_or(0, |log| log as usize + 1);
    // These passes ping-pong between two buffers, and the last one must write to `transforms`.
    let swaps = compose_rounds + usize::from(buffers.has_billboards);
    let spare = match swaps {
        0 => transforms.clone(),
        _ => cx.scratch.buffer(&PARTIAL_TRANSFORMS, buffers.node_count),
    };
    let mut partial = transforms;
    let mut composed = &spare;
    if swaps % 2 == 1 {
        std::mem::swap(&mut partial, &mut composed);
    }

    blend_poses(cx, plan, scene, nodes, partial);
    if buffers.has_tracks {
        let now = &cx.uploads.uniform(&Instant::from(plan.moment.time));
        let bindings = TrackBindings { now, selection, selected, tracks: &buffers.tracks.buffer, transforms: partial };
        cx.dispatch(&ResolveKey::Tracks, &bindings, [count, 1]);
    }
    if buffers.has_billboards {
        let camera = &cx.uploads.uniform(&FacedCamera::of(&plan.viewpoint));
        let bindings = BillboardBindings { camera, selection, selected, partial, composed };
        cx.dispatch(&ResolveKey::Billboards, &bindings, [count, 1]);
        std::mem::swap(&mut partial, &mut composed);
    }
    for _ in 0..compose_rounds {
        cx.dispatch(&ResolveKey::Compose, &ComposeBindings { selection, selected, partial, composed }, [count, 1]);
        std::mem::swap(&mut partial, &mut composed);
    }
}

fn blend_materials(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>) {
    let materials = &scene.buffers.materials;
    let count = materials.blend_count();
    let bindings = MaterialBindings {
        blending: &cx.uploads.uniform(&MaterialBlending { blend_count: count as u32, blend: plan.moment.blend }),
        blends: &materials.blends.buffer,
        materials: materials.rows.buffer(),
    };
    cx.dispatch(&ResolveKey::Materials, &bindings, [count, 1]);
}

fn blend_poses(
    cx: &mut Context,
    FramePlan { moment, .. }: &FramePlan,
    Scene { buffers, assets, .. }: Scene<'_>,
    Selected { selection, selected, count }: Selected<'_>,
    transforms: &wgpu::Buffer,
) {
    let bindings = BlendBindings {
        resolve: &cx.uploads.uniform(&Resolve {
            approaching_tick: moment.approaching(),
            blend: moment.blend,
            now: moment.time.into(),
            ..Resolve::default()
        }),
        selection,
        selected,
        nodes: &buffers.nodes.buffer,
        movements: &buffers.movements.buffer,
        waypoints: &buffers.waypoints.buffer,
        players: buffers.rigs.players.buffer(),
        layers: buffers.rigs.layers.buffer(),
        store: assets.store.buffer(),
        transforms,
    };
    let key = ResolveKey::Blend { has_players: buffers.rigs.players.len() > 0, has_waypoints: buffers.has_waypoints };
    cx.dispatch(&key, &bindings, [count, 1]);
}

fn inherit_styles(
    cx: &mut Context,
    plan: &FramePlan,
    Scene { buffers, .. }: Scene<'_>,
    Selected { selection, selected, count }: Selected<'_>,
    transforms: &wgpu::Buffer,
) {
    let styling = &cx.uploads.uniform(&Styling {
        style_count: buffers.style_count as u32,
        approaching_tick: plan.moment.approaching(),
        blend: plan.moment.blend,
        now: plan.moment.time.into(),
        ..Styling::default()
    });
    let nodes = &buffers.nodes.buffer;
    let styles = &buffers.styles.buffer;
    let bindings = StyleBindings { styling, selection, selected, nodes, styles, transforms };
    cx.dispatch(&ResolveKey::Styles, &bindings, [count, 1]);
}

/// Returns a buffer with the skinning matrix of every joint of every copy of a model.
fn bones(cx: &mut Context, Scene { buffers, assets, .. }: Scene<'_>, transforms: &wgpu::Buffer) -> wgpu::Buffer {
    let sources = &buffers.rigs.bones;
    let bones = cx.scratch.buffer(&BONE_MATRICES, sources.len());
    let bindings = BoneBindings {
        bone_count: &cx.uploads.uniform(&(sources.len() as u32)),
        sources: sources.buffer(),
        transforms,
        store: assets.store.buffer(),
        bones: &bones,
    };
    cx.dispatch(&ResolveKey::Bones, &bindings, [sources.len(), 1]);
    bones
}

/// Returns a buffer with every morph weight of every copy of a model.
fn weights(cx: &mut Context, plan: &FramePlan, Scene { buffers, assets, .. }: Scene<'_>) -> wgpu::Buffer {
    let sources = &buffers.rigs.weights;
    let weights = cx.scratch.buffer(&MORPH_WEIGHTS, sources.len());
    let weight_count = sources.len() as u32;
    let sampling = WeightSampling { now: plan.moment.time.into(), weight_count, ..WeightSampling::default() };
    let bindings = WeightBindings {
        sampling: &cx.uploads.uniform(&sampling),
        sources: sources.buffer(),
        players: buffers.rigs.players.buffer(),
        layers: buffers.rigs.layers.buffer(),
        store: assets.store.buffer(),
        weights: &weights,
    };
    cx.dispatch(&ResolveKey::Weights, &bindings, [sources.len(), 1]);
    weights
}
