//! Creates the targets of every effect that the scene has, whether or not this moment shows it. An effect that comes
//! into view in the middle of play then allocates nothing.

use super::{deferred, forward, outline, post, reflection, shadow, targets};
use crate::render::gpu::Context;
use crate::render::plan::{FramePlan, Prospects};

pub fn reserve_targets(cx: &mut Context, plan: &FramePlan) {
    let Prospects { has_water, has_glass, has_decals, has_many_routes, has_as_typed } = plan.prospects;
    let features = plan.abilities.features;
    // These two come first, since they need mip levels in textures that other targets share.
    if has_glass {
        forward::backdrop_with_mipmaps(cx, plan);
    }
    if plan.settings.bloom {
        post::BloomLevels::new(cx, plan);
    }

    let has_gbuffer = plan.has_gbuffer || has_water || has_decals || features.particles;
    if has_gbuffer {
        deferred::GBuffer::new(cx, plan);
    }
    // Logic can add an outline with no warning. Beside a G-buffer, most of its targets are there already.
    if features.outlines || has_gbuffer {
        outline::Targets::new(cx, plan);
    }
    if has_water && plan.settings.reflection_scale > 0.0 {
        reflection::Targets::new(cx, plan);
    }
    if plan.shadows.atlas_size.x > 0 {
        shadow::atlas(cx, &plan.shadows);
    }

    let may_have_unions = features.strokes && has_gbuffer;
    let others = [
        (targets::DISPLAY_LAYER, has_as_typed || features.strokes || features.outlines),
        (targets::DEPTH_BUFFER, has_many_routes),
        (targets::OBSTACLES, features.particles || has_glass),
        (targets::spare_depth(plan), features.outlines_through || has_glass || may_have_unions),
    ];
    for (target, _) in others.into_iter().filter(|&(_, is_needed)| is_needed) {
        cx.scratch.target(target, plan.size);
    }
}
