//! Draws all lines and trails together, as one list of segments.

use std::ops::Range;

use wgpu::RenderPass;

use super::geometry::Geometry;
use super::targets;
use crate::playback::PathPoint;
use crate::render::constants::VERTICES_PER_QUAD;
use crate::render::gpu::{
    Attachment, Bindings, Blend, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup,
    Shader, Variants, bindings, sample_counts,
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
        /// The pixels by which a segment's rectangle passes its edges, to hold every sample of a pixel that it shades.
        margin: f32,
        _padding_0: u32,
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

/// A step, and the number of samples in a pixel of its targets.
pub struct StrokeKey(Step, u32);

#[derive(Clone, Copy)]
enum Step {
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
        let Self(step, sample_count) = *self;
        let (fragment, test, targets) = match step {
            Step::Owners => ("bid", DepthTest::Write, vec![targets::STROKE_OWNERS.format]),
            Step::Depth => ("solid_depth", DepthTest::Write, vec![]),
            Step::Color { .. } => ("main", DepthTest::Read, vec![HDR]),
        };
        let blend = if matches!(step, Step::Color { .. }) { Blend::Over } else { Blend::Replace };
        let raster = RasterState::fullscreen(fragment, HDR);
        let raster =
            RasterState { vertex: "corner", depth: Some((DEPTH, test)), targets, blend, sample_count, ..raster };
        let constants = vec![("has_unions", matches!(step, Step::Color { has_unions: true }).into())];
        PipelineDescriptor { constants, ..PipelineDescriptor::render(&SHADER, raster) }
    }
}

impl Variants for StrokeKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if !setup.features.strokes {
            return Vec::new();
        }
        let steps = [Step::Depth, Step::Color { has_unions: false }, Step::Color { has_unions: true }];
        let in_scene = sample_counts(setup.features).flat_map(|count| steps.map(|step| Self(step, count)));
        in_scene.chain([Self(Step::Owners, 1)]).collect()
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
        margin: if plan.layer_sample_count > 1 { 1.0 } else { 0.5 },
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
            pass.draw(VERTICES_PER_QUAD * segments.start..VERTICES_PER_QUAD * segments.end, 0..1);
            cx.commands.counts.draw_calls += 1;
        }
    };

    let &Strokes { ref solid_segments, segments, ref union_segments, .. } = &buffers.strokes;
    let has_unions = !union_segments.is_empty();
    let no_owners = cx.defaults.integers.clone();
    let owners = if has_unions { cx.scratch.target(targets::STROKE_OWNERS, plan.size) } else { no_owners.clone() };
    if has_unions {
        let ranks = cx.scratch.target(targets::spare_depth(plan), plan.size);
        let ranks = Attachment::cleared(&ranks).discarded_if(true);
        let pass = cx.commands.render_pass("stroke owners", &[Attachment::cleared(&owners)], Some(ranks));
        draw(cx, pass, StrokeKey(Step::Owners, 1), &no_owners, union_segments.clone());
    }
    if !solid_segments.is_empty() {
        let pass = cx.commands.render_pass("solid lines", &[], Some(depth));
        draw(cx, pass, StrokeKey(Step::Depth, plan.layer_sample_count), &no_owners, solid_segments.clone());
    }
    // This pass is begun even with no segments, because its end resolves a multisampled layer.
    let pass = cx.commands.render_pass("strokes", &[layer], Some(depth));
    if segments > 0 {
        draw(cx, pass, StrokeKey(Step::Color { has_unions }, plan.layer_sample_count), &owners, 0..segments);
    }
}
