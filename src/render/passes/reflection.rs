//! The scene as the largest water reflects it.

use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::{Lighting, Screen};
use super::targets;
use crate::render::gpu::{Attachment, Context};
use crate::render::plan::{FramePlan, Phase};

/// Everything above the water, shaded forward. It is clear where the sky would be.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
) -> Option<wgpu::TextureView> {
    let view = plan.reflection.as_ref()?;
    let size = view.view.size.as_uvec2();
    let (image, depth_buffer) =
        (cx.scratch.target(&targets::REFLECTION, size), cx.scratch.target(&targets::REFLECTION_DEPTH, size));
    let lights =
        lighting.group(cx, lighting.switches.simplified(plan.settings.reflection_scale > 0.25), Screen::Nothing);

    let depth = Attachment::cleared(&depth_buffer).discarded_if(true);
    let mut pass = cx.commands.render_pass("reflection", &[Attachment::cleared(&image)], Some(depth));
    geometry.draw(cx, &mut pass, Phase::Reflection, view, Some(&lights.group), ForwardKey::under(&lights));
    Some(image)
}
