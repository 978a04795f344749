//! A loaded model: a tree to copy into the world, and the data that its copies share.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use glam::Affine3A;

use super::keys::{Camera, Light};
use super::{AssetId, Clip, Easing, MaterialInstance, Mesh, Pose, Property, Track};

/// Every index in a model is in range.
#[derive(Debug)]
pub struct Model {
    pub id: AssetId,
    /// Parents come before their children.
    pub nodes: Vec<ModelNode>,
    pub meshes: Vec<Vec<Primitive>>,
    pub materials: Vec<MaterialInstance>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    pub mirrored_by_clips: OnceLock<BTreeSet<usize>>,
    pub nodes_by_name: OnceLock<HashMap<Arc<str>, usize>>,
}

impl Model {
    /// With a new identity.
    pub fn empty() -> Self {
        Self {
            id: AssetId::unique(),
            nodes: Vec::new(),
            meshes: Vec::new(),
            materials: Vec::new(),
            skins: Vec::new(),
            clips: Vec::new(),
            mirrored_by_clips: OnceLock::new(),
            nodes_by_name: OnceLock::new(),
        }
    }

    /// The first node with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        let last_first =
            self.nodes.iter().enumerate().rev().filter_map(|(index, node)| Some((node.name.clone()?, index)));
        self.nodes_by_name.get_or_init(|| last_first.collect()).get(name).copied()
    }

    /// That a copy draws.
    pub fn primitive_count(&self) -> usize {
        self.nodes.iter().filter_map(|node| node.mesh).map(|mesh| self.meshes[mesh].len()).sum()
    }

    pub fn joint_count(&self) -> usize {
        self.skins.iter().map(|skin| skin.joints.len()).sum()
    }

    pub fn weight_count(&self) -> usize {
        self.nodes.iter().map(|node| node.weights.len()).sum()
    }

    /// What its keyframes, bind matrices and morph targets take on the GPU.
    pub fn animation_bytes(&self) -> usize {
        let track = |track: &Track| 3 + track.times.len() + track.values.len();
        let clips = self.clips.iter().map(|clip| 4 * self.nodes.len() + clip.tracks.iter().map(track).sum::<usize>());
        let meshes: HashMap<_, _> = self.meshes.iter().flatten().map(|part| (part.mesh.id, &part.mesh)).collect();
        let meshes = meshes.values().map(|mesh| {
            4 * mesh.joint_bounds.len() + mesh.morphs.len() * (1 + 3 * mesh.vectors_per_morph() * mesh.positions.len())
        });
        size_of::<f32>() * (12 * self.joint_count() + clips.chain(meshes).sum::<usize>())
    }

    /// The nodes that some clip could give a negative scale. It is worked out once for all copies.
    pub fn mirrored_by_clips(&self) -> &BTreeSet<usize> {
        self.mirrored_by_clips.get_or_init(|| {
            let tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
            let scales = tracks.filter(|track| track.property == Property::Scale);
            let mirrors = |track: &&Track| track.easing == Easing::Cubic || track.values.iter().any(|&x| x < 0.0);
            scales.filter(mirrors).map(|track| track.node).collect()
        })
    }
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
    pub material: usize,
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
