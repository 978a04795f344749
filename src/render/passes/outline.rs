//! Draws outlines: first a mask of the nodes that have one, and then its edges, grown outwards.

use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::targets;
use crate::render::gpu::{
    Attachment, Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader,
    Variants, bindings,
};
use crate::render::plan::{Fade, FramePlan, GeometryKey, MaterialKey, OutlinePlan, Phase};
use crate::render::resources::MapBindings;
use crate::scene::{MapKind, OutlineLayer, StyleRow, Topology};
use crate::shader_struct::shader_struct;

shader_struct! {
    /// The uniforms of `outline.wgsl`.
    struct Outlining {
        pixels_per_point: f32,
        /// The width of the widest outline, in pixels.
        reach: u32,
    }
}

bindings! {
    struct OutlineBindings for FRAGMENT {
        outlining: Uniform<Outlining>,
        styles: Storage<StyleRow>,
        mask: IntegerTexels,
        seeds: IntegerTexels,
    }
}

static MASK: Shader = Shader { path: "outline_mask", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT] };
static GROW: Shader = Shader { path: "outline", groups: &[OutlineBindings::LAYOUT] };

#[derive(PartialEq)]
pub struct MaskKey(MaterialKey, GeometryKey, OutlineLayer);

impl PipelineKey for MaskKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self(material, geometry, layer) = *self;
        // A solid material's maps cannot change its silhouette, so they are left out and such materials share
        // pipelines.
        let material =
            if material.is_solid() { material.without_maps() } else { material.with_maps_up_to(MapKind::Color) };
        let geometry = GeometryKey { fade: Fade::Off, ..geometry };
        let mut pipeline = mesh_pipeline(&MASK, material, geometry, &[targets::OUTLINE_MASK.format], |raster| {
            if layer == OutlineLayer::Seen {
                raster.depth = Some((DEPTH, DepthTest::Read));
            }
        });
        pipeline.constants.push(("is_blended", material.is_blended().into()));
        pipeline.general()
    }
}

/// The three full-screen steps, in their order.
pub enum GrowKey {
    Edges,
    Rows,
    Columns,
}

impl PipelineKey for GrowKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = match self {
            Self::Edges => RasterState::fullscreen("edges", targets::OUTLINE_EDGES.format),
            Self::Rows => RasterState::fullscreen("along_rows", targets::OUTLINE_ROWS.format),
            Self::Columns => RasterState { blended: true, ..RasterState::fullscreen("along_columns", HDR) },
        };
        PipelineDescriptor::render(&GROW, raster)
    }
}

impl Variants for GrowKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if setup.features.outlines { vec![Self::Edges, Self::Rows, Self::Columns] } else { Vec::new() }
    }
}

impl Variants<DrawKind> for MaskKey {
    fn variants(&DrawKind { material, geometry, abilities }: &DrawKind) -> Vec<Self> {
        if geometry.topology != Topology::Triangles || geometry.particles {
            return Vec::new();
        }
        let layers = OutlineLayer::BOTH.into_iter().filter(|&layer| abilities.features.has_outlines_in(layer));
        layers.map(|layer| Self(material, geometry, layer)).collect()
    }
}

/// Draws one layer of outlines over the display `layer`. `depth` is the scene's depth buffer, which hides parts of the
/// mask. Outlines with `through` get an empty one, so that their nodes hide only each other.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    outlines: &OutlinePlan,
    geometry: &Geometry<'_>,
    layer: Attachment<'_>,
    depth: Attachment<'_>,
) {
    let own_depth =
        (outlines.layer == OutlineLayer::Through).then(|| cx.scratch.target(&targets::MASK_DEPTH, plan.size));
    let depth = own_depth.as_ref().map_or(depth, |own| Attachment::cleared(own).discarded_if(true));
    let [mask, edges, rows] = &[&targets::OUTLINE_MASK, &targets::OUTLINE_EDGES, &targets::OUTLINE_ROWS]
        .map(|target| cx.scratch.target(target, plan.size));
    let mut pass = cx.commands.render_pass("outline mask", &[Attachment::cleared(mask)], Some(depth));
    let key = |material, geometry| MaskKey(material, geometry, outlines.layer);
    geometry.draw(cx, &mut pass, Phase::Outline, &outlines.view, None, key);
    drop(pass);

    let pixels_per_point = plan.pixels_per_point();
    let reach = (outlines.widest * pixels_per_point).ceil() as u32;
    let outlining = &cx.uploads.uniform(&Outlining { pixels_per_point, reach });
    let bindings = |seeds| OutlineBindings { outlining, styles: &geometry.scene.buffers.styles.buffer, mask, seeds };
    cx.fullscreen_pass(Attachment::cleared(edges), &GrowKey::Edges, &bindings(mask));
    cx.fullscreen_pass(Attachment::cleared(rows), &GrowKey::Rows, &bindings(edges));
    cx.fullscreen_pass(layer, &GrowKey::Columns, &bindings(rows));
}
