//! Tests decals: where they lie, how they are lit, and what they cost.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::animation::with_models;
use crate::measure::*;
use crate::support::{Project, weighted_centroid};

/// The scene with one sample a pixel, and multisampled.
const BOTH_WAYS: [&str; 2] = ["scene.toml", "scene.toml --set render.antialias=true"];
const BLUE_FLOOR: &str = "{ mesh = 'plane', material = 'blue', scale = 40 }";

fn red_decal(size: [f32; 3], keys: &str) -> String {
    format!("{{ decal = {{ material = 'red', size = {size:?} }}, {keys} }}")
}

/// Returns the centroid of a picture's red light, in metres.
fn middle_of_red(picture: &RgbaImage) -> Vec2 {
    position_of_pixel(weighted_centroid(picture, |pixel| linear(pixel[0]).into()).unwrap())
}

#[track_caller]
fn assert_area(picture: &RgbaImage, channel: usize, expected: f32) {
    let area = area_of(picture, channel);
    assert!((area - expected).abs() <= 0.01 * expected + 0.005, "the area is {area}, not {expected}");
}

#[test]
fn a_decal_has_its_exact_area_on_a_slope_and_moves_smoothly_with_its_node() {
    let slope = "{ mesh = 'plane', material = 'blue', scale = 40, rotation = [20, 0, 30] }";
    let decal = red_decal([3.0, 6.0, 2.0], "name = 'mark', rotation = [0, 25, 0]");
    let line = r#"{"set": {"mark": {"position": [0.4, 0, -0.2], "over": 0.4}}}"#;
    let project = darkroom("", &[ABOVE, slope, &decal]).with_feed(&[line, "{}", "{}", "{}"]);
    for flags in BOTH_WAYS {
        let frames = project.record_as_screenshots_show(&format!("{flags} --feed feed.jsonl --overwrite"));
        for (index, frame) in frames.iter().enumerate() {
            assert_area(frame, 0, 6.0);
            // Each frame moves it by a quarter of a pixel.
            let expected = Vec2::new(0.025, 0.0125) * index as f32;
            assert!(middle_of_red(frame).abs_diff_eq(expected, 0.004), "frame {index}: {}", middle_of_red(frame));
        }
    }
}

#[test]
fn a_decal_ends_where_a_slope_leaves_its_box_and_does_not_streak_down_a_wall() {
    for flags in BOTH_WAYS {
        // A slope of 45° crosses a box that is 1 m high within 1 m.
        let slope = "{ mesh = 'plane', material = 'blue', scale = 40, rotation = [0, 0, 45] }";
        assert_area(&darkroom("", &[ABOVE, slope, &red_decal([6.0, 1.0, 4.0], "")]).screenshot(flags), 0, 4.0);

        let wall = "{ mesh = 'quad', material = 'blue', scale = 40 }";
        assert_area(&darkroom("", &[FRONT, wall, &red_decal([4.0; 3], "")]).screenshot(flags), 0, 0.0);
        let turned = red_decal([4.0; 3], "rotation = [90, 0, 0]");
        assert_area(&darkroom("", &[FRONT, wall, &turned]).screenshot(flags), 0, 16.0);
    }
}

#[test]
fn a_decal_blends_its_size_and_takes_its_nodes_scale_tint_and_visibility() {
    let nodes = [
        ABOVE,
        "{ mesh = 'plane', material = 'matte', scale = 40 }",
        "{ name = 'group', scale = [-2, 1, 1], tint = '#ff0000' }",
        "{ name = 'mark', parent = 'group', decal = { material = 'white', size = [1, 1, 2] } }",
    ];
    let lines = [
        r#"{"set": {"mark": {"decal": {"size": [3, 1, 2]}}}}"#,
        r#"{"set": {"group": {"tint": [1, 0, 0, 0.5]}}}"#,
        r#"{"set": {"group": {"visible": false}}}"#,
    ];
    let frames = darkroom("", &nodes).with_feed(&lines).record_as_screenshots_show("scene.toml --feed feed.jsonl");
    for (frame, area) in [(0, 4.0), (1, 6.0), (4, 12.0), (6, 9.0), (8, 6.0), (12, 0.0)] {
        assert_area(&frames[frame], 0, area);
        assert_area(&frames[frame], 1, 0.0);
    }
}

#[test]
fn a_decal_looks_as_its_material_does_on_a_plane_under_every_kind_of_light() {
    let materials = "materials.tiles = { texture = 'tiles.png', normal_map = 'bumps.png', tiling = [2, 1], \
        roughness = 0.5, emissive = '#200000' }";
    let stage = [
        "{ camera = {}, position = [1, 6, 6], look_at = [0, 0, 0] }",
        "{ look_at = [1, -1, 0.3], light = { kind = 'directional', intensity = 2 } }",
        "{ position = [2, 1.5, 1], light = { color = '#40ff40', intensity = 5, shadows = true } }",
        "{ mesh = 'cube', position = [0, 0.6, 0] }",
    ];
    let tiles = RgbaImage::from_fn(32, 32, |x, y| Rgba([8 * x as u8, 8 * y as u8, 200, 255]));
    let bumps = RgbaImage::from_fn(32, 32, |x, y| Rgba([80 + 3 * x as u8, 190 - 3 * y as u8, 230, 255]));
    let pose = "rotation = [0, 30, 0], scale = [40, 0.1, 40]";
    let [painted, plain] = [
        format!("{{ mesh = 'plane', {pose} }}, {{ decal.material = 'tiles', {pose} }}"),
        format!("{{ mesh = 'plane', material = 'tiles', {pose} }}"),
    ]
    .map(|floor| darkroom(materials, &[&stage[..], &[&floor]].concat()))
    .map(|project| project.with_image("tiles.png", tiles.clone()).with_image("bumps.png", bumps.clone()));
    let lights = "--set environment.ambient=1 --set environment.fog.density=0.03 --set render.ambient_occlusion=true";
    for flags in BOTH_WAYS {
        let [painted, plain] = [&painted, &plain].map(|project| project.screenshot(&format!("{flags} {lights}")));
        assert!(mean_difference(&painted, &plain) < 0.5, "{flags}: {}", mean_difference(&painted, &plain));
    }
}

#[test]
fn a_decal_follows_its_materials_alpha_and_flipbook() {
    let materials = "materials.blend = { texture = 'half.png', alpha = 'blend', unlit = true }
        materials.mask = { texture = 'half.png', alpha = 'mask', unlit = true }
        materials.add = { texture = 'half.png', alpha = 'add', unlit = true }
        materials.book = { texture = 'half.png', alpha = 'blend', unlit = true, flipbook.columns = 2 }";
    let decals = [("blend", -6), ("mask", -2), ("add", 2), ("book", 6)]
        .map(|(name, x)| format!("{{ decal = {{ material = '{name}', size = [3, 1, 3] }}, position = [{x}, 0, 0] }}"));
    let half = RgbaImage::from_fn(16, 16, |x, _| Rgba([255, 0, 0, if x < 8 { 153 } else { 51 }]));
    let project = darkroom(materials, &[ABOVE, BLUE_FLOOR, &decals.join(",")]).with_image("half.png", half);
    for flags in BOTH_WAYS {
        let picture = project.screenshot(&format!("{flags} --at 0.15"));
        let expected = [(0.6, 0.4), (0.2, 0.8), (1.0, 0.0), (0.0, 1.0), (0.6, 1.0), (0.2, 1.0), (0.2, 0.8), (0.2, 0.8)];
        for (index, (red, blue)) in expected.into_iter().enumerate() {
            assert_light(&picture, [2.0 * index as f32 - 7.0, 0.0], [red, 0.0, blue], 0.015);
        }
    }
}

#[test]
fn an_untonemapped_decal_is_as_typed() {
    let materials = "materials.typed = { color = '#e08020', unlit = true, tonemapped = false }";
    let project = darkroom(materials, &[ABOVE, BLUE_FLOOR, "{ decal.material = 'typed' }"]);
    for flags in BOTH_WAYS {
        let picture = project.screenshot(&format!("{flags} --exposure -3 --tonemap aces"));
        assert_eq!(picture.get_pixel(80, 60).0, [0xe0, 0x80, 0x20, 255]);
    }
}

#[test]
fn a_decal_lies_on_a_cut_out_and_not_in_its_holes_nor_on_a_skinned_mesh() {
    let sheet = "{ mesh = 'quad', material = 'half', position = [4, 0, 0], scale = 4 }";
    let arm = "{ model = 'arm.gltf', position = [-4, -3, 0] }";
    let decal = "{ decal = { material = 'yellow', size = [16, 2, 12] }, rotation = [90, 0, 0] }";
    let texture = RgbaImage::from_fn(16, 16, |x, _| Rgba([0, 0, 255, if x < 8 { 255 } else { 0 }]));
    for flags in BOTH_WAYS {
        let [bare, marked] = [&[FRONT, arm][..], &[FRONT, arm, sheet, decal]].map(|nodes| {
            let nodes = Vec::from_iter(nodes.iter().map(ToString::to_string));
            let material = "--set materials.half={texture='half.png',alpha='mask',unlit=true}";
            with_models(&nodes).with_image("half.png", texture.clone()).screenshot(&format!("{flags} {material}"))
        });
        for (channel, added) in [8.0, 8.0, 0.0].into_iter().enumerate() {
            assert_area(&marked, channel, area_of(&bare, channel) + added);
        }
    }
}

/// A square floats above the floor, and the decal's box holds only one of them.
#[test]
fn a_decal_keeps_to_its_own_samples_at_a_silhouette() {
    let square = "{ mesh = 'plane', material = 'green', scale = 5, position = [0.03, 4, 0], rotation = [0, 20, 0] }";
    let flags = BOTH_WAYS[1];
    let bare = darkroom("", &[ABOVE, BLUE_FLOOR, square]).screenshot(flags);
    for (height, receiver) in [(0, 2), (4, 1)] {
        let decal = red_decal([20.0, 1.0, 20.0], &format!("position = [0, {height}, 0]"));
        let marked = darkroom("", &[ABOVE, BLUE_FLOOR, square, &decal]).screenshot(flags);
        let mut expected = bare.clone();
        expected.pixels_mut().for_each(|pixel| pixel.0.swap(0, receiver));
        assert_eq!(differing(&marked, &expected, 2), 0, "at a height of {height}");
    }
}

#[test]
fn a_decal_ends_smoothly_at_the_edge_of_a_step() {
    let camera = "{ camera.ortho_height = 12, position = [0, 10, 10], rotation = [-45, 0, 0] }";
    let step = "{ name = 'step', mesh = 'cube', material = 'blue', scale = [30, 4, 4], position = [0, -2, 0] }";
    // The decal's far side stands still, and the step's front edge crosses a pixel of it.
    let decal = red_decal([4.0, 1.0, 6.0], "position = [0, 0, 3]");
    let line = r#"{"set": {"step": {"position": [0, -2, 0.16], "over": 0.4}}}"#;
    let project = darkroom("", &[camera, step, &decal]).with_feed(&[line, "{}", "{}", "{}"]);
    let frames = project.record(&format!("{} --feed feed.jsonl --fps 20", BOTH_WAYS[1]));
    for (index, frame) in frames.iter().enumerate() {
        let expected = 4.0 * (2.0 + 0.02 * index as f32) * 0.5_f32.sqrt();
        assert!((area_of(frame, 0) - expected).abs() < 0.03, "frame {index}: {}", area_of(frame, 0));
    }
}

#[test]
fn a_decal_is_as_sharp_beside_a_nearer_object_as_anywhere() {
    let materials = "materials.stripes = { texture = 'stripes.png', unlit = true }";
    let stripes = RgbaImage::from_fn(64, 64, |_, y| Rgba([if y / 8 % 2 == 0 { 255 } else { 0 }, 0, 0, 255]));
    let floor =
        "{ mesh = 'plane', material = 'blue', scale = 40 }, { decal = { material = 'stripes', size = [8, 1, 8] } }";
    let camera = "{ camera = {}, position = [0, 10, 0], rotation = [-90, 0, 0] }";
    let post = "{ mesh = 'plane', material = 'green', scale = 1.1, position = [0.5, 6, 0.3], rotation = [0, 20, 0] }";
    let [open, behind] = [&[camera, floor][..], &[camera, floor, post]]
        .map(|nodes| darkroom(materials, nodes).with_image("stripes.png", stripes.clone()).screenshot("scene.toml"));
    for (open, behind) in open.pixels().zip(behind.pixels()).filter(|(_, behind)| behind[1] < 128) {
        assert!(open[0].abs_diff(behind[0]) <= 2, "{open:?} became {behind:?}");
    }
}

#[test]
fn a_camera_inside_the_box_sees_the_decal_up_to_the_horizon() {
    let nodes = ["{ camera = {}, position = [0, 1, 0] }", "{ mesh = 'plane', material = 'blue', scale = 400 }"];
    let project = darkroom("", &[nodes[0], nodes[1], &red_decal([500.0, 4.0, 500.0], "")]);
    for flags in BOTH_WAYS {
        let picture = project.screenshot(flags);
        let is_right = |(_, y, pixel): (u32, u32, &Rgba<u8>)| match y {
            0..60 => pixel.0[..3] == BLACK,
            60..62 => true,
            _ => pixel.0[..3] == RED,
        };
        assert_eq!(picture.enumerate_pixels().find(|&pixel| !is_right(pixel)), None, "{flags}");
    }
}

#[test]
fn a_later_decal_covers_an_earlier_one_whichever_slots_they_have() {
    let nodes = [ABOVE, BLUE_FLOOR, "{ name = 'spare' }", "{ name = 'first', decal.material = 'red' }"];
    let lines = [
        r#"{"despawn": ["spare"]}"#,
        "{}",
        r#"{"spawn": [{"decal": {"material": "green"}, "position": [0, -0.3, 0]}]}"#,
        r#"{"set": {"first": {"decal": {"material": "yellow"}}}}"#,
        "{}",
    ];
    let frames = darkroom("", &nodes).with_feed(&lines).record(EACH_TICK);
    assert_eq!(
        [0, 3, 4].map(|frame| frames[frame].get_pixel(80, 60).0),
        [RED, GREEN, GREEN].map(|[r, g, b]| [r, g, b, 255])
    );
}

#[test]
fn a_thousand_decals_take_as_many_draws_as_one_and_those_out_of_sight_take_none() {
    let draws = |count: u32, x: u32| {
        let decals = (0..count).map(|index| {
            format!("{{ decal.material = '{}', position = [{x}, 0, 0] }}", ["red", "green"][index as usize % 2])
        });
        let nodes = Vec::from_iter([ABOVE, BLUE_FLOOR].map(String::from).into_iter().chain(decals));
        darkroom("", &nodes).stats("scene.toml --fps 1 --duration 1")["draw_calls"].clone()
    };
    assert_eq!(draws(1000, 0), draws(1, 0));
    assert_eq!(draws(1000, 100), draws(0, 0));
}

#[test]
fn a_bad_decal_is_refused_with_its_key() {
    for (keys, due) in [("material = 'nothing'", "decal.material"), ("size = [1, -1, 1]", "decal.size")] {
        let message = Project::with_scene(&format!("[[node]]\ndecal = {{ {keys} }}")).fails(1, "scene.toml --check");
        assert!(message.contains(due) && message.contains("scene.toml"), "{message}");
    }
}
