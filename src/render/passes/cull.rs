//! Culls every instance against every view on the GPU, and writes each view's instances and indirect draws.
//!
//! `cull.wgsl` sets a visibility bit for each instance that a view needs, at the level of detail that it needs.
//! `compact.wgsl` then packs the instances whose bits are set. A *list* is the instances that one view draws with one
//! winding, and `lib/lists.wgsl` has a diagram of its layout.

use std::mem::offset_of;
use std::ops::Range;

use glam::{UVec2, Vec2, Vec3};
use wgpu::BufferUsages;
use wgpu::util::{DispatchIndirectArgs, DrawIndexedIndirectArgs};

use super::resolve::Poses;
use crate::render::constants::{
    CULL_GROUP, CULL_INSTANCE, CULL_SPLIT_INSTANCE, INSTANCES_PER_GROUP, KEEPS_ALL, KEEPS_OCCLUDERS, KEEPS_UNOCCLUDED,
    LAMP_FACES, MOST_VIEWS, NONE, OUTLINE_TILES,
};
use crate::render::gpu::{
    Bindings, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Uniform, Variants, bindings,
};
use crate::render::plan::{CullView, FramePlan, LampCone, SunSweep};
use crate::render::resources::{BatchRow, Bounds, Group, InstanceRow, NodeRow, Scene, Transform};
use crate::shader_struct::{padded, shader_struct};

/// The number of words in the box around the shadow receivers.
const RECEIVER_BOX_WORDS: u32 = 6;
/// The most dispatches that test views in one go: one for the cameras, and one for the lights.
const MOST_ROUNDS: usize = 2;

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
        /// This is 1 if an indirect draw can name its first instance. Otherwise each is bound at its batch's range.
        names_first_instance: u32,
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
        /// Which round of testing this is. Each has its own count of split groups, which are those whose instances must
        /// be tested one by one.
        round_index: u32,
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
        /// The pixel that view 0's forward axis passes through.
        middle: Vec2,
        /// The address in `visibility` of the first round's count of split groups.
        split_counts: u32,
        /// The address in `visibility` of the tiles that outlines may reach, with a word for each row of them.
        outline_tiles: u32,
        /// The most pixels by which an outline passes its node.
        outline_reach: f32,
        _padding: u32,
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
        split_dispatches: WritableStorage,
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
static SPLIT_DISPATCHES: ScratchBuffer<DispatchIndirectArgs> =
    ScratchBuffer::new("split dispatches", BufferUsages::STORAGE.union(BufferUsages::INDIRECT));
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
        has_outlines: bool,
    },
    /// Packs the visible instances, or else writes their draws.
    Compact {
        writes_draws: bool,
    },
}

impl PipelineKey for CullKey {
    fn describe(&self) -> PipelineDescriptor {
        match *self {
            Self::Deformed => PipelineDescriptor::compute(&DEFORMED),
            Self::Groups => PipelineDescriptor::compute(&GROUPS),
            Self::Visibility {
                receivers,
                unit,
                has_deformed,
                has_occlusion_culling,
                has_casting_lamps,
                has_outlines,
            } => PipelineDescriptor {
                constants: vec![
                    ("writes_receivers", (receivers == ReceiverAccess::Writes).into()),
                    ("reads_receivers", (receivers == ReceiverAccess::Reads).into()),
                    ("cull_unit", unit),
                ],
                specialization: vec![
                    ("has_deformed", has_deformed.into()),
                    ("has_occlusion_culling", has_occlusion_culling.into()),
                    ("has_casting_lamps", has_casting_lamps.into()),
                    ("has_outlines", has_outlines.into()),
                ],
                ..PipelineDescriptor::compute(&VISIBILITY)
            },
            Self::Compact { writes_draws } => PipelineDescriptor {
                constants: vec![("writes_draws", writes_draws.into())],
                ..PipelineDescriptor::compute(&COMPACT)
            },
        }
    }
}

impl Variants for CullKey {
    fn variants(_: &Setup) -> Vec<Self> {
        let mut keys = vec![Self::Deformed, Self::Groups];
        keys.extend([false, true].map(|writes_draws| Self::Compact { writes_draws }));
        for receivers in [ReceiverAccess::Ignores, ReceiverAccess::Writes, ReceiverAccess::Reads] {
            for unit in [CULL_INSTANCE, CULL_GROUP, CULL_SPLIT_INSTANCE] {
                keys.push(Self::Visibility {
                    receivers,
                    unit,
                    has_deformed: true,
                    has_occlusion_culling: true,
                    has_casting_lamps: true,
                    has_outlines: true,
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
    /// The buffer that holds the tiles which outlines may reach, and their address in it.
    pub outline_tiles: (wgpu::Buffer, u32),
}

/// The addresses of what follows the lists in the visibility buffer.
struct Addresses {
    receiver_box: u32,
    split_counts: u32,
    outline_tiles: u32,
    first_split: u32,
}

impl Addresses {
    fn after(list_words: u32) -> Self {
        let split_counts = list_words + RECEIVER_BOX_WORDS;
        let outline_tiles = split_counts + MOST_ROUNDS as u32;
        Self { receiver_box: list_words, split_counts, outline_tiles, first_split: outline_tiles + OUTLINE_TILES }
    }
}

/// The bounds of one vantage's instances, which are found once however often they are culled.
pub struct Culler<'a> {
    plan: &'a FramePlan,
    scene: Scene<'a>,
    transforms: wgpu::Buffer,
    culling: Uniform,
    deformed: wgpu::Buffer,
    /// The number of words of visibility bits in one list.
    word_count: usize,
    addresses: Addresses,
}

impl<'a> Culler<'a> {
    /// Bounds the deformed instances, and the culling groups in which something has changed.
    pub fn new(cx: &mut Context, plan: &'a FramePlan, scene: Scene<'a>, poses: &Poses) -> Self {
        let batches = scene.batches;
        let word_count = batches.bits_per_list.div_ceil(u32::BITS as usize);
        // Counting the bits before a word takes a step for each whole run and for each word left over, so runs of about
        // the square root of the total are best.
        let run_shift = word_count.max(1).ilog2() / 2;
        let words_per_list = (word_count + word_count.div_ceil(1 << run_shift)) as u32;
        let culling = cx.uploads.uniform(&Culling {
            instance_capacity: batches.instance_capacity as u32,
            deformed_capacity: batches.deformed_capacity as u32,
            batch_count: batches.list.len() as u32,
            draw_count: batches.draw_count as u32,
            word_count: word_count as u32,
            words_per_list,
            run_shift,
            lists_per_camera: plan.culling.lists_per_camera,
            first_light_list: plan.culling.cameras as u32 * plan.culling.lists_per_camera,
            stale_count: scene.buffers.poses.stale_group_count.unwrap_or(0) as u32,
            names_first_instance: plan.abilities.can_name_first_instance.into(),
        });
        let deformed = bound_deformed(cx, scene, poses, &culling);
        bound_groups(cx, scene, poses, &culling);
        let addresses = Addresses::after(plan.culling.lists * words_per_list);
        Self { plan, scene, transforms: poses.transforms.clone(), culling, deformed, word_count, addresses }
    }

    /// Culls the plan's views, and returns their lists.
    pub fn cull(&self, cx: &mut Context, keeps: &Keeps) -> VisibleInstances {
        let Self { plan, scene, ref culling, word_count, .. } = *self;
        let batches = scene.batches;
        let visibility = self.test_visibility(cx, keeps);

        let lists = plan.culling.lists as usize;
        let [slots, materials] = [&CULLED_SLOTS, &CULLED_MATERIALS]
            .map(|handle| cx.scratch.buffer(handle, lists * batches.instance_capacity));
        let draws = cx.scratch.buffer(&DRAWS, lists * batches.draw_count);
        let bindings = CompactBindings {
            culling,
            batches: scene.buffers.batches.rows.buffer(),
            instances: &scene.buffers.batches.instances.buffer,
            visibility: &visibility,
            store: scene.assets.store.buffer(),
            slots: &slots,
            materials: &materials,
            draws: &draws,
        };
        let filled_lists =
            if matches!(keeps, Keeps::Occluders) { plan.culling.lists_per_camera as usize } else { lists };
        cx.dispatch(&CullKey::Compact { writes_draws: false }, &bindings, [word_count, filled_lists]);
        cx.dispatch(&CullKey::Compact { writes_draws: true }, &bindings, [batches.list.len(), filled_lists]);
        VisibleInstances { slots, materials, draws, outline_tiles: (visibility, self.addresses.outline_tiles) }
    }

    /// Returns the visibility buffer, with a bit set for each instance that each view needs.
    fn test_visibility(&self, cx: &mut Context, keeps: &Keeps) -> wgpu::Buffer {
        let Self { plan, scene: Scene { batches, buffers, .. }, ref culling, ref deformed, .. } = *self;
        let group_count = batches.instance_capacity / INSTANCES_PER_GROUP as usize;
        let visibility = cx.scratch.buffer(&VISIBILITY_BITS, self.addresses.first_split as usize + group_count);
        let split_dispatches = &cx.scratch.buffer(&SPLIT_DISPATCHES, MOST_ROUNDS);
        let has_groups = buffers.poses.stale_group_count.is_some();
        cx.commands.encoder().clear_buffer(&visibility, 0, None);
        if has_groups {
            cx.commands.encoder().clear_buffer(split_dispatches, 0, None);
        }

        // The lights need a second round only if a sun is to read the receivers' box that the cameras write.
        let view_count = plan.culling.views.len();
        let cameras = plan.culling.cameras;
        let rounds = match plan.culling.sun {
            _ if matches!(keeps, Keeps::Occluders) => vec![(0..1, ReceiverAccess::Ignores)],
            Some(_) => vec![(0..cameras, ReceiverAccess::Writes), (cameras..view_count, ReceiverAccess::Reads)],
            None => vec![(0..view_count, ReceiverAccess::Ignores)],
        };
        let views = &cx.uploads.uniform_array(&plan.culling.views, MOST_VIEWS);
        let unused = &cx.defaults.buffer.clone();
        for (round, (range, receivers)) in rounds.into_iter().enumerate() {
            let bindings = VisibilityBindings {
                culling,
                views,
                cull_pass: &self.parameters(cx, keeps, round, &range),
                batches: buffers.batches.rows.buffer(),
                instances: &buffers.batches.instances.buffer,
                transforms: &self.transforms,
                deformed,
                groups: &buffers.poses.groups.buffer,
                pyramid: if let Keeps::Unoccluded(pyramid) = keeps { pyramid } else { deformed },
                visibility: &visibility,
                split_dispatches: unused,
            };
            let has_cameras = range.start == 0;
            let key = |unit| CullKey::Visibility {
                receivers,
                unit,
                has_deformed: batches.deformed_capacity > 0,
                has_occlusion_culling: plan.has_occlusion_culling && has_cameras,
                has_casting_lamps: plan.has_casting_lamps,
                has_outlines: plan.abilities.features.outlines && has_cameras,
            };
            if has_groups {
                cx.dispatch(&key(CULL_GROUP), &VisibilityBindings { split_dispatches, ..bindings }, [group_count, 1]);
                let offset = round * size_of::<DispatchIndirectArgs>();
                cx.dispatch_indirect(&key(CULL_SPLIT_INSTANCE), &bindings, split_dispatches, offset);
            } else {
                cx.dispatch(&key(CULL_INSTANCE), &bindings, [batches.instance_capacity, 1]);
            }
        }
        visibility
    }

    /// Uploads the `CullPass` of a round that tests this range of views.
    fn parameters(&self, cx: &mut Context, keeps: &Keeps, round: usize, views: &Range<usize>) -> Uniform {
        let plan = self.plan;
        let Addresses { receiver_box, split_counts, outline_tiles, first_split } = self.addresses;
        let SunSweep { toward_sun, margin } = plan.culling.sun.unwrap_or_default();
        let [low, high] = plan.culling.receivers.corners;
        let lamps = &plan.culling.lamps[..];
        let camera = &plan.camera.view;
        let pixels_per_unit = 0.5 * camera.size / camera.half_extent;
        let cull_pass = CullPass {
            toward_sun,
            margin,
            low,
            first_view: views.start as u32,
            high,
            end_view: views.end as u32,
            receiver_box,
            other_camera: plan.culling.receivers.other_camera.unwrap_or(NONE),
            round_index: round as u32,
            first_split,
            right: camera.right * pixels_per_unit.x,
            keeps: match keeps {
                Keeps::All => KEEPS_ALL,
                Keeps::Occluders => KEEPS_OCCLUDERS,
                Keeps::Unoccluded(_) => KEEPS_UNOCCLUDED,
            },
            down: -camera.up * pixels_per_unit.y,
            lamp_count: lamps.len() as u32,
            size: plan.size,
            middle: 0.5 * camera.size + camera.shift * pixels_per_unit * Vec2::new(-1.0, 1.0),
            split_counts,
            outline_tiles,
            outline_reach: plan.outlines.iter().map(|outlines| plan.reach_of(outlines)).max().unwrap_or(0) as f32,
            _padding: 0,
            lamps: padded(lamps.iter().copied()),
        };
        cx.uploads.uniform_prefix(&cull_pass, offset_of!(CullPass, lamps) + size_of_val(lamps))
    }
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
        nodes: &buffers.nodes.buffer,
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
