//! Finding what a ray meets or a sphere holds, without looking at every node or every triangle.

mod bvh;
mod index;
mod mesh;
mod ray;
mod sweep;

pub use index::{Hit, SpatialIndex};
pub use mesh::TriangleTree;
pub use ray::Ray;
pub use sweep::Sweep;
