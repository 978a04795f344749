//! Tests where things are in each frame, measured from pixels.

use glam::Vec2;
use image::RgbaImage;

use crate::measure::*;

const BALL: &str = "{ mesh = 'sphere', material = 'red', scale = 3, position = [-2, 0, 0], velocity = [10, 0, 0] }";

/// Asserts that each frame shows `BALL` where it is at the matching time.
#[track_caller]
fn assert_ball(frames: &[RgbaImage], times: impl ExactSizeIterator<Item = f32>) {
    assert_eq!(frames.len(), times.len());
    for (frame, time) in frames.iter().zip(times) {
        let pixels_off = 10.0 * position_of(frame, RED).unwrap().distance(Vec2::new(10.0 * time - 2.0, 0.0));
        assert!(pixels_off < 0.3, "at {time} s the ball is {pixels_off} px off");
    }
}

#[test]
fn a_ball_is_where_it_is_due_at_any_frame_rate() {
    let project = darkroom("", &[FRONT, BALL]);
    for fps in [24, 60, 75, 144] {
        let frames = project.record(&format!("scene.toml --fps {fps} --duration 0.3334"));
        assert_ball(&frames, (0..fps / 3).map(|frame| frame as f32 / fps as f32));
    }
}

#[test]
fn a_ball_is_where_it_is_due_with_uneven_frame_times() {
    let gaps = [3.0, 41.7, 16.6, 0.0, 38.7, 250.0, 7.1, 99.9, 1.0];
    let project = darkroom("", &[FRONT, BALL]).with("times.txt", gaps.map(|gap: f32| format!("{gap}\n")).concat());
    let times = (0..gaps.len() + 1).map(|frame| gaps[..frame].iter().sum::<f32>() / 1000.0);
    assert_ball(&project.record("scene.toml --frame-times times.txt"), times);
}

#[test]
fn with_interpolation_off_a_ball_steps_ten_times_a_second() {
    let frames = darkroom("", &[FRONT, BALL]).record("scene.toml --interpolation off --duration 0.5");
    assert_ball(&frames, (0..30).map(|frame| (frame / 6) as f32 / 10.0));
}

#[test]
fn compare_steps_on_the_left_and_glides_on_the_right() {
    let left = "{ mesh = 'quad', material = 'red', position = [-4, -3, 0], velocity = [0, 10, 0] }";
    let right = "{ mesh = 'quad', material = 'green', position = [4, -3, 0], velocity = [0, 10, 0] }";
    let project = darkroom("", &[FRONT, left, right]);
    for (frame, index) in project.record("scene.toml --interpolation compare --fps 50 --duration 0.2").iter().zip(0..) {
        assert_position(frame, RED, [-4.0, (index / 5 - 3) as f32]);
        assert_position(frame, GREEN, [4.0, index as f32 / 5.0 - 3.0]);
        for x in [0, 80] {
            let half = image::imageops::crop_imm(frame, x, 0, 80, 120).to_image();
            assert!(half.pixels().any(|pixel| pixel[2] > 200), "no label from x = {x}");
        }
    }
}

#[test]
fn turns_are_drawn_as_arcs_at_their_full_angle() {
    let nodes = [
        FRONT,
        "{ name = 'cube', spin = { axis = [0, 0, 1], degrees_per_second = 180 } }",
        "{ name = 'hub', spin = { axis = [0, 0, 1], degrees_per_second = 900 } }",
        "{ name = 'fan', spin = { axis = [0, 0, 1], degrees_per_second = 2700 } }",
        "{ parent = 'cube', mesh = 'sphere', material = 'red', position = [5, 0, 0] }",
        "{ parent = 'hub', mesh = 'sphere', material = 'green', position = [1, 0, 0] }",
        "{ parent = 'fan', mesh = 'sphere', material = 'blue', position = [3, 0, 0] }",
    ];
    let frames = darkroom("", &nodes).record("scene.toml --fps 20 --duration 0.6");
    let polar = |radius: f32, degrees: f32| radius * Vec2::from_angle(degrees.to_radians());
    assert_position(&frames[10], RED, polar(5.0, 90.0));
    assert_position(&frames[11], RED, polar(5.0, 99.0));
    assert_position(&frames[1], GREEN, polar(1.0, 45.0));
    assert_position(&frames[1], BLUE, polar(3.0, 135.0));
}

#[test]
fn spawns_despawns_teleports_reparents_and_cuts_are_never_seen_in_between() {
    let nodes = [
        FRONT,
        "{ name = 'second', camera.ortho_height = 12, position = [0, 1, 10] }",
        "{ name = 'far', position = [100, 0, 0], rotation = [0, 0, 90], scale = 2 }",
        "{ name = 'arrow', mesh = 'quad', material = 'red', position = [-5, 4, 0] }",
        "{ name = 'ghost', mesh = 'quad', material = 'green', position = [-5, 2, 0] }",
        "{ name = 'cargo', mesh = 'quad', material = 'blue', position = [3, 0, 0] }",
    ];
    let line = r#"{
        "spawn": [{"name": "new", "mesh": "quad", "material": "yellow"}],
        "set": {"new": {"position": [5, -2, 0]}, "arrow": {"position": [5, 4, 0]}, "ghost": {"position": [-4, 2, 0]}},
        "reparent": {"cargo": "far"}, "teleport": {"ghost": {"position": [6, 2, 0]}},
        "despawn": ["arrow"], "camera": "second"}"#;
    let frames = darkroom("", &nodes).with_feed(&[line, "{}"]).record("scene.toml --feed feed.jsonl --fps 100");
    assert_eq!(frames.len(), 20);
    for (frame, tenths) in frames[..10].iter().zip(0_u8..) {
        assert_position(frame, RED, [f32::from(tenths) - 5.0, 4.0]);
        assert_position(frame, GREEN, [f32::from(tenths) / 10.0 - 5.0, 2.0]);
        assert_position(frame, BLUE, [3.0, 0.0]);
        assert_eq!(position_of(frame, YELLOW), None);
    }
    for frame in &frames[10..] {
        assert_eq!(position_of(frame, RED), None);
        assert_position(frame, GREEN, [6.0, 1.0]);
        assert_position(frame, BLUE, [3.0, -1.0]);
        assert_position(frame, YELLOW, [5.0, -3.0]);
    }
}

#[test]
fn a_light_its_caster_and_their_shadow_are_all_halfway() {
    let nodes = [
        ABOVE,
        "{ mesh = 'plane', material = 'matte', scale = 20 }",
        "{ name = 'lamp', position = [0, 2, 0], light = { intensity = 0, shadows = true } }",
        "{ name = 'caster', mesh = 'plane', material = 'red', position = [0, 1, 1], scale = 0.6 }",
    ];
    let line = r#"{"set": {"lamp": {"position": [1, 2, 0], "light": {"intensity": 10}},
        "caster": {"position": [1, 1, 1]}}}"#;
    let picture = darkroom("", &nodes).with_feed(&[line]).screenshot("scene.toml --feed feed.jsonl --at 0.05");
    assert_position(&picture, RED, [0.5, -1.0]);
    assert_light(&picture, [0.5, 0.0], [5.0 / 4.0 / std::f32::consts::PI; 3], 0.02);
    // The shadow is twice the caster's size, so it spans x = −0.1 to 1.1.
    let is_dark = |x: f32| light_at(&picture, [x, -2.0]).x < 0.01;
    assert_eq!([-0.3, 0.1, 0.9, 1.3].map(is_dark), [false, true, true, false]);
}

#[test]
fn halfway_through_a_blend_looks_like_a_tick_that_holds_the_halfway_values() {
    let nodes = [
        "{ name = 'camera', camera = {}, position = [0, 0, 6] }",
        "{ name = 'spot', position = [0, 0, 4], light = { kind = 'spot', intensity = 30 } }",
        "{ name = 'sun', look_at = [1, -1, -1], light = { kind = 'directional', shadows = false } }",
        "{ mesh = 'sphere', material = 'paint', scale = 2 }",
        "{ mesh = 'quad', material = 'matte', scale = 6 }",
    ];
    // Level 188 is half of white's light.
    let line = |t: f32, level: u8| {
        serde_json::json!({
            "materials": {"paint": {"color": format!("#{level:02x}80ff"), "metallic": t, "roughness": 1.0 - t / 2.0}},
            "environment": {"ambient": t, "fog": {"density": 0.01 + t / 10.0, "color": format!("#00{level:02x}00")}},
            "set": {
                "camera": {"camera": {"fov": 40.0 + 20.0 * t}},
                "spot": {"light": {"cone": 20.0 + 20.0 * t, "range": 5.0 + 4.0 * t, "color": format!("#ff00{level:02x}")}},
                "sun": {"light": {"intensity": 2.0 * t}},
            },
        })
        .to_string()
    };
    let project = darkroom("materials.paint = {}", &nodes).with_feed(&[line(0.0, 0), line(1.0, 255), line(0.5, 188)]);
    let frames = project.record("scene.toml --feed feed.jsonl --at 0.15 --fps 20 --duration 0.2");
    assert_eq!(differing(&frames[0], &frames[3], 2), 0);
    assert!(differing(&frames[0], &frames[1], 8) > 5000);
}

/// Flags that start a week into the run, when a 32-bit time would be too coarse.
pub const A_WEEK_ON: &str = "scene.toml --tick-rate 0.1 --at 604800";

#[test]
fn a_moment_looks_the_same_whichever_frames_came_before() {
    let nodes = [
        "{ camera = {}, position = [0, 3, 8], look_at = [0, 1, 0], velocity = [1, 0, 0] }",
        "{ look_at = [1, -2, -1], light.kind = 'directional', spin.degrees_per_second = 40 }",
        "{ water = {} }",
        "{ mesh = 'cube', position = [-2, 1, 0], spin.degrees_per_second = 100 }",
    ];
    // Quads come and go in one plane, so that the order of drawing decides what is seen.
    let lines = (0..8).map(|tick| {
        let material = ["red", "matte", "glass"][tick % 3];
        let quad = serde_json::json!({
            "name": format!("quad {tick}"), "mesh": "quad", "material": material,
            "position": [0, 1, 0], "scale": 2, "velocity": [2, 0, 0],
        });
        serde_json::json!({"spawn": [quad], "despawn": [format!("quad {}", tick as i32 - 5)]}).to_string()
    });
    let glass = "materials.glass = { color = '#00ff0080', alpha = 'blend' }";
    let project = darkroom(glass, &nodes).with_feed(&lines.collect::<Vec<_>>());
    let flags = "scene.toml --feed feed.jsonl --quality high --background sky --set environment.ambient=1 \
                 --set render.shadow_size=256 --size 96x64";
    let often = project.record(&format!("{flags} --fps 20 --duration 0.8"));
    let seldom = project.record(&format!("{flags} --at 0.25 --fps 2 --duration 1"));
    assert_eq!([differing(&often[5], &seldom[0], 0), differing(&often[15], &seldom[1], 0)], [0, 0]);
    assert!(differing(&seldom[0], &seldom[1], 8) > 500);
}

#[test]
fn a_scale_that_changes_sign_keeps_its_size_and_flips_at_the_tick() {
    let nodes =
        [FRONT, "{ name = 'arm' }", "{ parent = 'arm', mesh = 'cube', material = 'red', position = [3, 0, 0] }"];
    let project =
        darkroom("", &nodes).with_feed(&[r#"{"set": {"arm": {"scale": [-1, 1, 1], "position": [2, 0, 0]}}}"#]);
    assert_eq!(red_xs(&project, "--feed feed.jsonl --speed 0.5 --duration 0.3"), [3.0, 4.0, -1.0].map(Some));
}
