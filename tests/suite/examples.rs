//! Runs the examples and the stored compatibility files through the binary.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use crate::support::{Project, repository, stderr, succeed};

#[test]
fn every_example_draws_a_picture_that_moves() {
    let project = Project::new();
    for (flag, example) in [("", "cube.toml"), ("--script", "cube.luau"), ("", "solar.toml"), ("", "walk.toml")] {
        let flags = format!("--quality low --record frames --fps 4 --duration 0.5 {flag}");
        succeed(project.command(&flags).arg(repository("assets").join(example)));
        let [first, second] = ["frames/00000.png", "frames/00001.png"].map(|frame| project.picture(frame));
        assert!(first.pixels().collect::<HashSet<_>>().len() > 20, "{example} is blank");
        assert!(first != second, "{example} stands still");
    }
}

#[test]
fn every_effects_scene_loads() {
    let files = std::fs::read_dir(repository("assets/effects")).unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = files.filter(|path| path.extension().is_some_and(|suffix| suffix == "toml")).collect();
    assert!(!scenes.is_empty());
    for scene in scenes {
        assert_eq!(stderr(&succeed(Project::new().command("--check").arg(scene))), "");
    }
}

#[test]
fn the_flock_flies_and_ends_quietly_with_the_viewer() {
    let mut python = Command::new("python3");
    python.arg(repository("examples/flock.py")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut flock = python.spawn().unwrap();
    let project = Project::new();
    let output = succeed(
        project
            .command("--feed - --quality low --headless --fps 1 --duration 2 --stats -")
            .arg(repository("examples/flock.toml"))
            .stdin(flock.stdout.take().unwrap()),
    );
    let stats: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(stats["nodes"], 5 + 2 * 80);
    let ending = flock.wait_with_output().unwrap();
    assert!(ending.status.success() && ending.stderr.is_empty(), "{}", stderr(&ending));
}

#[test]
fn version_1_files_keep_their_meaning() {
    let project = Project::new();
    let mut command = project.command("--at 0.5 --screenshot every-key.png --feed");
    let output = succeed(command.args(["tests/compat/feed.jsonl", "tests/compat/scene.toml"].map(repository)));
    assert!(stderr(&output).contains("all as in version 1"), "{}", stderr(&output));
    assert_eq!(project.picture("every-key.png").get_pixel(0, 0).0, [0x10, 0x20, 0x30, 255]);
    Project::with_scene(include_str!("../compat/additions/slow.toml")).run("scene.toml --check");
}

#[test]
fn files_with_every_key_added_since_keep_their_meaning() {
    let mut project = Project::new().with("additions/font.ttf", dejavu::sans::regular());
    for entry in std::fs::read_dir(repository("tests/compat/additions")).unwrap().map(Result::unwrap) {
        if let Ok(bytes) = std::fs::read(entry.path()) {
            project = project.with(&format!("additions/{}", entry.file_name().display()), bytes);
        }
    }
    for name in ["white.png", "additions/saves/stored.json"] {
        project.write(name, std::fs::read(repository("tests/compat").join(name)).unwrap());
    }
    let flags = "additions/scene.toml --feed additions/feed.jsonl --input additions/input.jsonl --at 0.5";
    let message = stderr(&project.run(&format!("{flags} --screenshot every-key.png")));
    assert!(message.contains("all as it was added"), "{message}");
    assert_eq!(project.picture("every-key.png").get_pixel(0, 0).0, [0x10, 0x20, 0x30, 255]);
}

#[test]
fn the_stored_calls_of_respond_are_made() {
    let project = Project::new();
    let files = ["tests/compat/interface/input.jsonl", "tests/compat/interface/scene.toml"].map(repository);
    assert_eq!(succeed(project.command("--check --input").args(files)).stderr, b"answered at 0.05\n");
}

#[test]
fn the_scene_in_every_stored_folder_opens() {
    let folders = std::fs::read_dir(repository("tests/compat")).unwrap().map(|entry| entry.unwrap().path());
    // The scenes in these folders need a font, which their own tests supply.
    let needs_a_font = |path: &std::path::Path| path.ends_with("additions") || path.ends_with("showing");
    let folders = Vec::from_iter(folders.filter(|path| path.is_dir() && !needs_a_font(path)));
    assert!(!folders.is_empty());
    for folder in folders {
        let project = Project::new();
        let mut command = project.command("--check");
        if folder.join("feed.jsonl").exists() {
            command.arg("--feed").arg(folder.join("feed.jsonl"));
        }
        succeed(command.arg(folder.join("scene.toml")));
    }
}

#[test]
fn markers_and_positions_in_64_bits_keep_their_meaning() {
    let files = ["tests/compat/markers/feed.jsonl", "tests/compat/markers/scene.toml"].map(repository);
    let project = Project::new();
    let output = succeed(project.command("--check --feed").args(files));
    assert!(stderr(&output).contains("the markers fit"), "{}", stderr(&output));
}

#[test]
fn the_keys_for_reading_tables_keep_their_meaning() {
    let project = Project::new().with("input.jsonl", "{\"tick\": 2}");
    let output =
        succeed(project.command("--check --input input.jsonl").arg(repository("tests/compat/reading/scene.toml")));
    assert!(stderr(&output).contains("all as it was read"), "{}", stderr(&output));
}

#[test]
fn the_keys_for_showing_tables_keep_their_meaning() {
    let project = Project::new().with("additions/font.ttf", dejavu::sans::regular());
    let names = "scene.toml script.luau feed.jsonl table.csv walk.csv shapes.geojson heights/0/0/0.png ../white.png";
    for name in names.split(' ').map(|name| format!("showing/{name}")) {
        project.write(&name, std::fs::read(repository("tests/compat").join(&name)).unwrap());
    }
    let said = stderr(&project.run("showing/scene.toml --feed showing/feed.jsonl --at 0.2 --screenshot shown.png"));
    assert!(said.contains("all as it was shown"), "{said}");
}

#[test]
fn a_saved_run_of_version_1_plays_whole() {
    let project = Project::new().with("run.feed", include_bytes!("../compat/run.feed"));
    // It has two ticks a second, in which a red cube goes 2 m to the right, at ten pixels a metre.
    let middle = crate::support::centroid(&project.screenshot("run.feed --at 0.75"), [255, 0, 0]);
    assert_eq!(middle, Some([110.0, 60.0]));
}

#[test]
fn shots_of_version_1_keep_their_meaning() {
    let project = Project::with_scene(include_str!("../compat/shots/scene.toml"));
    let frames = project
        .with("shots.toml", include_str!("../compat/shots/shots.toml"))
        .record("scene.toml --shots shots.toml --fps 1");
    // The ball is 5 m to the left at 10 m, and the picture is 20 m high there.
    let [x, y] = crate::support::centroid(&frames[2], [255, 0, 0]).unwrap();
    assert!(frames.len() == 3 && (x - 50.0).hypot(y - 60.0) < 0.5, "{x}, {y}");
}
