//! Tests models as exporters write them: their materials, lights, lines and missing files.

use glam::Vec3;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::animation::{bent, with_models};
use crate::gltf::Accessors;
use crate::measure::*;
use crate::support::{Project, stderr};

const MODEL: &str = "{ name = 'thing', model = 'model.gltf' }";
const SUN: &str = "{ light = { kind = 'directional', intensity = 1, shadows = false } }";

/// Returns the vertices of a square that faces +Z.
fn square(half: f32, z: f32) -> [[f32; 3]; 6] {
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x * half, y * half, z])
}

/// Writes `model.gltf`, which has one mesh. Each primitive is a glTF mode and its positions. It takes the material of
/// its own index, and texture coordinates from x and y.
fn write(project: &Project, primitives: &[(u32, &[[f32; 3]])], mut document: Value) {
    let mut data = Accessors::default();
    let primitive = |(material, (mode, positions)): (usize, &(u32, &[[f32; 3]]))| {
        let uvs = Vec::from_iter(positions.iter().map(|[x, y, _]| [0.5 + x / 12.0, 0.5 - y / 12.0]));
        let attributes = json!({"POSITION": data.floats(positions), "TEXCOORD_0": data.floats(&uvs)});
        json!({"mode": mode, "material": material, "attributes": attributes, "extensions": document["primitiveExtensions"]})
    };
    document["meshes"] = json!([{"primitives": Vec::from_iter(primitives.iter().enumerate().map(primitive))}]);
    if document["nodes"].is_null() {
        document["nodes"] = json!([{"mesh": 0}]);
    }
    data.write(project, "model", document);
}

/// Returns a project that shows a square of one glTF material from the front.
fn swatch(material: Value, others: &[&str]) -> Project {
    let project = darkroom("", &[&[FRONT, MODEL], others].concat());
    let document = json!({"materials": [material], "textures": [{"source": 0}], "images": [{"uri": "map.png"}]});
    write(&project, &[(4, &square(6.0, 0.0))], document);
    project
}

#[test]
fn a_nearly_opaque_blended_mesh_hides_its_far_side_and_a_clear_one_shows_it() {
    for (alpha, expected) in [(1.0, 1.0), (0.92, 0.92), (0.5, 0.75)] {
        let material = json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha], "baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}});
        let halves = RgbaImage::from_fn(16, 1, |x, _| Rgba([255, 0, 0, if x < 8 { 255 } else { 0 }]));
        let project = darkroom("", &[FRONT, MODEL]).with_image("map.png", halves);
        let document = json!({"materials": [material], "textures": [{"source": 0}], "images": [{"uri": "map.png"}]});
        write(&project, &[(4, &[square(4.0, 1.0), square(4.0, 0.0)].concat())], document);
        let picture = project.screenshot("scene.toml");
        assert_light(&picture, [-2.0, 0.0], [expected, 0.0, 0.0], 0.01);
        assert_light(&picture, [2.0, 0.0], [0.0; 3], 0.0);
    }
}

#[test]
fn lines_and_points_are_whole_on_a_face_and_one_pixel_wide_at_any_supersample() {
    let glowing = |color| json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": color});
    let steep = |[x, y]: [f32; 2]| [x, y, -3.0 * y - x];
    let face = square(5.0, 0.0).map(|[x, y, _]| steep([x, y]));
    // The first line spans sixty columns, the second forty rows, and the third is behind the face.
    let lines = [
        steep([-3.0, 0.33]),
        steep([3.0, 2.61]),
        steep([4.13, -2.0]),
        steep([3.62, 2.0]),
        [-3.0, 0.0, -9.0],
        [3.0, 0.0, -9.0],
    ];
    let points = Vec::from_iter((0..20).map(|index| steep([0.37 * index as f32 - 3.99, -1.01 - 0.03 * index as f32])));
    let project = darkroom("", &[FRONT, MODEL]);
    write(
        &project,
        &[(4, &face), (1, &lines), (0, &points)],
        json!({"materials": [{}, glowing([1, 0, 0]), glowing([0, 1, 0])]}),
    );
    for supersample in 1..=4 {
        let picture = project
            .screenshot(&format!("scene.toml --set render.antialias=true --set render.supersample={supersample}"));
        // A driver draws one pixel for each column or row, which makes 100, or else the lines' length, which is 104.5.
        assert!((0.98..1.06).contains(&area_of(&picture, 0)), "{} at {supersample}", area_of(&picture, 0));
        assert_eq!(picture.pixels().filter(|pixel| pixel[1] > 250).count(), 20, "at {supersample}");
    }
}

#[test]
fn specular_glossiness_looks_like_the_same_surface_in_metal_and_roughness() {
    let lamp = ["{ position = [1, 1, 3], light.intensity = 2 }"];
    let core = |color, metallic| json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": 0.6}});
    let glossy = |keys| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": keys}});
    let pairs = [
        (
            core([0.8, 0.3, 0.1, 1.0], 0),
            glossy(
                json!({"diffuseFactor": [0.8, 0.3, 0.1, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.4}),
            ),
        ),
        (
            core([1.0, linear(188), 0.0, 1.0], 1),
            glossy(
                json!({"diffuseFactor": [0, 0, 0, 1], "glossinessFactor": 0.5, "specularGlossinessTexture": {"index": 0}}),
            ),
        ),
    ];
    for (core, glossy) in pairs {
        let map = RgbaImage::from_pixel(1, 1, Rgba([255, 188, 0, 204]));
        let [expected, seen] =
            [core, glossy].map(|own| swatch(own, &lamp).with_image("map.png", map.clone()).screenshot("scene.toml"));
        assert!(area_of(&expected, 0) > 1.0 && differing(&expected, &seen, 2) == 0);
    }
}

#[test]
fn anisotropy_stretches_a_highlight_along_the_turned_tangent() {
    let lamp = ["{ position = [0, 0, 4], light.intensity = 2 }"];
    let [along_x, along_y] = [0.0, std::f32::consts::FRAC_PI_2].map(|rotation| {
        let anisotropy = json!({"anisotropyStrength": 0.6, "anisotropyRotation": rotation});
        let material = json!({"pbrMetallicRoughness": {"roughnessFactor": 0.4}, "extensions": {"KHR_materials_anisotropy": anisotropy}});
        swatch(material, &lamp).screenshot("scene.toml")
    });
    // Head-on, GGX gives 1 / (4π αt αb) for each lux.
    let peak = 2.0 / 16.0 / (4.0 * std::f32::consts::PI * (0.16 + 0.84 * 0.36) * 0.16);
    assert_light(&along_x, [0.0, 0.0], [peak; 3], 0.05 * peak);
    assert!(light_at(&along_x, [2.0, 0.0]).x > 4.0 * light_at(&along_x, [0.0, 2.0]).x);
    assert_light(&along_y, [0.0, 2.0], light_at(&along_x, [2.0, 0.0]), 0.003);
}

#[test]
fn dispersion_bends_blue_more_than_red_by_snells_law() {
    let glass = json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}, "extensions": {
        "KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": {"thicknessFactor": 10},
        "KHR_materials_dispersion": {"dispersion": 16},
    }});
    let stripe = "{ mesh = 'quad', material = 'white', position = [0, 0, -20], scale = [1, 12, 1] }";
    let project = darkroom("", &[FRONT, MODEL, stripe]);
    write(&project, &[(4, &square(6.0, 0.0).map(|[x, y, _]| [x, y, -x]))], json!({"materials": [glass]}));
    let picture = project.screenshot("scene.toml");
    for (channel, ior) in [1.3, 1.5, 1.7].into_iter().enumerate() {
        let bend = 45_f32.to_radians() - (45_f32.to_radians().sin() / ior).asin();
        let seen = crate::support::weighted_centroid(&picture, |pixel| linear(pixel[channel]).into())
            .map(position_of_pixel)
            .unwrap();
        assert!((seen.x - 10.0 * bend.sin()).abs() < 0.1, "channel {channel} is at {seen}");
    }
}

/// Returns a project with a pane of glass that covers the left half of the picture, and lets half of all light through.
fn behind_a_pane(nodes: &[&str]) -> Project {
    let glass = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0, "roughnessFactor": 0},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": 1}},
    });
    let materials = "materials.spark = { color = '#ff000040', unlit = true, alpha = 'add' }
        materials.veil = { color = '#00ff0080', unlit = true, alpha = 'blend' }
        materials.shell = { color = '#0000ffe8', unlit = true, alpha = 'blend', double_sided = true }";
    let project = darkroom(materials, &[&[FRONT, "{ model = 'model.gltf', position = [-6, 0, 0] }"], nodes].concat());
    write(&project, &[(4, &square(6.0, 0.0))], json!({"materials": [glass]}));
    project
}

const EACH_WAY_OF_SMOOTHING: [&str; 3] = ["", "--set render.antialias=true", "--samples 4"];

#[test]
fn a_transparent_thing_is_drawn_once_on_either_side_of_glass() {
    let project = behind_a_pane(&[
        "{ mesh = 'quad', material = 'spark', scale = [8, 1, 1], position = [0, 5, 1] }",
        "{ mesh = 'quad', material = 'spark', scale = [8, 1, 1], position = [0, 3, -1] }",
        "{ mesh = 'quad', material = 'veil', scale = [8, 1, 1], position = [0, 1, 1] }",
        "{ position = [0, -2, 1], particles = { burst = 1, speed = 0, size = 3, material = 'spark' } }",
        // This strip passes through the pane at x = -4, and is behind it to the right of that.
        "{ mesh = 'quad', material = 'veil', scale = [8, 1, 1], position = [-4, -5, 0], rotation = [0, 30, 0] }",
    ]);
    for flags in EACH_WAY_OF_SMOOTHING {
        let picture = project.screenshot(&format!("scene.toml {flags}"));
        for x in [-1.0, 1.0] {
            assert_light(&picture, [x, 5.0], [0.25, 0.0, 0.0], 0.01);
            assert_light(&picture, [x, 3.0], [if x < 0.0 { 0.125 } else { 0.25 }, 0.0, 0.0], 0.01);
            assert_light(&picture, [x, 1.0], [0.0, 0.5, 0.0], 0.01);
            assert_light(&picture, [x, -2.0], [0.25, 0.0, 0.0], 0.01);
        }
        assert_light(&picture, [-6.0, -5.0], [0.0, 0.5, 0.0], 0.01);
        assert_light(&picture, [-2.0, -5.0], [0.0, 0.25, 0.0], 0.01);
    }
}

#[test]
fn glass_in_view_leaves_what_shows_through_a_nearly_opaque_mesh() {
    let project = behind_a_pane(&[
        "{ mesh = 'cube', material = 'shell', scale = [8, 2, 1], position = [0, 0, 3] }",
        "{ mesh = 'quad', material = 'veil', scale = [8, 2, 1], position = [0, 0, 1] }",
    ]);
    let alpha = f32::from(0xe8_u8) / 255.0;
    for flags in EACH_WAY_OF_SMOOTHING {
        let picture = project.screenshot(&format!("scene.toml {flags}"));
        for x in [-2.0, 2.0] {
            assert_light(&picture, [x, 0.0], [0.0, 0.5 * (1.0 - alpha), alpha], 0.01);
        }
    }
}

#[test]
fn a_variant_is_chosen_by_flag_or_key_for_each_copy() {
    let mappings = json!({"mappings": [{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]});
    let document = json!({
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "grass"}, {"name": "sea"}]}},
        "primitiveExtensions": {"KHR_materials_variants": mappings},
    });
    let other = "{ model = 'model.gltf', variant = 'sea', position = [4, 0, 0] }";
    let lines = [r#"{"set": {"thing": {"variant": "grass"}}}"#, r#"{"set": {"thing": {"variant": null}}}"#, "{}"];
    let project = darkroom("", &[FRONT, MODEL, other]).with_feed(&lines);
    write(&project, &[(4, &square(1.0, 0.0))], document);
    for (frame, color) in project.record(EACH_TICK).iter().zip([RED, GREEN, RED]) {
        assert_position(frame, color, [0.0, 0.0]);
        assert_position(frame, BLUE, [4.0, 0.0]);
    }
    assert!(position_of(&project.screenshot("model.gltf --variant grass --tonemap none"), GREEN).is_some());
    assert!(project.fails(1, "model.gltf --check --variant lava").contains("grass, sea"));
}

#[test]
fn a_missing_image_is_a_warning_and_under_check_an_error() {
    let matte = json!({"baseColorFactor": [0, 1, 0, 1], "baseColorTexture": {"index": 0}, "metallicFactor": 0});
    let project = swatch(
        json!({"pbrMetallicRoughness": matte, "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}),
        &[SUN],
    );
    assert_eq!(stderr(&project.run("scene.toml --screenshot out.png")).matches("map.png").count(), 1);
    assert_light(&project.picture("out.png"), [0.0, 0.0], Vec3::Y / std::f32::consts::PI, 0.02);
    assert!(project.fails(1, "scene.toml --check").contains("map.png"));
}

#[test]
fn a_glb_opens_under_any_name() {
    let json = br#"{"asset":{"version":"2.0"},"nodes":[{"name":"hips"}]}   "#;
    let words = [2, 20 + json.len() as u32, json.len() as u32];
    let glb = [b"glTF", bytemuck::cast_slice(&words), b"JSON", json].concat();
    for name in ["avatar.vrm", "download"] {
        let stats = Project::new().with(name, &glb).run(&format!("{name} --check --stats -")).stdout;
        assert_eq!(serde_json::from_slice::<Value>(&stats).unwrap()["nodes"], 2);
    }
}

#[test]
fn a_models_own_lights_choose_the_exposure_unless_one_is_given() {
    let project = Project::new();
    let flags = "model.gltf --tonemap none --background #000000 --set environment.ambient=0 --set render.bloom=false";
    for (kind, intensity, expected) in
        [("point", 54_351.0, 0.8), ("directional", 683.0, 0.8), ("directional", 1.5, 0.477)]
    {
        let document = json!({
            "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
            "extensions": {"KHR_lights_punctual": {"lights": [{"type": kind, "intensity": intensity}]}},
            "nodes": [{"mesh": 0}, {"translation": [0, 0, 6], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        });
        write(&project, &[(4, &square(1.0, 0.0))], document);
        assert_light(&project.screenshot(flags), [0.0, 0.0], [expected; 3], 0.04);
        let given = (intensity / std::f32::consts::PI).min(1.0);
        assert_light(&project.screenshot(&format!("{flags} --exposure 0")), [0.0, 0.0], [given; 3], 0.04);
    }
}

#[test]
fn models_are_loaded_swapped_and_despawned_in_running_ticks() {
    let lines = [
        r#"{"spawn": [{"name": "it", "model": "arm.gltf", "animation": {"clip": "bend", "speed": 5}}]}"#,
        "{}",
        r#"{"set": {"it": {"model": "dot.gltf", "animation": "aside"}}}"#,
        r#"{"despawn": ["it"]}"#,
        r#"{"spawn": [{"model": "arm.gltf", "position": [2, 0, 0]}]}"#,
        "{}",
    ];
    let frames = with_models(&[FRONT]).with_feed(&lines).record(EACH_TICK);
    assert_eq!([0, 4].map(|tick| position_of(&frames[tick], RED)), [None; 2]);
    assert_position(&frames[1], BLUE, bent(5.0, 0.0));
    assert_position(&frames[2], BLUE, bent(5.0, 0.5));
    assert_position(&frames[3], RED, [-4.0, 0.0]);
    assert_eq!(position_of(&frames[3], BLUE), None);
    assert_position(&frames[5], BLUE, [2.0, 5.0]);
}
