//! Prefilters the light of the sky or a panorama. The result is kept until its source changes.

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

/// The sky is prefiltered coarsely, because it is smooth and may have to be filtered in every frame.
const SKY_DETAIL: Detail = Detail { tile_side: 64, samples: 32 };
/// A panorama is prefiltered finely, because it has fine detail and is filtered only once.
const PANORAMA_DETAIL: Detail = Detail { tile_side: 512, samples: 1024 };

/// How finely an environment is prefiltered.
struct Detail {
    /// The side of the sharpest tile, in texels.
    tile_side: u32,
    /// The number of samples for a texel of the roughest tile.
    samples: u32,
}

shader_struct! {
    /// Everything that the light of the sky or the panorama depends on.
    pub struct Sky {
        toward_sun: Vec3,
        /// The sun's illuminance times the exposure. All light in the shaders has the exposure multiplied in.
        sun_lux: f32,
        exposure: f32,
        /// The side of the sharpest prefiltered tile, in texels.
        tile_side: u32,
        /// The factor that a panorama's texels were divided by, to fit half floats.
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
        let constants = vec![("has_panorama", has_panorama.into()), ("most_samples", detail(has_panorama).samples)];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&PREFILTER, raster) }
    }
}

impl Variants for EnvironmentKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self::Prefilter { has_panorama: false }, Self::Prefilter { has_panorama: true }, Self::AlbedoLut]
    }
}

/// The textures of one sky or panorama.
#[derive(Clone)]
pub struct EnvironmentMaps {
    pub sky: Sky,
    /// The panorama that the maps were made from, or `None` for the sky.
    pub source: Option<AssetId>,
    /// The panorama as the background shows it.
    pub panorama: wgpu::TextureView,
    pub panorama_sampler: wgpu::Sampler,
    /// The prefiltered tiles. The split-sum lookup texture is copied to the bottom right corner, which spares a texture
    /// slot.
    pub prefiltered: wgpu::TextureView,
    albedo_lut: wgpu::TextureView,
}

#[derive(Default)]
pub struct EnvironmentCache(Option<EnvironmentMaps>);

impl EnvironmentCache {
    /// Returns the maps for this vantage, and filters them again if they are stale. The sky follows the first sun, and
    /// without one it is night.
    pub(super) fn encode(&mut self, cx: &mut Context, plan: &FramePlan) -> EnvironmentMaps {
        let panorama = plan.panorama.as_deref();
        let source = panorama.map(|panorama| panorama.id);
        let has_panorama = panorama.is_some();
        let (toward_sun, sun_lux) =
            plan.suns.first().map_or((Vec3::NEG_Y, 0.0), |sun| (sun.toward_middle, sun.white_lux));
        let tile_side = detail(has_panorama).tile_side;
        let lighting_scale = panorama.map_or(1.0, |panorama| panorama.lighting_scale);
        let sky = Sky { toward_sun, sun_lux, exposure: plan.exposure, tile_side, lighting_scale, _padding: 0 };

        let kept = self.0.take().filter(|maps| maps.source == source);
        let is_fresh = kept.as_ref().is_some_and(|maps| has_panorama || maps.sky == sky);
        let maps = EnvironmentMaps { sky, ..kept.unwrap_or_else(|| create(cx, panorama, sky)) };
        if !is_fresh {
            let panorama = &match panorama {
                Some(panorama) => upload_halves(cx, &panorama.lighting),
                None => cx.defaults.texture.clone(),
            };
            let sky = &cx.uploads.uniform(&sky);
            let bindings = PrefilterBindings { sky, panorama, panorama_sampler: &maps.panorama_sampler };
            cx.bake(&maps.prefiltered, &EnvironmentKey::Prefilter { has_panorama }, &bindings);
            let lut = maps.albedo_lut.texture();
            let whole = maps.prefiltered.texture();
            let origin = wgpu::Origin3d { x: whole.width() - lut.width(), y: whole.height() - lut.height(), z: 0 };
            let corner = wgpu::TexelCopyTextureInfo { origin, ..whole.as_image_copy() };
            cx.commands.encoder().copy_texture_to_texture(lut.as_image_copy(), corner, lut.size());
        }
        self.0.insert(maps).clone()
    }
}

fn detail(has_panorama: bool) -> Detail {
    if has_panorama { PANORAMA_DETAIL } else { SKY_DETAIL }
}

/// Creates the textures for a new source. The prefiltered one is still empty.
fn create(cx: &mut Context, source: Option<&Panorama>, sky: Sky) -> EnvironmentMaps {
    let (panorama, panorama_sampler) = match source {
        Some(source) => {
            let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::default() };
            (upload_halves(cx, &source.shown), sampler(&cx.gpu, sampling))
        }
        None => (cx.defaults.texture.clone(), cx.defaults.sampler.clone()),
    };
    let texture = |label, size| gpu::texture(&cx.gpu.device, label, size, HDR, 1).create_view(&Default::default());
    // The texture is a row of tiles: three with 1, ½ and ¼ of the full side, and five with ⅛.
    let prefiltered = texture("environment", UVec2::new(sky.tile_side * 19 / 8, sky.tile_side));
    let albedo_lut = texture("albedo LUT", UVec2::splat(ALBEDO_LUT_SIDE));
    cx.bake(&albedo_lut, &EnvironmentKey::AlbedoLut, &());
    EnvironmentMaps { sky, source: source.map(|source| source.id), panorama, panorama_sampler, prefiltered, albedo_lut }
}
