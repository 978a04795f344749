//! Tests particles against the closed form of their motion.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use crate::measure::*;

#[test]
fn a_particle_is_at_its_start_plus_vt_plus_half_gt_squared_for_its_life() {
    let keys = "burst = 1, life = 0.36, speed = 20, spread = 0, gravity = [0, -100, 0], size = 1, material = 'red'";
    let emitter =
        format!("{{ position = [-4, 1, 0], rotation = [0, 0, -45], velocity = [0, -9, 0], particles = {{ {keys} }} }}");
    let frames = darkroom("", &[FRONT.into(), emitter]).record_as_screenshots_show("scene.toml");
    for (frame, picture) in (0_u8..).zip(&frames[..15]) {
        let time = f32::from(frame) / 40.0;
        let expected = Vec2::new(-4.0, 1.0) + 20.0 * 0.5_f32.sqrt() * time + Vec2::Y * (-50.0 * time * time);
        assert_position(picture, RED, expected);
    }
    assert_eq!(position_of(&frames[15], RED), None);
}

#[test]
fn a_particle_born_between_ticks_starts_from_where_its_emitter_was_drawn() {
    let nodes = [
        FRONT,
        "{ name = 'hub', spin = { axis = [0, 0, 1], degrees_per_second = 300 } }",
        "{ parent = 'hub', position = [5, 0, 0], particles = { rate = 7, life = 9, speed = 0, size = 0.6, material = 'red' } }",
    ];
    let picture = darkroom("", &nodes).screenshot("scene.toml --tick-rate 2 --at 1.1");
    for number in 0..=7_u8 {
        let position = 5.0 * Vec2::from_angle((300.0 * f32::from(number) / 7.0).to_radians());
        assert_light(&picture, position, [1.0, 0.0, 0.0], 0.0);
    }
    assert!((area_of(&picture, 0) - 8.0 * 0.36).abs() < 0.01);
}

#[test]
fn a_burst_leaves_at_its_tick_from_past_a_teleport_and_earlier_particles_keep_their_kind() {
    let nodes = [FRONT, "{ name = 'a', particles = { burst = 1, speed = 0, size = 1, material = 'red' } }"];
    let line = r#"{"set": {"a": {"particles": {"burst": 1, "material": "green"}}}, "teleport": {"a": {"position": [3, 0, 0]}}}"#;
    let project = darkroom("", &nodes).with_feed(&[line, r#"{"set": {"a": {"particles": {"material": "blue"}}}}"#]);
    let frames = project.record_as_screenshots_show("scene.toml --feed feed.jsonl");
    assert_eq!(position_of(&frames[3], GREEN), None);
    for frame in [4, 15] {
        assert_position(&frames[frame], RED, [0.0, 0.0]);
        assert_position(&frames[frame], GREEN, [3.0, 0.0]);
        assert_eq!(position_of(&frames[frame], BLUE), None);
    }
}

#[test]
fn size_colour_and_flipbook_run_over_a_life() {
    let materials =
        "materials.book = { texture = 'book.png', unlit = true, flipbook = { columns = 2, frame_ms = 150 } }";
    let nodes = [
        FRONT,
        "{ particles = { burst = 1, life = 0.4, speed = 0, size = [1, 3, 1], color = ['#ff0000', '#0000ff'], material = 'white' } }",
        "{ position = [5, 0, 0], particles = { rate = 1, speed = 0, size = 2, material = 'book' } }",
    ];
    let book = RgbaImage::from_fn(2, 1, |x, _| Rgba([255 * x as u8, 255, 0, 255]));
    let frames = darkroom(materials, &nodes).with_image("book.png", book).record("scene.toml --fps 10 --duration 0.3");
    assert_light(&frames[1], [0.0, 0.0], [0.75, 0.0, 0.25], 0.01);
    assert_light(&frames[1], [5.0, 0.0], [0.0, 1.0, 0.0], 0.01);
    assert_light(&frames[2], [5.0, 0.0], [1.0, 1.0, 0.0], 0.01);
    assert!((area_of(&frames[2], 2) - 9.0 * 0.5).abs() < 0.05);
}

#[test]
fn particles_fill_their_cone_evenly_and_sort_with_transparent_things_by_emitter() {
    let materials = "materials.veil = { color = '#0000ff', unlit = true, alpha = 'blend' }";
    let nodes = [
        FRONT,
        "{ particles = { burst = 4000, life = 2, speed = 4, spread = 90, size = 0.3, color = '#ff0000' } }",
        "{ mesh = 'quad', material = 'veil', scale = 2, position = [-2, 2, 1] }",
        "{ mesh = 'quad', material = 'veil', scale = 2, position = [2, 2, -1] }",
    ];
    let picture = darkroom(materials, &nodes).screenshot("scene.toml --at 1");
    let bounds = bounds_of(&picture, RED).unwrap();
    assert!(
        bounds.into_iter().zip([39, 19, 121, 61]).all(|(seen, expected)| seen.abs_diff(expected) <= 1),
        "{bounds:?}"
    );
    assert_light(&picture, [-2.0, 2.0], [0.0, 0.0, 1.0], 0.0);
    assert!((0..10_u8).map(|step| light_at(&picture, [1.5 + 0.1 * f32::from(step), 2.0]).x).sum::<f32>() > 5.0);
}

#[test]
fn a_particle_fades_over_half_its_size_as_it_nears_a_surface() {
    let materials = "materials.blended = { color = '#ff0000', unlit = true, alpha = 'blend' }
        materials.added = { color = '#ff0000', unlit = true, alpha = 'add' }
        materials.typed = { color = '#ff0000', unlit = true, alpha = 'blend', tonemapped = false }";
    let particle = |y: i32, material: &str| {
        format!(
            "{{ position = [0, {y}, 0], particles = {{ burst = 1, speed = 0, size = 4, material = '{material}' }} }}"
        )
    };
    // The wall passes through the particles at x = -1, and is a metre further behind them for each metre to the right.
    let wall = "{ mesh = 'quad', material = 'blue', scale = 12, position = [-1, 0, 0], rotation = [0, 45, 0] }";
    let nodes = [FRONT.into(), wall.into(), particle(4, "blended"), particle(0, "added"), particle(-4, "typed")];
    let project = darkroom(materials, &nodes);
    for flags in ["", "--set render.antialias=true", "--samples 4", "--quality low"] {
        let picture = project.screenshot(&format!("scene.toml {flags}"));
        for y in [4.0, 0.0, -4.0] {
            for (x, smoothstep) in [(-0.9, 0.01), (-0.5, 0.156), (0.0, 0.5), (0.5, 0.844), (1.5, 1.0)] {
                let red = light_at(&picture, [x, y]).x;
                assert!((red - smoothstep).abs() < 0.02, "{flags}: {red} at {x}, {y}");
            }
        }
    }
}

#[test]
fn a_particle_fades_as_it_nears_water() {
    let materials = "materials.veil = { color = '#ff0000', unlit = true, alpha = 'blend' }";
    let particle = |x: i32, y: f32| {
        format!("{{ position = [{x}, {y}, 0], particles = {{ burst = 1, speed = 0, size = 2, material = 'veil' }} }}")
    };
    let nodes = [ABOVE.into(), STILL_WATER.into(), particle(-4, 0.01), particle(0, 0.5), particle(4, 1.0)];
    let picture = darkroom(materials, &nodes).screenshot("scene.toml --set render.reflection_scale=0");
    for (x, red) in [(-4.0, 0.0), (0.0, 0.5), (4.0, 1.0)] {
        assert_light(&picture, [x, 0.0], [red, 0.0, 0.0], 0.01);
    }
}
