//! Poses on demand, by walking ancestors. The resolve pass does the same for all nodes at once, and
//! tests hold it against this.

use std::borrow::Cow;

use glam::{Affine3A, Quat, Vec3};

use super::Playback;
use crate::scene::{CameraPose, Mesh, Moment, NodeState, Pose, Viewpoint};

impl Playback {
    /// The node itself, then its parent, and so on up.
    pub(crate) fn lineage<'a>(&'a self, node: &'a NodeState) -> impl Iterator<Item = &'a NodeState> {
        std::iter::successors(Some(node), |node| self.slot(node.parent?.slot()))
    }

    pub(crate) fn is_shown(&self, node: &NodeState) -> bool {
        self.lineage(node).all(|node| node.visible)
    }

    pub(crate) fn local_pose(&self, node: &NodeState, moment: Moment) -> Pose {
        let moved = self.movements[node.id.slot() as usize].pose_at(moment);
        let posed = node.member.and_then(|member| Some(self.node(member.root)?.posed(member, moved, moment.time)));
        posed.unwrap_or(moved)
    }

    /// With a viewpoint, the nearest billboard in the lineage turns as it does and takes its subtree along.
    pub(crate) fn world_from_node(&self, node: &NodeState, moment: Moment, viewpoint: Option<&Viewpoint>) -> Affine3A {
        let (mut matrix, mut billboard_from_node) = (Affine3A::IDENTITY, None);
        for node in self.lineage(node) {
            if node.billboard && viewpoint.is_some() && billboard_from_node.is_none() {
                billboard_from_node = Some(std::mem::take(&mut matrix));
            }
            matrix = self.local_pose(node, moment).matrix() * matrix;
        }
        let Some((billboard_from_node, viewpoint)) = billboard_from_node.zip(viewpoint) else { return matrix };
        let (axes, position) = (matrix.matrix3, matrix.translation.into());
        let scale =
            Vec3::new(axes.x_axis.length().copysign(axes.determinant()), axes.y_axis.length(), axes.z_axis.length());
        Pose { position, rotation: viewpoint.rotation, scale }.matrix() * billboard_from_node
    }

    pub(super) fn camera_pose(&self, moment: Moment) -> Option<CameraPose> {
        let node = self.node(self.summary.camera?)?;
        let position = self.world_from_node(node, moment, None).translation.into();
        // Scale is ignored, so the rotations compose by themselves.
        let rotation =
            self.lineage(node).fold(Quat::IDENTITY, |below, node| self.local_pose(node, moment).rotation * below);
        let parent = node.parent.and_then(|parent| self.node(parent));
        let pivot =
            node.camera()?.orbit.or(false).then(|| {
                parent.map_or(Vec3::ZERO, |parent| self.world_from_node(parent, moment, None).translation.into())
            });
        let lens = self.lenses.get(&node.id.slot())?.at(moment);
        Some(CameraPose { name: node.name.clone(), position, rotation, lens, pivot })
    }

    /// A mesh's vertices as the node shows them, morphed and skinned, and the matrix that takes
    /// them to the world. A rigid mesh lends its own.
    pub(crate) fn posed_vertices<'a>(
        &self,
        node: &NodeState,
        mesh: &'a Mesh,
        moment: Moment,
        viewpoint: Option<&Viewpoint>,
    ) -> (Cow<'a, [Vec3]>, Affine3A) {
        let mut vertices = Cow::from(&mesh.positions);
        let world_from_node = self.world_from_node(node, moment, viewpoint);
        let root = node.member.and_then(|member| Some((self.node(member.root)?, member.index as usize)));
        let Some((rig, player, index)) = root.and_then(|(root, index)| Some((root.rig()?, root.player()?, index)))
        else {
            return (vertices, world_from_node);
        };
        for (target, morph) in mesh.morphs.iter().enumerate() {
            let weight = player.morph_weight(&rig.model, index, target, moment.time);
            vertices.to_mut().iter_mut().zip(&morph.positions).for_each(|(vertex, offset)| *vertex += offset * weight);
        }
        let Some(skin) = rig.model.nodes[index].skin.filter(|_| !mesh.joints.is_empty()) else {
            return (vertices, world_from_node);
        };
        let bones = rig.model.skins[skin].joints.iter().map(|joint| {
            let world_from_joint =
                self.node(rig.nodes[joint.node]).map(|node| self.world_from_node(node, moment, viewpoint));
            world_from_joint.unwrap_or_default() * joint.joint_from_mesh
        });
        let bones: Vec<Affine3A> = bones.collect();
        for (vertex, (joints, weights)) in vertices.to_mut().iter_mut().zip(mesh.joints.iter().zip(&mesh.weights)) {
            *vertex = (0..4).map(|i| bones[usize::from(joints[i])].transform_point3(*vertex) * weights[i]).sum();
        }
        (vertices, Affine3A::IDENTITY)
    }
}
