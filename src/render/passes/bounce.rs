//! Draws the light that bounces off whatever blocks the sky, along each of a sample's directions.

use glam::UVec2;

use super::forward::ForwardKey;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::targets;
use crate::render::constants::SKY_DIRECTIONS;
use crate::render::gpu::{Attachment, Context};
use crate::render::plan::{BouncePlan, FramePlan, Phase};

/// Returns a texture with a row of tiles for each cascade and a column for each direction, or `None` if the frame has
/// no bounced light. A texel is transparent where nothing was drawn.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
) -> Option<wgpu::TextureView> {
    let BouncePlan { views, side } = plan.bounce()?;
    let columns = SKY_DIRECTIONS as u32;
    let size = UVec2::new(columns, views.len() as u32 / columns) * *side;
    let image = cx.scratch.target(targets::BOUNCE, size);
    let depth_buffer = cx.scratch.target(targets::BOUNCE_DEPTH, size);
    let lights = lighting.group_for_bounce(cx);
    let key = ForwardKey::under(&lights, 1);

    let depth = Attachment::cleared(&depth_buffer).discarded_if(true);
    let mut pass = cx.commands.render_pass("bounce", &[Attachment::cleared(&image)], Some(depth));
    for (index, view) in (0..).zip(views) {
        let corner = UVec2::new(index % columns, index / columns) * *side;
        pass.set_viewport(corner.x as f32, corner.y as f32, *side as f32, *side as f32, 0.0, 1.0);
        pass.set_scissor_rect(corner.x, corner.y, *side, *side);
        geometry.draw(cx, &mut pass, Phase::Bounce, view, Some(&lights.group), key);
    }
    Some(image)
}
