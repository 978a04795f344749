//! Draws all lines and trails together, as one list of segments.

use std::ops::Range;

use wgpu::RenderPass;

use super::geometry::Geometry;
use super::targets;
use crate::playback::PathPoint;
use crate::render::constants::VERTICES_PER_SEGMENT;
use crate::render::gpu::{
    Attachment, Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader,
    Variants, bindings,
};
use crate::render::plan::{FramePlan, View};
use crate::render::resources::{Stroke, Strokes, Transform};
use crate::scene::Instant;
use crate::shader_struct::shader_struct;

shader_struct! {
    /// The uniforms of `strokes.wgsl`.
    struct Stroking {
        pixels_per_point: f32,
        stroke_count: u32,
        _padding_0: [u32; 2],
        now: Instant,
        _padding_1: [u32; 2],
    }
}

bindings! {
    struct StrokeBindings for VERTEX_FRAGMENT {
        view: Uniform<View>,
        stroking: Uniform<Stroking>,
        strokes: Storage<Stroke>,
        transforms: Storage<Transform>,
        path_points: Storage<PathPoint>,
        store: Storage,
        owners: IntegerTexels,
    }
}

static SHADER: Shader = Shader { path: "strokes", groups: &[StrokeBindings::LAYOUT] };

pub enum StrokeKey {
    /// Finds the segment that owns each pixel of the strokes that are drawn as unions.
    Owners,
    /// Writes the depth of lines, so that they hide each other in any order.
    Depth,
    Color {
        has_unions: bool,
    },
}

impl PipelineKey for StrokeKey {
    fn describe(&self) -> PipelineDescriptor {
        let (fragment, test, targets) = match self {
            Self::Owners => ("bid", DepthTest::Write, vec![targets::STROKE_OWNERS.format]),
            Self::Depth => ("solid_depth", DepthTest::Write, vec![]),
            Self::Color { .. } => ("main", DepthTest::Read, vec![HDR]),
        };
        let blended = matches!(self, Self::Color { .. });
        let raster = RasterState::fullscreen(fragment, HDR);
        let raster = RasterState { vertex: "corner", depth: Some((DEPTH, test)), targets, blended, ..raster };
        let constants = vec![("has_unions", matches!(self, Self::Color { has_unions: true }).into())];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, raster) }
    }
}

impl Variants for StrokeKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        let all = [Self::Owners, Self::Depth, Self::Color { has_unions: false }, Self::Color { has_unions: true }];
        if setup.features.strokes { all.into() } else { Vec::new() }
    }
}

/// Draws the strokes over the display `layer`. Lines write depth. Trails do not, because they can fade and so must not
/// hide what is behind them.
pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    geometry: &Geometry<'_>,
    layer: Attachment<'_>,
    depth: Attachment<'_>,
) {
    let buffers = geometry.scene.buffers;
    let now = plan.moment.time.into();
    let stroking = Stroking {
        now,
        pixels_per_point: plan.pixels_per_point(),
        stroke_count: buffers.strokes.count,
        ..Stroking::default()
    };
    let view = &cx.uploads.uniform(&plan.camera.view);
    let stroking = &cx.uploads.uniform(&stroking);
    let draw = |cx: &mut Context,
                mut pass: RenderPass<'_>,
                key: StrokeKey,
                owners: &wgpu::TextureView,
                segments: Range<u32>| {
        let group = cx.binder.group(&StrokeBindings {
            view,
            stroking,
            strokes: &buffers.strokes.rows.buffer,
            transforms: &geometry.poses.transforms,
            path_points: &buffers.path_points.buffer,
            store: geometry.scene.assets.shapes.store.buffer(),
            owners,
        });
        if cx.set_pipeline(&mut pass, &key, &[&group]) {
            pass.draw(VERTICES_PER_SEGMENT * segments.start..VERTICES_PER_SEGMENT * segments.end, 0..1);
            cx.commands.counts.draw_calls += 1;
        }
    };

    let &Strokes { line_segments, segments, ref union_segments, .. } = &buffers.strokes;
    let has_unions = !union_segments.is_empty();
    let no_owners = cx.defaults.integers.clone();
    let owners = if has_unions { cx.scratch.target(&targets::STROKE_OWNERS, plan.size) } else { no_owners.clone() };
    if has_unions {
        let ranks = cx.scratch.target(&targets::MASK_DEPTH, plan.size);
        let ranks = Attachment::cleared(&ranks).discarded_if(true);
        let pass = cx.commands.render_pass("stroke owners", &[Attachment::cleared(&owners)], Some(ranks));
        draw(cx, pass, StrokeKey::Owners, &no_owners, union_segments.clone());
    }
    if line_segments > 0 {
        let pass = cx.commands.render_pass("strokes", &[], Some(depth));
        draw(cx, pass, StrokeKey::Depth, &no_owners, 0..line_segments);
    }
    if segments > 0 {
        let pass = cx.commands.render_pass("strokes", &[layer], Some(depth));
        draw(cx, pass, StrokeKey::Color { has_unions }, &owners, 0..segments);
    }
}
