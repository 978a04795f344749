//! Measures how well the camera sees a node, for a label with `occlude`.
//!
//! Rays go from the camera to a spiral of points across the node. Where two neighbouring rays disagree, the edge between
//! them is found by bisection. So the result changes smoothly as a wall moves past, and needs no earlier frame.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, BVec3, Mat2, Vec2, Vec3};

use super::displayed::Displayed;
use crate::keys::Alpha;
use crate::scene::{Aabb, Lens, NodeState, PICTURE_POINTS, Part, Posed, Ray, SpatialIndex, Viewpoint, bones};

/// The spiral has this many chords, which make three turns.
const CHORDS: u8 = 12;
const BISECTIONS: u8 = 6;
/// The spiral's radius, as a share of the node's. It leaves out the corners of the node's box, which are often empty.
const REACH: f32 = 0.9;
/// The least radius of a node on the picture, in points. A node that is a mere point takes this far to go out of sight.
const LEAST_RADIUS: f32 = 10.0;
/// A ray stops short of the node by the length of this many points, so that a surface does not hide what lies on it.
const DEPTH_BIAS: f32 = 2.0;
/// A node is out of sight if less than this share of it shows.
const HIDDEN_SHARE: f32 = 0.02;
/// A node is in full sight if this share of it shows. It is under the half that shows of a point on the ground.
const SEEN_SHARE: f32 = 0.4;

/// The node that is looked for, and the room that it takes up.
struct Subject<'a> {
    node: &'a NodeState,
    /// The transform of the box. It is the node's own, or only its translation if the node is scaled to nothing.
    world_from_box: Affine3A,
    bounds: Aabb,
}

impl Displayed<'_> {
    /// Returns 1 if a node is in sight in a picture of this aspect ratio, falling to 0 as the scene hides it.
    pub(super) fn visibility(&self, node: &NodeState, aspect: f32) -> f32 {
        let Some(viewpoint) = self.viewpoint() else { return 1.0 };
        let share = self.playback.search(self.moment, Some(viewpoint), |index, scene| {
            let subject = scene.subject(index, node);
            scene.share_in_sight(index, &subject, viewpoint, aspect)
        });
        ((share - HIDDEN_SHARE) / (SEEN_SHARE - HIDDEN_SHARE)).clamp(0.0, 1.0)
    }

    /// Returns what a label's node stands for: its own mesh or model, or else those of its descendants. With neither it
    /// is a point, unless it lies at its parent's origin. Then it is a second label of that parent.
    fn subject<'a>(&'a self, index: &mut SpatialIndex, node: &'a NodeState) -> Subject<'a> {
        let has_looks = |node: &NodeState| node.parts.is_some() || node.rig().is_some();
        let members = if has_looks(node) {
            let in_model = node.rig().into_iter().flat_map(|rig| &rig.nodes).filter_map(|&id| self.node(id));
            in_model.chain([node]).collect()
        } else {
            index.subtree(self, node)
        };
        let world_from_node = self.world_from_node(node);
        let world_from_box = if world_from_node.matrix3.determinant().is_normal() {
            world_from_node
        } else {
            Affine3A::from_translation(world_from_node.translation.into())
        };
        let box_from_world = world_from_box.inverse();
        let shown = members.into_iter().filter(|member| member.parts.is_some() && self.is_shown(member));
        let bounds: Aabb = shown.map(|member| self.bounds_in(box_from_world, member)).collect();
        if !bounds.is_empty() {
            return Subject { node, world_from_box, bounds };
        }
        match node.parent.and_then(|parent| self.node(parent)) {
            Some(parent) if has_looks(parent) && self.local_pose(node).position == Vec3::ZERO => {
                self.subject(index, parent)
            }
            _ => Subject { node, world_from_box, bounds: Aabb::at(Vec3::ZERO) },
        }
    }

    /// Returns a box around a node's own meshes as they are posed, in the space that `box_from_world` leads to.
    fn bounds_in(&self, box_from_world: Affine3A, node: &NodeState) -> Aabb {
        let box_from_node = box_from_world * self.world_from_node(node);
        let of_part = |Part { mesh, .. }: &Part| -> Aabb {
            if let Some(bones) = bones(self, node, mesh) {
                let spheres = mesh.joint_bounds.iter().zip(bones);
                return spheres
                    .filter_map(|(sphere, bone)| Some(Aabb::from((*sphere)?.transformed(box_from_world * bone))))
                    .collect();
            }
            let [min, max] = mesh.corners;
            let corner = |bits: u8| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit == 0)), min, max);
            (0..8).map(|bits| Aabb::at(box_from_node.transform_point3(corner(bits)))).collect()
        };
        node.parts().iter().map(of_part).collect()
    }

    /// Returns the share of the spiral that the camera sees. It stops counting at `SEEN_SHARE`.
    fn share_in_sight(
        &self,
        index: &mut SpatialIndex,
        subject: &Subject<'_>,
        viewpoint: &Viewpoint,
        aspect: f32,
    ) -> f32 {
        let center = subject.world_from_box.transform_point3(subject.bounds.center());
        let Some((middle, depth)) = viewpoint.project(center, aspect) else { return 1.0 };
        let spread = if matches!(viewpoint.lens, Lens::Perspective { .. }) { depth } else { 1.0 };
        let metres_per_point = 2.0 * viewpoint.half_extent(aspect).y * spread / PICTURE_POINTS;
        let ellipse = subject.ellipse(viewpoint, metres_per_point);
        let box_from_world = subject.world_from_box.inverse();
        let forward = viewpoint.rotation * Vec3::NEG_Z;

        let mut clearness = |on_disc: Vec2| {
            let ray = viewpoint.ray(middle + ellipse * on_disc, aspect);
            let in_box =
                Ray::new(box_from_world.transform_point3(ray.origin), box_from_world.transform_vector3(ray.direction));
            let to_middle = depth / ray.direction.dot(forward);
            let to_subject = in_box.enters(&subject.bounds).map_or(to_middle, |entry| entry.min(to_middle));
            let limit = to_subject - DEPTH_BIAS * metres_per_point;
            1.0 - index.opacity_along(self, &ray, limit, |node, part| self.opacity(node, part, subject))
        };
        let mut share = 0.0;
        let mut start = Probe::new(spiral(0), &mut clearness);
        for chord in 1..=CHORDS {
            let end = Probe::new(spiral(chord), &mut clearness);
            share += mean_between(start, end, BISECTIONS, &mut clearness) / f32::from(CHORDS);
            if share >= SEEN_SHARE {
                break;
            }
            start = end;
        }
        share
    }

    /// Returns how much a mesh hides of the subject behind it. A deformed mesh hides nothing, because a ray would have
    /// to pose all of its vertices.
    fn opacity(&self, node: &NodeState, part: &Part, subject: &Subject<'_>) -> f32 {
        let material = &self.playback.materials[part.material as usize].from;
        let is_see_through = matches!(material.alpha, Alpha::Blend | Alpha::Add) || material.factors.transmission > 0.0;
        let is_own = || self.lineage(node).any(|ancestor| ancestor.id == subject.node.id);
        if is_see_through || part.mesh.is_deformed() || is_own() || !self.is_shown(node) {
            return 0.0;
        }
        self.playback.styles.tint_alpha(self.lineage(node).map(|node| node.id.slot()), self.moment)
    }
}

impl Subject<'_> {
    /// Returns the matrix that takes the unit disc to the ellipse that the subject fills on the picture, in points.
    /// That is the outline of the ellipsoid within its box, and the matrix is the Cholesky factor of its covariance.
    fn ellipse(&self, viewpoint: &Viewpoint, metres_per_point: f32) -> Mat2 {
        let radii = (self.bounds.max - self.bounds.min) * REACH / 2.0 / metres_per_point;
        let along = |axis: Vec3| radii * (self.world_from_box.matrix3.transpose() * (viewpoint.rotation * axis));
        let right = along(Vec3::X);
        let down = along(Vec3::NEG_Y);
        let least = LEAST_RADIUS * LEAST_RADIUS;
        let width = (right.length_squared() + least).sqrt();
        let slant = right.dot(down) / width;
        let height = ((down.length_squared() - slant * slant).max(0.0) + least).sqrt();
        Mat2::from_cols(Vec2::new(width, slant), Vec2::new(0.0, height))
    }
}

/// A point of the unit disc, and how clear the ray to it is.
#[derive(Clone, Copy)]
struct Probe {
    at: Vec2,
    clearness: f32,
}

impl Probe {
    fn new(at: Vec2, clearness: &mut impl FnMut(Vec2) -> f32) -> Self {
        Self { at, clearness: clearness(at) }
    }
}

/// Returns a corner of Fermat's spiral, which covers the unit disc evenly. The chords run diagonally, because most
/// edges are level or upright, and one that ran along a chord would hide it all at once.
fn spiral(corner: u8) -> Vec2 {
    let corner = f32::from(corner);
    Vec2::from_angle(corner * FRAC_PI_2) * ((corner + 1.0) / (f32::from(CHORDS) + 1.0)).sqrt()
}

/// Returns the mean clearness along a chord. It is taken to be even wherever two probes agree.
fn mean_between(start: Probe, end: Probe, bisections: u8, clearness: &mut impl FnMut(Vec2) -> f32) -> f32 {
    if start.clearness == end.clearness || bisections == 0 {
        return start.clearness.midpoint(end.clearness);
    }
    let middle = Probe::new(start.at.midpoint(end.at), clearness);
    let first_half = mean_between(start, middle, bisections - 1, clearness);
    first_half.midpoint(mean_between(middle, end, bisections - 1, clearness))
}
