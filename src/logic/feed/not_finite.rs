//! `NaN` and `Infinity`, which JSON lacks and which a simulation that has gone wrong writes anyway.

use crate::scene::keys::{Node, Patch};

/// Valid JSON, and infinite in 32 bits.
const STAND_IN: &str = "1e300";

/// The line with each of them as a number, wherever it is not inside a string.
pub fn as_numbers(text: &str) -> String {
    let (mut numbers, mut in_string, mut is_escaped) = (String::with_capacity(text.len()), false, false);
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphabetic()) {
        let (word, mark) = piece.split_at(piece.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(piece.len()));
        let is_spelling = ["nan", "inf", "infinity"].iter().any(|spelling| word.eq_ignore_ascii_case(spelling));
        numbers.extend([if is_spelling && !in_string { STAND_IN } else { word }, mark]);
        let escapes_mark = is_escaped && word.is_empty();
        in_string ^= mark == "\"" && !escapes_mark;
        is_escaped = mark == "\\" && !escapes_mark;
    }
    numbers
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
