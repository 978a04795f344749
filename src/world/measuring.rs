//! Measures each node as it is spawned, for sorting instances and for fitting the camera to the scene.

use glam::{Vec3, Vec3Swizzles};

use super::{Entry, World};
use crate::id::NodeId;
use crate::keys::Shape;
use crate::scene::{Aabb, FloorMesh, Sphere, morton_code};

/// The side of one cell of the grid that a node's `cell` is a Morton code in, in metres. The codes repeat within about
/// 4 km.
const CELL_SIDE: f32 = 2.0;
/// A cube counts as a floor if it is at least this many times as wide and as long as it is thick.
const SLAB_PROPORTION: f32 = 4.0;

impl World {
    /// Gives each new node that has a mesh its `cell`, and adds it to the measurements in `Framing`.
    pub(super) fn measure_new_nodes(&mut self) {
        let mut framing = self.summary.framing;
        for &id in &self.pending.edited {
            if !self.nodes[id].just_spawned {
                continue;
            }
            let bounds = self.mesh_bounds(id);
            let widest = framing.floor.map_or(0.0, |floor| floor.width);
            // Most nodes are too small to be the floor, and are not posed again to find that out.
            if bounds.is_none_or(|bounds| 2.0 * bounds.radius > widest) {
                framing.floor = self.as_floor(id).filter(|floor| floor.width > widest).or(framing.floor);
            }
            let Some(sphere @ Sphere { center, radius }) = bounds else { continue };
            let grid_position = (center / CELL_SIDE).floor().as_i64vec3().as_u64vec3();
            self.nodes[id].state.cell = morton_code(grid_position.xzy()) as u32;
            if radius.is_normal() {
                let (smallest, largest) = framing.radii.unwrap_or((radius, radius));
                framing.radii = Some((smallest.min(radius), largest.max(radius)));
                framing.extent = Some(framing.extent.unwrap_or(Aabb::EMPTY).union(sphere.into()));
            }
        }
        self.summary.framing = framing;
    }

    /// Returns a sphere around a node's meshes in the world, if it has any.
    fn mesh_bounds(&self, id: NodeId) -> Option<Sphere> {
        let part_bounds = self.nodes[id].state.parts().iter().map(|part| part.mesh.bounds);
        let Sphere { mut center, mut radius } = part_bounds.reduce(|a, b| Sphere::enclosing(&[a, b]).unwrap_or(a))?;
        for Entry { pose, .. } in self.lineage(id) {
            center = pose.position + pose.rotation * (pose.scale * center);
            radius *= pose.scale.abs().max_element();
        }
        Some(Sphere { center, radius })
    }

    /// Returns the node as a floor, if it is a level plane, slab, terrain or water.
    fn as_floor(&self, id: NodeId) -> Option<FloorMesh> {
        let entry = &self.nodes[id];
        let size = match (entry.shape, entry.state.terrain(), entry.state.water()) {
            _ if entry.despawned || entry.state.follows_camera() => return None,
            (_, Some(terrain), _) => terrain.size.with_y(0.0),
            (_, _, Some(water)) => water.or_default().size().extend(0.0).xzy(),
            (Some(Shape::Plane), ..) => Vec3::ONE.with_y(0.0),
            (Some(Shape::Cube), ..) if entry.pose.scale.xz().min_element() >= SLAB_PROPORTION * entry.pose.scale.y => {
                Vec3::ONE
            }
            _ => return None,
        };
        let matrix = self.world_from_node(id);
        let is_level = matrix.y_axis.normalize_or_zero().y > 0.99;
        let width = (size.x * matrix.x_axis.length()).min(size.z * matrix.z_axis.length());
        is_level.then(|| FloorMesh { height: matrix.transform_point3(Vec3::Y * size.y / 2.0).y, width })
    }
}
