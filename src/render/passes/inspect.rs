//! Shows one stage's own output. It is black if the stage had nothing to do.

use super::deferred::GBuffer;
use super::post::Output;
use crate::render::kit::{Bind, Recipe, Recorder};
use crate::render::shadow_plan::{CASCADE_DEPTH, ShadowPlan};
use crate::render::{Context, Show, shaders};

pub fn draw(
    recorder: &mut Recorder<'_>,
    context: &Context<'_>,
    output: &Output<'_>,
    gbuffer: Option<&GBuffer>,
    (shadows, atlas): (&ShadowPlan, Option<&wgpu::TextureView>),
    reflection: Option<&wgpu::TextureView>,
) {
    let Some(GBuffer { surfaces, depths }) = gbuffer else { return };
    let (entry, image, depth_scale) = match context.show {
        Show::Final | Show::Albedo => ("albedo", None, 0.0),
        Show::Normal => ("normal", None, 0.0),
        Show::Depth => ("depth", None, 4.0 / context.viewpoint.shadow_reach),
        Show::Shadow => ("shadow", atlas, 2.0 * if shadows.is_pancaked { 1.0 } else { CASCADE_DEPTH }),
        Show::Reflection => ("reflection", reflection, 0.0),
    };
    let stand_in = recorder.kit.stand_ins.texture.clone();
    let binds = [
        Bind::Value(recorder.uniform::<f32>(&depth_scale)),
        Bind::Texels(surfaces),
        Bind::Texels(depths),
        Bind::Texels(image.unwrap_or(&stand_in)),
    ];
    output.fill(recorder, Recipe::screen(&shaders::INSPECT, entry, Vec::new()), &binds);
}
