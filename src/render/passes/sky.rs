//! Draws the sky or the panorama wherever nothing opaque was drawn.

use super::environment::EnvironmentMaps;
use super::lighting::{LightingBindings, LightingGroup};
use crate::render::gpu::{
    Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
    bindings, sample_counts,
};
use crate::render::plan::{FramePlan, View};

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
    sample_count: u32,
}

impl PipelineKey for SkyKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = RasterState {
            sample_count: self.sample_count,
            depth: Some((DEPTH, DepthTest::Read)),
            ..RasterState::fullscreen("main", HDR)
        };
        let constants = vec![("has_panorama", self.has_panorama.into())];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, raster) }
    }
}

impl Variants for SkyKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let both = |sample_count| [false, true].map(|has_panorama| Self { has_panorama, sample_count });
        sample_counts(setup.features).flat_map(both).collect()
    }
}

pub fn draw(
    cx: &mut Context,
    pass: &mut wgpu::RenderPass<'_>,
    plan: &FramePlan,
    maps: &EnvironmentMaps,
    lights: &LightingGroup,
) {
    let view = &cx.uploads.uniform(&plan.camera.view);
    let group =
        cx.binder.group(&SkyBindings { view, panorama: &maps.panorama, panorama_sampler: &maps.panorama_sampler });
    let key = SkyKey { has_panorama: maps.source.is_some(), sample_count: plan.sample_count };
    cx.draw_fullscreen(pass, &key, &[&group, &lights.group]);
}
