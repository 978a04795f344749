//! Keeps a shot's camera above the ground.

use glam::{Vec3, Vec3Swizzles};

use crate::playback::Playback;
use crate::scene::{CameraPose, Moment, Posed, Ray, Viewpoint, facing};

/// The camera stays above the ground by this share of its distance from its target.
const CLEARANCE: f32 = 0.02;

/// Lifts a camera clear of the ground, and keeps it aimed at its pivot. If it `waits`, the height of a map's relief is
/// exact.
pub fn above_ground(pose: CameraPose, playback: &Playback, moment: Moment, waits: bool) -> CameraPose {
    let Some(target) = pose.pivot else { return pose };
    let clearance = CLEARANCE * pose.position.distance(target);
    let ground = ground_height(pose.position, playback, moment, waits);
    let floor = floor_between(&pose, target.y + clearance, 2.0 * clearance, playback);
    let Some(lowest) = ground.into_iter().chain(floor).reduce(f32::max).map(|height| height + clearance) else {
        return pose;
    };
    // This maximum is rounded off, so that the camera's path has no corner where it meets the ground.
    let overlap = (clearance - (pose.position.y - lowest).abs()).max(0.0);
    let height = pose.position.y.max(lowest) + overlap * overlap / (4.0 * clearance);
    if !(height > pose.position.y && height.is_finite()) {
        return pose;
    }
    let position = pose.position.with_y(height);
    let is_straight_down = (position - target).xz().length() < 1e-3 * clearance;
    let rotation = if is_straight_down { pose.rotation } else { facing(position - target, Vec3::Y) };
    CameraPose { position, rotation, ..pose }
}

/// Returns the height of the highest terrain or figure's ground at a point.
fn ground_height(point: Vec3, playback: &Playback, moment: Moment, waits: bool) -> Option<f32> {
    let scene = playback.at(moment, None);
    let grounds = scene.grounds().filter(|node| scene.is_shown(node));
    grounds.filter_map(|node| scene.ground_height(node, point, waits)).reduce(f32::max)
}

/// Returns the height of any surface that lies between `top` and `margin` under the camera, such as a floor. A camera
/// that looks down is above `top`, and casts no ray.
fn floor_between(pose: &CameraPose, top: f32, margin: f32, playback: &Playback) -> Option<f32> {
    let depth = top - (pose.position.y - margin);
    if depth <= 0.0 {
        return None;
    }
    let viewpoint = Viewpoint::new(pose.position, pose.rotation, pose.lens);
    let hit = playback.cast(&Ray::new(pose.position.with_y(top), Vec3::NEG_Y), &viewpoint)?;
    (hit.distance <= depth).then_some(top - hit.distance)
}
