//! Tests nodes that turn to face the camera.

use crate::measure::*;

#[test]
fn a_billboard_faces_the_camera_however_its_parent_turns() {
    let nodes = [
        FRONT,
        "{ name = 'hub', spin.degrees_per_second = 900 }",
        "{ parent = 'hub', mesh = 'quad', material = 'red', position = [4, 0, 0], scale = 2, billboard = true }",
    ];
    for (frame, eighths) in darkroom("", &nodes).record("scene.toml --fps 20 --duration 0.3").iter().zip(0_u8..) {
        assert_position(frame, RED, [4.0 * (45.0 * f32::from(eighths)).to_radians().cos(), 0.0]);
        assert_eq!(frame.pixels().filter(|pixel| pixel[0] > 128).count(), 400);
    }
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
