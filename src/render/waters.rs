//! Which waters a shot sees, and where each lies.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::Context;
use super::views::View;
use crate::scene::{Sphere, WaterBody};

/// A water at the displayed moment. It follows its node's place, heading and scale, but stays level.
#[derive(Clone, Copy)]
pub struct Sheet {
    pub body: WaterBody,
    pub center: Vec3,
    /// Unit vectors along its sides, in the XZ plane.
    pub axes: [Vec2; 2],
    pub half_size: Vec2,
}

impl Sheet {
    /// A point's X and Z along the sheet's own sides.
    pub fn local(&self, point: Vec3) -> Vec2 {
        self.axes.map(|axis| axis.dot((point - self.center).xz())).into()
    }
}

pub struct Waters {
    /// Largest first. That one gets the mirror image.
    pub visible: Vec<Sheet>,
    /// The water that the camera is in.
    pub overhead: Option<Sheet>,
}

impl Waters {
    pub fn in_sight(context: &Context<'_>, camera: &View) -> Self {
        let stage = context.stage;
        let sheets = stage.waters.iter().filter_map(|(&slot, body)| {
            let node = stage.slot(slot).filter(|node| stage.is_shown(node))?;
            let (matrix, body) = (stage.world_from_node(node, context.moment, None), body.at(context.moment));
            let x_axis = matrix.x_axis.xz().normalize_or(Vec2::X);
            let half_size = body.size / 2.0 * Vec2::new(matrix.x_axis.length(), matrix.z_axis.length());
            Some(Sheet { body, center: matrix.translation.into(), axes: [x_axis, x_axis.perp()], half_size })
        });
        let mut visible: Vec<Sheet> = sheets.filter(|sheet| sheet.half_size.min_element() > 0.0).collect();
        let is_over_eye = |sheet: &&Sheet| {
            sheet.center.y > camera.eye.y && sheet.local(camera.eye).abs().cmplt(sheet.half_size).all()
        };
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
