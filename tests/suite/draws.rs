//! Tests what a frame costs, as `--stats` counts it.

use serde_json::Value;

use crate::animation::with_models;
use crate::capture::SLIDER;
use crate::measure::{FRONT, darkroom};
use crate::support::Project;

const SLANTING_SUN: &str = "{ look_at = [1, -1, 0], light.kind = 'directional' }";

#[test]
fn more_cubes_take_no_more_draws_and_nothing_is_sent_for_them_between_ticks() {
    let materials: String = (0..16).map(|index| format!("materials.m{index}.color = '#{index:x}08080'\n")).collect();
    let [few, many] = [160, 8000].map(|cubes| {
        let cubes = (0..cubes).map(|index| {
            let position = [index % 20 - 10, index / 20 % 20 - 10, -index / 400];
            let material = index % 16;
            format!(
                "{{ mesh = 'cube', material = 'm{material}', position = {position:?}, spin.degrees_per_second = 90 }}"
            )
        });
        let nodes: Vec<_> = [FRONT, SLANTING_SUN].map(String::from).into_iter().chain(cubes).collect();
        darkroom(&materials, &nodes).stats("scene.toml --size 16x12 --at 0.01 --fps 50 --duration 0.1")
    });
    for key in ["draw_calls", "pipeline_changes", "material_changes"] {
        assert_eq!(few[key], many[key], "{key}");
    }
    // The sixteen materials have no textures, so they share one bind group.
    assert_eq!(many["material_changes"], 1);
    assert!(many["upload_bytes"]["median"].as_f64().unwrap() < 16.0 * 1024.0, "{many}");
    assert_eq!(few["upload_bytes"]["median"], many["upload_bytes"]["median"]);
}

/// Returns the draw calls for a block of cubes under a sun. Each cube has its own material, to which `keys` are added.
fn cubes(count: usize, keys: &str, more_nodes: &[String]) -> Value {
    cubes_with_flags(count, keys, more_nodes, "")
}

fn cubes_with_flags(count: usize, keys: &str, more_nodes: &[String], flags: &str) -> Value {
    let materials = (0..count).map(|index| format!("materials.m{index} = {{ color = '#{index:06x}80', {keys} }}\n"));
    let cubes = (0..count).map(|index| {
        format!(
            "{{ mesh = 'cube', material = 'm{index}', position = {:?} }}",
            [index % 10, index / 10 % 10, index / 100]
        )
    });
    let nodes: Vec<_> = cubes.chain([SLANTING_SUN.to_owned()]).chain(more_nodes.iter().cloned()).collect();
    let scene = format!("render.shadow_size = 128\n{}node = [{}]", materials.collect::<String>(), nodes.join(",\n"));
    Project::with_scene(&scene).stats(&format!("scene.toml --fps 1 --duration 1 {flags}"))["draw_calls"].clone()
}

#[test]
fn a_thousand_materials_take_as_few_draws_as_one_under_a_sun_and_under_lamps() {
    let lamps = [0, 2, 4, 6, 8].map(|x| format!("{{ light.shadows = true, position = [{x}, 11, 0] }}"));
    let [one, many, lit] =
        [(1, &[][..]), (1000, &[]), (1000, &lamps)].map(|(count, more)| cubes(count, "", more).as_u64().unwrap());
    assert!(many == one && many <= 40, "{many} against {one}");
    assert_eq!(lit, many + 5 * 6, "one for each face of each lamp");
}

#[test]
fn two_thousand_transparent_cubes_take_as_few_draws_as_one() {
    let [one, many] = [1, 2000].map(|count| cubes(count, "alpha = 'blend'", &[]).as_u64().unwrap());
    assert!(many == one && many <= 40, "{many} against {one}");
}

#[test]
fn a_mirrored_node_adds_one_draw_to_each_of_the_cameras_passes() {
    let extra = |scale: i32| [format!("{{ mesh = 'cube', scale = {scale} }}")];
    // A multisampled picture is shaded forward, after a G-buffer for its ambient occlusion.
    for (flags, passes) in [("--set render.multisample=false", 1), ("--set render.ambient_occlusion=false", 1), ("", 2)]
    {
        let [plain, mirrored] = [1, -1].map(|scale| cubes_with_flags(100, "", &extra(scale), flags).as_u64().unwrap());
        assert_eq!(mirrored, plain + passes, "{flags}");
    }
}

#[test]
fn stats_have_every_figure() {
    let stats = Project::with_scene(SLIDER).stats("scene.toml --duration 0.5 --fps 20");
    assert_eq!([&stats["frames"], &stats["ticks"], &stats["nodes"]], [10, 5, 3]);
    assert!(stats["adapter"].is_string());
    for count in ["draw_calls", "pipeline_changes", "material_changes"] {
        assert!(stats[count].as_u64().unwrap() >= 1, "{count}");
    }
    for key in ["host_ms", "frame_ms", "tick_ms", "upload_bytes"] {
        let [median, mean, p99, max] = ["median", "mean", "p99", "max"].map(|name| stats[key][name].as_f64().unwrap());
        assert!(0.0 <= median && median <= p99 && p99 <= max && 0.0 < mean && mean <= max, "{key}: {}", stats[key]);
    }
}

#[test]
fn a_hundred_thousand_tints_take_as_many_draws_as_none() {
    let [plain, tinted] = ["nil", "{ index / 1e5, 0, 1, 1 - index % 2 / 2 }"].map(|tint| {
        let script = format!(
            "function init(world) for index = 1, 1e5 do
              world:spawn{{ mesh = 'quad', position = {{ index, 0, 0 }}, tint = {tint} }}
            end end"
        );
        let project = Project::with_scene(&format!("script = 'a.luau'\nnode = [{FRONT}]")).with("a.luau", script);
        project.stats("scene.toml --quality low --fps 1 --duration 1")
    });
    assert_eq!(tinted["nodes"], 100_001);
    assert_eq!(plain["draw_calls"], tinted["draw_calls"]);
}

#[test]
fn a_thousand_animated_copies_upload_and_draw_no_more_than_one() {
    let [one, thousand] = [1, 1000].map(|copies| {
        let arms = (0..copies).map(|copy| {
            format!("{{ model = 'arm.gltf', animation = {{ clip = 'bend', offset = {} }} }}", f64::from(copy) / 1e3)
        });
        let nodes: Vec<_> = arms.chain([FRONT.to_owned()]).collect();
        // At 10 fps every frame has a tick, so the median includes a tick's uploads.
        with_models(&nodes).stats("scene.toml --size 16x12 --fps 10 --duration 0.5")
    });
    assert_eq!(thousand["nodes"], 5001);
    assert_eq!(thousand["upload_bytes"]["median"], one["upload_bytes"]["median"]);
    assert_eq!(thousand["draw_calls"], one["draw_calls"]);
}
