//! The reflection pass, which draws the scene as the largest water mirrors it.

use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::{Lighting, Screen};
use super::targets;
use crate::render::gpu::{Attachment, Context};
use crate::render::plan::{FramePlan, Phase};

/// Draws the meshes and particles above the water with forward shading. Returns the image, which is transparent where
/// the sky shows, or `None` if no water reflects the scene.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
) -> Option<wgpu::TextureView> {
    let view = plan.reflection.as_ref()?;
    let size = view.view.size.as_uvec2();
    let image = cx.scratch.target(&targets::REFLECTION, size);
    let depth_buffer = cx.scratch.target(&targets::REFLECTION_DEPTH, size);
    // A reflection at a quarter of the resolution or less leaves lamps out, because it is too blurred to show their
    // light.
    let keeps_lamps = plan.settings.reflection_scale > 0.25;
    let lights = lighting.group(cx, lighting.switches.simplified(keeps_lamps), Screen::Nothing);

    let depth = Attachment::cleared(&depth_buffer).discarded_if(true);
    let mut pass = cx.commands.render_pass("reflection", &[Attachment::cleared(&image)], Some(depth));
    geometry.draw(cx, &mut pass, Phase::Reflection, view, Some(&lights.group), ForwardKey::under(&lights, 1));
    Some(image)
}
