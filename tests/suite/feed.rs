//! Feeds through the binary: files, pipes and faults.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{Project, centroid, stderr, succeed};

/// Ten pixels a metre, with the origin at (80, 60).
const SCENE: &str = r##"
environment.background = "#000000"
materials.white.unlit = true
render = { tonemap = "none", bloom = false }
node = [{ camera = { ortho_height = 12 }, position = [0, 0, 5] }, { name = "box", mesh = "quad", material = "white" }]
"##;
const STEPS: &str =
    "{\"set\": {\"box\": {\"position\": [2, 0, 0]}}}\n{}\n{\"set\": {\"box\": {\"position\": [2, 4, 0]}}}\n";

#[test]
fn a_recording_draws_between_the_lines_and_lasts_to_the_last() {
    let project = Project::with_scene(SCENE).with("steps.jsonl", STEPS);
    let frames = project.record("scene.toml --feed steps.jsonl --fps 20");
    let path: Vec<_> = frames.iter().map(|frame| centroid(frame, [255; 3]).unwrap()).collect();
    assert_eq!(path, [[80.0, 60.0], [90.0, 60.0], [100.0, 60.0], [100.0, 60.0], [100.0, 60.0], [100.0, 40.0]]);
}

#[test]
fn standard_input_and_a_named_pipe_read_like_a_file() {
    let project = Project::with_scene(SCENE).with("steps.jsonl", STEPS);
    let due = project.screenshot("scene.toml --feed steps.jsonl --at 0.25");

    let steps = File::open(project.path("steps.jsonl")).unwrap();
    succeed(project.command("scene.toml --feed - --at 0.25 --screenshot piped.png").stdin(steps));
    assert!(project.picture("piped.png") == due);

    let pipe = project.path("pipe");
    succeed(Command::new("mkfifo").arg(&pipe));
    let writer = std::thread::spawn(move || fs::write(pipe, STEPS));
    assert!(project.screenshot("scene.toml --feed pipe --at 0.25") == due);
    writer.join().unwrap().unwrap();
}

#[test]
fn check_reads_a_piped_feed_to_its_end() {
    let project = Project::with_scene(SCENE);
    let mut command = project.command("scene.toml --feed - --check");
    let mut viewer = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    write!(viewer.stdin.take().unwrap(), "{STEPS}\n{{\"set\": {{\"box\": {{\"scale\": NaN}}}}}}").unwrap();
    let output = viewer.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("<stdin>:5: set.box: NaN is not a finite number"), "{}", stderr(&output));
}

#[test]
fn arrays_blend_as_sets_do_whether_flat_or_base64() {
    let line = |body: &str| {
        let opening =
            r##"{"put": {"p": {"copies": 2, "each": {"mesh": "quad", "material": "white", "tint": "#ff0000"}}}}"##;
        let project = Project::with_scene(SCENE).with("steps.jsonl", format!("{opening}\n{body}\n"));
        project.screenshot("scene.toml --feed steps.jsonl --feed-start 0 --at 0.05")
    };
    let due = line(
        r##"{"set": {"p/0": {"position": [8, 0, 2], "tint": "#0000ff"}, "p/1": {"position": [0, -8, 2], "tint": "#ff0000"}}}"##,
    );
    // Half of full light is level 188.
    assert_eq!(
        [[188, 0, 188], [255, 0, 0]].map(|color| centroid(&due, color)),
        [Some([120.0, 60.0]), Some([80.0, 100.0])]
    );
    assert!(
        line(r#"{"arrays": {"p": {"position": [8, 0, 2, 0, -8, 2], "tint": [0, 0, 255, 255, 255, 0, 0, 255]}}}"#)
            == due
    );
    assert!(
        line(r#"{"arrays": {"p": {"position": "AAAAQQAAAAAAAABAAAAAAAAAAMEAAABA", "tint": "AAD///8AAP8="}}}"#) == due
    );

    // A copy whose place is not finite holds its last one.
    let skipping = line(r#"{"arrays": {"p": {"position": [NaN, 0, 2, 0, -8, 2], "visible": [0, 1]}}}"#);
    assert_eq!(skipping.get_pixel(80, 100).0, [255, 0, 0, 255]);
    assert_eq!(skipping.get_pixel(120, 60).0, [0, 0, 0, 255]);
}

#[test]
fn later_copies_find_their_model_where_the_scene_named_it() {
    let project = Project::new()
        .with("sub/scene.toml", "node = [{ name = 'a', copies = 1, each.model = 'figure.gltf' }]")
        .with("sub/figure.gltf", include_str!("../compat/figure.gltf"))
        .with("feed.jsonl", r#"{"set": {"a": {"copies": 3}}}"#);
    assert_eq!(project.stats("sub/scene.toml --feed feed.jsonl --check")["nodes"], 1 + 3 * 2);
}
