//! Finds what each view sees, and writes the instance lists and indirect draws for it.

use glam::{Mat3, Vec3, Vec4};
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

use super::clusters::CLUSTER_COUNT;
use super::resolve::Poses;
use crate::render::copy::{Batch, CASTS_SHADOWS, ITEMS_PER_WORD, VISIBLE};
use crate::render::kit::{Bind, Recorder, STORAGE_LIMIT, shader_struct};
use crate::render::views::{Frustum, View};
use crate::render::{Context, shaders};
use crate::scene::Slot;

const MOST_VIEWS: usize = 64;
/// Words after the marks, for the sides of the box about the receivers.
const SIDES: usize = 5;

shader_struct! {
    struct Culling {
        item_count: u32,
        batch_count: u32,
        marks_per_list: u32,
        _padding: u32,
    }

    struct CullPass {
        sun_right: Vec3,
        first_view: u32,
        sun_up: Vec3,
        end_view: u32,
        toward_sun: Vec3,
        first_side: u32,
    }

    struct CullView {
        planes: [Vec4; 6],
        list: u32,
        mirrored_list: u32,
        required_flags: u32,
        receiver_margin: f32,
    }
}

/// A view, and where the cull pass leaves its instances.
#[derive(Clone, Copy)]
pub struct CulledView {
    pub view: View,
    pub is_mirror: bool,
    list: u32,
    /// Winding is pipeline state, so instances with a negative scale need draws of their own.
    mirrored_list: u32,
}

impl CulledView {
    /// Each list, and whether its front faces wind clockwise.
    pub fn lists(&self) -> impl Iterator<Item = (u32, bool)> {
        (self.list..=self.mirrored_list).zip([self.is_mirror, !self.is_mirror])
    }
}

#[derive(Default)]
pub struct ViewList {
    views: Vec<CullView>,
    lists: u32,
    most_lists: usize,
    has_negative_scales: bool,
    cameras: usize,
    /// Water receives shadows, and is no item that the GPU would count as a receiver.
    pub has_water: bool,
    /// The axes of the one sun whose casters are held against the receivers.
    sun: Option<Mat3>,
}

impl ViewList {
    pub fn new(context: &Context<'_>) -> Self {
        let list_bytes = context.copy.batches.item_count.max(1) * size_of::<Slot>();
        let most_lists = (STORAGE_LIMIT as usize / list_bytes).min(MOST_VIEWS);
        Self { most_lists, has_negative_scales: context.stage.summary.mirrors, ..Self::default() }
    }

    /// How many more views a light may add.
    pub fn room(&self) -> usize {
        self.most_lists - self.lists as usize
    }

    /// Cameras come before lights, and there is always room for them.
    pub fn add_camera(&mut self, view: View, is_mirror: bool) -> CulledView {
        let view = View { first_cluster: self.views.len() as u32 * CLUSTER_COUNT, ..view };
        self.cameras += 1;
        CulledView { is_mirror, ..self.add(view, view.frustum(), self.has_negative_scales, VISIBLE, None) }
    }

    /// `margin` is the metres from a receiver within which its shadow is read.
    pub fn add_cascade(&mut self, view: View, frustum: Frustum, sun: Mat3, margin: f32) -> Option<CulledView> {
        let margin = (!self.has_water && *self.sun.get_or_insert(sun) == sun).then_some(margin);
        self.add_light(view, frustum, margin)
    }

    /// Both faces cast shadows, so a light needs no list for mirrored instances.
    pub fn add_light(&mut self, view: View, frustum: Frustum, margin: Option<f32>) -> Option<CulledView> {
        (self.room() > 0).then(|| self.add(view, frustum, false, VISIBLE | CASTS_SHADOWS, margin))
    }

    fn add(
        &mut self,
        view: View,
        frustum: Frustum,
        both_windings: bool,
        required_flags: u32,
        margin: Option<f32>,
    ) -> CulledView {
        let (list, mirrored_list) = (self.lists, self.lists + u32::from(both_windings));
        self.lists = mirrored_list + 1;
        self.views.push(CullView {
            planes: frustum.0,
            list,
            mirrored_list,
            required_flags,
            receiver_margin: margin.unwrap_or(-1.0),
        });
        CulledView { view, is_mirror: false, list, mirrored_list }
    }
}

pub struct Visible {
    instances: wgpu::Buffer,
    draws: wgpu::Buffer,
    item_count: u64,
    batch_count: u64,
}

impl Visible {
    /// Binds the batch's own stretch of instances, since an indirect draw cannot start anywhere but zero.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, list: u32, place: usize, batch: &Batch) {
        let first_instance = u64::from(list) * self.item_count + batch.first_item as u64;
        let draw = u64::from(list) * self.batch_count + place as u64;
        pass.set_vertex_buffer(0, self.instances.slice(first_instance * size_of::<Slot>() as u64..));
        pass.draw_indexed_indirect(&self.draws, draw * size_of::<DrawIndexedIndirectArgs>() as u64);
    }
}

pub fn cull(
    recorder: &mut Recorder<'_>,
    Context { copy, .. }: &Context<'_>,
    poses: &Poses,
    views: &ViewList,
) -> Visible {
    let (batches, lists) = (&copy.batches, views.lists as usize);
    let words = batches.item_count / ITEMS_PER_WORD;
    let marks_per_list = words + words.div_ceil(32);
    let culling = recorder.uniform(&Culling {
        item_count: batches.item_count as u32,
        batch_count: batches.list.len() as u32,
        marks_per_list: marks_per_list as u32,
        _padding: 0,
    });
    let planes = recorder.uniform_array("views to cull", &views.views, MOST_VIEWS);
    let marks = recorder.scratch::<u32>("marks", lists * marks_per_list + SIDES, BufferUsages::STORAGE);
    let instances =
        recorder.scratch::<Slot>("instances", lists * batches.item_count, BufferUsages::STORAGE | BufferUsages::VERTEX);
    let draws = recorder.scratch::<DrawIndexedIndirectArgs>(
        "draws",
        lists * batches.list.len(),
        BufferUsages::STORAGE | BufferUsages::INDIRECT,
    );

    recorder.encoder.clear_buffer(&marks, 0, None);
    let (ranges, items) = (Bind::Read(&batches.ranges.buffer), Bind::Read(&batches.items.buffer));
    let (sun, has_deformers) = (views.sun.unwrap_or_default(), copy.rigs.bones.len() + copy.rigs.weights.len() > 0);
    // Lights wait for a pass of their own only if a sun is to read what the cameras note.
    let split = views.sun.map_or(views.views.len(), |_| views.cameras);
    let passes = [(0..split, false), (split..views.views.len(), true)];
    for (range, reads_receivers) in passes.into_iter().filter(|(range, _)| !range.is_empty()) {
        let own = recorder.uniform(&CullPass {
            sun_right: sun.x_axis,
            first_view: range.start as u32,
            sun_up: sun.y_axis,
            end_view: range.end as u32,
            toward_sun: sun.z_axis,
            first_side: (lists * marks_per_list) as u32,
        });
        let binds = [
            Bind::Value(culling),
            Bind::Block(&planes),
            ranges,
            items,
            Bind::Read(&poses.placements),
            Bind::Read(&copy.nodes.table.buffer),
            Bind::Read(&poses.bones),
            Bind::Read(&poses.weights),
            Bind::Read(&copy.store.table.buffer),
            Bind::Write(&marks),
            Bind::Value(own),
        ];
        let constants = vec![
            ("has_deformers", has_deformers.into()),
            ("notes_receivers", (views.sun.is_some() && !reads_receivers).into()),
            ("reads_receivers", reads_receivers.into()),
        ];
        recorder.compute(&shaders::CULL, constants, &binds, [batches.item_count, 1]);
    }
    let binds = [Bind::Value(culling), ranges, items, Bind::Read(&marks), Bind::Write(&instances), Bind::Write(&draws)];
    recorder.compute(&shaders::COMPACT, Vec::new(), &binds, [words, lists]);
    Visible { instances, draws, item_count: batches.item_count as u64, batch_count: batches.list.len() as u64 }
}
