//! The forward stage, which draws what the G-buffer cannot hold: unlit and layered surfaces, the sky, water, and
//! transparent objects. In a multisampled picture it draws every surface.

use wgpu::RenderPass;

use super::deferred::Opaque;
use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::lighting::{LightSwitches, Lighting, LightingBindings, LightingGroup, Screen};
use super::{decals, sky, targets, water};
use crate::keys::{Alpha, Background};
use crate::render::constants::{
    BEFORE_WATER, BEHIND_WATER, SCREEN_BACKDROP, SCREEN_NOTHING, SCREEN_OBSTACLES, SCREEN_OBSTACLES_AND_GLASS,
    SCREEN_OCCLUSION,
};
use crate::render::gpu::{
    Attachment, Bindings, Blend, Context, DEPTH, DepthTest, HDR, Levels, PipelineDescriptor, PipelineKey, RasterState,
    Resample, Shader, Variants, resample, sample_counts,
};
use crate::render::plan::{Coverage, CulledView, Fade, FramePlan, GeometryKey, MaterialKey, Phase, Route, View};
use crate::render::resources::MapBindings;
use crate::scene::Topology;

static SHADER: Shader =
    Shader { path: "forward", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT, LightingBindings::LAYOUT] };
static CUT_OUTS: Shader = Shader { path: "cut_outs", groups: SHADER.groups };

#[derive(PartialEq)]
pub struct ForwardKey {
    material: MaterialKey,
    geometry: GeometryKey,
    switches: LightSwitches,
    sample_count: u32,
}

impl ForwardKey {
    /// Returns the function that makes the key for a material and a mesh under these lights, in a target with this
    /// many samples a pixel.
    pub fn under(lights: &LightingGroup, sample_count: u32) -> impl Fn(MaterialKey, GeometryKey) -> Self + Copy {
        move |material, geometry| Self { material, geometry, switches: lights.switches, sample_count }
    }
}

impl PipelineKey for ForwardKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self { mut material, geometry, mut switches, sample_count } = *self;
        let is_fading = geometry.fade == Fade::Blended;
        if geometry.particles || is_fading {
            material.route = Route::Sorted;
        }
        let is_soft = geometry.particles && material.is_blended();
        let coverage = if sample_count > 1 { Coverage::of(material, geometry) } else { Coverage::Rasterized };
        let features = [
            ("is_multisampled", sample_count > 1),
            ("is_unlit", material.unlit),
            ("is_as_typed", material.as_typed),
            ("is_blended", material.alpha == Alpha::Blend || is_fading),
            ("is_soft", is_soft),
            ("is_added", material.alpha == Alpha::Add),
            ("is_sorted", material.route == Route::Sorted),
            ("has_clearcoat", material.clearcoat),
            ("has_sheen", material.sheen),
            ("has_iridescence", material.iridescence),
            ("has_transmission", material.transmission),
            ("has_anisotropy", material.anisotropy),
            ("has_dispersion", material.dispersion),
        ];
        let shader = if coverage == Coverage::Rasterized { &SHADER } else { &CUT_OUTS };
        let mut pipeline = mesh_pipeline(shader, material, geometry, &[HDR], |raster| {
            raster.sample_count = sample_count;
            if material.depth_only {
                raster.blend = Blend::Over;
                raster.fragment = Some("depth_prepass");
            } else if is_fading {
                // The solid writes its depth as it did while opaque, so a fade starts with the picture that it had.
                raster.blend = Blend::Over;
            } else if material.is_blended() {
                raster.blend = Blend::Over;
                raster.depth = Some((DEPTH, DepthTest::Read));
            }
            set_coverage(raster, coverage, material, geometry);
        });
        pipeline.constants.extend(features.map(|(name, is_on)| (name, u32::from(is_on))));

        // A material that does not read the screen texture uses one pipeline, whatever that texture holds.
        let reads_screen = match switches.screen {
            SCREEN_OCCLUSION => material.route != Route::Sorted,
            SCREEN_BACKDROP => material.transmission,
            SCREEN_OBSTACLES => is_soft,
            SCREEN_OBSTACLES_AND_GLASS => true,
            _ => false,
        };
        switches.screen = if reads_screen { switches.screen } else { SCREEN_NOTHING };
        if !material.unlit {
            pipeline.constants.extend(switches.constants());
            pipeline.specialization.extend(switches.specialization());
        } else if material.route == Route::Sorted {
            pipeline.specialization.push(("fixed_screen", switches.screen));
        }
        pipeline
    }
}

/// Switches a pipeline to the entry points of `cut_outs.wgsl`, if its surface has holes that must be found at each
/// sample.
fn set_coverage(raster: &mut RasterState, coverage: Coverage, material: MaterialKey, geometry: GeometryKey) {
    let vertex_for_samples = match geometry {
        GeometryKey { particles: true, .. } => "particle_for_samples",
        GeometryKey { deformed: true, .. } => "deformed_for_samples",
        _ => "rigid_for_samples",
    };
    match (coverage, material.depth_only) {
        (Coverage::Rasterized, _) => {}
        (Coverage::Shaded, false) => {
            raster.vertex = vertex_for_samples;
            raster.fragment = Some("shade_sample");
        }
        (Coverage::Prepass | Coverage::Shaded, true) => {
            raster.vertex = vertex_for_samples;
            raster.fragment = Some("test_sample");
        }
        (Coverage::Prepass, false) => {
            raster.fragment = Some("shade_tested");
            raster.depth = Some((DEPTH, DepthTest::Equal));
        }
    }
}

/// Every material has a forward pipeline, because a reflection is all drawn forward.
impl Variants<DrawKind> for ForwardKey {
    fn variants(&DrawKind { material, geometry, abilities }: &DrawKind) -> Vec<Self> {
        let is_blended_mesh =
            material.alpha == Alpha::Blend && geometry.topology == Topology::Triangles && !geometry.particles;
        let may_hide_itself = is_blended_mesh || geometry.fade == Fade::Blended;
        let mut keys = Vec::new();
        for sample_count in sample_counts(abilities.features) {
            let key = |material| Self { material, geometry, switches: LightSwitches::default(), sample_count };
            keys.push(key(material));
            if may_hide_itself || sample_count > 1 && Coverage::of(material, geometry) == Coverage::Prepass {
                keys.push(key(material.for_depth()));
            }
        }
        keys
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
    let has_sky = plan.atmosphere.background == Background::Sky;
    let has_meshes =
        [Phase::Forward, Phase::Decals, Phase::Transparent].iter().any(|&phase| !plan.draws.phase(phase).is_empty());
    if opaque.is_drawn && !(has_meshes || has_sky || has_water || has_glass) {
        return;
    }
    let target = &opaque.target;
    let begin = |cx: &mut Context, clears: bool, is_last: bool| {
        let backdrop = (!is_last).then(|| cx.scratch.target(targets::BACKDROP, plan.size));
        let color = match &backdrop {
            Some(backdrop) => target.attachment_for_copy(backdrop, clears),
            None => target.attachment(&target.color, clears, true),
        };
        let depth = Attachment::new(&target.depth, clears).discarded_if(is_last && !plan.has_display_layer());
        cx.commands.render_pass("forward", &[color], Some(depth))
    };
    let draw = |cx: &mut Context, pass: &mut RenderPass<'_>, lights: &LightingGroup, phase, view| {
        let view = CulledView { view, ..*camera };
        geometry.draw(cx, pass, phase, &view, Some(&lights.group), ForwardKey::under(lights, plan.sample_count));
    };

    let lights = lighting.group(cx, lighting.switches, opaque.screen());
    let mut pass = begin(cx, !opaque.is_drawn, !has_water && !has_glass);
    draw(cx, &mut pass, &lights, Phase::CutOutDepth, camera.view);
    draw(cx, &mut pass, &lights, Phase::Forward, camera.view);
    if let Some(gbuffer) = &opaque.gbuffer {
        decals::draw(cx, &mut pass, plan, geometry, &lights, gbuffer);
    }
    if has_sky {
        sky::draw(cx, &mut pass, plan, &lighting.environment, &lights);
    }

    if has_water && let Some(gbuffer) = &opaque.gbuffer {
        let lights = lighting.group_for_transparent(cx, false);
        draw(cx, &mut pass, &lights, Phase::BehindWater, View { water_side: BEHIND_WATER, ..camera.view });
        drop(pass);
        let backdrop = cx.scratch.target(targets::BACKDROP, plan.size);
        target.finish_copy(cx, &backdrop);
        pass = begin(cx, false, !has_glass);
        let pictures = water::Pictures { backdrop: &backdrop, depths: &gbuffer.depths, reflection };
        water::draw(cx, &mut pass, plan, lighting, pictures);
    }

    let before_water = View { water_side: BEFORE_WATER, ..camera.view };
    let transparent_lights =
        if lighting.obstacles.is_some() { lighting.group_for_transparent(cx, plan.splits_at_glass()) } else { lights };
    draw(cx, &mut pass, &transparent_lights, Phase::Transparent, before_water);
    if !has_glass {
        return;
    }
    drop(pass);
    let backdrop = backdrop_with_mipmaps(cx, plan);
    target.finish_copy(cx, &backdrop.each[0]);
    for pair in backdrop.each.windows(2) {
        resample(cx, Resample::Halve, &pair[0], &pair[1]);
    }
    let glass_lights = lighting.group(cx, lighting.switches, Screen::Backdrop(&backdrop.whole));
    let mut pass = begin(cx, false, true);
    draw(cx, &mut pass, &glass_lights, Phase::Glass, before_water);
    // The first draw of this phase left out the fragments in front of glass, so that the backdrop would not hold them.
    draw(cx, &mut pass, &transparent_lights, Phase::Transparent, View { is_before_glass: 1, ..before_water });
}

/// Returns the backdrop with every mip level, which rough glass needs.
pub fn backdrop_with_mipmaps(cx: &mut Context, plan: &FramePlan) -> Levels {
    cx.scratch.target_with_levels(targets::BACKDROP, plan.size, plan.size.max_element().ilog2() + 1).clone()
}
