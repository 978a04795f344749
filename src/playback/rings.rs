//! One array of past positions, in which each path has a ring buffer. A row is one element of that array. A tick
//! usually changes about one row of each ring.

use glam::{Affine3A, I16Vec3, Vec3};

use super::change_log::ChangeLog;
use crate::scene::Instant;
use crate::shader_struct::shader_struct;
use crate::weight::{weigh_fields, weigh_inline};

const SMALLEST_CAPACITY: u32 = 4;
/// The 16-bit signed normalised integer that stands for 1.
const SNORM_ONE: i16 = i16::MAX;

shader_struct! {
    /// Where a node was in the world at one time.
    pub struct PathPoint {
        pub position: Vec3,
        /// This is 1 if the node jumped here from the point before, so that no trail joins the two.
        pub is_break: u32,
        /// The node's +Y axis in the world, as signed normalised integers. The fourth is padding.
        pub up: [i16; 4],
        pub time: Instant,
    }
}

weigh_inline!(PathPoint);

shader_struct! {
    /// The rows of `Rings::points` that hold one path's points, oldest first.
    pub struct Ring {
        pub first_row: u32,
        /// The number of rows that the ring owns, which is a power of two, or zero before its first point.
        pub capacity: u32,
        /// The offset of the oldest point from `first_row`.
        pub start: u32,
        pub count: u32,
    }
}

impl PathPoint {
    pub(super) fn new(world_from_node: Affine3A, time: Instant) -> Self {
        let up = Vec3::from(world_from_node.y_axis).normalize_or(Vec3::Y);
        let up = (up * f32::from(SNORM_ONE)).round().as_i16vec3().extend(0);
        Self { position: world_from_node.translation.into(), is_break: 0, up: up.into(), time }
    }

    /// Makes a point whose +Y is the world's.
    pub(super) fn upright(position: Vec3, time: Instant) -> Self {
        Self { position, is_break: 0, up: [0, SNORM_ONE, 0, 0], time }
    }

    pub(super) fn up_vector(&self) -> Vec3 {
        I16Vec3::from_slice(&self.up).as_vec3() / f32::from(SNORM_ONE)
    }
}

impl Ring {
    /// Returns the row of the point that comes `index` after the oldest.
    fn row(&self, index: u32) -> u32 {
        self.first_row + ((self.start + index) & (self.capacity - 1))
    }

    pub(super) fn drop_oldest(&mut self, count: u32) {
        self.start = (self.start + count) & (self.capacity - 1);
        self.count -= count;
    }
}

/// The storage of all rings. A ring that grows moves to the end and leaves a gap, until `repack` closes it.
#[derive(Clone, Default)]
pub struct Rings {
    pub points: Vec<PathPoint>,
    pub(super) log: ChangeLog,
    /// The number of rows that some ring owns.
    pub(super) rows_in_use: usize,
}

weigh_fields!(Rings { heap: [points, log], inline: [rows_in_use] });

impl Rings {
    /// Returns the point that comes `index` after a ring's oldest.
    pub fn get(&self, ring: &Ring, index: u32) -> PathPoint {
        self.points[ring.row(index) as usize]
    }

    /// Returns the point that is `back` from a ring's end, where 1 is the newest.
    pub(super) fn recent(&self, ring: &Ring, back: u32) -> Option<PathPoint> {
        ring.count.checked_sub(back).map(|index| self.get(ring, index))
    }

    /// Appends a point. A full ring grows, or drops its oldest point if it already has room for `most`.
    pub(super) fn push(&mut self, ring: &mut Ring, point: PathPoint, most: u32) {
        if ring.count == ring.capacity && ring.capacity >= most {
            ring.drop_oldest(1);
        } else if ring.count == ring.capacity {
            let points: Vec<_> = (0..ring.count).map(|index| self.get(ring, index)).collect();
            self.free(ring);
            *ring = self.allocate(&points, (2 * ring.capacity).max(SMALLEST_CAPACITY));
        }
        let row = ring.row(ring.count);
        self.points[row as usize] = point;
        self.log.add(row);
        ring.count += 1;
    }

    /// Replaces all of a ring's points.
    pub(super) fn refill(&mut self, ring: &mut Ring, points: &[PathPoint]) {
        let count = points.len() as u32;
        if count > ring.capacity {
            self.free(ring);
            *ring = self.allocate(points, count.next_power_of_two().max(SMALLEST_CAPACITY));
        } else {
            self.points[ring.first_row as usize..][..points.len()].copy_from_slice(points);
            // Logging the spare rows too lets neighbouring rings upload as one range.
            self.log.add_run(ring.first_row..ring.first_row + ring.capacity);
            ring.start = 0;
            ring.count = count;
        }
    }

    /// Notes that a ring's rows have become a gap.
    pub(super) fn free(&mut self, ring: &Ring) {
        self.rows_in_use -= ring.capacity as usize;
    }

    /// Closes the gaps between rings, and leaves each ring with its newest `most` points or fewer.
    pub(super) fn repack<'a>(&mut self, rings: impl Iterator<Item = &'a mut Ring>, most: u32) {
        let old = Self { points: std::mem::take(&mut self.points), ..Self::default() };
        self.rows_in_use = 0;
        self.log.forget_all();
        for ring in rings {
            let kept = ring.count.saturating_sub(most)..ring.count;
            let points: Vec<_> = kept.map(|index| old.get(ring, index)).collect();
            *ring = self.allocate(&points, ring.capacity.min(most));
        }
    }

    fn allocate(&mut self, points: &[PathPoint], capacity: u32) -> Ring {
        let first_row = self.points.len() as u32;
        self.points.extend(points);
        self.points.resize((first_row + capacity) as usize, PathPoint::default());
        self.rows_in_use += capacity as usize;
        self.log.add_run(first_row..first_row + capacity);
        Ring { first_row, capacity, start: 0, count: points.len() as u32 }
    }
}
