//! Intersects a ray with one mesh of one node.

use glam::{Affine3A, Vec3};

use super::ray::{Aabb, Crossing, Ray};
use super::triangles::{TriangleTree, corners};
use crate::scene::{Mesh, NodeState, Part, Posed, bones, posed_vertices};

/// Returns the distance to the nearest face within `limit` that is not culled, and the normal there on the ray's side.
pub fn intersect(scene: &impl Posed, node: &NodeState, part: &Part, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
    let mesh = &part.mesh;
    let double_sided = scene.is_double_sided(part.material);
    let world_from_mesh = scene.world_from_node(node);
    let (distance, normal) = if mesh.is_deformed() || !world_from_mesh.matrix3.determinant().is_normal() {
        intersect_posed(scene, node, mesh, ray, |front| {
            double_sided || front != (world_from_mesh.matrix3.determinant() < 0.0)
        })?
    } else {
        intersect_rigid(mesh, world_from_mesh, ray, limit, |front| double_sided || front)?
    };
    if distance <= limit { Some((distance, normal.normalize_or(-ray.direction))) } else { None }
}

/// Takes the ray into the mesh's space and searches its triangle tree. `is_drawn` is told whether a face is seen
/// counter-clockwise, and says whether it counts.
fn intersect_rigid(
    mesh: &Mesh,
    world_from_mesh: Affine3A,
    ray: &Ray,
    limit: f32,
    is_drawn: impl Fn(bool) -> bool,
) -> Option<(f32, Vec3)> {
    let inverse = world_from_mesh.matrix3.inverse();
    let ray = Ray::new(inverse * (ray.origin - Vec3::from(world_from_mesh.translation)), inverse * ray.direction);
    let tree = mesh.triangle_tree.get_or_init(|| TriangleTree::new(&mesh.indices, &mesh.positions));
    let mut nearest = None::<(Crossing, u32)>;
    let visit = |leaf: usize| {
        let cross = |triangle| Some((ray.crosses(corners(&mesh.indices, &mesh.positions, triangle))?, triangle));
        nearest = first(tree.leaf(leaf).filter_map(cross).chain(nearest), &is_drawn);
        nearest.map_or(limit, |(crossing, _)| crossing.distance.min(limit))
    };
    tree.bvh.search(|aabb| ray.enters(aabb), limit, visit);
    let (Crossing { distance, weights, is_counter_clockwise }, triangle) = nearest?;
    let normal = if mesh.normals.is_empty() {
        face_normal(corners(&mesh.indices, &mesh.positions, triangle))
    } else {
        let [a, b, c] = corners(&mesh.indices, &mesh.normals, triangle);
        a + (b - a) * weights.x + (c - a) * weights.y
    };
    Some((distance, inverse.transpose() * if is_counter_clockwise { normal } else { -normal }))
}

/// Tests every triangle in world space. This serves a deformed mesh, and one whose transform has no inverse.
fn intersect_posed(
    scene: &impl Posed,
    node: &NodeState,
    mesh: &Mesh,
    ray: &Ray,
    is_drawn: impl Fn(bool) -> bool,
) -> Option<(f32, Vec3)> {
    // A ray that misses the box around the joints' spheres misses the mesh, since each skinned vertex is an average of
    // points in those spheres.
    if mesh.morphs.is_empty()
        && let Some(bones) = bones(scene, node, mesh)
    {
        let spheres =
            mesh.joint_bounds.iter().zip(bones).filter_map(|(bounds, bone)| Some((*bounds)?.transformed(bone)));
        ray.enters(&spheres.map(Aabb::from).collect::<Aabb>().padded(1e-3))?;
    }
    let (vertices, world_from_mesh) = posed_vertices(scene, node, mesh);
    let vertices: Vec<Vec3> = vertices.iter().map(|&vertex| world_from_mesh.transform_point3(vertex)).collect();
    let triangles = 0..mesh.indices.len() as u32 / 3;
    let crossings =
        triangles.filter_map(|triangle| Some((ray.crosses(corners(&mesh.indices, &vertices, triangle))?, triangle)));
    let (crossing, triangle) = first(crossings, is_drawn)?;
    let normal = face_normal(corners(&mesh.indices, &vertices, triangle));
    Some((crossing.distance, if crossing.is_counter_clockwise { normal } else { -normal }))
}

/// Returns the nearest crossing of a face that is drawn. A tie goes to the triangle with the lower index.
fn first(crossings: impl Iterator<Item = (Crossing, u32)>, is_drawn: impl Fn(bool) -> bool) -> Option<(Crossing, u32)> {
    let drawn = crossings.filter(|(crossing, _)| is_drawn(crossing.is_counter_clockwise));
    drawn.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance).then(a.1.cmp(&b.1)))
}

fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
