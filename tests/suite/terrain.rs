//! Tests a terrain's layers: their weights, their own looks, and cliffs.

use glam::{Quat, Vec3};
use image::{GrayImage, Luma, Rgba, RgbaImage};

use crate::measure::*;
use crate::normal_maps::{LEANING, LEANING_ON_GROUND, assert_normal, leaning};
use crate::support::Project;
use crate::tiling::{repeats, stripes};

const FOUR: &str = "layers = ['red', 'green', 'blue', 'white']";
const STRIPED: &str = "materials.striped = { texture = 'stripes.png', unlit = true, tiling = [6, 6] }";
const NOON: &str = "{ light = { kind = 'directional', intensity = 3.14159 }, rotation = [-90, 0, 0] }";

/// Returns the node of a level terrain of 12 m a side, with these keys too.
fn level(keys: &str) -> String {
    format!("{{ name = 'ground', terrain = {{ size = [12, 0, 12], heightmap = 'level.r16', {keys} }} }}")
}

/// Returns a darkroom with the pictures that these tests name. `quarters.png` is red and green at the top, and blue and
/// black at the bottom.
fn project(materials: &str, nodes: &[&str]) -> Project {
    let quarters = RgbaImage::from_fn(32, 32, |x, y| {
        let [red, green, blue] = [[RED, GREEN], [BLUE, BLACK]][y as usize / 16][x as usize / 16];
        Rgba([red, green, blue, 255])
    });
    darkroom(materials, nodes)
        .with("level.r16", [0; 8])
        .with_image("quarters.png", quarters)
        .with_image("stripes.png", stripes())
        .with_image("leaning.png", leaning())
}

/// Asserts the light in the middle of each quarter of a level terrain, in the order of its layers.
#[track_caller]
fn assert_quarters(picture: &RgbaImage, expected: [Vec3; 4], within: f32) {
    for (position, expected) in [[-3.0, 3.0], [3.0, 3.0], [-3.0, -3.0], [3.0, -3.0]].into_iter().zip(expected) {
        assert_light(picture, position, expected, within);
    }
}

#[test]
fn layers_follow_their_splat() {
    let project = project("", &[ABOVE, &level(&format!("{FOUR}, splat = 'quarters.png'"))]);
    for show in ["final", "albedo"] {
        let picture = project.screenshot(&format!("scene.toml --show {show}"));
        assert_quarters(&picture, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE], 0.01);
    }
}

#[test]
fn a_splat_is_linear_and_the_last_layer_takes_what_is_left() {
    for (layers, texel, expected) in [
        (FOUR, [51, 102, 0, 255], [0.6, 0.8, 0.4]),
        // Alpha weighs nothing, and weights of over one in all are scaled down.
        (FOUR, [255, 255, 0, 0], [0.5, 0.5, 0.0]),
        ("layers = ['red', 'green']", [51, 0, 255, 255], [0.2, 0.8, 0.0]),
        ("layers = ['blue']", [0, 255, 0, 255], [0.0, 0.0, 1.0]),
    ] {
        let project = project("", &[ABOVE, &level(&format!("{layers}, splat = 'even.png'"))]);
        let picture = project.with_image("even.png", RgbaImage::from_pixel(1, 1, Rgba(texel))).screenshot("scene.toml");
        assert_light(&picture, [0.0, 0.0], expected, 0.015);
    }
}

#[test]
fn a_splats_outer_texels_lie_on_the_edges_as_a_heightmaps_do() {
    let ramp = RgbaImage::from_fn(2, 1, |x, _| Rgba([255 * x as u8, 0, 0, 255]));
    let project = project("", &[ABOVE, &level("layers = ['red', 'blue'], splat = 'ramp.png'")]);
    let picture = project.with_image("ramp.png", ramp).screenshot("scene.toml");
    for x in [-4.8, -3.0, 0.0, 4.8] {
        let share = x / 12.0 + 0.5;
        assert_light(&picture, [x, 0.0], [share, 0.0, 1.0 - share], 0.015);
    }
}

#[test]
fn each_layer_has_its_own_pictures_and_factors() {
    let materials = "materials.brick = { color = '#ff0000', roughness = 1, normal_map = 'leaning.png' }
        materials.fine = { texture = 'stripes.png', roughness = 1, tiling = [500, 500] }";
    let inline = "{ texture = 'tiny.png', metallic = 1, roughness = 1 }";
    let ground = level(&format!("layers = ['brick', 'fine', {inline}, 'blue'], splat = 'quarters.png'"));
    let project = project(materials, &[ABOVE, NOON, &ground]);
    let project = project.with_image("tiny.png", RgbaImage::from_pixel(1, 3, Rgba([0, 0, 0, 255])));
    // A black metal reflects nothing, and the unlit layer shows its own colour.
    let expected = [Vec3::X * LEANING.z, Vec3::new(0.5, 0.5, 0.0), Vec3::ZERO, Vec3::Z];
    assert_quarters(&project.screenshot("scene.toml"), expected, 0.03);
    let normals = project.screenshot("scene.toml --show normal");
    assert_normal(&normals, [-3.0, 3.0], LEANING_ON_GROUND);
    assert_normal(&normals, [3.0, 3.0], Vec3::Y);
}

#[test]
fn a_layer_is_lit_as_its_material_is_on_a_plane() {
    let materials = "materials.own = { color = '#c08040', metallic = 0.6, roughness = 0.45, emissive = '#002040', \
        texture = 'stripes.png', filter = 'nearest', normal_map = 'leaning.png', tiling = [3, 2] }";
    let sun = "{ light = { kind = 'directional', intensity = 1, shadows = false }, rotation = [-30, 150, 0] }";
    let [layer, plane] = [&level("layers = ['own']"), "{ mesh = 'plane', material = 'own', scale = 12 }"]
        .map(|ground| project(materials, &[ABOVE, sun, ground]).screenshot("scene.toml"));
    assert_eq!(differing(&layer, &plane, 2), 0);
}

#[test]
fn without_a_splat_layers_go_by_height_and_slope() {
    // From west to east there are terraces at a tenth, a half and all of the height, with a cliff between each two.
    let terraces = GrayImage::from_fn(25, 2, |x, _| Luma([[25, 128, 255, 255][x as usize / 8]]));
    let cases = [
        (FOUR, [Vec3::X, Vec3::Y, Vec3::ONE, Vec3::Z]),
        ("layers = ['red', 'green', 'blue']", [Vec3::X, Vec3::Y, Vec3::Y, Vec3::Z]),
        ("layers = ['red', 'green']", [Vec3::X, Vec3::X, Vec3::X, Vec3::Y]),
    ];
    for (layers, expected) in cases {
        let ground = format!("{{ terrain = {{ size = [12, 8, 12], heightmap = 'terraces.png', {layers} }} }}");
        let project = project("", &[ABOVE, &ground]).with_image("terraces.png", terraces.clone());
        let picture = project.screenshot("scene.toml");
        for (x, expected) in [-4.0, 0.0, 4.0, 1.75].into_iter().zip(expected) {
            assert_light(&picture, [x, 0.0], expected, 0.01);
        }
    }
}

/// Returns a heightmap that drops from white to black within one cell, where `is_high` ends.
fn cliff(is_high: impl Fn(u32, u32) -> bool) -> GrayImage {
    GrayImage::from_fn(65, 65, |x, y| Luma([if is_high(x, y) { 255 } else { 0 }]))
}

#[test]
fn a_cliff_has_its_pictures_upright_and_at_the_size_that_level_ground_has() {
    let picture = project(STRIPED, &[ABOVE, &level("layers = ['striped']")]).screenshot("scene.toml");
    assert_eq!(repeats(&picture), [6, 6]);

    // Each cliff is 12 m wide and 8 m high, and is turned to face the camera. A repeat is 2 m a side.
    let cases = [
        (cliff(|_, y| y < 32), "size = [12, 8, 12]", "scale = 1"),
        (cliff(|x, _| x < 32), "size = [12, 8, 12]", "rotation = [0, -90, 0]"),
        (cliff(|_, y| y > 32), "size = [12, 8, 12]", "rotation = [0, 180, 0]"),
        (cliff(|_, y| y < 32), "size = [1, 1, 1]", "scale = [12, 8, 12]"),
    ];
    for (heights, size, pose) in cases {
        let terrain = format!("{{ {size}, heightmap = 'cliff.png', layers = ['striped'] }}");
        let ground = format!("{{ terrain = {terrain}, position = [0, -4, 0], {pose} }}");
        let picture = project(STRIPED, &[FRONT, &ground]).with_image("cliff.png", heights).screenshot("scene.toml");
        assert_eq!(repeats(&picture), [6, 4], "{pose}");
        assert_light(&picture, [-5.5, 3.5], [1.0, 1.0, 0.0], 0.01);
    }
}

#[test]
fn a_diagonal_cliff_is_not_stretched_either() {
    let ramp = GrayImage::from_fn(65, 65, |x, y| Luma([(51 * (66 - (x + y) as i32)).clamp(0, 255) as u8]));
    let terrain = "{ size = [12, 8, 12], heightmap = 'ramp.png', layers = ['striped'] }";
    let ground = format!("{{ terrain = {terrain}, position = [0, -4, 0], rotation = [0, -45, 0] }}");
    let picture = project(STRIPED, &[FRONT, &ground]).with_image("ramp.png", ramp).screenshot("scene.toml");
    // The cliff fills the picture's width of 16 m.
    assert_eq!(repeats(&picture), [8, 4]);
}

#[test]
fn a_layers_normal_map_has_its_top_uphill_on_a_cliff() {
    let terrain = "{ size = [12, 8, 12], heightmap = 'cliff.png', layers = [{ normal_map = 'leaning.png' }] }";
    let project = project("", &[FRONT, &format!("{{ terrain = {terrain}, position = [0, -4, 0] }}")]);
    let picture = project.with_image("cliff.png", cliff(|_, y| y < 32)).screenshot("scene.toml --show normal");
    // The vertex normals are taken over two cells, so the cliff seems to lean back a little.
    let lean = (2.0 * 12.0 / 64.0_f32).atan2(8.0);
    assert_normal(&picture, [0.0, 0.0], Quat::from_rotation_x(-lean) * LEANING);
}

#[test]
fn layers_show_in_the_waters_reflection_and_bounce_their_light() {
    let terrain = "{ size = [12, 4, 12], heightmap = 'cliff.png', layers = ['red', 'green'], splat = 'quarters.png' }";
    let nodes = ["{ camera = {}, position = [0, 1, 12] }", STILL_WATER, &format!("{{ terrain = {terrain} }}")];
    let shore = project("", &nodes).with_image("cliff.png", cliff(|_, y| y < 24));
    let mirrored = shore.screenshot("scene.toml --show reflection");
    let [red, green] = [RED, GREEN].map(|color| position_of(&mirrored, color).unwrap());
    assert!(red.x.abs() > 2.0 && (red.x + green.x).abs() < 0.3, "red is at {red}, and green at {green}");

    // This sunlit cliff rises 8 m at 2.75 m from the point that is measured, and fills (1 - cos) / 2 of its view.
    let layers = "layers = ['matte', { color = '#ff0000', roughness = 1 }]";
    let ground = format!("{{ terrain = {{ size = [40, 8, 40], heightmap = 'cliff.png', {layers} }} }}");
    let sun = "{ rotation = [0, 90, 0], light = { kind = 'directional', intensity = 3.14159 } }";
    let heights = GrayImage::from_fn(401, 2, |x, _| Luma([if x < 200 { 255 } else { 0 }]));
    let project = project("", &[ABOVE, sun, &ground]).with_image("cliff.png", heights);
    let picture = project.screenshot("scene.toml --set render.bounce=true --set render.shadow_distance=30");
    assert_light(&picture, [2.7, 0.0], Vec3::X * (1.0 - (8.0_f32 / 2.75).atan().cos()) / 2.0, 0.05);
}

#[test]
fn a_layer_follows_its_material_and_the_terrain_follows_its_keys() {
    let project = project("", &[ABOVE, &level("layers = ['red', 'white'], splat = 'quarters.png'")]).with_feed(&[
        r##"{"materials": {"red": {"color": "#0000ff"}}}"##,
        r#"{"materials": {"white": {"texture": "stripes.png", "tiling": [600, 600]}}}"#,
        r#"{"materials": {"red": null}, "set": {"ground": {"terrain": {"splat": null}}}}"#,
        r#"{"set": {"ground": {"terrain": {"layers": null}, "material": "green"}}}"#,
    ]);
    let flags = "scene.toml --feed feed.jsonl";
    let frames = project.record_as_screenshots_show(flags);
    let mean = Vec3::new(0.5, 0.5, 0.0);
    assert_quarters(&frames[2], [Vec3::new(0.5, 0.0, 0.5), Vec3::ONE, Vec3::ONE, Vec3::ONE], 0.015);
    assert_quarters(&frames[8], [Vec3::Z, mean, mean, mean], 0.015);
    assert_quarters(&frames[12], [Vec3::Z; 4], 0.015);
    assert_quarters(&project.screenshot(&format!("{flags} --at 0.4")), [Vec3::Y; 4], 0.015);
    let backward = project.record(&format!("{flags} --at 0.4 --speed -1 --fps 10 --duration 0.4 --overwrite"));
    assert!(backward[2] == frames[8]);
}

#[test]
fn a_fault_in_the_layers_is_named_with_its_place() {
    for (keys, cause) in [
        ("layers = ['red', 'gren']", "unknown material `gren`; did you mean `green`?"),
        ("layers = ['red', 'red', 'red', 'red', 'red']", "4 layers at most"),
        ("layers = 'red'", "a list of materials"),
        ("layers = [{ normal_map = 'missing.png' }]", "missing.png"),
        ("layers = ['red'], splat = 'level.r16'", "not a PNG"),
        ("splat = 'quarters.png'", "it weighs `layers`"),
    ] {
        let message = project("", &[&level(keys)]).fails(1, "scene.toml --check");
        assert!(message.contains("scene.toml:12:") && message.contains(cause), "{message}");
    }
}
