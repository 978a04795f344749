//! Poses the point and spot lights, and finds which of them reach each cluster of each camera.

use std::mem::offset_of;

use glam::Vec3;

use super::resolve::Poses;
use crate::render::constants::{CLUSTER_COUNT, LAMP_FACES};
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Variants, bindings,
};
use crate::render::plan::{FramePlan, LampShadow, View};
use crate::render::resources::{LampSource, Scene, Transform};
use crate::render::sample::Sample;
use crate::shader_struct::{padded, shader_struct};

shader_struct! {
    /// The uniforms of `resolve/lamps.wgsl`.
    struct Placing {
        /// The fraction of the way from the last tick to the next.
        blend: f32,
        exposure: f32,
        lamp_count: u32,
        /// The number of `casters` that are in use.
        caster_count: u32,
        /// The point within a lamp from which this sample's light comes, in diameters from its centre.
        offset: Vec3,
        _padding: u32,
        /// The shadow of each lamp that has one.
        casters: [LampShadow; LAMP_FACES],
    }

    /// A point or spot light in world space, at the displayed moment.
    pub struct PlacedLamp {
        position: Vec3,
        /// The distance in metres at which the light ends. It is zero for a lamp that is hidden or dark.
        range: f32,
        /// The intensity in candela, times the exposure.
        intensity: Vec3,
        /// The spot's falloff is `cosine * cone_scale + cone_offset`, as in KHR_lights_punctual.
        cone_scale: f32,
        direction: Vec3,
        cone_offset: f32,
        /// The index of the lamp's first shadow tile, or `NONE` if it has no shadow.
        first_tile: u32,
        face_count: u32,
        /// The share of the light that a shadow in the first `face_count` tiles takes away.
        weight: f32,
        /// The same for the next `face_count` tiles, which are smaller. If it is zero, the lamp has no such tiles.
        coarse_weight: f32,
    }
}

bindings! {
    struct LampBindings for COMPUTE {
        placing: Uniform<Placing>,
        sources: Storage<LampSource>,
        transforms: Storage<Transform>,
        lamps: WritableStorage<PlacedLamp>,
    }

    struct ClusterBindings for COMPUTE {
        view: Uniform<View>,
        lamp_count: Uniform,
        lamps: Storage<PlacedLamp>,
        clusters: WritableStorage,
    }
}

static LAMPS: Shader = Shader { path: "resolve/lamps", groups: &[LampBindings::LAYOUT] };
static CLUSTERS: Shader = Shader { path: "resolve/clusters", groups: &[ClusterBindings::LAYOUT] };

static PLACED_LAMPS: ScratchBuffer<PlacedLamp> = ScratchBuffer::storage("lamps");
static CLUSTER_MASKS: ScratchBuffer<u32> = ScratchBuffer::storage("clusters");

pub enum LampKey {
    Place,
    Assign,
}

impl PipelineKey for LampKey {
    fn describe(&self) -> PipelineDescriptor {
        PipelineDescriptor::compute(match self {
            Self::Place => &LAMPS,
            Self::Assign => &CLUSTERS,
        })
    }
}

impl Variants for LampKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self::Place, Self::Assign]
    }
}

/// The lamps of one vantage, as the lit passes read them.
pub struct PlacedLamps {
    pub lamps: wgpu::Buffer,
    /// The bit mask of each cluster, with one bit for each lamp.
    pub clusters: wgpu::Buffer,
    /// The number of words in a cluster's mask, which is zero if there are no lamps.
    pub words: u32,
}

pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, poses: &Poses) -> PlacedLamps {
    let sources = &scene.buffers.lamps.sources.buffer;
    let count = scene.buffers.lamps.count;
    let words = count.div_ceil(u32::BITS as usize);
    let lamps = cx.scratch.buffer(&PLACED_LAMPS, count);
    let clusters = cx.scratch.buffer(&CLUSTER_MASKS, plan.culling.cameras * CLUSTER_COUNT as usize * words);
    if count > 0 {
        let casters = &plan.shadows.lamps.shadows[..];
        let placing = Placing {
            blend: plan.moment.blend,
            exposure: plan.exposure,
            lamp_count: count as u32,
            caster_count: casters.len() as u32,
            offset: plan.sample.map_or(Vec3::ZERO, Sample::in_light),
            _padding: 0,
            casters: padded(casters.iter().copied()),
        };
        let placing = &cx.uploads.uniform_prefix(&placing, offset_of!(Placing, casters) + size_of_val(casters));
        cx.dispatch(
            &LampKey::Place,
            &LampBindings { placing, sources, transforms: &poses.transforms, lamps: &lamps },
            [count, 1],
        );

        let lamp_count = &cx.uploads.uniform(&(count as u32));
        let cameras = std::iter::once(&plan.camera).chain(plan.reflection.iter().filter(|_| plan.reflects_lamps()));
        for camera in cameras.chain(plan.bounce().into_iter().flat_map(|bounce| &bounce.views)) {
            let view = &cx.uploads.uniform(&camera.view);
            let bindings = ClusterBindings { view, lamp_count, lamps: &lamps, clusters: &clusters };
            cx.dispatch(&LampKey::Assign, &bindings, [CLUSTER_COUNT as usize, words]);
        }
    }
    PlacedLamps { lamps, clusters, words: words as u32 }
}
