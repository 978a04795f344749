//! Tests textures from near and far: cut-outs, transparent texels and compressed textures.

use image::{Rgba, RgbaImage};

use crate::measure::*;
use crate::support::repository;

pub fn card(material: &str, x: f32, scale: f32) -> String {
    format!("{{ mesh = 'quad', material = '{material}', position = [{x}, 0, 0], scale = {scale} }}")
}

#[test]
fn a_cut_out_keeps_its_cover_at_any_distance() {
    let materials = "materials.fence = { texture = 'fence.png', alpha = 'mask', unlit = true }";
    // A quarter of the texels pass the cutoff. In the second case the mean alpha passes it too, so plain mipmaps would
    // be solid.
    for [bar, gap] in [[255, 0], [255, 120]] {
        let fence = RgbaImage::from_fn(512, 512, |x, _| Rgba([255, 255, 255, if x % 16 < 4 { bar } else { gap }]));
        for scale in [1.6, 4.0, 11.0] {
            let project =
                darkroom(materials, &[FRONT, &card("fence", 0.0, scale)]).with_image("fence.png", fence.clone());
            let cover = area_of(&project.screenshot("scene.toml"), 0) / (scale * scale);
            assert!((cover - 0.25).abs() < 0.04, "{cover} of a card of {scale} m");
        }
    }
}

#[test]
fn a_clear_texel_adds_no_colour() {
    let disc = RgbaImage::from_fn(32, 32, |x, y| {
        Rgba([if (x as f32 - 15.5).hypot(y as f32 - 15.5) < 11.0 { 255 } else { 0 }; 4])
    });
    let materials = "materials.blend = { texture = 'disc.png', alpha = 'blend', unlit = true }
        materials.mask = { texture = 'disc.png', alpha = 'mask', unlit = true }";
    let hud = "{ hud = { image = 'disc.png', size = [300, 300] } }".to_owned();
    let nodes = [
        FRONT.to_owned(),
        card("blend", -4.0, 7.0),
        card("blend", 0.0, 0.6),
        card("mask", 1.0, 0.6),
        card("mask", 5.0, 7.0),
        hud,
    ];
    let picture =
        darkroom(materials, &nodes).with_image("disc.png", disc).screenshot("scene.toml --background #ffffff");
    assert!(picture.iter().all(|&level| level >= 252), "the darkest is {:?}", picture.iter().min());
}

#[test]
fn a_basis_texture_shows_alike_in_blocks_and_unpacked() {
    let project =
        darkroom("materials.basis = { texture = 'quarters.ktx2', unlit = true }", &[FRONT, &card("basis", 0.0, 8.0)]);
    project.write("quarters.ktx2", std::fs::read(repository("tests/files/quarters.ktx2")).unwrap());
    let picture = project.screenshot("scene.toml");
    for (position, expected) in [
        ([-2.0, 2.0], [1.0, 0.0, 0.0]),
        ([2.0, 2.0], [0.0, 1.0, 0.0]),
        ([-2.0, -2.0], [0.0, 0.0, 1.0]),
        ([2.0, -2.0], [1.0; 3]),
    ] {
        assert_light(&picture, position, expected, 0.06);
    }
}
