//! The views that the cull pass tests instances against, and the list of instances that each of them gets.

use glam::{Vec3, Vec4};

use super::batches::Batches;
use super::views::{Frustum, View};
use crate::id::Slot;
use crate::render::constants::{CASTS_SHADOWS, CLUSTER_COUNT, MOST_VIEWS, OUTLINED, STORAGE_LIMIT, VISIBLE};
use crate::scene::Sphere;
use crate::shader_struct::shader_struct;

/// The five words of an indexed indirect draw.
const DRAW_BYTES: usize = 20;
/// A sphere that touches nothing.
const NOWHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, -1e30);

shader_struct! {
    pub struct CullView {
        /// Facing inwards.
        planes: [Vec4; 6],
        eye: Vec3,
        /// The metres that a level may stray: at a depth of one metre in perspective, and anywhere without.
        tolerance: f32,
        forward: Vec3,
        /// In perspective, the distance to a corner of the view at that depth. Zero without.
        corner: f32,
        /// Spheres, with the radius in w: where a light's view is read, and where a finer one is read in its place.
        outer: Vec4,
        inner: Vec4,
        list: u32,
        mirrored_list: u32,
        required_flags: u32,
        /// As the pass's, for this view alone. Negative keeps every caster.
        margin: f32,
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

/// What reads the suns' shadows, besides the instances that the GPU finds in view.
#[derive(Clone, Copy, Debug)]
pub struct Receivers {
    /// A box about them: the least and the greatest.
    pub corners: [Vec3; 2],
    /// All that reads a shadow is seen by the first camera or by this one. `None` if there are more.
    pub other_camera: Option<u32>,
}

impl Receivers {
    pub const ANYWHERE: [Vec3; 2] = [Vec3::splat(-1e20), Vec3::splat(1e20)];
    pub const NONE: [Vec3; 2] = [Self::ANYWHERE[1], Self::ANYWHERE[0]];
}

/// Where a light's view is read.
#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    pub outer: Sphere,
    /// Where a finer view is read in its place.
    pub inner: Option<Sphere>,
    /// For a cascade: the way to its sun, and the metres from a receiver within which its shadow is read.
    pub sun: Option<(Vec3, f32)>,
}

pub struct CullPlan {
    /// Cameras, and then lights.
    pub views: Vec<CullView>,
    pub cameras: usize,
    /// 2 if a camera has a list for mirrored instances too, and otherwise 1.
    pub lists_per_camera: u32,
    pub lists: u32,
    /// The way to the one sun whose casters are held against the receivers, and its cascades' widest margin.
    pub sun: Option<(Vec3, f32)>,
    pub receivers: Receivers,
    /// The pixels by which a level of detail may move a silhouette.
    pub lod_error: f32,
    most_lists: usize,
}

impl CullPlan {
    pub fn new(batches: &Batches, lod_error: f32) -> Self {
        let list_bytes = (batches.capacity_bound() * size_of::<Slot>()).max(batches.draw_count * DRAW_BYTES);
        Self {
            views: Vec::new(),
            cameras: 0,
            lists_per_camera: 1 + u32::from(batches.list.iter().any(|batch| batch.may_be_mirrored)),
            lists: 0,
            sun: None,
            receivers: Receivers { corners: Receivers::ANYWHERE, other_camera: None },
            lod_error,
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
        let own = CullView { required_flags, ..CullView::new(&view, view.frustum(), self.lod_error * view.pixel()) };
        self.add(view, own, self.lists_per_camera)
    }

    /// `side` is its texels across. Both faces cast shadows, so a light needs no list for mirrored instances.
    pub fn add_light(&mut self, view: View, frustum: Frustum, side: u32, coverage: Coverage) -> Option<CulledView> {
        if self.room() == 0 {
            return None;
        }
        // A shadow's bias hides an error of one texel, and no more.
        let tolerance = self.lod_error.min(1.0) * 2.0 * view.half_extent.y / side as f32;
        let sun = coverage.sun.filter(|&(toward, _)| self.sun.is_none_or(|(first, _)| first == toward));
        if let Some((toward, margin)) = sun {
            self.sun = Some((toward, self.sun.map_or(margin, |(_, widest)| widest.max(margin))));
        }
        let packed = |sphere: Sphere| sphere.center.extend(sphere.radius);
        let own = CullView {
            outer: packed(coverage.outer),
            inner: coverage.inner.map_or(NOWHERE, packed),
            required_flags: VISIBLE | CASTS_SHADOWS,
            margin: sun.map_or(-1.0, |(_, margin)| margin),
            ..CullView::new(&view, frustum, tolerance)
        };
        Some(self.add(view, own, 1))
    }

    fn add(&mut self, view: View, own: CullView, lists: u32) -> CulledView {
        let (list, mirrored_list) = (self.lists, self.lists + lists - 1);
        self.lists += lists;
        self.views.push(CullView { list, mirrored_list, ..own });
        CulledView { view, list, mirrored_list }
    }
}

impl CullView {
    fn new(view: &View, frustum: Frustum, tolerance: f32) -> Self {
        let (eye, forward, corner) = (view.eye, view.forward, view.perspective * view.corner());
        Self { planes: frustum.0, eye, tolerance, forward, corner, outer: NOWHERE, margin: -1.0, ..Self::default() }
    }
}
