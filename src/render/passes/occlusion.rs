//! Computes screen-space ambient occlusion from the G-buffer.

use super::targets;
use crate::render::gpu::{
    Attachment, Bindings, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Uniform, Variants,
    bindings,
};
use crate::render::plan::{FramePlan, View};

bindings! {
    struct OcclusionBindings for FRAGMENT {
        view: Uniform<View>,
        surfaces: IntegerTexels,
        depths: IntegerTexels,
        noisy: Texels,
    }
}

static SHADER: Shader = Shader { path: "occlusion", groups: &[OcclusionBindings::LAYOUT] };

pub enum OcclusionKey {
    /// Searches for horizons at half size. With `is_near` it searches only what is too near for the sky's shadow maps.
    Horizons { is_near: bool },
    /// Filters the result up to full size.
    Smooth,
}

impl PipelineKey for OcclusionKey {
    fn describe(&self) -> PipelineDescriptor {
        let (entry, constants) = match *self {
            Self::Horizons { is_near } => ("horizons", vec![("is_near", is_near.into())]),
            Self::Smooth => ("smoothed", Vec::new()),
        };
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, RasterState::fullscreen(entry, HDR)) }
    }
}

impl Variants for OcclusionKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let mut keys = vec![Self::Horizons { is_near: false }, Self::Smooth];
        if setup.has_samples {
            keys.push(Self::Horizons { is_near: true });
        }
        keys
    }
}

/// Returns a texture with the mean blocked direction in RGB, and the blocked share of the hemisphere in alpha.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    view: &Uniform,
    surfaces: &wgpu::TextureView,
    depths: &wgpu::TextureView,
) -> wgpu::TextureView {
    let noisy = cx.scratch.target(&targets::NOISY_OCCLUSION, (plan.size + 1) / 2);
    let unread = cx.defaults.texture.clone();
    let smooth = cx.scratch.target(&targets::OCCLUSION, plan.size);
    let bindings = |noisy| OcclusionBindings { view, surfaces, depths, noisy };
    cx.fullscreen_pass(
        Attachment::cleared(&noisy),
        &OcclusionKey::Horizons { is_near: plan.sky.is_some() },
        &bindings(&unread),
    );
    cx.fullscreen_pass(Attachment::cleared(&smooth), &OcclusionKey::Smooth, &bindings(&noisy));
    smooth
}
