//! Bounds the batches that have few instances, so that a view leaves out the draws of those that it cannot see.
//!
//! The GPU culls every instance, but an empty draw still costs its commands. That matters in a scene of many different
//! meshes, where most batches are small. A box holds its batch for a whole tick, so the work is paid for each tick.

use std::collections::HashMap;

use super::activity::Activity;
use super::batch::Batch;
use super::batches::Batches;
use crate::id::Slot;
use crate::playback::{Playback, Version};
use crate::scene::{Aabb, DirtySet, Sweep, sweep_in_world};

/// A batch with more instances than this has no bounds. It is seldom all out of sight, and its draw is shared by many.
const MOST_INSTANCES: usize = 64;
/// The most nodes or instances that one update looks at. The batches that are left over have no bounds.
const MOST_VISITED: usize = 4096;

/// Bounds again the `stale` batches, and those whose nodes have moved since the version `seen`.
pub fn update(batches: &mut Batches, mut stale: DirtySet, playback: &Playback, seen: Version, activity: &Activity) {
    let changed = playback.poses_and_styles_since(seen);
    let moved = (changed.count() <= MOST_VISITED).then(|| activity.with_descendants(&changed.indices(), MOST_VISITED));
    match moved.flatten() {
        Some(slots) => {
            slots.indices().into_iter().flat_map(|slot| batches.holding(slot)).for_each(|index| stale.insert(index))
        }
        None => stale.insert_run(0..batches.list.len() as u32),
    }
    let mut sweeps = HashMap::new();
    let mut room = MOST_VISITED;
    for index in stale.indices() {
        let batch = &mut batches.list[index as usize];
        batch.bounds = None;
        // Neither a skin nor a patch of ground is bounded by its node's mesh.
        let is_plain = !batch.key.geometry.deformed && batch.key.material.ground.is_none();
        if is_plain && batch.instances.len() <= MOST_INSTANCES.min(room) {
            room -= batch.instances.len();
            batch.bounds = bounds_of(batch, playback, &mut sweeps);
        }
    }
}

/// Returns a box around a batch for the whole tick, or `None` if an instance has no finite bounds.
fn bounds_of(batch: &Batch, playback: &Playback, sweeps: &mut HashMap<Slot, Sweep>) -> Option<Aabb> {
    let scene = playback.at(playback.moment(), None);
    let boxes = batch.instances.iter().map(|instance| {
        let mut sphere = sweep_in_world(&scene, playback.slot(instance.slot)?, sweeps).cover(batch.mesh.bounds);
        sphere.radius += f32::from_bits(batch.key.reach);
        (sphere.center.is_finite() && sphere.radius.is_finite()).then(|| Aabb::from(sphere).padded(1e-3))
    });
    boxes.collect()
}
