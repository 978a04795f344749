//! Measures what a camera that nobody placed must frame: the first picture, and then all that a feed moves out of it.

use glam::Affine3A;

use super::{Entry, World};
use crate::id::NodeId;
use crate::scene::{Blend, Sphere};

/// The view aims to be this many times wider than what has been seen, so that data seldom outruns it.
const HEADROOM: f32 = 1.2;
/// The rate at which each of the two smoothing stages closes its gap, per second.
const RATE: f64 = 6.0;

/// The state of a view that widens to keep a feed in sight. The result is `Framing::widened`.
#[derive(Default)]
pub(super) struct Widening {
    is_enabled: bool,
    /// The sphere around all that has been shown, once that has outgrown the first picture.
    seen: Option<Sphere>,
    /// The output of the first of two smoothing stages. With one stage alone, the view would start with a jolt.
    leading: Option<Sphere>,
}

impl World {
    /// Makes a view that frames the scene widen from now on, so that all that moves stays in sight.
    pub(crate) fn keep_in_sight(&mut self) {
        self.widening.is_enabled = true;
    }

    /// Adds these spheres to what the camera frames from its first picture, and returns the new subject.
    pub(crate) fn widen_subject(&mut self, mut spheres: Vec<Sphere>) -> Option<Sphere> {
        let framing = &mut self.summary.framing;
        spheres.extend(framing.subject);
        framing.subject = Sphere::enclosing(&spheres);
        framing.subject
    }

    /// Moves `Framing::widened` on by one tick. It must run while the tick's changes are still pending.
    pub(super) fn widen_view(&mut self) {
        if !self.widening.is_enabled || self.summary.camera.node.is_some() {
            return;
        }
        let Some(subject) = self.summary.framing.subject else { return };
        let seen = self.grown_by_touched(self.widening.seen.unwrap_or(subject));
        if seen == subject {
            return;
        }
        let share = 1.0 - (-RATE * (self.clock.time - self.clock.previous_time).as_secs_f64()).exp() as f32;
        let goal = Sphere { radius: seen.radius * HEADROOM, ..seen };
        let leading = approach(self.widening.leading.unwrap_or(subject), goal, share);
        let framing = &mut self.summary.framing;
        framing.widened = Some(approach(framing.widened.unwrap_or(subject), leading, share));
        self.widening.seen = Some(seen);
        self.widening.leading = Some(leading);
    }

    /// Grows a sphere to hold the nodes that this tick touched, and all under them.
    fn grown_by_touched(&self, mut seen: Sphere) -> Sphere {
        let moved = self.pending.steps.iter().map(|step| step.id);
        let only_edited = self.pending.edited.iter().copied().filter(|&id| !self.has_step(&self.nodes[id]));
        // The nodes of a crowd share one parent, so the last parent's matrix is kept.
        let mut parent = None;
        let mut parent_matrix = Some(Affine3A::IDENTITY);
        let mut unvisited = Vec::new();
        for id in moved.chain(only_edited) {
            let entry = &self.nodes[id];
            if entry.state.parent != parent {
                parent = entry.state.parent;
                parent_matrix = self.untouched_space(parent);
            }
            unvisited.extend(parent_matrix.map(|world_from_parent| (entry, world_from_parent)));
            while let Some((entry, world_from_parent)) = unvisited.pop() {
                if entry.state.visible && !entry.despawned {
                    let world_from_node = world_from_parent * entry.pose.matrix();
                    seen = drawn_spheres(entry, world_from_node).fold(seen, grown);
                    unvisited.extend(
                        self.nodes.children(entry.state.id).iter().map(|&child| (&self.nodes[child], world_from_node)),
                    );
                }
            }
        }
        seen
    }

    /// Returns a parent's world matrix. It is `None` if the parent or an ancestor is hidden. It is also `None` if one
    /// of them was touched, since the children are then visited from there.
    fn untouched_space(&self, parent: Option<NodeId>) -> Option<Affine3A> {
        let Some(parent) = parent else { return Some(Affine3A::IDENTITY) };
        let is_at_rest = |entry: &Entry| entry.state.visible && !entry.edited && !self.has_step(entry);
        if self.lineage(parent).all(is_at_rest) { Some(self.world_from_node(parent)) } else { None }
    }

    /// Returns whether this tick has changed a node's pose.
    fn has_step(&self, entry: &Entry) -> bool {
        self.pending.steps.get(entry.step_index as usize).is_some_and(|step| step.id == entry.state.id)
    }
}

/// Returns the world-space bounding spheres of a node's meshes and its line.
fn drawn_spheres(entry: &Entry, world_from_node: Affine3A) -> impl Iterator<Item = Sphere> {
    let of_parts = entry.state.parts().iter().map(|part| part.mesh.bounds);
    let of_line = entry.state.line().and_then(|line| Sphere::around(line.polyline.points.iter().copied()));
    of_parts.chain(of_line).map(move |sphere| sphere.transformed(world_from_node))
}

/// Grows a sphere just enough to hold another, as in Ritter's algorithm.
fn grown(seen: Sphere, other: Sphere) -> Sphere {
    let distance = seen.center.distance(other.center);
    // A mesh's sphere is looser than the vertices that were framed, so one whose middle is in sight counts as in sight,
    // unless it is much larger than `seen`.
    let is_in_sight = distance <= seen.radius && other.radius <= HEADROOM * seen.radius;
    if is_in_sight || !(distance + other.radius).is_finite() {
        return seen;
    }
    if distance + seen.radius <= other.radius {
        return other;
    }
    let radius = (seen.radius + distance + other.radius) / 2.0;
    Sphere { center: seen.center.lerp(other.center, (radius - seen.radius) / distance), radius }
}

/// Moves a sphere a share of the way to one that encloses it. The radius changes by ratios, so that the zoom looks
/// even.
fn approach(from: Sphere, to: Sphere, share: f32) -> Sphere {
    let radius = from.radius * (to.radius / from.radius).powf(share);
    let amount = (radius - from.radius) / (to.radius - from.radius);
    if amount.is_finite() { from.blend(&to, amount.clamp(0.0, 1.0)) } else { to }
}
