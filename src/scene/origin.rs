//! Decides what offset is taken off positions that lie far from zero.
//!
//! Positions are `f32` once they are in the world. So the offset is taken off on the way in, while they are still
//! `f64`. A whole scene, a table and an array of positions each ask here what that offset is.

use glam::{DVec3, Vec3};

/// Within this many metres of zero, 32 bits are good to half a millimetre.
const NEAR: f32 = 4096.0;

/// Returns whether a position loses too much by being rounded to 32 bits.
pub fn is_far(position: DVec3) -> bool {
    position.abs().max_element() > f64::from(NEAR)
}

/// Returns the offset to take off data that is spread over `extent` metres about `middle`.
///
/// Along each axis it is the middle in whole metres, if that is far from zero and further than the extent. Otherwise
/// it is zero, since data that is spread about zero gains nothing by moving.
pub fn far_offset(middle: DVec3, extent: DVec3) -> Vec3 {
    let middle = middle.round().as_vec3();
    let is_far = middle.abs().cmpgt(extent.as_vec3().max(Vec3::splat(NEAR)));
    if middle.is_finite() { Vec3::select(is_far, middle, Vec3::ZERO) } else { Vec3::ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_axis_that_is_far_and_beyond_the_extent_is_offset() {
        let offset = far_offset(DVec3::new(500_000.4, 4000.0, -9000.0), DVec3::new(100.0, 1.0, 10_000.0));
        assert_eq!(offset, Vec3::new(500_000.0, 0.0, 0.0));
        assert_eq!(far_offset(DVec3::splat(1e300), DVec3::ONE), Vec3::ZERO);
    }
}
