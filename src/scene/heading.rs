//! The rotation of a thing that faces the way that it moves.

use glam::{Quat, Vec3};

/// The sine of the steepest slope that an object tilts to follow. On a steeper one it stays level, as a drone does.
pub const STEEPEST_TILT: f32 = 0.5;
/// If less than this share of a step is horizontal, an object keeps its heading.
const LEAST_LEVEL_SHARE: f32 = 0.25;

/// Returns the direction to face on a step, which is the move from one row to the next. `before` is the direction that
/// was faced until then, and is kept if the step has no length.
pub fn along(step: Vec3, before: Vec3) -> Vec3 {
    let Some(direction) = step.try_normalize() else { return before };
    let level = direction.with_y(0.0);
    match direction.y.abs() {
        ..=STEEPEST_TILT => direction,
        _ if level.length() < LEAST_LEVEL_SHARE => before.with_y(0.0).normalize(),
        _ => level.normalize(),
    }
}

/// Returns the rotation with no roll that turns +Z to a unit vector which is not vertical.
///
/// The result equals `facing(direction, Vec3::Y)`. This version builds no matrix, since it runs for nearly every row of
/// a table.
pub fn upright(direction: Vec3) -> Quat {
    let level = direction.with_y(0.0).length();
    // The half-angle formula tan(θ/2) = sin θ / (1 + cos θ) gives each quaternion with no trigonometry.
    let [sine, cosine] =
        if direction.z >= 0.0 { [direction.x, level + direction.z] } else { [level - direction.z, direction.x] };
    let yaw = Quat::from_xyzw(0.0, sine, 0.0, cosine);
    let pitch = Quat::from_xyzw(-direction.y, 0.0, 0.0, 1.0 + level);
    (yaw * pitch).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::facing;

    #[test]
    fn an_upright_rotation_faces_its_direction_and_has_no_roll() {
        for direction in [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::new(-0.48, 0.6, -0.64), Vec3::new(0.48, -0.6, 0.64)] {
            assert!((upright(direction) * Vec3::Z).abs_diff_eq(direction, 1e-6));
            assert!((upright(direction) * Vec3::X).y.abs() < 1e-6 && (upright(direction) * Vec3::Y).y > 0.0);
            assert!(upright(direction).dot(facing(direction, Vec3::Y)).abs() > 1.0 - 1e-6);
        }
    }
}
