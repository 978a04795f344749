use glam::Mat4;

use super::*;
use crate::scene::Pose;

/// Adds a clip that animates node 0, with keyframes at 0 and 2 seconds.
pub fn animate(file: &mut File, path: &str, interpolation: &str, shape: &str, values: &[f32]) {
    let input = file.accessor("SCALAR", &[0.0_f32, 2.0]);
    let output = file.accessor(shape, values);
    let clip = json!({
        "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}],
    });
    file.push("animations", clip);
}

/// Returns a file whose triangle is bound to the second of two joints, neither of which is in the scene.
pub fn skinned() -> File {
    let mut file = File::triangle();
    file.attribute("JOINTS_0", "VEC4", &[1_u8, 200, 0, 0].repeat(3));
    file.attribute("WEIGHTS_0", "VEC4", &[0.5_f32, 0.0, 0.0, 0.0].repeat(3));
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|matrix| matrix.to_cols_array());
    let matrices = file.accessor("MAT4", binds.as_flattened());
    file.set("/nodes", json!([{"mesh": 0, "skin": 0}, {"mesh": 0}, {}, {"children": [1]}, {"children": [3]}]));
    file.push("skins", json!({"joints": [3, 1], "inverseBindMatrices": matrices}));
    file
}

#[test]
fn each_key_type_plays_as_the_specification_says() {
    let mut file = File::triangle();
    animate(&mut file, "translation", "STEP", "VEC3", &[1.0, 0.0, 0.0, 5.0, 0.0, 0.0]);
    animate(&mut file, "translation", "LINEAR", "VEC3", &[1.0, 0.0, 0.0, 5.0, 0.0, 0.0]);
    // Halfway, the ends count a half each, and an out-tangent of 4 over 2 s adds 4 × 2 / 8.
    animate(
        &mut file,
        "translation",
        "CUBICSPLINE",
        "VEC3",
        [9., 1., 4., 0., 5., 9.].map(|x| [x, 0., 0.]).as_flattened(),
    );
    let clips = file.set("/animations/1/name", "slide").model().clips;
    let halfway = clips.iter().map(|clip| (&*clip.name, clip.duration, clip.pose(0, 1.0, Pose::IDENTITY).position.x));
    assert_eq!(halfway.collect::<Vec<_>>(), [("0", 2.0, 1.0), ("slide", 2.0, 3.0), ("2", 2.0, 4.0)]);
}

#[test]
fn rotation_keys_are_normalised() {
    let mut file = File::triangle();
    animate(&mut file, "rotation", "LINEAR", "VEC4", &[0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(file.model().clips[0].channels[0].values, [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn weights_rest_as_the_node_or_mesh_says_and_animate_on_every_instance() {
    let mut file = File::triangle();
    file.set_primitive("targets", json!([{"POSITION": 0}, {}]));
    assert_eq!(file.model().nodes[0].weights, [0.0, 0.0]);
    assert_eq!(file.set("/meshes/0/weights", json!([0.5, 1])).model().nodes[0].weights, [0.5, 1.0]);
    assert_eq!(file.set("/nodes/0/weights", json!([0.25])).model().nodes[0].weights, [0.25, 0.0]);

    animate(&mut file, "weights", "LINEAR", "SCALAR", &[0.0, 1.0, 0.0, 3.0]);
    assert_eq!(file.model().clips[0].weight(0, 1, 1.0, 0.0), 2.0);
    let model = file.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION", 0).model();
    assert_eq!([0, 1, 3].map(|node| model.clips[0].weight(node, 1, 1.0, 0.0)), [0.0, 2.0, 2.0]);
}

#[test]
fn channels_for_pointers_and_for_other_scenes_are_left_out() {
    let mut file = File::triangle();
    animate(&mut file, "scale", "LINEAR", "VEC3", &[1.0; 6]);
    let pointer = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/scale"}}});
    let targets = [pointer, json!({"node": 1, "path": "scale"}), json!({"node": 0, "path": "scale"})];
    file.set("/animations/0/channels", targets.map(|target| json!({"sampler": 0, "target": target})).to_vec());
    file.set("/extensionsUsed", json!(["KHR_animation_pointer"])).push("nodes", json!({}));
    assert_eq!((file.model().clips[0].channels.len(), file.warnings().len()), (1, 1));
}

#[test]
fn joints_outside_the_scene_are_kept_with_their_ancestors_but_not_drawn() {
    let model = skinned().model();
    let nodes: Vec<_> = model.nodes.iter().map(|node| (node.parent, node.mesh)).collect();
    assert_eq!(nodes, [(None, Some(0)), (None, None), (Some(1), None), (Some(2), None)]);
    let joints: Vec<_> = model.skins[0].joints.iter().map(|j| (j.node, j.joint_from_mesh.translation.y)).collect();
    assert_eq!(joints, [(2, 0.0), (3, -1.0)]);
}

#[test]
fn the_four_strongest_weights_are_kept_and_sum_to_one() {
    let mut file = File::triangle();
    for (set, joints, weights) in
        [(0, [1_u16, 2, 3, 4], [1.0_f32, 8.0, 0.5, 2.0]), (1, [5, 6, 7, 8], [0.0, 4.0, 2.0, 0.0])]
    {
        file.attribute(&format!("JOINTS_{set}"), "VEC4", &joints.repeat(3));
        file.attribute(&format!("WEIGHTS_{set}"), "VEC4", &weights.repeat(3));
    }
    let mesh = file.mesh();
    assert_eq!((mesh.joints[0], mesh.weights[0]), ([2, 6, 4, 7], Vec4::new(0.5, 0.25, 0.125, 0.125)));
}
