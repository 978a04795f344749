//! Places the point and spot lights, and notes which of them reach each cluster of each camera.

use glam::Vec3;
use wgpu::BufferUsages;

use super::cull::CulledView;
use super::resolve::Poses;
use crate::render::kit::{Bind, Recorder, padded, shader_struct};
use crate::render::shadow_plan::{Caster, LAMP_TILES, ShadowPlan};
use crate::render::{Context, shaders};

pub const CLUSTER_COUNT: u32 = 16 * 9 * 24;
/// Where a light with no range is taken to end: on white it would show as two steps above black.
pub const FAINTEST_LUX: f32 = 0.002;

shader_struct! {
    struct Placing {
        blend: f32,
        exposure: f32,
        lamp_count: u32,
        caster_count: u32,
        faintest: f32,
        _padding: [u32; 3],
        casters: [Caster; LAMP_TILES],
    }

    struct PlacedLamp {
        position: Vec3,
        range: f32,
        intensity: Vec3,
        cone_scale: f32,
        direction: Vec3,
        cone_offset: f32,
        first_tile: u32,
        tile_count: u32,
        _padding: [u32; 2],
    }
}

#[derive(Clone)]
pub struct PlacedLamps {
    pub lamps: wgpu::Buffer,
    /// For each cluster, a bit for each lamp.
    pub clusters: wgpu::Buffer,
    pub words: u32,
}

pub fn assign<'a>(
    recorder: &mut Recorder<'_>,
    context: &Context<'_>,
    poses: &Poses,
    shadows: &ShadowPlan,
    cameras: impl Iterator<Item = &'a CulledView> + Clone,
) -> PlacedLamps {
    let (sources, count) = (&context.copy.lamps.sources, context.copy.lamps.count);
    let words = count.div_ceil(32);
    let lamps = recorder.scratch::<PlacedLamp>("lamps", count, BufferUsages::STORAGE);
    let clusters = recorder.scratch::<[u32; CLUSTER_COUNT as usize]>(
        "clusters",
        cameras.clone().count() * words,
        BufferUsages::STORAGE,
    );
    if count > 0 {
        let placing = recorder.uniform(&Placing {
            blend: context.moment.blend,
            exposure: context.exposure,
            lamp_count: count as u32,
            caster_count: shadows.casters.len() as u32,
            faintest: FAINTEST_LUX,
            _padding: [0; 3],
            casters: padded(shadows.casters.iter().copied()),
        });
        let binds =
            [Bind::Value(placing), Bind::Read(&sources.buffer), Bind::Read(&poses.placements), Bind::Write(&lamps)];
        recorder.compute(&shaders::LAMPS, Vec::new(), &binds, [count, 1]);

        let lamp_count = Bind::Value(recorder.uniform(&(count as u32)));
        for camera in cameras {
            let binds =
                [Bind::Value(recorder.uniform(&camera.view)), lamp_count, Bind::Read(&lamps), Bind::Write(&clusters)];
            recorder.compute(&shaders::CLUSTERS, Vec::new(), &binds, [CLUSTER_COUNT as usize, words]);
        }
    }
    PlacedLamps { lamps, clusters, words: words as u32 }
}
