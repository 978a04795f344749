//! Tests panoramas as backgrounds and as lights, against the sums of their texels.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use image::{Rgb, Rgb32FImage};

use crate::measure::*;

const LIT: &str = "scene.toml --environment sky.hdr --set environment.ambient=1";
const GROUND: &str = "{ mesh = 'plane', material = 'matte', scale = 40 }";

/// Returns the direction of a texel of a 256 by 128 panorama.
fn direction(x: u32, y: u32) -> Vec3 {
    let longitude = TAU * (x as f32 + 0.5) / 256.0 - PI;
    let down = PI * (y as f32 + 0.5) / 128.0;
    Vec3::new(longitude.cos() * down.sin(), down.cos(), longitude.sin() * down.sin())
}

/// Returns the light that a white matte surface with this normal shows under a panorama.
fn shown(sky: &Rgb32FImage, normal: Vec3) -> f32 {
    let lux = |(x, y, texel): (u32, u32, &Rgb<f32>)| {
        texel[0] * direction(x, y).dot(normal).max(0.0) * direction(x, y).with_y(0.0).length() * (PI / 128.0).powi(2)
    };
    sky.enumerate_pixels().map(lux).sum::<f32>() / PI
}

#[test]
fn a_sun_too_bright_for_half_floats_gives_all_its_light_once_and_casts_a_shadow() {
    let sky = Rgb32FImage::from_fn(256, 128, |x, y| Rgb([if (x, y) == (128, 32) { 1_048_576.0 } else { 32.0 }; 3]));
    let lit = shown(&sky, Vec3::Y) / 256.0;
    let sun = direction(128, 32);
    let roof = "{ mesh = 'cube', position = [3, 3, 0], scale = [2, 0.1, 2] }";
    let picture =
        darkroom("", &[ABOVE, GROUND, roof]).with_image("sky.hdr", sky).screenshot(&format!("{LIT} --exposure -8"));
    assert_light(&picture, [-5.0, 4.0], [lit; 3], 0.04 * lit);
    assert_light(&picture, [3.0 - 3.0 * sun.x / sun.y, 0.0], [32.0 / 256.0; 3], 0.005);
}

#[test]
fn many_small_lamps_light_a_ball_smoothly() {
    let sky = Rgb32FImage::from_fn(256, 128, |x, y| Rgb([if x % 37 == 5 && y % 29 == 20 { 256.0 } else { 0.0 }; 3]));
    let ball = "{ mesh = 'sphere', material = 'matte', scale = 10 }";
    let picture = darkroom("", &[FRONT, ball]).with_image("sky.hdr", sky.clone()).screenshot(LIT);
    let errors = (0..25).map(|index| {
        let position = Vec3::new((index % 5 - 2) as f32, (index / 5 - 2) as f32, 0.0) * 1.2;
        light_at(&picture, position.truncate()).x
            / shown(&sky, position.with_z((25.0 - position.length_squared()).sqrt()) / 5.0)
            - 1.0
    });
    let root_mean_square = (errors.map(|error| error * error).sum::<f32>() / 25.0).sqrt();
    assert!(root_mean_square < 0.05, "{root_mean_square}");
}

#[test]
fn a_panorama_is_seen_and_shines_from_the_stated_directions() {
    // The panorama is red where x > 0, green where y > 0 and blue where z > 0.
    let octants = Rgb32FImage::from_fn(64, 32, |u, v| Rgb([(16..48).contains(&u), v < 16, u >= 32].map(f32::from)));
    let nodes = [FRONT, "{ mesh = 'sphere', material = 'matte', scale = 5 }"];
    let project = darkroom("", &nodes).with_image("octants.hdr", octants);
    let picture =
        project.screenshot("scene.toml --environment octants.hdr --set environment.ambient=1 --background sky");
    assert_light(&picture, [6.0, 4.0], [1.0, 1.0, 0.0], 0.01);
    assert_light(&picture, [-6.0, 4.0], [0.0, 1.0, 0.0], 0.01);
    assert_light(&picture, [6.0, -4.0], [1.0, 0.0, 0.0], 0.01);
    // A bright half of the sky gives (1 + cos θ) / 2.
    for normal in [Vec3::Z, Vec3::new(0.6, 0.0, 0.8), Vec3::new(0.0, -0.6, 0.8)] {
        assert_light(&picture, 2.5 * normal.truncate(), (1.0 + normal) / 2.0, 0.04);
    }
}
