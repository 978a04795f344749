//! A camera as a shot describes it, and the move from one such camera to another.

use std::f64::consts::{PI, SQRT_2, TAU};

use glam::{DVec3, EulerRot, Quat, Vec3};

use crate::keys::Camera;
use crate::scene::{CameraIdentity, CameraLimits, CameraPose, Focus, Lens};

/// An orthographic camera moves as a perspective one with this field of view would, in degrees.
const ORTHOGRAPHIC_FOV: f32 = 1.0;
/// How far a long move pulls back. This is the value that van Wijk and Nuij's viewers liked best.
const RHO: f64 = SQRT_2;

/// A camera that looks at a target. Angles are in radians.
#[derive(Clone, Copy, Debug)]
pub struct Rig {
    pub target: DVec3,
    pub distance: f64,
    /// The way that it looks, clockwise from −Z.
    pub heading: f64,
    /// How far it looks down.
    pub pitch: f64,
    pub roll: f64,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

/// Returns the angle that points as `angle` does, and is nearest to `near`.
pub fn nearest_angle(angle: f64, near: f64) -> f64 {
    near + (angle - near + PI).rem_euclid(TAU) - PI
}

/// Returns the height that a field of view spans, one metre ahead.
fn spread(fov: f32) -> f64 {
    2.0 * (f64::from(fov).to_radians() / 2.0).tan()
}

impl Rig {
    pub fn of(pose: &CameraPose) -> Self {
        let to_pivot = pose.pivot.map(|pivot| (pivot - pose.position).dot(pose.rotation * Vec3::NEG_Z));
        let ahead = to_pivot.filter(|&metres| metres > 0.0).unwrap_or(pose.focus.target).max(1e-6);
        let (fov, distance) = match pose.lens {
            Lens::Perspective { fov } => (fov, f64::from(ahead)),
            Lens::Orthographic { height } => (ORTHOGRAPHIC_FOV, f64::from(height) / spread(ORTHOGRAPHIC_FOV)),
        };
        let (yaw, pitch, roll) = pose.rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
        Self { target: pose.ahead(ahead).as_dvec3(), distance, heading: -yaw, pitch: -pitch, roll, fov }
    }

    /// Returns the height of the picture at the target, in metres.
    pub fn picture_height(&self) -> f64 {
        self.distance * spread(self.fov)
    }

    /// Returns the camera, which keeps the aperture and the controls of the scene's `own`.
    pub fn pose(&self, own: &CameraPose) -> CameraPose {
        let [heading, pitch, roll] = [self.heading % TAU, self.pitch, self.roll].map(|angle| angle as f32);
        let rotation = Quat::from_euler(EulerRot::YXZ, -heading, -pitch, roll);
        let distance = self.distance as f32;
        CameraPose {
            identity: CameraIdentity::default(),
            carrier: None,
            limits: CameraLimits::from(&Camera::new()),
            position: self.target.as_vec3() + rotation * Vec3::Z * distance,
            rotation,
            lens: Lens::Perspective { fov: self.fov },
            focus: Focus { target: distance, distance, ..own.focus },
            pivot: Some(self.target.as_vec3()),
            is_map: own.is_map,
        }
    }

    /// Returns the camera at a share of the way to another. It turns by the plain difference of their headings.
    pub fn towards(&self, to: &Self, share: f64) -> Self {
        let heights = [self.picture_height(), to.picture_height()];
        let (travelled, height) = zoom_and_pan(heights, self.target.distance(to.target), share);
        let spread = spread(self.fov) * (spread(to.fov) / spread(self.fov)).powf(share);
        let between = |from: f64, to: f64| from + (to - from) * share;
        Self {
            target: self.target.lerp(to.target, travelled),
            distance: height / spread,
            heading: between(self.heading, to.heading),
            pitch: between(self.pitch, to.pitch),
            roll: between(self.roll, to.roll),
            fov: (2.0 * (spread / 2.0).atan()).to_degrees() as f32,
        }
    }
}

/// Follows the shortest path of van Wijk and Nuij 2003, "Smooth and efficient zooming and panning", between pictures of
/// two heights whose middles are some metres `apart`. Returns the share of those metres so far, and the height.
fn zoom_and_pan([first, last]: [f64; 2], apart: f64, share: f64) -> (f64, f64) {
    // With the middles together the path is a plain zoom by ratios.
    if apart < 1e-7 * first.max(last) {
        return (share, first * (last / first).powf(share));
    }
    let scaled = RHO * RHO * apart;
    let angle_at = |height: f64, sign: f64| {
        -((last * last - first * first + sign * scaled * scaled) / (2.0 * height * scaled)).asinh()
    };
    let start = angle_at(first, 1.0);
    let angle = start + (angle_at(last, -1.0) - start) * share;
    // The paper's difference of tangents is written as one sine, which loses no digits in a deep zoom.
    (first * (angle - start).sinh() / (angle.cosh() * scaled), first * start.cosh() / angle.cosh())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zoom_goes_by_ratios_however_close_the_middles_are() {
        for apart in [0.0, 1e-4, 1e-2] {
            assert!((zoom_and_pan([400.0, 4.0], apart, 0.5).1 - 40.0).abs() < 1e-3, "{apart}");
        }
    }

    #[test]
    fn a_long_move_pulls_back_and_ends_where_it_should() {
        // Between equal heights the path is half an ellipse, whose top is √(1 + 100²) for a move of 100.
        let (travelled, height) = zoom_and_pan([1.0; 2], 100.0, 0.5);
        assert!((travelled - 0.5).abs() < 1e-9 && (height - 10_001_f64.sqrt()).abs() < 1e-6);
        for heights in [[1.0, 1e6], [1e6, 1.0], [3.0, 3.0]] {
            for (share, due) in [(0.0, heights[0]), (1.0, heights[1])] {
                let (travelled, height) = zoom_and_pan(heights, 50.0, share);
                assert!((travelled - share).abs() < 1e-6 && (height / due - 1.0).abs() < 1e-6, "{heights:?}");
            }
        }
    }
}
