//! Decides, from a view alone, which parts of a map are in sight and how fine they must be.

use glam::{Affine3A, BVec3, Vec2, Vec3};

use super::patch_mesh::Piece;
use crate::scene::{GroundView, Lens, MAP_LEVEL_FADE, PICTURE_POINTS, aspect_of};

pub struct Sight {
    camera_from_ground: Affine3A,
    /// The eye, in the ground's space.
    eye: Vec3,
    /// The metres of the world in one of the ground's.
    scale: f32,
    /// Half the view's width and height, one metre ahead if `has_perspective`.
    half_extent: Vec2,
    has_perspective: bool,
    /// The height of the picture in pixels.
    pixels: f32,
    is_level: bool,
}

impl Sight {
    pub fn new(view: &GroundView, is_level: bool) -> Self {
        let viewpoint = view.viewpoint;
        let world_from_camera = Affine3A::from_rotation_translation(viewpoint.rotation, viewpoint.position);
        Self {
            camera_from_ground: world_from_camera.inverse() * view.world_from_ground,
            eye: view.world_from_ground.inverse().transform_point3(viewpoint.position),
            scale: view.world_from_ground.x_axis.length(),
            half_extent: viewpoint.half_extent(aspect_of(view.size)),
            has_perspective: matches!(viewpoint.lens, Lens::Perspective { .. }),
            pixels: view.size[1] as f32,
            is_level,
        }
    }

    /// Returns about how many texels of a patch a point spans. It goes in steps, so that a window that is being resized
    /// seldom has its patches painted again.
    pub fn texels_per_point(&self) -> f32 {
        ((4.0 * (self.pixels / PICTURE_POINTS).log2()).round() / 4.0).exp2()
    }

    fn corners(&self, piece: &Piece) -> [Vec3; 8] {
        let [low, high] = piece.corners;
        let corner = |bits: usize| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low);
        std::array::from_fn(|bits| self.camera_from_ground.transform_point3(corner(bits)))
    }

    /// Returns whether a piece may be in the picture, which it is not if it is wholly beyond one side of the view.
    pub fn sees(&self, piece: &Piece) -> bool {
        let beyond = |corner: Vec3| {
            let reach = self.half_extent * if self.has_perspective { -corner.z } else { 1.0 };
            let across = corner.truncate();
            across.cmpgt(reach).bitmask() | (-across).cmpgt(reach).bitmask() << 2 | u32::from(corner.z > 0.0) << 4
        };
        self.corners(piece).into_iter().map(beyond).fold(u32::MAX, |all, sides| all & sides) == 0
    }

    /// Returns whether any pixel of a piece would show its level, and not only a coarser one. `sample_patch` in
    /// `maps.wgsl` makes the same choice for each pixel.
    pub fn needs(&self, piece: &Piece) -> bool {
        let [low, high] = piece.corners;
        let pixel = 2.0 * self.half_extent.y / self.pixels;
        let footprint = if self.has_perspective {
            let distance = self.scale * self.eye.distance(self.eye.max(low).min(high));
            let nearest_corner = self.corners(piece).into_iter().map(|corner| -corner.z).fold(f32::MAX, f32::min);
            let depth = nearest_corner.max(distance / self.half_extent.extend(1.0).length());
            // Level ground is seen ever more steeply, so a pixel covers more of it than its depth alone says.
            let slant = if self.is_level { depth / (self.scale * (self.eye.y - low.y).abs()).max(1e-6) } else { 1.0 };
            pixel * depth * slant.sqrt()
        } else {
            pixel
        };
        footprint < self.scale * piece.texel * (0.5 + MAP_LEVEL_FADE).exp2()
    }
}
