//! Geometry that takes one material and one draw.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::AssetId;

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
#[derive(Clone, Debug, Default)]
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
    /// Covers `positions`, before any skin or morph.
    pub bounds: Sphere,
}

/// Offsets for each vertex at full weight. An empty list is all zeros.
#[derive(Clone, Debug, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

impl Mesh {
    /// The finished mesh, with `bounds` worked out from its positions.
    pub fn bounded(self) -> Self {
        Self { bounds: Sphere::around(self.positions.iter().copied()).unwrap_or_default(), ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// The sphere about the middle of the points' box that holds them all.
    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> Option<Self> {
        let (low, high) = points.clone().map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let center = low.midpoint(high);
        let radius = points.map(|point| point.distance_squared(center)).fold(0.0, f32::max).sqrt();
        Some(Self { center, radius })
    }

    pub fn transformed(self, matrix: Affine3A) -> Self {
        // Gershgorin's bound on the largest stretch: exact without shear, and safe with it.
        let gram = (matrix.matrix3.transpose() * matrix.matrix3).abs();
        let stretch = (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt();
        Self { center: matrix.transform_point3(self.center), radius: self.radius * stretch }
    }
}
