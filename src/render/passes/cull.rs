//! Culls every instance against every view on the GPU, and writes each view's instances and indirect draws.
//!
//! `cull.wgsl` sets a visibility bit for each instance that a view needs, at the level of detail that it needs.
//! `compact.wgsl` then packs the instances whose bits are set. A *list* is the instances that one view draws with one
//! winding, and `lib/lists.wgsl` has a diagram of its layout.

use std::mem::offset_of;

use glam::{UVec2, Vec3};
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

use super::resolve::Poses;
use crate::render::constants::{
    CULL_GROUP, CULL_INSTANCE, CULL_SPLIT_INSTANCE, INSTANCES_PER_GROUP, KEEPS_ALL, KEEPS_OCCLUDERS, KEEPS_UNOCCLUDED,
    LAMP_FACES, MOST_VIEWS, NONE,
};
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Uniform, Variants, bindings,
};
use crate::render::plan::{CullView, FramePlan, LampCone, SunSweep};
use crate::render::resources::{BatchRow, Bounds, Group, InstanceRow, NodeRow, Scene, Transform};
use crate::shader_struct::{padded, shader_struct};

/// The number of words in the box around the shadow receivers.
const RECEIVER_BOX_WORDS: usize = 6;
/// The number of words in a split header: the three of an indirect dispatch, and the count of split groups.
const SPLIT_HEADER_WORDS: usize = 4;

shader_struct! {
    /// The sizes of the buffers that all the culling shaders share.
    struct Culling {
        instance_capacity: u32,
        /// How many entries at the start of the instance buffer belong to skinned or morphing meshes.
        deformed_capacity: u32,
        batch_count: u32,
        /// The number of indirect draws in one list.
        draw_count: u32,
        /// The number of words of visibility bits in one list.
        word_count: u32,
        /// The number of words that one list takes in `visibility`: its bits, and then a count for each run of words.
        words_per_list: u32,
        /// The base-2 logarithm of the number of words in a run.
        run_shift: u32,
        /// The number of lists that a camera has. If it is 2, the second is for mirrored instances.
        lists_per_camera: u32,
        first_light_list: u32,
        /// The number of groups whose bounds must be computed again.
        stale_count: u32,
    }

    /// The parameters of one dispatch of `cull.wgsl`, which tests the views from `first_view` up to `end_view`.
    struct CullPass {
        toward_sun: Vec3,
        /// The greatest distance from a receiver at which a sun's shadow map is read, in metres.
        margin: f32,
        /// The lowest corner of a box around the receivers that are not instances. `high` is its highest corner.
        low: Vec3,
        first_view: u32,
        high: Vec3,
        end_view: u32,
        /// The address in `visibility` of a box around the visible instances: its highest corner, and then its lowest
        /// corner negated.
        receiver_box: u32,
        /// The index of a view that, together with view 0, sees every receiver. It is `NONE` if two views are not
        /// enough.
        other_camera: u32,
        /// The address in `visibility` of this dispatch's split header. A split group is one whose instances must be
        /// tested one by one.
        split_header: u32,
        /// The address in `visibility` at which the split groups are listed, in any order.
        first_split: u32,
        /// View 0's right axis, scaled to pixels per view unit. `down` is its downward axis, scaled in the same way.
        right: Vec3,
        /// What occlusion culling keeps in view 0: `KEEPS_ALL`, `KEEPS_OCCLUDERS` or `KEEPS_UNOCCLUDED`.
        keeps: u32,
        down: Vec3,
        /// The number of `lamps` that are in use.
        lamp_count: u32,
        /// The size of view 0, in pixels.
        size: UVec2,
        _padding: [u32; 2],
        lamps: [LampCone; LAMP_FACES],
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

static CULLED_SLOTS: ScratchBuffer<u32> =
    ScratchBuffer::new("culled slots", BufferUsages::STORAGE.union(BufferUsages::VERTEX));
static CULLED_MATERIALS: ScratchBuffer<u32> =
    ScratchBuffer::new("culled materials", BufferUsages::STORAGE.union(BufferUsages::VERTEX));
static DRAWS: ScratchBuffer<DrawIndexedIndirectArgs> =
    ScratchBuffer::new("draws", BufferUsages::STORAGE.union(BufferUsages::INDIRECT));
static DEFORMED_BOUNDS: ScratchBuffer<Bounds> = ScratchBuffer::storage("deformed bounds");
static VISIBILITY_BITS: ScratchBuffer<u32> = ScratchBuffer::storage("visibility bits");

/// What a dispatch does with the box around the shadow receivers. Cameras write it, and then lights read it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReceiverAccess {
    Ignores,
    Writes,
    Reads,
}

/// Which of the instances in the camera's frustum are kept, for occlusion culling.
pub enum Keeps {
    All,
    /// Only the instances that are large on screen are kept. The other views' lists are left empty.
    Occluders,
    /// Only the instances that this depth pyramid does not hide are kept.
    Unoccluded(wgpu::Buffer),
}

pub enum CullKey {
    Deformed,
    Groups,
    Visibility {
        receivers: ReceiverAccess,
        unit: u32,
        has_deformed: bool,
        has_occlusion_culling: bool,
        has_casting_lamps: bool,
    },
    Compact,
}

impl PipelineKey for CullKey {
    fn describe(&self) -> PipelineDescriptor {
        match *self {
            Self::Deformed => PipelineDescriptor::compute(&DEFORMED),
            Self::Groups => PipelineDescriptor::compute(&GROUPS),
            Self::Visibility { receivers, unit, has_deformed, has_occlusion_culling, has_casting_lamps } => {
                PipelineDescriptor {
                    constants: vec![
                        ("writes_receivers", (receivers == ReceiverAccess::Writes).into()),
                        ("reads_receivers", (receivers == ReceiverAccess::Reads).into()),
                        ("cull_unit", unit),
                    ],
                    specialization: vec![
                        ("has_deformed", has_deformed.into()),
                        ("has_occlusion_culling", has_occlusion_culling.into()),
                        ("has_casting_lamps", has_casting_lamps.into()),
                    ],
                    ..PipelineDescriptor::compute(&VISIBILITY)
                }
            }
            Self::Compact => PipelineDescriptor::compute(&COMPACT),
        }
    }
}

impl Variants for CullKey {
    fn variants(_: &Setup) -> Vec<Self> {
        let mut keys = vec![Self::Deformed, Self::Groups, Self::Compact];
        for receivers in [ReceiverAccess::Ignores, ReceiverAccess::Writes, ReceiverAccess::Reads] {
            for unit in [CULL_INSTANCE, CULL_GROUP, CULL_SPLIT_INSTANCE] {
                keys.push(Self::Visibility {
                    receivers,
                    unit,
                    has_deformed: true,
                    has_occlusion_culling: true,
                    has_casting_lamps: true,
                });
            }
        }
        keys
    }
}

/// The output of culling. Each buffer holds one list after another.
pub struct VisibleInstances {
    /// The node's slot of each visible instance, packed to the front of its draw's range.
    pub slots: wgpu::Buffer,
    /// The material of each visible instance, in the same order as `slots`.
    pub materials: wgpu::Buffer,
    /// The indirect draws, one for each level of detail of each batch.
    pub draws: wgpu::Buffer,
}

/// Culls the plan's views, and returns their lists.
pub fn encode(cx: &mut Context, plan: &FramePlan, scene: Scene<'_>, poses: &Poses, keeps: &Keeps) -> VisibleInstances {
    let batches = scene.batches;
    let lists = plan.culling.lists as usize;
    let words = batches.bits_per_list.div_ceil(u32::BITS as usize);
    // Counting the bits before a word takes a step for each whole run and for each word left over, so runs of about the
    // square root of the total are best.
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
        stale_count: scene.buffers.poses.stale_group_count.unwrap_or(0) as u32,
    });
    let visibility = &test_visibility(cx, plan, scene, poses, keeps, culling, lists * words_per_list);

    let [slots, materials] =
        [&CULLED_SLOTS, &CULLED_MATERIALS].map(|handle| cx.scratch.buffer(handle, lists * batches.instance_capacity));
    let draws = cx.scratch.buffer(&DRAWS, lists * batches.draw_count);
    let bindings = CompactBindings {
        culling,
        batches: scene.buffers.batches.rows.buffer(),
        instances: &scene.buffers.batches.instances.buffer,
        visibility,
        store: scene.assets.store.buffer(),
        slots: &slots,
        materials: &materials,
        draws: &draws,
    };
    cx.dispatch(&CullKey::Compact, &bindings, [words.max(batches.list.len()), lists]);
    VisibleInstances { slots, materials, draws }
}

/// Returns the world bounds of each skinned or morphing instance.
fn bound_deformed(cx: &mut Context, scene: Scene<'_>, poses: &Poses, culling: &Uniform) -> wgpu::Buffer {
    let buffers = scene.buffers;
    let count = scene.batches.deformed_capacity;
    let deformed = cx.scratch.buffer(&DEFORMED_BOUNDS, count);
    let bindings = DeformedBindings {
        culling,
        batches: buffers.batches.rows.buffer(),
        instances: &buffers.batches.instances.buffer,
        transforms: &poses.transforms,
        nodes: buffers.nodes.buffer(),
        bones: &poses.bones,
        weights: &poses.weights,
        store: scene.assets.store.buffer(),
        deformed: &deformed,
    };
    cx.dispatch(&CullKey::Deformed, &bindings, [count, 1]);
    deformed
}

/// Updates the bounds of each culling group in which something has changed.
fn bound_groups(cx: &mut Context, Scene { buffers, .. }: Scene<'_>, poses: &Poses, culling: &Uniform) {
    let Some(count) = buffers.poses.stale_group_count else { return };
    let bindings = GroupBindings {
        culling,
        batches: buffers.batches.rows.buffer(),
        instances: &buffers.batches.instances.buffer,
        stale: &buffers.poses.stale_groups.buffer,
        transforms: &poses.transforms,
        groups: &buffers.poses.groups.buffer,
    };
    cx.dispatch(&CullKey::Groups, &bindings, [count, 1]);
}

/// Returns the visibility buffer. The lists take its first `words` words. The receivers' box, two split headers and the
/// split groups follow.
fn test_visibility(
    cx: &mut Context,
    plan: &FramePlan,
    scene: Scene<'_>,
    poses: &Poses,
    keeps: &Keeps,
    culling: &Uniform,
    words: usize,
) -> wgpu::Buffer {
    let buffers = scene.buffers;
    let view_count = plan.culling.views.len();
    let cameras = plan.culling.cameras;
    let views = &cx.uploads.uniform_array(&plan.culling.views, MOST_VIEWS);
    let groups = scene.batches.instance_capacity / INSTANCES_PER_GROUP as usize;
    let first_split = words + RECEIVER_BOX_WORDS + 2 * SPLIT_HEADER_WORDS;
    let visibility = cx.scratch.buffer(&VISIBILITY_BITS, first_split + groups);
    cx.commands.encoder.clear_buffer(&visibility, 0, None);
    let deformed = &bound_deformed(cx, scene, poses, culling);
    bound_groups(cx, scene, poses, culling);

    // The lights need a second dispatch only if a sun is to read the receivers' box that the cameras write.
    let passes = match plan.culling.sun {
        _ if matches!(keeps, Keeps::Occluders) => vec![(0..1, ReceiverAccess::Ignores)],
        Some(_) => vec![(0..cameras, ReceiverAccess::Writes), (cameras..view_count, ReceiverAccess::Reads)],
        None => vec![(0..view_count, ReceiverAccess::Ignores)],
    };
    let SunSweep { toward_sun, margin } = plan.culling.sun.unwrap_or_default();
    let [low, high] = plan.culling.receivers.corners;
    let has_groups = buffers.poses.stale_group_count.is_some();
    let has_deformed = scene.batches.deformed_capacity > 0;
    let has_casting_lamps = plan.has_casting_lamps;
    let (keeps, pyramid) = match keeps {
        // The shader needs some buffer bound as the pyramid, even when it reads none.
        Keeps::All => (KEEPS_ALL, deformed),
        Keeps::Occluders => (KEEPS_OCCLUDERS, deformed),
        Keeps::Unoccluded(pyramid) => (KEEPS_UNOCCLUDED, pyramid),
    };
    let lamps = &plan.culling.lamps[..];
    let camera = &plan.camera.view;
    let pixels_per_unit = 0.5 * camera.size / camera.half_extent;
    for (split_header, (range, receivers)) in (words + RECEIVER_BOX_WORDS..).step_by(SPLIT_HEADER_WORDS).zip(passes) {
        let cull_pass = CullPass {
            toward_sun,
            margin,
            low,
            first_view: range.start as u32,
            high,
            end_view: range.end as u32,
            receiver_box: words as u32,
            other_camera: plan.culling.receivers.other_camera.unwrap_or(NONE),
            split_header: split_header as u32,
            first_split: first_split as u32,
            right: camera.right * pixels_per_unit.x,
            keeps,
            down: -camera.up * pixels_per_unit.y,
            size: plan.size,
            lamp_count: lamps.len() as u32,
            _padding: [0; 2],
            lamps: padded(lamps.iter().copied()),
        };
        let bindings = VisibilityBindings {
            culling,
            views,
            cull_pass: &cx.uploads.uniform_prefix(&cull_pass, offset_of!(CullPass, lamps) + size_of_val(lamps)),
            batches: buffers.batches.rows.buffer(),
            instances: &buffers.batches.instances.buffer,
            transforms: &poses.transforms,
            deformed,
            groups: &buffers.poses.groups.buffer,
            pyramid,
            visibility: &visibility,
        };
        let has_occlusion_culling = plan.has_occlusion_culling && range.start == 0;
        let key =
            |unit| CullKey::Visibility { receivers, unit, has_deformed, has_occlusion_culling, has_casting_lamps };
        if has_groups {
            cx.dispatch(&key(CULL_GROUP), &bindings, [groups, 1]);
            cx.dispatch_indirect(&key(CULL_SPLIT_INSTANCE), &bindings, &visibility, split_header);
        } else {
            cx.dispatch(&key(CULL_INSTANCE), &bindings, [scene.batches.instance_capacity, 1]);
        }
    }
    visibility
}
