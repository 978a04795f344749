//! The frame, and the pipelines that it can ask for.

use wgpu::TextureFormat;

use super::accumulate::Sums;
use super::environment::EnvironmentCache;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::output::Output;
use super::post::Picture;
use super::{
    bounce, clusters, cull, deferred, display_layer, environment, forward, inspect, occluders, occlusion, outline,
    overlay, particles, post, reflection, resolve, shadow, sky, strokes, water,
};
use crate::keys::Alpha;
use crate::render::frame::Show;
use crate::render::gpu::{Context, HDR, PipelineDescriptor, PipelineKey, Resample, ResampleKey, ScatterKey};
use crate::render::plan::{Abilities, FramePlan, GeometryKey, MaterialKey, Route};
use crate::render::resources::{PremultiplyKey, Scene};
use crate::scene::Topology;

/// Encodes one shot, into the `sums` if it is a sample. A pass with nothing to do encodes nothing.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    scene: Scene<'_>,
    cache: &mut EnvironmentCache,
    sums: Option<&mut Sums>,
    output: &Output<'_>,
) {
    cx.commands.begin_stage("resolve");
    let poses = resolve::encode(cx, plan, scene);
    let keeps = occluders::encode(cx, plan, scene, &poses);
    let instances = cull::encode(cx, plan, scene, &poses, &keeps);
    let lamps = clusters::encode(cx, plan, scene, &poses);
    let environment = cache.encode(cx, plan);
    let particles = particles::encode(cx, plan, scene);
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
    forward::encode(cx, plan, &geometry, &lighting, &opaque, reflection.as_ref());
    let display_layer = display_layer::encode(cx, plan, &geometry, &lighting, &opaque);

    cx.commands.begin_stage("post");
    let picture = Picture { hdr_color: opaque.hdr_color, display_layer };
    match sums {
        Some(sums) => sums.add(cx, plan, &picture),
        None => post::encode(cx, plan, &picture, output),
    }
}

/// Shows the samples so far.
pub fn encode_mean(cx: &mut Context, plan: &FramePlan, sums: &Sums, output: &Output<'_>) {
    cx.commands.begin_stage("post");
    let picture = sums.mean(cx);
    post::encode(cx, plan, &picture, output);
}

/// The general pipelines that do not depend on a scene's materials. With these, any moment can be drawn
/// under any settings to a target of this format.
pub fn frame_pipelines(format: TextureFormat, can_clamp_depth: bool) -> Vec<PipelineDescriptor> {
    let mipmaps = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, HDR];
    let of_passes = [
        vec![ScatterKey.describe(), PremultiplyKey.describe()],
        mipmaps.map(|format| ResampleKey(Resample::Halve, format).describe()).into(),
        resolve::pipelines(),
        cull::pipelines(),
        occluders::pipelines(),
        clusters::pipelines(),
        environment::pipelines(),
        shadow::solid_pipelines(false, can_clamp_depth),
        occlusion::pipelines(),
        deferred::pipelines(),
        sky::pipelines(),
        water::pipelines(),
        post::pipelines(format),
        inspect::pipelines(format),
        overlay::pipelines(format),
    ];
    of_passes.iter().flatten().map(PipelineDescriptor::general).collect()
}

/// Some of those that only samples need. Nothing asks for them ahead, since a frame that plays has no use for them.
#[cfg(test)]
pub fn sample_pipelines() -> Vec<PipelineDescriptor> {
    use crate::render::constants::{SKY_BOUNCED, SKY_FOR_BOUNCE};
    let lit = [SKY_BOUNCED, SKY_FOR_BOUNCE].into_iter().flat_map(|sky_light| {
        deferred::pipelines()
            .into_iter()
            .map(move |own| PipelineDescriptor { constants: vec![("sky_light", sky_light)], ..own })
    });
    lit.chain(super::accumulate::pipelines()).collect()
}

/// Those that only a scene with these features needs.
pub fn feature_pipelines(Abilities { features, can_clamp_depth, .. }: Abilities) -> Vec<PipelineDescriptor> {
    let of_features = [
        (features.styles, vec![resolve::style_pipeline()]),
        (features.fades, shadow::solid_pipelines(true, can_clamp_depth)),
        (features.outlines, outline::pipelines()),
        (features.strokes, strokes::pipelines()),
        (features.particles, vec![particles::pipeline()]),
    ];
    of_features.into_iter().filter(|(is_used, _)| *is_used).flat_map(|(_, pipelines)| pipelines).collect()
}

/// The general pipelines that draw one kind of material on one kind of mesh, in any pass.
pub fn mesh_pipelines(material: MaterialKey, geometry: GeometryKey, abilities: Abilities) -> Vec<PipelineDescriptor> {
    let geometry = geometry.with(abilities);
    // A reflection is all drawn forward.
    let mut pipelines = vec![forward::general_pipeline(material, geometry)];
    if !geometry.particles {
        let may_hide_itself = material.alpha == Alpha::Blend && geometry.topology == Topology::Triangles;
        pipelines.extend(may_hide_itself.then(|| forward::general_pipeline(material.for_depth(), geometry)));
        pipelines.extend(shadow::cut_out_pipelines(material, geometry, abilities.can_clamp_depth));
        let has_outline = abilities.features.outlines && geometry.topology == Topology::Triangles;
        pipelines.extend(has_outline.then(|| outline::mask_pipeline(material, geometry)));
        pipelines.extend((material.route != Route::Sorted).then(|| deferred::gbuffer_pipeline(material, geometry)));
    }
    pipelines
}
