//! Tests lines and trails.

use glam::Vec2;
use image::RgbaImage;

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

/// Asserts that a stroke that is 2 m wide has this much green all over its segments, and no more anywhere.
#[track_caller]
fn assert_even(picture: &RgbaImage, points: &[Vec2], green: f32) {
    for (x, y, pixel) in picture.enumerate_pixels() {
        let position = position_of_pixel([f64::from(x) + 0.5, f64::from(y) + 0.5]);
        let is_inside = points.windows(2).any(|ends| {
            let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
            let offset = position - ends[0];
            (0.06..length - 0.06).contains(&offset.dot(direction)) && offset.perp_dot(direction).abs() < 0.94
        });
        let least = if is_inside { green - 0.01 } else { 0.0 };
        assert!((least..green + 0.01).contains(&linear(pixel[1])), "{pixel:?} at {position} of {points:?}");
    }
}

#[test]
fn a_wide_line_is_even_at_a_hairpin_of_any_angle() {
    let bends = [100.0, 150.0, 170.0, 179.0, 180.0_f32]
        .map(|degrees| vec![Vec2::new(-6.0, 0.0), Vec2::X, Vec2::X + 3.0 * Vec2::from_angle(degrees.to_radians())]);
    let u_turn = [[-6.0, 0.0], [0.0, 0.0], [3.0, 0.0], [3.2, 0.3], [3.0, 0.6], [1.0, 0.7], [-4.0, 1.5]].map(Vec2::from);
    for points in bends.into_iter().chain([u_turn.into()]) {
        let rows = Vec::from_iter(points.iter().map(|point| point.extend(0.0).to_array()));
        for (keys, green) in
            [("color = '#00ff0080' }", 0.5), ("}, tint = '#00ff0080'", 0.5), ("color = '#00ff00' }", 1.0)]
        {
            let line = format!("{{ line = {{ points = {rows:?}, width = 120, {keys} }}").replace(", }", " }");
            assert_even(&darkroom("", &[FRONT, &line]).screenshot("scene.toml"), &points, green);
        }
    }
}

#[test]
fn a_wide_trail_is_even_where_it_doubles_back() {
    let points =
        [[-6.0, 0.0], [-3.0, 0.0], [0.0, 0.0], [3.0, 0.0], [1.0, 0.2], [-1.0, 0.4], [-4.0, 0.9]].map(Vec2::from);
    let lines = points[1..].iter().map(|Vec2 { x, y }| format!(r#"{{"set": {{"a": {{"position": [{x}, {y}, 0]}}}}}}"#));
    let node = "{ name = 'a', position = [-6, 0, 0], trail = { color = '#00ff0080', width = 120, fade = false } }";
    let project = darkroom("", &[FRONT, node]).with_feed(&Vec::from_iter(lines));
    assert_even(&project.screenshot("scene.toml --feed feed.jsonl --at 0.6"), &points, 0.5);
}

#[test]
fn a_faint_stretch_of_trail_shows_in_front_of_a_wall_that_hides_a_stronger_one() {
    let nodes = [
        FRONT,
        "{ mesh = 'quad', material = 'blue', scale = 2 }",
        "{ name = 'hub', spin = { degrees_per_second = 360 } }",
        "{ parent = 'hub', position = [-5, 0, 0], trail = { color = '#00ff00', width = 30 } }",
    ];
    // The node passed in front of the wall 0.65 s ago, and behind it 0.15 s ago.
    let picture = darkroom("", &nodes).screenshot("scene.toml --at 0.9");
    assert_light(&picture, [0.0, 0.0], [0.0, 0.35, 0.65], 0.02);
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
