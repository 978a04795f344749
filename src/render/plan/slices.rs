//! The parts of a camera's view that shadows are drawn for.

use super::views::View;
use crate::scene::{Settings, Sphere, Viewpoint};

/// How far shadows go. A reach that follows the zoom goes in steps, so that they do not crawl with it.
pub fn shadow_distance(settings: &Settings, viewpoint: &Viewpoint) -> f32 {
    let stepped = || 100.0 * (((viewpoint.shadow_reach / 100.0).log2() * 2.0).ceil() / 2.0).exp2();
    settings.shadow_distance.unwrap_or_else(stepped)
}

/// The smallest sphere about each slice. Light bounces off what is out of view too, so the last may take in what is
/// `about_camera`.
pub fn of_view(camera: &View, reach: f32, count: u32, about_camera: bool) -> Vec<Sphere> {
    // Mostly logarithmic in perspective: Zhang et al. 2006, "Parallel-Split Shadow Maps".
    let split = |index: u32| {
        let even = index as f32 / count as f32;
        reach * (even + (100_f32.powf(even - 1.0) - even) * 0.85 * camera.perspective * f32::from(index > 0))
    };
    let corner = camera.half_extent.length();
    let sphere = |near: f32, far: f32| {
        let middle = (near.midpoint(far) * (1.0 + corner * corner * camera.perspective)).min(far);
        let far_corner = if camera.perspective > 0.0 { corner * far } else { corner };
        Sphere { center: camera.eye + camera.forward * middle, radius: far_corner.hypot(far - middle) }
    };
    let mut spheres = Vec::from_iter((0..count).map(|index| sphere(split(index), split(index + 1))));
    if let Some(last) = spheres.last_mut().filter(|_| about_camera) {
        *last = Sphere::enclosing(&[*last, Sphere { center: camera.eye, radius: reach / 4.0 }]).unwrap_or(*last);
    }
    spheres
}
