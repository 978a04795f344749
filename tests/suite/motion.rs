//! Where things are in each frame, measured from pixels.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::measure::*;
use crate::support::Project;

const BALL: &str = "{ mesh = 'sphere', material = 'red', scale = 3, position = [-2, 0, 0], velocity = [10, 0, 0] }";

#[track_caller]
fn assert_ball(frames: &[RgbaImage], times: impl ExactSizeIterator<Item = f32>) {
    assert_eq!(frames.len(), times.len());
    for (frame, time) in frames.iter().zip(times) {
        let pixels_off = 10.0 * place_of(frame, RED).unwrap().distance(Vec2::new(10.0 * time - 2.0, 0.0));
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
        assert_place(frame, RED, [-4.0, (index / 5 - 3) as f32]);
        assert_place(frame, GREEN, [4.0, index as f32 / 5.0 - 3.0]);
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
    assert_place(&frames[10], RED, polar(5.0, 90.0));
    assert_place(&frames[11], RED, polar(5.0, 99.0));
    assert_place(&frames[1], GREEN, polar(1.0, 45.0));
    assert_place(&frames[1], BLUE, polar(3.0, 135.0));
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
        assert_place(frame, RED, [f32::from(tenths) - 5.0, 4.0]);
        assert_place(frame, GREEN, [f32::from(tenths) / 10.0 - 5.0, 2.0]);
        assert_place(frame, BLUE, [3.0, 0.0]);
        assert_eq!(place_of(frame, YELLOW), None);
    }
    for frame in &frames[10..] {
        assert_eq!(place_of(frame, RED), None);
        assert_place(frame, GREEN, [6.0, 1.0]);
        assert_place(frame, BLUE, [3.0, -1.0]);
        assert_place(frame, YELLOW, [5.0, -3.0]);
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
    assert_place(&picture, RED, [0.5, -1.0]);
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

/// A sheet of 5 by 4 cells whose red is ten times their number, and a material for each mode.
fn flipbooks(nodes: &[&str]) -> Project {
    let materials = ["loop", "once", "ping-pong"].map(|mode| {
        let flipbook = format!("{{ columns = 5, rows = 4, frame_ms = 100, mode = '{mode}' }}");
        format!("materials.{mode} = {{ texture = 'sheet.png', unlit = true, flipbook = {flipbook} }}\n")
    });
    let sheet = RgbaImage::from_fn(40, 32, |x, y| Rgba([(10 * (y / 8 * 5 + x / 8)) as u8, 255, 0, 255]));
    darkroom(&materials.concat(), nodes).with_image("sheet.png", sheet)
}

/// The frames shown in the left, middle and right thirds of a picture.
fn cells(picture: &RgbaImage) -> [u32; 3] {
    let red = |sixths: u32| picture.get_pixel(picture.width() * sixths / 6, picture.height() / 2)[0];
    [1, 3, 5].map(|sixths| (u32::from(red(sixths)) + 5) / 10)
}

const BOOKS: [&str; 4] = [
    FRONT,
    "{ name = 'left', mesh = 'quad', material = 'loop', scale = 12, position = [-12, 0, 0] }",
    "{ name = 'middle', mesh = 'quad', material = 'once', scale = 12 }",
    "{ name = 'right', mesh = 'quad', material = 'ping-pong', scale = 12, position = [12, 0, 0] }",
];

/// What `BOOKS` show after so many tenths of a second. A ping-pong shows each end once.
fn cells_due(tenths: u32) -> [u32; 3] {
    [tenths % 20, tenths.min(19), 19 - (tenths % 38).abs_diff(19)]
}

#[test]
fn flipbooks_are_exact_at_any_frame_rate_and_tick_rate() {
    let project = flipbooks(&BOOKS);
    for (fps, tick_rate, first, last) in [(4, 10.0, 0, 5), (30, 0.7, 0, 4), (144, 60.0, 2, 3)] {
        let flags = format!("--fps {fps} --tick-rate {tick_rate} --at {first} --duration {}", last - first);
        let shown: Vec<_> = project.record(&format!("scene.toml --size 24x8 {flags}")).iter().map(cells).collect();
        let due: Vec<_> = (first * fps..last * fps).map(|frame| cells_due(frame * 10 / fps)).collect();
        assert_eq!(shown, due, "{flags}");
    }
}

#[test]
fn a_flipbook_starts_when_its_node_appears_or_takes_the_material() {
    let line = r#"{"set": {"left": {"material": "loop"}, "middle": {"material": "loop"}}, "despawn": ["right"],
        "spawn": [{"mesh": "quad", "material": "once", "scale": 12, "position": [12, 0, 0]}]}"#;
    let project = flipbooks(&BOOKS).with_feed(&[line]);
    let frames = project.record("scene.toml --size 24x8 --feed feed.jsonl --tick-ms 250 --fps 20 --duration 0.5");
    let shown: Vec<_> = frames[4..].iter().map(cells).collect();
    assert_eq!(shown, [[2, 2, 2], [2, 0, 0], [3, 0, 0], [3, 1, 1], [4, 1, 1], [4, 2, 2]]);
}

const A_WEEK_ON: &str = "scene.toml --tick-rate 0.1 --at 604800";

#[test]
fn flipbooks_are_exact_after_a_week() {
    let frames = flipbooks(&BOOKS).record(&format!("{A_WEEK_ON} --size 24x8 --duration 0.5"));
    let due: Vec<_> = (0..30).map(|frame| cells_due(6_048_000 + frame / 6)).collect();
    assert_eq!(frames.iter().map(cells).collect::<Vec<_>>(), due);
}

#[test]
fn waves_advance_evenly_after_a_week_and_stand_still_with_the_clock() {
    let nodes = [
        "{ camera = {}, position = [0, 3, 0], look_at = [0, 0, -5] }",
        "{ look_at = [1, -1, 1], light = { kind = 'directional', shadows = false } }",
        "{ water = { wave_height = 0.5, wave_length = 4 } }",
    ];
    let project = darkroom("", &nodes).with("times.txt", "16\n".repeat(8) + "0");
    let frames = project.record(&format!("{A_WEEK_ON} --frame-times times.txt --set environment.ambient=4"));
    let steps: Vec<_> = frames[..9].windows(2).map(|pair| mean_difference(&pair[0], &pair[1])).collect();
    let mean = steps.iter().sum::<f64>() / 8.0;
    assert!(mean > 0.1 && steps.iter().all(|step| (step / mean - 1.0).abs() < 0.15), "{steps:?}");
    assert_eq!(differing(&frames[8], &frames[9], 0), 0);
}

#[test]
fn a_billboard_faces_the_camera_however_its_parent_turns() {
    let nodes = [
        FRONT,
        "{ name = 'hub', spin.degrees_per_second = 900 }",
        "{ parent = 'hub', mesh = 'quad', material = 'red', position = [4, 0, 0], scale = 2, billboard = true }",
    ];
    for (frame, eighths) in darkroom("", &nodes).record("scene.toml --fps 20 --duration 0.3").iter().zip(0_u8..) {
        assert_place(frame, RED, [4.0 * (45.0 * f32::from(eighths)).to_radians().cos(), 0.0]);
        assert_eq!(frame.pixels().filter(|pixel| pixel[0] > 128).count(), 400);
    }
}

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
