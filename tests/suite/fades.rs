//! Tests that a tint's alpha fades an opaque thing evenly, as one solid.

use image::{Rgba, RgbaImage};

use crate::animation::with_models;
use crate::measure::*;
use crate::support::Project;

/// The darkroom turns anti-aliasing off, which dithers fades.
const EVEN: &str = "scene.toml --set render.antialias=true";
const BLUE_WALL: &str = "{ mesh = 'quad', material = 'blue', scale = 20, position = [0, 0, -5] }";

/// Asserts the light of every pixel within 0.4 m of a position.
#[track_caller]
fn assert_even(picture: &RgbaImage, [x, y]: [f32; 2], expected: [f32; 3]) {
    let left = (76.0 + 10.0 * x) as u32;
    let top = (56.0 - 10.0 * y) as u32;
    for index in 0..64 {
        let pixel = picture.get_pixel(left + index % 8, top + index / 8);
        let is_right = (0..3).all(|channel| (linear(pixel[channel]) - expected[channel]).abs() < 0.012);
        assert!(is_right, "{pixel:?} near {x}, {y} is not {expected:?}");
    }
}

#[test]
fn a_fade_is_even_at_every_alpha_and_leaves_the_rest_of_its_batch_opaque() {
    let materials = "materials.typed = { color = '#ff0000', unlit = true, tonemapped = false }
        materials.lit = { color = '#00000040', emissive = '#ff0000' }";
    let cube = |name: &str, x: f32| {
        format!("{{ name = '{name}', mesh = 'cube', material = '{name}', scale = 2, position = [{x}, 0, 0] }}")
    };
    let bystander = "{ mesh = 'cube', material = 'lit', scale = 2, position = [0, 4, 0] }";
    let nodes = [FRONT, BLUE_WALL, &cube("red", -4.0), &cube("lit", 0.0), &cube("typed", 4.0), bystander];
    let fade = r#"{"tint": [1, 1, 1, 0], "over": 0.3}"#;
    let line = format!(r#"{{"set": {{"red": {fade}, "lit": {fade}, "typed": {fade}}}}}"#);
    let project = darkroom(materials, &nodes).with_feed(&[&line, "{}", "{}", "{}"]);
    let frames = project.record_as_screenshots_show(&format!("{EVEN} --feed feed.jsonl"));
    for (index, frame) in frames.iter().enumerate() {
        let alpha = (1.0 - index as f32 / 12.0).max(0.0);
        for x in [-4.0, 0.0, 4.0] {
            assert_even(frame, [x, 0.0], [alpha, 0.0, 1.0 - alpha]);
        }
        assert_even(frame, [0.0, 4.0], [1.0, 0.0, 0.0]);
    }
}

#[test]
fn what_shares_a_tint_shows_only_its_nearest_surface_and_other_fades_show_through_it() {
    let materials = "materials.shell = { color = '#ff0000', unlit = true, double_sided = true }";
    let nodes = [
        FRONT,
        "{ name = 'pair', tint = [1, 1, 1, 0.3], position = [-4, 0, 0] }",
        "{ parent = 'pair', mesh = 'cube', material = 'red', scale = 2, position = [0, 0, 1] }",
        "{ parent = 'pair', mesh = 'sphere', material = 'green', scale = 2, position = [0, 0, -1] }",
        "{ mesh = 'sphere', material = 'shell', scale = 3, tint = [1, 1, 1, 0.3] }",
        "{ mesh = 'cube', material = 'red', scale = 2, position = [4, 0, 1], tint = [1, 1, 1, 0.3] }",
        "{ mesh = 'cube', material = 'green', scale = 2, position = [4, 0, -2], tint = [1, 1, 1, 0.8] }",
    ];
    let picture = darkroom(materials, &nodes).screenshot(EVEN);
    assert_even(&picture, [-4.0, 0.0], [0.3, 0.0, 0.0]);
    assert_even(&picture, [0.0, 0.0], [0.3, 0.0, 0.0]);
    assert_even(&picture, [4.0, 0.0], [0.3, 0.7 * 0.8, 0.0]);
}

#[test]
fn a_skinned_model_and_a_cut_out_fade_to_a_share_of_their_opaque_pictures() {
    let [opaque, faded] = [1.0, 0.4].map(|alpha| {
        let tint = format!("tint = [1, 1, 1, {alpha}]");
        let arm = format!("{{ model = 'arm.gltf', animation = 'bend', position = [-4, -4, 0], scale = 1.5, {tint} }}");
        let half = format!("{{ mesh = 'cube', material = 'half', position = [4, 0, 0], scale = 4, {tint} }}");
        let texture = RgbaImage::from_fn(16, 16, |x, _| Rgba([255, 0, 0, if x < 8 { 200 } else { 0 }]));
        let material = "--set materials.half={texture='half.png',alpha='mask',unlit=true,double_sided=true}";
        let project = with_models(&[FRONT.into(), arm, half]).with_image("half.png", texture);
        project.screenshot(&format!("{EVEN} --at 0.55 {material}"))
    });
    for channel in 0..3 {
        let expected = 0.4 * area_of(&opaque, channel);
        assert!((area_of(&faded, channel) - expected).abs() <= 0.02 * expected, "channel {channel}");
    }
    assert_even(&faded, [3.0, 0.0], [0.4, 0.0, 0.0]);
    assert_even(&faded, [5.0, 0.0], [0.4, 0.0, 0.0]);
}

/// Returns a project with this many cubes in a line along the view, each with a fading tint of its own.
fn crowd(count: u32) -> Project {
    let script = format!(
        "function init(world) for index = 1, {count} do
          world:spawn{{ mesh = 'cube', material = 'red', scale = {{ 1, 1, 1e-3 }}, tint = {{ 1, 1, 1, 0.3 }},
            position = {{ if index <= 10 then 0 else 100, 0, -index / 100 }} }}
        end end"
    );
    let nodes = [FRONT, BLUE_WALL, "{ mesh = 'cube', material = 'red', position = [4, 0, 0] }"];
    darkroom("script = 'a.luau'", &nodes).with("a.luau", script)
}

#[test]
fn a_crowd_fades_as_one_solid_and_a_frame_uploads_nothing_for_its_members() {
    let picture = crowd(3000).screenshot(EVEN);
    assert_even(&picture, [0.0, 0.0], [0.3, 0.0, 0.7]);
    assert_even(&picture, [4.0, 0.0], [1.0, 0.0, 0.0]);

    let flags = format!("{EVEN} --size 16x12 --at 0.01 --fps 50 --duration 0.1");
    let [few, many] = [3000, 100_000].map(|count| crowd(count).stats(&flags));
    assert_eq!(few["draw_calls"], many["draw_calls"]);
    assert_eq!(few["upload_bytes"]["median"], many["upload_bytes"]["median"]);
}

#[test]
fn a_shadow_fades_evenly_with_its_caster() {
    for alpha in [0.1, 0.5, 0.83] {
        let caster = format!(
            "{{ mesh = 'cube', material = 'red', scale = [4, 0.1, 4], position = [-4, 8, 0], tint = [1, 1, 1, {alpha}] }}"
        );
        let floor = "{ mesh = 'plane', material = 'matte', scale = [8, 1, 12], position = [4, 0, 0] }";
        let nodes = [ABOVE, "{ look_at = [1, -1, 0], light.kind = 'directional' }", floor, &caster];
        let picture = darkroom("", &nodes).screenshot(&format!("{EVEN} {FULL_SHADOWS}"));
        let lit = linear(picture.get_pixel(120, 20)[1]);
        for index in 0..256 {
            let share = linear(picture.get_pixel(112 + index % 16, 52 + index / 16)[1]) / lit;
            assert!((share - (1.0 - alpha)).abs() < 0.06, "{share} of the light passes an alpha of {alpha}");
        }
    }
}
