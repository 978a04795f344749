//! Geometry that takes one material and one draw.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};

use super::{Sphere, TriangleTree};
use crate::id::AssetId;
use crate::weight::weigh_fields;

/// Of a vertex against a face.
const MOST_CONVEXITY_TESTS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// Counter-clockwise from the front.
    #[default]
    Triangles,
    Lines,
    Points,
}

/// An indexed list of primitives. Every index is in range, and every attribute is finite and
/// either empty or as long as `positions`.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub id: AssetId,
    pub topology: Topology,
    pub indices: Vec<u32>,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// As in glTF: the bitangent is `cross(normal, tangent.xyz) * tangent.w`.
    pub tangents: Vec<Vec4>,
    /// Two sets, with the origin at an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear, with straight alpha, 0 to 1.
    pub colors: Vec<Vec4>,
    /// Indices into the joints of whichever skin the mesh is drawn with.
    pub joints: Vec<[u16; 4]>,
    /// Each sums to one.
    pub weights: Vec<Vec4>,
    pub morphs: Vec<Morph>,
    /// Ever coarser stand-ins for `indices`, fewer than [`Level::MOST`].
    pub levels: Vec<Level>,
    /// Covers `positions`, before any skin or morph.
    pub bounds: Sphere,
    /// About the vertices that each joint moves, if there are any.
    pub joint_bounds: Vec<Option<Sphere>>,
    /// The longest offset of each morph.
    pub morph_reaches: Vec<f32>,
    /// For each vertex, the first that has its position. Passes that read nothing else share those.
    pub welded: Vec<u32>,
    /// Whether its back faces are all hidden behind front ones.
    pub is_closed: bool,
    /// Whether it lies in one plane, so that no part of it can hide another.
    pub is_flat: bool,
    /// Whether it is closed and no front face can hide another. It is false of a mesh too large to ask quickly.
    pub is_convex: bool,
    /// Whether it goes most of the way round some volume, so that what is outside sees its front faces.
    pub encloses: bool,
    /// Of the box about `positions`: the least and the greatest.
    pub corners: [Vec3; 2],
    /// Made when a ray first comes near.
    pub triangle_tree: OnceLock<TriangleTree>,
}

weigh_fields!(Mesh {
    heap: [joint_bounds, morph_reaches, welded, triangle_tree],
    uploaded: [indices, positions, normals, tangents, uvs, colors, joints, weights, morphs, levels],
    inline: [id, topology, bounds, is_closed, is_flat, is_convex, encloses, corners]
});

/// A level of detail: fewer triangles over the same vertices.
#[derive(Clone, Debug)]
pub struct Level {
    pub indices: Vec<u32>,
    /// How far it strays from the whole mesh, in the mesh's own units. It is no less than that of the level before.
    pub error: f32,
}

weigh_fields!(Level { heap: [indices], inline: [error] });

impl Level {
    /// For one mesh, counting the whole mesh as level 0.
    pub const MOST: usize = 8;
}

/// Offsets for each vertex at full weight. An empty list is all zeros.
#[derive(Clone, Debug, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

weigh_fields!(Morph { heap: [positions, normals, tangents] });

impl Mesh {
    /// With a new identity.
    pub fn empty() -> Self {
        Self {
            id: AssetId::unique(),
            topology: Topology::Triangles,
            indices: Vec::new(),
            positions: Vec::new(),
            normals: Vec::new(),
            tangents: Vec::new(),
            uvs: Default::default(),
            colors: Vec::new(),
            joints: Vec::new(),
            weights: Vec::new(),
            morphs: Vec::new(),
            levels: Vec::new(),
            bounds: Sphere::default(),
            joint_bounds: Vec::new(),
            morph_reaches: Vec::new(),
            welded: Vec::new(),
            is_closed: false,
            is_flat: false,
            is_convex: false,
            encloses: false,
            corners: [Vec3::ZERO; 2],
            triangle_tree: OnceLock::new(),
        }
    }

    /// Works out `bounds` and all that follows it. A loader ends with this, so that no frame has to.
    pub fn finished(self) -> Self {
        let reach = |morph: &Morph| morph.positions.iter().map(|offset| offset.length()).fold(0.0, f32::max);
        let welded = weld(&self.positions);
        let bounds = Sphere::around(self.positions.iter().copied()).unwrap_or_default();
        let is_closed = self.topology == Topology::Triangles && is_closed(&self.indices, &welded);
        let tolerance = 1e-4 * bounds.radius;
        let is_flat = self.planes().take(1).all(|plane| self.heights(plane).all(|height| height.abs() <= tolerance));
        Self {
            bounds,
            is_flat,
            encloses: self.areas().sum::<Vec3>().length() < 0.4 * self.areas().map(Vec3::length).sum::<f32>(),
            corners: [Vec3::min, Vec3::max].map(|pick| self.positions.iter().copied().reduce(pick).unwrap_or_default()),
            is_convex: is_closed
                && self.indices.len() / 3 * self.positions.len() <= MOST_CONVEXITY_TESTS
                && self.planes().all(|plane| self.heights(plane).all(|height| height <= tolerance)),
            joint_bounds: self.bound_joints(),
            morph_reaches: self.morphs.iter().map(reach).collect(),
            is_closed,
            welded,
            ..self
        }
    }

    pub fn is_deformed(&self) -> bool {
        !self.joint_bounds.is_empty() || !self.morphs.is_empty()
    }

    /// How many of position, normal and tangent the morph targets need room for.
    pub fn vectors_per_morph(&self) -> usize {
        let vectors =
            |morph: &Morph| if morph.tangents.is_empty() { 2 - usize::from(morph.normals.is_empty()) } else { 3 };
        self.morphs.iter().map(vectors).max().unwrap_or(0)
    }

    /// A corner and the normal of each triangle that has one.
    fn planes(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.triangles().filter_map(|[a, b, c]| Some((a, (b - a).cross(c - a).try_normalize()?)))
    }

    /// Twice each triangle's area, along its normal. Over a closed mesh they cancel.
    fn areas(&self) -> impl Iterator<Item = Vec3> {
        self.triangles().map(|[a, b, c]| (b - a).cross(c - a))
    }

    fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| self.positions[at as usize]))
    }

    fn heights(&self, (origin, normal): (Vec3, Vec3)) -> impl Iterator<Item = f32> {
        self.positions.iter().map(move |&point| (point - origin).dot(normal))
    }

    fn bound_joints(&self) -> Vec<Option<Sphere>> {
        let mut moved: Vec<Vec<Vec3>> = Vec::new();
        for ((position, joints), weights) in self.positions.iter().zip(&self.joints).zip(&self.weights) {
            let influences = joints.map(usize::from).into_iter().zip(weights.to_array());
            for (joint, _) in influences.filter(|(_, weight)| *weight > 0.0) {
                moved.resize(moved.len().max(joint + 1), Vec::new());
                moved[joint].push(*position);
            }
        }
        moved.iter().map(|points| Sphere::around(points.iter().copied())).collect()
    }
}

fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first_at = HashMap::new();
    // Adding zero makes −0 and +0 one position.
    let first = |(vertex, position): (u32, &Vec3)| {
        *first_at.entry(position.to_array().map(|x| (x + 0.0).to_bits())).or_insert(vertex)
    };
    (0..).zip(positions).map(first).collect()
}

/// A closed mesh runs along each edge once each way, so the edges' hashes cancel.
fn is_closed(indices: &[u32], welded: &[u32]) -> bool {
    let hash = |edge: (u32, u32)| BuildHasherDefault::<DefaultHasher>::new().hash_one(edge);
    let triangles = indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|vertex| welded[vertex as usize]));
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges.fold(0_u64, |sum, (a, b)| sum.wrapping_add(hash((a, b))).wrapping_sub(hash((b, a)))) == 0
}
