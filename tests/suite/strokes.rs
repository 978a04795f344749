//! Tests lines and trails.

use crate::measure::*;

#[test]
fn a_line_is_its_width_and_length_and_a_clear_one_is_even_over_its_joints() {
    let nodes = [
        FRONT,
        "{ line = { points = [-6, 4, 0, -1, 1, 0], color = '#ff0000', width = 30 } }",
        "{ position = [3, 0, 0], line = { points = [[0, 0, 0], [3, 0, 0], [3, 3, 0], [0, 3, 0]], closed = true, color = '#00ff0080', width = 60 } }",
        "{ tint = '#0000ff', line = { points = [-6, -4.03, 0, 6, -4.03, 0], width = 2 } }",
    ];
    let picture = darkroom("", &nodes).screenshot("scene.toml --exposure -5");
    let square = (12.0 - 4.0 * (0.25 - std::f32::consts::PI / 16.0)) * 128.0 / 255.0;
    for (channel, expected) in [0.5 * 34_f32.sqrt(), square, 12.0 / 30.0].into_iter().enumerate() {
        assert!(
            (area_of(&picture, channel) / expected - 1.0).abs() < 0.015,
            "{channel}: {}",
            area_of(&picture, channel)
        );
    }
    assert!(picture.pixels().all(|pixel| linear(pixel[1]) < 0.515));
}

#[test]
fn a_line_keeps_its_width_through_the_near_plane_and_is_hidden_only_by_what_is_in_front() {
    let nodes = [
        "{ camera = {}, position = [0, 1, 0] }",
        "{ mesh = 'plane', material = 'blue', scale = 1000 }",
        "{ line = { points = [0, 0, 500, 0, 0, -8], color = '#ff0000', width = 24 } }",
        "{ mesh = 'quad', material = 'green', position = [0, 0.5, -2], scale = 0.2 }",
    ];
    let picture = darkroom("", &nodes).screenshot("scene.toml");
    let row_of = |point: [f32; 3]| (60.0 - 10.0 * in_perspective([0.0, 1.0, 0.0], point).y).round() as u32;
    let hidden = row_of([0.0, 0.6, -2.0])..row_of([0.0, 0.4, -2.0]);
    for row in 0..120 {
        let width = (0..160).filter(|&x| picture.get_pixel(x, row)[0] > 200).count();
        let shows = row >= row_of([0.0, 0.0, -8.0]) && !hidden.contains(&row);
        assert_eq!(width, if shows { 4 } else { 0 }, "row {row}");
    }
}

#[test]
fn a_wide_line_on_the_ground_is_whole_to_its_near_end() {
    let camera = "{ camera.ortho_height = 12, position = [0, 4, 8], look_at = [0, 0, 0] }";
    let line = "{ line = { points = [[0, 0, -4], [0, 0, 4], [5, 0, 4]], color = '#ff0000', width = 60 } }";
    let [alone, on_ground] =
        [&[camera, line][..], &[camera, line, "{ mesh = 'plane', material = 'blue', scale = 14 }"]]
            .map(|nodes| area_of(&darkroom("", nodes).screenshot("scene.toml"), 0));
    assert!(alone > 8.0 && (alone - on_ground).abs() < 0.02, "{alone} {on_ground}");
}

#[test]
fn the_nearer_of_two_lines_covers_the_other_whichever_came_first() {
    let line = |z: f32, y: f32, color: &str| {
        format!("{{ line = {{ points = [-2, {y}, {z}, 2, {y}, {z}], color = '{color}', width = 60 }} }}")
    };
    let nodes = [
        FRONT.into(),
        line(3.0, 2.0, "#ff0000"),
        line(0.0, 2.0, "#00ff00"),
        line(0.0, -2.0, "#00ff00"),
        line(3.0, -2.0, "#ff0000"),
    ];
    assert_eq!(position_of(&darkroom("", &nodes).screenshot("scene.toml"), GREEN), None);
}

#[test]
fn a_trail_covers_exactly_its_last_seconds_and_fades_along_them() {
    let mover = |y: i32, color: &str, fade: bool| {
        let trail = format!("{{ seconds = 0.13, width = 60, fade = {fade} }}");
        format!("{{ position = [-7, {y}, 0], velocity = [30, 0, 0], tint = '{color}', trail = {trail} }}")
    };
    let nodes = [FRONT.into(), mover(2, "#ff0000", false), mover(-2, "#00ff00", true)];
    let frames = darkroom("", &nodes).record_as_screenshots_show("scene.toml");
    for (frame, picture) in (0_u8..).zip(&frames).skip(1) {
        let time = f32::from(frame) / 40.0;
        let length = 30.0 * time.min(0.13);
        assert!((area_of(picture, 0) - length).abs() < 0.02, "{frame}: {}", area_of(picture, 0));
        assert_position(picture, RED, [-7.0 + 30.0 * time - length / 2.0, 2.0]);
    }
    assert_light(&frames[12], [2.0 - 3.9 / 4.0, -2.0], [0.0, 0.75, 0.0], 0.02);
}

#[test]
fn a_teleport_breaks_a_trail_and_a_resting_nodes_trail_runs_out() {
    let nodes = [FRONT, "{ name = 'a', trail = { seconds = 0.3, color = '#ff0000', width = 60, fade = false } }"];
    let lines = [
        r#"{"set": {"a": {"position": [-2, 0, 0]}}, "teleport": {"a": {"position": [2, 0, 0]}}}"#,
        r#"{"set": {"a": {"position": [5, 0, 0]}}}"#,
    ];
    let frames = darkroom("", &nodes).with_feed(&lines).record("scene.toml --feed feed.jsonl --fps 20 --duration 0.6");
    for (picture, expected) in frames.iter().zip([0.0, 1.0, 2.0, 3.5, 5.0, 5.0, 5.0, 4.0, 3.0, 1.5, 0.0, 0.0]) {
        assert!((area_of(picture, 0) - expected).abs() < 0.02, "{} is not {expected}", area_of(picture, 0));
        assert_light(picture, [1.0, 0.0], [0.0; 3], 0.0);
    }
}

#[test]
fn a_trail_follows_an_arc_between_slow_ticks() {
    let nodes = [
        FRONT,
        "{ name = 'hub', spin = { axis = [0, 0, 1], degrees_per_second = 720 } }",
        "{ parent = 'hub', position = [5, 0, 0], trail = { seconds = 0.25, color = '#ff0000', width = 18, fade = false } }",
    ];
    let picture = darkroom("", &nodes).screenshot("scene.toml --tick-rate 1 --at 1.25");
    for degrees in (5_u8..180).step_by(17) {
        let position = 5.0 * glam::Vec2::from_angle(f32::from(degrees).to_radians());
        assert_light(&picture, position, [1.0, 0.0, 0.0], 0.2);
    }
    assert!((area_of(&picture, 0) / (0.3 * 5.0 * std::f32::consts::PI) - 1.0).abs() < 0.02);
}
