//! Splits a camera's view by depth into the slices that shadow cascades cover.

use super::views::View;
use crate::scene::{Settings, Sphere, Viewpoint};

/// Returns the distance from the camera at which shadows end, in metres.
///
/// The default follows the zoom. It is rounded up to steps of half an octave, so that shadows do not crawl during a
/// zoom.
pub fn shadow_distance(settings: &Settings, viewpoint: &Viewpoint) -> f32 {
    settings.shadow_distance.unwrap_or_else(|| {
        let octaves = (viewpoint.shadow_reach / 100.0).log2();
        100.0 * ((octaves * 2.0).ceil() / 2.0).exp2()
    })
}

/// Returns the smallest sphere around each of `count` slices that together span `distance`, nearest first.
///
/// With `surrounds_camera`, the last sphere also covers the space around the camera, since light bounces off surfaces
/// that are out of view.
pub fn of_view(camera: &View, distance: f32, count: u32, surrounds_camera: bool) -> Vec<Sphere> {
    // In perspective the splits are mostly logarithmic, as in Zhang et al. 2006, "Parallel-Split Shadow Maps".
    let split = |index: u32| {
        let even = index as f32 / count as f32;
        let logarithmic = if index == 0 { 0.0 } else { 100_f32.powf(even - 1.0) };
        distance * (even + (logarithmic - even) * 0.85 * camera.perspective)
    };
    let corner = camera.half_extent.length();
    let sphere = |near: f32, far: f32| {
        let middle = (near.midpoint(far) * (1.0 + corner * corner * camera.perspective)).min(far);
        let far_corner = if camera.perspective > 0.0 { corner * far } else { corner };
        Sphere { center: camera.eye + camera.forward * middle, radius: far_corner.hypot(far - middle) }
    };
    let mut spheres = Vec::from_iter((0..count).map(|index| sphere(split(index), split(index + 1))));
    if surrounds_camera && let Some(last) = spheres.last_mut() {
        let around_camera = Sphere { center: camera.eye, radius: distance / 4.0 };
        *last = Sphere::enclosing(&[*last, around_camera]).unwrap_or(*last);
    }
    spheres
}
