//! Multisampling: what is finer than a pixel keeps its area and its place, on Vulkan and on GL.

use image::{Rgba, RgbaImage};

use crate::measure::{ABOVE, FRONT, area_of, darkroom, differing, light_at, linear};
use crate::support::{Project, succeed};

const SMOOTHED: &str = "scene.toml --set render.antialias=true";
/// A camera like `FRONT`, which drifts to the right by a tenth of a pixel in each frame of `drifting`.
const DRIFTING: &str = "{ camera.ortho_height = 12, position = [0, 0, 10], velocity = [0.1, 0, 0] }";

/// Records ten frames, over which the camera `DRIFTING` crosses one pixel.
fn drifting(project: &Project, flags: &str) -> Vec<RgbaImage> {
    project.record(&format!("{SMOOTHED} --fps 10 --duration 1 {flags}"))
}

fn on_each_back_end(project: &Project) -> [RgbaImage; 2] {
    ["vulkan", "gl"].map(|back_end| {
        succeed(project.command(&format!("{SMOOTHED} --screenshot out.png")).env("WGPU_BACKEND", back_end));
        project.picture("out.png")
    })
}

#[test]
fn a_pole_half_a_pixel_wide_keeps_its_area_as_the_camera_drifts() {
    let project = darkroom(
        "",
        &[DRIFTING, "{ mesh = 'quad', material = 'white', position = [0.003, 0, 0], scale = [0.05, 10, 1] }"],
    );
    for (index, frame) in drifting(&project, "").iter().enumerate() {
        assert!((area_of(frame, 0) - 0.5).abs() < 0.01, "{} in frame {index}", area_of(frame, 0));
    }
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn an_edge_that_is_brighter_than_white_is_as_smooth_as_any() {
    // The square's right edge covers a quarter of its column, and its left edge three quarters.
    let lamp = "materials.lamp = { color = '#000000', emissive = '#ffffff', emissive_strength = 50 }";
    let project = darkroom(lamp, &[FRONT, "{ mesh = 'quad', material = 'lamp', position = [0.025, 0, 0], scale = 4 }"]);
    for picture in on_each_back_end(&project) {
        let seen = [60, 80, 100].map(|column| linear(picture.get_pixel(column, 60)[0]));
        assert!(seen.iter().zip([0.75, 1.0, 0.25]).all(|(seen, due)| (seen - due).abs() < 0.01), "{seen:?}");
    }
}

#[test]
fn the_edge_of_a_colour_that_shows_as_typed_is_not_tone_mapped() {
    let typed = "materials.typed = { unlit = true, tonemapped = false }";
    let project =
        darkroom(typed, &[FRONT, "{ mesh = 'quad', material = 'typed', position = [0.05, 0, 0], scale = 4 }"]);
    let picture = project.screenshot(&format!("{SMOOTHED} --tonemap aces"));
    assert!((linear(picture.get_pixel(100, 60)[0]) - 0.5).abs() < 0.01, "{:?}", picture.get_pixel(100, 60));
}

/// Returns a picture that is opaque white where `is_solid`, and otherwise clear black.
fn stencil(side: u32, is_solid: impl Fn(u32, u32) -> bool) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| Rgba([if is_solid(x, y) { 255 } else { 0 }; 4]))
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn a_hole_has_a_smooth_edge_and_no_dark_fringe_however_it_is_made() {
    let materials = "
        materials.smooth = { texture = 'half.png', alpha = 'mask', unlit = true }
        materials.blocky = { texture = 'half.png', alpha = 'mask', unlit = true, filter = 'nearest' }
        materials.painted = { shader = 'half.wgsl', unlit = true }";
    let shader = "fn paint(at: Fragment, paint: Paint) -> Paint { if at.uv.x > 0.5 { discard; } return paint; }";
    for material in ["smooth", "blocky", "painted"] {
        // The hole starts a quarter of the way into column 80, before the pixel's centre.
        let card = format!("{{ mesh = 'quad', material = '{material}', position = [0.025, 0, 0], scale = 4 }}");
        let project = darkroom(materials, &[FRONT, &card])
            .with_image("half.png", stencil(8, |x, _| x < 4))
            .with("half.wgsl", shader);
        for picture in on_each_back_end(&project) {
            let seen = [79, 80, 81].map(|column| linear(picture.get_pixel(column, 60)[0]));
            assert!(
                seen.iter().zip([1.0, 0.25, 0.0]).all(|(seen, due)| (seen - due).abs() < 0.02),
                "{material}: {seen:?}"
            );
        }
    }
}

#[test]
fn layers_of_distant_leaves_hide_as_much_as_chance_would() {
    // Each of 192 stacks has three cards that are half holes, which let an eighth through.
    let mut nodes = vec![FRONT.to_owned()];
    for index in 0..3 * 192 {
        let position = [(index % 16) as f32 - 7.5, (index / 16 % 12) as f32 - 5.5, (index / 192) as f32];
        nodes.push(format!("{{ mesh = 'quad', material = 'net', position = {position:?} }}"));
    }
    let project = darkroom("materials.net = { texture = 'net.png', alpha = 'mask', unlit = true }", &nodes)
        .with_image("net.png", stencil(256, |x, y| (x + y) % 2 == 0));
    let hidden = area_of(&project.screenshot(SMOOTHED), 0) / 192.0;
    assert!((hidden - 0.875).abs() < 0.03, "{hidden}");
}

#[test]
fn a_surface_in_the_same_plane_shows_through_a_hole() {
    let nodes =
        [FRONT, "{ mesh = 'quad', material = 'card', scale = 4 }", "{ mesh = 'quad', material = 'other', scale = 4 }"];
    let materials = "
        materials.card = { texture = 'left.png', alpha = 'mask', unlit = true, color = '#ff0000' }
        materials.other = { texture = 'right.png', alpha = 'mask', unlit = true, color = '#0000ff' }";
    let project = darkroom(materials, &nodes)
        .with_image("left.png", stencil(64, |x, _| x < 32))
        .with_image("right.png", stencil(64, |x, _| x >= 32));
    let picture = project.screenshot(SMOOTHED);
    assert_eq!([-1.0, 1.0].map(|x| light_at(&picture, [x, 0.0]).to_array()), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn a_glint_smaller_than_a_pixel_does_not_blink() {
    let nodes = [
        DRIFTING,
        "{ mesh = 'sphere', material = 'steel', position = [0, 0.05, 0] }",
        "{ light.kind = 'directional' }",
    ];
    let project = darkroom("materials.steel = { metallic = 1, roughness = 0.08 }", &nodes);
    let swing = |flags| {
        let areas = Vec::from_iter(drifting(&project, flags).iter().map(|frame| area_of(frame, 0)));
        areas.iter().copied().fold(f32::MIN, f32::max) / areas.iter().copied().fold(f32::MAX, f32::min)
    };
    assert!(swing("--set render.antialias=false") > 4.0, "the glint is too wide to blink in any case");
    assert!(swing("") < 2.0, "{}", swing(""));
}

#[test]
fn a_shadow_finer_than_a_pixel_keeps_its_area() {
    // The sun is 45° high, so the level wire's shadow lies 3 m to its side, and is as wide as the wire.
    let scene = |x: f32| {
        let wire = format!("{{ mesh = 'plane', material = 'red', position = [{x}, 3, 0], scale = [0.05, 1, 20] }}");
        let sun = "{ light.kind = 'directional', position = [1, 1, 0], look_at = [0, 0, 0] }";
        darkroom("", &[ABOVE, sun, "{ mesh = 'plane', material = 'matte', scale = 30 }", &wire])
    };
    for x in [0.0, 0.025, 0.05, 0.075] {
        let picture =
            scene(x).screenshot(&format!("{SMOOTHED} --set render.shadow_size=4096 --set render.shadow_distance=12"));
        let lit = |column| linear(picture.get_pixel(column, 60)[1]) / linear(picture.get_pixel(40, 60)[1]);
        let pixels: f32 = (45..55).map(|column| 1.0 - lit(column)).sum();
        assert!((pixels - 0.5).abs() < 0.12, "{pixels} at {x}");
    }
}

#[test]
fn both_sides_of_an_outline_move_by_less_than_a_pixel() {
    let square = "{ mesh = 'quad', material = 'blue', position = [0.003, 0, 0], scale = 4, outline = { color = '#ff0000', width = 18 } }";
    for (index, frame) in drifting(&darkroom("", &[DRIFTING, square]), "").iter().enumerate() {
        // The outline's right arm is three pixels wide, and starts at column 100 less the drift.
        let reds = (90..110).map(|column| (column as f32 + 0.5, linear(frame.get_pixel(column, 60)[0])));
        let width: f32 = reds.clone().map(|(_, red)| red).sum();
        let middle = reds.map(|(x, red)| x * red).sum::<f32>() / width;
        assert!((width - 3.0).abs() < 0.05, "{width} in frame {index}");
        assert!((middle - (101.53 - 0.1 * index as f32)).abs() < 0.15, "{middle} in frame {index}");
    }
}

#[test]
fn occlusion_culling_keeps_what_shows_through_a_gap_between_pixel_centres() {
    let wall = |x: f32| format!("{{ mesh = 'quad', material = 'matte', position = [{x}, 0, 2], scale = [10, 14, 1] }}");
    let project = darkroom("", &[FRONT, &wall(-5.025), &wall(5.025), "{ mesh = 'quad', material = 'red' }"]);
    let picture = project.screenshot(&format!("{SMOOTHED} --set render.occlusion_culling=true"));
    assert!((area_of(&picture, 0) - 0.05).abs() < 0.005, "{}", area_of(&picture, 0));
    assert_eq!(differing(&picture, &project.screenshot(SMOOTHED), 0), 0);
}
