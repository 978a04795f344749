//! Tests the way that a material's normal map tilts a surface. As in glTF, red is to a picture's right and green to
//! its top.

use glam::{Quat, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use crate::measure::*;
use crate::tiling::{SQUARES, square};

/// A unit normal in tangent space, which leans to the right and further to the top.
pub const LEANING: Vec3 = Vec3::new(0.36, 0.48, 0.8);
/// That normal on level ground, with the picture's top at −Z.
pub const LEANING_ON_GROUND: Vec3 = Vec3::new(0.36, 0.8, -0.48);

pub fn encoded(normal: Vec3) -> Rgba<u8> {
    let [red, green, blue] = (127.5 * normal + 127.5).round().as_u8vec3().to_array();
    Rgba([red, green, blue, 255])
}

pub fn leaning() -> RgbaImage {
    RgbaImage::from_pixel(4, 4, encoded(LEANING))
}

/// Asserts the world normal at a position in a picture from `--show normal`.
#[track_caller]
pub fn assert_normal(picture: &RgbaImage, position: impl Into<Vec2>, expected: Vec3) {
    let pixel = (Vec2::new(80.0, 60.0) + position.into() * Vec2::new(10.0, -10.0)).as_uvec2();
    let [red, green, blue, _] = picture[(pixel.x, pixel.y)].0.map(f32::from);
    let seen = Vec3::new(red, green, blue) / 127.5 - 1.0;
    assert!(seen.abs_diff_eq(expected, 0.025), "the normal is {seen}, not {expected}");
}

fn normals(node: &str, material: &str) -> RgbaImage {
    square(node, material).with_image("leaning.png", leaning()).screenshot("scene.toml --show normal")
}

#[test]
fn a_normal_map_tilts_every_kind_of_mesh_and_turns_with_it() {
    for node in SQUARES {
        let picture = normals(&format!("{node}, rotation = [0, 30, 0]"), "normal_map = 'leaning.png'");
        assert_normal(&picture, [1.0, 2.0], Quat::from_rotation_y(30_f32.to_radians()) * LEANING_ON_GROUND);
    }
}

#[test]
fn a_mirrored_picture_has_mirrored_slopes() {
    let mirrored = LEANING_ON_GROUND * Vec3::new(-1.0, 1.0, 1.0);
    let reversed_uvs = SQUARES[2].replace("[0, 0, 0, 1, 1, 1, 1, 0]", "[1, 0, 1, 1, 0, 1, 0, 0]");
    for node in ["mesh = 'plane', scale = [-10, 1, 10]", "model = 'square.gltf', scale = [-1, 1, 1]", &reversed_uvs] {
        assert_normal(&normals(node, "normal_map = 'leaning.png'"), [1.0, 2.0], mirrored);
    }
    assert_normal(&normals(SQUARES[0], "normal_map = 'leaning.png', tiling = [-2, 2]"), [1.0, 2.0], mirrored);
}

#[test]
fn a_mesh_with_no_texture_coordinates_keeps_its_normals() {
    let triangle = "geometry.positions = [-5, 0, -5, 0, 0, 5, 5, 0, -5]";
    assert_normal(&normals(triangle, "normal_map = 'leaning.png'"), [0.0, 0.0], Vec3::Y);
}

#[test]
fn a_ball_has_its_pictures_top_towards_its_north_pole() {
    let project = darkroom(
        "materials.own.normal_map = 'leaning.png'",
        &[FRONT, "{ mesh = 'sphere', material = 'own', scale = 11, position = [0.05, -0.05, 0] }"],
    );
    assert_normal(
        &project.with_image("leaning.png", leaning()).screenshot("scene.toml --show normal"),
        [0.0; 2],
        LEANING,
    );
}

#[test]
fn a_sun_lights_the_tilted_surface_by_lamberts_law_in_both_passes() {
    let sun = "{ light = { kind = 'directional', intensity = 3.14159 }, rotation = [-45, 180, 0] }";
    let expected = LEANING_ON_GROUND.dot(Vec3::new(0.0, 1.0, -1.0).normalize());
    for alpha in ["opaque", "blend"] {
        let material = format!("materials.own = {{ normal_map = 'leaning.png', roughness = 1, alpha = '{alpha}' }}");
        let project = darkroom(&material, &[ABOVE, sun, "{ mesh = 'plane', material = 'own', scale = 10 }"]);
        let picture = project.with_image("leaning.png", leaning()).screenshot("scene.toml");
        assert_light(&picture, [0.0, 0.0], Vec3::splat(expected), 0.03);
    }
}

#[test]
fn a_normal_map_is_tiled_and_a_flipbooks_plays_its_cells() {
    let halves = RgbaImage::from_fn(16, 8, |x, _| encoded(if x < 8 { Vec3::Z } else { LEANING }));
    let show = |material| {
        square(SQUARES[0], material)
            .with_image("halves.png", halves.clone())
            .screenshot("scene.toml --show normal --at 0.15")
    };
    let tiled = show("normal_map = 'halves.png', tiling = [2, 1]");
    for (x, expected) in [(-3.75, Vec3::Y), (-1.25, LEANING_ON_GROUND), (1.25, Vec3::Y), (3.75, LEANING_ON_GROUND)] {
        assert_normal(&tiled, [x, 0.0], expected);
    }
    for material in [
        "normal_map = 'halves.png', flipbook.columns = 2",
        "normal_map = 'halves.png', flipbook.columns = 2, texture = 'stripes.png'",
    ] {
        assert_normal(&show(material), [-3.75, 0.0], LEANING_ON_GROUND);
    }
}
