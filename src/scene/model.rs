//! A loaded model: a tree to copy into the world, and the data that its copies share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3};

use super::{Channel, Clip, Easing, MaterialInstance, Mesh, Pose, Property};
use crate::id::AssetId;
use crate::keys::{Camera, Light};
use crate::weight::{weigh_fields, weigh_inline};

/// A model, as its file describes it. Every index in it is in range. `nodes_by_name` is the cache of `find`, and each
/// other `OnceLock` caches the method of the same name.
#[derive(Debug)]
pub struct Model {
    pub id: AssetId,
    /// The model's nodes, with parents before their children.
    pub nodes: Vec<ModelNode>,
    pub meshes: Vec<Vec<Primitive>>,
    pub materials: Vec<MaterialInstance>,
    pub material_names: BTreeSet<String>,
    pub variant_names: Vec<String>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    pub mirrored_by_clips: OnceLock<BTreeSet<usize>>,
    pub nodes_by_name: OnceLock<HashMap<Arc<str>, usize>>,
    pub subtree_ranks: OnceLock<Vec<Range<u32>>>,
    pub clip_extents: OnceLock<Vec<ClipExtent>>,
}

weigh_fields!(Model {
    heap: [
        nodes,
        meshes,
        materials,
        material_names,
        variant_names,
        skins,
        clips,
        mirrored_by_clips,
        nodes_by_name,
        subtree_ranks,
        clip_extents
    ],
    inline: [id]
});

impl Model {
    /// Makes an empty model with a new id.
    pub fn empty() -> Self {
        Self {
            id: AssetId::unique(),
            nodes: Vec::new(),
            meshes: Vec::new(),
            materials: Vec::new(),
            material_names: BTreeSet::new(),
            variant_names: Vec::new(),
            skins: Vec::new(),
            clips: Vec::new(),
            mirrored_by_clips: OnceLock::new(),
            nodes_by_name: OnceLock::new(),
            subtree_ranks: OnceLock::new(),
            clip_extents: OnceLock::new(),
        }
    }

    /// Returns the index of the first node with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        let last_first =
            self.nodes.iter().enumerate().rev().filter_map(|(index, node)| Some((node.name.clone()?, index)));
        self.nodes_by_name.get_or_init(|| last_first.collect()).get(name).copied()
    }

    /// Returns all primitives, including those of every variant.
    pub fn primitives(&self) -> impl Iterator<Item = &Primitive> {
        self.meshes.iter().flatten().flat_map(|own| std::iter::once(own).chain(own.variants.values()))
    }

    /// Counts the primitives that one copy of the model draws.
    pub fn primitive_count(&self) -> usize {
        self.nodes.iter().filter_map(|node| node.mesh).map(|mesh| self.meshes[mesh].len()).sum()
    }

    pub fn joint_count(&self) -> usize {
        self.skins.iter().map(|skin| skin.joints.len()).sum()
    }

    pub fn weight_count(&self) -> usize {
        self.nodes.iter().map(|node| node.weights.len()).sum()
    }

    /// Returns the bytes that the model's keyframes, bind matrices and morph targets take on the GPU.
    pub fn animation_bytes(&self) -> usize {
        let channel = |channel: &Channel| 3 + channel.times.len() + channel.values.len();
        let clips =
            self.clips.iter().map(|clip| 4 * self.nodes.len() + clip.channels.iter().map(channel).sum::<usize>());
        let meshes: HashMap<_, _> = self.primitives().map(|part| (part.mesh.id, &part.mesh)).collect();
        let meshes = meshes.values().map(|mesh| {
            4 * mesh.joint_bounds.len() + mesh.morphs.len() * (1 + 3 * mesh.vectors_per_morph() * mesh.positions.len())
        });
        size_of::<f32>() * (12 * self.joint_count() + self.nodes.len() + clips.chain(meshes).sum::<usize>())
    }

    /// Returns the range of ranks in each node's subtree, which starts with the node's own. A node's rank is its index
    /// in a depth-first walk of the model.
    pub fn subtree_ranks(&self) -> &[Range<u32>] {
        self.subtree_ranks.get_or_init(|| {
            let mut sizes = vec![1; self.nodes.len()];
            for (index, parent) in self.nodes.iter().enumerate().rev().filter_map(|(i, node)| Some((i, node.parent?))) {
                sizes[parent] += sizes[index];
            }
            // Each node's range grows as its children are ranked.
            let mut ranks = Vec::<Range<u32>>::new();
            let mut after_roots = 0;
            for (node, size) in self.nodes.iter().zip(sizes) {
                let next = node.parent.map_or(&mut after_roots, |parent| &mut ranks[parent].end);
                let rank = std::mem::replace(next, *next + size);
                ranks.push(rank..rank + 1);
            }
            ranks
        })
    }

    /// Returns each node's `ClipExtent`.
    pub fn clip_extents(&self) -> &[ClipExtent] {
        self.clip_extents.get_or_init(|| {
            let mut extents = vec![ClipExtent::default(); self.nodes.len()];
            for (clip, channel) in
                self.clips.iter().flat_map(|clip| clip.channels.iter().map(move |channel| (clip, channel)))
            {
                // `slack` allows for a spline's overshoot. The spline's two tangents are among the values, and each
                // adds at most 4/27 of itself for each second between keyframes.
                let slack = if channel.easing == Easing::Cubic { 1.0 + 0.3 * clip.duration } else { 1.0 };
                let greatest =
                    |most: f32| channel.values.iter().fold(most, |most, value| most.max(slack * value.abs()));
                let ClipExtent { offset, scale, weight } = &mut extents[channel.node];
                match channel.property {
                    Property::Position => {
                        let lengths =
                            channel.values.as_chunks().0.iter().map(|&value| slack * Vec3::from_array(value).length());
                        *offset = lengths.fold(*offset, f32::max);
                    }
                    Property::Scale => *scale = greatest(*scale),
                    Property::Weights => *weight = greatest(*weight),
                    Property::Rotation => {}
                }
            }
            extents
        })
    }

    /// Returns the nodes that some clip could give a negative scale.
    pub fn mirrored_by_clips(&self) -> &BTreeSet<usize> {
        self.mirrored_by_clips.get_or_init(|| {
            let channels = self.clips.iter().flat_map(|clip| &clip.channels);
            let scales = channels.filter(|channel| channel.property == Property::Scale);
            let mirrors =
                |channel: &&Channel| channel.easing == Easing::Cubic || channel.values.iter().any(|&x| x < 0.0);
            scales.filter(mirrors).map(|channel| channel.node).collect()
        })
    }
}

/// Upper bounds over all clips on a node's distance from its parent, on its scale and on its morph weights.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClipExtent {
    pub offset: f32,
    pub scale: f32,
    pub weight: f32,
}

weigh_inline!(ClipExtent);

/// One node of a model. Its indices point into the `Model`'s lists.
#[derive(Clone, Debug)]
pub struct ModelNode {
    pub name: Option<Arc<str>>,
    pub parent: Option<usize>,
    pub pose: Pose,
    pub mesh: Option<usize>,
    /// The node's skin. A skinned primitive is placed by its joints alone, and ignores the node's own transform.
    pub skin: Option<usize>,
    /// The rest weight of each morph target of the mesh. Each primitive has this many targets, or none.
    pub weights: Vec<f32>,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
}

weigh_fields!(ModelNode { heap: [name, weights], inline: [parent, pose, mesh, skin, light, camera] });

/// A mesh and the index of its material in the model.
#[derive(Clone, Debug)]
pub struct Primitive {
    pub mesh: Arc<Mesh>,
    pub material: usize,
    /// The primitives that replace this one, by the index of the model's variant.
    pub variants: BTreeMap<usize, Primitive>,
}

weigh_fields!(Primitive { heap: [mesh, variants], inline: [material] });

#[derive(Debug)]
pub struct Skin {
    pub joints: Vec<Joint>,
}

weigh_fields!(Skin { heap: [joints] });

#[derive(Debug)]
pub struct Joint {
    pub node: usize,
    /// The inverse bind matrix.
    pub joint_from_mesh: Affine3A,
}

weigh_inline!(Joint);
