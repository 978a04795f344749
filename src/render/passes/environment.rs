//! Light from the sky or a panorama, blurred ahead of time. It is made again only when its source changes.

use glam::{UVec2, Vec3};

use crate::id::AssetId;
use crate::render::constants::ALBEDO_LUT_SIDE;
use crate::render::gpu::{
    self, Bindings, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants, bindings,
};
use crate::render::plan::FramePlan;
use crate::render::resources::{sampler, upload_halves};
use crate::scene::{Panorama, Sampling, Wrap};
use crate::shader_struct::shader_struct;

/// The sharpest tile's side, and the samples for a texel of the roughest. The sky is smooth, and
/// may change every frame; a panorama is neither.
const SKY_DETAIL: (u32, u32) = (64, 32);
const PANORAMA_DETAIL: (u32, u32) = (512, 1024);

shader_struct! {
    pub struct Sky {
        toward_sun: Vec3,
        /// Exposed, as is all light in the shaders.
        sun_lux: f32,
        exposure: f32,
        /// Texels along the first tile's side.
        tile_side: u32,
        /// What a panorama's texels were divided by.
        lighting_scale: f32,
        _padding: u32,
    }
}

bindings! {
    struct PrefilterBindings for FRAGMENT {
        sky: Uniform<Sky>,
        panorama: Texture,
        panorama_sampler: Sampler,
    }
}

static PREFILTER: Shader = Shader { path: "environment", groups: &[PrefilterBindings::LAYOUT] };
static ALBEDO_LUT: Shader = Shader { path: "albedo_lut", groups: &[<()>::LAYOUT] };

pub enum EnvironmentKey {
    Prefilter { has_panorama: bool },
    AlbedoLut,
}

impl PipelineKey for EnvironmentKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = RasterState::fullscreen("main", HDR);
        let Self::Prefilter { has_panorama } = *self else { return PipelineDescriptor::render(&ALBEDO_LUT, raster) };
        let constants = vec![("has_panorama", has_panorama.into()), ("most_samples", detail(has_panorama).1)];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&PREFILTER, raster) }
    }
}

impl Variants for EnvironmentKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self::Prefilter { has_panorama: false }, Self::Prefilter { has_panorama: true }, Self::AlbedoLut]
    }
}

#[derive(Clone)]
pub struct EnvironmentMaps {
    pub sky: Sky,
    /// Which panorama they are of, if any.
    pub source: Option<AssetId>,
    pub panorama: wgpu::TextureView,
    pub panorama_sampler: wgpu::Sampler,
    /// With the albedo table in its bottom right corner, which spares a texture slot.
    pub prefiltered: wgpu::TextureView,
    albedo_lut: wgpu::TextureView,
}

#[derive(Default)]
pub struct EnvironmentCache(Option<EnvironmentMaps>);

impl EnvironmentCache {
    /// The sky follows the first sun, and it is night without one.
    pub(super) fn encode(&mut self, cx: &mut Context, plan: &FramePlan) -> EnvironmentMaps {
        let panorama = plan.panorama.as_deref();
        let (source, has_panorama) = (panorama.map(|panorama| panorama.id), panorama.is_some());
        let (toward_sun, sun_lux) =
            plan.suns.first().map_or((Vec3::NEG_Y, 0.0), |sun| (sun.toward_middle, sun.white_lux));
        let (tile_side, lighting_scale) = (detail(has_panorama).0, panorama.map_or(1.0, |own| own.lighting_scale));
        let sky = Sky { toward_sun, sun_lux, exposure: plan.exposure, tile_side, lighting_scale, _padding: 0 };

        let kept = self.0.take().filter(|maps| maps.source == source);
        let is_fresh = kept.as_ref().is_some_and(|maps| has_panorama || maps.sky == sky);
        let maps = EnvironmentMaps { sky, ..kept.unwrap_or_else(|| create(cx, panorama, sky)) };
        if !is_fresh {
            let panorama = &panorama.map_or(cx.defaults.texture.clone(), |own| upload_halves(cx, &own.lighting));
            let sky = &cx.uploads.uniform(&sky);
            let bindings = PrefilterBindings { sky, panorama, panorama_sampler: &maps.panorama_sampler };
            cx.bake(&maps.prefiltered, &EnvironmentKey::Prefilter { has_panorama }, &bindings);
            let (table, whole) = (maps.albedo_lut.texture(), maps.prefiltered.texture());
            let origin = wgpu::Origin3d { x: whole.width() - table.width(), y: whole.height() - table.height(), z: 0 };
            let corner = wgpu::TexelCopyTextureInfo { origin, ..whole.as_image_copy() };
            cx.commands.encoder.copy_texture_to_texture(table.as_image_copy(), corner, table.size());
        }
        self.0.insert(maps).clone()
    }
}

fn detail(has_panorama: bool) -> (u32, u32) {
    if has_panorama { PANORAMA_DETAIL } else { SKY_DETAIL }
}

fn create(cx: &mut Context, source: Option<&Panorama>, sky: Sky) -> EnvironmentMaps {
    let (panorama, panorama_sampler) = match source {
        Some(source) => {
            let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::default() };
            (upload_halves(cx, &source.shown), sampler(&cx.gpu, sampling))
        }
        None => (cx.defaults.texture.clone(), cx.defaults.sampler.clone()),
    };
    let texture = |label, size| gpu::texture(&cx.gpu.device, label, size, HDR, 1).create_view(&Default::default());
    // Tiles of 1, ½ and ¼ of the side, and five of ⅛.
    let prefiltered = texture("environment", UVec2::new(sky.tile_side * 19 / 8, sky.tile_side));
    let albedo_lut = texture("albedo LUT", UVec2::splat(ALBEDO_LUT_SIDE));
    cx.bake(&albedo_lut, &EnvironmentKey::AlbedoLut, &());
    EnvironmentMaps { sky, source: source.map(|source| source.id), panorama, panorama_sampler, prefiltered, albedo_lut }
}
