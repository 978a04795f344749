//! The stages of a frame, in order.

use super::accumulate::Sums;
use super::cull::Culler;
use super::environment::EnvironmentCache;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::output::Output;
use super::post::Picture;
use super::reserve::reserve_targets;
use super::{
    bounce, clusters, deferred, display_layer, forward, inspect, obstacles, occluders, particles, post, reflection,
    resolve, shadow,
};
use crate::render::frame::Show;
use crate::render::gpu::Context;
use crate::render::plan::FramePlan;
use crate::render::resources::Scene;

/// Encodes one vantage to `output`, or adds it to `sums` if it is a sample. Each stage skips what the plan does not need.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    scene: Scene<'_>,
    cache: &mut EnvironmentCache,
    sums: Option<&mut Sums>,
    output: &Output<'_>,
) {
    reserve_targets(cx, plan);

    cx.commands.begin_stage("resolve");
    let poses = resolve::encode(cx, plan, scene);
    let culler = Culler::new(cx, plan, scene, &poses);
    let keeps = occluders::encode(cx, plan, scene, &poses, &culler);
    let instances = culler.cull(cx, &keeps);
    let lamps = clusters::encode(cx, plan, scene, &poses);
    let particles = particles::encode(cx, plan, scene);
    let environment = cache.encode(cx, plan);
    let geometry = Geometry::new(cx, plan, scene, poses, instances, particles);

    cx.commands.begin_stage("shadow");
    let atlas = shadow::encode(cx, plan, &geometry);
    let mut lighting = Lighting::new(plan, atlas, lamps, environment);

    cx.commands.begin_stage("bounce");
    lighting.bounce = bounce::encode(cx, plan, &geometry, &lighting);

    cx.commands.begin_stage("water");
    let reflection = reflection::encode(cx, plan, &geometry, &lighting);

    cx.commands.begin_stage("deferred");
    let opaque = deferred::encode(cx, plan, &geometry, &lighting);

    if plan.show != Show::Final {
        cx.commands.begin_stage("post");
        return inspect::encode(cx, plan, &opaque, lighting.atlas.as_ref(), reflection.as_ref(), output);
    }
    cx.commands.begin_stage("forward");
    lighting.obstacles = obstacles::encode(cx, plan, &geometry, &opaque);
    forward::encode(cx, plan, &geometry, &lighting, &opaque, reflection.as_ref());
    let clipped = opaque.target.clipped_mean(cx, plan);
    let display_layer = display_layer::encode(cx, plan, &geometry, &lighting, &opaque);

    cx.commands.begin_stage("post");
    let picture = Picture { hdr_color: opaque.target.color, clipped, display_layer };
    match sums {
        Some(sums) => sums.add(cx, plan, &picture),
        None => post::encode(cx, plan, &picture, output),
    }
}

/// Encodes the mean of the samples so far to `output`.
pub fn encode_mean(cx: &mut Context, plan: &FramePlan, sums: &Sums, output: &Output<'_>) {
    cx.commands.begin_stage("post");
    let picture = sums.mean(cx);
    post::encode(cx, plan, &picture, output);
}
