//! Filters one texture into another of a different size, for mipmaps and for the steps of bloom.

use wgpu::TextureFormat;

use super::bindings::{Bindings, bindings};
use super::commands::Attachment;
use super::context::Context;
use super::descriptor::{Blend, PipelineDescriptor, PipelineKey, RasterState, Setup, Variants};
use super::scratch::{HDR, level};
use super::shader::Shader;

bindings! {
    struct ResampleBindings for FRAGMENT {
        level_count: Uniform,
        source: Texture,
        smooth_sampler: Sampler,
    }
}

static SHADER: Shader = Shader { path: "resample", groups: &[ResampleBindings::LAYOUT] };

/// The filters of `resample.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resample {
    /// Averages four texels into one.
    Halve,
    /// Halves the size, and keeps only the light beyond white.
    Excess,
    /// Blurs into the next smaller level of bloom.
    BlurDown,
    /// Blurs this many mip levels of bloom into the next larger level, and blends over what that holds.
    BlurUp { levels: u32 },
}

impl Resample {
    fn blends(self) -> bool {
        matches!(self, Self::BlurUp { .. })
    }
}

pub struct ResampleKey(pub Resample, pub TextureFormat);

impl PipelineKey for ResampleKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self(filter, format) = *self;
        let entry = match filter {
            Resample::Halve => "halve",
            Resample::Excess => "excess",
            Resample::BlurDown => "blur_down",
            Resample::BlurUp { .. } => "blur_up",
        };
        let blend = if filter.blends() { Blend::Over } else { Blend::Replace };
        PipelineDescriptor::render(&SHADER, RasterState { blend, ..RasterState::fullscreen(entry, format) })
    }
}

impl Variants for ResampleKey {
    fn variants(_: &Setup) -> Vec<Self> {
        let mipmaps =
            [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, HDR].map(|format| Self(Resample::Halve, format));
        let bloom =
            [Resample::Excess, Resample::BlurDown, Resample::BlurUp { levels: 1 }].map(|filter| Self(filter, HDR));
        mipmaps.into_iter().chain(bloom).collect()
    }
}

/// Filters `source` into a target that every frame redraws.
pub fn resample(cx: &mut Context, filter: Resample, source: &wgpu::TextureView, target: &wgpu::TextureView) {
    let key = ResampleKey(filter, target.texture().format());
    let smooth_sampler = &cx.defaults.sampler.clone();
    let target = Attachment::new(target, !filter.blends());
    let level_count = &cx.uploads.uniform(&if let Resample::BlurUp { levels } = filter { levels } else { 1 });
    cx.fullscreen_pass(target, &key, &ResampleBindings { level_count, source, smooth_sampler });
}

/// Fills every mip level of a texture from level 0.
pub fn make_mipmaps(cx: &mut Context, texture: &wgpu::Texture) {
    let key = ResampleKey(Resample::Halve, texture.format());
    let smooth_sampler = &cx.defaults.sampler.clone();
    let level_count = &cx.uploads.uniform(&1_u32);
    for coarser in 1..texture.mip_level_count() {
        let source = &level(texture, coarser - 1);
        cx.bake(&level(texture, coarser), &key, &ResampleBindings { level_count, source, smooth_sampler });
    }
}
