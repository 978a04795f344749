//! Tests `--save`, and playing the file that it writes.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use image::{Rgb, RgbImage};

use crate::measure::*;
use crate::support::Project;

fn moving_cube() -> Project {
    let textured = "materials.tile = { texture = 'art/a.png', unlit = true }";
    let project =
        darkroom(textured, &[FRONT, "{ name = 'ball', mesh = 'cube', material = 'tile' }"]).with("art/a.png", "");
    let steps = [2, 4].map(|x| format!(r#"{{"set": {{"ball": {{"position": [{x}, 0, 0]}}}}}}"#));
    project.with_image("art/a.png", RgbImage::from_pixel(1, 1, Rgb(RED))).with_feed(&steps)
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

#[test]
fn a_saved_run_plays_alone_with_its_files_and_its_tick_rate() {
    let project = moving_cube();
    let live = project.record("scene.toml --feed feed.jsonl --tick-rate 2 --fps 4 --save run.feed");
    let colleague = Project::new().with("run.feed", std::fs::read(project.path("run.feed")).unwrap());
    assert!(live.len() == 4 && colleague.record("run.feed --fps 4") == live);
    assert_position(&colleague.screenshot("run.feed --at 0.75"), RED, [3.0, 0.0]);
}

#[test]
fn saving_replaces_only_a_saved_run_and_only_when_the_run_ends_well() {
    let project = moving_cube().with("notes.feed", "mine").with("bad.jsonl", "{}\n{");
    assert!(project.fails(1, "scene.toml --feed feed.jsonl --check --save notes.feed").contains("--overwrite"));
    project.run("scene.toml --feed feed.jsonl --check --save run.feed");
    let saved = std::fs::read(project.path("run.feed")).unwrap();
    project.fails(1, "scene.toml --feed bad.jsonl --check --save run.feed");
    assert!(std::fs::read(project.path("run.feed")).unwrap() == saved);
    assert_eq!(std::fs::read(project.path("notes.feed")).unwrap(), b"mine");
}

#[test]
fn a_run_from_someone_else_writes_no_file_and_names_no_server() {
    let head = |flags: &str, opens: &str| {
        gzipped(&format!(r#"{{"saved_run": 1, "opens": [{opens}], "flags": {flags}, "file_count": 0}}{}"#, "\n{}\n"))
    };
    let project = Project::new()
        .with("t.csv", "time,lat,lon\n0,0,0\n")
        .with("stats.feed", head(r#"{"stats": ["planted.json"]}"#, ""))
        .with("tiles.feed", head(r#"{"map": ["http://127.0.0.1:9/{z}/{x}/{y}.png"]}"#, r#""t.csv""#));
    project.run("stats.feed --check");
    assert!(!project.path("planted.json").exists());
    assert!(project.fails(1, "tiles.feed --check").contains("saved run"));
}

#[test]
fn a_file_that_is_no_saved_run_of_this_version_is_refused() {
    let project = Project::new().with("plain.feed", "{}\n").with("later.feed", gzipped("{\"saved_run\": 2}\n"));
    assert!(project.fails(1, "plain.feed --check").contains("--feed"));
    assert!(project.fails(1, "later.feed --check").contains("version 1, not 2"));
}
