//! An implicit bounding volume hierarchy, in which each box bounds eight consecutive boxes of the level below.
//! Its quality depends on the order of its leaves. Changing one leaf refits one box on each level.

use glam::{U64Vec3, Vec3};

use super::ray::Aabb;
use crate::weight::weigh_fields;

/// The number of children of a box.
const WIDTH: usize = 8;

#[derive(Clone, Debug)]
pub struct Bvh {
    /// The levels, from the leaves up to a top level of at most `WIDTH` boxes.
    levels: Vec<Vec<Aabb>>,
}

weigh_fields!(Bvh { heap: [levels] });

impl Bvh {
    pub fn new(leaves: Vec<Aabb>) -> Self {
        let mut levels = vec![leaves];
        while let Some(top) = levels.last().filter(|top| top.len() > WIDTH) {
            levels.push(top.chunks(WIDTH).map(|children| children.iter().copied().collect()).collect());
        }
        Self { levels }
    }

    pub fn leaves(&self) -> &[Aabb] {
        &self.levels[0]
    }

    pub fn into_leaves(mut self) -> Vec<Aabb> {
        self.levels.swap_remove(0)
    }

    /// Gives a leaf a new box. No search may come before a `refit` that names the leaf.
    pub fn set_leaf(&mut self, leaf: u32, aabb: Aabb) {
        self.levels[0][leaf as usize] = aabb;
    }

    /// Refits the boxes above these leaves.
    pub fn refit(&mut self, changes: &[u32]) {
        if changes.len() > self.levels[0].len() / (4 * WIDTH) {
            *self = Self::new(std::mem::take(&mut self.levels[0]));
            return;
        }
        for mut index in changes.iter().map(|&leaf| leaf as usize) {
            for level in 1..self.levels.len() {
                index /= WIDTH;
                self.levels[level][index] =
                    self.levels[level - 1][index * WIDTH..].iter().take(WIDTH).copied().collect();
            }
        }
    }

    /// Visits the leaves that are no further away than `limit`, roughly nearest first. `gap` measures the distance to a
    /// box, or rejects it. Each call of `visit` returns the new limit. Returns the number of boxes that were tested.
    pub fn search(
        &self,
        gap: impl Fn(&Aabb) -> Option<f32>,
        mut limit: f32,
        mut visit: impl FnMut(usize) -> f32,
    ) -> usize {
        // Each entry is a box's distance, level and index. The leaves are level 0, and the root is one above the top.
        let mut stack = Vec::with_capacity(4 * WIDTH);
        let mut tested = 0;
        stack.push((0.0, self.levels.len(), 0));
        while let Some((nearest, above, index)) = stack.pop() {
            match above.checked_sub(1) {
                _ if nearest > limit => {}
                None => limit = visit(index),
                Some(level) => {
                    let before = stack.len();
                    let children = (index * WIDTH..).zip(&self.levels[level][index * WIDTH..]);
                    stack.extend(children.take(WIDTH).filter_map(|(child, aabb)| Some((gap(aabb)?, level, child))));
                    stack[before..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
                    tested += WIDTH;
                }
            }
        }
        tested
    }
}

/// Returns the indices of the points in Morton order, which keeps near points together. Points that are not finite are
/// last.
pub fn spatial_order(points: impl Iterator<Item = Vec3> + Clone) -> Vec<u32> {
    const BITS: u32 = 21;
    let all: Aabb = points.clone().filter(|point| point.is_finite()).map(Aabb::at).collect();
    let scale = ((1 << BITS) - 1) as f32 / (all.max - all.min).max_element().max(f32::MIN_POSITIVE);
    let code = |point: Vec3| {
        let steps = ((point - all.min) * scale).as_u64vec3().min(U64Vec3::splat((1 << BITS) - 1));
        if point.is_finite() { morton_code(steps) } else { u64::MAX }
    };
    let mut codes: Vec<_> = points.map(code).zip(0..).collect();
    codes.sort_unstable_by_key(|&(code, _)| code);
    codes.into_iter().map(|(_, index)| index).collect()
}

/// Interleaves the lowest 21 bits of each coordinate, with X in the lowest bit.
pub fn morton_code(mut bits: U64Vec3) -> u64 {
    let masks = [
        0x1f_0000_0000_ffff,
        0x1f_0000_ff00_00ff,
        0x100f_00f0_0f00_f00f,
        0x10c3_0c30_c30c_30c3,
        0x1249_2492_4924_9249_u64,
    ];
    bits &= 0x1f_ffff;
    for (shift, mask) in [32_u32, 16, 8, 4, 2].into_iter().zip(masks) {
        bits = (bits | bits << shift) & mask;
    }
    bits.x | bits.y << 1 | bits.z << 2
}
