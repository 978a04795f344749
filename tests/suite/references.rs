//! Compares whole pictures of the scenes in `assets/references`, to catch changes that no measurement looks for.
//!
//! After a change that is meant, run these with `REWRITE_REFERENCES=1` and look at the new pictures.

use std::path::Path;

use crate::measure::{differing, mean_difference};
use crate::support::{Project, repository};

#[track_caller]
fn assert_unchanged(name: &str) {
    let path = repository(&format!("assets/references/{name}.png"));
    let scene = std::fs::read_to_string(path.with_extension("toml")).unwrap();
    let picture = Project::with_scene(&scene).screenshot("scene.toml --at 0.25");
    if std::env::var_os("REWRITE_REFERENCES").is_some_and(|value| value == "1") {
        picture.save(&path).unwrap();
    }
    let reference = image::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgba8();
    // Adapters round differently everywhere, and disagree outright on a few pixels along edges.
    let mean = mean_difference(&picture, &reference);
    let outliers = differing(&picture, &reference, 16);
    if mean > 1.0 || outliers > picture.pixels().len() / 100 {
        let drawn = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
        picture.save(&drawn).unwrap();
        panic!("{drawn:?} is {mean:.2} levels from {path:?}, with {outliers} pixels far off");
    }
}

#[test]
fn materials() {
    assert_unchanged("materials");
}

#[test]
fn shore() {
    assert_unchanged("shore");
}

#[test]
fn night() {
    assert_unchanged("night");
}

#[test]
fn effects() {
    assert_unchanged("effects");
}
