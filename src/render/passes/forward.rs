//! The forward stage, which draws what the G-buffer cannot hold: unlit and layered surfaces, the sky, water, and
//! transparent objects.

use wgpu::RenderPass;

use super::deferred::Opaque;
use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::lighting::{LightSwitches, Lighting, LightingBindings, LightingGroup, Screen};
use super::{sky, targets, water};
use crate::keys::{Alpha, Background};
use crate::render::constants::{BEFORE_WATER, BEHIND_WATER, SCREEN_BACKDROP, SCREEN_NOTHING, SCREEN_OCCLUSION};
use crate::render::gpu::{
    self, Attachment, Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, Shader, Variants,
};
use crate::render::plan::{CulledView, Fade, FramePlan, GeometryKey, MaterialKey, Phase, Route, View};
use crate::render::resources::MapBindings;
use crate::scene::Topology;

static SHADER: Shader =
    Shader { path: "forward", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT, LightingBindings::LAYOUT] };

#[derive(PartialEq)]
pub struct ForwardKey {
    material: MaterialKey,
    geometry: GeometryKey,
    switches: LightSwitches,
}

impl ForwardKey {
    /// Returns the function that makes the key for a material and a mesh under these lights.
    pub fn under(lights: &LightingGroup) -> impl Fn(MaterialKey, GeometryKey) -> Self + Copy {
        |material, geometry| Self { material, geometry, switches: lights.switches }
    }
}

impl PipelineKey for ForwardKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self { mut material, geometry, mut switches } = *self;
        let is_fading = geometry.fade == Fade::Blended;
        if geometry.particles || is_fading {
            material.route = Route::Sorted;
        }
        let features = [
            ("is_unlit", material.unlit),
            ("is_as_typed", material.as_typed),
            ("is_blended", material.alpha == Alpha::Blend || is_fading),
            ("is_added", material.alpha == Alpha::Add),
            ("is_sorted", material.route == Route::Sorted),
            ("has_clearcoat", material.clearcoat),
            ("has_sheen", material.sheen),
            ("has_iridescence", material.iridescence),
            ("has_transmission", material.transmission),
            ("has_anisotropy", material.anisotropy),
            ("has_dispersion", material.dispersion),
        ];
        let mut pipeline = mesh_pipeline(&SHADER, material, geometry, &[HDR], |raster| {
            if material.depth_only {
                raster.blended = true;
                raster.fragment = Some("depth_prepass");
            } else if is_fading {
                // The solid writes its depth as it did while opaque, so a fade starts with the picture that it had.
                raster.blended = true;
            } else if material.is_blended() {
                raster.blended = true;
                raster.depth = Some((DEPTH, DepthTest::Read));
            }
        });
        pipeline.constants.extend(features.map(|(name, is_on)| (name, u32::from(is_on))));

        // A material that does not read the screen texture uses one pipeline, whatever that texture holds.
        let reads_screen = match switches.screen {
            SCREEN_OCCLUSION => material.route != Route::Sorted,
            SCREEN_BACKDROP => material.transmission,
            _ => false,
        };
        switches.screen = if reads_screen { switches.screen } else { SCREEN_NOTHING };
        if !material.unlit {
            pipeline.constants.extend(switches.constants());
            pipeline.specialization.extend(switches.specialization());
        }
        pipeline
    }
}

/// Every material has a forward pipeline, because a reflection is all drawn forward.
impl Variants<DrawKind> for ForwardKey {
    fn variants(&DrawKind { material, geometry, .. }: &DrawKind) -> Vec<Self> {
        let key = |material| Self { material, geometry, switches: LightSwitches::default() };
        let is_blended_mesh =
            material.alpha == Alpha::Blend && geometry.topology == Topology::Triangles && !geometry.particles;
        let may_hide_itself = is_blended_mesh || geometry.fade == Fade::Blended;
        if may_hide_itself { vec![key(material), key(material.for_depth())] } else { vec![key(material)] }
    }
}

/// Draws the forward stage over the deferred stage's picture. Water and glass each need a copy of the picture behind
/// them, so each of them starts a new render pass.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lighting: &Lighting,
    opaque: &Opaque,
    reflection: Option<&wgpu::TextureView>,
) {
    let &FramePlan { ref camera, has_glass, .. } = plan;
    let has_water = !plan.waters.visible.is_empty();
    let begin = |cx: &mut Context, target: &wgpu::TextureView, clears: bool, is_last: bool| {
        let depth = Attachment::new(&opaque.depth_buffer, clears).discarded_if(is_last && !plan.has_display_layer());
        cx.commands.render_pass("forward", &[Attachment::new(target, clears)], Some(depth))
    };
    let draw = |cx: &mut Context, pass: &mut RenderPass<'_>, lights: &LightingGroup, phase, water_side| {
        let view = CulledView { view: View { water_side, ..camera.view }, ..*camera };
        geometry.draw(cx, pass, phase, &view, Some(&lights.group), ForwardKey::under(lights));
    };

    let lights = lighting.group(cx, lighting.switches, opaque.screen());
    let mut pass = begin(cx, &opaque.hdr_color, opaque.gbuffer.is_none(), !has_water && !has_glass);
    geometry.draw(cx, &mut pass, Phase::Forward, camera, Some(&lights.group), ForwardKey::under(&lights));
    if plan.atmosphere.background == Background::Sky {
        sky::draw(cx, &mut pass, &camera.view, &lighting.environment, &lights);
    }

    if has_water && let Some(gbuffer) = &opaque.gbuffer {
        draw(cx, &mut pass, &lights, Phase::BehindWater, BEHIND_WATER);
        drop(pass);
        let backdrop = copy_picture(cx, plan, opaque, 1);
        pass = begin(cx, &opaque.hdr_color, false, !has_glass);
        let pictures = water::Pictures { backdrop: &backdrop, depths: &gbuffer.depths, reflection };
        water::draw(cx, &mut pass, plan, lighting, pictures);
    }

    if !has_glass {
        return draw(cx, &mut pass, &lights, Phase::Transparent, BEFORE_WATER);
    }
    drop(pass);
    let levels = opaque.hdr_color.texture().size().max_mips(wgpu::TextureDimension::D2);
    let backdrop = copy_picture(cx, plan, opaque, levels);
    // Glass hides what is drawn behind it, so blended objects go into its backdrop as well.
    let mut pass = begin(cx, &gpu::level(backdrop.texture(), 0), false, false);
    draw(cx, &mut pass, &lights, Phase::BehindGlass, BEFORE_WATER);
    drop(pass);
    gpu::make_mipmaps(cx, backdrop.texture());
    let lights = lighting.group(cx, lighting.switches, Screen::Backdrop(&backdrop));
    let mut pass = begin(cx, &opaque.hdr_color, false, true);
    draw(cx, &mut pass, &lights, Phase::Transparent, BEFORE_WATER);
}

/// Copies the picture so far into the first level of a texture that has `levels` mipmap levels.
fn copy_picture(cx: &mut Context, plan: &FramePlan, opaque: &Opaque, levels: u32) -> wgpu::TextureView {
    let hdr_color = opaque.hdr_color.texture();
    let backdrop = cx.scratch.target_with_levels(&targets::BACKDROP, plan.size, levels);
    cx.commands.encoder.copy_texture_to_texture(
        hdr_color.as_image_copy(),
        backdrop.texture().as_image_copy(),
        hdr_color.size(),
    );
    backdrop
}
