//! Tests that the GL back end draws what Vulkan does, for every feature.

use serde_json::json;

use crate::gltf::Accessors;
use crate::measure::{differing, mean_difference};
use crate::support::{Project, repository, succeed};

/// A scene whose floor is shaded from the sky by a roof, with a wall for light to bounce off.
const CORNER: &str = "node = [
    { mesh = 'plane', scale = 12 },
    { mesh = 'cube', scale = [4, 0.2, 4], position = [0, 1.5, 0], material = 'own' },
    { mesh = 'cube', scale = [0.2, 3, 4], position = [-2, 0, 0], material = 'own' },
    { mesh = 'sphere', position = [0.5, 0.5, 0.5], material = 'own' },
    { name = 'more' },
    { name = 'eye', camera = {}, position = [3, 1.2, 5], look_at = [0, 0.5, 0] },
]
materials.own.color = '#e04020'";

/// Asserts that both back ends draw nearly the same picture, and that it is not blank.
#[track_caller]
fn assert_agree(project: &Project, flags: &str) {
    let [vulkan, gl] = ["Vulkan", "Gl"].map(|backend| {
        let mut command = project.command(&format!("{flags} --screenshot out.png --stats -"));
        let stats = succeed(command.env("WGPU_BACKEND", backend.to_lowercase())).stdout;
        assert!(String::from_utf8_lossy(&stats).contains(&format!("({backend})")));
        project.picture("out.png")
    });
    assert!(vulkan.pixels().any(|pixel| pixel != &vulkan[(0, 0)]), "`{flags}` draws nothing");
    let mean = mean_difference(&vulkan, &gl);
    let outliers = differing(&vulkan, &gl, 16);
    assert!(
        mean < 1.0 && outliers < vulkan.len() / 4 / 100,
        "`{flags}`: {mean} levels apart, and {outliers} pixels far off"
    );
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn on_the_demo() {
    assert_agree(&Project::new(), "--at 1.25 --size 240x135");
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn on_each_effect() {
    for effect in ["decal", "geometry", "hud", "label", "line", "outline", "particles", "shader", "tint"] {
        assert_agree(
            &Project::new(),
            &format!("{} --at 1.25", repository(&format!("assets/effects/{effect}.toml")).display()),
        );
    }
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn on_a_terrain_with_layers() {
    assert_agree(&Project::new(), &repository("assets/quest/scene.toml").display().to_string());
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn on_a_table() {
    assert_agree(&Project::new(), &format!("{} --at 600", repository("assets/ferries.csv").display()));
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn at_film_quality_with_sky_shadows_bounce_blur_and_soft_lamps() {
    assert_agree(&Project::with_scene(CORNER), "scene.toml --quality film --samples 8");
    let scene = CORNER
        .replace("name = 'more'", "position = [1, 1, 2], light = { intensity = 9, shadows = true, diameter = 0.4 }")
        .replace("camera = {}", "camera = { aperture = 0.2 }, velocity = [9, 0, 0]");
    assert_agree(&Project::with_scene(&scene), "scene.toml --quality film --samples 8 --at 0.05");
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn on_a_panorama_fog_blending_and_spot_lights() {
    let sky = image::Rgb32FImage::from_fn(32, 16, |x, y| image::Rgb([x as f32 / 16.0, 0.5, y as f32 / 8.0]));
    let spot = "position = [1, 3, 3], look_at = [0, 0, 0], light = { kind = 'spot', intensity = 40, shadows = true }";
    let project = Project::with_scene(&CORNER.replace("name = 'more'", spot));
    sky.save(project.path("sky.hdr")).unwrap();
    assert_agree(&project, "scene.toml --set environment.hdr=sky.hdr --set materials.own.metallic=1");
    assert_agree(&project, "scene.toml --set environment.hdr=sky.hdr --quality film --samples 4");
    assert_agree(&project, "scene.toml --set environment.fog.density=0.1 --set materials.own.alpha=add");
    assert_agree(&project, "scene.toml --set render.occlusion_culling=true --set render.supersample=2");
}

#[test]
#[ignore = "needs both Vulkan and GL"]
fn on_glass_and_layered_materials() {
    let project =
        Project::with_scene(&CORNER.replace("name = 'more'", "model = 'panes.gltf', position = [1, 0, 2], scale = 2"));
    let materials = [
        json!({"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": {"thicknessFactor": 0.2}}),
        json!({
            "KHR_materials_clearcoat": {"clearcoatFactor": 1},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.5},
            "KHR_materials_iridescence": {"iridescenceFactor": 1},
            "KHR_materials_anisotropy": {"anisotropyStrength": 0.8},
        }),
    ];
    let materials = materials.map(|extensions| json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.2}, "extensions": extensions}));
    let mut accessors = Accessors::default();
    let panes = [(0, 0.3), (1, 0.9)]
        .map(|(material, y)| json!({"attributes": {"POSITION": accessors.square(y)}, "material": material}));
    let document = json!({"materials": materials, "meshes": [{"primitives": panes}], "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]});
    accessors.write(&project, "panes", document);
    assert_agree(&project, "scene.toml");
}
