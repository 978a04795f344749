//! Tests lights, shadows and fog, measured in the documented units.

use std::f32::consts::PI;

use glam::Vec2;
use image::imageops::crop_imm;
use image::{Rgb, Rgb32FImage, Rgba, RgbaImage};
use serde_json::json;

use crate::measure::*;

const GROUND: &str = "{ mesh = 'plane', material = 'matte', scale = 40 }";

/// Asserts the illuminance on a matte white surface. It is within a few percent of Lambertian, so it shows lux over π.
#[track_caller]
fn assert_lux(picture: &RgbaImage, position: impl Into<Vec2>, lux: f32) {
    assert_light(picture, position, [lux / PI; 3], 0.04 * lux / PI);
}

#[test]
fn white_spheres_vanish_in_a_furnace() {
    let kinds = [0.0, 1.0].into_iter().flat_map(|metallic| [0.0, 0.3, 0.6, 1.0].map(|rough| (metallic, rough)));
    let mut materials = String::new();
    let mut nodes = vec![FRONT.to_owned()];
    for ((metallic, roughness), index) in kinds.zip(0..) {
        let position = [index % 4 * 4 - 6, index / 4 * 6 - 3, 0];
        materials += &format!("materials.m{index} = {{ metallic = {metallic}, roughness = {roughness} }}\n");
        nodes.push(format!("{{ mesh = 'sphere', material = 'm{index}', position = {position:?}, scale = 3.6 }}"));
    }
    let project = darkroom(&materials, &nodes).with_image("even.hdr", Rgb32FImage::from_pixel(16, 8, Rgb([0.75; 3])));
    let flags = "--environment even.hdr --set environment.ambient=1 --background transparent";
    let picture = project.screenshot(&format!("scene.toml {flags}"));
    let drawn: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] == 255).collect();
    assert!((drawn.len() as f32 / (8.0 * PI * 18.0 * 18.0) - 1.0).abs() < 0.02);
    for (x, y, pixel) in drawn {
        assert!(pixel.0[..3].iter().all(|&level| (linear(level) / 0.75 - 1.0).abs() < 0.03), "{pixel:?} at {x}, {y}");
    }
}

#[test]
fn sunlight_follows_lamberts_cosine() {
    let sun = "{ name = 'sun', rotation = [-90, 0, 0], light = { kind = 'directional', intensity = 2.5 } }";
    let lines = [30, 60, 75, 100, 0].map(|angle| json!({"set": {"sun": {"rotation": [angle - 90, 0, 0]}}}).to_string());
    let frames = darkroom("", &[ABOVE, GROUND, sun]).with_feed(&lines).record(EACH_TICK);
    assert_eq!(frames.len(), 5);
    for (frame, degrees) in frames.iter().zip([0.0_f32, 30.0, 60.0, 75.0, 100.0]) {
        for position in [[0.0, 0.0], [-6.3, 4.1], [5.2, -3.7]] {
            assert_lux(frame, position, 2.5 * degrees.to_radians().cos().max(0.0));
        }
    }
}

#[test]
fn lamplight_follows_the_inverse_square_within_its_cone_and_range() {
    let lamp = "{ name = 'lamp', position = [0, 2, 0], rotation = [-90, 0, 0], light.intensity = 10 }";
    let lines = [
        r#"{"set": {"lamp": {"position": [0, 4, 0]}}}"#,
        r#"{"set": {"lamp": {"light": {"kind": "spot", "cone": 45}}}}"#,
        r#"{"set": {"lamp": {"light": {"kind": "point", "range": 5}}}}"#,
        "{}",
    ];
    let frames = darkroom("", &[ABOVE, GROUND, lamp]).with_feed(&lines).record(EACH_TICK);
    let lux = |height: f32, aside: f32| 10.0 * height / height.hypot(aside).powi(3);
    for (frame, height) in frames.iter().zip([2.0, 4.0, 4.0]) {
        assert_lux(frame, [0.0, 0.0], lux(height, 0.0));
        assert_lux(frame, [2.0, 0.0], lux(height, 2.0));
    }
    assert_lux(&frames[1], [4.2, 0.0], lux(4.0, 4.2));
    assert_lux(&frames[2], [4.2, 0.0], 0.0);
    assert_lux(&frames[3], [3.2, 0.0], 0.0);
    assert!(light_at(&frames[3], [2.5, 0.0]).x > 0.01);
}

#[test]
fn each_of_a_thousand_lamps_lights_its_own_patch_in_deferred_and_forward() {
    let positions = || (0..1000).map(|index| 0.4 * Vec2::new((index % 40 - 20) as f32, (index / 40 - 12) as f32) + 0.2);
    let lamps = positions().map(|Vec2 { x, y }| {
        format!("{{ position = [{x}, 0.2, {}], light = {{ intensity = 0.08, range = 0.3 }} }}", -y)
    });
    let nodes: Vec<_> = [ABOVE, GROUND].map(String::from).into_iter().chain(lamps).collect();
    let project = darkroom("", &nodes).with_feed(&[r#"{"materials": {"matte": {"alpha": "blend"}}}"#, "{}"]);
    // The nearest pixels are 5 cm off along each side, and range fades light as glTF recommends.
    let squared: f32 = 0.2 * 0.2 + 2.0 * 0.05 * 0.05;
    let lux = 0.08 * 0.2 / squared.powf(1.5) * (1.0 - (squared / 0.09).powi(2));
    for frame in project.record(EACH_TICK) {
        positions().for_each(|position| assert_lux(&frame, position, lux));
    }
}

#[test]
fn shadow_edges_stay_put_as_the_camera_slides() {
    // The camera moves three pixels a frame, over shadows whose texels are larger than a pixel.
    let nodes = [
        "{ camera.ortho_height = 12, position = [0, 10, 0], rotation = [-90, 0, 0], velocity = [3, 0, 0] }",
        "{ look_at = [1, -1.3, 0.4], light.kind = 'directional' }",
        "{ mesh = 'plane', material = 'red', position = [-2, 4, -1], rotation = [0, 25, 0], scale = 3 }",
        GROUND,
    ];
    let frames = darkroom("", &nodes).record("scene.toml --fps 10 --duration 0.6 --set render.shadow_size=128");
    let views: Vec<_> = frames.iter().zip(0..).map(|(frame, k)| crop_imm(frame, 20 - 3 * k, 0, 130, 120)).collect();
    assert!(position_of(&frames[0], BLACK).is_some());
    for view in &views[1..] {
        assert_eq!(differing(&views[0].to_image(), &view.to_image(), 4), 0);
    }
}

#[test]
fn a_sun_and_a_camera_may_both_look_straight_down() {
    let nodes = [
        "{ position = [0, 10, 0], look_at = [0, 0, 0], camera = {} }",
        "{ position = [0, 5, 0], look_at = [0, 0, 0], light = { kind = 'directional', intensity = 2 } }",
        "{ mesh = 'plane', material = 'red', position = [1.5, 5, 0], scale = 0.8 }",
        GROUND,
    ];
    let project = darkroom("", &nodes).with_feed(&[r#"{"environment": {"ambient": 1}}"#, "{}"]);
    let frames = project.record(&format!("{EACH_TICK} --set render.ambient_occlusion=true"));
    let shadow = in_perspective([0.0, 0.0, 10.0], [1.5, 0.0, 0.0]);
    assert_position(&frames[0], BLACK, shadow);
    assert_position(&frames[0], RED, 2.0 * shadow);
    assert_lux(&frames[0], [0.0, 0.0], 2.0);
    let skylight = light_at(&frames[1], shadow);
    assert!(skylight.min_element() > 0.005 && skylight.max_element() < 0.5, "{skylight}");
    assert_light(&frames[1], [0.0, 0.0], skylight + 2.0 / PI, 0.04);
}

#[test]
fn a_shadow_darkens_only_its_own_light() {
    let nodes = [
        ABOVE,
        GROUND,
        "{ position = [-3, 4, 0], look_at = [1, 0, 0], light = { kind = 'spot', cone = 70, color = '#ff0000', \
           intensity = 30, shadows = true } }",
        "{ position = [3, 4, 0], light = { color = '#00ff00', intensity = 30, shadows = true } }",
        "{ look_at = [0, -1, -1.5], light = { kind = 'directional', color = '#0000ff' } }",
        "{ name = 'caster', mesh = 'plane', material = 'yellow', position = [0, 2, 0] }",
    ];
    let project = darkroom("", &nodes).with_feed(&[r#"{"despawn": ["caster"]}"#, "{}"]);
    let frames = project.record(&format!("{EACH_TICK} {FULL_SHADOWS}"));
    for (channel, position) in [[3.0, 0.0], [-3.0, 0.0], [0.0, 3.0]].into_iter().enumerate() {
        let mut expected = light_at(&frames[1], position);
        assert!(expected.min_element() > 0.05, "{expected} at {position:?}");
        expected[channel] = 0.0;
        assert_light(&frames[0], position, expected, 0.005);
    }
}

#[test]
fn a_cut_out_casts_the_shadow_of_what_is_left() {
    let nodes = [
        ABOVE,
        GROUND,
        "{ look_at = [1, -1, 0], light.kind = 'directional' }",
        "{ mesh = 'plane', material = 'leaf', position = [-3, 5, 0], scale = 4 }",
    ];
    let leaf = "materials.leaf = { texture = 'leaf.png', filter = 'nearest', alpha = 'mask', unlit = true }";
    let right_half = RgbaImage::from_fn(16, 16, |x, _| Rgba([255, 0, 0, if x < 8 { 0 } else { 255 }]));
    let project = darkroom(leaf, &nodes).with_image("leaf.png", right_half);
    let picture = project.screenshot(&format!("scene.toml {FULL_SHADOWS}"));
    assert_position(&picture, RED, [-2.0, 0.0]);
    assert_position(&picture, BLACK, [3.0, 0.0]);
}

#[test]
fn fog_lets_the_same_share_through_in_every_pass() {
    let materials = "materials.lit = { color = '#000000', emissive = '#ff0000' }
        materials.veil = { color = '#ff0000', unlit = true, alpha = 'blend' }
        materials.glow = { color = '#ff0000', unlit = true, alpha = 'add' }";
    let nodes = [
        ABOVE,
        "{ mesh = 'plane', material = 'lit', position = [-6, 0, 0] }",
        "{ mesh = 'plane', material = 'red', position = [-4, 0, 0] }",
        "{ mesh = 'plane', material = 'veil', position = [-2, 0, 0] }",
        "{ mesh = 'plane', material = 'glow', position = [0, 0, 0] }",
        "{ mesh = 'plane', material = 'matte', position = [0, -0.01, 0] }",
        "{ position = [4, 0, 0], water = { size = [2, 2], wave_height = 0, foam = 0 } }",
        "{ mesh = 'plane', material = 'red', position = [4, -0.01, 0] }",
    ];
    let fog = "--set environment.fog.color=#0000ff --set environment.fog.density=0.07";
    let picture = darkroom(materials, &nodes).screenshot(&format!("scene.toml {fog}"));
    let through = (-0.07_f32 * 10.0).exp();
    for x in [-6.0, -4.0, -2.0, 0.0] {
        assert_light(&picture, [x, 0.0], [through, 0.0, 1.0 - through], 0.01);
    }
    // Water reflects 2% of what comes straight down on it.
    assert_light(&picture, [4.0, 0.0], [through, 0.0, 1.0 - through], 0.025);

    let nodes = [
        "{ camera = {}, position = [0, 1, 10] }",
        "{ mesh = 'quad', material = 'red', position = [0, 2, 0], scale = 2 }",
        STILL_WATER,
    ];
    let project = darkroom("", &nodes);
    let mirror = project.screenshot(&format!("scene.toml {fog} --show reflection"));
    let through = (-0.07 * 3_f32.hypot(10.0)).exp();
    assert_light(&mirror, in_perspective([0.0, 1.0, 10.0], [0.0, -2.0, 0.0]), [through, 0.0, 1.0 - through], 0.01);
    let horizon = project.screenshot(&format!("scene.toml {fog} --background sky"));
    assert_light(&horizon, [5.0, 0.1], [0.0, 0.0, 1.0], 0.01);
}
