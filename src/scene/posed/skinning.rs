//! Morphing and skinning on the CPU, for rays and for framing.

use std::borrow::Cow;

use glam::{Affine3A, Vec3};

use super::Posed;
use crate::scene::{Mesh, NodeState};

/// Returns each joint's skinning matrix, from the mesh's space to the world, or `None` if the node does not skin the
/// mesh.
pub fn bones(scene: &impl Posed, node: &NodeState, mesh: &Mesh) -> Option<Vec<Affine3A>> {
    if mesh.joints.is_empty() {
        return None;
    }
    let (root, index) = scene.model_root(node)?;
    let rig = root.rig()?;
    let skin = &rig.model.skins[rig.model.nodes[index].skin?];
    let bones = skin.joints.iter().map(|joint| {
        let world_from_joint = scene.node(rig.nodes[joint.node]).map(|node| scene.world_from_node(node));
        world_from_joint.unwrap_or_default() * joint.joint_from_mesh
    });
    Some(bones.collect())
}

/// Returns a mesh's vertices after morphing and skinning, and the matrix that takes them to the world. The vertices of
/// a rigid mesh are borrowed.
pub fn posed_vertices<'a>(scene: &impl Posed, node: &NodeState, mesh: &'a Mesh) -> (Cow<'a, [Vec3]>, Affine3A) {
    let mut vertices = Cow::from(&mesh.positions);
    if let Some((root, index)) = scene.model_root(node)
        && let Some(rig) = root.rig()
        && let Some(player) = root.player()
    {
        for (target, morph) in mesh.morphs.iter().enumerate() {
            let weight = player.morph_weight(&rig.model, index, target, scene.time());
            vertices.to_mut().iter_mut().zip(&morph.positions).for_each(|(vertex, offset)| *vertex += offset * weight);
        }
    }
    let Some(bones) = bones(scene, node, mesh) else { return (vertices, scene.world_from_node(node)) };
    for (vertex, (joints, weights)) in vertices.to_mut().iter_mut().zip(mesh.joints.iter().zip(&mesh.weights)) {
        *vertex = (0..4).map(|i| bones[usize::from(joints[i])].transform_point3(*vertex) * weights[i]).sum();
    }
    (vertices, Affine3A::IDENTITY)
}
