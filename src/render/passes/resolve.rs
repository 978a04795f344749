//! Blends every node's pose, samples its clips, and composes it into the world.

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use crate::render::copy::Instant;
use crate::render::kit::{Bind, Recorder, shader_struct};
use crate::render::{Context, shaders};
use crate::scene::Lens;

/// Ancestors that a round of composing takes in. Each round multiplies the depth covered by one more than this.
const HOPS: u32 = 4;

shader_struct! {
    struct Resolve {
        eye: Vec4,
        camera_up: Vec3,
        node_count: u32,
        approaching_tick: u32,
        blend: f32,
        _padding_0: [u32; 2],
        now: Instant,
        _padding_1: [u32; 2],
    }

    struct Weighing {
        weight_count: u32,
        _padding_0: [u32; 3],
        now: Instant,
        _padding_1: [u32; 2],
    }

    pub struct Placement {
        pub matrix: [Vec4; 3],
        ancestor: u32,
        pub flags: u32,
        _padding: [u32; 2],
    }
}

/// The displayed moment, on the GPU.
pub struct Poses {
    /// By slot.
    pub placements: wgpu::Buffer,
    pub bones: wgpu::Buffer,
    pub weights: wgpu::Buffer,
}

pub fn pose(recorder: &mut Recorder<'_>, context: &Context<'_>) -> Poses {
    let placements = blend(recorder, context);
    let placements = compose(recorder, context, placements);
    Poses { bones: bones(recorder, context, &placements), weights: weights(recorder, context), placements }
}

fn blend(recorder: &mut Recorder<'_>, Context { copy, moment, viewpoint, .. }: &Context<'_>) -> wgpu::Buffer {
    let count = copy.nodes.len();
    let resolve = recorder.uniform(&Resolve {
        eye: viewpoint.toward_eye(Vec3::ZERO).extend(matches!(viewpoint.lens, Lens::Perspective { .. }).into()),
        camera_up: viewpoint.rotation * Vec3::Y,
        node_count: count as u32,
        approaching_tick: moment.approaching(),
        blend: moment.blend,
        now: moment.time.into(),
        ..Resolve::default()
    });
    let placements = recorder.scratch::<Placement>("placements", count, BufferUsages::STORAGE);
    let constants =
        vec![("has_players", (copy.rigs.players.len() > 0).into()), ("has_billboards", copy.has_billboards.into())];
    let binds = [
        Bind::Value(resolve),
        Bind::Read(&copy.nodes.table.buffer),
        Bind::Read(&copy.movements.buffer),
        Bind::Read(&copy.rigs.players.table.buffer),
        Bind::Read(&copy.store.table.buffer),
        Bind::Write(&placements),
    ];
    recorder.compute(&shaders::BLEND, constants, &binds, [count, 1]);
    placements
}

fn compose(recorder: &mut Recorder<'_>, context: &Context<'_>, mut partial: wgpu::Buffer) -> wgpu::Buffer {
    let (count, depth) = (context.copy.nodes.len(), context.stage.summary.depth);
    if depth == 0 {
        return partial;
    }
    let node_count = recorder.uniform(&(count as u32));
    let mut composed = recorder.scratch::<Placement>("composed placements", count, BufferUsages::STORAGE);
    for _ in 0..=depth.ilog(HOPS + 1) {
        let binds = [Bind::Value(node_count), Bind::Read(&partial), Bind::Write(&composed)];
        recorder.compute(&shaders::COMPOSE, vec![("hops", HOPS)], &binds, [count, 1]);
        std::mem::swap(&mut partial, &mut composed);
    }
    partial
}

fn bones(recorder: &mut Recorder<'_>, Context { copy, .. }: &Context<'_>, placements: &wgpu::Buffer) -> wgpu::Buffer {
    let sources = &copy.rigs.bones;
    let bones = recorder.scratch::<[Vec4; 3]>("bones", sources.len(), BufferUsages::STORAGE);
    let binds = [
        Bind::Value(recorder.uniform(&(sources.len() as u32))),
        Bind::Read(&sources.table.buffer),
        Bind::Read(placements),
        Bind::Read(&copy.store.table.buffer),
        Bind::Write(&bones),
    ];
    recorder.compute(&shaders::BONES, Vec::new(), &binds, [sources.len(), 1]);
    bones
}

fn weights(recorder: &mut Recorder<'_>, Context { copy, moment, .. }: &Context<'_>) -> wgpu::Buffer {
    let sources = &copy.rigs.weights;
    let weights = recorder.scratch::<f32>("weights", sources.len(), BufferUsages::STORAGE);
    let binds = [
        Bind::Value(recorder.uniform(&Weighing {
            now: moment.time.into(),
            weight_count: sources.len() as u32,
            ..Weighing::default()
        })),
        Bind::Read(&sources.table.buffer),
        Bind::Read(&copy.rigs.players.table.buffer),
        Bind::Read(&copy.store.table.buffer),
        Bind::Write(&weights),
    ];
    recorder.compute(&shaders::WEIGHTS, Vec::new(), &binds, [sources.len(), 1]);
    weights
}
