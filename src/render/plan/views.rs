//! The views of a frame: what each sees, and how it projects that.

use std::ops::Range;

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::render::sample::Sample;
use crate::scene::{Focus, Lens, Sphere, Viewpoint};
use crate::shader_struct::shader_struct;

shader_struct! {
    pub struct View {
        /// Takes positions relative to `eye`, which keeps it precise far from the origin.
        pub clip_from_eye: Mat4,
        pub eye: Vec3,
        /// 1 in perspective and 0 without.
        pub perspective: f32,
        pub right: Vec3,
        /// Which transparent fragments to keep: 1 those behind water, -1 the others, 0 all.
        pub water_side: f32,
        pub up: Vec3,
        pub first_cluster: u32,
        pub forward: Vec3,
        /// The depth at which the first slice of clusters ends.
        pub first_slice: f32,
        /// Half the width and height: at one metre in perspective, and anywhere without.
        pub half_extent: Vec2,
        pub size: Vec2,
        /// For a material's shader.
        pub time: f32,
        /// For lines and points: the samples along a pixel's side, and by how many this draw is shifted.
        pub supersample: f32,
        pub wire_offset: Vec2,
        /// For one of many samples: where the middle of the view is, as `half_extent` measures; how far patterns
        /// over the pixels are moved on, from 0 to 1; and how many levels coarser textures are read.
        pub shift: Vec2,
        pub dither: f32,
        pub mip_bias: f32,
    }
}

impl View {
    /// A camera's view, with reversed depth and no far plane in perspective.
    pub fn of_camera(viewpoint: &Viewpoint, size: UVec2) -> Self {
        let half_extent = viewpoint.half_extent(size.x as f32 / size.y as f32);
        let axes = Mat3::from_quat(viewpoint.rotation);
        let view = match viewpoint.lens {
            Lens::Perspective { .. } => Self::perspective(viewpoint.position, axes, half_extent, viewpoint.near),
            Lens::Orthographic { height } => {
                Self::orthographic(viewpoint.position, axes, half_extent, 0.0..orthographic_reach(height))
            }
        };
        // The slices of clusters then reach a few times as far as the shadows do.
        Self { size: size.as_vec2(), first_slice: viewpoint.shadow_reach / 500.0, ..view }
    }

    /// From a point of the lens, through a point of each pixel. What is in focus stays where it was.
    pub fn sampled(self, sample: Sample, focus: Focus) -> Self {
        let on_lens = sample.on_lens() * focus.aperture * self.perspective;
        let shift = sample.in_pixel() * 2.0 * self.half_extent / self.size - on_lens / focus.distance;
        let eye = self.eye + self.right * on_lens.x + self.up * on_lens.y;
        // The samples filter over the pixel, and a texture's own filter would do so again.
        let view = Self { eye, shift, dither: sample.dither(), mip_bias: -1.0, ..self };
        view.projecting(self.clip_from_eye.row(2), self.clip_from_eye.row(3))
    }

    /// `axes` are right, up and back.
    pub fn perspective(eye: Vec3, axes: Mat3, half_extent: Vec2, near: f32) -> Self {
        let view = Self::placed(eye, axes, half_extent);
        Self { perspective: 1.0, ..view.projecting(Vec4::W * near, view.forward.extend(0.0)) }
    }

    pub fn orthographic(eye: Vec3, axes: Mat3, half_extent: Vec2, depths: Range<f32>) -> Self {
        Self::placed(eye, axes, half_extent)
            .projecting(axes.z_axis.extend(depths.end) / (depths.end - depths.start), Vec4::W)
    }

    fn placed(eye: Vec3, axes: Mat3, half_extent: Vec2) -> Self {
        Self { eye, right: axes.x_axis, up: axes.y_axis, forward: -axes.z_axis, half_extent, ..Self::default() }
    }

    /// Sets the projection from its last two rows.
    fn projecting(self, z: Vec4, w: Vec4) -> Self {
        let x = (self.right.extend(0.0) - self.shift.x * w) / self.half_extent.x;
        let y = (self.up.extend(0.0) - self.shift.y * w) / self.half_extent.y;
        Self { clip_from_eye: Mat4::from_cols(x, y, z, w).transpose(), ..self }
    }

    /// The view that a level water reflects. It is flipped left to right, so that faces keep their winding:
    /// a thing's image falls on the pixel opposite the one where the camera sees it.
    ///
    /// The near plane is the water itself, as in Lengyel 2005, "Oblique View Frustum Depth
    /// Projection and Clipping", so nothing below it shows and no shader has to discard.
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
        // Depth falls with height over w, which must not take it past zero anywhere in view.
        let (w, greatest) = if self.perspective > 0.0 {
            (view.forward.extend(0.0), self.corner())
        } else {
            (Vec4::W, orthographic_reach(2.0 * self.half_extent.y))
        };
        view.projecting(w - height / greatest, w)
    }

    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.forward)
    }

    /// A pixel's height, as `half_extent` measures.
    pub fn pixel(&self) -> f32 {
        2.0 * self.half_extent.y / self.size.y
    }

    /// In perspective, the distance to a corner of the view at a depth of one metre.
    pub fn corner(&self) -> f32 {
        self.half_extent.extend(1.0).length()
    }

    /// The metres that any part of a sphere may move without its image moving by more than a pixel.
    pub fn tolerance(&self, sphere: Sphere) -> f32 {
        let depth = (self.depth_of(sphere.center) - sphere.radius).max(0.0);
        // Away from the middle, a projection stretches things.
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

/// Far enough for any scene that the view's height suits, and still finer than a pixel in depth.
fn orthographic_reach(height: f32) -> f32 {
    (height * 200.0).max(2000.0)
}

/// Planes that face inwards, with the far one last.
#[derive(Clone, Copy)]
pub struct Frustum(pub [Vec4; 6]);

impl Frustum {
    pub fn touches(&self, sphere: Sphere) -> bool {
        self.0.iter().all(|plane| plane.dot(sphere.center.extend(1.0)) >= -sphere.radius)
    }
}
