//! Turns linear light into the output's pixels, with bloom and tone mapping.

use glam::Vec4;
use wgpu::TextureFormat;

use super::output::{Output, display_pipeline};
use super::targets;
use crate::render::gpu::{
    Bindings, Context, Levels, PipelineDescriptor, PipelineKey, Resample, Setup, Shader, Variants, bindings, resample,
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
        bloom: &if settings.bloom { bloom(cx, plan, hdr_color) } else { cx.defaults.texture.clone() },
        smooth_sampler: &cx.defaults.sampler.clone(),
    };
    output.fill(cx, &TonemapKey(tonemapping, output.format()), &bindings);
}

/// The levels of bloom, of which the first is half the size of the picture.
pub struct BloomLevels {
    /// The first two levels. A tiny picture has only one.
    fine: Vec<wgpu::TextureView>,
    /// The rest are a texture of their own, so that one pass can read them all while it draws the second level.
    coarse: Option<Levels>,
}

impl BloomLevels {
    pub fn new(cx: &mut Context, plan: &FramePlan) -> Self {
        let size = plan.half_size();
        let count = (size.y / COARSEST_BLOOM).max(1).ilog2() + 1;
        let fine_count = count.min(2);
        let fine = cx.scratch.target_with_levels(targets::BLOOM, size, fine_count).each.clone();
        let coarse =
            (count > 2).then(|| cx.scratch.target_with_levels(targets::COARSE_BLOOM, size / 4, count - 2).clone());
        Self { fine, coarse }
    }
}

/// Returns the bloom of a picture, at half its size.
fn bloom(cx: &mut Context, plan: &FramePlan, hdr_color: &wgpu::TextureView) -> wgpu::TextureView {
    let BloomLevels { mut fine, coarse } = BloomLevels::new(cx, plan);
    let levels = Vec::from_iter(fine.iter().chain(coarse.iter().flat_map(|coarse| &coarse.each)));
    resample(cx, Resample::Excess, hdr_color, levels[0]);
    for pair in levels.windows(2) {
        resample(cx, Resample::BlurDown, pair[0], pair[1]);
    }
    if let Some(coarse) = &coarse {
        resample(cx, Resample::BlurUp { levels: coarse.each.len() as u32 }, &coarse.whole, levels[1]);
    }
    if let [first, second] = &fine[..] {
        resample(cx, Resample::BlurUp { levels: 1 }, second, first);
    }
    fine.swap_remove(0)
}
