//! Tests the `geometry` key, which gives a node its own triangles.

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
    let expected = [[80, 40, 120, 60], [80, 40, 100, 60], [75, 55, 85, 65]].map(Some);
    assert_eq!([0, 1, 2].map(|frame| bounds_of(&frames[frame], RED)), expected);
    // The triangle has no normals, so it is flat and faces the light.
    assert_light(&frames[0], [-5.0, -3.0], [0.0, 1.0, 0.0], 0.05);
}
