//! Fills the path of each object that has a trail or particles from its table's rows, so that it needs no ticks.
//!
//! All of a path's points use the parent's transform and the object's own pose as they are at the displayed moment.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Affine3A;

use super::Tracks;
use super::schedule::{ALWAYS, Schedule};
use crate::id::{NodeId, Slot};
use crate::playback::Playback;
use crate::playback::rings::PathPoint;
use crate::scene::{Instant, Movements, Nanos, NodeState, SECOND, Tracked, Trajectory};
use crate::weight::weigh_fields;

/// A path is filled some way into the future, so that it is refilled only this many times in each span of
/// `Path::seconds`.
const FILLS_PER_LENGTH: Nanos = 4;
/// All paths together keep about this many points, so that they are quick to draw.
const POINT_BUDGET: usize = 250_000;
/// A path may keep this many points however many paths there are.
const FEWEST_POINTS: usize = 16;

#[derive(Clone, Default)]
pub struct Trails {
    /// The world times for which each slot's path holds.
    schedule: Schedule,
    /// The world transform that each object's parent had when the paths were filled.
    parents: BTreeMap<NodeId, Affine3A>,
    /// The most points that a path could have when the paths were filled.
    most_points: usize,
}

weigh_fields!(Trails { heap: [schedule, parents], inline: [most_points] });

impl Trails {
    /// Marks the path of a new or changed object for filling, and starts to watch the object's parent.
    pub fn add(&mut self, node: &NodeState) {
        self.schedule.expire(node.id.slot());
        if let Some(parent) = node.parent {
            self.parents.entry(parent).or_insert(Affine3A::NAN);
        }
    }
}

impl Tracks {
    /// Marks for filling the path of each object that a tick has moved by a jump.
    pub(in crate::playback) fn note_jumps(&mut self, jumps: &Movements) {
        for slot in slots_below(jumps, self.objects.len()) {
            if self.object(slot).is_some() {
                self.trails.schedule.expire(slot);
            }
        }
    }
}

impl Playback {
    /// Marks for filling the path of each object whose new movement changes that path.
    pub(in crate::playback) fn note_movements_of_tracks(&mut self, movements: &Movements) {
        if !self.paths.has_tracked() {
            return;
        }
        for slot in slots_below(movements, self.tracks.objects.len()) {
            if self.tracks.object(slot).is_some() && self.movement_shifts_path(slot) {
                self.tracks.trails.schedule.expire(slot);
            }
        }
    }

    /// Fills the paths that do not hold at the world time `now`.
    pub(super) fn update_tracked_paths(&mut self, now: Nanos) {
        if !self.paths.has_tracked() {
            return;
        }
        let share_of_budget = POINT_BUDGET / self.paths.by_slot.len();
        let most_points = share_of_budget.min(self.paths.most_points() as usize).max(FEWEST_POINTS);
        let mut trails = std::mem::take(&mut self.tracks.trails);
        let has_new_budget = trails.most_points != most_points;
        trails.most_points = most_points;
        let moved_parents = self.update_parents(&mut trails.parents);
        if has_new_budget || !moved_parents.is_empty() {
            for slot in self.paths.tracked_slots() {
                let parent = self.slot(slot).and_then(|node| node.parent);
                if has_new_budget || parent.is_some_and(|parent| moved_parents.binary_search(&parent).is_ok()) {
                    trails.schedule.expire(slot);
                }
            }
        }

        let mut points = Vec::new();
        trails.schedule.renew(now, |slot| {
            let parent = self.slot(slot).and_then(|node| trails.parents.get(&node.parent?));
            self.fill_path(slot, now, parent.copied().unwrap_or_default(), most_points, &mut points)
        });
        self.tracks.trails = trails;
        self.paths.repack_if_sparse();
    }

    /// Updates the parents' world transforms, and returns the parents that have moved, in rising order.
    fn update_parents(&self, parents: &mut BTreeMap<NodeId, Affine3A>) -> Vec<NodeId> {
        let mut moved = Vec::new();
        parents.retain(|&id, world_from_parent| {
            let Some(node) = self.node(id) else { return false };
            let current = self.world_from_node(node, self.moment, None);
            if *world_from_parent != current {
                *world_from_parent = current;
                moved.push(id);
            }
            true
        });
        moved
    }

    /// Fills an object's path, and returns the world times for which it holds. `points` is scratch space.
    fn fill_path(
        &mut self,
        slot: Slot,
        now: Nanos,
        world_from_parent: Affine3A,
        most_points: usize,
        points: &mut Vec<PathPoint>,
    ) -> Range<Nanos> {
        let (Some(object), Some(path)) = (self.tracks.object(slot), self.paths.by_slot.get(&slot)) else {
            return ALWAYS;
        };
        let length = (f64::from(path.seconds) * SECOND as f64) as Nanos;
        // The spans are aligned to the clock, so that a path is the same whichever frames were shown.
        let period = (length / FILLS_PER_LENGTH).max(1);
        let start = now - now % period;
        let end = start + period;

        let trajectory = object.tracked.trajectory();
        let delay = object.tracked.delay;
        let first = trajectory.rows_reached_near(start - length - delay, object.row).saturating_sub(1);
        let last = trajectory.rows_reached_near(end - delay, object.row).min(trajectory.rows.len() - 1);
        let movement = &self.movements[slot];
        let changes_each_frame = movement.is_playing(self.moment) && self.movement_shifts_path(slot);
        // A path that is kept for many frames uses the movement's end, so that not even a rounding error from this
        // frame's blend gets into it.
        let own_pose =
            if changes_each_frame { movement.pose_at(self.moment, &self.waypoints) } else { movement.end.into() };
        points.clear();
        points.extend(thinned_rows(trajectory, first, last, most_points).map(|index| {
            let row = &trajectory.rows[index];
            let time = Instant::from_nanos(row.time + delay);
            // The orientation costs most of the work, so it is computed only for an emitter, whose particles read it.
            let point = if path.is_emitter {
                PathPoint::new(world_from_parent * Tracked::carried(own_pose, row.pose()).matrix(), time)
            } else {
                PathPoint::upright(world_from_parent.transform_point3(row.position + own_pose.position), time)
            };
            let is_break = index > first && !trajectory.glides_to(index);
            PathPoint { is_break: is_break.into(), ..point }
        }));
        self.paths.refill(slot, &points[points.len().saturating_sub(most_points)..]);
        if changes_each_frame { now..now + 1 } else { start..end }
    }

    /// Returns whether an object's own movement changes its path. A turn changes only the direction of particles.
    fn movement_shifts_path(&self, slot: Slot) -> bool {
        self.movements[slot].changes_position() || self.paths.by_slot.get(&slot).is_some_and(|path| path.is_emitter)
    }
}

/// Returns those of the movements' slots that are less than `end`.
fn slots_below(movements: &Movements, end: usize) -> impl Iterator<Item = Slot> {
    movements.runs.iter().flat_map(move |run| run.start..run.end.min(end as Slot))
}

/// Chooses about `most` of a trajectory's rows from `first` to `last`, and also those on either side of each gap or
/// jump. The stride is a power of two, so that the same rows stay chosen as the time passes.
fn thinned_rows(trajectory: &Trajectory, first: usize, last: usize, most: usize) -> impl Iterator<Item = usize> {
    let stride = (last - first).div_ceil(most - 2).next_power_of_two();
    (first..=last).filter(move |&row| {
        row & (stride - 1) == 0
            || row == first
            || row == last
            || !trajectory.glides_to(row)
            || !trajectory.glides_to(row + 1)
    })
}
