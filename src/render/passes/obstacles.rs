//! Draws the obstacle map, which holds the depths of what transparent things can meet. Particles fade as they near an
//! opaque surface, and each transparent fragment is drawn either before the glass at its pixel or after it.

use super::deferred::Opaque;
use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::targets;
use crate::render::gpu::{
    Attachment, Bindings, Blend, Context, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
    bindings,
};
use crate::render::plan::{FramePlan, GeometryKey, MaterialKey, Phase};
use crate::render::resources::MapBindings;

bindings! {
    struct OpaqueObstacleBindings for FRAGMENT {
        depths: IntegerTexels,
    }
}

static GLASS: Shader = Shader { path: "glass_obstacles", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT] };
static OPAQUE: Shader = Shader { path: "opaque_obstacles", groups: &[OpaqueObstacleBindings::LAYOUT] };

/// The pipeline that draws the depth of a transmissive material on a mesh.
#[derive(PartialEq)]
pub struct GlassKey(MaterialKey, GeometryKey);

impl PipelineKey for GlassKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self(material, geometry) = *self;
        // Holes in the glass are ignored. What lies behind one is drawn before the glass, and still shows through it.
        mesh_pipeline(&GLASS, material.without_maps(), geometry, &[targets::OBSTACLES.format], |_| {}).general()
    }
}

impl Variants<DrawKind> for GlassKey {
    fn variants(&DrawKind { material, geometry, .. }: &DrawKind) -> Vec<Self> {
        if material.transmission { vec![Self(material, geometry)] } else { Vec::new() }
    }
}

/// The full-screen pipeline that copies the G-buffer's depths.
pub struct OpaqueKey {
    /// Whether the map holds the depths of glass, which must be kept.
    has_glass: bool,
}

impl PipelineKey for OpaqueKey {
    fn describe(&self) -> PipelineDescriptor {
        let blend = if self.has_glass { Blend::Over } else { Blend::Replace };
        let raster = RasterState { blend, ..RasterState::fullscreen("main", targets::OBSTACLES.format) };
        PipelineDescriptor::render(&OPAQUE, raster)
    }
}

impl Variants for OpaqueKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if setup.features.particles { [false, true].map(|has_glass| Self { has_glass }).into() } else { Vec::new() }
    }
}

/// Returns the map, or `None` if nothing would read it.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    opaque: &Opaque,
) -> Option<wgpu::TextureView> {
    let has_glass = plan.splits_at_glass();
    let gbuffer = opaque.gbuffer.as_ref().filter(|_| plan.has_soft_particles);
    if !has_glass && gbuffer.is_none() {
        return None;
    }
    let map = cx.scratch.target(targets::OBSTACLES, plan.size);
    if has_glass {
        let depth = cx.scratch.target(targets::spare_depth(plan), plan.size);
        let depth = Attachment::cleared(&depth).discarded_if(true);
        let mut pass = cx.commands.render_pass("glass obstacles", &[Attachment::cleared(&map)], Some(depth));
        geometry.draw(cx, &mut pass, Phase::Glass, &plan.camera, None, GlassKey);
    }
    if let Some(gbuffer) = gbuffer {
        let bindings = OpaqueObstacleBindings { depths: &gbuffer.depths };
        cx.fullscreen_pass(Attachment::new(&map, !has_glass), &OpaqueKey { has_glass }, &bindings);
    }
    Some(map)
}
