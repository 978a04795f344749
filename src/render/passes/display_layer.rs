//! What the scene can hide, and yet shows in its colours as typed. Tone mapping lays it over the picture.

use super::deferred::Opaque;
use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::{Lighting, Screen};
use super::{outline, strokes, targets};
use crate::render::gpu::{Attachment, Context};
use crate::render::plan::{FramePlan, Phase};

/// Linear and premultiplied.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
    opaque: &Opaque,
) -> Option<wgpu::TextureView> {
    let layer = plan.has_display_layer().then(|| cx.scratch.target(&targets::DISPLAY_LAYER, plan.size))?;
    let depth = Attachment::kept(&opaque.depth_buffer);
    let mut pass = cx.commands.render_pass("as typed", &[Attachment::cleared(&layer)], Some(depth));
    let lights = lighting.group(cx, lighting.switches, Screen::Nothing);
    geometry.draw(cx, &mut pass, Phase::AsTyped, &plan.camera, Some(&lights.group), ForwardKey::under(&lights));
    drop(pass);
    // Before lines are in the depth buffer, or one that crossed a silhouette would be outlined.
    outline::encode(cx, plan, geometry, Attachment::kept(&layer), depth);
    if plan.has_strokes {
        strokes::encode(cx, plan, geometry, Attachment::kept(&layer), depth);
    }
    Some(layer)
}
