//! Tests labels and the HUD.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::animation::{bent, with_models};
use crate::measure::*;
use crate::support::{Project, weighted_centroid};

const EYE: &str = "{ camera = {}, position = [0, 0, 10] }";

fn square(color: &str) -> String {
    format!("{{ size = [36, 36], background = '{color}' }}")
}

/// Returns the centroid of yellow. Each pixel is weighted by its amount of yellow, so antialiased edges keep it exact.
fn yellow_position(picture: &RgbaImage) -> Option<Vec2> {
    weighted_centroid(picture, |pixel| f64::from(pixel[0].min(pixel[1]))).map(position_of_pixel)
}

#[test]
fn a_label_follows_its_node_between_ticks_until_that_is_behind_the_camera() {
    let node = format!("{{ position = [-1, 1, 0], velocity = [3, -2, 28], label = {} }}", square("#ffff00"));
    let frames = darkroom("", &[EYE.into(), node]).record_as_screenshots_show("scene.toml");
    for (frame, picture) in (0_u8..).zip(&frames[..12]) {
        let time = f32::from(frame) / 40.0;
        let expected = in_perspective([0.0, 0.0, 10.0], [-1.0 + 3.0 * time, 1.0 - 2.0 * time, 28.0 * time]);
        assert!(yellow_position(picture).is_some_and(|seen| seen.distance(expected) < 0.02), "{frame}");
    }
    assert_eq!(yellow_position(&frames[15]), None);
}

#[test]
fn a_label_follows_a_bone() {
    let arm = "{ name = 'arm', model = 'arm.gltf', animation = 'bend', position = [0, -3, 0] }";
    let hand = format!("{{ name = 'arm/hand', label = {} }}", square("#ffff00"));
    let nodes = [FRONT, arm, "{ name = 'arm/sleeve', visible = false }", &hand];
    let frames = with_models(&nodes).record("scene.toml --tick-ms 600 --fps 4 --duration 1");
    for (frame, picture) in (0_u8..).zip(&frames) {
        let expected = bent(4.0, f32::from(frame) / 4.0) - 3.0 * Vec2::Y;
        assert!(yellow_position(picture).is_some_and(|seen| seen.distance(expected) < 0.02), "{frame}");
    }
}

/// Returns the keys of a yellow label with `occlude`.
fn occluded(offset: [i32; 2]) -> String {
    format!("label = {{ size = [36, 36], background = '#ffff00', occlude = true, offset = {offset:?} }}")
}

#[test]
fn a_label_with_occlude_is_hidden_by_solid_things_in_front_and_never_by_its_own_node() {
    let label = occluded([0, 0]);
    let cube = format!("{{ mesh = 'cube', material = 'red', scale = 2, rotation = [20, 30, 0], {label} }}");
    let wall = |keys: &str| format!("{{ mesh = 'quad', scale = 6, position = [0, 0, 2], {keys} }}");
    let floor = "{ mesh = 'plane', material = 'blue', scale = 9 }";
    let cases: [(&[&str], bool); 12] = [
        (&[&cube], true),
        (&[&cube, &wall("material = 'blue', pickable = false")], false),
        (&[&cube, &wall("material = 'blue', visible = false")], true),
        (&[&cube, &wall("material = 'blue', tint = '#ffffff00'")], true),
        (&[&cube, &wall("material = 'sheer'")], true),
        (&[&cube, "{ mesh = 'cube', material = 'blue', scale = [0.1, 9, 0.1], position = [0, 0, 3] }"], true),
        (&[&cube, "{ mesh = 'quad', material = 'blue', scale = 6, position = [0, 0, 0.2] }"], true),
        (&[&format!("{{ {label} }}"), floor], true),
        (&[&format!("{{ position = [0, -1, 0], {label} }}"), floor], false),
        (&[&format!("{{ name = 'a', {label} }}"), "{ parent = 'a', mesh = 'cube', material = 'red' }"], true),
        (&["{ name = 'a', mesh = 'cube', material = 'red' }", &format!("{{ parent = 'a', {label} }}")], true),
        // This is a place on the far side of a globe.
        (
            &[
                "{ name = 'a', mesh = 'sphere', scale = 4 }",
                &format!("{{ parent = 'a', position = [0, 0, -0.5], {label} }}"),
            ],
            false,
        ),
    ];
    for (nodes, shows) in cases {
        let nodes = [&["{ camera = {}, position = [0, 3, 10], look_at = [0, 0, 0] }"], nodes].concat();
        let picture =
            darkroom("materials.sheer = { color = '#0000ff80', alpha = 'blend' }", &nodes).screenshot("scene.toml");
        assert_eq!(area_of(&picture, 1) > 0.0, shows, "{nodes:?}");
        assert_eq!(picture.pixels().any(|pixel| pixel.0[..3] == YELLOW), shows, "{nodes:?}");
    }
}

#[test]
fn a_label_on_a_model_fades_evenly_as_a_wall_passes_and_then_gives_up_its_room() {
    let arm = format!("{{ model = 'arm.gltf', position = [0, -3, 0], tint = '#000000', {} }}", occluded([0, 120]));
    let wall = "{ mesh = 'quad', material = 'blue', scale = [6, 12, 1], position = [4, 0, 3], velocity = [-5, 0, 0] }";
    let other = "{ position = [0, -5, -1], label = { size = [12, 12], background = '#ff0000', declutter = true } }";
    let frames = with_models(&[FRONT, &arm, wall, other]).record("scene.toml --fps 150 --duration 0.4");
    let levels = Vec::from_iter(frames.iter().map(|frame| frame.get_pixel(78, 108)[1]));
    assert_eq!([levels[0], levels[59]], [255, 0]);
    assert!(levels.windows(2).all(|pair| pair[1] <= pair[0] && pair[0] - pair[1] < 64), "{levels:?}");
    assert_eq!([0, 59].map(|frame| position_of(&frames[frame], RED).is_some()), [false, true]);
}

#[test]
fn decluttered_labels_never_overlap_and_the_nearer_stays() {
    let label = |position: [f32; 3], color: &str| {
        format!(
            "{{ position = {position:?}, label = {{ size = [96, 48], background = '{color}', declutter = true }} }}"
        )
    };
    let crowd = (0..200_u16)
        .map(|n| label([f32::from(n * 7 % 130) / 10.0 - 6.5, f32::from(n * 13 % 100) / 10.0 - 5.0, -1.0], "#ff000080"));
    let nodes: Vec<_> = [FRONT.into(), label([0.0, 0.0, 1.0], "#00ff00")].into_iter().chain(crowd).collect();
    let picture = darkroom("", &nodes).screenshot("scene.toml");
    // Two overlapping half-transparent reds would make a brighter red.
    assert!(picture.pixels().all(|pixel| pixel[0] <= 129));
    assert!(picture.pixels().filter(|pixel| pixel[0] > 120).count() > 20 * 16 * 8);
    assert_eq!(picture.pixels().filter(|pixel| pixel.0 == [0, 255, 0, 255]).count(), 16 * 8);
}

#[test]
fn a_hud_box_keeps_its_corner_its_share_of_the_height_and_its_colour() {
    let nodes = [
        "{ name = 'box', hud = { anchor = 'bottom-right', size = [180, 72], offset = [-36, -18], background = '#e08020' } }",
        "{ parent = 'box', hud = { anchor = 'left', size = [36, 36], background = '#0000ff' } }",
    ];
    let project = darkroom("", &nodes);
    for (flags, whole, child) in [
        ("--size 400x400 --exposure 4 --quality high", [280, 350, 380, 390], [280, 360, 300, 380]),
        ("--size 640x360 --exposure -4 --tonemap aces", [532, 315, 622, 351], [532, 324, 550, 342]),
    ] {
        let picture = project.screenshot(&format!("scene.toml {flags}"));
        assert_eq!([bounds_of(&picture, [0xe0, 0x80, 0x20]), bounds_of(&picture, BLUE)], [Some(whole), Some(child)]);
        assert_eq!(picture.get_pixel(whole[2] - 1, whole[3] - 1).0, [0xe0, 0x80, 0x20, 255]);
    }
}

#[test]
fn a_boxs_bar_size_offset_and_colours_blend() {
    let node = "{ name = 'a', hud = { size = [240, 60], bar = 0, color = '#00ff00', background = '#ff0000' } }";
    let line =
        r##"{"set": {"a": {"hud": {"size": [480, 60], "offset": [0, 120], "bar": 1, "background": "#0000ff"}}}}"##;
    let frames = darkroom("", &[node]).with_feed(&[line]).record_as_screenshots_show("scene.toml --feed feed.jsonl");
    assert_eq!(bounds_of(&frames[2], GREEN), Some([0, 10, 30, 20]));
    assert_eq!(frames[2].get_pixel(59, 15).0, [188, 0, 188, 255]);
}

#[test]
fn later_boxes_cover_earlier_ones_children_their_parents_and_an_image_fills_its_box() {
    let nodes = [
        "{ parent = 'late', hud = { size = [60, 60], image = 'halves.png' } }",
        "{ hud = { size = [180, 180], background = '#ff0000' } }",
        "{ name = 'late', hud = { size = [120, 120], background = '#00ff00' } }",
    ];
    let halves = RgbaImage::from_fn(10, 10, |_, y| Rgba(if y < 5 { [0, 0, 255, 255] } else { [255, 255, 0, 255] }));
    let picture = darkroom("", &nodes).with_image("halves.png", halves).screenshot("scene.toml");
    let expected = [[0, 0, 30, 30], [0, 0, 20, 20], [0, 0, 10, 5], [0, 5, 10, 10]].map(Some);
    assert_eq!([RED, GREEN, BLUE, YELLOW].map(|color| bounds_of(&picture, color)), expected);
}

#[test]
fn text_covers_its_outlines_area_at_any_size_with_edges_a_pixel_wide() {
    // DejaVu Sans's "I" is 202 by 1,493 of 2,048 units. Its "o" has curves, and must only scale.
    let ink = |text: &str, size: f32| {
        let node = format!("{{ hud = {{ text = '{text}', font_size = {size}, anchor = 'center' }} }}");
        let picture = darkroom("", &[node]).screenshot("scene.toml");
        let partial = picture.pixels().filter(|pixel| (1..255).contains(&pixel[0])).count();
        (picture.pixels().map(|pixel| f32::from(pixel[0]) / 255.0).sum::<f32>() / (size / 6.0).powi(2), partial)
    };
    let [(small, _), (large, partial)] = [50.0, 600.0].map(|size| ink("I", size));
    let expected = 202.0 * 1493.0 / 2048_f32.powi(2);
    assert!((small / expected - 1.0).abs() < 0.01 && (large / expected - 1.0).abs() < 0.002, "{small} {large}");
    assert!(partial <= 2 * (11 + 74), "{partial}");
    let [(small, _), (large, _)] = [50.0, 600.0].map(|size| ink("o", size));
    assert!((small / large - 1.0).abs() < 0.01, "{small} {large}");
}

#[test]
fn a_users_font_is_used_and_a_file_that_is_no_font_is_named() {
    let scene = "[[node]]\nhud = { text = 'iiii', font_size = 240, font = 'own.ttf', background = '#ff0000' }";
    let project = Project::with_scene(scene).with("own.ttf", dejavu::sans_mono::regular());
    let picture = project.screenshot("scene.toml --background #000000 --quality low");
    // Each letter of DejaVu Sans Mono is 1,233 of 2,048 units wide, and a box has 0.2 em on each side.
    assert_eq!(bounds_of(&picture, RED).unwrap()[2], (40.0_f32 * (4.0 * 1233.0 / 2048.0 + 0.4)).round() as u32);
    for bytes in [&b"no font"[..], &[], &dejavu::sans_mono::regular()[..400]] {
        project.write("own.ttf", bytes);
        let message = project.fails(1, "scene.toml --check");
        assert!(message.contains("scene.toml:2:") && message.contains("own.ttf: not a TTF or OTF font"), "{message}");
    }
}
