//! Tests skins, morph targets and clips as the GPU draws them, against poses that follow from arithmetic.

use glam::{Mat4, Quat, Vec2, Vec3};
use serde_json::json;

use crate::gltf::Accessors;
use crate::measure::*;
use crate::support::Project;

/// Writes `arm.gltf`, which has an elbow 2 m above a shoulder and a hand 2 m above that. Its sleeve is three squares: a
/// red one at 1 m bound to the shoulder, a green one at 4 m bound to both joints, and a blue one at 5 m bound to the
/// elbow.
fn write_arm(project: &Project) {
    let mut data = Accessors::default();
    let joints = data.add(json!({"componentType": 5121, "type": "VEC4", "count": 6}), &[0, 1, 0, 0].repeat(6));
    let primitives = [(0, 1.0, 0.0), (1, 4.0, 0.5), (2, 5.0, 1.0)].map(|(material, y, share)| {
        let positions = data.square(y);
        let weights = data.floats(&[[1.0 - share, share, 0.0, 0.0]; 6]);
        json!({"material": material, "attributes": {"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights}})
    });
    let binds = data.floats(&[0.0, -2.0].map(|y| Mat4::from_translation(Vec3::Y * y).to_cols_array()));
    let quarter_turn = [0.0_f32, -90.0].map(|degrees| Quat::from_rotation_z(degrees.to_radians()).to_array());
    let document = json!({
        "scenes": [{"nodes": [0, 3]}],
        "nodes": [
            {"name": "shoulder", "children": [1]},
            {"name": "elbow", "translation": [0, 2, 0], "children": [2]},
            {"name": "hand", "translation": [0, 2, 0]},
            {"name": "sleeve", "mesh": 0, "skin": 0},
        ],
        "meshes": [{"primitives": primitives}],
        "skins": [{"joints": [0, 1], "inverseBindMatrices": binds}],
        "animations": [
            data.clip("bend", (1, "rotation"), "LINEAR", &quarter_turn),
            data.clip("reach", (1, "translation"), "LINEAR", &[[0.0, 2.0, 0.0], [200.0, 2.0, 0.0]]),
        ],
    });
    data.write(project, "arm", document);
}

/// Writes `dot.gltf`, a red square that its clips move along X. Its morph target moves it by 200 m.
fn write_dot(project: &Project) {
    let mut data = Accessors::default();
    let target = json!({"POSITION": data.floats(&[[200.0, 0.0, 0.0]; 6])});
    let primitive = json!({"material": 0, "attributes": {"POSITION": data.square(0.0)}, "targets": [target]});
    let swell = data.clip("morph", (0, "weights"), "LINEAR", &[[0.0], [1.0]]);
    let mut along_x = |name, easing, xs: &[f32]| {
        data.clip(name, (0, "translation"), easing, &xs.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>())
    };
    let clips = [
        swell,
        along_x("step", "STEP", &[0.0, 3.0, 6.0]),
        along_x("linear", "LINEAR", &[0.0, 6.0]),
        // These are the in-tangent, value and out-tangent of 8t³ at 0, ½ and 1.
        along_x("cubic", "CUBICSPLINE", &[0.0, 0.0, 0.0, 6.0, 1.0, 6.0, 24.0, 8.0, 24.0]),
        along_x("zigzag", "LINEAR", &(0..=40).map(|key| (key % 2 * 2) as f32).collect::<Vec<_>>()),
        along_x("aside", "LINEAR", &[-4.0, -4.0]),
    ];
    let document = json!({
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "dot", "mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "animations": clips,
    });
    data.write(project, "dot", document);
}

/// Returns a darkroom project that also holds `arm.gltf` and `dot.gltf`.
pub fn with_models(nodes: &[impl AsRef<str>]) -> Project {
    let project = darkroom("", nodes);
    write_arm(&project);
    write_dot(&project);
    project
}

/// Returns the position of a point that is `y` metres up the arm and bound to the elbow, `seconds` into the clip
/// `bend`.
pub fn bent(y: f32, seconds: f32) -> Vec2 {
    Vec2::new(0.0, 2.0) + (y - 2.0) * Vec2::from_angle((90.0 - 90.0 * seconds).to_radians())
}

#[test]
fn a_skin_and_an_attachment_follow_two_joints_between_slow_ticks() {
    let nodes = [
        FRONT,
        "{ name = 'arm', model = 'arm.gltf', animation = 'bend', position = [0, -4, 0], velocity = [-2, 0, 0] }",
        "{ parent = 'arm/hand', mesh = 'sphere', material = 'yellow', position = [0, 3, 0] }",
    ];
    let frames = with_models(&nodes).record("scene.toml --tick-ms 600 --fps 8 --duration 1");
    for (frame, eighths) in frames.iter().zip(0_u8..) {
        let time = f32::from(eighths) / 8.0;
        let root = Vec2::new(-2.0 * time, -4.0);
        assert_position(frame, RED, root + Vec2::Y);
        assert_position(frame, GREEN, root + bent(4.0, time).midpoint(4.0 * Vec2::Y));
        assert_position(frame, BLUE, root + bent(5.0, time));
        assert_position(frame, YELLOW, root + bent(7.0, time));
    }
}

#[test]
fn copies_play_each_type_of_key_and_a_morph_side_by_side() {
    let nodes = [
        FRONT,
        "{ model = 'dot.gltf', animation = 'step', position = [0, 3, 0] }",
        "{ model = 'dot.gltf', animation = 'linear', position = [0, 1, 0], material = 'green' }",
        "{ model = 'dot.gltf', animation = 'cubic', position = [0, -1, 0], material = 'blue' }",
        "{ model = 'dot.gltf', animation = { clip = 'morph', speed = 0.02 }, position = [0, -3, 0], material = 'yellow' }",
    ];
    let frames = with_models(&nodes).record("scene.toml --tick-ms 600 --fps 8 --duration 1.5");
    for (frame, eighths) in frames.iter().zip(0_u8..) {
        let time = f32::from(eighths) / 8.0;
        let phase = f32::from(eighths % 8) / 8.0;
        assert_position(frame, RED, [3.0 * (2.0 * phase).floor(), 3.0]);
        assert_position(frame, GREEN, [6.0 * phase, 1.0]);
        assert_position(frame, BLUE, [8.0 * phase.powi(3), -1.0]);
        assert_position(frame, YELLOW, [4.0 * time, -3.0]);
    }
}

#[test]
fn keys_every_25_ms_are_drawn_in_full_at_10_hz() {
    let project = with_models(&[FRONT, "{ model = 'dot.gltf', animation = 'zigzag' }"]);
    for (frame, index) in project.record("scene.toml --fps 80 --duration 0.25").iter().zip(0..) {
        assert_position(frame, RED, [[0.0, 1.0, 2.0, 1.0][index % 4], 0.0]);
    }
}

#[test]
fn a_cross_fade_starts_with_the_movement_of_its_tick() {
    let line = r#"{"set": {"dot": {"position": [0, 2, 0], "animation": {"clip": "linear", "fade": 0.4}}}}"#;
    let project = with_models(&[FRONT, "{ name = 'dot', model = 'dot.gltf', animation = 'aside' }"]);
    let frames = project.with_feed(&["{}", line]).record("scene.toml --feed feed.jsonl --fps 20 --duration 0.7");
    for (frame, index) in frames.iter().zip(0_u8..) {
        let since = (f32::from(index) / 20.0 - 0.1).max(0.0);
        let weight = (since / 0.4).min(1.0);
        assert_position(frame, RED, [-4.0 * (1.0 - weight) + 6.0 * since * weight, (20.0 * since).min(2.0)]);
    }
}

#[test]
fn parts_of_one_copy_are_hidden_and_dressed_by_name() {
    let nodes = [
        FRONT,
        "{ name = 'left', model = 'arm.gltf', position = [-3, -3, 0] }",
        "{ name = 'right', model = 'arm.gltf', position = [3, -3, 0] }",
        "{ name = 'left/sleeve', visible = false }",
        "{ parent = 'left/hand', mesh = 'quad', material = 'yellow' }",
    ];
    let line = r#"{"set": {"left/sleeve": {"visible": true}, "right/sleeve": {"material": "green"},
        "left/hand": {"visible": false}}}"#;
    let frames = with_models(&nodes).with_feed(&[line, "{}"]).record(EACH_TICK);
    assert_position(&frames[0], BLUE, [3.0, 2.0]);
    assert_position(&frames[0], YELLOW, [-3.0, 1.0]);
    assert_position(&frames[1], BLUE, [-3.0, 2.0]);
    assert_light(&frames[1], [3.0, 2.0], [0.0, 1.0, 0.0], 0.01);
    assert_eq!(position_of(&frames[1], YELLOW), None);
}

#[test]
fn culling_and_shadows_follow_the_posed_mesh() {
    // Both models stand 100 m out of view, and are posed into it. Shadows fall 2 m to the right.
    let nodes = [
        FRONT,
        "{ look_at = [1, 0, -1], light.kind = 'directional' }",
        "{ mesh = 'quad', material = 'matte', position = [0, 0, -2], scale = 30 }",
        "{ model = 'arm.gltf', animation = 'reach', position = [-100, -2, 0] }",
        "{ model = 'dot.gltf', animation = 'morph', position = [-100, -3, 0] }",
    ];
    let picture = with_models(&nodes).screenshot(&format!("scene.toml --at 0.5 {FULL_SHADOWS}"));
    for (color, y) in [(BLUE, 3.0), (RED, -3.0)] {
        assert_position(&picture, color, [0.0, y]);
        assert_light(&picture, [2.0, y], [0.0; 3], 0.02);
        assert!(light_at(&picture, [3.0, y]).x > 0.6);
    }
}
