//! The first pass of occlusion culling, which draws the instances that are large on screen and builds a depth pyramid.
//!
//! The occluders depend on the moment alone, and not on the last frame. They are drawn again with everything else, so
//! ties in depth resolve as they would without occlusion culling.

use glam::Vec2;

use super::cull::{Culler, Keeps};
use super::deferred;
use super::geometry::Geometry;
use super::resolve::Poses;
use crate::render::constants::{MULTISAMPLES, PYRAMID_BLOCK, PYRAMID_TILE, WORKGROUP};
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Variants, bindings,
};
use crate::render::plan::{CulledView, FramePlan, Phase};
use crate::render::resources::Scene;

bindings! {
    struct PyramidBindings for COMPUTE {
        depths: IntegerTexels,
        pyramid: WritableStorage,
    }
}

static SHADER: Shader = Shader { path: "resolve/depth_pyramid", groups: &[PyramidBindings::LAYOUT] };

/// The standard positions of a pixel's samples, in pixels to the right of its centre and above it.
const SAMPLE_OFFSETS: [Vec2; MULTISAMPLES as usize] =
    [Vec2::new(-0.125, 0.375), Vec2::new(0.375, 0.125), Vec2::new(-0.375, -0.125), Vec2::new(0.125, -0.375)];

static DEPTH_PYRAMID: ScratchBuffer<u32> = ScratchBuffer::storage("depth pyramid");

pub struct PyramidKey;

impl PipelineKey for PyramidKey {
    fn describe(&self) -> PipelineDescriptor {
        PipelineDescriptor::compute(&SHADER)
    }
}

impl Variants for PyramidKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self]
    }
}

/// Returns what the main cull pass should keep in the camera's view.
pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, poses: &Poses, culler: &Culler<'_>) -> Keeps {
    if !plan.has_occlusion_culling {
        return Keeps::All;
    }
    let occluders = culler.cull(cx, &Keeps::Occluders);
    let geometry = Geometry::new(cx, plan, scene, poses.clone(), occluders, None);

    let tiles = plan.size.to_array().map(|side| side.div_ceil(PYRAMID_TILE) as usize);
    let levels = tiles[0].max(tiles[1]).ilog2() as usize + 1;
    let pyramid = cx.scratch.buffer(&DEPTH_PYRAMID, levels * tiles[0] * tiles[1]);
    cx.commands.encoder().clear_buffer(&pyramid, 0, None);
    let [across, down] = tiles.map(|count| count.div_ceil(PYRAMID_BLOCK as usize));
    // A sample can see through a gap that its pixel's centre does not, so the occluders are drawn for each sample.
    let offsets = if plan.is_multisampled() { &SAMPLE_OFFSETS[..] } else { &[Vec2::ZERO] };
    for &offset in offsets {
        let view = CulledView { view: plan.camera.view.shifted(offset), ..plan.camera };
        let depths = &deferred::draw_gbuffer(cx, plan, &geometry, Phase::Occluders, &view).depths;
        cx.dispatch(&PyramidKey, &PyramidBindings { depths, pyramid: &pyramid }, [across * WORKGROUP as usize, down]);
    }
    Keeps::Unoccluded(pyramid)
}
