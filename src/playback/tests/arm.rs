//! A model small enough to pose by hand: a shoulder, an elbow 1 m above it, and a hand 1 m above that.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::scene::{
    Channel, Clip, Easing, Joint, MaterialInstance, Mesh, Model, ModelNode, Morph, Pose, Primitive, Property, Skin,
};

const SHOULDER: usize = 0;
const ELBOW: usize = 1;
const SLEEVE: usize = 3;

pub fn model() -> Model {
    let node = |name: &str, parent: Option<usize>| ModelNode {
        name: Some(name.into()),
        parent,
        pose: Pose { position: parent.map_or(Vec3::ZERO, |_| Vec3::Y), ..Pose::IDENTITY },
        mesh: None,
        skin: None,
        weights: Vec::new(),
        light: None,
        camera: None,
    };
    let sleeve_node = ModelNode { mesh: Some(0), skin: Some(0), weights: vec![0.0], ..node("sleeve", None) };
    let joint = |node: usize| Joint { node, joint_from_mesh: Affine3A::from_translation(Vec3::NEG_Y * node as f32) };
    Model {
        nodes: vec![node("shoulder", None), node("elbow", Some(SHOULDER)), node("hand", Some(ELBOW)), sleeve_node],
        meshes: vec![vec![Primitive { mesh: Arc::new(sleeve()), material: 0, variants: Default::default() }]],
        materials: vec![MaterialInstance::default()],
        skins: vec![Skin { joints: vec![joint(SHOULDER), joint(ELBOW)] }],
        clips: clips(),
        ..Model::empty()
    }
}

/// Makes three vertices at the hand. They are bound to the shoulder, to both joints evenly, and to the elbow.
fn sleeve() -> Mesh {
    let mesh = Mesh {
        indices: vec![0, 1, 2],
        positions: vec![2.0 * Vec3::Y; 3],
        normals: vec![Vec3::Z; 3],
        joints: vec![[0, 1, 0, 0]; 3],
        weights: vec![Vec4::X, (Vec4::X + Vec4::Y) / 2.0, Vec4::Y],
        morphs: vec![Morph { positions: vec![Vec3::Y; 3], ..Morph::default() }],
        ..Mesh::empty()
    };
    mesh.finished()
}

/// Makes the arm's clips, each of which lasts a second.
pub fn clips() -> Vec<Clip> {
    let channel = |node, property, easing, width, values: Vec<f32>| {
        let keys = values.len() / width / if easing == Easing::Cubic { 3 } else { 1 };
        let times = (0..keys).map(|key| key as f32 / (keys - 1) as f32).collect();
        Channel { node, property, easing, times, width, values }
    };
    let along_x = |easing, xs: &[f32]| {
        channel(SHOULDER, Property::Position, easing, 3, xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect())
    };
    let quarter_turn = [Quat::IDENTITY, Quat::from_rotation_z(90_f32.to_radians())].map(|turn| turn.to_array());
    let bend = || channel(ELBOW, Property::Rotation, Easing::Linear, 4, quarter_turn.concat());
    let zigzag: Vec<f32> = (0..=40).map(|key| (key % 2) as f32).collect();
    let clips = [
        ("step", vec![along_x(Easing::Step, &[0.0, 4.0, 8.0])]),
        ("linear", vec![along_x(Easing::Linear, &[0.0, 10.0])]),
        // These are the in-tangent, value and out-tangent of 8t³ at 0, ½ and 1.
        ("cubic", vec![along_x(Easing::Cubic, &[0.0, 0.0, 0.0, 6.0, 1.0, 6.0, 24.0, 8.0, 24.0])]),
        ("zigzag", vec![along_x(Easing::Linear, &zigzag)]),
        ("aside", vec![along_x(Easing::Linear, &[-4.0, -4.0])]),
        ("bend", vec![bend()]),
        ("stretch", vec![bend(), channel(SLEEVE, Property::Weights, Easing::Linear, 1, vec![0.0, 1.0])]),
        ("flip", vec![channel(ELBOW, Property::Scale, Easing::Linear, 3, vec![1.0, 1.0, 1.0, -1.0, 1.5, 1.0])]),
    ];
    clips.into_iter().map(|(name, channels)| Clip { name: name.to_owned(), duration: 1.0, channels }).collect()
}
