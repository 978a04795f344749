//! Finds which waters a vantage sees, and which of them reflects the scene.

use glam::{UVec2, Vec3};

use super::culling::Receivers;
use super::views::View;
use crate::playback::Playback;
use crate::render::constants::SORTED_WATERS;
use crate::scene::{Moment, Sphere, WaterPlane};

pub struct Waters {
    /// The waters in view, largest first. Only the first reflects the scene.
    pub visible: Vec<WaterPlane>,
    /// The nearest water that the camera is under, if any.
    pub overhead: Option<WaterPlane>,
}

impl Waters {
    pub fn in_sight(playback: &Playback, moment: Moment, camera: &View) -> Self {
        let mut visible: Vec<WaterPlane> = playback.water_planes(moment).collect();
        let is_over_eye = |plane: &&WaterPlane| plane.center.y > camera.eye.y && plane.spans(camera.eye);
        let overhead = visible.iter().filter(is_over_eye).min_by(|a, b| a.center.y.total_cmp(&b.center.y)).copied();

        let frustum = camera.frustum();
        visible.retain(|plane| {
            frustum.touches(Sphere { center: plane.center, radius: plane.half_size.length() + plane.body.wave_height })
        });
        visible.sort_by(|a, b| b.half_size.element_product().total_cmp(&a.half_size.element_product()));
        Self { visible, overhead }
    }

    /// Returns the lowest and highest corners of a box around the waters in view.
    pub fn corners(&self) -> [Vec3; 2] {
        self.visible.iter().fold(Receivers::NONE, |[low, high], plane| {
            let extent = Vec3::splat(plane.half_size.length()).with_y(plane.body.wave_height);
            [low.min(plane.center - extent), high.max(plane.center + extent)]
        })
    }

    /// Returns whether any part of `bounds` may lie on the far side of a water's plane from the camera. Only the
    /// `SORTED_WATERS` largest waters in view count.
    pub fn may_hide(&self, bounds: Sphere, camera: &View) -> bool {
        self.visible.iter().take(SORTED_WATERS).any(|plane| {
            let level = plane.center.y;
            let height_toward_camera = (bounds.center.y - level) * (camera.eye.y - level).signum();
            height_toward_camera < bounds.radius
        })
    }

    /// Returns the view that the largest water in view reflects, at `scale` times the camera's resolution. There is
    /// none if `scale` is zero or the camera is below that water.
    pub fn reflected_view(&self, camera: &View, scale: f32) -> Option<View> {
        let level = self.visible.first()?.center.y;
        let size = reflection_size(camera, scale);
        if scale > 0.0 && camera.eye.y > level { Some(camera.reflected(level, size)) } else { None }
    }
}

/// Returns the size in pixels of a reflection at `scale` times a camera's resolution.
pub fn reflection_size(camera: &View, scale: f32) -> UVec2 {
    (camera.size * scale).ceil().as_uvec2().max(UVec2::ONE)
}
