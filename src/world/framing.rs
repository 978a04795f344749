//! What a camera that nobody placed must frame: the first picture, and then all that a feed moves out of it.

use glam::Affine3A;

use super::{Entry, World};
use crate::id::NodeId;
use crate::scene::{Blend, Sphere};

/// How much wider than what has been seen the view aims to be, so that data seldom outruns it.
const HEADROOM: f32 = 1.2;
/// How fast each of the two smoothing stages closes its gap, per second.
const RATE: f64 = 6.0;

/// The state of a view that has begun to widen.
pub(super) struct Widening {
    /// Encloses all that has been shown.
    seen: Sphere,
    /// The first of the two stages. With one alone, the view would start with a jolt.
    leading: Sphere,
}

impl World {
    /// Has a view that frames the scene widen from now on, so that all that moves stays in sight.
    pub(crate) fn keep_in_sight(&mut self) {
        self.keeps_in_sight = true;
    }

    /// Has the camera frame these too from its first picture, and gives all that it frames.
    pub(crate) fn widen_subject(&mut self, mut spheres: Vec<Sphere>) -> Option<Sphere> {
        spheres.extend(self.summary.subject);
        self.summary.subject = Sphere::enclosing(&spheres);
        self.summary.subject
    }

    /// Moves `summary.widened` on by one tick. It must run while the tick's changes are still pending.
    pub(super) fn widen_view(&mut self) {
        let is_framing = self.keeps_in_sight && self.summary.camera.is_none();
        let Some(subject) = self.summary.subject.filter(|_| is_framing) else { return };
        let seen = self.grown_by_touched(self.widening.as_ref().map_or(subject, |widening| widening.seen));
        if seen == subject {
            return;
        }
        let share = 1.0 - (-RATE * (self.clock.time - self.clock.previous_time).as_secs_f64()).exp() as f32;
        let goal = Sphere { radius: seen.radius * HEADROOM, ..seen };
        let leading = self.widening.as_ref().map_or(subject, |widening| widening.leading);
        let leading = approach(leading, goal, share);
        self.summary.widened = Some(approach(self.summary.widened.unwrap_or(subject), leading, share));
        self.widening = Some(Widening { seen, leading });
    }

    /// Grows a sphere to hold the nodes that this tick touched, and all under them.
    fn grown_by_touched(&self, mut seen: Sphere) -> Sphere {
        let moved = self.pending.steps.iter().map(|step| step.id);
        let only_edited = self.pending.edited.iter().copied().filter(|&id| !self.has_step(&self.nodes[id]));
        // A crowd shares one parent, which is looked at once.
        let mut parent = (None, Some(Affine3A::IDENTITY));
        let mut unvisited = Vec::new();
        for id in moved.chain(only_edited) {
            let entry = &self.nodes[id];
            if entry.state.parent != parent.0 {
                parent = (entry.state.parent, self.untouched_space(entry.state.parent));
            }
            unvisited.extend(parent.1.map(|world_from_parent| (entry, world_from_parent)));
            while let Some((entry, world_from_parent)) = unvisited.pop() {
                if entry.state.visible && !entry.despawned {
                    let world_from_node = world_from_parent * entry.pose.matrix();
                    seen = drawn_spheres(entry, world_from_node).fold(seen, grown);
                    unvisited.extend(entry.children.iter().map(|&child| (&self.nodes[child], world_from_node)));
                }
            }
        }
        seen
    }

    /// A parent's matrix. `None` if it is hidden, or if it is visited anyway because it or an ancestor was touched.
    fn untouched_space(&self, parent: Option<NodeId>) -> Option<Affine3A> {
        let Some(parent) = parent else { return Some(Affine3A::IDENTITY) };
        let is_at_rest = |entry: &Entry| entry.state.visible && !entry.edited && !self.has_step(entry);
        self.lineage(parent).all(is_at_rest).then(|| self.world_from_node(parent))
    }

    fn has_step(&self, entry: &Entry) -> bool {
        self.pending.steps.get(entry.step_index as usize).is_some_and(|step| step.id == entry.state.id)
    }
}

fn drawn_spheres(entry: &Entry, world_from_node: Affine3A) -> impl Iterator<Item = Sphere> {
    let of_parts = entry.state.parts().iter().map(|part| part.mesh.bounds);
    let of_line = entry.state.line().and_then(|line| Sphere::around(line.polyline.points.iter().copied()));
    of_parts.chain(of_line).map(move |sphere| sphere.transformed(world_from_node))
}

/// Grows a sphere just enough to hold another, as in Ritter's algorithm.
fn grown(seen: Sphere, other: Sphere) -> Sphere {
    let distance = seen.center.distance(other.center);
    // A mesh's sphere is looser than the vertices that were framed, so one whose middle is in sight counts as in sight.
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

/// Goes a share of the way to a sphere that encloses this one. The radius goes by its logarithm, as a zoom is felt.
fn approach(from: Sphere, to: Sphere, share: f32) -> Sphere {
    let radius = from.radius * (to.radius / from.radius).powf(share);
    let amount = (radius - from.radius) / (to.radius - from.radius);
    if amount.is_finite() { from.blend(&to, amount.clamp(0.0, 1.0)) } else { to }
}
