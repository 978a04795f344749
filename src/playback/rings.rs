//! One table of past positions, in which each path has a ring. A tick changes a row or so of each.

use glam::{Affine3A, Vec3};

use super::log::ChangeLog;
use crate::scene::Instant;
use crate::shader_struct::shader_struct;
use crate::weight::{weigh_fields, weigh_inline};

const SMALLEST: u32 = 4;

shader_struct! {
    /// Where a node was in the world.
    pub struct PathPoint {
        pub position: Vec3,
        /// Whether it came here from the point before by a teleport.
        pub is_break: u32,
        /// Its +Y, as signed 16-bit shares.
        pub up: [i16; 4],
        pub time: Instant,
    }
}

weigh_inline!(PathPoint);

shader_struct! {
    /// A path's points, oldest first.
    pub struct Ring {
        pub first_row: u32,
        /// A power of two.
        pub capacity: u32,
        pub start: u32,
        pub count: u32,
    }
}

impl PathPoint {
    pub(super) fn new(world_from_node: Affine3A, time: Instant) -> Self {
        let up = (Vec3::from(world_from_node.y_axis).normalize_or(Vec3::Y) * 32767.0).round().as_i16vec3().extend(0);
        Self { position: world_from_node.translation.into(), is_break: 0, up: up.into(), time }
    }
}

impl Ring {
    fn row(&self, index: u32) -> u32 {
        self.first_row + ((self.start + index) & (self.capacity - 1))
    }

    pub(super) fn drop_oldest(&mut self, count: u32) {
        (self.start, self.count) = ((self.start + count) & (self.capacity - 1), self.count - count);
    }
}

#[derive(Clone, Default)]
pub struct Rings {
    pub points: Vec<PathPoint>,
    pub(super) log: ChangeLog,
}

weigh_fields!(Rings { heap: [points, log] });

impl Rings {
    pub fn get(&self, ring: &Ring, index: u32) -> PathPoint {
        self.points[ring.row(index) as usize]
    }

    /// The point that is `back` from the end, where 1 is the newest.
    pub(super) fn recent(&self, ring: &Ring, back: u32) -> Option<PathPoint> {
        ring.count.checked_sub(back).map(|index| self.get(ring, index))
    }

    /// A full ring grows, or forgets its oldest point if it has room for `most` already.
    pub(super) fn push(&mut self, ring: &mut Ring, point: PathPoint, most: u32) {
        if ring.count == ring.capacity && ring.capacity >= most {
            ring.drop_oldest(1);
        } else if ring.count == ring.capacity {
            let points: Vec<_> = (0..ring.count).map(|index| self.get(ring, index)).collect();
            *ring = self.add(&points, (2 * ring.capacity).max(SMALLEST));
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
            *ring = self.add(points, count.next_power_of_two().max(SMALLEST));
        } else {
            self.points[ring.first_row as usize..][..points.len()].copy_from_slice(points);
            self.log.add_run(ring.first_row..ring.first_row + ring.capacity);
            (ring.start, ring.count) = (0, count);
        }
    }

    /// Closes the gaps that rings have left, and leaves each with `most` points or fewer.
    pub(super) fn repack<'a>(&mut self, rings: impl Iterator<Item = &'a mut Ring>, most: u32) {
        let old = Self { points: std::mem::take(&mut self.points), log: ChangeLog::default() };
        self.log.forget_all();
        for ring in rings {
            let points = (ring.count.saturating_sub(most)..ring.count).map(|index| old.get(ring, index));
            *ring = self.add(&points.collect::<Vec<_>>(), ring.capacity.min(most));
        }
    }

    fn add(&mut self, points: &[PathPoint], capacity: u32) -> Ring {
        let first_row = self.points.len() as u32;
        self.points.extend(points);
        self.points.resize((first_row + capacity) as usize, PathPoint::default());
        self.log.add_run(first_row..first_row + capacity);
        Ring { first_row, capacity, start: 0, count: points.len() as u32 }
    }
}
