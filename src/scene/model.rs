//! A loaded model: a tree to copy into the world, and the data that its copies share.

use std::sync::Arc;

use glam::Affine3A;

use super::keys::{Camera, Light};
use super::{AssetId, Clip, Mesh, Pose, Surface};

/// Every index in a model is in range.
#[derive(Debug, Default)]
pub struct Model {
    pub id: AssetId,
    /// Parents come before their children.
    pub nodes: Vec<ModelNode>,
    pub meshes: Vec<Vec<Primitive>>,
    pub surfaces: Vec<Surface>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
}

#[derive(Clone, Debug)]
pub struct ModelNode {
    pub name: Option<Arc<str>>,
    pub parent: Option<usize>,
    pub pose: Pose,
    pub mesh: Option<usize>,
    /// With a skin, the joints alone place each primitive that has `joints`.
    pub skin: Option<usize>,
    /// At rest, one for each morph target of the mesh. Each primitive has that many, or none.
    pub weights: Vec<f32>,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
}

#[derive(Clone, Debug)]
pub struct Primitive {
    pub mesh: Arc<Mesh>,
    pub surface: usize,
}

#[derive(Debug)]
pub struct Skin {
    pub joints: Vec<Joint>,
}

#[derive(Debug)]
pub struct Joint {
    pub node: usize,
    pub joint_from_mesh: Affine3A,
}
