//! Computes the position, size and colour of each living particle, for the forward pass to draw.

use glam::Vec3;
use wgpu::BufferUsages;

use crate::color::PackedColor;
use crate::playback::{PathPoint, Ring};
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Variants, bindings,
};
use crate::render::plan::{FramePlan, PlannedRun};
use crate::render::resources::Scene;
use crate::scene::Instant;
use crate::shader_struct::shader_struct;

shader_struct! {
    /// The uniforms of `resolve/particles.wgsl`.
    struct Emitting {
        particle_count: u32,
        span_count: u32,
        _padding_0: [u32; 2],
        now: Instant,
        _padding_1: [u32; 2],
    }

    /// A run of particles of one kind, which are evenly spaced in age.
    struct ParticleSpan {
        /// The emitter's past positions.
        path: Ring,
        first_instance: u32,
        /// The first particle's number among all of its emitter's, which seeds its random direction.
        first_number: u32,
        oldest_age: f32,
        age_step: f32,
        seed: u32,
        /// The address in `store` of the particles' kind: gravity, life, speed, the cosine of the spread, the numbers
        /// of sizes and of colours, and then the sizes and the colours.
        kind: u32,
        material: u32,
        frames_per_second: f32,
    }

    /// One particle, which the forward pass reads as an instance.
    struct ParticleInstance {
        position: Vec3,
        size: f32,
        color: PackedColor,
        material: u32,
        /// The number of flipbook frames that have passed since the particle was emitted.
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

static PARTICLE_SPANS: ScratchBuffer<ParticleSpan> = ScratchBuffer::storage("particle spans");
static PARTICLES: ScratchBuffer<ParticleInstance> =
    ScratchBuffer::new("particles", BufferUsages::STORAGE.union(BufferUsages::VERTEX));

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

/// Returns the buffer of instances, or `None` if no particle is alive.
pub fn encode(cx: &mut Context, plan: &FramePlan, Scene { buffers, assets, .. }: Scene<'_>) -> Option<wgpu::Buffer> {
    let particle_count = plan.particles.count;
    if particle_count == 0 {
        return None;
    }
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
    let spans = &cx.scratch.buffer(&PARTICLE_SPANS, rows.len());
    cx.uploads.write(spans, 0, &rows);
    let particles = cx.scratch.buffer(&PARTICLES, particle_count as usize);
    let emitting =
        Emitting { now: plan.moment.time.into(), particle_count, span_count: rows.len() as u32, ..Emitting::default() };
    let bindings = ParticleBindings {
        emitting: &cx.uploads.uniform(&emitting),
        spans,
        path_points: &buffers.path_points.buffer,
        store: assets.shapes.store.buffer(),
        particles: &particles,
    };
    cx.dispatch(&ParticleKey, &bindings, [particle_count as usize, 1]);
    Some(particles)
}
