//! Generates levels of detail. A level is a coarser index list over the mesh's own vertices, with its geometric error.

use glam::{Vec3, Vec4};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::limits;
use crate::scene::{Level, Mesh, Topology, TriangleTree, spatial_order};

/// The fewest triangles in a mesh that gets levels. A smaller mesh costs less than a second draw would.
const FEWEST_TRIANGLES: usize = 64;
/// The number of triangles that the coarsest level aims for.
const COARSEST_TRIANGLES: f32 = 12.0;
/// The most triangles at one vertex of a mesh that gets levels. The simplifier's time grows with the square of this.
const MOST_TRIANGLES_AT_A_VERTEX: u32 = 1024;
/// The simplifier's weights for normals, colours and skinning. A change of one in such an attribute counts as a move of
/// this many triangle widths.
const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 4.0;
const SKIN_WEIGHT: f32 = 0.5;

/// Adds levels to a mesh that has been through `Mesh::finished`, if `can_simplify` accepts it. Open edges keep all
/// their vertices, so meshes that meet there never crack apart.
pub fn with_levels(mesh: Mesh) -> Mesh {
    Mesh { levels: if can_simplify(&mesh) { levels(&mesh) } else { Vec::new() }, ..mesh }
}

fn can_simplify(mesh: &Mesh) -> bool {
    let mut triangles_at = vec![0; mesh.positions.len()];
    mesh.indices.iter().for_each(|&vertex| triangles_at[mesh.welded[vertex as usize] as usize] += 1);
    // A mesh with morph targets is left whole, since a target can raise a shape from what is flat at rest.
    mesh.topology == Topology::Triangles
        && mesh.morphs.is_empty()
        && mesh.indices.len() >= 3 * FEWEST_TRIANGLES
        && mesh.bounds.radius.is_normal()
        && triangles_at.iter().all(|&count| count <= MOST_TRIANGLES_AT_A_VERTEX)
}

fn levels(mesh: &Mesh) -> Vec<Level> {
    // Positions are in units of the bounding radius, so that no square overflows.
    let positions: Vec<_> = mesh.positions.iter().map(|&at| (at - mesh.bounds.center) / mesh.bounds.radius).collect();
    let Ok(vertices) = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0) else {
        return Vec::new();
    };
    let attributes = Attributes::of(mesh);
    let whole = Surface::new(mesh, &positions);
    let triangles = (mesh.indices.len() / 3) as f32;
    let step = (triangles / COARSEST_TRIANGLES).powf(1.0 / (Level::MOST - 1) as f32).max(2.0);
    let options = SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive;
    let mut levels = Vec::<Level>::new();
    let mut estimate = 0.0_f32;
    let mut error = 0.0_f32;
    while levels.len() + 1 < Level::MOST {
        let finer = levels.last().map_or(&mesh.indices, |level| &level.indices);
        let wanted = ((finer.len() / 3) as f32 / step).max(COARSEST_TRIANGLES);
        let weights = attributes.weights((triangles / wanted).sqrt());
        let mut added = 0.0;
        let mut indices = meshopt::simplify_with_attributes_and_locks(
            finer,
            &vertices,
            &attributes.values,
            &weights,
            size_of_val(weights.as_slice()),
            &vec![false; positions.len()],
            (3 * wanted as usize).min(finer.len()),
            1.0,
            options,
            Some(&mut added),
        );
        // All levels share one index buffer, so together they must keep its limit.
        let total = mesh.indices.len() + indices.len() + levels.iter().map(|level| level.indices.len()).sum::<usize>();
        if indices.is_empty() || 4 * indices.len() > 3 * finer.len() || total > limits::INDICES {
            break;
        }
        meshopt::optimize_vertex_cache_in_place(&mut indices, positions.len());
        // The simplifier's own error includes shading, but it is an average. A silhouette needs the worst case, which
        // is measured.
        estimate = estimate.hypot(added);
        let Some(measured) = whole.distance_to(&indices, error.max(estimate)) else { break };
        error = measured;
        levels.push(Level { indices, error: error * mesh.bounds.radius });
    }
    levels
}

/// The vertex attributes that shading reads, interleaved, which the simplifier tries to preserve.
struct Attributes {
    values: Vec<f32>,
    /// The weight of each of a vertex's values, and whether that value is a UV.
    columns: Vec<(f32, bool)>,
}

impl Attributes {
    fn of(mesh: &Mesh) -> Self {
        let skin: Vec<_> =
            mesh.joints.iter().zip(&mesh.weights).map(|(&joints, &by)| skin_signature(joints, by)).collect();
        // A set's weight is one over its mean edge length in UV, so that a UV error of one edge counts as a move of one
        // triangle width.
        let uv_weight = |set: usize| {
            let uv = |vertex: u32| mesh.uvs[set].get(vertex as usize).copied().unwrap_or_default();
            let edges = mesh.indices.as_chunks::<3>().0.iter().map(|&[a, b, _]| uv(a).distance(uv(b)));
            let weight = (mesh.indices.len() / 3) as f32 / edges.sum::<f32>();
            if weight.is_normal() { weight } else { 0.0 }
        };
        let lists: [(&[f32], f32, bool); _] = [
            (bytemuck::cast_slice(&mesh.normals), NORMAL_WEIGHT, false),
            (bytemuck::cast_slice(&mesh.colors), COLOR_WEIGHT, false),
            (bytemuck::cast_slice(&skin), SKIN_WEIGHT, false),
            (bytemuck::cast_slice(&mesh.uvs[0]), uv_weight(0), true),
            (bytemuck::cast_slice(&mesh.uvs[1]), uv_weight(1), true),
        ];
        let width = |list: &[f32]| list.len() / mesh.positions.len();
        let vertex = |at: usize| lists.iter().flat_map(move |(list, ..)| &list[at * width(list)..][..width(list)]);
        Self {
            values: (0..mesh.positions.len()).flat_map(vertex).copied().collect(),
            columns: lists.iter().flat_map(|&(list, weight, is_uv)| vec![(weight, is_uv); width(list)]).collect(),
        }
    }

    /// Returns the attribute weights for a level whose triangles are `widening` times as wide as the full mesh's.
    fn weights(&self, widening: f32) -> Vec<f32> {
        self.columns.iter().map(|&(weight, is_uv)| if is_uv { weight / widening } else { weight }).collect()
    }
}

/// Folds a vertex's joints and weights into one vector. Each joint has its own direction, so two vertices have close
/// vectors only if they bend alike.
fn skin_signature(joints: [u16; 4], weights: Vec4) -> Vec3 {
    let direction = |joint: u16| Vec3::new(2.4, 3.9, 5.3).map(|turn| (turn * f32::from(joint)).sin());
    joints.into_iter().zip(weights.to_array()).map(|(joint, weight)| direction(joint) * weight).sum()
}

/// The full mesh, against which a level's error is measured.
struct Surface<'a> {
    indices: &'a [u32],
    positions: &'a [Vec3],
    tree: TriangleTree,
    /// The mesh's distinct vertex positions, ordered so that neighbours are together.
    corners: Vec<Vec3>,
}

impl<'a> Surface<'a> {
    fn new(mesh: &'a Mesh, positions: &'a [Vec3]) -> Self {
        let mut is_used = vec![false; positions.len()];
        mesh.indices.iter().for_each(|&vertex| is_used[mesh.welded[vertex as usize] as usize] = true);
        let used: Vec<_> = positions.iter().zip(is_used).filter_map(|(&at, is_used)| is_used.then_some(at)).collect();
        let corners = spatial_order(used.iter().copied()).into_iter().map(|index| used[index as usize]).collect();
        Self { indices: &mesh.indices, positions, tree: TriangleTree::new(&mesh.indices, positions), corners }
    }

    /// Estimates the Hausdorff distance to a level from sampled points. That is the farthest that either surface is
    /// from the other. It returns `least` if that is greater.
    fn distance_to(&self, level: &[u32], least: f32) -> Option<f32> {
        let positions = self.positions;
        let lost = TriangleTree::new(level, positions).farthest(level, positions, &self.corners, least)?;
        // A level's vertices lie on the full mesh, but its faces may span a hollow, so points inside them are sampled.
        let steps = ((self.indices.len() / level.len()).isqrt() / 2).clamp(2, 8);
        let grid = (0..=steps).flat_map(|u| (0..=steps - u).map(move |v| (u, v)));
        let inner = grid.filter(|&(u, v)| u.max(v).max(steps - u - v) < steps);
        let weights: Vec<_> =
            inner.map(|(u, v)| [u, v].map(|at| at as f32 / steps as f32)).chain([[1.0 / 3.0; 2]]).collect();
        let triangles = level.as_chunks::<3>().0.iter().map(|corners| corners.map(|vertex| positions[vertex as usize]));
        let points = triangles.flat_map(|[a, b, c]| weights.iter().map(move |&[u, v]| a + (b - a) * u + (c - a) * v));
        self.tree.farthest(self.indices, positions, &points.collect::<Vec<_>>(), lost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Shape;
    use crate::load::shapes;

    #[test]
    fn no_outline_of_a_sphere_s_level_is_farther_in_than_its_error() {
        let sphere = shapes::mesh(Shape::Sphere);
        assert!(sphere.levels.last().unwrap().indices.len() < 3 * 40);
        let reach = |indices: &[u32], along: Vec3| {
            indices.iter().map(|&vertex| sphere.positions[vertex as usize].dot(along)).fold(0.0, f32::max)
        };
        for level in &sphere.levels {
            let directions = (0..500).map(|n| Vec3::new(1.3, 2.9, 4.7).map(|turn| (turn * n as f32).cos()).normalize());
            let moved = directions.map(|along| reach(&sphere.indices, along) - reach(&level.indices, along));
            let moved = moved.fold(0.0, f32::max);
            assert!(moved <= level.error && level.error < 4.0 * moved, "{moved} against {}", level.error);
        }
    }

    #[test]
    fn a_spike_counts_at_its_full_height_however_thin() {
        let corner = |index: u32| Vec3::new((index % 41) as f32, 0.0, (index / 41) as f32);
        let mut positions: Vec<_> = (0..41 * 41).map(corner).collect();
        positions[41 * 20 + 20].y = 0.25;
        let indices = shapes::grid_triangles([40, 40]).flatten().collect();
        let normals = vec![Vec3::Y; 41 * 41];
        let mesh = with_levels(Mesh { indices, positions, normals, ..Mesh::empty() }.finished());
        assert!(mesh.levels.len() > 2);
        assert!(mesh.levels.iter().all(|level| level.indices.contains(&(41 * 20 + 20)) || level.error >= 0.249));
    }

    #[test]
    fn a_fan_too_large_to_simplify_quickly_is_left_whole() {
        let rim = (0..2000).map(|n| Vec3::new((n as f32).cos(), 0.0, (n as f32).sin()));
        let indices = (1..1999).flat_map(|n| [0, n, n + 1]).collect();
        let positions = rim.collect();
        assert!(with_levels(Mesh { indices, positions, ..Mesh::empty() }.finished()).levels.is_empty());
    }
}
