//! The frame, and the pipelines that it can ask for.

use wgpu::TextureFormat;

use super::environment::EnvironmentCache;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::output::Output;
use super::{
    clusters, cull, deferred, environment, forward, inspect, occlusion, post, reflection, resolve, shadow, sky, water,
};
use crate::render::frame::Show;
use crate::render::gpu::{Context, HDR, PipelineDescriptor, PipelineKey, Resample, ResampleKey, ScatterKey};
use crate::render::plan::{FramePlan, GeometryKey, MaterialKey, Route};
use crate::render::resources::Scene;

/// Encodes one shot. A pass with nothing to do encodes nothing.
pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, cache: &mut EnvironmentCache, output: &Output<'_>) {
    cx.commands.begin_stage("resolve");
    let poses = resolve::encode(cx, plan, scene);
    let instances = cull::encode(cx, plan, scene, &poses);
    let lamps = clusters::encode(cx, plan, scene, &poses);
    let environment = cache.encode(cx, plan);
    let geometry = Geometry::new(cx, plan, scene, poses, instances);

    cx.commands.begin_stage("shadow");
    let atlas = shadow::encode(cx, plan, &geometry);
    let lighting = Lighting::new(plan, atlas, lamps, environment);

    cx.commands.begin_stage("water");
    let reflection = reflection::encode(cx, plan, &geometry, &lighting);

    cx.commands.begin_stage("deferred");
    let opaque = deferred::encode(cx, plan, &geometry, &lighting);

    if plan.show != Show::Final {
        cx.commands.begin_stage("post");
        return inspect::encode(cx, plan, &opaque, lighting.atlas.as_ref(), reflection.as_ref(), output);
    }
    cx.commands.begin_stage("forward");
    forward::encode(cx, plan, &geometry, &lighting, &opaque, reflection.as_ref());

    cx.commands.begin_stage("post");
    post::encode(cx, plan, &opaque.hdr_color, output);
}

/// The general pipelines that do not depend on a scene's materials. With these, any moment can be drawn
/// under any settings to a target of this format.
pub fn frame_pipelines(format: TextureFormat, can_clamp_depth: bool) -> Vec<PipelineDescriptor> {
    let mipmaps = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, HDR];
    let of_passes = [
        vec![ScatterKey.describe()],
        mipmaps.map(|format| ResampleKey(Resample::Halve, format).describe()).into(),
        resolve::pipelines(),
        cull::pipelines(),
        clusters::pipelines(),
        environment::pipelines(),
        shadow::solid_pipelines(can_clamp_depth),
        occlusion::pipelines(),
        deferred::pipelines(),
        sky::pipelines(),
        water::pipelines(),
        post::pipelines(format),
        inspect::pipelines(format),
    ];
    of_passes.iter().flatten().map(PipelineDescriptor::general).collect()
}

/// The general pipelines that draw one kind of material on one kind of mesh, in any pass.
pub fn mesh_pipelines(material: MaterialKey, geometry: GeometryKey, can_clamp_depth: bool) -> Vec<PipelineDescriptor> {
    let mut pipelines = shadow::cut_out_pipelines(material, geometry, can_clamp_depth);
    pipelines.extend((material.route != Route::Sorted).then(|| deferred::gbuffer_pipeline(material, geometry)));
    // A reflection is all drawn forward.
    pipelines.push(forward::general_pipeline(material, geometry));
    pipelines
}
