//! A node's own triangles, and billboards.

use crate::measure::*;

#[test]
fn geometry_draws_its_triangles_and_colours_and_takes_new_positions() {
    let nodes = [
        FRONT,
        "{ name = 'a', material = 'white', geometry = { positions = [0, 0, 0, 4, 0, 0, 4, 2, 0, 0, 2, 0], indices = [0, 1, 2, 0, 2, 3], colors = [1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0] } }",
        "{ light = { kind = 'directional', color = '#00ff00' } }",
        "{ material = 'matte', geometry.positions = [[-6, -4, 0], [-2, -4, 0], [-6, 0, 0]] }",
    ];
    let lines = [
        r#"{"set": {"a": {"geometry": {"positions": [0, 0, 0, 2, 0, 0, 2, 2, 0, 0, 2, 0]}}}}"#,
        r#"{"set": {"a": {"mesh": "quad", "tint": [1, 0, 0]}}}"#,
        "{}",
    ];
    let frames = darkroom("", &nodes).with_feed(&lines).record(EACH_TICK);
    let due = [[80, 40, 120, 60], [80, 40, 100, 60], [75, 55, 85, 65]].map(Some);
    assert_eq!([0, 1, 2].map(|frame| bounds_of(&frames[frame], RED)), due);
    // It is flat, and faces the light.
    assert_light(&frames[0], [-5.0, -3.0], [0.0, 1.0, 0.0], 0.05);
}

#[test]
fn a_billboard_at_the_side_of_the_picture_keeps_its_edges_level() {
    let nodes = [
        "{ camera.fov = 70, position = [0, 6, 10], look_at = [0, 0, 0] }",
        "{ mesh = 'quad', material = 'red', position = [7, 3, 0], scale = 3, billboard = true }",
    ];
    let picture = darkroom("", &nodes).screenshot("scene.toml");
    let [left, top, right, bottom] = bounds_of(&picture, RED).unwrap();
    assert!((right - left).abs_diff(bottom - top) <= 1 && right - left > 20);
    assert_eq!(picture.pixels().filter(|pixel| pixel[0] > 128).count() as u32, (right - left) * (bottom - top));
}
