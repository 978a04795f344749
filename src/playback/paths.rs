//! Where each node with a trail or particles has lately been drawn.
//!
//! Points are taken tick by tick and never by frame, so a path is the same whichever frames were shown.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{I16Vec3, Vec3};

use super::Playback;
use super::rings::{PathPoint, Ring, Rings};
use crate::id::Slot;
use crate::limits;
use crate::scene::{Emitter, Moment, NodeState, Posed, TrailState};
use crate::weight::{weigh_fields, weigh_inline};

/// That a path may keep, where there are few paths.
const MOST_POINTS: usize = 4096;
/// A tick's way is halved while it strays from its chord by more than this share of the chord's length.
const STRAY: f32 = 0.008;
/// Or while an emitter turns by more than about this many radians.
const TURN: f32 = 0.15;
/// Seconds of a way that is not halved again.
const SHORTEST_WAY: f32 = 0.008;

#[derive(Clone, Default)]
pub struct Paths {
    pub by_slot: BTreeMap<Slot, Path>,
    pub rings: Rings,
    pub(super) version: u64,
}

weigh_fields!(Paths { heap: [by_slot, rings], inline: [version] });

#[derive(Clone, Default)]
pub struct Path {
    pub ring: Ring,
    /// How far back it is read.
    pub(super) seconds: f32,
    /// A table's object takes its points from its rows.
    is_tracked: bool,
    /// Whether the way that the node faces matters.
    is_emitter: bool,
}

weigh_inline!(Path);

impl Paths {
    /// Follows a slot whose node changed, came or went.
    pub(super) fn follow(&mut self, slot: Slot, node: Option<&NodeState>) {
        let trail = node.and_then(NodeState::trail).map(|trail| TrailState::from(trail).seconds);
        let life = node.and_then(NodeState::emitter).map(Emitter::longest_life);
        let Some(seconds) = trail.into_iter().chain(life).reduce(f32::max) else {
            return self.version += u64::from(self.by_slot.remove(&slot).is_some());
        };
        let path = self.by_slot.entry(slot).or_default();
        (path.seconds, path.is_emitter) = (seconds, life.is_some());
        path.is_tracked = node.is_some_and(|node| node.tracked().is_some());
        self.version += 1;
    }

    /// A node that is shown again may stand for something else, and nobody saw where it went meanwhile.
    pub(super) fn restart_trail(&mut self, slot: Slot) {
        if let Some(path) = self.by_slot.get_mut(&slot).filter(|path| !path.is_emitter && !path.is_tracked)
            && path.ring.count > 0
        {
            path.ring.drop_oldest(path.ring.count);
        }
    }

    /// Each path's share of the table.
    pub(super) fn most_points(&self) -> u32 {
        1 << (limits::PATH_POINTS / self.by_slot.len().max(1)).clamp(4, MOST_POINTS).ilog2()
    }

    /// Gives each path the points that `next` finds for it.
    fn extend(&mut self, mut next: impl FnMut(Slot, &mut Path, &Rings, &mut Vec<PathPoint>)) {
        let (most, mut points) = (self.most_points(), Vec::new());
        for (&slot, path) in self.by_slot.iter_mut().filter(|(_, path)| !path.is_tracked) {
            next(slot, path, &self.rings, &mut points);
            self.version += u64::from(!points.is_empty());
            for point in points.drain(..) {
                path.push(&mut self.rings, point, most);
            }
        }
        self.repack_if_sparse();
    }

    pub(super) fn repack_if_sparse(&mut self) {
        let (most, rows) =
            (self.most_points(), self.by_slot.values().map(|path| path.ring.capacity as usize).sum::<usize>());
        if self.rings.points.len() > (2 * rows + MOST_POINTS).min(limits::PATH_POINTS) {
            self.rings.repack(self.by_slot.values_mut().map(|path| &mut path.ring), most);
            self.version += 1;
        }
    }
}

impl Path {
    /// A point takes the place of the one before where more would not leave room for the whole of a long path.
    fn push(&mut self, rings: &mut Rings, point: PathPoint, most: u32) {
        let closest = 2.0 * self.seconds / most.saturating_sub(4).max(1) as f32;
        if let (Some(before), Some(last)) = (rings.recent(&self.ring, 2), rings.recent(&self.ring, 1))
            && point.is_break + last.is_break == 0
            && point.time.seconds_since(before.time) < closest
        {
            self.ring.count -= 1;
        }
        rings.push(&mut self.ring, point, most);
    }

    fn is_same_place(&self, a: &PathPoint, b: &PathPoint) -> bool {
        a.position == b.position && (a.up == b.up || !self.is_emitter)
    }
}

impl Playback {
    /// Adds the way to the next tick, at `time`. Its movements must have begun.
    pub(super) fn extend_paths(&mut self, time: Duration) {
        let (mut paths, now) = (std::mem::take(&mut self.paths), self.reached.time.into());
        let arrival = Moment { tick: self.reached.tick + 1, blend: 0.0, time };
        paths.extend(|slot, path, rings, points| {
            let is_stale = |point: PathPoint| point.time.seconds_since(now) < -path.seconds;
            while path.ring.count > 1 && is_stale(rings.get(&path.ring, 1)) {
                path.ring.drop_oldest(1);
            }
            let (Some(node), Some(last)) = (self.slot(slot), rings.recent(&path.ring, 1)) else { return };
            let (start, movement) = (PathPoint { time: now, is_break: 0, ..last }, &self.movements[slot]);
            // A node that has rested sets off from where it was, now.
            points.extend((last.time != now).then_some(start));
            if node.parent.is_none() && movement.bend == Vec3::ZERO && !path.is_emitter {
                points.push(PathPoint { position: movement.end.position, time: time.into(), ..start });
            } else {
                let way =
                    PathSampler { playback: self, node, length: time - self.reached.time, turns: path.is_emitter };
                way.divide((0.0, start), (1.0, self.path_point(node, arrival)), points);
            }
            if points.iter().all(|point| path.is_same_place(point, &last)) {
                points.clear();
            }
        });
        self.paths = paths;
    }

    /// Starts new paths, and adds where the tick just reached has put nodes at once.
    pub(super) fn add_jumps_to_paths(&mut self, mut teleports: Vec<Slot>) {
        if self.paths.by_slot.is_empty() {
            return;
        }
        teleports.sort_unstable();
        let mut paths = std::mem::take(&mut self.paths);
        paths.extend(|slot, path, rings, points| {
            let Some(node) = self.slot(slot) else { return };
            let point = self.path_point(node, self.reached);
            let Some(last) = rings.recent(&path.ring, 1) else { return points.push(point) };
            if !path.is_same_place(&point, &last) {
                let is_break = self
                    .at(self.reached, None)
                    .lineage(node)
                    .any(|node| teleports.binary_search(&node.id.slot()).is_ok());
                points.extend((last.time != point.time).then_some(PathPoint { time: point.time, is_break: 0, ..last }));
                points.push(PathPoint { is_break: is_break.into(), ..point });
            }
        });
        self.paths = paths;
    }

    fn path_point(&self, node: &NodeState, moment: Moment) -> PathPoint {
        PathPoint::new(self.world_from_node(node, moment, None), moment.time.into())
    }
}

/// One node's way through one tick.
struct PathSampler<'a> {
    playback: &'a Playback,
    node: &'a NodeState,
    length: Duration,
    /// Whether the way that it faces matters.
    turns: bool,
}

impl PathSampler<'_> {
    /// Adds enough points after `start`, up to `end`, for straight lines to follow it. Each comes with its blend.
    fn divide(&self, start: (f32, PathPoint), end: (f32, PathPoint), points: &mut Vec<PathPoint>) {
        let is_long = (end.0 - start.0) * self.length.as_secs_f32() > SHORTEST_WAY && end.0 - start.0 > 1.0 / 64.0;
        if is_long && self.strays(start, end) {
            let middle = (start.0.midpoint(end.0), self.at(start.0.midpoint(end.0)));
            self.divide(start, middle, points);
            self.divide(middle, end, points);
        } else {
            points.push(end.1);
        }
    }

    fn strays(&self, start: (f32, PathPoint), end: (f32, PathPoint)) -> bool {
        // Not the middle, which a whole number of turns or an S-bend passes on its chord.
        const PROBE: f32 = 0.382;
        let (probe, [from, to]) = (self.at(start.0 + (end.0 - start.0) * PROBE), [start.1.position, end.1.position]);
        let rounding = 8.0 * f32::EPSILON * from.abs().max_element();
        let up = |point: PathPoint| I16Vec3::from_slice(&point.up).as_vec3() / 32767.0;
        probe.position.distance(from.lerp(to, PROBE)) > STRAY * from.distance(to) + rounding
            || (self.turns && up(probe).distance(up(start.1)) > TURN * PROBE)
    }

    fn at(&self, blend: f32) -> PathPoint {
        let reached = self.playback.reached;
        let time = reached.time + self.length.mul_f64(blend.into());
        self.playback.path_point(self.node, Moment { blend, time, ..reached })
    }
}
