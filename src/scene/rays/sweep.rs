//! Conservative bounds on a transform that changes, so that one box holds a node for a whole tick or a whole clip.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};

use crate::scene::{ClipExtent, Curve, Movement, Pose, Sphere, TrackRow};

/// A set of transforms. Each takes a point p to within `position_error + linear_error × |p|` of where `matrix` does.
#[derive(Clone, Copy)]
pub struct Sweep {
    matrix: Affine3A,
    position_error: f32,
    linear_error: f32,
    /// The largest factor by which any transform of the set lengthens a vector.
    max_scale: f32,
    /// The largest factor by which `matrix` lengthens a vector.
    matrix_scale: f32,
}

impl Sweep {
    /// Makes the set that has one pose.
    #[inline]
    pub fn resting(pose: &Pose) -> Self {
        let max_scale = pose.scale.abs().max_element();
        Self { matrix: pose.matrix(), position_error: 0.0, linear_error: 0.0, max_scale, matrix_scale: max_scale }
    }

    /// Makes the set of all poses of a movement. `waypoints` are those of the movement's own tick.
    pub fn along(movement: &Movement, waypoints: &[Vec4]) -> Self {
        let start = Pose::from(movement.start);
        let end = Pose::from(movement.end);
        let position_error = match movement.curve() {
            Curve::Parabola { bend } => start.position.distance(end.position) + bend.length() / 8.0,
            Curve::Waypoints(range) => {
                let points = waypoints.get(range).unwrap_or_default();
                points.iter().map(|point| point.truncate().distance(end.position)).fold(0.0, f32::max)
            }
        };
        // The turn counts twice, since blending takes it out of the end pose and then puts it back.
        let angle = angle_bound(start.rotation.into(), end.rotation.into()) + 2.0 * movement.turn.length();
        let max_scale = start.scale.abs().max(end.scale.abs()).max_element();
        let linear_error = (start.scale - end.scale).abs().max_element() + max_scale * angle.min(2.0);
        Self { position_error, linear_error, max_scale, ..Self::resting(&end) }
    }

    /// Composes a node's own set with every pose of its track's current interval, as `Tracked::carried` does.
    pub fn carried_by(self, track: &TrackRow) -> Self {
        let mut matrix = self.matrix;
        matrix.matrix3 = Mat3A::from_quat(Quat::from_vec4(track.end_rotation)) * matrix.matrix3;
        matrix.translation += track.end_position.to_vec3a();
        let angle = angle_bound(track.start_rotation, track.end_rotation);
        Self {
            matrix,
            position_error: self.position_error + track.start_position.distance(track.end_position),
            linear_error: self.linear_error + self.max_scale * angle.min(2.0),
            ..self
        }
    }

    /// Widens the set by every pose that its model's clips can give the node.
    pub(super) fn with_clips(self, extent: ClipExtent) -> Self {
        let position_error = extent.offset.max(self.matrix.translation.length() + self.position_error);
        let max_scale = self.max_scale.max(extent.scale);
        Self { matrix: Affine3A::ZERO, position_error, linear_error: max_scale, max_scale, matrix_scale: 0.0 }
    }

    /// Widens the set by every rotation about the node's origin, as a billboard needs.
    pub(super) fn with_any_rotation(self) -> Self {
        Self {
            matrix: Affine3A { matrix3: Mat3A::ZERO, ..self.matrix },
            linear_error: self.max_scale,
            matrix_scale: 0.0,
            ..self
        }
    }

    /// Composes a parent's set with its child's.
    pub(super) fn then(&self, child: &Self) -> Self {
        let max_scale = self.max_scale * child.max_scale;
        let matrix_scale = self.matrix_scale * child.matrix_scale;
        let linear_error = self.linear_error * child.matrix_scale + self.max_scale * child.linear_error;
        Self {
            matrix: self.matrix * child.matrix,
            position_error: self.position_error
                + self.linear_error * child.matrix.translation.length()
                + self.max_scale * child.position_error,
            linear_error: linear_error.min(max_scale + matrix_scale),
            max_scale,
            matrix_scale,
        }
    }

    /// Returns a sphere that holds this sphere under every transform of the set.
    pub fn cover(&self, sphere: Sphere) -> Sphere {
        Sphere { center: self.matrix.transform_point3(sphere.center), radius: self.radius_around(sphere) }
    }

    /// Returns the lowest and the highest corner of a box around what `cover` returns.
    #[inline]
    pub(super) fn corners_around(&self, sphere: Sphere) -> [Vec3A; 2] {
        let center = self.matrix.transform_point3a(sphere.center.into());
        let radius = self.radius_around(sphere);
        [center - radius, center + radius]
    }

    #[inline]
    fn radius_around(&self, Sphere { center, radius }: Sphere) -> f32 {
        self.max_scale * radius + self.position_error + self.linear_error * center.length()
    }
}

/// Returns an upper bound on the radians between two rotations, which is 2.3 times the chord between their quaternions.
fn angle_bound(a: Vec4, b: Vec4) -> f32 {
    2.3 * (a - b).length().min((a + b).length())
}
