//! Recognises wide tables, in which each object has columns of its own, such as `ball_x` and `ball_y`.

use std::collections::{BTreeMap, HashSet};

use super::names::{NOT_POSITION, POSITION, is_landmark};
use crate::tracks::columns::{Name, Sample, names_a_unit};

/// The words that may stand for the two horizontal axes in a name, and for the height beside them.
struct AxisWords {
    across: [&'static str; 2],
    up: &'static [&'static str],
    is_geodetic: bool,
}

const HEIGHTS: &[&str] = &["altitude", "alt", "elevation", "ele"];
const AXIS_WORDS: [AxisWords; 5] = [
    AxisWords { across: ["longitude", "latitude"], up: HEIGHTS, is_geodetic: true },
    AxisWords { across: ["lon", "lat"], up: HEIGHTS, is_geodetic: true },
    AxisWords { across: ["lng", "lat"], up: HEIGHTS, is_geodetic: true },
    AxisWords { across: ["long", "lat"], up: HEIGHTS, is_geodetic: true },
    AxisWords { across: ["x", "y"], up: &["z"], is_geodetic: false },
];
/// The forms of a name, with `@` for the axis and `*` for the object.
const FORMS: [&str; 10] = ["*_@", "*.@", "* @", "*-@", "@_*", "@.*", "@ *", "@-*", "@*", "*@"];

/// The values of the keys that read a table as wide.
pub struct Patterns {
    pub across: [String; 2],
    pub up: Option<String>,
    pub id: Option<String>,
    pub is_geodetic: bool,
}

/// Returns the first patterns under which two or more objects each have both horizontal axes. Fixed points of reference
/// do not count as objects.
pub fn propose(sample: &Sample) -> Option<Patterns> {
    let objects =
        |pattern: &str| HashSet::<String>::from_iter(matches(sample, pattern).into_iter().map(|(object, _)| object));
    AXIS_WORDS.iter().flat_map(|words| FORMS.map(|form| (words, form))).find_map(|(words, form)| {
        let across = words.across.map(|word| form.replace('@', word));
        let [with_x, with_y] = across.each_ref().map(|pattern| objects(pattern));
        let movers = matches(sample, &across[0]).into_iter().filter(|&(_, column)| !is_landmark(sample, column));
        if movers.filter(|(object, _)| with_y.contains(object)).count() < 2 {
            return None;
        }
        let up =
            words.up.iter().map(|word| form.replace('@', word)).find(|pattern| !objects(pattern).is_disjoint(&with_x));
        let id = Some(form.replace('@', "id")).filter(|pattern| objects(pattern).is_superset(&with_x));
        Some(Patterns { across, up, id, is_geodetic: words.is_geodetic })
    })
}

/// Returns the columns that a pattern with one `*` matches in any letter case, each with the text that the `*` matched.
///
/// Velocities and the like are left out. If some names say that they are positions, all other names are left out too.
pub fn matches(sample: &Sample, pattern: &str) -> Vec<(String, usize)> {
    let Some((before, after)) = pattern.split_once('*') else { return Vec::new() };
    let matched = |name: &str| {
        let (start, rest) = name.split_at_checked(before.len())?;
        let (object, end) = rest.split_at_checked(rest.len().checked_sub(after.len())?)?;
        let fits = start.eq_ignore_ascii_case(before) && end.eq_ignore_ascii_case(after) && !object.is_empty();
        if fits { Some(object.to_owned()) } else { None }
    };
    let mut found = BTreeMap::new();
    for (column, name) in sample.header.names.iter().enumerate() {
        let bare = name.split(['[', '(']).next().unwrap_or_default().trim_end();
        let without_unit =
            bare.rsplit_once(['_', '/', ' ']).filter(|(_, last)| names_a_unit(last)).map(|(rest, _)| rest);
        let object = [Some(bare), Some(name.as_str()), without_unit].into_iter().flatten().find_map(matched);
        found.extend(object.filter(|object| !Name::new(object, "").has(NOT_POSITION)).map(|object| (column, object)));
    }
    let is_position = |object: &String| Name::new(object, "").has(POSITION);
    let has_positions = found.values().any(is_position);
    // Beside `ball_x`, a `ball_v_x` or a `ball_vx` is that ball's velocity.
    let objects = HashSet::<String>::from_iter(found.values().cloned());
    let is_derived = |object: &String| {
        let stem = object.strip_suffix(['v', 'a', 'd', 'q']).map(|stem| stem.trim_end_matches(['_', '.', ' ']));
        stem.is_some_and(|stem| stem.len() > 1 && objects.contains(stem))
    };
    let kept = found.into_iter().filter(|(_, object)| (is_position(object) || !has_positions) && !is_derived(object));
    kept.map(|(column, object)| (object, column)).collect()
}
