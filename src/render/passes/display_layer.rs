//! Draws the display layer, which the tone mapping pass lays over the picture. It holds what the scene can hide but
//! which shows *as typed*, untouched by exposure, fog and tone mapping: lines, trails, outlines, and blended materials
//! with `tonemapped = false`.

use super::deferred::Opaque;
use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::{Lighting, Screen};
use super::{outline, strokes, targets};
use crate::render::gpu::{Attachment, Context};
use crate::render::plan::{FramePlan, Phase};

/// Returns the layer in linear, premultiplied colour, or `None` if it would be empty.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
    opaque: &Opaque,
) -> Option<wgpu::TextureView> {
    if !plan.has_display_layer() {
        return None;
    }
    let layer = cx.scratch.target(&targets::DISPLAY_LAYER, plan.size);
    let depth = Attachment::kept(&opaque.depth_buffer);
    let mut pass = cx.commands.render_pass("as typed", &[Attachment::cleared(&layer)], Some(depth));
    let lights = lighting.group(cx, lighting.switches, Screen::Nothing);
    geometry.draw(cx, &mut pass, Phase::AsTyped, &plan.camera, Some(&lights.group), ForwardKey::under(&lights));
    drop(pass);
    // Outlines are drawn before lines write their depth. Otherwise a line that crossed a silhouette would be outlined.
    for outlines in &plan.outlines {
        outline::encode(cx, plan, outlines, geometry, Attachment::kept(&layer), depth);
    }
    if plan.has_strokes {
        strokes::encode(cx, plan, geometry, Attachment::kept(&layer), depth);
    }
    Some(layer)
}
