//! Measures how large each casting lamp's light is on screen, and ranks the lamps.
//!
//! Every choice about a lamp's shadow compares a measure with a threshold, and is blended near that threshold. Each
//! measure is continuous in the camera and in the lamp, and reaches zero just as the light leaves the view. The measure
//! at a given rank is continuous too, even where two lamps swap ranks. So no shadow jumps, although nothing is remembered.

use super::lights::CastingLamp;
use super::views::{Frustum, View};
use crate::scene::Sphere;

/// The exposed illuminance down to which a lamp's light counts towards its size. A shadow is hard to see in less.
const TELLING_LUX: f32 = 0.02;
/// The tangent of half the default lens. An orthographic view is measured as if through this lens, from as far away as
/// shows the same height.
const DEFAULT_TANGENT: f32 = 0.414;
/// The most by which a lamp's prominence is raised to break ties. Lamps in a ring would otherwise all cross a threshold
/// together, and leave no room to fade.
const TIE_BREAK: f32 = 0.15;

/// A lamp whose light is in sight.
pub struct SeenLamp<'a> {
    pub lamp: &'a CastingLamp,
    pub bounds: Sphere,
    /// The width on screen of the far end of one face of the lamp's shadow, in pixels. A tile with this side would have
    /// about one texel for each pixel.
    pub span: f32,
    /// How much the lamp's shadow would be missed. This is its span, lowered towards the edges of the picture. Lamps
    /// that are seen from above have much the same span, and would otherwise trade their shadows at every step.
    pub prominence: f32,
    /// The number of faces that the lamps in lower slots have, in sight or not.
    pub first_face: usize,
}

impl<'a> SeenLamp<'a> {
    /// Returns those of the lamps whose light reaches the camera's view, in the same order.
    pub fn all(lamps: &'a [CastingLamp], camera: &View) -> Vec<Self> {
        let frustum = camera.frustum();
        let mut seen = Vec::new();
        let mut first_face = 0;
        for lamp in lamps {
            seen.extend(Self::new(lamp, first_face, camera, &frustum));
            first_face += lamp.faces().len();
        }
        seen
    }

    fn new(lamp: &'a CastingLamp, first_face: usize, camera: &View, frustum: &Frustum) -> Option<Self> {
        let bounds = lamp.bounds?;
        let reach = bounds.radius.min((lamp.candela / TELLING_LUX).sqrt());
        let mut offset = bounds.center - camera.eye;
        if lamp.is_narrow() {
            // A beam is as large as it looks where it passes nearest to the eye.
            offset += lamp.direction * (-offset.dot(lamp.direction)).max(0.0).min(reach);
        }
        let off_axis = offset.reject_from_normalized(camera.forward).length();
        let (distance, tangent) = if camera.perspective > 0.0 {
            (offset.length(), camera.half_extent.y)
        } else {
            (camera.half_extent.y / DEFAULT_TANGENT, DEFAULT_TANGENT)
        };
        // A lamp at the eye is not infinitely large, and a lamp behind it yields to those in front.
        let outside = frustum.distance_to(bounds.center);
        let half_height = distance.hypot(0.1 * reach).hypot(2.0 * outside) * tangent;
        let share_in_sight = 1.0 - (outside / bounds.radius).powi(2);
        let span = share_in_sight * reach * lamp.tangent() / half_height * camera.size.y;

        // Multiples of the golden ratio spread any run of slots evenly.
        let tie_break = 1.0 + TIE_BREAK * (f64::from(lamp.node) * 0.618_033_989).fract() as f32;
        let prominence = span * tie_break / (1.0 + (off_axis / half_height).powi(2));
        (prominence > 0.0).then_some(Self { lamp, bounds, span, prominence, first_face })
    }
}

/// One measure of each lamp, with the lamp's number of faces, from the greatest measure to the least.
pub struct Ranking(Vec<(f32, usize)>);

impl Ranking {
    pub fn by(lamps: &[SeenLamp<'_>], measure: impl Fn(&SeenLamp<'_>) -> f32) -> Self {
        let mut ranks: Vec<_> = lamps.iter().map(|seen| (measure(seen), seen.lamp.faces().len())).collect();
        ranks.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self(ranks)
    }

    /// Returns the measure of the first lamp that would not fit in this many faces, or zero if they all fit.
    pub fn first_beyond(&self, room: usize) -> f32 {
        let mut faces = 0;
        for &(measure, face_count) in &self.0 {
            faces += face_count;
            if faces > room {
                return measure;
            }
        }
        0.0
    }
}
