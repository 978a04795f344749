//! Tests that a lamp's shadow is drawn only when it changes, and that this never changes a picture.

use image::{Rgba, RgbaImage};

use crate::animation::with_models;
use crate::lamp_shadows::{GROUND, grid, torches};
use crate::measure::*;
use crate::support::Project;

/// A turning plane whose bounds hold the whole scene, so that every face of every lamp is drawn in every frame. It is far
/// below the ground, and the camera sees only its back.
const TURNTABLE: &str =
    "{ mesh = 'plane', position = [0, -99, 0], rotation = [180, 0, 0], scale = 900, spin.degrees_per_second = 1 }";
const LAMP: &str = "{ name = 'lamp', position = [0, 5, 3], light = { intensity = 60, range = 14, shadows = true } }";
const SPOT: &str = "{ position = [-4, 5, 2], look_at = [0, 0, 0], \
    light = { kind = 'spot', cone = 60, inner_cone = 59, color = '#0080ff', intensity = 60, shadows = true } }";

fn draw_calls(nodes: &[String], flags: &str) -> u64 {
    darkroom("", nodes).stats(&format!("scene.toml --size 64x48 --fps 25 {flags}"))["draw_calls"].as_u64().unwrap()
}

/// Returns the draw calls that twelve torches' shadows add to the last frame of this many seconds.
fn shadow_draws(more_nodes: &[&str], seconds: f32) -> u64 {
    let camera = "{ camera.ortho_height = 12, position = [0, 10, 0], rotation = [-90, 0, 0], velocity = [0.1, 0, 0] }";
    let mut nodes = torches(&grid(4, 3, 5.0), "kind = 'point'");
    nodes.extend(more_nodes.iter().chain([&camera]).map(|node| node.to_string()));
    // At this `shadow_size` all tiles have one size.
    let flags = format!("--duration {seconds} --set render.shadow_size=128");
    draw_calls(&nodes, &flags) - draw_calls(&nodes, &format!("{flags} --set render.lamp_shadows=false"))
}

#[test]
fn still_lamps_among_still_things_are_drawn_once_under_a_moving_camera() {
    assert_eq!([0.04, 0.08, 0.4].map(|seconds| shadow_draws(&[], seconds)), [12 * 6, 0, 0]);
    assert_eq!(shadow_draws(&[TURNTABLE], 0.4), 12 * 6);
}

#[test]
fn a_moving_thing_costs_only_the_faces_that_see_it() {
    let turning = |keys: &str| format!("{{ mesh = 'plane', scale = 0.1, spin.degrees_per_second = 9, {keys} }}");
    assert_eq!(shadow_draws(&[&turning("position = [20, 1, 0]")], 0.4), 0);
    assert_eq!(shadow_draws(&[&turning("position = [2.5, 0.2, 0], cast_shadows = false")], 0.4), 0);
    assert_eq!(shadow_draws(&[&turning("position = [2.5, 0.2, 0]")], 0.4), 2, "one clears the face, and one draws it");
}

#[test]
fn a_large_scene_keeps_its_shadows_once_it_is_at_rest_and_loses_none_of_its_changes() {
    let script = "local specks = {}
        function init(world) for index = 1, 5000 do
          specks[index] = world:spawn{ mesh = 'plane', position = { index % 100 / 10 - 5, 2, index // 100 / 10 }, scale = 0.05 }
        end end
        function tick(world)
          if world.tick == 2 then for _, speck in specks do speck.position += vector.create(0, 0.5, 0) end end
          if world.tick == 4 then world:find('board'):teleport{ position = { 40, 2, 0 } } end
        end";
    let nodes = [ABOVE, GROUND, LAMP, "{ name = 'board', mesh = 'plane', position = [1, 2, -1] }"];
    let project = |nodes: &[&str]| darkroom("", nodes).with("a.luau", script);
    let flags = "scene.toml --script a.luau --size 64x48 --fps 20 --duration 0.7";
    assert_cache_changes_nothing(project, &nodes, flags);
    let [on, off] = [true, false].map(|on| project(&nodes).stats(&format!("{flags} --set render.lamp_shadows={on}")));
    assert_eq!(on["draw_calls"], off["draw_calls"]);
}

/// Records a scene with and without `TURNTABLE`, asserts that the frames are equal, and returns them.
#[track_caller]
fn assert_cache_changes_nothing(project: impl Fn(&[&str]) -> Project, nodes: &[&str], flags: &str) -> Vec<RgbaImage> {
    let kept = project(nodes).record(flags);
    let redrawn = project(&[nodes, &[TURNTABLE]].concat()).record(flags);
    let unequal: Vec<_> = (0..kept.len()).filter(|&index| kept[index] != redrawn[index]).collect();
    assert!(unequal.is_empty(), "frames {unequal:?} differ with `{flags}`");
    kept
}

/// Returns a project that has models, a cut-out's texture, two shaders and a table.
fn with_assets(nodes: &[&str]) -> Project {
    let stripes = RgbaImage::from_fn(16, 16, |x, y| Rgba([255, 255, 255, if (x + 2 * y) % 11 < 5 { 0 } else { 200 }]));
    with_models(nodes)
        .with_image("stripes.png", stripes)
        .with("wind.wgsl", "fn displace(at: Vertex) -> vec3f { return vec3(sin(9.0 * at.time), 0.0, 0.0); }")
        .with("shift.wgsl", "fn displace(at: Vertex) -> vec3f { return at.params[0].xyz; }")
        .with("t.csv", "t,x,y,z\n0,-3,2,0\n0.13,-2,2,1\n0.21,-2,2,1\n0.37,2,2,1\n")
}

/// The feed's lines, each of which changes a shadow in its own way.
const CHANGES: &[&str] = &[
    r#"{"spawn": [{"name": "rig"}, {"name": "box", "parent": "rig", "mesh": "cube", "position": [1, 2, 0]}]}"#,
    r#"{"set": {"box": {"position": [-1, 2, 0]}}}"#,
    r#"{"set": {"rig": {"position": [0, 0, 1]}}}"#,
    r#"{"teleport": {"rig": {"position": [90, 0, 0]}}}"#,
    r#"{"set": {"box": {"parent": null}}}"#,
    r#"{"set": {"box": {"visible": false}}}"#,
    r#"{"set": {"box": {"visible": true, "mesh": "sphere"}}}"#,
    r#"{"set": {"box": {"cast_shadows": false}}}"#,
    r#"{"set": {"box": {"cast_shadows": true, "parent": "rig"}}, "teleport": {"rig": {"position": [0, 0, 0]}}}"#,
    r##"{"set": {"rig": {"tint": "#ffffff80"}}}"##,
    r##"{"set": {"rig": {"tint": "#ffffffff"}}, "spawn": [{"name": "far", "mesh": "sphere", "position": [7, 0, -90]}]}"##,
    r##"{"set": {"far": {"tint": "#ffffff80"}, "lamp": {"light": {"intensity": 50}}}}"##,
    r#"{"materials": {"own": {"alpha": "blend"}}, "set": {"box": {"material": "own"}}}"#,
    r#"{"materials": {"own": {"alpha": "opaque"}}}"#,
    r#"{"materials": {"own": {"alpha": "mask", "texture": "stripes.png"}}}"#,
    r##"{"materials": {"own": {"color": "#ffffff40"}}}"##,
    r##"{"materials": {"own": {"color": "#ffffffff"}}}"##,
    r#"{"materials": {"own": {"shader": "shift.wgsl", "reach": 6}}}"#,
    r#"{"materials": {"own": {"params": [5, 0, 0]}}}"#,
    r#"{"set": {"lamp": {"position": [1, 5, 3]}}}"#,
    r#"{"set": {"lamp": {"light": {"range": 9}}}}"#,
    r#"{"despawn": ["rig"]}"#,
    r#"{"spawn": [{"name": "arm", "model": "arm.gltf", "position": [0, 0, 0], "scale": [3, 0.7, 1]}]}"#,
    r#"{"set": {"arm/elbow": {"rotation": [0, 0, 40]}}}"#,
    r#"{"set": {"arm": {"animation": "bend"}}}"#,
    r#"{"despawn": ["arm"]}"#,
];

#[test]
fn every_kind_of_change_shows_as_if_nothing_were_kept_going_forward_or_back() {
    // A quiet tick follows each change, so that the next one finds every tile kept.
    let lines: Vec<_> = CHANGES.iter().flat_map(|&change| [change, "{}"]).collect();
    let project = |nodes: &[&str]| with_assets(nodes).with_feed(&lines);
    let sun = "{ look_at = [1, -2, 0], light = { kind = 'directional', intensity = 0.3 } }";
    let nodes = [ABOVE, GROUND, LAMP, SPOT, sun];
    let flags = "scene.toml --feed feed.jsonl --size 80x60 --set render.shadow_size=256";
    let frames = assert_cache_changes_nothing(project, &nodes, &format!("{flags} --fps 25"));
    for (index, change) in CHANGES.iter().enumerate().filter(|(_, change)| !change.contains(r#""reach""#)) {
        assert!(frames[5 * index] != frames[5 * index + 4], "nothing shows of {change}");
    }
    assert!(project(&nodes).screenshot(&format!("{flags} --at 3.36")) == frames[84]);
    let backward = project(&nodes).record(&format!("{flags} --fps 12.5 --speed -1 --at 4.72 --duration 4.72"));
    assert!(backward.iter().zip(frames[..=118].iter().rev().step_by(2)).all(|(back, forward)| back == forward));
}

#[test]
fn a_caster_that_changes_with_no_tick_is_drawn_in_every_frame() {
    let materials = r#"{"materials": {"wind": {"shader": "wind.wgsl", "reach": 1}, "book": {"alpha": "mask",
        "texture": "stripes.png", "flipbook": {"columns": 2, "rows": 2, "frame_ms": 30}}}, "spawn": [CASTER]}"#;
    let casters = [
        r#"{"mesh": "cube", "material": "wind", "position": [0, 2, 0]}"#,
        r#"{"mesh": "plane", "material": "book", "position": [0, 2, 0]}"#,
        r#"{"model": "dot.gltf", "animation": {"clip": "morph", "speed": 0.04}, "position": [0, 2, 0], "scale": 2}"#,
        r#"{"tracks": {"file": "t.csv", "id": "none", "up": "y"}, "each": {"mesh": "cube"}}"#,
    ];
    for caster in casters {
        let project = |nodes: &[&str]| with_assets(nodes).with_feed(&[materials.replace("CASTER", caster)]);
        let flags = "scene.toml --feed feed.jsonl --feed-start 0 --size 80x60 --tick-ms 300 --fps 25 --duration 0.48";
        let frames = assert_cache_changes_nothing(project, &[ABOVE, GROUND, LAMP], flags);
        assert!(frames[1] != frames[2], "{caster} is still");
    }
}

#[test]
fn tiles_that_change_hands_under_a_moving_camera_show_as_if_nothing_were_kept() {
    let camera = "{ camera = {}, position = [-9, 4, 6], rotation = [-35, 0, 0], velocity = [9, 0, -2] }";
    let ball = "{ mesh = 'sphere', material = 'matte', position = [-2, 0.3, 0.8], scale = 0.8 }";
    let torches = torches(&grid(8, 4, 3.0), "kind = 'point'");
    let nodes: Vec<_> = torches.iter().map(String::as_str).chain([camera, ball]).collect();
    let project = |nodes: &[&str]| darkroom("", nodes);
    let frames = assert_cache_changes_nothing(project, &nodes, "scene.toml --fps 10 --duration 2");
    assert!(project(&nodes).screenshot("scene.toml --at 1.3") == frames[13]);
    assert_cache_changes_nothing(project, &nodes, "scene.toml --fps 5 --duration 0.6 --interpolation compare");
    let atlases = project(&nodes).record("scene.toml --fps 5 --duration 1.2 --show shadow");
    assert!(project(&nodes).screenshot("scene.toml --at 1 --show shadow") == atlases[5]);
}
