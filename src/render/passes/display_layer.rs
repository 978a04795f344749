//! Draws the display layer, which the tone mapping pass lays over the picture. It holds what the scene can hide but
//! which shows *as typed*, untouched by exposure, fog and tone mapping: lines, trails, outlines, and blended materials
//! with `tonemapped = false`.

use super::deferred::Opaque;
use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::shadow::ShadowKey;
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
    let layer = cx.scratch.target(targets::DISPLAY_LAYER, plan.size);
    let mut target = opaque.target.clone();
    if plan.has_own_layer_depth() {
        target = target.with_one_sample(own_depth(cx, plan, geometry));
    }
    let depth = Attachment::kept(&target.depth);
    let has_as_typed = !plan.draws.phase(Phase::AsTyped).is_empty();
    // Each step draws into the layer in one pass. The first clears it, and the last resolves it.
    let step_count = usize::from(has_as_typed) + plan.outlines.len() + usize::from(plan.has_strokes);
    let mut steps_done = 0;
    let mut next_attachment = || {
        steps_done += 1;
        let is_last = steps_done == step_count;
        target.attachment(&layer, steps_done == 1, is_last).discarded_if(is_last && plan.layer_sample_count > 1)
    };

    if has_as_typed {
        let mut pass = cx.commands.render_pass("as typed", &[next_attachment()], Some(depth));
        let lights = lighting.group_for_transparent(cx, false);
        let key = ForwardKey::under(&lights, plan.sample_count);
        geometry.draw(cx, &mut pass, Phase::AsTyped, &plan.camera, Some(&lights.group), key);
    }
    // Outlines are drawn before lines write their depth. Otherwise a line that crossed a silhouette would be outlined.
    for outlines in &plan.outlines {
        outline::encode(cx, plan, outlines, geometry, next_attachment(), depth);
    }
    if plan.has_strokes {
        strokes::encode(cx, plan, geometry, next_attachment(), depth);
    }
    Some(layer)
}

/// Draws the depth of the opaque meshes with one sample a pixel, as a shadow map from the camera would.
fn own_depth(cx: &mut Context, plan: &FramePlan, geometry: &Geometry<'_>) -> wgpu::TextureView {
    let depth = cx.scratch.target(targets::DEPTH_BUFFER, plan.size);
    let mut pass = cx.commands.render_pass("layer's depth", &[], Some(Attachment::cleared(&depth)));
    geometry.draw(cx, &mut pass, Phase::LayerDepth, &plan.camera, None, ShadowKey::of_camera);
    depth
}
