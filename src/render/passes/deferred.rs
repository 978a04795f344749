//! The deferred stage. It draws opaque and cut-out surfaces into a G-buffer, computes ambient occlusion, and then
//! lights each pixel once. A multisampled picture is lit by the forward stage, and has a G-buffer only for other passes
//! to read.

use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::lighting::{LightSwitches, Lighting, LightingBindings, Screen};
use super::scene_target::SceneTarget;
use super::{occlusion, targets};
use crate::render::gpu::{
    Attachment, Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader,
    Variants, bindings,
};
use crate::render::plan::{CulledView, FramePlan, GeometryKey, MaterialKey, Phase, Route, View};
use crate::render::resources::MapBindings;
use crate::scene::MapKind;

bindings! {
    struct DeferredBindings for VERTEX_FRAGMENT {
        view: Uniform<View>,
        surfaces: IntegerTexels,
        depths: IntegerTexels,
        emission: Texels,
    }
}

static GBUFFER: Shader = Shader { path: "gbuffer", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT] };
static LIGHT: Shader = Shader { path: "deferred", groups: &[DeferredBindings::LAYOUT, LightingBindings::LAYOUT] };

/// The pipeline that draws a material on a mesh into the G-buffer.
#[derive(PartialEq, Eq)]
pub struct GBufferKey(MaterialKey, GeometryKey);

impl PipelineKey for GBufferKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self(material, geometry) = *self;
        let formats = [targets::SURFACES, targets::DEPTHS, targets::EMISSION].map(|target| target.format);
        let mut pipeline =
            mesh_pipeline(&GBUFFER, material.with_maps_up_to(MapKind::Occlusion), geometry, &formats, |_| {});
        pipeline.constants.push(("is_lit_forward", (material.route == Route::Forward).into()));
        pipeline
    }
}

/// The full-screen pipeline that lights the G-buffer.
pub struct LightKey(LightSwitches);

impl PipelineKey for LightKey {
    fn describe(&self) -> PipelineDescriptor {
        let depth = Some((DEPTH, DepthTest::Covered));
        let raster = RasterState { vertex: "cast_rays", depth, ..RasterState::fullscreen("main", HDR) };
        PipelineDescriptor {
            constants: self.0.constants(),
            specialization: self.0.specialization(),
            ..PipelineDescriptor::render(&LIGHT, raster)
        }
    }
}

impl Variants for LightKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        LightSwitches::variants(setup).into_iter().map(Self).collect()
    }
}

impl Variants<DrawKind> for GBufferKey {
    fn variants(kind: &DrawKind) -> Vec<Self> {
        if kind.is_sorted() { Vec::new() } else { vec![Self(kind.material, kind.geometry)] }
    }
}

pub struct GBuffer {
    /// Each pixel's surface, packed as `lib/surface.wgsl` describes.
    pub surfaces: wgpu::TextureView,
    /// Each pixel's depth in metres, as the bits of a float. It is zero where nothing was drawn.
    pub depths: wgpu::TextureView,
    /// The rest of each surface, which only the lighting pass reads.
    emission: wgpu::TextureView,
    depth_buffer: wgpu::TextureView,
}

impl GBuffer {
    pub fn new(cx: &mut Context, plan: &FramePlan) -> Self {
        let mut target = |handle| cx.scratch.target(handle, plan.size);
        Self {
            surfaces: target(targets::SURFACES),
            depths: target(targets::DEPTHS),
            emission: target(targets::EMISSION),
            depth_buffer: target(targets::DEPTH_BUFFER),
        }
    }
}

/// The result of the deferred stage, which the forward stage draws over.
pub struct Opaque {
    pub target: SceneTarget,
    /// Whether the stage has drawn into `target`. If not, the forward stage must clear it.
    pub is_drawn: bool,
    pub gbuffer: Option<GBuffer>,
    pub ambient_occlusion: Option<wgpu::TextureView>,
}

impl Opaque {
    /// Returns the screen texture that opaque surfaces read when they are lit.
    pub fn screen(&self) -> Screen<'_> {
        self.ambient_occlusion.as_ref().map_or(Screen::Nothing, Screen::Occlusion)
    }
}

/// Clears the G-buffer and the depth buffer, and draws a phase into them from the camera's `view`.
pub fn draw_gbuffer(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    phase: Phase,
    view: &CulledView,
) -> GBuffer {
    let gbuffer = GBuffer::new(cx, plan);
    let emission = Attachment::cleared(&gbuffer.emission).discarded_if(!plan.has_deferred);
    let targets = [Attachment::cleared(&gbuffer.surfaces), Attachment::cleared(&gbuffer.depths), emission];
    let depth = Attachment::cleared(&gbuffer.depth_buffer).discarded_if(plan.is_multisampled());
    let mut pass = cx.commands.render_pass("G-buffer", &targets, Some(depth));
    geometry.draw(cx, &mut pass, phase, view, None, GBufferKey);
    gbuffer
}

pub fn encode(cx: &mut Context, plan: &FramePlan, geometry: &Geometry<'_>, lighting: &Lighting) -> Opaque {
    let mut opaque =
        Opaque { target: SceneTarget::new(cx, plan), is_drawn: false, gbuffer: None, ambient_occlusion: None };
    if !plan.has_gbuffer {
        return opaque;
    }
    let gbuffer = draw_gbuffer(cx, plan, geometry, Phase::GBuffer, &plan.camera);
    let GBuffer { surfaces, depths, emission, .. } = &gbuffer;

    let view = &cx.uploads.uniform(&plan.camera.view);
    if plan.has_ambient_occlusion {
        opaque.ambient_occlusion = Some(occlusion::encode(cx, plan, view, surfaces, depths));
    }
    if plan.is_multisampled() {
        return Opaque { gbuffer: Some(gbuffer), ..opaque };
    }
    let target = Attachment::cleared(&opaque.target.color);
    let depth = Attachment::kept(&opaque.target.depth);
    let mut pass = cx.commands.render_pass("lighting", &[target], Some(depth));
    if plan.has_deferred {
        let gbuffer_group = cx.binder.group(&DeferredBindings { view, surfaces, depths, emission });
        let lights = lighting.group(cx, lighting.switches, opaque.screen());
        cx.draw_fullscreen(&mut pass, &LightKey(lights.switches), &[&gbuffer_group, &lights.group]);
    }
    Opaque { is_drawn: true, gbuffer: Some(gbuffer), ..opaque }
}
