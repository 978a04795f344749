//! Finds what a ray hits or a sphere holds, without testing every node or every triangle.

mod bvh;
mod index;
mod mesh;
mod ray;
mod sweep;
mod triangles;

pub use bvh::{morton_code, spatial_order};
pub use index::{Hit, SpatialIndex, sweep_in_world, swept_box};
pub use ray::{Aabb, Ray};
pub use sweep::Sweep;
pub use triangles::TriangleTree;
