//! Brings the scene to the displayed moment: blends poses, styles and materials, samples clips, and composes the tree.

use glam::Vec4;
use wgpu::BufferUsages;

use crate::render::constants::HOPS;
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, Setup, Shader, Uniform, Variants, bindings,
};
use crate::render::plan::FramePlan;
use crate::render::resources::{
    BoneSource, ClipLayer, ClipPlayer, MaterialRow, NodeRow, Scene, Transform, WeightSource,
};
use crate::scene::{Factors, Instant, Movement, StyleRow};
use crate::shader_struct::shader_struct;

shader_struct! {
    struct Resolve {
        camera_rotation: Vec4,
        approaching_tick: u32,
        blend: f32,
        _padding_0: [u32; 2],
        now: Instant,
        _padding_1: [u32; 2],
    }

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

    struct Weighing {
        weight_count: u32,
        _padding_0: [u32; 3],
        now: Instant,
        _padding_1: [u32; 2],
    }

    struct Selection {
        count: u32,
        /// If not, they are the slots from zero.
        is_listed: u32,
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
        weighing: Uniform<Weighing>,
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
static COMPOSE: Shader = Shader { path: "resolve/compose", groups: &[ComposeBindings::LAYOUT] };
static STYLES: Shader = Shader { path: "resolve/styles", groups: &[StyleBindings::LAYOUT] };
static BONES: Shader = Shader { path: "resolve/bones", groups: &[BoneBindings::LAYOUT] };
static WEIGHTS: Shader = Shader { path: "resolve/weights", groups: &[WeightBindings::LAYOUT] };
static MATERIALS: Shader = Shader { path: "resolve/materials", groups: &[MaterialBindings::LAYOUT] };

pub enum ResolveKey {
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

impl Variants for ResolveKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let blend = Self::Blend { has_players: true, has_billboards: true, has_waypoints: true };
        let mut keys = vec![blend, Self::Compose, Self::Bones, Self::Weights, Self::Materials];
        if setup.features.styles {
            keys.push(Self::Styles);
        }
        keys
    }
}

/// The displayed moment, on the GPU.
#[derive(Clone)]
pub struct Poses {
    /// By slot.
    pub transforms: wgpu::Buffer,
    pub bones: wgpu::Buffer,
    pub weights: wgpu::Buffer,
}

/// The nodes to work on.
#[derive(Clone, Copy)]
struct Selected<'a> {
    selection: &'a Uniform,
    selected: &'a wgpu::Buffer,
    count: usize,
}

pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>) -> Poses {
    blend_materials(cx, plan, scene);
    let poses = &scene.tables.poses;
    let (count, is_listed) = (poses.listed_count.unwrap_or(scene.tables.nodes.len()), poses.listed_count.is_some());
    let nodes = Selected {
        selection: &cx.uploads.uniform(&Selection { count: count as u32, is_listed: is_listed.into() }),
        selected: &poses.listed.buffer,
        count,
    };
    // Each round goes from one buffer to the other, and the last ends in the one that lasts.
    let transforms = poses.transforms.buffer.clone();
    let rounds = plan.tree_depth.checked_ilog(HOPS + 1).map_or(0, |log| log as usize + 1);
    let spare = (rounds > 0)
        .then(|| cx.scratch.buffer::<Transform>("partial transforms", scene.tables.nodes.len(), BufferUsages::STORAGE));
    let buffers = [&transforms, spare.as_ref().unwrap_or(&transforms)];
    blend_poses(cx, plan, scene, nodes, buffers[rounds % 2]);
    for left in (0..rounds).rev() {
        let (partial, composed) = (buffers[(left + 1) % 2], buffers[left % 2]);
        let bindings = ComposeBindings { selection: nodes.selection, selected: nodes.selected, partial, composed };
        cx.dispatch(&ResolveKey::Compose, &bindings, [count, 1]);
    }
    if plan.abilities.features.styles {
        inherit_styles(cx, plan, scene, nodes, &transforms);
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

fn blend_poses(
    cx: &mut Context,
    FramePlan { moment, viewpoint, .. }: &FramePlan,
    Scene { tables, assets, .. }: Scene<'_>,
    Selected { selection, selected, count }: Selected<'_>,
    transforms: &wgpu::Buffer,
) {
    let bindings = BlendBindings {
        resolve: &cx.uploads.uniform(&Resolve {
            camera_rotation: viewpoint.rotation.into(),
            approaching_tick: moment.approaching(),
            blend: moment.blend,
            now: moment.time.into(),
            ..Resolve::default()
        }),
        selection,
        selected,
        nodes: tables.nodes.buffer(),
        movements: &tables.movements.buffer,
        waypoints: &tables.waypoints.buffer,
        players: tables.rigs.players.buffer(),
        layers: tables.rigs.layers.buffer(),
        store: &assets.store.table.buffer,
        transforms,
    };
    let key = ResolveKey::Blend {
        has_players: tables.rigs.players.len() > 0,
        has_billboards: tables.has_billboards,
        has_waypoints: tables.has_waypoints,
    };
    cx.dispatch(&key, &bindings, [count, 1]);
}

fn inherit_styles(
    cx: &mut Context,
    plan: &FramePlan,
    Scene { tables, .. }: Scene<'_>,
    Selected { selection, selected, count }: Selected<'_>,
    transforms: &wgpu::Buffer,
) {
    let styling = &cx.uploads.uniform(&Styling {
        style_count: tables.style_count as u32,
        approaching_tick: plan.moment.approaching(),
        blend: plan.moment.blend,
        now: plan.moment.time.into(),
        ..Styling::default()
    });
    let (nodes, styles) = (tables.nodes.buffer(), &tables.styles.buffer);
    let bindings = StyleBindings { styling, selection, selected, nodes, styles, transforms };
    cx.dispatch(&ResolveKey::Styles, &bindings, [count, 1]);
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
