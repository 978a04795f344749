//! Brings the scene to the displayed moment: blends poses, styles and materials, samples clips, and composes the tree.

use glam::Vec4;
use wgpu::BufferUsages;

use crate::render::constants::HOPS;
use crate::render::gpu::{Bindings, Context, PipelineDescriptor, PipelineKey, Shader, bindings};
use crate::render::plan::FramePlan;
use crate::render::resources::{MaterialRow, Scene};
use crate::render::shader_struct::shader_struct;
use crate::scene::{Factors, Instant};

shader_struct! {
    struct Resolve {
        camera_rotation: Vec4,
        node_count: u32,
        approaching_tick: u32,
        blend: f32,
        _padding_0: u32,
        now: Instant,
        _padding_1: [u32; 2],
    }

    struct Styling {
        node_count: u32,
        style_count: u32,
        approaching_tick: u32,
        blend: f32,
        now: Instant,
        _padding: [u32; 2],
    }

    struct MaterialBlending {
        blend_count: u32,
        blend: f32,
    }

    struct Weighing {
        weight_count: u32,
        _padding_0: [u32; 3],
        now: Instant,
        _padding_1: [u32; 2],
    }

    pub struct Transform {
        pub matrix: [Vec4; 3],
        ancestor: u32,
        pub flags: u32,
        tint: u32,
        glow: u32,
    }
}

bindings! {
    struct BlendBindings for COMPUTE {
        resolve: Uniform,
        nodes: Storage,
        movements: Storage,
        waypoints: Storage,
        players: Storage,
        layers: Storage,
        store: Storage,
        transforms: WritableStorage,
    }

    struct ComposeBindings for COMPUTE {
        node_count: Uniform,
        partial: Storage,
        composed: WritableStorage,
    }

    struct StyleBindings for COMPUTE {
        styling: Uniform,
        nodes: Storage,
        styles: Storage,
        transforms: WritableStorage,
    }

    struct BoneBindings for COMPUTE {
        bone_count: Uniform,
        sources: Storage,
        transforms: Storage,
        store: Storage,
        bones: WritableStorage,
    }

    struct WeightBindings for COMPUTE {
        weighing: Uniform,
        sources: Storage,
        players: Storage,
        layers: Storage,
        store: Storage,
        weights: WritableStorage,
    }

    struct MaterialBindings for COMPUTE {
        blending: Uniform,
        blends: Storage,
        materials: WritableStorage,
    }
}

static BLEND: Shader = Shader { path: "resolve/blend", groups: &[BlendBindings::LAYOUT] };
static COMPOSE: Shader = Shader { path: "resolve/compose", groups: &[ComposeBindings::LAYOUT] };
static STYLES: Shader = Shader { path: "resolve/styles", groups: &[StyleBindings::LAYOUT] };
static BONES: Shader = Shader { path: "resolve/bones", groups: &[BoneBindings::LAYOUT] };
static WEIGHTS: Shader = Shader { path: "resolve/weights", groups: &[WeightBindings::LAYOUT] };
static MATERIALS: Shader = Shader { path: "resolve/materials", groups: &[MaterialBindings::LAYOUT] };

enum ResolveKey {
    Blend { has_players: bool, has_billboards: bool, has_waypoints: bool },
    Compose,
    Styles,
    Bones,
    Weights,
    Materials,
}

impl PipelineKey for ResolveKey {
    fn describe(&self) -> PipelineDescriptor {
        match *self {
            Self::Blend { has_players, has_billboards, has_waypoints } => PipelineDescriptor {
                specialization: vec![
                    ("has_players", has_players.into()),
                    ("has_billboards", has_billboards.into()),
                    ("has_waypoints", has_waypoints.into()),
                ],
                ..PipelineDescriptor::compute(&BLEND)
            },
            Self::Compose => PipelineDescriptor::compute(&COMPOSE),
            Self::Styles => PipelineDescriptor::compute(&STYLES),
            Self::Bones => PipelineDescriptor::compute(&BONES),
            Self::Weights => PipelineDescriptor::compute(&WEIGHTS),
            Self::Materials => {
                let [factors, row] =
                    [size_of::<Factors>(), size_of::<MaterialRow>()].map(|bytes| (bytes / size_of::<Vec4>()) as u32);
                let constants = vec![("factor_vectors", factors), ("row_vectors", row)];
                PipelineDescriptor { constants, ..PipelineDescriptor::compute(&MATERIALS) }
            }
        }
    }
}

pub(super) fn pipelines() -> Vec<PipelineDescriptor> {
    let blend = ResolveKey::Blend { has_players: true, has_billboards: true, has_waypoints: true };
    [blend, ResolveKey::Compose, ResolveKey::Bones, ResolveKey::Weights, ResolveKey::Materials]
        .map(|key| key.describe())
        .into()
}

pub(super) fn style_pipeline() -> PipelineDescriptor {
    ResolveKey::Styles.describe()
}

/// The displayed moment, on the GPU.
pub struct Poses {
    /// By slot.
    pub transforms: wgpu::Buffer,
    pub bones: wgpu::Buffer,
    pub weights: wgpu::Buffer,
}

pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>) -> Poses {
    blend_materials(cx, plan, scene);
    let local = blend_poses(cx, plan, scene);
    let transforms = compose(cx, plan, scene, local);
    if plan.abilities.features.styles {
        inherit_styles(cx, plan, scene, &transforms);
    }
    Poses { bones: bones(cx, scene, &transforms), weights: weights(cx, plan, scene), transforms }
}

fn blend_materials(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>) {
    let (materials, count) = (&scene.tables.materials, scene.tables.materials.blend_count());
    let bindings = MaterialBindings {
        blending: &cx.uploads.uniform(&MaterialBlending { blend_count: count as u32, blend: plan.moment.blend }),
        blends: &materials.blends.buffer,
        materials: materials.rows.buffer(),
    };
    cx.dispatch(&ResolveKey::Materials, &bindings, [count, 1]);
}

fn blend_poses(cx: &mut Context, plan: &FramePlan, Scene { tables, assets, .. }: Scene<'_>) -> wgpu::Buffer {
    let (FramePlan { moment, viewpoint, .. }, count) = (plan, tables.nodes.len());
    let transforms = cx.scratch.buffer::<Transform>("transforms", count, BufferUsages::STORAGE);
    let bindings = BlendBindings {
        resolve: &cx.uploads.uniform(&Resolve {
            camera_rotation: viewpoint.rotation.into(),
            node_count: count as u32,
            approaching_tick: moment.approaching(),
            blend: moment.blend,
            now: moment.time.into(),
            ..Resolve::default()
        }),
        nodes: tables.nodes.buffer(),
        movements: &tables.movements.buffer,
        waypoints: &tables.waypoints.buffer,
        players: tables.rigs.players.buffer(),
        layers: tables.rigs.layers.buffer(),
        store: &assets.store.table.buffer,
        transforms: &transforms,
    };
    let key = ResolveKey::Blend {
        has_players: tables.rigs.players.len() > 0,
        has_billboards: tables.has_billboards,
        has_waypoints: tables.has_waypoints,
    };
    cx.dispatch(&key, &bindings, [count, 1]);
    transforms
}

fn compose(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, mut partial: wgpu::Buffer) -> wgpu::Buffer {
    if plan.tree_depth == 0 {
        return partial;
    }
    let count = scene.tables.nodes.len();
    let node_count = &cx.uploads.uniform(&(count as u32));
    let mut composed = cx.scratch.buffer::<Transform>("composed transforms", count, BufferUsages::STORAGE);
    for _ in 0..=plan.tree_depth.ilog(HOPS + 1) {
        cx.dispatch(
            &ResolveKey::Compose,
            &ComposeBindings { node_count, partial: &partial, composed: &composed },
            [count, 1],
        );
        std::mem::swap(&mut partial, &mut composed);
    }
    partial
}

fn inherit_styles(cx: &mut Context, plan: &FramePlan, Scene { tables, .. }: Scene<'_>, transforms: &wgpu::Buffer) {
    let styling = &cx.uploads.uniform(&Styling {
        node_count: tables.nodes.len() as u32,
        style_count: tables.style_count as u32,
        approaching_tick: plan.moment.approaching(),
        blend: plan.moment.blend,
        now: plan.moment.time.into(),
        _padding: [0; 2],
    });
    let bindings = StyleBindings { styling, nodes: tables.nodes.buffer(), styles: &tables.styles.buffer, transforms };
    cx.dispatch(&ResolveKey::Styles, &bindings, [tables.nodes.len(), 1]);
}

fn bones(cx: &mut Context, Scene { tables, assets, .. }: Scene<'_>, transforms: &wgpu::Buffer) -> wgpu::Buffer {
    let sources = &tables.rigs.bones;
    let bones = cx.scratch.buffer::<[Vec4; 3]>("bones", sources.len(), BufferUsages::STORAGE);
    let bindings = BoneBindings {
        bone_count: &cx.uploads.uniform(&(sources.len() as u32)),
        sources: sources.buffer(),
        transforms,
        store: &assets.store.table.buffer,
        bones: &bones,
    };
    cx.dispatch(&ResolveKey::Bones, &bindings, [sources.len(), 1]);
    bones
}

fn weights(cx: &mut Context, plan: &FramePlan, Scene { tables, assets, .. }: Scene<'_>) -> wgpu::Buffer {
    let sources = &tables.rigs.weights;
    let weights = cx.scratch.buffer::<f32>("weights", sources.len(), BufferUsages::STORAGE);
    let weighing = Weighing { now: plan.moment.time.into(), weight_count: sources.len() as u32, ..Weighing::default() };
    let bindings = WeightBindings {
        weighing: &cx.uploads.uniform(&weighing),
        sources: sources.buffer(),
        players: tables.rigs.players.buffer(),
        layers: tables.rigs.layers.buffer(),
        store: &assets.store.table.buffer,
        weights: &weights,
    };
    cx.dispatch(&ResolveKey::Weights, &bindings, [sources.len(), 1]);
    weights
}
