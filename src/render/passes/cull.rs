//! Finds what each view sees, and writes the instance lists and indirect draws for it.

use glam::Vec3;
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

use super::resolve::Poses;
use crate::render::constants::{MOST_VIEWS, RECEIVER_SIDES, WORDS_PER_RUN};
use crate::render::gpu::{Bindings, Context, PipelineDescriptor, PipelineKey, Shader, Uniform, bindings};
use crate::render::plan::FramePlan;
use crate::render::resources::Scene;
use crate::render::shader_struct::shader_struct;

shader_struct! {
    struct Culling {
        place_count: u32,
        batch_count: u32,
        marks_per_list: u32,
        lists_per_camera: u32,
        first_light_list: u32,
    }

    struct CullPass {
        sun_right: Vec3,
        first_view: u32,
        sun_up: Vec3,
        end_view: u32,
        toward_sun: Vec3,
        first_side: u32,
    }
}

bindings! {
    struct MarkBindings for COMPUTE {
        culling: Uniform,
        views: Uniform,
        own: Uniform,
        batches: Storage,
        items: Storage,
        transforms: Storage,
        nodes: Storage,
        bones: Storage,
        weights: Storage,
        store: Storage,
        marks: WritableStorage,
    }

    struct CompactBindings for COMPUTE {
        culling: Uniform,
        batches: Storage,
        items: Storage,
        marks: Storage,
        slots: WritableStorage,
        materials: WritableStorage,
        draws: WritableStorage,
    }
}

static MARK: Shader = Shader { path: "resolve/cull", groups: &[MarkBindings::LAYOUT] };
static COMPACT: Shader = Shader { path: "resolve/compact", groups: &[CompactBindings::LAYOUT] };

/// What a pass has to do with the box about the things that can receive a shadow.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Receivers {
    Ignores,
    Notes,
    Reads,
}

enum CullKey {
    Mark { receivers: Receivers, has_deformers: bool },
    Compact,
}

impl PipelineKey for CullKey {
    fn describe(&self) -> PipelineDescriptor {
        let Self::Mark { receivers, has_deformers } = *self else { return PipelineDescriptor::compute(&COMPACT) };
        let (notes, reads) = (receivers == Receivers::Notes, receivers == Receivers::Reads);
        PipelineDescriptor {
            constants: vec![("notes_receivers", notes.into()), ("reads_receivers", reads.into())],
            specialization: vec![("has_deformers", has_deformers.into())],
            ..PipelineDescriptor::compute(&MARK)
        }
    }
}

pub fn pipelines() -> Vec<PipelineDescriptor> {
    let marks = [Receivers::Ignores, Receivers::Notes, Receivers::Reads];
    let marks = marks.map(|receivers| CullKey::Mark { receivers, has_deformers: true });
    marks.iter().chain([&CullKey::Compact]).map(CullKey::describe).collect()
}

/// For each list, an instance for each place and a draw for each batch.
pub struct Instances {
    pub slots: wgpu::Buffer,
    pub materials: wgpu::Buffer,
    pub draws: wgpu::Buffer,
}

pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, poses: &Poses) -> Instances {
    let (places, batches, lists) = (scene.batches.place_count, scene.batches.list.len(), plan.culling.lists as usize);
    let words = places / u32::BITS as usize;
    let marks_per_list = words + words.div_ceil(WORDS_PER_RUN);
    let culling = &cx.uploads.uniform(&Culling {
        place_count: places as u32,
        batch_count: batches as u32,
        marks_per_list: marks_per_list as u32,
        lists_per_camera: plan.culling.lists_per_camera,
        first_light_list: plan.culling.cameras as u32 * plan.culling.lists_per_camera,
    });
    let marks = &mark(cx, plan, scene, poses, culling, lists * marks_per_list);

    let as_instances = BufferUsages::STORAGE | BufferUsages::VERTEX;
    let [slots, materials] =
        ["culled slots", "culled materials"].map(|label| cx.scratch.buffer::<u32>(label, lists * places, as_instances));
    let as_draws = BufferUsages::STORAGE | BufferUsages::INDIRECT;
    let draws = cx.scratch.buffer::<DrawIndexedIndirectArgs>("draws", lists * batches, as_draws);
    let bindings = CompactBindings {
        culling,
        batches: scene.tables.batches.rows.buffer(),
        items: &scene.tables.batches.items.buffer,
        marks,
        slots: &slots,
        materials: &materials,
        draws: &draws,
    };
    cx.dispatch(&CullKey::Compact, &bindings, [words.max(batches), lists]);
    Instances { slots, materials, draws }
}

/// Gives `words` of marks, with the receivers' box after them.
fn mark(
    cx: &mut Context,
    plan: &FramePlan,
    scene: Scene<'_>,
    poses: &Poses,
    culling: &Uniform,
    words: usize,
) -> wgpu::Buffer {
    let (tables, count, cameras) = (scene.tables, plan.culling.views.len(), plan.culling.cameras);
    let views = &cx.uploads.uniform_array(&plan.culling.views, MOST_VIEWS);
    let marks = cx.scratch.buffer::<u32>("marks", words + RECEIVER_SIDES, BufferUsages::STORAGE);
    cx.commands.encoder.clear_buffer(&marks, 0, None);

    // Lights wait for a pass of their own only if a sun is to read what the cameras note.
    let passes = match plan.culling.sun {
        Some(_) => vec![(0..cameras, Receivers::Notes), (cameras..count, Receivers::Reads)],
        None => vec![(0..count, Receivers::Ignores)],
    };
    let (sun, has_deformers) =
        (plan.culling.sun.unwrap_or_default(), tables.rigs.bones.len() + tables.rigs.weights.len() > 0);
    for (range, receivers) in passes {
        let bindings = MarkBindings {
            culling,
            views,
            own: &cx.uploads.uniform(&CullPass {
                sun_right: sun.x_axis,
                first_view: range.start as u32,
                sun_up: sun.y_axis,
                end_view: range.end as u32,
                toward_sun: sun.z_axis,
                first_side: words as u32,
            }),
            batches: tables.batches.rows.buffer(),
            items: &tables.batches.items.buffer,
            transforms: &poses.transforms,
            nodes: tables.nodes.buffer(),
            bones: &poses.bones,
            weights: &poses.weights,
            store: &scene.assets.store.table.buffer,
            marks: &marks,
        };
        cx.dispatch(&CullKey::Mark { receivers, has_deformers }, &bindings, [scene.batches.place_count, 1]);
    }
    marks
}
