//! The reflection pass, which draws the scene as the largest water mirrors it.

use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::{Lighting, Screen};
use super::targets;
use crate::render::gpu::{Attachment, Context};
use crate::render::plan::{FramePlan, Phase, reflection_size};

pub struct Targets {
    image: wgpu::TextureView,
    depth_buffer: wgpu::TextureView,
}

impl Targets {
    pub fn new(cx: &mut Context, plan: &FramePlan) -> Self {
        let size = reflection_size(&plan.camera.view, plan.settings.reflection_scale);
        let mut target = |handle| cx.scratch.target(handle, size);
        Self { image: target(targets::REFLECTION), depth_buffer: target(targets::REFLECTION_DEPTH) }
    }
}

/// Draws the meshes and particles above the water with forward shading. Returns the image, which is transparent where
/// the sky shows, or `None` if no water reflects the scene.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
) -> Option<wgpu::TextureView> {
    let view = plan.reflection.as_ref()?;
    let Targets { image, depth_buffer } = Targets::new(cx, plan);
    let lights = lighting.group(cx, lighting.switches.simplified(plan.reflects_lamps()), Screen::Nothing);

    let depth = Attachment::cleared(&depth_buffer).discarded_if(true);
    let mut pass = cx.commands.render_pass("reflection", &[Attachment::cleared(&image)], Some(depth));
    geometry.draw(cx, &mut pass, Phase::Reflection, view, Some(&lights.group), ForwardKey::under(&lights, 1));
    Some(image)
}
