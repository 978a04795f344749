//! The draws that go from back to front: transparent instances, and each emitter's particles.

use std::ops::Range;

use super::batch_key::{GeometryKey, MaterialKey, Route};
use super::batches::{Batches, Instance};
use super::draws::Draw;
use super::particles::ParticleGroup;
use super::views::View;
use crate::id::{AssetId, MaterialId, Slot};
use crate::keys::Alpha;
use crate::playback::Playback;
use crate::render::constants::NEARLY_OPAQUE;
use crate::render::frame::Shot;
use crate::scene::{Sphere, Topology};

/// A draw is not split for a change of level until it has this many instances.
const FEWEST_AT_A_LEVEL: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instanced {
    Meshes(Draw),
    /// The depth of their nearly opaque parts.
    Depth(Draw),
    Particles(MaterialId),
}

/// A draw of instances that follow each other in depth and share all their state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SortedDraw {
    pub of: Instanced,
    /// In `FramePlan::sorted_instances`, or among the frame's particles.
    pub instances: Range<u32>,
    /// Of detail.
    pub level: usize,
}

#[derive(Clone)]
pub struct SortedItem {
    pub bounds: Sphere,
    pub material: MaterialKey,
    content: Content,
    level: usize,
    hides_own_far_side: bool,
    depth: f32,
    /// Settles ties alike whichever frames came before.
    rank: (Slot, MaterialKey, GeometryKey, MaterialId, Option<AssetId>),
}

#[derive(Clone)]
enum Content {
    Instance(Draw, Instance),
    Particles(MaterialId, Range<u32>),
}

/// All in view, from back to front. Posing each is the one cost of a frame that grows with nodes.
pub fn sort(
    playback: &Playback,
    batches: &Batches,
    particles: &[ParticleGroup],
    shot: &Shot,
    view: &View,
    lod_error: f32,
) -> Vec<SortedItem> {
    let (frustum, mut sorted) = (view.frustum(), Vec::new());
    for (index, batch) in batches.occupied().filter(|(_, batch)| batch.key.material.route == Route::Sorted) {
        let key = &batch.key;
        let is_simple = batch.mesh.is_flat || (batch.mesh.is_convex && !key.material.double_sided);
        let can_overlap = key.material.alpha == Alpha::Blend
            && key.geometry.topology == Topology::Triangles
            && (key.geometry.deformed || !is_simple);
        for &instance in &batch.instances {
            let Some(node) = playback.slot(instance.slot).filter(|node| playback.is_shown(node)) else { continue };
            let world_from_node = playback.world_from_node(node, shot.moment, Some(&shot.viewpoint));
            let mut bounds = batch.mesh.bounds.transformed(world_from_node);
            bounds.radius += if key.geometry.deformed { f32::INFINITY } else { f32::from_bits(key.reach) };
            if frustum.touches(bounds) {
                let mirrored = node.may_be_mirrored && world_from_node.matrix3.determinant() < 0.0;
                let (content, depth) =
                    (Content::Instance(Draw { batch: index, mirrored }, instance), view.depth_of(bounds.center));
                let rank = (instance.slot, key.material, key.geometry, instance.material, Some(key.mesh));
                let material = &playback.materials[instance.material as usize];
                let hides_own_far_side =
                    can_overlap && material.from.factors.color.w.max(material.to.color.w) >= NEARLY_OPAQUE;
                let allowed = lod_error * view.tolerance(bounds) * batch.mesh.bounds.radius / bounds.radius;
                let level = batch.errors().partition_point(|&error| error < allowed);
                sorted.push(SortedItem {
                    bounds,
                    material: key.material,
                    content,
                    level,
                    hides_own_far_side,
                    depth,
                    rank,
                });
            }
        }
    }
    sorted.extend(particles.iter().map(|group| {
        let material = batches.states[group.material as usize].key;
        SortedItem {
            bounds: Sphere { center: group.position, radius: f32::INFINITY },
            material,
            content: Content::Particles(group.material, group.instances.clone()),
            level: 0,
            hides_own_far_side: false,
            depth: view.depth_of(group.position),
            rank: (group.slot, material, GeometryKey::PARTICLES, group.instances.start, None),
        }
    }));
    sorted.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then_with(|| a.rank.cmp(&b.rank)));
    sorted
}

/// Adds instances to the frame's list of them, and gives their draws.
pub fn runs<'a>(sorted: impl IntoIterator<Item = &'a SortedItem>, instances: &mut Vec<Instance>) -> Vec<SortedDraw> {
    let mut draws = Vec::<SortedDraw>::new();
    for &SortedItem { ref content, level, hides_own_far_side, .. } in sorted {
        let next = match *content {
            Content::Instance(draw, instance) => {
                instances.push(instance);
                let instances = instances.len() as u32 - 1..instances.len() as u32;
                draws.extend(hides_own_far_side.then(|| SortedDraw {
                    of: Instanced::Depth(draw),
                    instances: instances.clone(),
                    level,
                }));
                SortedDraw { of: Instanced::Meshes(draw), instances, level }
            }
            Content::Particles(material, ref range) => {
                SortedDraw { of: Instanced::Particles(material), instances: range.clone(), level }
            }
        };
        let follows = |last: &&mut SortedDraw| last.of == next.of && last.instances.end == next.instances.start;
        match draws.last_mut().filter(follows) {
            Some(last) if last.level == level || last.instances.len() < FEWEST_AT_A_LEVEL => {
                (last.instances.end, last.level) = (next.instances.end, last.level.min(level));
            }
            _ => draws.push(next),
        }
    }
    draws
}
