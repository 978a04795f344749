//! Bounding spheres.

use glam::{Affine3A, Vec3};

use super::Blend;
use crate::weight::weigh_inline;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

weigh_inline!(Sphere);

impl Sphere {
    /// Returns a sphere that holds all the points, centred on their bounding box. Returns `None` if there are none.
    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> Option<Self> {
        let (low, high) = points.clone().map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let center = low.midpoint(high);
        let radius = points.map(|point| point.distance_squared(center)).fold(0.0, f32::max).sqrt();
        Some(Self { center, radius })
    }

    /// Returns a sphere that holds all the finite spheres, or `None` if there are none.
    pub fn enclosing(spheres: &[Self]) -> Option<Self> {
        let finite = spheres.iter().filter(|sphere| sphere.center.is_finite() && sphere.radius.is_finite());
        let corners = finite.clone().flat_map(|sphere| [sphere.center - sphere.radius, sphere.center + sphere.radius]);
        let center = Self::around(corners)?.center;
        Some(Self { center, radius: finite.map(|own| own.center.distance(center) + own.radius).fold(0.0, f32::max) })
    }

    /// Returns a sphere that holds this one after a transform.
    pub fn transformed(self, matrix: Affine3A) -> Self {
        // Gershgorin's bound on the largest scale factor is exact without shear, and conservative with it.
        let gram = (matrix.matrix3.transpose() * matrix.matrix3).abs();
        let max_scale = (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt();
        Self { center: matrix.transform_point3(self.center), radius: self.radius * max_scale }
    }
}

impl Blend for Sphere {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self { center: self.center.blend(&to.center, amount), radius: self.radius.blend(&to.radius, amount) }
    }
}
