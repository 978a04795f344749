//! Tests pictures of many samples against arithmetic: motion blur, depth of field, soft shadows, sky occlusion and
//! bounced light.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use image::{Rgb, Rgb32FImage, Rgba, RgbaImage};
use serde_json::json;

use crate::gltf::Accessors;
use crate::measure::*;
use crate::support::Project;

/// Flags for one frame whose shutter is open for the whole of the first tick.
const FIRST_TICK: &str = "scene.toml --feed feed.jsonl --at 0.1 --fps 10 --set render.shutter=1 --samples 32";
pub const EVEN_SKY: &str =
    "scene.toml --environment even.hdr --set environment.ambient=1 --set render.shadow_distance=20";
const GROUND: &str = "{ mesh = 'plane', material = 'matte', scale = 40 }";

fn square_at(x: f32) -> String {
    format!("{{ name = 'square', mesh = 'quad', material = 'white', position = [{x}, 0, 0] }}")
}

/// Returns a darkroom project that also holds `even.hdr`, a uniform grey panorama.
pub fn under_even_sky(materials: &str, nodes: &[&str]) -> Project {
    darkroom(materials, nodes).with_image("even.hdr", Rgb32FImage::from_pixel(16, 8, Rgb([0.75; 3])))
}

/// Returns the x in metres and the linear red light of each pixel of the middle row.
fn middle_row(picture: &RgbaImage) -> impl Iterator<Item = (f32, f32)> {
    (0..160).map(|x| ((x as f32 - 79.5) / 10.0, linear(picture[(x, 60)][0])))
}

#[test]
fn one_sample_is_the_plain_picture() {
    let project = under_even_sky("", &[ABOVE, GROUND, "{ mesh = 'sphere', position = [0, 1, 0] }"]);
    let [film, high] =
        ["film --samples 1", "high"].map(|quality| project.screenshot(&format!("{EVEN_SKY} --quality {quality}")));
    assert!(film == high);
}

#[test]
fn a_moving_square_smears_into_a_trapezoid_under_a_sharp_label() {
    let label = "{ parent = 'square', label = { background = '#00ff00', size = [60, 60], offset = [0, -120] } }";
    let project =
        darkroom("", &[FRONT, &square_at(-2.0), label]).with_feed(&[r#"{"set": {"square": {"position": [2, 0, 0]}}}"#]);
    let picture = project.screenshot(&format!("{FIRST_TICK} --samples 256"));
    for (x, light) in middle_row(&picture) {
        let expected = (2.5 - x.abs()).clamp(0.0, 1.0) / 4.0;
        assert!((light - expected).abs() < 0.04 / 4.0, "{light} at {x}, not {expected}");
    }
    assert_position(&picture, GREEN, [2.0, 2.0]);
}

#[test]
fn a_wheel_blurs_along_its_arc() {
    let rim = "{ parent = 'wheel', mesh = 'sphere', material = 'white', position = [4, 0, 0] }";
    let project = darkroom("", &[FRONT, "{ name = 'wheel' }", rim])
        .with_feed(&[r#"{"turn": {"wheel": {"axis": [0, 0, 1], "degrees": 270}}}"#]);
    let picture = project.screenshot(&format!("{FIRST_TICK} --samples 128"));
    // At any instant the ball covers 1 m of an arc that is 6π m long.
    for (degrees, expected) in [(45.0_f32, 1.0), (135.0, 1.0), (225.0, 1.0), (315.0, 0.0)] {
        assert_light(&picture, 4.0 * Vec2::from_angle(degrees.to_radians()), [expected / (6.0 * PI); 3], 0.008);
    }
    assert_light(&picture, [2.0, -2.0], [0.0; 3], 0.0);
}

#[test]
fn a_teleport_leaves_two_ghosts_and_a_cut_or_the_start_leaves_none() {
    let other = "{ name = 'other', camera.ortho_height = 12, position = [-6, 0, 10] }";
    let project = darkroom("", &[FRONT, other, &square_at(-3.0)]);
    let flags = format!("{FIRST_TICK} --at 0.125");
    let project = project.with_feed(&[r#"{"teleport": {"square": {"position": [3, 0, 0]}}}"#, "{}"]);
    let picture = project.screenshot(&flags);
    [(-3.0, 0.75), (0.0, 0.0), (3.0, 0.25)]
        .into_iter()
        .for_each(|(x, expected)| assert_light(&picture, [x, 0.0], [expected; 3], 0.01));
    assert_light(&project.screenshot(&format!("{flags} --at 0")), [-3.0, 0.0], [1.0; 3], 0.0);
    let picture = project.with_feed(&[r#"{"camera": "other"}"#, "{}"]).screenshot(&flags);
    [(-3.0, 0.0), (3.0, 1.0)]
        .into_iter()
        .for_each(|(x, expected)| assert_light(&picture, [x, 0.0], [expected; 3], 0.0));
}

#[test]
fn what_shows_as_typed_blurs_as_typed() {
    let typed = "materials.typed = { unlit = true, tonemapped = false }";
    let project = darkroom(typed, &[FRONT, &square_at(-2.0).replace("white", "typed")]);
    let project = project.with_feed(&[r#"{"set": {"square": {"position": [2, 0, 0]}}}"#]);
    let picture = project.screenshot(&format!("{FIRST_TICK} --tonemap aces --exposure -3 --background #0000ff"));
    assert_light(&picture, [0.0, 0.0], [0.25, 0.25, 1.0], 0.02);
}

#[test]
fn a_blur_circle_has_the_thin_lenss_diameter() {
    let camera = "{ camera = { focus = 5, aperture = 1 } }";
    let dots = [[-1.5, 5.0, 0.2], [3.0, 20.0, 0.8]].map(|[x, depth, size]| {
        format!("{{ mesh = 'sphere', material = 'white', position = [{x}, 0, -{depth}], scale = {size} }}")
    });
    let picture = darkroom("", &[camera, &dots[0], &dots[1]]).screenshot("scene.toml --samples 128");
    let across = |is_right: bool| {
        middle_row(&picture).filter(|&(x, light)| (x > 0.0) == is_right && light > 0.002).count() as f32
    };
    // Both dots are 0.04 across at one metre, and the far one spreads by 1 / 5 - 1 / 20.
    let pixels = 60.0 / 22.5_f32.to_radians().tan();
    assert!(
        (across(false) - 0.04 * pixels).abs() < 1.6 && (across(true) - 0.19 * pixels).abs() < 2.0,
        "{} {}",
        across(false),
        across(true)
    );
}

#[test]
fn a_penumbra_is_as_wide_as_the_lights_size_makes_it() {
    // The roof is above the camera, so it is not seen. Its edge is over the middle of the picture.
    let roof = "{ mesh = 'cube', position = [10, 12, 0], scale = [20, 0.01, 40] }";
    let sun = "{ rotation = [-90, 0, 0], light = { kind = 'directional', intensity = 2.5, angular_diameter = 20 } }";
    let lamp = "{ position = [0, 36, 0], light = { intensity = 3200, shadows = true, diameter = 8 } }";
    for (light, width) in [(sun, 24.0 * 10_f32.to_radians().tan()), (lamp, 4.0)] {
        let picture = darkroom("", &[ABOVE, GROUND, roof, light]).screenshot("scene.toml --samples 32 --set render.shadow_size=1024 --set render.shadow_cascades=1 --set render.shadow_distance=12");
        for across in [-1.2, -0.5, 0.0, 0.5, 1.2] {
            // The light is the share of its disc that lies beyond the chord that the roof's edge cuts.
            let chord = f32::clamp(across, -1.0, 1.0);
            let expected = (chord.acos() - chord * (1.0 - chord * chord).sqrt()) / PI;
            let seen = light_at(&picture, [across * width / 2.0, 0.0]).x / light_at(&picture, [-3.0, 0.0]).x;
            assert!((seen - expected).abs() < 0.06, "{seen} at {across}, not {expected}, under {light}");
        }
    }
}

#[test]
fn a_disc_out_of_view_hides_its_share_of_the_sky_from_matte_and_glossy_floors() {
    let materials = "materials.black = { color = '#000000', metallic = 1, roughness = 1 }
        materials.steel = { metallic = 1, roughness = 0.6 }";
    let camera = "{ camera.ortho_height = 1.2, position = [0, 0.5, 0], rotation = [-90, 0, 0] }";
    // This integrates the part of a GGX lobe, seen head-on, that leaves within an angle of the normal.
    let within = |angle: f32| {
        let each = |step: u32| {
            let tilt = angle * (step as f32 + 0.5) / 200.0;
            let alpha = 0.36_f32.powi(2);
            let spread = ((tilt / 2.0).cos().powi(2) * (alpha - 1.0) + 1.0).powi(2);
            angle * tilt.sin() * tilt.cos()
                / spread
                / (tilt.cos() + (tilt.cos().powi(2) * (1.0 - alpha) + alpha).sqrt())
        };
        (0..200).map(each).sum::<f32>()
    };
    let cases = [
        ("matte", 2.0, 2.0, "", 0.5),
        ("matte", 3.0, 1.5, "--quality film --set render.shadow_size=1024 --tonemap none", 0.2),
        ("steel", 2.0, 2.0, "", 1.0 - within(PI / 4.0) / within(PI / 2.0)),
    ];
    for (floor, radius, height, flags, expected) in cases {
        let disc = format!(
            "{{ mesh = 'cylinder', material = 'black', position = [0, {height}, 0], scale = [{0}, 0.01, {0}] }}",
            2.0 * radius
        );
        let project = under_even_sky(materials, &[camera, &GROUND.replace("matte", floor), &disc]);
        let picture = project.screenshot(&format!("{EVEN_SKY} --samples 32 --set render.shadow_size=1024 {flags}"));
        assert_light(&picture, [0.0, 0.0], [0.75 * expected; 3], 0.75 * 0.03);
    }
}

#[test]
fn a_sunlit_red_wall_reddens_the_floor_beside_it_even_from_out_of_view() {
    let wall = "{ mesh = 'cube', material = 'wall', position = [9, 4, 0], scale = [0.5, 8, 30] }";
    let sun = "{ rotation = [0, -90, 0], light = { kind = 'directional', intensity = 3.14159 } }";
    let project = darkroom("materials.wall = { color = '#ff0000', roughness = 1 }", &[ABOVE, GROUND, wall, sun]);
    let picture = project.screenshot("scene.toml --set render.bounce=true --set render.shadow_distance=30");
    // The sun only grazes the floor, and a long wall that rises to an angle fills (1 - cos) / 2 of its view.
    let expected = (1.0 - (8.0_f32 / 2.75).atan().cos()) / 2.0;
    assert_light(&picture, [6.0, 0.0], Vec3::X * expected, 0.04);
}

#[test]
fn baked_occlusion_darkens_a_picture_of_many_samples_without_screen_space_occlusion() {
    let project = under_even_sky("", &[FRONT, "{ model = 'card.gltf', scale = 10 }"]);
    let [open, half] = [255, 128].map(|occlusion| {
        let mut data = Accessors::default();
        let attributes = json!({"POSITION": data.square(0.0), "TEXCOORD_0": data.floats(&[[0.5; 2]; 6])});
        // A dark surface bounces next to nothing back into its own creases.
        let dark = json!({"baseColorFactor": [0.1, 0.1, 0.1, 1], "metallicFactor": 0});
        let document = json!({
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"material": 0, "attributes": attributes}]}],
            "materials": [{"pbrMetallicRoughness": dark, "occlusionTexture": {"index": 0}}],
            "textures": [{"source": 0}],
            "images": [{"uri": "occlusion.png"}],
        });
        data.write(&project, "card", document);
        let texels = RgbaImage::from_pixel(2, 2, Rgba([occlusion; 4]));
        texels.save(project.path("occlusion.png")).unwrap();
        linear(project.screenshot(&format!("{EVEN_SKY} --samples 4"))[(80, 60)][1])
    });
    assert!((half / open - 0.5).abs() < 0.05, "{half} of {open}");
}

#[test]
fn a_white_furnace_stays_white_and_a_closed_room_stays_dark() {
    let materials =
        "materials.steel = { metallic = 1, roughness = 0.3 }\nmaterials.sheet = { roughness = 1, double_sided = true }";
    let camera = "{ camera = {}, position = [0, 2.5, 4], look_at = [0, 0.5, 0] }";
    let things = [
        "{ mesh = 'cube', material = 'matte', position = [0, -0.1, 0], scale = [12, 0.2, 12] }",
        "{ mesh = 'sphere', material = 'matte', position = [-0.5, 0.5, 0] }",
        "{ mesh = 'sphere', material = 'steel', position = [0.5, 0.5, 0] }",
        "{ mesh = 'quad', material = 'sheet', position = [0, 1, -1], scale = [4, 2, 1] }",
    ];
    let flags = format!(
        "{EVEN_SKY} --quality film --samples 16 --set render.shadow_size=512 --set render.bloom=false --background sky"
    );
    let open = under_even_sky(materials, &[&[camera], &things[..]].concat()).screenshot(&flags);
    let worst = open.pixels().map(|pixel| (linear(pixel[1]) / 0.75 - 1.0).abs()).fold(0.0, f32::max);
    assert!(worst < 0.03, "{worst}");
    let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|out| {
        format!(
            "{{ mesh = 'cube', material = 'matte', position = {}, scale = {} }}",
            5.5 * out,
            12.0 - 11.0 * out.abs()
        )
    });
    let walls = Vec::from_iter(walls).join(", ");
    // Walls with no thickness leak a texel's width of light at each corner.
    for (room, most) in [(&*walls, 0.005), ("{ mesh = 'cube', material = 'sheet', scale = 10 }", 0.02)] {
        let light = area_of(&under_even_sky(materials, &[camera, things[1], room]).screenshot(&flags), 1) / 192.0;
        assert!(light < most, "{light}");
    }
}
