//! The first pass of occlusion culling, which draws the instances that are large on screen and builds a depth pyramid.
//!
//! The occluders depend on the moment alone, and not on the last frame. They are drawn again with everything else, so
//! ties in depth resolve as they would without occlusion culling.

use super::cull::{self, Keeps};
use super::deferred;
use super::geometry::Geometry;
use super::resolve::Poses;
use crate::render::constants::PYRAMID_TILE;
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Variants, bindings,
};
use crate::render::plan::FramePlan;
use crate::render::resources::Scene;

bindings! {
    struct PyramidBindings for COMPUTE {
        depths: IntegerTexels,
        pyramid: WritableStorage,
    }
}

static SHADER: Shader = Shader { path: "resolve/depth_pyramid", groups: &[PyramidBindings::LAYOUT] };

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
pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, poses: &Poses) -> Keeps {
    if !plan.has_occlusion_culling || !plan.has_gbuffer {
        return Keeps::All;
    }
    let occluders = cull::encode(cx, plan, scene, poses, &Keeps::Occluders);
    let geometry = Geometry::new(cx, plan, scene, poses.clone(), occluders, None);
    let depths = &deferred::draw_gbuffer(cx, plan, &geometry).depths;

    let tiles = plan.size.to_array().map(|side| side.div_ceil(PYRAMID_TILE) as usize);
    let levels = tiles[0].max(tiles[1]).ilog2() as usize + 1;
    let pyramid = cx.scratch.buffer(&DEPTH_PYRAMID, levels * tiles[0] * tiles[1]);
    cx.commands.encoder.clear_buffer(&pyramid, 0, None);
    cx.dispatch(&PyramidKey, &PyramidBindings { depths, pyramid: &pyramid }, tiles);
    Keeps::Unoccluded(pyramid)
}
