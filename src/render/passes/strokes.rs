//! Draws all lines and trails together, as one list of segments.

use super::geometry::Geometry;
use crate::playback::PathPoint;
use crate::render::constants::VERTICES_PER_SEGMENT;
use crate::render::gpu::{
    Attachment, Bindings, Context, DEPTH, DepthTest, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader,
    Variants, bindings,
};
use crate::render::plan::{FramePlan, View};
use crate::render::resources::{Stroke, Transform};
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
    struct StrokeBindings for VERTEX {
        view: Uniform<View>,
        stroking: Uniform<Stroking>,
        strokes: Storage<Stroke>,
        transforms: Storage<Transform>,
        path_points: Storage<PathPoint>,
        store: Storage,
    }
}

static SHADER: Shader = Shader { path: "strokes", groups: &[StrokeBindings::LAYOUT] };

pub enum StrokeKey {
    /// Writes the depth of lines, so that they hide each other in any order.
    Depth,
    Color,
}

impl PipelineKey for StrokeKey {
    fn describe(&self) -> PipelineDescriptor {
        let (fragment, test, targets) = match self {
            Self::Depth => ("solid_depth", DepthTest::Write, vec![]),
            Self::Color => ("main", DepthTest::Read, vec![HDR]),
        };
        let raster = RasterState::fullscreen(fragment, HDR);
        let raster = RasterState { vertex: "corner", depth: Some((DEPTH, test)), targets, blended: true, ..raster };
        PipelineDescriptor::render(&SHADER, raster)
    }
}

impl Variants for StrokeKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if setup.features.strokes { vec![Self::Depth, Self::Color] } else { Vec::new() }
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
    let group = cx.binder.group(&StrokeBindings {
        view: &cx.uploads.uniform(&plan.camera.view),
        stroking: &cx.uploads.uniform(&stroking),
        strokes: &buffers.strokes.rows.buffer,
        transforms: &geometry.poses.transforms,
        path_points: &buffers.path_points.buffer,
        store: geometry.scene.assets.shapes.store.buffer(),
    });
    let passes = [
        (StrokeKey::Depth, &[][..], buffers.strokes.line_segments),
        (StrokeKey::Color, &[layer], buffers.strokes.segments),
    ];
    for (key, targets, segments) in passes.into_iter().filter(|&(.., segments)| segments > 0) {
        let mut pass = cx.commands.render_pass("strokes", targets, Some(depth));
        if cx.set_pipeline(&mut pass, &key, &[&group]) {
            pass.draw(0..VERTICES_PER_SEGMENT * segments, 0..1);
            cx.commands.counts.draw_calls += 1;
        }
    }
}
