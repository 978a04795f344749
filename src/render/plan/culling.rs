//! The views that the cull pass tests items against, and the list of instances that each of them gets.

use glam::{Mat3, Vec4};

use super::batches::Batches;
use super::views::{Frustum, View};
use crate::render::constants::{CASTS_SHADOWS, CLUSTER_COUNT, MOST_VIEWS, OUTLINED, STORAGE_LIMIT, VISIBLE};
use crate::render::shader_struct::shader_struct;
use crate::scene::Slot;

/// The five words of an indexed indirect draw.
const DRAW_BYTES: usize = 20;

shader_struct! {
    pub struct CullView {
        planes: [Vec4; 6],
        list: u32,
        mirrored_list: u32,
        required_flags: u32,
        receiver_margin: f32,
    }
}

/// A view, and where the cull pass leaves its instances.
#[derive(Clone, Copy, Debug)]
pub struct CulledView {
    pub view: View,
    pub list: u32,
    /// For instances with a negative scale, which are drawn with the other winding.
    pub mirrored_list: u32,
}

pub struct CullPlan {
    /// Cameras, and then lights.
    pub views: Vec<CullView>,
    pub cameras: usize,
    /// 2 if a camera has a list for mirrored instances too, and otherwise 1.
    pub lists_per_camera: u32,
    pub lists: u32,
    /// The axes of the one sun whose casters are held against the receivers.
    pub sun: Option<Mat3>,
    /// Water receives shadows, and is no item that the GPU would count as a receiver.
    has_water: bool,
    most_lists: usize,
}

impl CullPlan {
    pub fn new(batches: &Batches, has_water: bool) -> Self {
        let list_bytes = (batches.place_count * size_of::<Slot>()).max(batches.list.len() * DRAW_BYTES);
        Self {
            views: Vec::new(),
            cameras: 0,
            lists_per_camera: 1 + u32::from(batches.list.iter().any(|batch| batch.may_be_mirrored)),
            lists: 0,
            sun: None,
            has_water,
            most_lists: (STORAGE_LIMIT / list_bytes.max(1)).min(MOST_VIEWS),
        }
    }

    /// How many more views a light may add.
    pub fn room(&self) -> usize {
        self.most_lists.saturating_sub(self.lists as usize)
    }

    /// Cameras come before lights, and there is always room for them.
    pub fn add_camera(&mut self, view: View) -> CulledView {
        self.add_camera_that_sees(view, VISIBLE)
    }

    /// A camera that sees only what has an outline.
    pub fn add_outlined(&mut self, view: View) -> CulledView {
        self.add_camera_that_sees(view, VISIBLE | OUTLINED)
    }

    fn add_camera_that_sees(&mut self, view: View, required_flags: u32) -> CulledView {
        let view = View { first_cluster: self.cameras as u32 * CLUSTER_COUNT, ..view };
        self.cameras += 1;
        self.add(view, view.frustum(), self.lists_per_camera, required_flags, None)
    }

    /// `margin` is the metres from a receiver within which its shadow is read.
    pub fn add_cascade(&mut self, view: View, frustum: Frustum, sun: Mat3, margin: f32) -> Option<CulledView> {
        let margin = (!self.has_water && *self.sun.get_or_insert(sun) == sun).then_some(margin);
        self.add_light(view, frustum, margin)
    }

    /// Both faces cast shadows, so a light needs no list for mirrored instances.
    pub fn add_light(&mut self, view: View, frustum: Frustum, margin: Option<f32>) -> Option<CulledView> {
        (self.room() > 0).then(|| self.add(view, frustum, 1, VISIBLE | CASTS_SHADOWS, margin))
    }

    fn add(
        &mut self,
        view: View,
        frustum: Frustum,
        lists: u32,
        required_flags: u32,
        margin: Option<f32>,
    ) -> CulledView {
        let (list, mirrored_list) = (self.lists, self.lists + lists - 1);
        self.lists += lists;
        let receiver_margin = margin.unwrap_or(-1.0);
        self.views.push(CullView { planes: frustum.0, list, mirrored_list, required_flags, receiver_margin });
        CulledView { view, list, mirrored_list }
    }
}
