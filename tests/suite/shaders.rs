//! Tests a material's own shader.

use crate::measure::*;
use crate::support::Project;

/// A shader that moves vertices. It declares `PI`, `View` and `hash`, which are also names in the renderer's shaders.
const SHIFT: &str = "
const PI = 3.0;
struct View { by: vec3f }
fn hash(at: Vertex) -> View { return View(at.params[0].xyz * PI); }
fn displace(at: Vertex) -> vec3f { return hash(at).by; }
";

#[test]
fn displace_moves_the_mesh_its_shadow_its_reflection_and_its_outline_as_its_position_would() {
    let scene = |x: f32, keys: &str| {
        let nodes = [
            "{ camera = {}, position = [0, 4, 12], look_at = [0, 1, 0] }".to_owned(),
            "{ look_at = [1, -2, -1], light.kind = 'directional' }".to_owned(),
            "{ mesh = 'cube', material = 'matte', scale = [20, 1, 4], position = [0, 0, -1] }".to_owned(),
            "{ water.wave_height = 0 }".to_owned(),
            format!("{{ mesh = 'cube', material = 'own', position = [{x}, 2, 0], outline.width = 12 }}"),
        ];
        darkroom(&format!("materials.own = {{ {keys} }}"), &nodes).with("own.wgsl", SHIFT).screenshot("scene.toml")
    };
    // The displaced cube starts outside every view, where only `reach` keeps it from being culled.
    let moved = scene(2.0, "");
    let displaced = scene(-298.0, "shader = 'own.wgsl', params = [100], reach = 300");
    assert!(differing(&moved, &displaced, 8) < 10 && differing(&moved, &scene(-298.0, ""), 8) > 400);
}

#[test]
fn paint_sees_blended_params_the_wrapped_time_and_its_place_and_cuts_a_mask() {
    let paint = "fn paint(at: Fragment, paint: Paint) -> Paint {
        var out = paint;
        out.color = vec4(at.params[1].w, at.time, at.uv.x, step(at.local.y, 0.0));
        return out;
    }";
    let material = "materials.own = { shader = 'own.wgsl', unlit = true, alpha = 'mask' }";
    let project =
        darkroom(material, &[FRONT, "{ mesh = 'quad', material = 'own', scale = 8 }"]).with("own.wgsl", paint);
    let project = project.with_feed(&[r#"{"materials": {"own": {"params": [0, 0, 0, 0, 0, 0, 0, 1]}}}"#]);
    let frames = project.record_as_screenshots_show("scene.toml --feed feed.jsonl");
    assert_light(&frames[2], [2.0, -1.0], [0.5, 0.05, 0.75], 0.01);
    assert_light(&frames[2], [2.0, 1.0], [0.0; 3], 0.0);
    assert_light(&project.screenshot("scene.toml --tick-rate 0.1 --at 7200.25"), [0.0, -1.0], [0.0, 0.25, 0.5], 0.01);
}

#[test]
fn a_fault_has_the_users_own_file_line_and_column_under_check() {
    let project = Project::with_scene("materials.own.shader = 'own.wgsl'");
    for terms in [199, 20_000] {
        let sum = vec!["at.normal"; terms + 1].join("+");
        project.write("own.wgsl", format!("fn displace(at: Vertex) -> vec3f {{ return {sum}; }}"));
        assert!(project.fails(1, "scene.toml --check").contains("shader: own.wgsl"));
    }
    for (source, expected) in [
        ("// one\r\nfn displace(at: Vertex) -> vec3f {\r\n  return at.nrmal;\r\n}", "own.wgsl:3:13: invalid field"),
        ("\u{feff}fn displace(at: Vertex) -> vec3f {\n  return view.eye;\n}", "own.wgsl:2:10: no definition"),
        ("fn displace(at: Vertex) -> vec3f {\n  return at.uv;\n}", "own.wgsl:2:10: "),
        (
            "\nfn displace(at: Fragment) -> vec3f { return at.local; }",
            "own.wgsl:2:1: it must be `fn displace(at: Vertex) -> vec3f`",
        ),
        ("fn displace(at: Vertex) -> vec3f { return dpdx(at.local); }", "own.wgsl:1:1: `displace` uses something"),
        ("fn displace(at: Vertex) -> vec3f {\n  return at.local;\n", "own.wgsl:2:19: the file ends too soon"),
        ("@group(0) @binding(0) var<uniform> a: f32;", "no buffers or textures"),
        ("struct Paint { a: f32 }", "own.wgsl:1:8: redefinition"),
        (
            "fn displace(at: Vertex) -> vec3f {\n  var a = at.uv;\n  a = at.local;\n  return at.local;\n}",
            "have different types",
        ),
        ("fn other() {}", "own.wgsl: a shader needs a function"),
    ] {
        project.write("own.wgsl", source);
        let message = project.fails(1, "scene.toml --check");
        assert!(message.contains(expected), "{expected:?} is not in: {message}");
    }
}
