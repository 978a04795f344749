//! Tests where the camera is: the flags that set it, automatic framing and the turntable.

use std::io::Write;
use std::process::Stdio;

use image::RgbaImage;
use serde_json::json;

use crate::capture::SLIDER;
use crate::gltf::Accessors;
use crate::measure::*;
use crate::support::{Project, centroid};

const SCENE: &str = "
environment.background = '#000000'
render = { tonemap = 'none', bloom = false, ambient_occlusion = false, shadow_cascades = 0 }
materials = { red = { color = '#ff0000', unlit = true }, blue = { color = '#0000ff', unlit = true } }";

/// Pipes these lines to the binary as a feed, and returns the recorded frames.
pub fn record_piped(lines: &[String], flags: &str) -> Vec<RgbaImage> {
    let project = Project::with_scene(SCENE);
    let mut command = project.command(&format!("scene.toml --feed - --feed-start 0 --record frames {flags}"));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all((lines.join("\n") + "\n").as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    project.list("frames").iter().map(|name| project.picture(&format!("frames/{name}"))).collect()
}

/// Returns a feed in which a red ball leaves a blue one at three metres a second.
fn parting() -> Vec<String> {
    let line = |tick: u32| {
        let red = format!(r#"{{"mesh": "sphere", "material": "red", "position": [{}, 0, 0]}}"#, f64::from(tick) * 0.3);
        format!(r#"{{"put": {{"a": {red}, "b": {{"mesh": "sphere", "material": "blue"}}}}}}"#)
    };
    (0..=40).map(line).collect()
}

#[test]
fn automatic_framing_of_a_pipe_widens_smoothly_and_by_the_ticks_alone() {
    let frames = record_piped(&parting(), "--fps 20");
    let positions =
        Vec::from_iter(frames[10..].iter().map(|frame| [RED, BLUE].map(|color| centroid(frame, color).unwrap()[0])));
    // When the balls are twelve metres apart, each is under 8 pixels wide, so this margin means that both are whole.
    assert!(positions.last().unwrap().iter().all(|x| (8.0..152.0).contains(x)), "{positions:?}");
    for three in positions.windows(3) {
        assert!((three[0][1] - 2.0 * three[1][1] + three[2][1]).abs() < 1.0, "the view jolts: {three:?}");
    }
    assert!(record_piped(&parting(), "--fps 20 --frames 61..62")[0] == frames[61]);
    assert!(record_piped(&parting(), "--fps 4")[9] == frames[45]);
}

#[test]
fn a_view_that_was_placed_stays() {
    let frames = record_piped(&parting(), "--fps 2 --eye 0,0,5");
    assert_eq!(centroid(&frames[2], BLUE), centroid(&frames[7], BLUE));
    assert_eq!(centroid(&frames[7], RED), None);
}

#[test]
fn flags_choose_and_place_the_camera() {
    let project = Project::with_scene(SLIDER);
    let seen = |flags| centroid(&project.screenshot(&format!("scene.toml {flags}")), RED).unwrap();
    assert_eq!(seen(""), [20.0, 60.0]);
    assert_eq!(seen("--camera above"), [20.0, 90.0]);
    // At 90°, a picture 120 px high spans 12 m at a distance of 6 m.
    assert_eq!(seen("--eye -3,2,6 --target -3,2,0 --fov 90"), [50.0, 80.0]);
}

#[test]
fn an_eye_at_the_origin_looks_along_minus_z() {
    let project = Project::with_scene("[[node]]\nmesh = 'cube'\nposition = [0, 0, -3]");
    let picture = project.screenshot("scene.toml --eye 0,0,0 --size 32x32 --background transparent");
    assert_eq!([picture.get_pixel(16, 16)[3], picture.get_pixel(0, 0)[3]], [255, 0]);
}

#[test]
fn the_view_stays_where_the_last_camera_ended() {
    let feed = r#"{"set": {"front": {"position": [-1, 0, 10]}}, "despawn": ["front", "above"]}"#;
    let project = Project::with_scene(SLIDER).with("feed.jsonl", feed);
    assert_eq!(centroid(&project.screenshot("scene.toml --feed feed.jsonl --at 0.5"), RED), Some([80.0, 60.0]));
}

#[test]
fn framing_fits_any_size_of_thing_in_wide_and_tall_pictures() {
    for (scale, size) in [(0.04, "160x60"), (1e4, "60x160"), (1e-5, "160x60"), (1e-9, "160x60"), (1e10, "160x60")] {
        let scene = format!("[[node]]\nmesh = 'sphere'\nscale = {scale:?}\nposition = [{scale:?}, 0, 0]");
        let picture =
            Project::with_scene(&scene).screenshot(&format!("scene.toml --size {size} --background transparent"));
        let covered = picture.pixels().filter(|pixel| pixel[3] > 127).count() as f64;
        let diameter = 2.0 * (covered / std::f64::consts::PI).sqrt();
        assert!((50.0..59.0).contains(&diameter), "{diameter} px of 60 at {size}");
    }
}

#[test]
fn a_camera_node_sees_a_cube_from_three_sides_away_at_any_scale() {
    for side in [3e-7, 3e-3, 3.0, 3e6] {
        let distance = 3.0 * side;
        let scene = format!(
            "node = [{{ mesh = 'cube', scale = {side:?} }}, {{ camera = {{ fov = 90 }}, position = [0, 0, {distance:?}] }}]"
        );
        let picture = Project::with_scene(&scene).screenshot("scene.toml --size 100x100 --background transparent");
        // The cube's face is 2.5 sides away, where the picture is 5 sides high.
        assert_eq!(picture.pixels().filter(|pixel| pixel[3] > 127).count(), 20 * 20, "{side}");
    }
}

#[test]
fn framing_takes_in_a_whole_clip_and_a_whole_feed_file() {
    let project = Project::new();
    let mut data = Accessors::default();
    let document = json!({
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"material": 0, "attributes": {"POSITION": data.square(0.0)}}]}],
        "animations": [data.clip("leap", (0, "translation"), "LINEAR", &[[0.0; 3], [0.0, 5.0, 0.0], [-4.0, 0.0, 0.0]])],
    });
    data.write(&project, "model", document);
    let spawn = json!({"spawn": [{"name": "cart", "model": "model.gltf"}]});
    let moves = (1..12).map(|tick| json!({"set": {"cart": {"position": [tick.min(12 - tick), 0, 0]}}}));
    let project = project.with_feed(&Vec::from_iter([spawn].into_iter().chain(moves).map(|line| line.to_string())));
    for flags in ["model.gltf --duration 1", "--feed feed.jsonl --at 0.1"] {
        for frame in project.record(&format!("{flags} --fps 10 --tonemap none --quality low")) {
            assert!(
                bounds_of(&frame, RED)
                    .is_some_and(|[left, top, right, bottom]| left > 0 && top > 0 && right < 160 && bottom < 120)
            );
        }
    }
}

#[test]
fn a_turntable_goes_round_the_target_once() {
    let camera = "{ camera.ortho_height = 12, position = [3, 10, 0.001], look_at = [3, 0, 0] }";
    let project = darkroom("", &[camera, "{ mesh = 'cube', material = 'red', position = [7, 0, 0] }"]);
    for speed in [1, 0, 3] {
        let frames = project.record(&format!("scene.toml --turntable 2 --fps 2 --speed {speed}"));
        assert_eq!(frames.len(), 4);
        frames
            .iter()
            .zip([[4.0, 0.0], [0.0, -4.0], [-4.0, 0.0], [0.0, 4.0]])
            .for_each(|(frame, expected)| assert_position(frame, RED, expected));
    }
}
