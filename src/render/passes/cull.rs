//! Finds what each view sees, and writes the instance lists and indirect draws for it.

use glam::{UVec2, Vec3};
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

use super::resolve::Poses;
use crate::render::constants::{
    CULL_GROUP, CULL_INSTANCE, CULL_SPLIT_INSTANCE, INSTANCES_PER_GROUP, KEEPS_ALL, KEEPS_OCCLUDERS, KEEPS_UNOCCLUDED,
    MOST_VIEWS, NONE,
};
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, Setup, Shader, Uniform, Variants, bindings,
};
use crate::render::plan::{CullView, FramePlan};
use crate::render::resources::{BatchRow, Bounds, Group, InstanceRow, NodeRow, Scene, Transform};
use crate::shader_struct::shader_struct;

/// Of the box about the things that can receive a shadow.
const SIDES: usize = 6;
/// The size of a dispatch, and the count of the groups that it is for.
const SPLIT_HEADER: usize = 4;

shader_struct! {
    struct Culling {
        instance_capacity: u32,
        /// Deformed meshes have the first places.
        deformed_capacity: u32,
        batch_count: u32,
        /// These three are of one list: its draws, the words of its bits, and those with its counts.
        draw_count: u32,
        word_count: u32,
        words_per_list: u32,
        /// A run is two to this many words.
        run_shift: u32,
        /// If there are two, the second is of mirrored instances.
        lists_per_camera: u32,
        first_light_list: u32,
        /// The groups in which something has changed.
        stale_count: u32,
    }

    struct CullPass {
        toward_sun: Vec3,
        /// The most metres from a receiver at which its shadow is read.
        margin: f32,
        /// A box about the receivers that are not instances.
        low: Vec3,
        first_view: u32,
        high: Vec3,
        end_view: u32,
        /// Where the box about the others is, after the lists of `visibility`: its highs, and then its lows negated.
        first_side: u32,
        /// All that reads a shadow is seen by view 0 or by this one. NONE if there are more.
        other_camera: u32,
        /// Where in `visibility` the groups that a view cuts through are counted, after the size of a dispatch for their instances.
        split_header: u32,
        /// Where they are listed, in any order.
        first_split: u32,
        /// Of view 0, in pixels a metre: at a depth of one metre in perspective, and anywhere without.
        right: Vec3,
        /// KEEPS_ALL, KEEPS_OCCLUDERS or KEEPS_UNOCCLUDED.
        keeps: u32,
        down: Vec3,
        _padding_0: u32,
        size: UVec2,
        _padding_1: [u32; 2],
    }
}

bindings! {
    struct DeformedBindings for COMPUTE {
        culling: Uniform<Culling>,
        batches: Storage<BatchRow>,
        instances: Storage<InstanceRow>,
        transforms: Storage<Transform>,
        nodes: Storage<NodeRow>,
        bones: Storage,
        weights: Storage,
        store: Storage,
        deformed: WritableStorage<Bounds>,
    }

    struct GroupBindings for COMPUTE {
        culling: Uniform<Culling>,
        batches: Storage<BatchRow>,
        instances: Storage<InstanceRow>,
        stale: Storage,
        transforms: Storage<Transform>,
        groups: WritableStorage<Group>,
    }

    struct VisibilityBindings for COMPUTE {
        culling: Uniform<Culling>,
        views: Uniform<CullView>,
        cull_pass: Uniform<CullPass>,
        batches: Storage<BatchRow>,
        instances: Storage<InstanceRow>,
        transforms: Storage<Transform>,
        deformed: Storage<Bounds>,
        groups: Storage<Group>,
        pyramid: Storage,
        visibility: WritableStorage,
    }

    struct CompactBindings for COMPUTE {
        culling: Uniform<Culling>,
        batches: Storage<BatchRow>,
        instances: Storage<InstanceRow>,
        visibility: Storage,
        store: Storage,
        slots: WritableStorage,
        materials: WritableStorage,
        draws: WritableStorage,
    }
}

static DEFORMED: Shader = Shader { path: "resolve/deformed", groups: &[DeformedBindings::LAYOUT] };
static GROUPS: Shader = Shader { path: "resolve/groups", groups: &[GroupBindings::LAYOUT] };
static VISIBILITY: Shader = Shader { path: "resolve/cull", groups: &[VisibilityBindings::LAYOUT] };
static COMPACT: Shader = Shader { path: "resolve/compact", groups: &[CompactBindings::LAYOUT] };

/// What a pass has to do with the box about the things that can receive a shadow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReceiverAccess {
    Ignores,
    Notes,
    Reads,
}

/// Of the things in the camera's view.
pub enum Keeps {
    All,
    /// Those that are large on screen. No other view is culled.
    Occluders,
    /// Those that this depth pyramid does not hide.
    Unoccluded(wgpu::Buffer),
}

pub enum CullKey {
    Deformed,
    Groups,
    Visibility { receivers: ReceiverAccess, unit: u32, has_deformed: bool, has_occlusion_culling: bool },
    Compact,
}

impl PipelineKey for CullKey {
    fn describe(&self) -> PipelineDescriptor {
        match *self {
            Self::Deformed => PipelineDescriptor::compute(&DEFORMED),
            Self::Groups => PipelineDescriptor::compute(&GROUPS),
            Self::Visibility { receivers, unit, has_deformed, has_occlusion_culling } => PipelineDescriptor {
                constants: vec![
                    ("notes_receivers", (receivers == ReceiverAccess::Notes).into()),
                    ("reads_receivers", (receivers == ReceiverAccess::Reads).into()),
                    ("cull_unit", unit),
                ],
                specialization: vec![
                    ("has_deformed", has_deformed.into()),
                    ("has_occlusion_culling", has_occlusion_culling.into()),
                ],
                ..PipelineDescriptor::compute(&VISIBILITY)
            },
            Self::Compact => PipelineDescriptor::compute(&COMPACT),
        }
    }
}

impl Variants for CullKey {
    fn variants(_: &Setup) -> Vec<Self> {
        let mut keys = vec![Self::Deformed, Self::Groups, Self::Compact];
        for receivers in [ReceiverAccess::Ignores, ReceiverAccess::Notes, ReceiverAccess::Reads] {
            for unit in [CULL_INSTANCE, CULL_GROUP, CULL_SPLIT_INSTANCE] {
                keys.push(Self::Visibility { receivers, unit, has_deformed: true, has_occlusion_culling: true });
            }
        }
        keys
    }
}

/// For each list, an instance for each place and a draw for each level of each batch.
pub struct VisibleInstances {
    pub slots: wgpu::Buffer,
    pub materials: wgpu::Buffer,
    pub draws: wgpu::Buffer,
}

pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, poses: &Poses, keeps: &Keeps) -> VisibleInstances {
    let (batches, lists) = (scene.batches, plan.culling.lists as usize);
    let words = batches.bits_per_list.div_ceil(u32::BITS as usize);
    // Counting the marks before a word takes a step for each run, and for each word of the last.
    let run_shift = words.max(1).ilog2() / 2;
    let words_per_list = words + words.div_ceil(1 << run_shift);
    let culling = &cx.uploads.uniform(&Culling {
        instance_capacity: batches.instance_capacity as u32,
        deformed_capacity: batches.deformed_capacity as u32,
        batch_count: batches.list.len() as u32,
        draw_count: batches.draw_count as u32,
        word_count: words as u32,
        words_per_list: words_per_list as u32,
        run_shift,
        lists_per_camera: plan.culling.lists_per_camera,
        first_light_list: plan.culling.cameras as u32 * plan.culling.lists_per_camera,
        stale_count: scene.tables.poses.stale_group_count.unwrap_or(0) as u32,
    });
    let visibility = &test_visibility(cx, plan, scene, poses, keeps, culling, lists * words_per_list);

    let as_instances = BufferUsages::STORAGE | BufferUsages::VERTEX;
    let [slots, materials] = ["culled slots", "culled materials"]
        .map(|label| cx.scratch.buffer::<u32>(label, lists * batches.instance_capacity, as_instances));
    let as_draws = BufferUsages::STORAGE | BufferUsages::INDIRECT;
    let draws = cx.scratch.buffer::<DrawIndexedIndirectArgs>("draws", lists * batches.draw_count, as_draws);
    let bindings = CompactBindings {
        culling,
        batches: scene.tables.batches.rows.buffer(),
        instances: &scene.tables.batches.instances.buffer,
        visibility,
        store: &scene.assets.store.table.buffer,
        slots: &slots,
        materials: &materials,
        draws: &draws,
    };
    cx.dispatch(&CullKey::Compact, &bindings, [words.max(batches.list.len()), lists]);
    VisibleInstances { slots, materials, draws }
}

fn bound_deformed(cx: &mut Context, scene: Scene<'_>, poses: &Poses, culling: &Uniform) -> wgpu::Buffer {
    let (tables, count) = (scene.tables, scene.batches.deformed_capacity);
    let deformed = cx.scratch.buffer::<Bounds>("deformed bounds", count, BufferUsages::STORAGE);
    let bindings = DeformedBindings {
        culling,
        batches: tables.batches.rows.buffer(),
        instances: &tables.batches.instances.buffer,
        transforms: &poses.transforms,
        nodes: tables.nodes.buffer(),
        bones: &poses.bones,
        weights: &poses.weights,
        store: &scene.assets.store.table.buffer,
        deformed: &deformed,
    };
    cx.dispatch(&CullKey::Deformed, &bindings, [count, 1]);
    deformed
}

fn bound_groups(cx: &mut Context, Scene { tables, .. }: Scene<'_>, poses: &Poses, culling: &Uniform) {
    let Some(count) = tables.poses.stale_group_count else { return };
    let bindings = GroupBindings {
        culling,
        batches: tables.batches.rows.buffer(),
        instances: &tables.batches.instances.buffer,
        stale: &tables.poses.stale_groups.buffer,
        transforms: &poses.transforms,
        groups: &tables.poses.groups.buffer,
    };
    cx.dispatch(&CullKey::Groups, &bindings, [count, 1]);
}

/// Gives `words` of visibility, with the receivers' box and the split groups after them.
fn test_visibility(
    cx: &mut Context,
    plan: &FramePlan,
    scene: Scene<'_>,
    poses: &Poses,
    keeps: &Keeps,
    culling: &Uniform,
    words: usize,
) -> wgpu::Buffer {
    let (tables, count, cameras) = (scene.tables, plan.culling.views.len(), plan.culling.cameras);
    let views = &cx.uploads.uniform_array(&plan.culling.views, MOST_VIEWS);
    let groups = scene.batches.instance_capacity / INSTANCES_PER_GROUP as usize;
    let first_split = words + SIDES + 2 * SPLIT_HEADER;
    let visibility = cx.scratch.buffer::<u32>("visibility bits", first_split + groups, BufferUsages::STORAGE);
    cx.commands.encoder.clear_buffer(&visibility, 0, None);
    let deformed = &bound_deformed(cx, scene, poses, culling);
    bound_groups(cx, scene, poses, culling);

    // Lights wait for a pass of their own only if a sun is to read what the cameras note.
    let passes = match plan.culling.sun {
        _ if matches!(keeps, Keeps::Occluders) => vec![(0..1, ReceiverAccess::Ignores)],
        Some(_) => vec![(0..cameras, ReceiverAccess::Notes), (cameras..count, ReceiverAccess::Reads)],
        None => vec![(0..count, ReceiverAccess::Ignores)],
    };
    let ((toward_sun, margin), [low, high]) = (plan.culling.sun.unwrap_or_default(), plan.culling.receivers.corners);
    let (has_groups, has_deformed) = (tables.poses.stale_group_count.is_some(), scene.batches.deformed_capacity > 0);
    let (keeps, pyramid) = match keeps {
        // Any buffer will do for a pyramid that is not read.
        Keeps::All => (KEEPS_ALL, deformed),
        Keeps::Occluders => (KEEPS_OCCLUDERS, deformed),
        Keeps::Unoccluded(pyramid) => (KEEPS_UNOCCLUDED, pyramid),
    };
    let camera = &plan.camera.view;
    let pixels = 0.5 * camera.size / camera.half_extent;
    for (split_header, (range, receivers)) in (words + SIDES..).step_by(SPLIT_HEADER).zip(passes) {
        let bindings = VisibilityBindings {
            culling,
            views,
            cull_pass: &cx.uploads.uniform(&CullPass {
                toward_sun,
                margin,
                low,
                first_view: range.start as u32,
                high,
                end_view: range.end as u32,
                first_side: words as u32,
                other_camera: plan.culling.receivers.other_camera.unwrap_or(NONE),
                split_header: split_header as u32,
                first_split: first_split as u32,
                right: camera.right * pixels.x,
                keeps,
                down: -camera.up * pixels.y,
                size: plan.size,
                ..CullPass::default()
            }),
            batches: tables.batches.rows.buffer(),
            instances: &tables.batches.instances.buffer,
            transforms: &poses.transforms,
            deformed,
            groups: &tables.poses.groups.buffer,
            pyramid,
            visibility: &visibility,
        };
        let has_occlusion_culling = plan.has_occlusion_culling && range.start == 0;
        let key = |unit| CullKey::Visibility { receivers, unit, has_deformed, has_occlusion_culling };
        if has_groups {
            cx.dispatch(&key(CULL_GROUP), &bindings, [groups, 1]);
            cx.dispatch_indirect(&key(CULL_SPLIT_INSTANCE), &bindings, &visibility, split_header);
        } else {
            cx.dispatch(&key(CULL_INSTANCE), &bindings, [scene.batches.instance_capacity, 1]);
        }
    }
    visibility
}
