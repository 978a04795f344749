//! Keeps each object of a table at the displayed time. Its movement is one piece of its track, so a frame in which it
//! passes no row costs it nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Affine3A;

use super::Playback;
use super::rings::PathPoint;
use crate::id::{NodeId, Slot};
use crate::scene::{Instant, Movement, Nanos, NodeState, Pose, SECOND, Tracked};
use crate::weight::{weigh_fields, weigh_inline};

/// A path is filled for this part of its own length ahead, so that few frames have to fill it.
const AHEAD: Nanos = 4;
/// Points that all paths together should keep under, to be quick to draw.
const POINTS: usize = 250_000;

#[derive(Clone, Default)]
pub(super) struct Tracks {
    objects: BTreeMap<Slot, Object>,
    /// Where each parent was when the paths under it were filled.
    parents: BTreeMap<NodeId, Affine3A>,
    /// Whether a tick may have written over their movements or tints.
    pub is_disturbed: bool,
}

weigh_fields!(Tracks { heap: [objects, parents], inline: [is_disturbed] });

#[derive(Clone)]
struct Object {
    /// The world times for which its movement and its path hold.
    piece: Range<Nanos>,
    path: Range<Nanos>,
    is_shown: Option<bool>,
    /// As its keys have it.
    own: Pose,
}

weigh_inline!(Object);

impl Tracks {
    /// Follows a slot whose node changed, came or went.
    pub fn follow(&mut self, slot: Slot, node: Option<&NodeState>) {
        let old = self.objects.remove(&slot);
        if let Some(node) = node.filter(|node| node.tracked().is_some()) {
            let own = old.map_or(Pose::IDENTITY, |old| old.own);
            self.objects.insert(slot, Object { piece: 0..0, path: 0..0, is_shown: None, own });
            self.parents.extend(node.parent.map(|parent| (parent, Affine3A::NAN)));
        }
    }

    pub fn own_pose(&self, slot: Slot) -> Option<Pose> {
        self.objects.get(&slot).map(|object| object.own)
    }
}

impl Playback {
    pub(super) fn follow_tracks(&mut self) {
        if self.tracks.objects.is_empty() {
            return;
        }
        let (parents_moved, paths_before) = (self.parents_have_moved(), self.paths.version);
        let (now, is_disturbed) =
            (crate::scene::Calendar::nanos(self.moment.time), std::mem::take(&mut self.tracks.is_disturbed));
        let most = (POINTS / self.paths.by_slot.len().max(1)).clamp(16, self.paths.most_points().max(16) as usize);
        let mut points = Vec::new();
        for (&slot, object) in &mut self.tracks.objects {
            let (is_stale, path_is_stale) =
                (is_disturbed || !object.piece.contains(&now), parents_moved || !object.path.contains(&now));
            let Some(node) = self.nodes[slot as usize].as_ref().filter(|_| is_stale || path_is_stale) else { continue };
            let Some(tracked) = node.tracked() else { continue };
            let movement = &mut self.movements[slot];
            let is_overwritten = !movement.is_timed();
            if is_overwritten {
                object.own = movement.end.into();
            }
            if is_stale {
                let piece = tracked.piece(self.moment.time);
                let span = piece.span.start.saturating_add(tracked.delay)..piece.span.end.saturating_add(tracked.delay);
                let seconds = span.end.saturating_sub(span.start) as f64 / SECOND as f64;
                if is_overwritten || span != object.piece {
                    *movement = Movement::timed(
                        piece.ends.map(|end| Tracked::carried(object.own, end)),
                        Instant::from_nanos(span.start),
                        seconds as f32,
                    );
                    self.movement_log.add(slot);
                }
                if object.is_shown.replace(piece.is_shown) != Some(piece.is_shown) {
                    self.node_log.add(slot);
                    self.light_version += u64::from(!self.lights.is_empty());
                }
                if let Some(&tint) = tracked.trajectory().colors.get(piece.row) {
                    self.styles.set_tint(slot, tint);
                }
                object.piece = span;
            }
            if path_is_stale || is_overwritten {
                object.path = Nanos::MIN..Nanos::MAX;
                let Some(path) = self.paths.by_slot.get_mut(&slot) else { continue };
                let length = (f64::from(path.seconds) * SECOND as f64) as Nanos;
                let ahead = (length / AHEAD).max(1);
                object.path = now - now % ahead..now - now % ahead + ahead;
                let parent =
                    node.parent.and_then(|parent| self.tracks.parents.get(&parent).copied()).unwrap_or_default();
                path_through(tracked, object.path.start - length..object.path.end, most, &mut points, |place| {
                    parent * Tracked::carried(object.own, place).matrix()
                });
                self.paths.rings.refill(&mut path.ring, &points[points.len().saturating_sub(most)..]);
                self.paths.version += 1;
            }
        }
        if self.paths.version != paths_before {
            self.paths.repack_if_sparse();
        }
    }

    fn parents_have_moved(&mut self) -> bool {
        let (mut parents, mut have_moved) = (std::mem::take(&mut self.tracks.parents), false);
        parents.retain(|&id, before| {
            let Some(now) = self.node(id).map(|node| self.world_from_node(node, self.moment, None)) else {
                return false;
            };
            have_moved |= std::mem::replace(before, now) != now;
            true
        });
        self.tracks.parents = parents;
        have_moved
    }
}

/// The rows that span some world times. Of too many, it keeps the same ones whichever times are asked for.
fn path_through(
    tracked: &Tracked,
    times: Range<Nanos>,
    most: usize,
    points: &mut Vec<PathPoint>,
    world_from: impl Fn(Pose) -> Affine3A,
) {
    let trajectory = tracked.trajectory();
    let first = trajectory.reached(times.start - tracked.delay).saturating_sub(1);
    let last = trajectory.reached(times.end - tracked.delay).min(trajectory.rows.len() - 1);
    let stride = (last - first).div_ceil(most - 2).next_power_of_two();
    let is_kept = |&row: &usize| {
        row % stride == 0 || row == first || row == last || !trajectory.glides_to(row) || !trajectory.glides_to(row + 1)
    };
    points.clear();
    points.extend((first..=last).filter(is_kept).map(|index| {
        let row = &trajectory.rows[index];
        let point = PathPoint::new(world_from(row.pose()), Instant::from_nanos(row.time + tracked.delay));
        PathPoint { is_break: (index > first && !trajectory.glides_to(index)).into(), ..point }
    }));
}
