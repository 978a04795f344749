//! A tree over a list of triangles, to find the one that a ray meets or that is nearest a point.

use glam::Vec3;

use super::bvh::{Bvh, spatial_order};
use super::ray::Aabb;
use crate::weight::weigh_fields;

const TRIANGLES_PER_LEAF: usize = 4;
/// `farthest` gives up after visiting about this many leaves for each point, on average. A mesh needs that many when
/// its triangles overlap heavily.
const MOST_LEAVES_VISITED: usize = 64;

/// A bounding volume hierarchy over a mesh's triangles. Its methods must get the indices and positions that it was
/// built from.
#[derive(Clone, Debug)]
pub struct TriangleTree {
    pub(super) bvh: Bvh,
    /// The triangles' indices, in the order of the leaves.
    triangles: Vec<u32>,
}

weigh_fields!(TriangleTree { heap: [bvh, triangles] });

impl TriangleTree {
    pub fn new(indices: &[u32], positions: &[Vec3]) -> Self {
        let aabb = |triangle: u32| corners(indices, positions, triangle).map(Aabb::at).into_iter().collect::<Aabb>();
        let triangles = spatial_order((0..indices.len() as u32 / 3).map(|triangle| aabb(triangle).center()));
        let leaves = triangles
            .chunks(TRIANGLES_PER_LEAF)
            .map(|leaf| leaf.iter().copied().map(aabb).collect::<Aabb>().padded(1e-3));
        Self { bvh: Bvh::new(leaves.collect()), triangles }
    }

    /// Returns the indices of the triangles in a leaf.
    pub(super) fn leaf(&self, leaf: usize) -> impl Iterator<Item = u32> {
        self.triangles[leaf * TRIANGLES_PER_LEAF..].iter().take(TRIANGLES_PER_LEAF).copied()
    }

    /// Returns the greatest distance from any of `points` to the triangles, or `least` if that is greater. Returns
    /// `None` if the search would take too long. It is quickest when consecutive points are near each other.
    pub fn farthest(&self, indices: &[u32], positions: &[Vec3], points: &[Vec3], least: f32) -> Option<f32> {
        let mut farthest = least;
        let mut last_leaf = 0;
        let mut visits_left = MOST_LEAVES_VISITED * (points.len() + 64);
        for &point in points {
            let to_leaf = |leaf: usize| {
                let distances = self.leaf(leaf).map(|triangle| distance(point, corners(indices, positions, triangle)));
                distances.fold(f32::INFINITY, f32::min)
            };
            let mut nearest = to_leaf(last_leaf);
            let mut visits = 0;
            if nearest > farthest {
                let limit = nearest;
                let visit = |leaf: usize| {
                    let distance = to_leaf(leaf);
                    visits += 1;
                    if distance < nearest {
                        nearest = distance;
                        last_leaf = leaf;
                    }
                    // A point that is nearer than the farthest so far cannot change the result, so its search ends.
                    if nearest <= farthest { -1.0 } else { nearest }
                };
                self.bvh.search(|aabb| Some(aabb.distance_to(point)), limit, visit);
            }
            visits_left = visits_left.checked_sub(visits)?;
            farthest = farthest.max(nearest);
        }
        Some(farthest)
    }
}

/// Returns a vertex attribute at each corner of a triangle.
pub(super) fn corners(indices: &[u32], values: &[Vec3], triangle: u32) -> [Vec3; 3] {
    indices.as_chunks::<3>().0[triangle as usize].map(|vertex| values[vertex as usize])
}

/// Returns the distance from a point to a triangle.
fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs() / normal.length();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        from.lerp(to, along.clamp(0.0, 1.0)).distance_squared(point)
    };
    edges.map(to_edge).into_iter().fold(f32::INFINITY, f32::min).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_measured_to_a_face_an_edge_or_a_corner() {
        let indices = [0, 1, 2];
        let positions = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0];
        let tree = TriangleTree::new(&indices, &positions);
        let cases =
            [([1.0, 1.0, -2.0], 2.0), ([2.0, -3.0, 4.0], 5.0), ([-3.0, -4.0, 0.0], 5.0), ([2.0, 2.0, 0.0], 0.0)];
        for (point, expected) in cases {
            assert_eq!(tree.farthest(&indices, &positions, &[point.into()], 0.0), Some(expected));
        }
        assert_eq!(tree.farthest(&indices, &positions, &cases.map(|(point, _)| point.into()), 1.0), Some(5.0));
    }
}
