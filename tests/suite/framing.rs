//! A view that nobody placed keeps a piped feed in sight.

use std::io::Write;
use std::process::Stdio;

use image::RgbaImage;

use crate::measure::RED;
use crate::support::{Project, centroid};

const SCENE: &str = "
environment.background = '#000000'
render = { tonemap = 'none', bloom = false, ambient_occlusion = false, shadow_cascades = 0 }
materials = { red = { color = '#ff0000', unlit = true }, blue = { color = '#0000ff', unlit = true } }";
const BLUE: [u8; 3] = [0, 0, 255];

fn record(lines: &[String], flags: &str) -> Vec<RgbaImage> {
    let project = Project::with_scene(SCENE);
    let mut command = project.command(&format!("scene.toml --feed - --feed-start 0 --record frames {flags}"));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all((lines.join("\n") + "\n").as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    project.list("frames").iter().map(|name| project.picture(&format!("frames/{name}"))).collect()
}

/// A red ball leaves a blue one at three metres a second.
fn parting() -> Vec<String> {
    let line = |tick: u32| {
        let red = format!(r#"{{"mesh": "sphere", "material": "red", "position": [{}, 0, 0]}}"#, f64::from(tick) * 0.3);
        format!(r#"{{"put": {{"a": {red}, "b": {{"mesh": "sphere", "material": "blue"}}}}}}"#)
    };
    (0..=40).map(line).collect()
}

#[test]
fn it_widens_smoothly_and_by_the_ticks_alone() {
    let frames = record(&parting(), "--fps 20");
    let places =
        Vec::from_iter(frames[10..].iter().map(|frame| [RED, BLUE].map(|color| centroid(frame, color).unwrap()[0])));
    // Twelve metres apart, both are whole: a ball is under 8 pixels wide by then.
    assert!(places.last().unwrap().iter().all(|x| (8.0..152.0).contains(x)), "{places:?}");
    for three in places.windows(3) {
        assert!((three[0][1] - 2.0 * three[1][1] + three[2][1]).abs() < 1.0, "the view jolts: {three:?}");
    }
    assert!(record(&parting(), "--fps 20 --frames 61..62")[0] == frames[61]);
    assert!(record(&parting(), "--fps 4")[9] == frames[45]);
}

#[test]
fn a_view_that_was_placed_stays() {
    let frames = record(&parting(), "--fps 2 --eye 0,0,5");
    assert_eq!(centroid(&frames[2], BLUE), centroid(&frames[7], BLUE));
    assert_eq!(centroid(&frames[7], RED), None);
}

#[test]
fn a_node_whose_first_position_is_nan_is_hidden_until_it_has_one() {
    let far = |red: &str| {
        let blue = r#"{"mesh": "sphere", "material": "blue", "position": [1000, 0, 0]}"#;
        format!(r#"{{"put": {{"a": {{"mesh": "sphere", "material": "red", "position": {red}}}, "b": {blue}}}}}"#)
    };
    let frames = record(&["[NaN, 0, 0]", "[NaN, 0, 0]", "[1000, 0, 0.4]", "[1000, 0, 0.4]"].map(far), "--fps 20");
    let blue_pixels = frames[0].pixels().filter(|pixel| pixel.0 == [0, 0, 255, 255]).count();
    assert!(blue_pixels > 160 * 120 / 4, "{blue_pixels}");
    assert_eq!(
        Vec::from_iter(frames.iter().map(|frame| centroid(frame, RED).is_some())),
        [false, false, false, false, true, true]
    );
}
