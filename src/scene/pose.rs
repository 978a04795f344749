//! A node's place in its parent's space.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

/// Scale, then rotation, then position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Metres from the parent's origin.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// A factor along each axis; a negative one mirrors.
    pub scale: Vec3,
}

impl Pose {
    pub(crate) const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The nearest pose to a matrix: shear is lost, and a flattened matrix has no rotation.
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

    /// The same pose in another space. Unless that stretches or mirrors it, the scale keeps its signs
    /// and a flattened pose its rotation, neither of which a matrix holds.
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

    /// The pose `amount` of the way to `other`, turning the short way.
    pub(crate) fn mix(&self, other: &Self, amount: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, amount),
            rotation: self.rotation.slerp(other.rotation, amount).normalize(),
            scale: self.scale.lerp(other.scale, amount),
        }
    }
}

/// The rotation that points +Z along `forward`, with +Y as near to `up` as it can be.
pub fn facing(forward: Vec3, up: Vec3) -> Quat {
    let z = forward.normalize_or(Vec3::Z);
    // Along `up` itself every roll is as good; this one is the limit of tilting from +Z.
    let x = up.cross(z).try_normalize().unwrap_or_else(|| Vec3::X.reject_from_normalized(z).normalize_or(Vec3::Z));
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
}
