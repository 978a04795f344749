//! Ambient occlusion, from the G-buffer.

use crate::render::gpu::{
    Attachment, Bindings, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Shader, Uniform, bindings,
};
use crate::render::plan::FramePlan;

bindings! {
    struct OcclusionBindings for FRAGMENT {
        view: Uniform,
        surfaces: IntegerTexels,
        depths: IntegerTexels,
        noisy: Texels,
    }
}

static SHADER: Shader = Shader { path: "occlusion", groups: &[OcclusionBindings::LAYOUT] };

enum OcclusionKey {
    Horizons,
    Smooth,
}

impl PipelineKey for OcclusionKey {
    fn describe(&self) -> PipelineDescriptor {
        let entry = match self {
            Self::Horizons => "horizons",
            Self::Smooth => "smoothed",
        };
        PipelineDescriptor::render(&SHADER, RasterState::fullscreen(entry, HDR))
    }
}

pub fn pipelines() -> Vec<PipelineDescriptor> {
    vec![OcclusionKey::Horizons.describe(), OcclusionKey::Smooth.describe()]
}

pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    view: &Uniform,
    surfaces: &wgpu::TextureView,
    depths: &wgpu::TextureView,
) -> wgpu::TextureView {
    let (noisy, unread) = (cx.scratch.target("horizons", (plan.size + 1) / 2, HDR), cx.defaults.texture.clone());
    let smooth = cx.scratch.target("occlusion", plan.size, HDR);
    let bindings = |noisy| OcclusionBindings { view, surfaces, depths, noisy };
    cx.fullscreen_pass(Attachment::cleared(&noisy), &OcclusionKey::Horizons, &bindings(&unread));
    cx.fullscreen_pass(Attachment::cleared(&smooth), &OcclusionKey::Smooth, &bindings(&noisy));
    smooth
}
