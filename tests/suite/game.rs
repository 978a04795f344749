//! Tests what a game needs, from pixels: waypoints, moves over several ticks, hover, replays and quitting.

use serde_json::Value;

use crate::support::{Project, centroid, repository, stderr, succeed};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

/// Returns a scene with a red hero that also has `keys`. It is seen at ten pixels a metre, with the origin at (80, 60).
pub fn stage(keys: &str) -> Project {
    Project::with_scene(&format!(
        "environment.background = '#000000'
        render = {{ tonemap = 'none', bloom = false, antialias = false, ambient_occlusion = false }}
        materials.white.unlit = true
        node = [{{ camera = {{ ortho_height = 12, orbit = true }}, position = [0, 0, 20] }},
            {{ name = 'hero', mesh = 'quad', material = 'white', tint = '#ff0000', {keys} }}]"
    ))
}

/// Plays one feed line, and returns the hero's offset from the origin in each frame, in pixels.
fn path_of(line: &str, flags: &str) -> Vec<[f64; 2]> {
    let frames = stage("scale = 1").with("feed.jsonl", line).record(&format!("scene.toml --feed feed.jsonl {flags}"));
    frames.iter().map(|frame| centroid(frame, RED).unwrap()).map(|[x, y]| [x - 80.0, 60.0 - y]).collect()
}

#[test]
fn via_passes_its_corner_at_an_even_speed() {
    let path = path_of(r#"{"set": {"hero": {"position": [3, 2, 0], "via": [[3, 0, 0]]}}}"#, "--fps 50 --duration 0.14");
    assert_eq!(path, [[0.0, 0.0], [10.0, 0.0], [20.0, 0.0], [30.0, 0.0], [30.0, 10.0], [30.0, 20.0], [30.0, 20.0]]);
}

#[test]
fn over_0_4_takes_four_ticks() {
    let path = path_of(r#"{"set": {"hero": {"position": [4, 0, 0], "over": 0.4}}}"#, "--fps 20 --duration 0.55");
    assert_eq!(path, Vec::from_iter((0..11).map(|frame| [f64::from(5 * frame).min(40.0), 0.0])));
}

#[test]
fn a_replay_shows_hover_and_the_mouse_camera_and_lasts_as_its_file_does() {
    let lines = r#"{}
        {"pointer": {"screen": [480, 360]}}
        {"view": {"eye": [2, 0, 20]}}
        {}"#;
    let frames =
        stage("hover.tint = '#00ff00'").with("input.jsonl", lines).record("scene.toml --input input.jsonl --fps 20");
    let hovered = Vec::from_iter(frames.iter().map(|frame| centroid(frame, GREEN).is_some()));
    assert_eq!(hovered, [false, false, false, true, true, false, false, false]);
    let positions =
        Vec::from_iter(frames.iter().map(|frame| centroid(frame, RED).or(centroid(frame, GREEN)).unwrap()[0]));
    assert_eq!(positions, [80.0, 80.0, 80.0, 70.0, 60.0, 60.0, 60.0, 60.0]);
}

#[test]
fn a_capture_ends_once_the_tick_that_quits_is_shown() {
    let script = "function tick(world) if world.tick == 2 then world:find('hero'):despawn() world:quit() end end";
    let frames =
        stage("scale = 1").with("quit.luau", script).record("scene.toml --script quit.luau --fps 20 --duration 9");
    assert_eq!(
        Vec::from_iter(frames.iter().map(|frame| centroid(frame, RED).is_some())),
        [true, true, true, true, false]
    );
}

#[test]
fn the_stored_input_plays_the_quest_to_its_end() {
    let project = Project::new();
    let mut command = project.command("--headless --quality low --fps 0.05 --saves saves --input");
    let output = succeed(command.args(["assets/quest/playthrough.jsonl", "assets/quest/scene.toml"].map(repository)));
    assert_eq!(stderr(&output), "");
    let save: Value = serde_json::from_slice(&std::fs::read(project.path("saves/quest.json")).unwrap()).unwrap();
    assert_eq!(save["is_won"], true);
}
