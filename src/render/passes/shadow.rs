//! Depth from each casting light, all in one pass over one atlas.

use crate::render::copy::{POSITION_BUFFERS, Traits};
use crate::render::kit::{DEPTH, DepthTest, Load, Recipe, Recorder};
use crate::render::painter::{Brush, Painter, Style};
use crate::render::shaders;
use crate::render::shadow_plan::ShadowPlan;
use crate::scene::Topology;
use crate::scene::keys::Alpha;

pub fn draw(recorder: &mut Recorder<'_>, painter: &Painter<'_>, plan: &ShadowPlan) -> Option<wgpu::TextureView> {
    if plan.draws.is_empty() {
        return None;
    }
    let format = if plan.is_pancaked { wgpu::TextureFormat::Depth16Unorm } else { DEPTH };
    let atlas = recorder.target("shadow atlas", plan.atlas_size, format);
    let mut pass = recorder.pass("shadow", &[], Some((&atlas, Load::Clear)));
    for (tile, view) in &plan.draws {
        let (corner, side) = (tile.corner.as_vec2(), tile.side as f32);
        pass.raw.set_viewport(corner.x, corner.y, side, side, 0.0, 1.0);
        pass.raw.set_scissor_rect(tile.corner.x, tile.corner.y, tile.side, tile.side);
        // A lamp may be inside a mesh, and with a negative scale there is no telling front from back.
        let skips_backs = view.view.perspective == 0.0 && !painter.context.stage.summary.mirrors;
        let recipe = |style: &Style| recipe(style, skips_backs, plan.is_pancaked);
        painter.draw_opaque(recorder, &mut pass, view, &Brush { view: view.view, lighting: None, recipe: &recipe });
    }
    Some(atlas)
}

fn recipe(style: &Style, skips_backs: bool, is_pancaked: bool) -> Option<Recipe> {
    let is_cut_out = style.traits.alpha == Alpha::Mask;
    // Solid casters all share a pipeline, whatever their materials.
    let traits = if is_cut_out { style.traits } else { Traits { flipbook: false, slots: u64::MAX, ..style.traits } };
    // Both faces cast, but the backs of a solid are behind its fronts.
    let double_sided = !(skips_backs && style.closed) || is_cut_out || style.deformed;
    let style = Style { traits: Traits { double_sided, ..traits }, ..*style };
    let mut recipe = Recipe {
        fragment: is_cut_out.then_some("cut_out"),
        depth: DepthTest::Caster,
        ..style.recipe(&shaders::SHADOW, Vec::new())
    };
    recipe.primitive.unclipped_depth = is_pancaked;
    if !is_cut_out && !style.deformed {
        (recipe.vertex, recipe.buffers) = ("rigid_position", POSITION_BUFFERS);
    }
    (style.topology == Topology::Triangles).then_some(recipe)
}
