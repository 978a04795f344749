//! Tests what a frame costs, as `--stats` counts it.

use serde_json::Value;

use crate::animation::with_models;
use crate::capture::SLIDER;
use crate::measure::{FRONT, darkroom, position_of};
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
    cubes_with_flags([count; 2], keys, more_nodes, "")
}

fn cubes_with_flags([count, material_count]: [usize; 2], keys: &str, more_nodes: &[String], flags: &str) -> Value {
    let materials =
        (0..material_count).map(|index| format!("materials.m{index} = {{ color = '#{index:06x}80', {keys} }}\n"));
    let cubes = (0..count).map(|index| {
        format!(
            "{{ mesh = 'cube', material = 'm{}', position = {:?} }}",
            index % material_count,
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
    let [one, many, lit] = [(1, &[][..]), (1000, &[]), (1000, &lamps)]
        .map(|(materials, more)| cubes_with_flags([1000, materials], "", more, "").as_u64().unwrap());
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
        let [plain, mirrored] =
            [1, -1].map(|scale| cubes_with_flags([100; 2], "", &extra(scale), flags).as_u64().unwrap());
        assert_eq!(mirrored, plain + passes, "{flags}");
    }
}

#[test]
fn stats_have_every_figure() {
    let stats = Project::with_scene(SLIDER).stats("scene.toml --duration 0.5 --fps 20");
    assert_eq!([&stats["frames"], &stats["ticks"], &stats["nodes"]], [10, 5, 3]);
    assert!(stats["adapter"].is_string());
    for count in ["passes", "submits", "draw_calls", "pipeline_changes", "material_changes"] {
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

/// Returns a node whose mesh is a triangle that no other node has.
fn own_mesh(index: usize, keys: &str) -> String {
    let top = 1.0 + index as f32 / 1000.0;
    format!("{{ geometry.positions = [[-1, -1, 0], [1, -1, 0], [0, {top}, 0]], {keys} }}")
}

#[test]
fn five_hundred_different_meshes_share_their_draws_behind_the_camera_and_before_it() {
    for z in [-20, 3, 20, 500] {
        let nodes = (0..500).map(|index| own_mesh(index, &format!("position = [{}, {}, {z}]", index % 25, index / 25)));
        let nodes = Vec::from_iter(nodes.chain(["{ camera = {} }", SLANTING_SUN].map(String::from)));
        let scene = format!("render.shadow_size = 128\nnode = [{}]", nodes.join(",\n"));
        let stats = Project::with_scene(&scene).stats("scene.toml --fps 1 --duration 1");
        assert!(stats["draw_calls"].as_u64().unwrap() <= 30, "at {z}: {stats}");
    }
}

#[test]
fn meshes_with_their_own_textures_take_no_draws_while_they_are_out_of_sight() {
    let [none, hidden, seen] = [(0, 0), (20, 500), (20, -20)].map(|(count, z)| {
        let materials: String = (0..20).map(|index| format!("materials.m{index}.texture = '{index}.png'\n")).collect();
        let nodes = (0..count).map(|index| own_mesh(index, &format!("material = 'm{index}', position = [0, 0, {z}]")));
        let others = ["{ camera = {} }", "{ mesh = 'cube', position = [0, 0, -5] }"].map(String::from);
        let scene = format!("{materials}node = [{}]", Vec::from_iter(nodes.chain(others)).join(",\n"));
        let pixel = |index: u8| image::GrayImage::from_pixel(1, 1, [index].into());
        let project = (0..20).fold(Project::with_scene(&scene), |project, index| {
            project.with_image(&format!("{index}.png"), pixel(index))
        });
        project.stats("scene.toml --fps 1 --duration 1 --quality low --set render.shadow_cascades=0")["draw_calls"]
            .as_u64()
            .unwrap()
    });
    assert_eq!([hidden, seen], [none, none + 20]);
}

#[test]
fn a_lone_mesh_is_drawn_as_its_parent_carries_it_through_the_view_within_one_tick() {
    let nodes =
        [FRONT, "{ name = 'cart', position = [-100, 0, 0] }", "{ parent = 'cart', mesh = 'cube', material = 'red' }"];
    let project = darkroom("", &nodes).with_feed(&["{}", r#"{"set": {"cart": {"position": [100, 0, 0]}}}"#]);
    let frames = project.record("scene.toml --feed feed.jsonl --fps 20 --duration 0.25");
    let is_seen = Vec::from_iter(frames.iter().map(|frame| position_of(frame, [255, 0, 0]).is_some()));
    assert_eq!(is_seen, [false, false, false, true, false]);
}

#[test]
fn a_frame_of_the_demo_is_one_submission_of_few_passes() {
    // Bloom has a pass for each halving of the picture, so a tall one has as many as a frame of 1920 by 1080.
    for at in [0.0, 20.0, 50.0] {
        let flags = format!("--at {at} --size 16x1080 --set render.shadow_size=64 --fps 10 --duration 0.3");
        let stats = Project::new().stats(&flags);
        assert!(stats["passes"].as_u64().unwrap() <= 28 && stats["submits"] == 1, "at {at}: {stats}");
    }
}

/// A cube on a pond. The camera starts with its back to both.
const POND: &str = "
    materials.glass = { color = '#ffffff80', alpha = 'blend', unlit = true, tonemapped = false }
    node = [
        { name = 'eye', camera = {}, position = [0, 3, 40], look_at = [0, 3, 80] },
        { name = 'crate', mesh = 'cube' },
        { mesh = 'cube', material = 'glass', position = [2, 0, 0] },
        { water.size = [8, 8] },
    ]";

#[test]
fn no_target_is_made_for_water_and_an_outline_that_come_and_go() {
    let turn = |z: i32| format!(r#"{{"set": {{"eye": {{"look_at": [0, 0, {z}]}}}}}}"#);
    let outline = |keys: &str| format!(r#"{{"set": {{"crate": {{"outline": {keys}}}}}}}"#);
    let [on, off] = [r#"{"width": 3}"#, "null"].map(outline);
    let feed = [turn(0), on.clone(), off.clone(), turn(80), "{}".to_owned(), turn(0), on, off];
    let project = Project::with_scene(POND).with_feed(&feed);
    for flags in ["--quality high", "--quality medium", "--quality low", "--samples 2 --set render.shadow_size=64"] {
        let stats = project.stats(&format!("scene.toml --feed feed.jsonl --size 32x18 --fps 10 --duration 1 {flags}"));
        assert_eq!(stats["targets_after_start"], 0, "{flags}");
    }
}

#[test]
fn water_and_an_outline_fit_450_mib_at_4k() {
    let scene = POND.replace("name = 'crate',", "name = 'crate', outline = {},").replace("[0, 3, 80]", "[0, 0, 0]");
    let flags =
        "scene.toml --size 480x270 --set render.antialias=false --set render.shadow_cascades=0 --fps 1 --duration 1";
    let at_4k = 64.0 * Project::with_scene(&scene).stats(flags)["target_mib"].as_f64().unwrap();
    // The scene's colour and depth and the G-buffer take 32 bytes a pixel, which is 253 MiB.
    assert!((253.0..=450.0).contains(&at_4k), "{at_4k}");
}
