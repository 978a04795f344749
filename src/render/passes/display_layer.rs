//! Draws the display layer, which the tone mapping pass lays over the picture. It holds what the scene can hide but
//! which shows *as typed*, untouched by exposure, fog and tone mapping: lines, trails, outlines, and blended materials
//! with `tonemapped = false`.

use super::deferred::Opaque;
use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::Lighting;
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
    let target = &opaque.target;
    let depth = Attachment::kept(&target.depth);
    let is_last = plan.outlines.is_empty() && !plan.has_strokes;
    let mut pass = cx.commands.render_pass("as typed", &[target.attachment(&layer, true, is_last)], Some(depth));
    let lights = lighting.group_for_transparent(cx, false);
    let key = ForwardKey::under(&lights, plan.sample_count);
    geometry.draw(cx, &mut pass, Phase::AsTyped, &plan.camera, Some(&lights.group), key);
    drop(pass);
    // Outlines are drawn before lines write their depth. Otherwise a line that crossed a silhouette would be outlined.
    for (index, outlines) in plan.outlines.iter().enumerate() {
        let is_last = index + 1 == plan.outlines.len() && !plan.has_strokes;
        outline::encode(cx, plan, outlines, geometry, target.attachment(&layer, false, is_last), depth);
    }
    if plan.has_strokes {
        strokes::encode(cx, plan, geometry, target.attachment(&layer, false, true), depth);
    }
    Some(layer)
}
