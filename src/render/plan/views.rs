//! The views of a frame: where each one is, what it sees, and how it projects that.

use std::ops::Range;

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::render::sample::Sample;
use crate::scene::{Aabb, Focus, Lens, Sphere, Viewpoint};
use crate::shader_struct::shader_struct;

shader_struct! {
    /// A camera, or a light's view of the scene, as shaders read it.
    ///
    /// Several fields are in **view units**. In perspective those are metres at a depth of one metre, and in an
    /// orthographic view they are metres at any depth.
    pub struct View {
        /// The projection of a position relative to `eye`. Subtracting `eye` first keeps it precise far from the
        /// origin.
        pub clip_from_eye: Mat4,
        pub eye: Vec3,
        /// 1 for a perspective view, and 0 for an orthographic one.
        pub perspective: f32,
        pub right: Vec3,
        /// Which transparent fragments to keep: `BEHIND_WATER`, `BEFORE_WATER`, or 0 for all.
        pub water_side: f32,
        pub up: Vec3,
        /// The index of this camera's first light cluster.
        pub first_cluster: u32,
        pub forward: Vec3,
        /// The depth at which the first slice of light clusters ends, in metres.
        pub first_slice: f32,
        /// Half the width and height of the view, in view units.
        pub half_extent: Vec2,
        /// The size of the viewport, in pixels.
        pub size: Vec2,
        /// The time that a material's shader sees, in seconds.
        pub time: f32,
        /// The number of rendered pixels along the side of one pixel of the final picture.
        pub supersample: f32,
        /// The offset by which this draw of a mesh's lines or points is shifted, in rendered pixels.
        pub wire_offset: Vec2,
        /// The offset of the view's middle, in view units. It jitters each `Sample` of a picture.
        pub shift: Vec2,
        /// The phase of dither patterns, from 0 to 1. It differs for each `Sample` of a picture.
        pub dither: f32,
        /// The number of mipmap levels to add when a material's textures are read.
        pub mip_bias: f32,
        /// 1 if this view blends the instances that fade, in draws of their own, and 0 if it dithers them.
        pub blends_fades: u32,
        /// Which transparent fragments to keep where glass splits them: 1 for those in front of it, and 0 for the rest.
        pub is_before_glass: u32,
        pub _padding: [u32; 2],
    }
}

impl View {
    /// Returns a camera's view. Its depth is reversed, and in perspective it has no far plane.
    pub fn of_camera(viewpoint: &Viewpoint, size: UVec2) -> Self {
        let half_extent = viewpoint.half_extent(size.x as f32 / size.y as f32);
        let axes = Mat3::from_quat(viewpoint.rotation);
        let view = match viewpoint.lens {
            Lens::Perspective { .. } => Self::perspective(viewpoint.position, axes, half_extent, viewpoint.near),
            Lens::Orthographic { height } => {
                Self::orthographic(viewpoint.position, axes, half_extent, 0.0..orthographic_far(height))
            }
        };
        // With this first slice, the light clusters reach a few times as far as the shadows do.
        Self { size: size.as_vec2(), first_slice: viewpoint.shadow_reach / 500.0, ..view }
    }

    pub fn blending_fades(self, blends_fades: bool) -> Self {
        Self { blends_fades: blends_fades.into(), ..self }
    }

    /// Returns this view for one sample: from a point on the lens, through a point in each pixel. The plane that is in
    /// focus does not move.
    pub fn sampled(self, sample: Sample, focus: Focus) -> Self {
        let on_lens = sample.on_lens() * focus.aperture * self.perspective;
        let shift = sample.in_pixel() * 2.0 * self.half_extent / self.size - on_lens / focus.distance;
        let eye = self.eye + self.right * on_lens.x + self.up * on_lens.y;
        // The samples already filter over the pixel, so textures are read a level finer to avoid filtering twice.
        let view = Self { eye, shift, dither: sample.dither(), mip_bias: -1.0, ..self };
        view.with_projection(self.clip_from_eye.row(2), self.clip_from_eye.row(3))
    }

    /// Returns this view with each pixel's centre moved by an offset in pixels, to the right and up.
    pub fn shifted(self, offset: Vec2) -> Self {
        let view = Self { shift: self.shift + offset * self.pixel(), ..self };
        view.with_projection(self.clip_from_eye.row(2), self.clip_from_eye.row(3))
    }

    /// Returns a perspective view with no far plane. The columns of `axes` point right, up and back.
    pub fn perspective(eye: Vec3, axes: Mat3, half_extent: Vec2, near: f32) -> Self {
        let view = Self::unprojected(eye, axes, half_extent);
        Self { perspective: 1.0, ..view.with_projection(Vec4::W * near, view.forward.extend(0.0)) }
    }

    /// Returns an orthographic view, whose near and far planes are at the start and end of `depths`.
    pub fn orthographic(eye: Vec3, axes: Mat3, half_extent: Vec2, depths: Range<f32>) -> Self {
        Self::unprojected(eye, axes, half_extent)
            .with_projection(axes.z_axis.extend(depths.end) / (depths.end - depths.start), Vec4::W)
    }

    fn unprojected(eye: Vec3, axes: Mat3, half_extent: Vec2) -> Self {
        Self { eye, right: axes.x_axis, up: axes.y_axis, forward: -axes.z_axis, half_extent, ..Self::default() }
    }

    /// Returns this view with its projection set. `z` and `w` are the last two rows of the matrix.
    fn with_projection(self, z: Vec4, w: Vec4) -> Self {
        let x = (self.right.extend(0.0) - self.shift.x * w) / self.half_extent.x;
        let y = (self.up.extend(0.0) - self.shift.y * w) / self.half_extent.y;
        Self { clip_from_eye: Mat4::from_cols(x, y, z, w).transpose(), ..self }
    }

    /// Returns this view mirrored in a water at height `level`. It is also flipped left to right, so that faces keep
    /// their winding. A pixel's reflection is therefore read from the opposite column.
    ///
    /// The near plane is the water itself, as in Lengyel 2005, "Oblique View Frustum Depth Projection and Clipping". So
    /// nothing below the water shows, and no shader has to discard.
    pub fn reflected(self, level: f32, size: UVec2) -> Self {
        let flip = Vec3::new(1.0, -1.0, 1.0);
        let eye = self.eye.with_y(2.0 * level - self.eye.y);
        let view = Self {
            eye,
            right: -self.right * flip,
            up: self.up * flip,
            forward: self.forward * flip,
            size: size.as_vec2(),
            shift: self.shift * Vec2::new(-1.0, 1.0),
            ..self
        };
        let height = Vec3::Y.extend(eye.y - level);
        // The stored depth is `1 - height / (w * greatest)`, which must not fall below zero anywhere in view.
        let (w, greatest) = if self.perspective > 0.0 {
            (view.forward.extend(0.0), self.corner())
        } else {
            (Vec4::W, orthographic_far(2.0 * self.half_extent.y))
        };
        view.with_projection(w - height / greatest, w)
    }

    /// Returns how far a point is ahead of the eye, in metres.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.forward)
    }

    /// Returns the height of a pixel, in view units.
    pub fn pixel(&self) -> f32 {
        2.0 * self.half_extent.y / self.size.y
    }

    /// Returns the distance to a corner of a perspective view at a depth of one metre.
    pub fn corner(&self) -> f32 {
        self.half_extent.extend(1.0).length()
    }

    /// Returns how many metres any part of a sphere may move without its image moving by more than a pixel.
    pub fn tolerance(&self, sphere: Sphere) -> f32 {
        let depth = (self.depth_of(sphere.center) - sphere.radius).max(0.0);
        // A perspective projection magnifies what is away from the middle of the view.
        let slant = ((sphere.center.distance(self.eye) + sphere.radius) / depth).min(self.corner());
        self.pixel() * if self.perspective > 0.0 { depth / slant } else { 1.0 }
    }

    pub fn frustum(&self) -> Frustum {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.clip_from_eye.row(row));
        Frustum([w + x, w - x, w + y, w - y, w - z, z].map(|plane| {
            // A plane at infinity has no normal, and everything is inside it.
            let (normal, length) = plane.truncate().normalize_and_length();
            if length > 0.0 { normal.extend(plane.w / length - normal.dot(self.eye)) } else { Vec4::W }
        }))
    }
}

/// Returns the far plane's distance for an orthographic view of this height. It is far enough for any scene that the
/// height suits, and near enough for depth to be finer than a pixel.
fn orthographic_far(height: f32) -> f32 {
    (height * 200.0).max(2000.0)
}

/// Six planes in world space that face inwards. The far plane is the last.
#[derive(Clone, Copy, Debug)]
pub struct Frustum(pub [Vec4; 6]);

impl Frustum {
    pub fn touches(&self, sphere: Sphere) -> bool {
        self.0.iter().all(|plane| plane.dot(sphere.center.extend(1.0)) >= -sphere.radius)
    }

    /// Returns whether a box lies wholly outside one of the planes.
    pub fn excludes(&self, aabb: &Aabb) -> bool {
        let innermost_corner = |plane: &Vec4| Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), aabb.max, aabb.min);
        self.0.iter().any(|plane| plane.dot(innermost_corner(plane).extend(1.0)) < 0.0)
    }

    /// Returns how far a point is outside the plane that it is farthest outside, or zero if it is inside them all.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        self.0.iter().map(|plane| -plane.dot(point.extend(1.0))).fold(0.0, f32::max)
    }
}
