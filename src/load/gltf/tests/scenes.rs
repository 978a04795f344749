use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Mat4, Quat};

use super::*;
use crate::color::Color;
use crate::keys::{Camera, Light, LightKind};

fn tree(model: &Model) -> Vec<(&str, Option<usize>)> {
    model.nodes.iter().map(|node| (node.name.as_deref().unwrap_or_default(), node.parent)).collect()
}

#[test]
fn the_default_scene_is_kept_or_else_the_first_or_else_everything() {
    let mut file = File::triangle();
    file.set("/nodes", json!([{"name": "leaf"}, {"name": "other"}, {"name": "root", "children": [0]}]));
    file.set("/scenes", json!([{"nodes": [1]}, {"nodes": [2]}]));
    assert_eq!(tree(&file.model()), [("other", None)]);
    assert_eq!(tree(&file.set("/scene", 1).model()), [("root", None), ("leaf", Some(0))]);
    assert_eq!(file.set("/scene", ()).set("/scenes", ()).model().nodes.len(), 3);
}

#[test]
fn a_mirroring_matrix_survives_as_a_pose() {
    let matrix =
        Mat4::from_scale_rotation_translation(Vec3::new(2.0, -3.0, 4.0), Quat::from_rotation_x(1.0), Vec3::ONE);
    let model = File::triangle().set("/nodes/0/matrix", matrix.to_cols_array().to_vec()).model();
    assert!(Mat4::from(model.nodes[0].pose.matrix()).abs_diff_eq(matrix, 1e-5));
}

#[test]
fn lights_and_cameras_become_keys() {
    let mut file = File::triangle();
    let spot = json!({"type": "spot", "color": [1, 0.5, 0], "range": 9, "spot": {"innerConeAngle": FRAC_PI_4 / 2.0}});
    file.set("/extensions/KHR_lights_punctual/lights", json!([spot, {"type": "directional", "intensity": 3}]));
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": FRAC_PI_2, "znear": 1}}));
    file.push(
        "cameras",
        json!({"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}}),
    );
    let node = |index: u32| json!({"camera": index, "extensions": {"KHR_lights_punctual": {"light": index}}});
    let nodes = file.set("/nodes", json!([node(0), node(1)])).set("/scenes/0/nodes", json!([0, 1])).model().nodes;

    let spot = Light::new().kind(LightKind::Spot).color(Color(Vec4::new(1.0, 0.5, 0.0, 1.0))).intensity(1.0);
    assert_eq!(nodes[0].light, Some(spot.range(9.0).cone(45.0).inner_cone(22.5)));
    assert_eq!(nodes[1].light, Some(Light::new().kind(LightKind::Directional).color(Color::WHITE).intensity(3.0)));
    assert_eq!(nodes[0].camera, Some(Camera::new().fov(90.0)));
    assert_eq!(nodes[1].camera, Some(Camera::new().ortho_height(4.0)));
}

#[test]
fn instances_become_children_that_draw_the_mesh() {
    let mut file = File::triangle();
    let rotations = file.normalized("VEC4", &[0_i8, 127, 0, 0].repeat(3));
    file.set(
        "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes",
        json!({"TRANSLATION": 0, "ROTATION": rotations}),
    );
    let nodes = file.model().nodes;
    let drawn: Vec<_> = nodes.iter().map(|node| (node.parent, node.mesh)).collect();
    assert_eq!(drawn, [(None, None), (Some(0), Some(0)), (Some(0), Some(0)), (Some(0), Some(0))]);
    let pose = nodes[3].pose;
    assert_eq!((pose.position, pose.rotation.to_array(), pose.scale), (Vec3::Y, [0.0, 1.0, 0.0, 0.0], Vec3::ONE));
}

#[test]
fn an_unsupported_extension_is_one_warning_or_if_required_an_error() {
    let mut file = File::triangle();
    file.set("/extensionsUsed", json!(["KHR_materials_unlit", "EXT_lights_ies"]));
    assert!(matches!(&file.warnings()[..], [warning] if warning.contains("EXT_lights_ies")));
    file.set("/extensionsRequired", json!(["KHR_materials_unlit"])).model();
    file.set("/extensionsRequired", json!(["EXT_texture_avif"])).assert_refused("EXT_texture_avif");
}
