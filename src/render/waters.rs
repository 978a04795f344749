//! Which waters a shot sees, and which of them is the mirror.

use glam::UVec2;

use super::Context;
use super::views::View;
use crate::scene::{Sheet, Sphere};

pub struct Waters {
    /// Largest first. That one gets the mirror image.
    pub visible: Vec<Sheet>,
    /// The water that the camera is in.
    pub overhead: Option<Sheet>,
}

impl Waters {
    pub fn in_sight(context: &Context<'_>, camera: &View) -> Self {
        let mut visible: Vec<Sheet> = context.stage.sheets(context.moment).map(|(_, sheet)| sheet).collect();
        let is_over_eye = |sheet: &&Sheet| sheet.center.y > camera.eye.y && sheet.spans(camera.eye);
        let overhead = visible.iter().filter(is_over_eye).min_by(|a, b| a.center.y.total_cmp(&b.center.y)).copied();

        let frustum = camera.frustum();
        visible.retain(|sheet| {
            frustum.touches(Sphere { center: sheet.center, radius: sheet.half_size.length() + sheet.body.wave_height })
        });
        visible.sort_by(|a, b| b.half_size.element_product().total_cmp(&a.half_size.element_product()));
        Self { visible, overhead }
    }

    pub fn mirror_view(&self, context: &Context<'_>, camera: &View) -> Option<View> {
        let (level, scale) = (self.visible.first()?.center.y, context.settings.reflection_scale);
        let size = (camera.size * scale).ceil().as_uvec2().max(UVec2::ONE);
        (scale > 0.0 && camera.eye.y > level).then(|| camera.mirrored(level, size))
    }
}
