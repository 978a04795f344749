//! Poses that are not finite, which a simulation that has gone wrong writes.

use serde_json::Value;

use crate::files::replace_not_finite;
use crate::keys::{Node, Patch};
use crate::{Error, ErrorKind};

/// A number that is valid JSON, and infinite in 32 bits.
const STAND_IN: f64 = 1e300;

/// The line with a stand-in for each number that is not finite.
pub fn as_numbers(text: &str) -> String {
    replace_not_finite(text, &format!("{STAND_IN:e}"))
}

/// Rewords an error about a stand-in, which the user never wrote. `line` is what `as_numbers` gave.
pub fn as_written(error: Error, line: &str) -> Error {
    let line: Value = serde_json::from_str(line).unwrap_or_default();
    let blamed = error.key().iter().try_fold(&line, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    });
    if error.kind() == ErrorKind::BadValue && blamed.is_some_and(holds_stand_in) {
        return error.reworded("an infinity or a NaN is not a finite number");
    }
    error
}

fn holds_stand_in(value: &Value) -> bool {
    value.as_f64() == Some(STAND_IN) || value.as_array().is_some_and(|items| items.iter().any(holds_stand_in))
}

pub fn lacks_position(keys: &Node) -> bool {
    keys.position.get().is_some_and(|position| !position.as_vec3().is_finite())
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
