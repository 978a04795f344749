//! Geometry that takes one material and one draw.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec4};

use super::{Sphere, TriangleTree};
use crate::id::AssetId;
use crate::weight::weigh_fields;

/// The convexity check tests each vertex against each face, and is skipped if that would take more tests than this.
const MOST_CONVEXITY_TESTS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topology {
    /// A triangle's corners run counter-clockwise when it is seen from the front.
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
    /// The tangents. As in glTF, the bitangent is `cross(normal, tangent.xyz) * tangent.w`.
    pub tangents: Vec<Vec4>,
    /// The two sets of texture coordinates, whose origin is an image's top left.
    pub uvs: [Vec<Vec2>; 2],
    /// The vertex colours, which are linear, from 0 to 1, and have straight alpha.
    pub colors: Vec<Vec4>,
    /// Each vertex's four joints, as indices into whichever skin the mesh is drawn with.
    pub joints: Vec<[u16; 4]>,
    /// The weights of each vertex's four joints, which sum to one.
    pub weights: Vec<Vec4>,
    pub morphs: Vec<Morph>,
    /// The levels of detail that can replace `indices`, each coarser than the last. There are fewer than
    /// [`Level::MOST`].
    pub levels: Vec<Level>,
    /// The bounding sphere of `positions`, before any skinning or morphing.
    pub bounds: Sphere,
    /// The bounding sphere of the vertices that each joint moves, or `None` for a joint that moves none.
    pub joint_bounds: Vec<Option<Sphere>>,
    /// The length of the longest offset of each morph target.
    pub morph_reaches: Vec<f32>,
    /// For each vertex, the index of the first vertex with the same position. Passes that read only positions use
    /// these, unless the mesh is deformed.
    pub welded: Vec<u32>,
    /// Whether the mesh is watertight, so that its back faces are all hidden behind front faces.
    pub is_closed: bool,
    /// Whether the mesh lies in one plane, so that no part of it can hide another.
    pub is_flat: bool,
    /// Whether the mesh is closed and no front face can hide another. This is false for a mesh too large to check
    /// quickly.
    pub is_convex: bool,
    /// Whether the mesh surrounds most of some volume, so that a viewer outside sees its front faces.
    pub encloses: bool,
    /// Whether the mesh is a tile of terrain, whose back faces are underground.
    pub is_ground: bool,
    /// The minimum and the maximum corner of the bounding box of `positions`.
    pub corners: [Vec3; 2],
    /// The tree for ray casts, which is built when a ray first comes near.
    pub triangle_tree: OnceLock<TriangleTree>,
}

weigh_fields!(Mesh {
    heap: [joint_bounds, morph_reaches, welded, triangle_tree],
    uploaded: [indices, positions, normals, tangents, uvs, colors, joints, weights, morphs, levels],
    inline: [id, topology, bounds, is_closed, is_flat, is_convex, encloses, is_ground, corners]
});

/// A level of detail: fewer triangles over the same vertices.
#[derive(Clone, Debug)]
pub struct Level {
    pub indices: Vec<u32>,
    /// The level's greatest distance from the full mesh, in the mesh's own units. It never falls from level to level.
    pub error: f32,
}

weigh_fields!(Level { heap: [indices], inline: [error] });

impl Level {
    /// The most levels that one mesh has, counting the full mesh as level 0.
    pub const MOST: usize = 8;
}

/// A morph target, with each vertex's offsets at full weight. An empty list stands for all zeros.
#[derive(Clone, Debug, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

weigh_fields!(Morph { heap: [positions, normals, tangents] });

impl Mesh {
    /// Makes an empty mesh with a new id.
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
            is_ground: false,
            corners: [Vec3::ZERO; 2],
            triangle_tree: OnceLock::new(),
        }
    }

    /// Computes `bounds` and the other derived fields, apart from `levels` and `triangle_tree`. Loaders call it, so
    /// that no frame has to.
    pub fn finished(self) -> Self {
        let reach = |morph: &Morph| morph.positions.iter().map(|offset| offset.length()).fold(0.0, f32::max);
        let welded = weld(&self.positions);
        let bounds = Sphere::around(self.positions.iter().copied()).unwrap_or_default();
        let is_closed = self.topology == Topology::Triangles && is_closed(&self.indices, &welded);
        let tolerance = 1e-4 * bounds.radius;
        let is_flat = self.planes().take(1).all(|plane| self.heights(plane).all(|height| height.abs() <= tolerance));
        let is_behind_all_faces = || self.planes().all(|plane| self.heights(plane).all(|height| height <= tolerance));
        let convexity_tests = self.indices.len() / 3 * self.positions.len();
        Self {
            bounds,
            is_flat,
            encloses: self.areas().sum::<Vec3>().length() < 0.4 * self.areas().map(Vec3::length).sum::<f32>(),
            corners: [Vec3::min, Vec3::max].map(|pick| self.positions.iter().copied().reduce(pick).unwrap_or_default()),
            is_convex: is_closed && convexity_tests <= MOST_CONVEXITY_TESTS && is_behind_all_faces(),
            joint_bounds: self.bound_joints(),
            morph_reaches: self.morphs.iter().map(reach).collect(),
            is_closed,
            welded,
            ..self
        }
    }

    /// Returns whether the mesh is skinned or has morph targets.
    pub fn is_deformed(&self) -> bool {
        !self.joint_bounds.is_empty() || !self.morphs.is_empty()
    }

    /// Returns how many vectors each morph target takes for a vertex: 1 for a position, 2 with a normal, 3 with a
    /// tangent.
    pub fn vectors_per_morph(&self) -> usize {
        let vectors =
            |morph: &Morph| if morph.tangents.is_empty() { 2 - usize::from(morph.normals.is_empty()) } else { 3 };
        self.morphs.iter().map(vectors).max().unwrap_or(0)
    }

    /// Returns the plane of each triangle that is not degenerate, as a corner and a unit normal.
    fn planes(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.triangles().filter_map(|[a, b, c]| Some((a, (b - a).cross(c - a).try_normalize()?)))
    }

    /// Returns each triangle's normal, scaled by twice its area. Over a closed mesh these sum to zero.
    fn areas(&self) -> impl Iterator<Item = Vec3> {
        self.triangles().map(|[a, b, c]| (b - a).cross(c - a))
    }

    fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| self.positions[at as usize]))
    }

    /// Returns each vertex's signed distance from a plane.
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

/// Returns, for each vertex, the index of the first vertex with the same position.
fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first_at = HashMap::new();
    // Adding zero makes −0 and +0 one position.
    let first = |(vertex, position): (u32, &Vec3)| {
        *first_at.entry(position.to_array().map(|x| (x + 0.0).to_bits())).or_insert(vertex)
    };
    (0..).zip(positions).map(first).collect()
}

/// Returns whether a mesh is watertight. Such a mesh has each edge once in each direction, so the edges' hashes cancel.
fn is_closed(indices: &[u32], welded: &[u32]) -> bool {
    let hash = |edge: (u32, u32)| BuildHasherDefault::<DefaultHasher>::new().hash_one(edge);
    let triangles = indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|vertex| welded[vertex as usize]));
    let edges = triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges.fold(0_u64, |sum, (a, b)| sum.wrapping_add(hash((a, b))).wrapping_sub(hash((b, a)))) == 0
}
