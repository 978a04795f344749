//! What a ray meets, at the displayed moment.

use glam::{UVec2, Vec2, Vec3};

use super::{Playback, WaterPlane};
use crate::scene::{CameraControl, Moment, NodeId, NodeState, Part, Sphere, Topology, Viewpoint};

/// What lies under a point of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The nearest visible node there, or its model's root.
    pub node: NodeId,
    /// The point on it, in the world.
    pub position: Vec3,
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec3,
    /// Of unit length.
    direction: Vec3,
}

impl Playback {
    /// What is displayed at a pixel, counted from the top left, in a picture of this size.
    pub fn pick(&self, pixel: impl Into<Vec2>, size: [u32; 2]) -> Option<Hit> {
        let viewpoint = CameraControl::default().viewpoint(self, self.moment(), size);
        self.pick_from(&viewpoint, self.moment(), pixel.into(), size)
    }

    pub(crate) fn pick_from(&self, viewpoint: &Viewpoint, moment: Moment, pixel: Vec2, size: [u32; 2]) -> Option<Hit> {
        let size = UVec2::from(size).as_vec2();
        let (origin, direction) = viewpoint.ray((pixel / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0), size.x / size.y);
        let ray = Ray { origin, direction };
        let waters = self.water_planes(moment).filter_map(|(node, plane)| Some((ray.meets(&plane)?, node)));
        let mut nearest = waters.min_by(|a, b| a.0.total_cmp(&b.0));
        for (at_least, node, part) in self.candidates(ray, moment, viewpoint) {
            let limit = nearest.map_or(f32::INFINITY, |(distance, _)| distance);
            if at_least > limit {
                break;
            }
            let distance = self.distance_to_part(ray, node, part, moment, viewpoint);
            nearest = distance.filter(|&distance| distance < limit).map(|distance| (distance, node)).or(nearest);
        }
        let (distance, node) = nearest?;
        Some(Hit { node: node.member.map_or(node.id, |member| member.root), position: ray.at(distance) })
    }

    /// The parts whose bounds the ray meets, each with the least distance it can be at, nearest first.
    fn candidates(&self, ray: Ray, moment: Moment, viewpoint: &Viewpoint) -> Vec<(f32, &NodeState, &Part)> {
        let mut candidates = Vec::new();
        for node in self.nodes.iter().flatten().filter(|node| node.parts.is_some() && self.is_shown(node)) {
            let world_from_node = self.world_from_node(node, moment, Some(viewpoint));
            for part in node.parts().iter().filter(|part| part.mesh.topology == Topology::Triangles) {
                // A skin or a morph can take a mesh anywhere.
                let rigid = part.mesh.joints.is_empty() && part.mesh.morphs.is_empty();
                let entry = if rigid { ray.enters(part.mesh.bounds.transformed(world_from_node)) } else { Some(0.0) };
                candidates.extend(entry.map(|entry| (entry, node, part)));
            }
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        candidates
    }

    fn distance_to_part(
        &self,
        ray: Ray,
        node: &NodeState,
        part: &Part,
        moment: Moment,
        viewpoint: &Viewpoint,
    ) -> Option<f32> {
        let (vertices, world_from_mesh) = self.posed_vertices(node, &part.mesh, moment, Some(viewpoint));
        let vertices: Vec<Vec3> = vertices.iter().map(|&vertex| world_from_mesh.transform_point3(vertex)).collect();
        let mirrored = self.world_from_node(node, moment, Some(viewpoint)).matrix3.determinant() < 0.0;
        let double_sided = self.materials[part.material as usize].from.double_sided;
        let triangles = part.mesh.indices.as_chunks::<3>().0.iter();
        triangles
            .filter_map(|corners| ray.crosses(corners.map(|corner| vertices[corner as usize])))
            .filter(|&(_, counter_clockwise)| double_sided || counter_clockwise != mirrored)
            .map(|(distance, _)| distance)
            .reduce(f32::min)
    }
}

impl Ray {
    fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    fn enters(self, sphere: Sphere) -> Option<f32> {
        let along = (sphere.center - self.origin).dot(self.direction);
        let meets = along + sphere.radius >= 0.0 && self.at(along).distance(sphere.center) <= sphere.radius;
        meets.then_some(along - sphere.radius)
    }

    /// The distance to a water, whose waves do not count.
    fn meets(self, plane: &WaterPlane) -> Option<f32> {
        let distance = (plane.center.y - self.origin.y) / self.direction.y;
        (distance >= 0.0 && plane.spans(self.at(distance))).then_some(distance)
    }

    /// The distance to a triangle, and whether it winds counter-clockwise as seen along the ray.
    /// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
    fn crosses(self, [a, b, c]: [Vec3; 3]) -> Option<(f32, bool)> {
        // Rounding must not let a ray slip between two triangles that share an edge.
        const OVERLAP: f32 = 1e-4;
        let (ab, ac, from_a) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(ac), from_a.cross(ab));
        let determinant = ab.dot(p);
        let [u, v, distance] = [from_a.dot(p), self.direction.dot(q), ac.dot(q)].map(|value| value / determinant);
        let inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
        (inside && distance >= 0.0).then_some((distance, determinant > 0.0))
    }
}
