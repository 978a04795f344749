//! Draws the sky or the panorama wherever nothing opaque was drawn.

use super::environment::EnvironmentMaps;
use super::lighting::{LightingBindings, LightingGroup};
use crate::render::gpu::{
    Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
    bindings,
};
use crate::render::plan::View;

bindings! {
    struct SkyBindings for FRAGMENT {
        view: Uniform<View>,
        panorama: Texture,
        panorama_sampler: Sampler,
    }
}

static SHADER: Shader = Shader { path: "sky", groups: &[SkyBindings::LAYOUT, LightingBindings::LAYOUT] };

pub struct SkyKey {
    has_panorama: bool,
}

impl PipelineKey for SkyKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = RasterState { depth: Some((DEPTH, DepthTest::Read)), ..RasterState::fullscreen("main", HDR) };
        let constants = vec![("has_panorama", self.has_panorama.into())];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, raster) }
    }
}

impl Variants for SkyKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self { has_panorama: false }, Self { has_panorama: true }]
    }
}

pub fn draw(
    cx: &mut Context,
    pass: &mut wgpu::RenderPass<'_>,
    view: &View,
    maps: &EnvironmentMaps,
    lights: &LightingGroup,
) {
    let view = &cx.uploads.uniform(view);
    let group =
        cx.binder.group(&SkyBindings { view, panorama: &maps.panorama, panorama_sampler: &maps.panorama_sampler });
    cx.draw_fullscreen(pass, &SkyKey { has_panorama: maps.source.is_some() }, &[&group, &lights.group]);
}
