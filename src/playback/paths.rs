//! The recent world positions of each node that has a trail or particles.
//!
//! Points are taken tick by tick and never by frame, so a path is the same whichever frames were shown. A table's
//! object takes its points from its rows instead, in `tracks/trails.rs`.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Playback;
use super::rings::{PathPoint, Ring, Rings};
use crate::id::Slot;
use crate::limits;
use crate::scene::{Emitter, Moment, NodeState, Posed, TrailState};
use crate::weight::{weigh_fields, weigh_inline};

/// The most points that one path keeps, however few paths there are.
const MOST_POINTS: usize = 4096;
/// A segment is subdivided while the node strays from its chord by more than this fraction of the chord's length.
const FLATNESS: f32 = 0.008;
/// A segment of an emitter's path is also subdivided while the emitter turns by more than about this many radians.
const MOST_TURN: f32 = 0.15;
/// A segment that lasts this many seconds or fewer is not subdivided.
const SHORTEST_SEGMENT: f32 = 0.008;
/// A tick is divided into at most this many segments.
const MOST_SEGMENTS: f32 = 64.0;

#[derive(Clone, Default)]
pub struct Paths {
    pub by_slot: BTreeMap<Slot, Path>,
    pub rings: Rings,
    /// This counts changes to the set of paths, to their nodes' keys and to their `Ring`s. `Rings::log` records which
    /// points changed.
    pub(super) version: u64,
    /// The number of paths that belong to tables' objects.
    tracked_count: usize,
}

weigh_fields!(Paths { heap: [by_slot, rings], inline: [version, tracked_count] });

#[derive(Clone, Default)]
pub struct Path {
    pub ring: Ring,
    /// How far into the past the trail or the particles read the path.
    pub(super) seconds: f32,
    /// Whether the node is a table's object.
    is_tracked: bool,
    /// Whether the node emits particles, which need its orientation as well as its position.
    pub(super) is_emitter: bool,
}

weigh_inline!(Path);

impl Paths {
    /// Adds, updates or removes a slot's path, after its node has been spawned, changed or despawned.
    pub(super) fn replace(&mut self, slot: Slot, node: Option<&NodeState>) {
        let trail_seconds = node.and_then(NodeState::trail).map(|trail| TrailState::from(trail).seconds);
        let particle_seconds = node.and_then(NodeState::emitter).map(Emitter::longest_life);
        let Some(seconds) = trail_seconds.into_iter().chain(particle_seconds).reduce(f32::max) else {
            return self.remove(slot);
        };
        let path = self.by_slot.entry(slot).or_default();
        path.seconds = seconds;
        path.is_emitter = particle_seconds.is_some();
        self.tracked_count -= usize::from(path.is_tracked);
        path.is_tracked = node.and_then(NodeState::tracked).is_some();
        self.tracked_count += usize::from(path.is_tracked);
        self.version += 1;
    }

    fn remove(&mut self, slot: Slot) {
        if let Some(path) = self.by_slot.remove(&slot) {
            self.rings.free(&path.ring);
            self.tracked_count -= usize::from(path.is_tracked);
            self.version += 1;
        }
    }

    /// Empties the trail of a node that is shown again, since it may be reused for something else, as in a pool of
    /// bullets. The path of an emitter or of a table's object is kept.
    pub(super) fn restart_trail(&mut self, slot: Slot) {
        let Some(path) = self.by_slot.get_mut(&slot) else { return };
        if !path.is_emitter && !path.is_tracked && path.ring.count > 0 {
            path.ring.drop_oldest(path.ring.count);
        }
    }

    pub(super) fn has_tracked(&self) -> bool {
        self.tracked_count > 0
    }

    /// Returns the slots of the paths that belong to tables' objects.
    pub(super) fn tracked_slots(&self) -> impl Iterator<Item = Slot> {
        self.by_slot.iter().filter(|(_, path)| path.is_tracked).map(|(&slot, _)| slot)
    }

    /// Returns whether any path takes its points from ticks.
    fn has_sampled(&self) -> bool {
        self.by_slot.len() > self.tracked_count
    }

    /// Replaces all of a path's points.
    pub(super) fn refill(&mut self, slot: Slot, points: &[PathPoint]) {
        let Some(path) = self.by_slot.get_mut(&slot) else { return };
        let before = path.ring;
        self.rings.refill(&mut path.ring, points);
        self.version += u64::from(path.ring != before);
    }

    /// Returns the most points that one path may keep: its share of `limits::PATH_POINTS`, clamped from 4 to
    /// `MOST_POINTS` and rounded down to a power of two.
    pub(super) fn most_points(&self) -> u32 {
        let share = limits::PATH_POINTS / self.by_slot.len().max(1);
        1 << share.clamp(4, MOST_POINTS).ilog2()
    }

    /// Appends to each path that is sampled by ticks the points that `find_points` lists for it.
    fn extend(&mut self, mut find_points: impl FnMut(Slot, &mut Path, &Rings, &mut Vec<PathPoint>)) {
        if self.has_sampled() {
            let most = self.most_points();
            let mut points = Vec::new();
            for (&slot, path) in self.by_slot.iter_mut().filter(|(_, path)| !path.is_tracked) {
                find_points(slot, path, &self.rings, &mut points);
                self.version += u64::from(!points.is_empty());
                for point in points.drain(..) {
                    path.push(&mut self.rings, point, most);
                }
            }
        }
        self.repack_if_sparse();
    }

    /// Closes the gaps between rings once they take well over half of `Rings::points`, or that array exceeds its limit.
    pub(super) fn repack_if_sparse(&mut self) {
        if self.rings.points.len() > (2 * self.rings.rows_in_use + MOST_POINTS).min(limits::PATH_POINTS) {
            let most = self.most_points();
            self.rings.repack(self.by_slot.values_mut().map(|path| &mut path.ring), most);
            self.version += 1;
        }
    }
}

impl Path {
    /// Appends a point. If the path's last points are so close in time that `most` such points might not cover its
    /// `seconds`, the new point replaces the newest one. A point at a break neither replaces nor is replaced.
    fn push(&mut self, rings: &mut Rings, point: PathPoint, most: u32) {
        let least_spacing = 2.0 * self.seconds / most.saturating_sub(4).max(1) as f32;
        if let (Some(before), Some(newest)) = (rings.recent(&self.ring, 2), rings.recent(&self.ring, 1))
            && point.is_break + newest.is_break == 0
            && point.time.seconds_since(before.time) < least_spacing
        {
            self.ring.count -= 1;
        }
        rings.push(&mut self.ring, point, most);
    }

    /// Returns whether two points are equal in all that this path's readers use, apart from time.
    fn is_same_pose(&self, a: &PathPoint, b: &PathPoint) -> bool {
        a.position == b.position && (a.up == b.up || !self.is_emitter)
    }
}

impl Playback {
    /// Extends each path that is sampled by ticks up to the next tick, which is at `time`. That tick's movements must
    /// have been set.
    pub(super) fn extend_paths(&mut self, time: Duration) {
        let mut paths = std::mem::take(&mut self.paths);
        let now = self.reached.time.into();
        let arrival = Moment { tick: self.reached.tick + 1, blend: 0.0, time };
        paths.extend(|slot, path, rings, points| {
            let is_too_old = |point: PathPoint| point.time.seconds_since(now) < -path.seconds;
            while path.ring.count > 1 && is_too_old(rings.get(&path.ring, 1)) {
                path.ring.drop_oldest(1);
            }
            let (Some(node), Some(newest)) = (self.slot(slot), rings.recent(&path.ring, 1)) else { return };
            let start = PathPoint { time: now, is_break: 0, ..newest };
            // A node that has been at rest needs a point for the time at which it sets off.
            if newest.time != now {
                points.push(start);
            }
            let movement = &self.movements[slot];
            if node.parent.is_none() && movement.is_straight() && !path.is_emitter {
                points.push(PathPoint { position: movement.end.position, time: time.into(), ..start });
            } else {
                let tick_length = time - self.reached.time;
                let sampler = PathSampler { playback: self, node, tick_length, is_emitter: path.is_emitter };
                let end = self.path_point(node, arrival);
                sampler.subdivide(Sample { blend: 0.0, point: start }, Sample { blend: 1.0, point: end }, points);
            }
            if points.iter().all(|point| path.is_same_pose(point, &newest)) {
                points.clear();
            }
        });
        self.paths = paths;
    }

    /// Starts new paths, and adds a point for each node that has jumped at the tick just reached. The path breaks if
    /// the node or one of its ancestors is among the `teleports`.
    pub(super) fn add_jumps_to_paths(&mut self, teleports: &[Slot]) {
        if !self.paths.has_sampled() {
            return;
        }
        let mut teleports = teleports.to_vec();
        teleports.sort_unstable();
        let has_teleported = |node: &NodeState| teleports.binary_search(&node.id.slot()).is_ok();
        let mut paths = std::mem::take(&mut self.paths);
        paths.extend(|slot, path, rings, points| {
            let Some(node) = self.slot(slot) else { return };
            let point = self.path_point(node, self.reached);
            let Some(newest) = rings.recent(&path.ring, 1) else { return points.push(point) };
            if path.is_same_pose(&point, &newest) {
                return;
            }
            if newest.time != point.time {
                points.push(PathPoint { time: point.time, is_break: 0, ..newest });
            }
            let is_break = self.at(self.reached, None).lineage(node).any(has_teleported);
            points.push(PathPoint { is_break: is_break.into(), ..point });
        });
        self.paths = paths;
    }

    fn path_point(&self, node: &NodeState, moment: Moment) -> PathPoint {
        PathPoint::new(self.world_from_node(node, moment, None), moment.time.into())
    }
}

/// Flattens the curve that one node travels during one tick into straight segments.
struct PathSampler<'a> {
    playback: &'a Playback,
    node: &'a NodeState,
    tick_length: Duration,
    is_emitter: bool,
}

/// A point of a path, and the fraction of the tick at which the node is there.
#[derive(Clone, Copy)]
struct Sample {
    blend: f32,
    point: PathPoint,
}

impl PathSampler<'_> {
    /// Appends the points after `start`, up to and including `end`, that straight segments need to follow the curve.
    fn subdivide(&self, start: Sample, end: Sample, points: &mut Vec<PathPoint>) {
        let fraction = end.blend - start.blend;
        let is_long = fraction * self.tick_length.as_secs_f32() > SHORTEST_SEGMENT && fraction > 1.0 / MOST_SEGMENTS;
        if is_long && self.is_curved(start, end) {
            let middle = self.sample(start.blend.midpoint(end.blend));
            self.subdivide(start, middle, points);
            self.subdivide(middle, end, points);
        } else {
            points.push(end.point);
        }
    }

    fn is_curved(&self, start: Sample, end: Sample) -> bool {
        // The probe is not at the middle, where an S-bend or a whole number of turns crosses its chord.
        const PROBE: f32 = 0.382;
        let probe = self.sample(start.blend + (end.blend - start.blend) * PROBE).point;
        let from = start.point.position;
        let to = end.point.position;
        let rounding = 8.0 * f32::EPSILON * from.abs().max_element();
        let strays = probe.position.distance(from.lerp(to, PROBE)) > FLATNESS * from.distance(to) + rounding;
        strays || (self.is_emitter && probe.up_vector().distance(start.point.up_vector()) > MOST_TURN * PROBE)
    }

    fn sample(&self, blend: f32) -> Sample {
        let reached = self.playback.reached;
        let time = reached.time + self.tick_length.mul_f64(blend.into());
        Sample { blend, point: self.playback.path_point(self.node, Moment { blend, time, ..reached }) }
    }
}
