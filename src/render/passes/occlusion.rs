//! Computes screen-space ambient occlusion from the G-buffer.

use super::targets;
use crate::render::constants::{FIRST_DEPTH_MIP, LAST_DEPTH_MIP};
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
        depth_mips: IntegerTexels,
        noisy: Texels,
    }
}

static SHADER: Shader = Shader { path: "occlusion", groups: &[OcclusionBindings::LAYOUT] };

pub enum OcclusionKey {
    /// Draws all the mip levels of the depths, side by side.
    Mips,
    /// Searches for horizons at half size. With `is_near` it searches only what is too near for the sky's shadow maps.
    Horizons { is_near: bool },
    /// Smooths the result into the map's left half.
    Smooth,
    /// Writes the depths that fill the map's right half.
    Depths,
}

impl PipelineKey for OcclusionKey {
    fn describe(&self) -> PipelineDescriptor {
        let format = if matches!(self, Self::Mips) { targets::DEPTH_MIPS.format } else { HDR };
        let (entry, constants) = match *self {
            Self::Mips => ("mips", Vec::new()),
            Self::Horizons { is_near } => ("horizons", vec![("is_near", is_near.into())]),
            Self::Smooth => ("smoothed", Vec::new()),
            Self::Depths => ("cell_depths", Vec::new()),
        };
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, RasterState::fullscreen(entry, format)) }
    }
}

impl Variants for OcclusionKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let mut keys = vec![Self::Mips, Self::Horizons { is_near: false }, Self::Smooth, Self::Depths];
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
    // The first level takes half the width, and each of the others half of what is left.
    let padded = plan.size.map(|side| side.next_multiple_of(1 << LAST_DEPTH_MIP));
    let first_mip = padded >> FIRST_DEPTH_MIP;
    let mips = cx.scratch.target(targets::DEPTH_MIPS, first_mip.with_x(2 * first_mip.x));
    let cells = plan.half_size();
    let noisy = cx.scratch.target(targets::NOISY_OCCLUSION, cells);
    let map = cx.scratch.target(targets::OCCLUSION, cells.with_x(2 * cells.x));

    let unread = &cx.defaults.texture.clone();
    let bindings = OcclusionBindings { view, surfaces, depths, depth_mips: depths, noisy: unread };
    cx.fullscreen_pass(Attachment::cleared(&mips), &OcclusionKey::Mips, &bindings);
    let bindings = OcclusionBindings { depth_mips: &mips, ..bindings };
    cx.fullscreen_pass(Attachment::cleared(&noisy), &OcclusionKey::Horizons { is_near: plan.sky.is_some() }, &bindings);

    let group = cx.binder.group(&OcclusionBindings { noisy: &noisy, ..bindings });
    let mut pass = cx.commands.render_pass("occlusion map", &[Attachment::cleared(&map)], None);
    for (left, key) in [(0, OcclusionKey::Smooth), (cells.x, OcclusionKey::Depths)] {
        pass.set_scissor_rect(left, 0, cells.x, cells.y);
        cx.draw_fullscreen(&mut pass, &key, &[&group]);
    }
    map
}
