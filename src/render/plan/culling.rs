//! The views that the cull pass tests instances against.
//!
//! Each view gets a **list**, in which the cull pass leaves the visible instances and their indirect draws. If any
//! instance may be mirrored, a camera gets a second list for those.

use glam::{Vec2, Vec3, Vec4};

use super::batches::Batches;
use super::lamp_shadows::LampFace;
use super::views::{Frustum, View};
use crate::id::Slot;
use crate::render::constants::{
    CASTS_SHADOWS, CLUSTER_COUNT, MOST_VIEWS, OUTLINED, OUTLINED_THROUGH, STORAGE_LIMIT, VISIBLE,
};
use crate::scene::{OutlineLayer, Sphere};
use crate::shader_struct::shader_struct;

/// The size of an indexed indirect draw's arguments, which are five words.
const DRAW_BYTES: usize = 20;
/// A sphere, as its centre and radius, that touches nothing.
const NOWHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, -1e30);
/// The `margin` of a view whose casters are not tested against the receivers.
const NO_SWEEP: f32 = -1.0;

shader_struct! {
    /// A view as `cull.wgsl` reads it.
    pub struct CullView {
        /// The planes of the frustum, which face inwards.
        planes: [Vec4; 6],
        eye: Vec3,
        /// The error that a level of detail may have, in metres. In perspective it holds at a depth of one metre,
        /// and for a lamp at a distance of one metre.
        tolerance: f32,
        forward: Vec3,
        /// The distance to a corner of the view at a depth of one metre, or zero for an orthographic view.
        corner: f32,
        /// The sphere within which shaders read this light's shadow map, with its radius in `w`.
        outer: Vec4,
        /// The sphere within which a finer cascade is read instead, with its radius in `w`.
        inner: Vec4,
        list: u32,
        mirrored_list: u32,
        /// The flags that a node must have to be drawn in this view.
        required_flags: u32,
        /// This cascade's `SunSweep::margin`. If it is negative, casters are not tested against the receivers.
        margin: f32,
    }

    /// The space in which a lamp's shadow falls. No camera draws a mesh there more coarsely than the lamp does, because
    /// the finer mesh would cast shadows on the coarser one.
    pub struct LampCone {
        pub center: Vec3,
        pub radius: f32,
        /// The axis of a narrow spot, or zero for a lamp whose shadow falls all round it.
        pub axis: Vec3,
        /// The `CullView::tolerance` of the lamp's largest tiles.
        pub tolerance: f32,
        /// The cosine and the sine of the angle from the axis to the edge of the cone.
        pub edge: Vec2,
        pub _padding: [u32; 2],
    }
}

/// A view, and the lists in which the cull pass leaves its instances.
#[derive(Clone, Copy, Debug)]
pub struct CulledView {
    pub view: View,
    /// The frustum that instances are culled to. A sun's reaches further towards the sun than its `view` does.
    pub frustum: Frustum,
    pub list: u32,
    /// The list for instances with a negative scale, which are drawn with the other winding.
    pub mirrored_list: u32,
}

/// What the CPU knows about the surfaces that receive a sun's shadow. The cull pass adds the instances in view.
#[derive(Clone, Copy, Debug)]
pub struct Receivers {
    /// The lowest and highest corners of a box around the receivers that are not instances, such as waters.
    pub corners: [Vec3; 2],
    /// The index of a view that, together with view 0, sees every receiver. It is `None` if two views are not enough.
    pub other_camera: Option<u32>,
}

impl Receivers {
    /// The corners of a box that holds everything.
    pub const ANYWHERE: [Vec3; 2] = [Vec3::splat(-1e20), Vec3::splat(1e20)];
    /// The corners of an empty box.
    pub const NONE: [Vec3; 2] = [Self::ANYWHERE[1], Self::ANYWHERE[0]];
}

/// How to sweep a sun's casters towards the receivers, to find those whose shadows can be seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct SunSweep {
    pub toward_sun: Vec3,
    /// The distance from a receiver within which its shadow map is read, in metres. It covers the filter and the bias.
    pub margin: f32,
}

/// The part of the world in which shaders read the shadow map of a light's view.
#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    pub outer: Sphere,
    /// The sphere within which a finer cascade is read instead.
    pub inner: Option<Sphere>,
    /// The sweep, if the view is a sun's cascade.
    pub sun: Option<SunSweep>,
}

/// The views of one vantage, and the lists that they have been given.
pub struct CullPlan {
    /// The cameras' views, followed by the lights'.
    pub views: Vec<CullView>,
    /// The number of views that are cameras.
    pub cameras: usize,
    /// The number of lists that a camera has: 2 if any instance may be mirrored, and otherwise 1.
    pub lists_per_camera: u32,
    /// The number of lists that have been given out.
    pub lists: u32,
    /// The sweep of the first sun that has cascades, with the widest margin among them. The casters of a sun in any
    /// other direction are not swept.
    pub sun: Option<SunSweep>,
    pub receivers: Receivers,
    /// Every lamp that has a shadow, whether or not this vantage draws it.
    pub lamps: Vec<LampCone>,
    /// The distance by which a level of detail may move a silhouette, in pixels.
    pub lod_error: f32,
    /// The number of lists that fit in the buffers.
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
            lamps: Vec::new(),
            lod_error,
            most_lists: (STORAGE_LIMIT / list_bytes.max(1)).min(MOST_VIEWS),
        }
    }

    /// Returns how many more views lights may add.
    pub fn room(&self) -> usize {
        self.most_lists.saturating_sub(self.lists as usize)
    }

    /// Adds a camera's view. Cameras must be added before lights, and there is always room for them.
    pub fn add_camera(&mut self, view: View) -> CulledView {
        self.add_camera_that_sees(view, VISIBLE)
    }

    /// Adds a camera that sees only the instances that have an outline in this layer.
    pub fn add_outlined(&mut self, view: View, layer: OutlineLayer) -> CulledView {
        let flag = match layer {
            OutlineLayer::Seen => OUTLINED,
            OutlineLayer::Through => OUTLINED_THROUGH,
        };
        self.add_camera_that_sees(view, VISIBLE | flag)
    }

    fn add_camera_that_sees(&mut self, view: View, required_flags: u32) -> CulledView {
        let view = View { first_cluster: self.cameras as u32 * CLUSTER_COUNT, ..view };
        self.cameras += 1;
        let cull_view =
            CullView { required_flags, ..CullView::new(&view, view.frustum(), self.lod_error * view.pixel()) };
        self.add(view, cull_view, self.lists_per_camera)
    }

    /// Adds a view from a sun or the sky, whose tile is `side` texels wide, or returns `None` if there is no room. Both
    /// faces of a triangle cast shadows, so a light needs no list for mirrored instances.
    pub fn add_light(&mut self, view: View, frustum: Frustum, side: u32, coverage: Coverage) -> Option<CulledView> {
        if self.room() == 0 {
            return None;
        }
        let tolerance = self.caster_tolerance(&view, side);
        let mut margin = NO_SWEEP;
        if let Some(sweep) = coverage.sun {
            let first = self.sun.get_or_insert(sweep);
            if first.toward_sun == sweep.toward_sun {
                first.margin = first.margin.max(sweep.margin);
                margin = sweep.margin;
            }
        }
        let packed = |sphere: Sphere| sphere.center.extend(sphere.radius);
        let cull_view = CullView {
            outer: packed(coverage.outer),
            inner: coverage.inner.map_or(NOWHERE, packed),
            required_flags: VISIBLE | CASTS_SHADOWS,
            margin,
            ..CullView::new(&view, frustum, tolerance)
        };
        Some(self.add(view, cull_view, 1))
    }

    /// Adds the view of a lamp's face. The caller must have made sure that there is room.
    pub fn add_lamp(&mut self, face: &LampFace) -> CulledView {
        let view = face.view();
        // The projection has no far plane, but nothing beyond the lamp's range needs to be drawn.
        let mut frustum = view.frustum();
        frustum.0[5] = (-view.forward).extend(face.bounds.radius + view.forward.dot(view.eye));
        let cull_view = CullView::new(&view, frustum, self.lamp_tolerance(face));
        self.add(view, CullView { required_flags: VISIBLE | CASTS_SHADOWS, ..cull_view }, 1)
    }

    /// Returns a face's `CullView::tolerance`. It allows for the corners, which a perspective projection magnifies.
    pub fn lamp_tolerance(&self, face: &LampFace) -> f32 {
        let view = face.view();
        self.caster_tolerance(&view, face.tile.side) / view.corner()
    }

    /// Returns the error that a caster's level of detail may have, in view units. It is one texel at most, because that
    /// is all that a shadow's bias hides.
    fn caster_tolerance(&self, view: &View, side: u32) -> f32 {
        self.lod_error.min(1.0) * 2.0 * view.half_extent.y / side as f32
    }

    fn add(&mut self, view: View, cull_view: CullView, lists: u32) -> CulledView {
        let list = self.lists;
        let mirrored_list = list + lists - 1;
        self.lists += lists;
        self.views.push(CullView { list, mirrored_list, ..cull_view });
        CulledView { view, frustum: Frustum(cull_view.planes), list, mirrored_list }
    }
}

impl CullView {
    fn new(view: &View, frustum: Frustum, tolerance: f32) -> Self {
        Self {
            planes: frustum.0,
            eye: view.eye,
            tolerance,
            forward: view.forward,
            corner: view.perspective * view.corner(),
            outer: NOWHERE,
            margin: NO_SWEEP,
            ..Self::default()
        }
    }
}
