//! Tests each render pass with a tiny scene whose right picture follows from geometry.

use glam::{Vec2, Vec3};
use image::imageops::crop_imm;
use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::measure::*;
use crate::support::Project;

const GROUND: &str = "{ mesh = 'plane', material = 'matte', scale = 30 }";
/// A sun that throws a shadow as far along +X as the caster is high.
const SLANTING_SUN: &str = "{ look_at = [1, -1, 0], light.kind = 'directional' }";

fn count(picture: &RgbaImage, is_counted: impl Fn([u8; 4]) -> bool) -> usize {
    picture.pixels().filter(|pixel| is_counted(pixel.0)).count()
}

#[test]
fn culling_loses_nothing_as_a_large_batch_turns_over() {
    // The squares are two pixels wide and four apart. The picture holds the middle 40 by 30 of them.
    let cells = || (-24..24).flat_map(|x| (-18..18).map(move |y| (x, y)));
    let cell_position = |(x, y): (i32, i32)| 0.4 * Vec2::new(x as f32, y as f32) + 0.2;
    let is_filled = |(x, y): (i32, i32), tick: i32| match tick {
        0 => false,
        1 => (x + y) % 8 != 0,
        2 => (x + 2 * y) % 3 != 0,
        3 => true,
        4 => (x, y) == (19, 14),
        _ => (x * y) % 2 == 0,
    };
    let lines = (1..=6).map(|tick| {
        let changed = |to| cells().filter(move |&cell| [is_filled(cell, tick), !is_filled(cell, tick - 1)] == [to; 2]);
        let spawn = changed(true).map(|cell| {
            let position = cell_position(cell).extend(0.0);
            json!({"name": format!("{cell:?}"), "mesh": "quad", "material": "red", "scale": 0.2, "position": position})
        });
        let despawn = changed(false).map(|cell| format!("{cell:?}"));
        json!({"spawn": spawn.collect::<Vec<_>>(), "despawn": despawn.collect::<Vec<_>>()}).to_string()
    });
    let frames = darkroom("", &[FRONT]).with_feed(&lines.collect::<Vec<_>>()).record(EACH_TICK);
    assert_eq!(frames.len(), 6);
    for (frame, tick) in frames.iter().zip(0..) {
        for cell in cells().filter(|&cell| cell_position(cell).abs().cmplt(Vec2::new(8.0, 6.0)).all()) {
            assert_eq!(
                light_at(frame, cell_position(cell)).x,
                f32::from(is_filled(cell, tick)),
                "{cell:?} at tick {tick}"
            );
        }
    }
}

#[test]
fn culling_keeps_what_reaches_into_view_or_only_passes_through_it() {
    let nodes = [
        FRONT,
        "{ name = 'stretcher', position = [27, 4, 0], scale = [40, 1, 1] }",
        "{ parent = 'stretcher', mesh = 'quad', material = 'red', rotation = [0, 0, 90] }",
        "{ mesh = 'quad', material = 'green', position = [-50, 0, 0], velocity = [1000, 0, 0] }",
    ];
    let picture = darkroom("", &nodes).screenshot("scene.toml --at 0.05");
    assert_position(&picture, RED, [7.5, 4.0]);
    assert_position(&picture, GREEN, [0.0, 0.0]);
}

#[test]
fn depth_tells_a_toy_apart_and_a_landscape_in_one_picture() {
    let pair = |x: f32, distance: f32, gap: f32| {
        [("red", distance), ("green", distance + gap)].map(|(material, z)| {
            let position = [x * z, 0.0, -z];
            let scale = z / 5.0;
            format!("{{ mesh = 'quad', material = '{material}', position = {position:?}, scale = {scale} }}")
        })
    };
    let nodes = [&["{ camera = {} }".to_owned()][..], &pair(-0.2, 0.04, 1e-5), &pair(0.2, 1e4, 0.1)].concat();
    let swap = r##"{"materials": {"red": {"color": "#00ff00"}, "green": {"color": "#ff0000"}}}"##;
    let frames = darkroom("", &nodes).with_feed(&[swap, "{}"]).record(EACH_TICK);
    for (frame, [near, far]) in frames.iter().zip([[RED, GREEN], [GREEN, RED]]) {
        assert_position(frame, near, [0.0, 0.0]);
        assert_eq!(position_of(frame, far), None);
    }
}

#[test]
fn a_shadow_falls_where_the_sun_throws_it_even_from_out_of_view() {
    let caster = "{ name = 'caster', mesh = 'plane', material = 'red', position = [-2, 3, 1], scale = 2 }";
    let lines = [
        r#"{"set": {"caster": {"position": [-40, 44, -2]}}}"#,
        r#"{"set": {"caster": {"cast_shadows": false}}}"#,
        r#"{"set": {"caster": {"cast_shadows": true, "visible": false}}}"#,
        r#"{"set": {"caster": {"visible": true}}, "materials": {"matte": {"alpha": "blend"}}}"#,
        "{}",
    ];
    let project = darkroom("", &[ABOVE, GROUND, SLANTING_SUN, caster]).with_feed(&lines);
    let frames = project.record(&format!("{EACH_TICK} {FULL_SHADOWS}"));
    assert_position(&frames[0], BLACK, [1.0, -1.0]);
    // Half of the ground's light is level 160, and the caster covers 400 pixels.
    let area = count(&frames[0], |[red, ..]| red < 160);
    assert!(area.abs_diff(400) <= 40, "{area}");
    assert_position(&frames[1], BLACK, [4.0, 2.0]);
    assert_eq!([2, 3].map(|tick| count(&frames[tick], |[red, ..]| red < 200)), [0, 0]);
    assert_position(&frames[4], BLACK, [4.0, 2.0]);
}

#[test]
fn a_small_receiver_gets_its_shadow_from_a_caster_out_of_view() {
    let caster = "{ mesh = 'plane', material = 'red', position = [-40, 44, -2], scale = 2 }";
    let area = |receiver: &str| {
        let picture = darkroom("", &[ABOVE, SLANTING_SUN, caster, receiver])
            .screenshot(&format!("scene.toml {FULL_SHADOWS} --background #ffffff"));
        count(&picture, |[red, green, _, _]| red.max(green) < 100)
    };
    // The shadow lies from 3 to 5 along X and from −3 to −1 along Z, and covers a corner of each.
    let tile = area("{ mesh = 'plane', material = 'matte', position = [5, 0, -1], scale = 2 }");
    let pool =
        area("{ position = [5, 0, -1], water = { size = [2, 2], color = '#ffffff', clarity = 1, wave_height = 0 } }");
    assert!(tile.abs_diff(100) <= 20 && pool.abs_diff(100) <= 20, "{tile} and {pool}");
}

#[test]
fn the_shadow_view_shows_depth_as_greys_in_either_kind_of_atlas() {
    let lamp = "{ light = { kind = 'spot', shadows = true, range = 0.1 } }";
    for nodes in [&[ABOVE, GROUND, SLANTING_SUN][..], &[ABOVE, GROUND, SLANTING_SUN, lamp]] {
        let picture = darkroom("", nodes).screenshot("scene.toml --show shadow");
        assert!(count(&picture, |[red, ..]| (32..224).contains(&red)) > 100, "with {} nodes", nodes.len());
    }
}

#[test]
fn the_gbuffer_holds_colour_and_normal() {
    let nodes = [FRONT, "{ mesh = 'sphere', material = 'clay', scale = [8, 4, 4] }"];
    let project = darkroom("materials.clay.color = '#c06030'", &nodes);
    let albedo = project.screenshot("scene.toml --show albedo");
    assert_light(&albedo, [0.0, 0.0], [0xc0, 0x60, 0x30].map(linear), 0.01);
    // The normal is the gradient of x²/16 + y²/4 + z²/4 at (2, 1, √2).
    let expected = Vec3::new(2.0 / 16.0, 1.0 / 4.0, 2_f32.sqrt() / 4.0).normalize();
    let [x, y, z, _] = project.screenshot("scene.toml --show normal").get_pixel(100, 50).0;
    let normal = Vec3::from([x, y, z].map(f32::from)) / 127.5 - 1.0;
    assert!(normal.distance(expected) < 0.05, "{normal} is not {expected}");
}

#[test]
fn deferred_and_forward_shade_a_surface_alike() {
    let nodes = [
        "{ camera = {}, position = [0, 0, 8] }",
        "{ look_at = [1, -1, -1], light = { kind = 'directional', intensity = 3 } }",
        "{ position = [3, 2, 3], light = { color = '#ff8040' } }",
        "{ position = [-3, -2, 4], look_at = [0, 0, 0], light = { kind = 'spot', cone = 20, color = '#4080ff' } }",
        "{ mesh = 'sphere', material = 'paint', scale = 5, cast_shadows = false }",
    ];
    let paint = "materials.paint = { color = '#d0b090', metallic = 0.4, roughness = 0.5, emissive = '#200010' }";
    let project = darkroom(paint, &nodes).with_feed(&[r#"{"materials": {"paint": {"alpha": "blend"}}}"#, "{}"]);
    let frames = project.record(&format!("{EACH_TICK} --set environment.ambient=1"));
    assert!(light_at(&frames[0], [0.0, 0.0]).min_element() > 0.1);
    assert_eq!(differing(&frames[0], &frames[1], 3), 0);
}

#[test]
fn transparent_quads_combine_back_to_front_in_linear_light() {
    let materials = "materials.rose = { color = '#ff000080', unlit = true, alpha = 'blend' }
        materials.lime = { color = '#00ff0080', unlit = true, alpha = 'blend' }
        materials.glow = { color = '#ffff0080', unlit = true, alpha = 'add' }";
    let nodes = [
        FRONT,
        "{ mesh = 'quad', material = 'rose', scale = 4, position = [-1, 0, 2], velocity = [0, 0, -25] }",
        "{ mesh = 'quad', material = 'lime', scale = 4, position = [1, 0, 0] }",
        "{ mesh = 'quad', material = 'glow', position = [6, 0, 0] }",
        "{ mesh = 'quad', material = 'blue', scale = 20, position = [0, 0, -5] }",
        "{ mesh = 'quad', material = 'yellow', position = [2, 1, 1] }",
    ];
    // The two transparent quads swap their order between ticks, at 80 ms.
    let frames = darkroom(materials, &nodes).record("scene.toml --at 0.07 --fps 50 --duration 0.04");
    assert_light(&frames[0], [0.0, 0.0], [0.5, 0.25, 0.25], 0.01);
    assert_light(&frames[1], [0.0, 0.0], [0.25, 0.5, 0.25], 0.01);
    assert_light(&frames[0], [-2.0, 0.0], [0.5, 0.0, 0.5], 0.01);
    assert_light(&frames[0], [6.0, 0.0], [0.5, 0.5, 1.0], 0.01);
    assert_light(&frames[0], [2.0, 1.0], [1.0, 1.0, 0.0], 0.01);
}

#[test]
fn faces_wind_rightly_in_every_pass_as_a_scale_flips_and_goes_to_zero() {
    let materials = "materials.lit = { color = '#ff0000', roughness = 1 }
        materials.veil = { color = '#0000ffe0', unlit = true, alpha = 'blend' }";
    // There is a deferred, a forward and a transparent quad, which a flip about X leaves as they were. The yellow quad
    // is seen from behind.
    let nodes = [
        "{ camera = {}, position = [0, 1, 14] }",
        "{ look_at = [0, 0, -1], light.kind = 'directional' }",
        STILL_WATER,
        "{ name = 'flipper' }",
        "{ parent = 'flipper', mesh = 'quad', material = 'lit', position = [0, 0.75, 0], scale = [4, 0.8, 1] }",
        "{ parent = 'flipper', mesh = 'quad', material = 'green', position = [0, 1.75, 0], scale = [4, 0.8, 1] }",
        "{ parent = 'flipper', mesh = 'quad', material = 'veil', position = [0, 2.75, 0], scale = [4, 0.8, 1] }",
        "{ parent = 'flipper', mesh = 'quad', material = 'yellow', position = [0, 5, 0], rotation = [0, 180, 0] }",
        "{ mesh = 'quad', material = 'matte', position = [0, 5.5, -2], scale = [6, 3, 1] }",
    ];
    let lines = [r#"{"set": {"flipper": {"scale": [-1, 1, 1]}}}"#, r#"{"set": {"flipper": {"scale": 0}}}"#];
    let project = darkroom(materials, &nodes).with_feed(&lines);
    let output = project.run("scene.toml --feed feed.jsonl --fps 40 --duration 0.225 --record frames");
    assert!(output.stderr.len() < 300, "{}", crate::support::stderr(&output));
    let frame = |index: usize| project.picture(&format!("frames/{index:05}.png"));
    let seen = |picture: &RgbaImage, y, z| light_at(picture, in_perspective([0.0, 1.0, 14.0], [0.0, y, z]));

    for flipped in [frame(2), frame(4)] {
        for (channel, y) in [0.75, 1.75, 2.75].into_iter().enumerate() {
            assert!(seen(&flipped, y, 0.0)[channel] > 0.8, "the quad at {y} m");
            assert!(seen(&flipped, -y, 0.0)[channel] > 0.1, "the mirror image of the quad at {y} m");
        }
        assert_eq!(seen(&flipped, 5.0, -2.0), Vec3::ZERO, "the shadow of the quad that faces away");
        assert_eq!(position_of(&flipped, YELLOW), None);
    }
    assert_eq!([differing(&frame(0), &frame(4), 2), differing(&frame(0), &frame(2), 2)], [0, 0]);
    assert!(seen(&frame(8), 5.0, -2.0).min_element() > 0.8 && seen(&frame(8), 1.75, 0.0) == Vec3::ZERO);
}

#[test]
fn tone_curves_and_exposure_follow_their_formulas() {
    // These are Khronos PBR Neutral and Hill's fit of ACES, as they act on a grey above 0.12.
    let neutral = |light: f32| if light < 0.8 { light - 0.04 } else { 1.0 - 0.24 * 0.24 / (light - 0.56) };
    let aces = |light: f32| {
        let v = light / 0.6;
        (v * (v + 0.024_578_6) - 0.000_090_537) / (v * (0.983_729 * v + 0.432_951) + 0.238_081)
    };
    let materials = "materials.dim = { color = '#000000', emissive = '#ffffff', emissive_strength = 0.5 }
        materials.bright = { color = '#000000', emissive = '#ffffff', emissive_strength = 1.5 }";
    let nodes =
        [FRONT, "{ mesh = 'quad', material = 'dim' }", "{ mesh = 'quad', material = 'bright', position = [2, 0, 0] }"];
    let project = darkroom(materials, &nodes);
    let curves: [(_, &dyn Fn(f32) -> f32); 4] =
        [("soft", &neutral), ("neutral", &neutral), ("aces", &aces), ("none --exposure -1", &|light| light / 2.0)];
    for (flags, curve) in curves {
        let picture = project.screenshot(&format!("scene.toml --tonemap {flags}"));
        assert_light(&picture, [0.0, 0.0], [curve(0.5); 3], 0.01);
        assert_light(&picture, [2.0, 0.0], [curve(1.5); 3], 0.01);
    }
}

#[test]
fn the_default_curve_keeps_dark_colours_and_neutral_keeps_its_own_toe() {
    let scene = format!(
        "materials.dusk = {{ color = '#ffbc89', unlit = true }}
        node = [{FRONT}, {{ mesh = 'quad', material = 'dusk', scale = 4 }}]"
    );
    let project = Project::with_scene(&scene);
    let light = Vec3::from([0xff, 0xbc, 0x89].map(linear)) / 32.0;
    assert_light(&project.screenshot("scene.toml --exposure -5"), [0.0, 0.0], 0.6 * light, 0.0015);
    let neutral = light - (light.z - 6.25 * light.z * light.z);
    assert_light(&project.screenshot("scene.toml --exposure -5 --tonemap neutral"), [0.0, 0.0], neutral, 0.0005);
}

#[test]
fn a_coloured_lamp_only_brightens_a_dim_floor() {
    let picture = |color: &str| {
        let lamp = format!("{{ light = {{ color = '{color}', intensity = 6, range = 8 }}, position = [0, 3, 0] }}");
        let scene = format!("node = [{ABOVE}, {{ mesh = 'plane', scale = 20 }}, {lamp}]");
        Project::with_scene(&scene).screenshot("scene.toml")
    };
    let unlit = picture("#000000");
    for color in ["#ff9040", "#ff0000", "#00ff00", "#2040ff"] {
        let lit = picture(color);
        assert!(mean_difference(&lit, &unlit) > 3.0, "{color}");
        assert_eq!(lit.iter().zip(unlit.iter()).filter(|(lit, unlit)| lit < unlit).count(), 0, "{color}");
    }
}

#[test]
fn a_background_comes_out_as_typed() {
    let project = darkroom("", &[FRONT, "{ mesh = 'quad', material = 'red', position = [7, 5, 0] }"]);
    let effects = "--quality high --set environment.fog.density=0.1";
    for (color, flags) in [
        ([0x33, 0x66, 0x99, 0xff], format!("--tonemap aces --exposure 2 {effects}")),
        ([0xff, 0xfe, 0x01, 0xff], "--tonemap neutral --exposure -3".to_owned()),
        ([0xff, 0x00, 0xff, 0x80], String::new()),
    ] {
        let picture =
            project.screenshot(&format!("scene.toml --background #{:08x} {flags}", u32::from_be_bytes(color)));
        let far_corner = crop_imm(&picture, 0, 80, 40, 40).to_image();
        assert_eq!(differing(&far_corner, &RgbaImage::from_pixel(40, 40, Rgba(color)), 0), 0, "{flags}");
    }
}

#[test]
fn smoothed_edges_keep_their_colour_over_a_transparent_background() {
    let nodes = [FRONT, "{ mesh = 'quad', material = 'yellow', rotation = [0, 0, 20], scale = 6 }"];
    let project = darkroom("", &nodes);
    for smoothing in ["antialias=true", "supersample=2"] {
        let picture = project.screenshot(&format!("scene.toml --background transparent --set render.{smoothing}"));
        let edges: Vec<_> = picture.pixels().filter(|pixel| (32..224).contains(&pixel[3])).collect();
        assert!(edges.len() > 100, "{smoothing}");
        assert_eq!(edges.iter().find(|Rgba([red, green, blue, _])| *red.min(green) < 245 || *blue > 10), None);
        let area = picture.pixels().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>();
        assert!((area / 3600.0 - 1.0).abs() < 0.01, "{smoothing}: {area}");
    }
}
