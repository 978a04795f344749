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
    /// Smooths the result into the map's left half.
    Smooth,
    /// Writes the depths that fill the map's right half.
    Depths,
}

impl PipelineKey for OcclusionKey {
    fn describe(&self) -> PipelineDescriptor {
        let (entry, constants) = match *self {
            Self::Horizons { is_near } => ("horizons", vec![("is_near", is_near.into())]),
            Self::Smooth => ("smoothed", Vec::new()),
            Self::Depths => ("cell_depths", Vec::new()),
        };
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, RasterState::fullscreen(entry, HDR)) }
    }
}

impl Variants for OcclusionKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let mut keys = vec![Self::Horizons { is_near: false }, Self::Smooth, Self::Depths];
        if setup.has_samples {
            keys.push(Self::Horizons { is_near: true });
        }
        keys
    }
}

/// Returns the map that `lib/occlusion_map.wgsl` describes.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    view: &Uniform,
    surfaces: &wgpu::TextureView,
    depths: &wgpu::TextureView,
) -> wgpu::TextureView {
    let cells = (plan.size + 1) / 2;
    let noisy = cx.scratch.target(&targets::NOISY_OCCLUSION, cells);
    let unread = cx.defaults.texture.clone();
    let map = cx.scratch.target(&targets::OCCLUSION, cells.with_x(2 * cells.x));
    let bindings = |noisy| OcclusionBindings { view, surfaces, depths, noisy };
    cx.fullscreen_pass(
        Attachment::cleared(&noisy),
        &OcclusionKey::Horizons { is_near: plan.sky.is_some() },
        &bindings(&unread),
    );

    let group = cx.binder.group(&bindings(&noisy));
    let mut pass = cx.commands.render_pass("occlusion map", &[Attachment::cleared(&map)], None);
    for (left, key) in [(0, OcclusionKey::Smooth), (cells.x, OcclusionKey::Depths)] {
        pass.set_scissor_rect(left, 0, cells.x, cells.y);
        cx.draw_fullscreen(&mut pass, &key, &[&group]);
    }
    map
}
