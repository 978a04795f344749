//! Tests where the mouse can take a camera, from the view that a script reads in a replay.

use glam::Vec3;

use crate::support::{Project, stderr};

const FLOOR: &str = "{ mesh = 'plane', scale = 40 }";
const SCRIPT: &str = r#"
function tick(world)
  local input = world.input
  if input:pressed("Home") then world:find("eye"):teleport{ position = { 0, 6, 8 } } end
  if input:pressed("Digit1") then world:set{ camera = "other" } end
  if input:pressed("Digit2") then world:set{ camera = "eye" } end
  if input:pressed("End") then print(input.view.eye) end
end"#;

/// Returns a camera that is 10 m from the origin, and looks down at it by 36.9°.
fn camera(keys: &str) -> String {
    format!("{{ name = 'eye', position = [0, 6, 8], look_at = [0, 0, 0], camera = {{ controls = 'orbit', {keys} }} }}")
}

/// Plays some lines of input, and returns the eye at each press of End.
fn eyes(nodes: &[&str], lines: &str) -> Vec<Vec3> {
    let project = Project::with_scene(&format!("script = 'a.luau'\nnode = [{}]", nodes.join(",")));
    let output = project.with("a.luau", SCRIPT).with("a.jsonl", lines).run("scene.toml --input a.jsonl --check");
    let eye = |line: &str| Vec3::from_slice(&Vec::from_iter(line.split(", ").map(|part| part.parse().unwrap())));
    stderr(&output).lines().map(eye).collect()
}

fn eye_after(nodes: &[&str], mouse: &str) -> Vec3 {
    eyes(nodes, &format!(r#"{{"pressed": ["End"], "view": {{"mouse": {{{mouse}}}}}}}"#))[0]
}

fn degrees_up(eye: Vec3) -> f32 {
    eye.normalize().y.asin().to_degrees()
}

#[test]
fn the_mouse_stays_within_the_pitch_and_the_distance_and_cannot_pan_without_pan() {
    let limited = camera("pitch = [20, 60], distance = [5, 15], pan = false");
    let low_and_far = eye_after(&[&limited], r#""pitch": -3, "zoom": 9, "pan": [4, 0, 0]"#);
    assert!((degrees_up(low_and_far) - 20.0).abs() < 0.01 && (low_and_far.length() - 15.0).abs() < 0.01);
    assert_eq!(low_and_far.x, 0.0);
    let high_and_near = eye_after(&[&limited], r#""pitch": 3, "zoom": -9"#);
    assert!((degrees_up(high_and_near) - 60.0).abs() < 0.01 && (high_and_near.length() - 5.0).abs() < 0.01);
    let from_below = eye_after(&[&camera("pitch = [-45, 60]"), FLOOR], r#""pitch": -3"#);
    assert!((degrees_up(from_below) + 45.0).abs() < 0.01);
}

#[test]
fn by_default_the_mouse_stays_above_the_ground_and_the_water_and_near_the_scene() {
    let eye = camera("fov = 45");
    let down = r#""pitch": -3, "pan": [0, -50, 0]"#;
    assert!((eye_after(&[&eye, FLOOR], down).y - 0.5).abs() < 0.01, "it keeps a twentieth of its distance");
    assert!(eye_after(&[FLOOR, "{ mesh = 'cube', scale = 9 }"], down).y > 0.0, "so does an automatic view");
    assert!(eye_after(&["{ mesh = 'cube' }"], down).y < -1.0, "a thing with no floor can be seen from below");
    assert!(eye_after(&[&eye, FLOOR, "{ position = [0, 2, 8], water = { size = [30, 8] } }"], down).y > 2.1);
    let hill = "{ position = [0, 3, 10], terrain = { size = [8, 0, 8] } }";
    assert!(eye_after(&[&eye, FLOOR, hill], down).y > 3.0);

    assert!((eye_after(&[&eye, "{ mesh = 'cube' }"], r#""zoom": 20"#).length() - 100.0).abs() < 0.01);
    assert!((eye_after(&[&eye, "{ mesh = 'cube' }"], r#""pan": [1e6, 0, 0]"#).x - 5.0).abs() < 0.01);
}

#[test]
fn collide_brings_the_camera_in_front_of_what_would_hide_its_target() {
    let eye = camera("collide = true");
    let distance = |wall: &str| eye_after(&[&eye, FLOOR, wall], "").length();
    // The line of sight meets z = 4 at 5 m from the target, and the camera keeps 0.3 m clear.
    assert!((distance("{ mesh = 'cube', position = [0, 0, 4.5], scale = [9, 20, 1] }") - 4.7).abs() < 0.01);
    assert!((distance("{ mesh = 'quad', position = [0, 0, 4], scale = 20 }") - 4.7).abs() < 0.01);
    assert!((distance("{ mesh = 'quad', position = [0, 0, 4], scale = 20, pickable = false }") - 10.0).abs() < 0.01);

    let carried = eye.replace("name = 'eye'", "parent = 'hero'");
    let hero = ["{ name = 'hero' }", "{ parent = 'hero', mesh = 'sphere', position = [0, 1.2, 1.6] }", &carried];
    assert!((eye_after(&hero, "").length() - 10.0).abs() < 0.01, "the hero's own hat is no obstacle");
}

#[test]
fn each_camera_keeps_its_orbit_across_cuts_until_a_teleport_resets_it() {
    let lines = r#"{"pressed": ["End"], "view": {"mouse": {"yaw": 1.5707963}}}
        {"pressed": ["Digit1"]}
        {"pressed": ["End"]}
        {"pressed": ["Digit2"]}
        {"pressed": ["End", "Home"]}
        {"pressed": ["End"]}"#;
    let seen = eyes(&[&camera("fov = 45"), "{ name = 'other', position = [0, 2, 5], camera.orbit = true }"], lines);
    let due = [[8.0, 6.0, 0.0], [0.0, 2.0, 5.0], [8.0, 6.0, 0.0], [0.0, 6.0, 8.0]];
    assert!(seen.len() == 4 && seen.iter().zip(due).all(|(eye, due)| eye.distance(due.into()) < 1e-3), "{seen:?}");
}
