//! Draws outlines: first a mask of the nodes that have one, and then its edges, grown outwards.
//!
//! The mask holds whole numbers, so it cannot be multisampled. A multisampled picture therefore also draws the nodes'
//! coverage, which says what the scene hides of them and where in its pixel each edge lies.

use super::draw_kind::DrawKind;
use super::geometry::{Geometry, GeometryBindings, mesh_pipeline};
use super::targets;
use crate::render::constants::{MULTISAMPLES, OUTLINE_TILES, VERTICES_PER_QUAD};
use crate::render::gpu::{
    Attachment, Bindings, Blend, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup,
    Shader, Variants, bindings, sample_counts,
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
        has_coverage: u32,
        /// The address in `visibility` of the tiles that the cull pass has marked.
        outline_tiles: u32,
    }
}

bindings! {
    struct OutlineBindings for VERTEX_FRAGMENT {
        outlining: Uniform<Outlining>,
        styles: Storage<StyleRow>,
        visibility: Storage,
        mask: IntegerTexels,
        seeds: IntegerTexels,
        coverage: Texels,
    }
}

static MASK: Shader = Shader { path: "outline_mask", groups: &[GeometryBindings::LAYOUT, MapBindings::LAYOUT] };
static GROW: Shader = Shader { path: "outline", groups: &[OutlineBindings::LAYOUT] };

#[derive(PartialEq)]
pub struct MaskKey(MaterialKey, GeometryKey, MaskPass);

#[derive(Clone, Copy, PartialEq)]
struct MaskPass {
    /// Whether the pass draws the multisampled coverage in place of the mask.
    is_coverage: bool,
    /// Whether the scene's depth hides the nodes. Otherwise they hide only each other.
    tests_scene: bool,
}

impl MaskPass {
    fn mask(layer: OutlineLayer, sample_count: u32) -> Self {
        Self { is_coverage: false, tests_scene: layer == OutlineLayer::Seen && sample_count == 1 }
    }

    fn coverage(layer: OutlineLayer) -> Self {
        Self { is_coverage: true, tests_scene: layer == OutlineLayer::Seen }
    }
}

impl PipelineKey for MaskKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self(material, geometry, MaskPass { is_coverage, tests_scene }) = *self;
        // A solid material's maps cannot change its silhouette, so they are left out and such materials share
        // pipelines.
        let material =
            if material.is_solid() { material.without_maps() } else { material.with_maps_up_to(MapKind::Color) };
        let geometry = GeometryKey { fade: Fade::Off, ..geometry };
        let target = if is_coverage { targets::COVERAGE_SAMPLES } else { targets::OUTLINE_MASK };
        let mut pipeline = mesh_pipeline(&MASK, material, geometry, &[target.format], |raster| {
            if is_coverage {
                raster.fragment = Some("covered");
                raster.sample_count = MULTISAMPLES;
                raster.depth = None;
            }
            if tests_scene {
                raster.depth = Some((DEPTH, DepthTest::Read));
            }
        });
        pipeline.constants.push(("is_blended", material.is_blended().into()));
        pipeline.general()
    }
}

/// The three steps that grow a mask, in their order.
pub enum GrowKey {
    Edges,
    Rows,
    /// This step draws into the display layer, which has this many samples a pixel.
    Columns {
        sample_count: u32,
    },
}

impl PipelineKey for GrowKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster = match *self {
            Self::Edges => RasterState::fullscreen("edges", targets::OUTLINE_EDGES.format),
            Self::Rows => RasterState::fullscreen("along_rows", targets::OUTLINE_ROWS.format),
            Self::Columns { sample_count } => {
                RasterState { sample_count, blend: Blend::Over, ..RasterState::fullscreen("along_columns", HDR) }
            }
        };
        PipelineDescriptor::render(&GROW, RasterState { vertex: "tile_row_corner", ..raster })
    }
}

impl Variants for GrowKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if !OutlineLayer::BOTH.into_iter().any(|layer| setup.features.has_outlines_in(layer)) {
            return Vec::new();
        }
        let columns = sample_counts(setup.features).map(|sample_count| Self::Columns { sample_count });
        [Self::Edges, Self::Rows].into_iter().chain(columns).collect()
    }
}

impl Variants<DrawKind> for MaskKey {
    fn variants(&DrawKind { material, geometry, abilities }: &DrawKind) -> Vec<Self> {
        if geometry.topology != Topology::Triangles || geometry.particles {
            return Vec::new();
        }
        let layers = OutlineLayer::BOTH.into_iter().filter(|&layer| abilities.features.has_outlines_in(layer));
        let mut passes = Vec::new();
        for layer in layers {
            passes.extend(sample_counts(abilities.features).map(|count| MaskPass::mask(layer, count)));
            passes.extend(abilities.features.multisampling.then_some(MaskPass::coverage(layer)));
        }
        passes.into_iter().map(|pass| Self(material, geometry, pass)).collect()
    }
}

pub struct Targets {
    mask: wgpu::TextureView,
    edges: wgpu::TextureView,
    rows: wgpu::TextureView,
    /// The samples of the coverage and their mean, if the picture is multisampled.
    coverage: Option<[wgpu::TextureView; 2]>,
}

impl Targets {
    pub fn new(cx: &mut Context, plan: &FramePlan) -> Self {
        let mut target = |handle| cx.scratch.target(handle, plan.size);
        Self {
            mask: target(targets::OUTLINE_MASK),
            edges: target(targets::OUTLINE_EDGES),
            rows: target(targets::OUTLINE_ROWS),
            coverage: plan.is_multisampled().then(|| [targets::COVERAGE_SAMPLES, targets::COVERAGE].map(target)),
        }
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
    let draw = |cx: &mut Context, mask_pass, target: Attachment<'_>, depth: Option<Attachment<'_>>| {
        let mut pass = cx.commands.render_pass("outline mask", &[target], depth);
        let key = |material, geometry| MaskKey(material, geometry, mask_pass);
        geometry.draw(cx, &mut pass, Phase::Outline, &outlines.view, None, key);
    };
    let Targets { mask, edges, rows, coverage } = &Targets::new(cx, plan);
    let mask_pass = MaskPass::mask(outlines.layer, plan.sample_count);
    let own_depth = (!mask_pass.tests_scene).then(|| cx.scratch.target(targets::spare_depth(plan), plan.size));
    let mask_depth = own_depth.as_ref().map_or(depth, |own| Attachment::cleared(own).discarded_if(true));
    draw(cx, mask_pass, Attachment::cleared(mask), Some(mask_depth));

    if let Some([samples, mean]) = coverage {
        let coverage_pass = MaskPass::coverage(outlines.layer);
        let target = Attachment::cleared(samples).resolved_to(mean).discarded_if(true);
        draw(cx, coverage_pass, target, coverage_pass.tests_scene.then_some(depth));
    }

    let (visibility, outline_tiles) = &geometry.visible.outline_tiles;
    let outlining = &cx.uploads.uniform(&Outlining {
        pixels_per_point: plan.pixels_per_point(),
        reach: plan.reach_of(outlines),
        has_coverage: coverage.is_some().into(),
        outline_tiles: *outline_tiles,
    });
    let styles = &geometry.scene.buffers.styles.buffer;
    let coverage = &coverage.as_ref().map_or(&cx.defaults.texture, |[_, mean]| mean).clone();
    let steps = [
        (GrowKey::Edges, mask, Attachment::cleared(edges)),
        (GrowKey::Rows, edges, Attachment::cleared(rows)),
        (GrowKey::Columns { sample_count: plan.sample_count }, rows, layer),
    ];
    for (key, seeds, target) in steps {
        let group = cx.binder.group(&OutlineBindings { outlining, styles, visibility, mask, seeds, coverage });
        let mut pass = cx.commands.render_pass("outline", &[target], None);
        if cx.set_pipeline(&mut pass, &key, &[&group]) {
            pass.draw(0..VERTICES_PER_QUAD * OUTLINE_TILES, 0..1);
            cx.commands.counts.draw_calls += 1;
        }
    }
}
