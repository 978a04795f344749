//! Poses that are not finite, which a simulation that has gone wrong writes.

use crate::load::replace_not_finite;
use crate::scene::keys::{Node, Patch};

/// The line with a stand-in for each that is valid JSON, and infinite in 32 bits.
pub fn as_numbers(text: &str) -> String {
    replace_not_finite(text, "1e300")
}

/// Takes out the parts of a pose that are not finite, and says whether there were any.
pub fn skip_pose(keys: &mut Node) -> bool {
    fn skip<T>(key: &mut Patch<T>, is_finite: impl Fn(&T) -> bool) -> bool {
        let is_skipped = key.get().is_some_and(|value| !is_finite(value));
        if is_skipped {
            *key = Patch::Keep;
        }
        is_skipped
    }
    let [position, target] =
        [&mut keys.position, &mut keys.look_at].map(|point| skip(point, |point| point.as_vec3().is_finite()));
    if position {
        keys.via = Patch::Keep;
    }
    position
        | target
        | skip(&mut keys.rotation, |rotation| rotation.is_finite())
        | skip(&mut keys.scale, |scale| scale.0.is_finite())
}
