//! Bounds on a transform that changes, so that one box holds a node for a whole tick or a whole clip.

use glam::{Affine3A, Mat3A, Vec4};

use crate::scene::{ClipExtent, Movement, Pose, Sphere};

/// Every transform that it stands for takes a point p to within `slide + swing × |p|` of where `matrix` does.
#[derive(Clone, Copy)]
pub struct Sweep {
    matrix: Affine3A,
    slide: f32,
    swing: f32,
    /// The most that any of them lengthens a vector by, and the most that `matrix` does.
    stretch: f32,
    matrix_stretch: f32,
}

impl Sweep {
    pub fn resting(pose: &Pose) -> Self {
        let stretch = pose.scale.abs().max_element();
        Self { matrix: pose.matrix(), slide: 0.0, swing: 0.0, stretch, matrix_stretch: stretch }
    }

    /// `waypoints` are those of the movement's own tick, or none.
    pub fn along(movement: &Movement, waypoints: &[Vec4]) -> Self {
        let (start, end) = (Pose::from(movement.start), Pose::from(movement.end));
        let slide = match movement.waypoints() {
            Some(rows) => {
                let way = waypoints.get(rows).unwrap_or_default().iter();
                way.map(|point| point.truncate().distance(end.position)).fold(0.0, f32::max)
            }
            None => start.position.distance(end.position) + movement.bend.length() / 8.0,
        };
        // The angle between unit quaternions a chord apart is under 2.3 chords. A turn is taken out and put back.
        let apart = |sign: f32| (Vec4::from(start.rotation) - sign * Vec4::from(end.rotation)).length();
        let angle = 2.3 * apart(1.0).min(apart(-1.0)) + 2.0 * movement.turn.length();
        let stretch = start.scale.abs().max(end.scale.abs()).max_element();
        let swing = (start.scale - end.scale).abs().max_element() + stretch * angle.min(2.0);
        Self { slide, swing, stretch, ..Self::resting(&end) }
    }

    /// The same, or anything that clips make of it.
    pub(super) fn with_clips(self, extent: ClipExtent) -> Self {
        let (slide, stretch) =
            (extent.offset.max(self.matrix.translation.length() + self.slide), self.stretch.max(extent.scale));
        Self { matrix: Affine3A::ZERO, slide, swing: stretch, stretch, matrix_stretch: 0.0 }
    }

    /// The same, turned any way about its origin.
    pub(super) fn turned_any_way(self) -> Self {
        Self {
            matrix: Affine3A { matrix3: Mat3A::ZERO, ..self.matrix },
            swing: self.stretch,
            matrix_stretch: 0.0,
            ..self
        }
    }

    pub(super) fn then(&self, child: &Self) -> Self {
        let (stretch, matrix_stretch) = (self.stretch * child.stretch, self.matrix_stretch * child.matrix_stretch);
        Self {
            matrix: self.matrix * child.matrix,
            slide: self.slide + self.swing * child.matrix.translation.length() + self.stretch * child.slide,
            swing: (self.swing * child.matrix_stretch + self.stretch * child.swing).min(stretch + matrix_stretch),
            stretch,
            matrix_stretch,
        }
    }

    /// About all the places that a sphere is taken to.
    pub(super) fn cover(&self, Sphere { center, radius }: Sphere) -> Sphere {
        let radius = self.stretch * radius + self.slide + self.swing * center.length();
        Sphere { center: self.matrix.transform_point3(center), radius }
    }
}
