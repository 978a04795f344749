//! Tests how often a material's textures repeat.

use image::{Rgba, RgbaImage};
use serde_json::json;

use crate::gltf::Accessors;
use crate::measure::*;
use crate::support::Project;

/// Returns a picture that is red in its left half and green in its top half. Where the halves cross it is yellow.
pub fn stripes() -> RgbaImage {
    RgbaImage::from_fn(16, 16, |x, y| Rgba([if x < 8 { 255 } else { 0 }, if y < 8 { 255 } else { 0 }, 0, 255]))
}

/// Counts the stripes of red along the picture's middle row, and those of green down its middle column.
pub fn repeats(picture: &RgbaImage) -> [usize; 2] {
    let across = Vec::from_iter((0..picture.width()).map(|x| picture[(x, picture.height() / 2)][0] > 188));
    let down = Vec::from_iter((0..picture.height()).map(|y| picture[(picture.width() / 2, y)][1] > 188));
    [across, down].map(|line| line.chunk_by(bool::eq).filter(|run| run[0]).count())
}

/// The keys of nodes that are each a level square of 10 m, with a texture's top at −Z.
pub const SQUARES: [&str; 4] = [
    "mesh = 'plane', scale = 10",
    "terrain = { size = [10, 0, 10], heightmap = 'level.r16' }",
    "geometry = { positions = [-5, 0, -5, -5, 0, 5, 5, 0, 5, 5, 0, -5], indices = [0, 1, 2, 0, 2, 3], \
        uvs = [0, 0, 0, 1, 1, 1, 1, 0] }",
    "model = 'square.gltf'",
];

/// Returns a project that looks down on one of `SQUARES`, whose material has these keys.
pub fn square(node: &str, material: &str) -> Project {
    let mut accessors = Accessors::default();
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];
    let positions = corners.map(|[u, v]| [10.0 * u - 5.0, 0.0, 10.0 * v - 5.0]);
    let attributes = json!({ "POSITION": accessors.floats(&positions), "TEXCOORD_0": accessors.floats(&corners) });
    let model = json!({
        "meshes": [{ "primitives": [{ "attributes": attributes }] }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
    });
    let project =
        darkroom(&format!("materials.own = {{ {material} }}"), &[ABOVE, &format!("{{ material = 'own', {node} }}")])
            .with_image("stripes.png", stripes())
            .with("level.r16", [0; 8]);
    accessors.write(&project, "square", model);
    project
}

#[test]
fn a_texture_repeats_as_often_as_its_tiling_says_on_every_kind_of_mesh() {
    for node in SQUARES {
        let picture = square(node, "texture = 'stripes.png', unlit = true, tiling = [5, 3]").screenshot("scene.toml");
        assert_eq!(repeats(&picture), [5, 3], "{node}");
        // The first repeat starts at the top left corner, and its yellow quarter is 1 m wide.
        assert_light(&picture, [-4.5, 4.2], [1.0, 1.0, 0.0], 0.01);
    }
}

#[test]
fn a_texture_with_alpha_repeats_too() {
    for alpha in ["mask", "blend", "add"] {
        let material = format!("texture = 'stripes.png', unlit = true, alpha = '{alpha}', tiling = [4, 1]");
        assert_eq!(repeats(&square(SQUARES[0], &material).screenshot("scene.toml")), [4, 1], "{alpha}");
    }
}

#[test]
fn a_texture_that_repeats_within_a_pixel_shows_its_mean() {
    let picture = square(SQUARES[0], "texture = 'stripes.png', unlit = true, tiling = [333, 777]");
    assert_light(&picture.screenshot("scene.toml"), [1.0, 2.0], [0.5, 0.5, 0.0], 0.02);
}

#[test]
fn a_flipbook_repeats_its_current_frame() {
    let stripes = stripes();
    let sheet = RgbaImage::from_fn(32, 16, |x, y| if x < 16 { Rgba([0, 0, 255, 255]) } else { stripes[(x - 16, y)] });
    let material = "texture = 'sheet.png', unlit = true, tiling = [3, 2], flipbook = { columns = 2 }";
    let picture = square(SQUARES[0], material).with_image("sheet.png", sheet).screenshot("scene.toml --at 0.15");
    assert_eq!(repeats(&picture), [3, 2]);
    assert_eq!(area_of(&picture, 2), 0.0);
}

#[test]
fn a_scripts_first_change_of_tiling_blends_on_the_way_to_its_tick() {
    let script = "function tick(world) world:set{ materials = { own = { tiling = { 9, 5 } } } } end";
    let project = square(SQUARES[0], "texture = 'stripes.png', unlit = true, alpha = 'blend'").with("set.luau", script);
    let frames = project.record_as_screenshots_show("scene.toml --script set.luau");
    assert_eq!(Vec::from_iter(frames[..6].iter().map(repeats)), [[1, 1], [3, 2], [5, 3], [7, 4], [9, 5], [9, 5]]);
}
