//! Tests tints, glows, flashes and outlines.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::animation::with_models;
use crate::measure::*;

fn quad(name: &str, x: f32, keys: &str) -> String {
    format!("{{ name = '{name}', mesh = 'quad', material = 'white', scale = 1.6, position = [{x}, 0, 0], {keys} }}")
}

#[test]
fn tints_and_glows_blend_in_linear_light_and_pass_to_descendants_with_none() {
    let nodes = [
        FRONT.into(),
        quad("own", -6.0, "tint = '#ff0000'"),
        "{ name = 'group', tint = '#ff0000' }".into(),
        quad("heir", -3.0, "parent = 'group'"),
        quad("rebel", 0.0, "parent = 'group', tint = '#00ff00'"),
        quad("stepped", 3.0, "tint = '#ff0000', motion = 'stepped'"),
        quad("glowing", 6.0, "").replace("white", "matte").replace(",  }", " }"),
    ];
    let line = r##"{"set": {"own": {"tint": "#0000ff"}, "group": {"tint": "#0000ff"}, "stepped": {"tint": "#0000ff"},
        "glowing": {"glow": "#00ff00"}}}"##;
    let project = darkroom("", &nodes).with_feed(&[line, r#"{"set": {"rebel": {"tint": null}}}"#]);
    let frames = project.record_as_screenshots_show("scene.toml --feed feed.jsonl");
    let halfway = [[0.5, 0.0, 0.5], [0.5, 0.0, 0.5], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.5, 0.0]];
    for (x, expected) in [-6.0, -3.0, 0.0, 3.0, 6.0].into_iter().zip(halfway) {
        assert_light(&frames[2], [x, 0.0], expected, 0.01);
    }
    assert_light(&frames[4], [3.0, 0.0], [0.0, 0.0, 1.0], 0.01);
    assert_light(&frames[6], [0.0, 0.0], [0.0, 0.5, 0.5], 0.01);
}

#[test]
fn a_flash_starts_at_its_tick_dies_evenly_and_starts_again() {
    let nodes = [FRONT, "{ name = 'hit' }", "{ parent = 'hit', mesh = 'cube', material = 'matte' }"];
    let lines = [r##"{"set": {"hit": {"flash": {"color": "#ff0000"}}}}"##, r#"{"set": {"hit": {"flash": {}}}}"#];
    let frames = darkroom("", &nodes).with_feed(&lines).record_as_screenshots_show("scene.toml --feed feed.jsonl");
    for (frame, expected) in [(3, 0.0), (4, 1.0), (6, 0.75), (7, 0.625), (8, 1.0), (12, 0.5), (15, 0.125)] {
        assert_light(&frames[frame], [0.0, 0.0], [expected, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_tints_alpha_is_the_share_of_pixels_covered_in_the_picture_and_in_a_shadow() {
    let nodes = [
        ABOVE,
        "{ look_at = [1, -1, 0], light.kind = 'directional' }",
        "{ mesh = 'plane', material = 'matte', scale = [8, 1, 12], position = [4, 0, 0], tint = '#00ff00' }",
        "{ mesh = 'cube', material = 'red', scale = [4, 0.1, 4], position = [-4, 8, 0], tint = [1, 1, 1, 0.25] }",
    ];
    let picture = darkroom("", &nodes).screenshot(&format!("scene.toml {FULL_SHADOWS}"));
    assert_eq!(picture.pixels().filter(|pixel| pixel.0 == [255, 0, 0, 255]).count(), 1600 / 4);
    let mean = |y: f32| (0..16).map(|step| light_at(&picture, [3.2 + 0.1 * step as f32, y]).y).sum::<f32>();
    let left = mean(0.0) / mean(4.0);
    assert!((left - 0.75).abs() < 0.05, "{left}");
}

/// Asserts that every pixel within four pixels of the shape has the outline's colour, and that none beyond five has
/// changed.
#[track_caller]
fn assert_outlined_by_four_pixels(picture: &RgbaImage) {
    let is_shape = |pixel: &Rgba<u8>| pixel.0[..3].iter().filter(|&&level| level > 250).count() == 1;
    let position = |x: u32, y: u32| Vec2::new(x as f32, y as f32);
    let shape: Vec<_> =
        picture.enumerate_pixels().filter(|(.., pixel)| is_shape(pixel)).map(|(x, y, _)| position(x, y)).collect();
    assert!(shape.len() > 50);
    for (x, y, pixel) in picture.enumerate_pixels().filter(|(.., pixel)| !is_shape(pixel)) {
        let gap = shape.iter().map(|inside| inside.distance_squared(position(x, y))).fold(f32::MAX, f32::min).sqrt();
        assert!(gap > 4.0 || pixel.0[..3] == YELLOW, "{pixel:?} at {x}, {y} is {gap} from the shape");
        assert!(gap < 5.0 || pixel.0[..3] == BLACK, "{pixel:?} at {x}, {y} is {gap} from the shape");
    }
}

#[test]
fn an_outline_is_its_width_all_round_a_skinned_mesh_and_a_cut_out() {
    const OUTLINE: &str = "outline = { color = '#ffff00', width = 24 }";
    let arm = format!("{{ model = 'arm.gltf', animation = 'bend', position = [-4, -4, 0], scale = 1.5, {OUTLINE} }}");
    let ring = format!("{{ mesh = 'quad', material = 'ring', position = [4, 0, 0], scale = 5, {OUTLINE} }}");
    let texture = RgbaImage::from_fn(64, 64, |x, y| {
        let is_inside = (14.0..28.0).contains(&(x as f32 - 31.5).hypot(y as f32 - 31.5));
        Rgba([255, 0, 0, if is_inside { 255 } else { 0 }])
    });
    let project = with_models(&[FRONT.into(), arm, ring]).with_image("ring.png", texture);
    let material = "--set materials.ring={texture='ring.png',alpha='mask',unlit=true}";
    let frames = project.record_as_screenshots_show(&format!("scene.toml --exposure 3 {material}"));
    assert_outlined_by_four_pixels(&frames[13]);
}

#[test]
fn an_outline_goes_round_what_can_be_seen_and_leaves_with_its_key() {
    let nodes = [
        FRONT,
        "{ name = 'a', mesh = 'quad', material = 'red', scale = 4, outline = { color = '#ffff00', width = 12 } }",
        "{ mesh = 'quad', material = 'blue', scale = 8, position = [5, 0, 1] }",
    ];
    let frames = darkroom("", &nodes).with_feed(&[r#"{"set": {"a": {"outline": null}}}"#, "{}"]).record(EACH_TICK);
    assert_eq!([0, 1].map(|frame| bounds_of(&frames[frame], YELLOW)), [Some([58, 38, 92, 82]), None]);
}

#[test]
fn an_outline_with_through_goes_round_the_whole_node_behind_a_wall() {
    let nodes = [
        FRONT,
        "{ name = 'a', outline = { color = '#ffff00', width = 12, through = true } }",
        "{ parent = 'a', mesh = 'quad', material = 'red', scale = 4 }",
        "{ mesh = 'quad', material = 'blue', scale = [12, 8, 1], position = [1, 0, 1] }",
        // These outlines have no `through`. The first is behind the wall, and the second in front of everything.
        "{ mesh = 'quad', material = 'red', position = [5, 0, 0], outline = { color = '#ff0000', width = 12 } }",
        "{ mesh = 'quad', material = 'blue', position = [0, 0, 2], outline = { color = '#00ff00', width = 12 } }",
    ];
    let lines =
        [r#"{"set": {"a": {"outline": {"width": 18}}}}"#, r#"{"set": {"a": {"outline": {"through": false}}}}"#, "{}"];
    let project = darkroom("", &nodes).with_feed(&lines);
    for flags in ["", "--set render.occlusion_culling=true --overwrite"] {
        let frames = project.record(&format!("{EACH_TICK} {flags}"));
        let expected = [Some([58, 38, 102, 82]), Some([57, 37, 103, 83]), None];
        assert_eq!([0, 1, 2].map(|frame| bounds_of(&frames[frame], YELLOW)), expected);
        assert_eq!(bounds_of(&frames[0], GREEN), Some([73, 53, 87, 67]));
        assert_eq!(bounds_of(&frames[0], RED), None);
    }
}

#[test]
fn an_untonemapped_colour_is_as_typed_under_any_exposure_curve_and_fog() {
    let materials = "materials.typed = { color = '#e08020', unlit = true, tonemapped = false }
        materials.sheer = { color = '#0000ff80', unlit = true, tonemapped = false, alpha = 'blend' }";
    let nodes = [
        FRONT.into(),
        quad("a", -3.0, "visible = true").replace("white", "typed"),
        quad("b", 3.0, "visible = true").replace("white", "sheer"),
    ];
    let flags = "scene.toml --exposure -3 --tonemap aces --set environment.fog={color='#000000',density=1}";
    let picture = darkroom(materials, &nodes).screenshot(flags);
    assert_eq!(picture.get_pixel(50, 60).0, [0xe0, 0x80, 0x20, 255]);
    assert_light(&picture, [3.0, 0.0], [0.0, 0.0, 128.0 / 255.0], 0.01);
}
