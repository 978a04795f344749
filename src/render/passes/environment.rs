//! Light from the sky or a panorama, blurred ahead of time. It is made again only when its source changes.

use glam::{UVec2, Vec3};

use crate::render::kit::{self, Bind, HDR, Recipe, Recorder, shader_struct};
use crate::render::lighting::SunLight;
use crate::render::{Context, copy, shaders};
use crate::scene::{AssetId, Sampling, Wrap};

const ALBEDO_TABLE_SIDE: u32 = 32;
/// The sharpest tile's side, and the samples for a texel of the roughest. The sky is smooth, and
/// may change every frame; a panorama is neither.
const SKY_DETAIL: (u32, u32) = (64, 32);
const PANORAMA_DETAIL: (u32, u32) = (512, 1024);

shader_struct! {
    pub struct Sky {
        toward_sun: Vec3,
        sun_lux: f32,
        exposure: f32,
        tile_side: u32,
        _padding: [u32; 2],
    }
}

#[derive(Clone)]
pub struct Surroundings {
    pub sky: Sky,
    pub panorama: Option<(wgpu::TextureView, wgpu::Sampler)>,
    pub prefiltered: wgpu::TextureView,
    /// What `prefiltered` has yet to be multiplied by.
    pub exposure: f32,
    pub albedo_table: wgpu::TextureView,
}

#[derive(Default)]
pub struct Environment {
    last: Option<(Option<AssetId>, Surroundings)>,
}

impl Environment {
    /// The sky follows `sun`, and it is night without one.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context<'_>,
        sun: Option<&SunLight>,
    ) -> Surroundings {
        let source = context.stage.panorama.as_deref();
        let (id, (tile_side, samples)) =
            (source.map(|source| source.id), source.map_or(SKY_DETAIL, |_| PANORAMA_DETAIL));
        let (toward_sun, sun_lux) = sun.map_or((Vec3::NEG_Y, 0.0), |sun| (sun.axes.z_axis, sun.white_lux));
        let sky = Sky { toward_sun, sun_lux, exposure: context.exposure, tile_side, _padding: [0; 2] };

        let (mut surroundings, is_fresh) = match self.last.take() {
            Some((last_id, last)) if last_id == id => {
                let is_fresh = id.is_some() || last.sky == sky;
                (last, is_fresh)
            }
            _ => {
                let sampling = Sampling { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampling::default() };
                let panorama =
                    source.map(|source| (copy::upload_panorama(recorder, source), copy::sampler(recorder, sampling)));
                // Tiles of 1, ½ and ¼ of the side, and five of ⅛.
                let prefiltered = lasting(recorder, "environment", UVec2::new(tile_side * 19 / 8, tile_side));
                (
                    Surroundings { sky, panorama, prefiltered, exposure: 1.0, albedo_table: albedo_table(recorder) },
                    false,
                )
            }
        };
        surroundings.sky = sky;
        surroundings.exposure = source.map_or(1.0, |_| context.exposure);
        if !is_fresh {
            let constants = vec![("has_panorama", id.is_some().into()), ("most_samples", samples)];
            let (sky, stand_in) = (Bind::Value(recorder.uniform(&sky)), recorder.kit.stand_ins.texture.clone());
            let [texture, sampler] = surroundings.panorama_binds(&stand_in);
            recorder.filter(
                &surroundings.prefiltered,
                Recipe::screen(&shaders::ENVIRONMENT, "main", constants),
                &[sky, texture, sampler],
            );
        }
        self.last.insert((id, surroundings)).1.clone()
    }
}

impl Surroundings {
    pub fn panorama_binds<'a>(&'a self, stand_in: &'a wgpu::TextureView) -> [Bind<'a>; 2] {
        let binds = self.panorama.as_ref().map(|(view, sampler)| [Bind::Texture(view), Bind::Sampler(sampler)]);
        binds.unwrap_or([Bind::Texture(stand_in), Bind::Smooth])
    }
}

fn albedo_table(recorder: &mut Recorder<'_>) -> wgpu::TextureView {
    let table = lasting(recorder, "albedo table", UVec2::splat(ALBEDO_TABLE_SIDE));
    recorder.filter(&table, Recipe::screen(&shaders::ALBEDO_TABLE, "main", vec![("side", ALBEDO_TABLE_SIDE)]), &[]);
    table
}

fn lasting(recorder: &Recorder<'_>, label: &str, size: UVec2) -> wgpu::TextureView {
    kit::texture(recorder.device(), label, size, HDR, 1).create_view(&Default::default())
}
