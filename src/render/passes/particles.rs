//! Works each living particle out, for the forward pass to draw.

use glam::Vec3;
use wgpu::BufferUsages;

use crate::color::PackedColor;
use crate::playback::{PathPoint, Ring};
use crate::render::gpu::{Bindings, Context, PipelineDescriptor, PipelineKey, Setup, Shader, Variants, bindings};
use crate::render::plan::{FramePlan, PlannedRun};
use crate::render::resources::Scene;
use crate::scene::Instant;
use crate::shader_struct::shader_struct;

shader_struct! {
    struct Emitting {
        particle_count: u32,
        span_count: u32,
        _padding_0: [u32; 2],
        now: Instant,
        _padding_1: [u32; 2],
    }

    /// Particles of one kind that are evenly spaced in age.
    struct ParticleSpan {
        path: Ring,
        first_instance: u32,
        first_number: u32,
        oldest_age: f32,
        age_step: f32,
        seed: u32,
        /// In `store`: gravity, life, speed, the spread's cosine, the counts of sizes and of colours, and then those.
        kind: u32,
        material: u32,
        frames_per_second: f32,
    }

    struct ParticleInstance {
        position: Vec3,
        size: f32,
        color: PackedColor,
        material: u32,
        /// Of its flipbook, since it left.
        frames: u32,
    }
}

bindings! {
    struct ParticleBindings for COMPUTE {
        emitting: Uniform<Emitting>,
        spans: Storage<ParticleSpan>,
        path_points: Storage<PathPoint>,
        store: Storage,
        particles: WritableStorage<ParticleInstance>,
    }
}

static SHADER: Shader = Shader { path: "resolve/particles", groups: &[ParticleBindings::LAYOUT] };

pub struct ParticleKey;

impl PipelineKey for ParticleKey {
    fn describe(&self) -> PipelineDescriptor {
        PipelineDescriptor::compute(&SHADER)
    }
}

impl Variants for ParticleKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if setup.features.particles { vec![Self] } else { Vec::new() }
    }
}

/// Gives their instances, if there are any.
pub fn encode(cx: &mut Context, plan: &FramePlan, Scene { tables, assets, .. }: Scene<'_>) -> Option<wgpu::Buffer> {
    let particle_count = Some(plan.particles.count).filter(|&count| count > 0)?;
    let span = |&PlannedRun { run, first_instance, ref kind, seed, path, frames_per_second }: &PlannedRun| {
        Some(ParticleSpan {
            path,
            first_instance,
            first_number: run.first,
            oldest_age: run.oldest_age,
            age_step: run.age_step,
            seed,
            kind: assets.shapes.address(kind)?,
            material: kind.material,
            frames_per_second,
        })
    };
    let rows: Vec<_> = plan.particles.runs.iter().map(span).collect::<Option<_>>()?;
    let spans = &cx.scratch.buffer::<ParticleSpan>("particle spans", rows.len(), BufferUsages::STORAGE);
    cx.stream(spans, 0, &rows);
    let usage = BufferUsages::STORAGE | BufferUsages::VERTEX;
    let particles = cx.scratch.buffer::<ParticleInstance>("particles", particle_count as usize, usage);
    let emitting =
        Emitting { now: plan.moment.time.into(), particle_count, span_count: rows.len() as u32, ..Emitting::default() };
    let bindings = ParticleBindings {
        emitting: &cx.uploads.uniform(&emitting),
        spans,
        path_points: &tables.path_points.buffer,
        store: &assets.shapes.store.table.buffer,
        particles: &particles,
    };
    cx.dispatch(&ParticleKey, &bindings, [particle_count as usize, 1]);
    Some(particles)
}
