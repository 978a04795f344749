//! A node's position, rotation and scale in its parent's space.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

/// A node's transform in its parent's space. It applies the scale, then the rotation, and then the position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The offset from the parent's origin, in metres.
    pub position: Vec3,
    /// The rotation, as a unit quaternion.
    pub rotation: Quat,
    /// The scale factor along each axis. A negative factor mirrors.
    pub scale: Vec3,
}

impl Pose {
    pub(crate) const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Returns the nearest pose to a matrix. Any shear is lost, and a matrix with a zero axis gets no rotation.
    pub(crate) fn from_matrix(matrix: Affine3A) -> Self {
        let axes = Mat3::from(matrix.matrix3);
        let mut scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        if axes.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        let rotation = Quat::from_mat3(&(axes * Mat3::from_diagonal(scale.recip()))).normalize();
        let rotation = if rotation.is_finite() { rotation } else { Quat::IDENTITY };
        Self { position: matrix.translation.into(), rotation, scale }
    }

    /// Converts the pose to another space. If that change is a similarity with no mirroring, the scale keeps its signs
    /// and a pose of zero scale keeps its rotation. A round trip through a matrix would lose both.
    pub(crate) fn transformed(&self, new_from_old: Affine3A) -> Self {
        let Self { rotation, scale, .. } = Self::from_matrix(new_from_old);
        let factor = scale.y;
        // The tolerance is for rounding along a chain of parents.
        if !new_from_old.matrix3.abs_diff_eq(Mat3A::from_quat(rotation) * factor, 1e-5 * factor) {
            return Self::from_matrix(new_from_old * self.matrix());
        }
        Self {
            position: new_from_old.transform_point3(self.position),
            rotation: (rotation * self.rotation).normalize(),
            scale: self.scale * factor,
        }
    }

    pub(crate) fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Returns the pose `amount` of the way to `other`. The rotation takes the shorter arc.
    pub(crate) fn mix(&self, other: &Self, amount: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, amount),
            rotation: self.rotation.slerp(other.rotation, amount).normalize(),
            scale: self.scale.lerp(other.scale, amount),
        }
    }
}

/// Returns the rotation that points +Z along `forward`, with +Y as near to `up` as it can be.
pub fn facing(forward: Vec3, up: Vec3) -> Quat {
    let z = forward.normalize_or(Vec3::Z);
    // If `forward` is parallel to `up`, any roll would do. The one chosen is the limit of tilting there from +Z.
    let x = up.cross(z).try_normalize().unwrap_or_else(|| Vec3::X.reject_from_normalized(z).normalize_or(Vec3::Z));
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
}
