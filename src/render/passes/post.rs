//! Turns linear light into the output's pixels, with bloom and tone mapping.

use glam::{UVec2, Vec4};
use wgpu::TextureFormat;

use super::output::{Output, display_pipeline};
use super::targets;
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, Resample, Setup, Shader, Variants, bindings, resample,
};
use crate::render::plan::FramePlan;
use crate::shader_struct::shader_struct;

/// The least height in texels that bloom halves its levels down to. Its last level is then under twice this height at
/// any size of picture, so that bloom looks alike at all of them.
const COARSEST_BLOOM: u32 = 12;

shader_struct! {
    /// The uniforms of `tonemap.wgsl`.
    struct Tonemapping {
        /// The linear background colour, with straight alpha.
        background: Vec4,
        /// The discriminant of a `Tonemap`.
        curve: u32,
        supersample: u32,
        has_bloom: u32,
        has_layer: u32,
        is_multisampled: u32,
        _padding: [u32; 3],
    }
}

bindings! {
    struct TonemapBindings for FRAGMENT {
        tonemapping: Uniform<Tonemapping>,
        hdr_color: Texels,
        clipped_color: Texels,
        display_layer: Texels,
        bloom: Texture,
        smooth_sampler: Sampler,
    }
}

static TONEMAP: Shader = Shader { path: "tonemap", groups: &[TonemapBindings::LAYOUT] };

pub struct TonemapKey(Tonemapping, TextureFormat);

impl PipelineKey for TonemapKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self(Tonemapping { curve, supersample, has_bloom, has_layer, is_multisampled, .. }, format) = *self;
        let specialization = vec![
            ("fixed_curve", curve),
            ("fixed_supersample", supersample),
            ("fixed_has_bloom", has_bloom),
            ("fixed_has_layer", has_layer),
            ("fixed_is_multisampled", is_multisampled),
        ];
        PipelineDescriptor { specialization, ..display_pipeline(&TONEMAP, "main", format) }
    }
}

impl Variants for TonemapKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        vec![Self(Tonemapping::default(), setup.format)]
    }
}

/// A vantage before tone mapping, in linear light.
pub struct Picture {
    pub hdr_color: wgpu::TextureView,
    /// If the vantage is multisampled, the mean of its samples after each is clipped to white.
    pub clipped: Option<wgpu::TextureView>,
    pub display_layer: Option<wgpu::TextureView>,
}

pub(super) fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    Picture { hdr_color, clipped, display_layer }: &Picture,
    output: &Output<'_>,
) {
    let settings = plan.settings;
    let tonemapping = Tonemapping {
        background: plan.atmosphere.background_color(),
        curve: settings.tonemap as u32,
        supersample: settings.supersample,
        has_bloom: settings.bloom.into(),
        has_layer: display_layer.is_some().into(),
        is_multisampled: clipped.is_some().into(),
        ..Tonemapping::default()
    };
    let bindings = TonemapBindings {
        tonemapping: &cx.uploads.uniform(&tonemapping),
        hdr_color,
        clipped_color: clipped.as_ref().unwrap_or(hdr_color),
        display_layer: &display_layer.as_ref().unwrap_or(&cx.defaults.texture).clone(),
        bloom: &if settings.bloom { bloom(cx, hdr_color, plan.size) } else { cx.defaults.texture.clone() },
        smooth_sampler: &cx.defaults.sampler.clone(),
    };
    output.fill(cx, &TonemapKey(tonemapping, output.format()), &bindings);
}

/// Returns the bloom of a picture, at half its size.
fn bloom(cx: &mut Context, hdr_color: &wgpu::TextureView, size: UVec2) -> wgpu::TextureView {
    let mut size = size / 2;
    let mut levels = vec![cx.scratch.target(&targets::BLOOM, size)];
    while size.y >= 2 * COARSEST_BLOOM {
        size /= 2;
        levels.push(cx.scratch.target(&targets::BLOOM, size));
    }
    resample(cx, Resample::Excess, hdr_color, &levels[0]);
    for pair in levels.windows(2) {
        resample(cx, Resample::BlurDown, &pair[0], &pair[1]);
    }
    for pair in levels.windows(2).rev() {
        resample(cx, Resample::BlurUp, &pair[1], &pair[0]);
    }
    levels.swap_remove(0)
}
