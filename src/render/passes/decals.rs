//! Draws decals over the lit opaque surfaces, which they find in the G-buffer.

use super::deferred::GBuffer;
use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::lighting::{LightSwitches, LightingBindings, LightingGroup};
use crate::keys::Alpha;
use crate::render::gpu::{
    Bindings, Blend, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, Shader, Variants, bindings,
    sample_counts,
};
use crate::render::plan::{FramePlan, GeometryKey, MaterialKey, Phase};
use crate::render::resources::DecalMapBindings;

bindings! {
    struct ReceiverBindings for FRAGMENT {
        surfaces: IntegerTexels,
        depths: IntegerTexels,
    }
}

const RECEIVER_GROUP: u32 = 3;

static SHADER: Shader = Shader {
    path: "decal",
    groups: &[GeometryBindings::LAYOUT, DecalMapBindings::LAYOUT, LightingBindings::LAYOUT, ReceiverBindings::LAYOUT],
};

/// The samples that a draw covers in a pixel that shows two surfaces.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// The draw covers the farther surface, and also every pixel that shows only one.
    Background,
    Foreground,
}

impl Side {
    /// Returns the draws that a target with this many samples a pixel needs.
    fn all(sample_count: u32) -> &'static [Self] {
        if sample_count > 1 { &[Self::Background, Self::Foreground] } else { &[Self::Background] }
    }
}

#[derive(PartialEq)]
pub struct DecalKey {
    material: MaterialKey,
    geometry: GeometryKey,
    switches: LightSwitches,
    sample_count: u32,
    side: Side,
}

impl PipelineKey for DecalKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self { material, geometry, switches, sample_count, side } = *self;
        // A tiled material's maps are read with explicit gradients, which a decal always needs. The shader finds a
        // cut-out's coverage and the tangents by itself.
        let material = MaterialKey { tiled: true, holds_coverage: false, derives_tangents: false, ..material };
        let mut pipeline = mesh_pipeline(&SHADER, material, geometry, &[HDR], |raster| {
            raster.fragment = Some("shade_decal");
            raster.primitive.cull_mode = Some(wgpu::Face::Front);
            raster.depth = Some((DEPTH, if side == Side::Foreground { DepthTest::Covered } else { DepthTest::Read }));
            raster.blend = if material.as_typed { Blend::OverAddingAlpha } else { Blend::Over };
            raster.sample_count = sample_count;
        });
        let features = [
            ("is_unlit", material.unlit),
            ("is_as_typed", material.as_typed),
            ("is_opaque", material.alpha == Alpha::Opaque),
            // Even an opaque decal blends, at its edges and as its tint fades.
            ("is_blended", material.alpha != Alpha::Add),
            ("is_added", material.alpha == Alpha::Add),
            ("is_multisampled", sample_count > 1),
            ("has_normal_derivatives", false),
            ("is_foreground", side == Side::Foreground),
        ];
        pipeline.constants.extend(features.map(|(name, is_on)| (name, u32::from(is_on))));
        if !material.unlit {
            pipeline.constants.extend(switches.constants());
            pipeline.specialization.extend(switches.specialization());
        }
        pipeline
    }
}

impl Variants<DrawKind> for DecalKey {
    fn variants(&DrawKind { material, geometry, abilities }: &DrawKind) -> Vec<Self> {
        let switches = LightSwitches::default();
        let mut keys = Vec::new();
        for sample_count in sample_counts(abilities.features) {
            keys.extend(Side::all(sample_count).iter().map(|&side| Self {
                material,
                geometry,
                switches,
                sample_count,
                side,
            }));
        }
        keys
    }
}

pub fn draw(
    cx: &mut Context,
    pass: &mut wgpu::RenderPass<'_>,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    lights: &LightingGroup,
    GBuffer { surfaces, depths, .. }: &GBuffer,
) {
    if plan.draws.decals.is_empty() {
        return;
    }
    cx.binder.group(&ReceiverBindings { surfaces, depths }).bind(pass, RECEIVER_GROUP);
    let sample_count = plan.sample_count;
    for &side in Side::all(sample_count) {
        let key = |material, geometry| DecalKey { material, geometry, switches: lights.switches, sample_count, side };
        geometry.draw(cx, pass, Phase::Decals, &plan.camera, Some(&lights.group), key);
    }
}
