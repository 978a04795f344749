//! A ray, and its intersections with boxes and triangles.

use glam::{Vec2, Vec3, Vec3A};

use crate::scene::Sphere;
use crate::weight::weigh_inline;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: Vec3,
    /// The direction. Distances along the ray are measured in multiples of its length.
    pub direction: Vec3,
    /// The reciprocal of `direction`. It is clamped, so that a ray that runs along a box's side makes no NaN.
    inverse: Vec3,
}

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

weigh_inline!(Aabb);

/// Where a ray crosses a triangle.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub distance: f32,
    /// The barycentric weights of the triangle's second and third corners.
    pub weights: Vec2,
    pub is_counter_clockwise: bool,
}

impl Ray {
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, inverse: direction.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30)) }
    }

    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Returns the distance at which the ray enters a box, which is zero if it starts inside.
    pub fn enters(&self, aabb: &Aabb) -> Option<f32> {
        let to_min = (aabb.min - self.origin) * self.inverse;
        let to_max = (aabb.max - self.origin) * self.inverse;
        let entry = to_min.min(to_max).max_element().max(0.0);
        let exit = to_min.max(to_max).min_element();
        // The factor keeps rounding from losing a flat box (Ize 2013, "Robust BVH Ray Traversal").
        (entry <= exit * 1.00001 && !aabb.is_empty()).then_some(entry)
    }

    /// Intersects the ray with a triangle, by Möller and Trumbore's "Fast, Minimum Storage Ray/Triangle Intersection",
    /// 1997.
    pub(super) fn crosses(&self, [a, b, c]: [Vec3; 3]) -> Option<Crossing> {
        // Each triangle is widened by this much in barycentric units, so that no ray slips between two that share an
        // edge.
        const OVERLAP: f32 = 1e-4;
        let ab = b - a;
        let ac = c - a;
        let from_a = self.origin - a;
        let p = self.direction.cross(ac);
        let q = from_a.cross(ab);
        let determinant = ab.dot(p);
        let [u, v, distance] = [from_a.dot(p), self.direction.dot(q), ac.dot(q)].map(|value| value / determinant);
        let inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
        let crossing = Crossing { distance, weights: Vec2::new(u, v), is_counter_clockwise: determinant > 0.0 };
        (inside && distance >= 0.0).then_some(crossing)
    }
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Grows the box by a fraction of its size and by a few rounding errors, so that a ray along one of its sides is
    /// inside.
    pub fn padded(self, fraction: f32) -> Self {
        Self::padded_between(self.min.into(), self.max.into(), fraction)
    }

    /// Returns the `padded` box between two corners, which are in SIMD registers.
    #[inline]
    pub(super) fn padded_between(min: Vec3A, max: Vec3A, fraction: f32) -> Self {
        let rounding = 4.0 * f32::EPSILON * min.abs().max(max.abs());
        let margin = fraction * (max - min).max_element() + rounding;
        Self { min: (min - margin).into(), max: (max + margin).into() }
    }

    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn distance_to(&self, point: Vec3) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length()
    }
}

impl From<Sphere> for Aabb {
    fn from(Sphere { center, radius }: Sphere) -> Self {
        Self { min: center - radius, max: center + radius }
    }
}

impl FromIterator<Self> for Aabb {
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
