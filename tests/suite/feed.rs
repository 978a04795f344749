//! Tests feeds through the binary: files, pipes, tick numbers and faults.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};

use crate::framing::record_piped;
use crate::measure::*;
use crate::support::{Project, centroid, stderr, succeed};

/// A scene that is seen at ten pixels a metre, with the origin at pixel (80, 60).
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
    let expected = project.screenshot("scene.toml --feed steps.jsonl --at 0.25");

    let steps = File::open(project.path("steps.jsonl")).unwrap();
    succeed(project.command("scene.toml --feed - --at 0.25 --screenshot piped.png").stdin(steps));
    assert!(project.picture("piped.png") == expected);

    let pipe = project.path("pipe");
    succeed(Command::new("mkfifo").arg(&pipe));
    let writer = std::thread::spawn(move || fs::write(pipe, STEPS));
    assert!(project.screenshot("scene.toml --feed pipe --at 0.25") == expected);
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
    assert!(stderr(&output).contains("<stdin>:5: set.box.scale: NaN is not a finite number"), "{}", stderr(&output));
}

#[test]
fn arrays_blend_as_sets_do_whether_flat_or_base64() {
    let line = |body: &str| {
        let opening =
            r##"{"put": {"p": {"copies": 2, "each": {"mesh": "quad", "material": "white", "tint": "#ff0000"}}}}"##;
        let project = Project::with_scene(SCENE).with("steps.jsonl", format!("{opening}\n{body}\n"));
        project.screenshot("scene.toml --feed steps.jsonl --feed-start 0 --at 0.05")
    };
    let expected = line(
        r##"{"set": {"p/0": {"position": [8, 0, 2], "tint": "#0000ff"}, "p/1": {"position": [0, -8, 2], "tint": "#ff0000"}}}"##,
    );
    // Half of full light is level 188.
    assert_eq!(
        [[188, 0, 188], [255, 0, 0]].map(|color| centroid(&expected, color)),
        [Some([120.0, 60.0]), Some([80.0, 100.0])]
    );
    assert!(
        line(r#"{"arrays": {"p": {"position": [8, 0, 2, 0, -8, 2], "tint": [0, 0, 255, 255, 255, 0, 0, 255]}}}"#)
            == expected
    );
    assert!(
        line(r#"{"arrays": {"p": {"position": "AAAAQQAAAAAAAABAAAAAAAAAAMEAAABA", "tint": "AAD///8AAP8="}}}"#)
            == expected
    );

    // A copy whose new position is not finite keeps its last one.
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

#[test]
fn a_node_whose_first_position_is_nan_is_hidden_until_it_has_one() {
    let far = |red: &str| {
        let blue = r#"{"mesh": "sphere", "material": "blue", "position": [1000, 0, 0]}"#;
        format!(r#"{{"put": {{"a": {{"mesh": "sphere", "material": "red", "position": {red}}}, "b": {blue}}}}}"#)
    };
    let frames = record_piped(&["[NaN, 0, 0]", "[NaN, 0, 0]", "[1000, 0, 0.4]", "[1000, 0, 0.4]"].map(far), "--fps 20");
    let blue_pixels = frames[0].pixels().filter(|pixel| pixel.0 == [0, 0, 255, 255]).count();
    assert!(blue_pixels > 160 * 120 / 4, "{blue_pixels}");
    assert_eq!(
        Vec::from_iter(frames.iter().map(|frame| centroid(frame, RED).is_some())),
        [false, false, false, false, true, true]
    );
}

#[test]
fn a_feed_may_start_at_tick_0_and_name_its_ticks() {
    let project = red_cube().with_feed(&[
        r#"{"set": {"ball": {"position": [1, 0, 0]}}}"#,
        r#"{"set": {"ball": {"position": [2, 0, 0]}}, "tick": 3}"#,
        "{}",
    ]);
    assert_eq!(red_xs(&project, "--feed feed.jsonl"), [0.0, 1.0, 1.0, 2.0].map(Some));
    assert_eq!(red_xs(&project, "--feed feed.jsonl --feed-start 0"), [1.0, 1.0, 1.0, 2.0].map(Some));
    assert!(
        project
            .fails(1, "scene.toml --check --feed feed.jsonl --input-out out")
            .contains("feed.jsonl:2: tick: with --input-out")
    );
    let project = project.with_feed(&["{}", "{}", r#"{"tick": 1}"#]);
    assert!(
        project
            .fails(1, "scene.toml --check --feed feed.jsonl --feed-start 0 --input-out new")
            .contains(":3: tick: 1 does not come after 1")
    );
    assert!(std::fs::read_to_string(project.path("new")).unwrap().starts_with("{\"tick\":0}\n{\"tick\":1,"));
}

#[test]
fn a_pose_that_is_not_finite_is_skipped_with_one_warning_except_under_check() {
    let project = red_cube().with_feed(&[
        r#"{"set": {"ball": {"position": [1, 0, 0], "rotation": [0, NaN, 0], "label": {"text": "\" NaN", "color": [0, 0, 0, 0]}}}}"#,
        r#"{"set": {"ball": {"position": [NaN, 0, 0], "scale": -Infinity}}}"#,
        r#"{"set": {"ball": {"position": [3, 0, 0]}}}"#,
        "{}",
    ]);
    assert_eq!(red_xs(&project, "--feed feed.jsonl"), [0.0, 1.0, 1.0, 3.0].map(Some));
    assert_eq!(stderr(&project.run("scene.toml --feed feed.jsonl --headless --fps 5")).lines().count(), 1);
    assert!(
        project.fails(1, "scene.toml --feed feed.jsonl --check").contains("feed.jsonl:1: set.ball.rotation.1: NaN")
    );
    let project = project.with_feed(&[r#"{"set": {"ball": {"velocity": [NaN, 0, 0]}}}"#]);
    assert!(project.fails(1, "scene.toml --feed feed.jsonl --headless").contains("NaN is not a finite number"));
    let project = project.with_feed(&[r#"{"set": {"ball": {"position": [NaN, 0, 0]}, "infinite_loop": {}}}"#]);
    assert!(project.fails(1, "scene.toml --feed feed.jsonl --headless").contains("unknown node `infinite_loop`"));
}

#[test]
fn a_picture_from_past_a_feeds_end_warns_once() {
    let project = Project::with_scene(SCENE).with("feed.jsonl", "{}\n{}\n");
    for (at, warnings) in [(0.2, 0), (0.21, 1), (9.0, 1)] {
        let message =
            stderr(&project.run(&format!("scene.toml --quality low --feed feed.jsonl --at {at} --screenshot a.png")));
        assert_eq!(message.matches("the feed ends at 0.2 s").count(), warnings, "{message}");
    }
}
