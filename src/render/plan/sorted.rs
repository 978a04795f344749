//! Culls and sorts the objects that are drawn from back to front: transparent instances, and each emitter's particles.

use std::ops::Range;

use super::batch::{Batch, Instance};
use super::batch_key::{GeometryKey, MaterialKey, Route};
use super::batches::Batches;
use super::particles::ParticleGroup;
use super::views::View;
use crate::id::{AssetId, MaterialId, Slot};
use crate::keys::Alpha;
use crate::playback::Playback;
use crate::render::constants::NEARLY_OPAQUE;
use crate::render::frame::Shot;
use crate::scene::{Sphere, Topology};

/// A transparent instance or a group of particles that is in view.
#[derive(Clone)]
pub struct SortedObject {
    /// A bounding sphere in world space. Its radius is infinite if the CPU cannot bound the object.
    pub bounds: Sphere,
    pub material: MaterialKey,
    pub content: SortedContent,
    /// Whether the object may overlap itself and is opaque enough to hide its own far side.
    pub needs_depth_prepass: bool,
    depth: f32,
    /// The order among objects of equal depth. It uses no batch index, because those depend on earlier frames.
    tie_break: (Slot, MaterialKey, GeometryKey, MaterialId, Option<AssetId>),
}

#[derive(Clone)]
pub enum SortedContent {
    /// One instance of the batch with this index, at a level of detail.
    Mesh { batch: usize, mirrored: bool, level: usize, instance: Instance },
    /// A range of the frame's particles.
    Particles { material: MaterialId, range: Range<u32> },
}

/// Returns the transparent objects in a view, from back to front.
///
/// Each transparent instance that is shown is posed on the CPU, so this takes time in proportion to their number.
pub fn sort(
    playback: &Playback,
    batches: &Batches,
    particles: &[ParticleGroup],
    shot: &Shot,
    view: &View,
    lod_error: f32,
) -> Vec<SortedObject> {
    let frustum = view.frustum();
    let mut objects = Vec::new();
    for (index, batch) in batches.occupied().filter(|(_, batch)| batch.key.material.route == Route::Sorted) {
        let key = &batch.key;
        let may_overlap_itself = may_overlap_itself(batch);
        for &instance in &batch.instances {
            let Some(node) = playback.slot(instance.slot).filter(|node| playback.is_shown(node)) else { continue };
            let world_from_node = playback.world_from_node(node, shot.moment, Some(&shot.viewpoint));
            let mut bounds = batch.mesh.bounds.transformed(world_from_node);
            bounds.radius += if key.geometry.deformed { f32::INFINITY } else { f32::from_bits(key.reach) };
            if !frustum.touches(bounds) {
                continue;
            }
            let mirrored = node.may_be_mirrored && world_from_node.matrix3.determinant() < 0.0;
            let allowed_error = lod_error * view.tolerance(bounds) * batch.mesh.bounds.radius / bounds.radius;
            let level = batch.errors().partition_point(|&error| error < allowed_error);
            let material = &playback.materials[instance.material as usize];
            let highest_alpha = material.from.factors.color.w.max(material.to.color.w);
            objects.push(SortedObject {
                bounds,
                material: key.material,
                content: SortedContent::Mesh { batch: index, mirrored, level, instance },
                needs_depth_prepass: may_overlap_itself && highest_alpha >= NEARLY_OPAQUE,
                depth: view.depth_of(bounds.center),
                tie_break: (instance.slot, key.material, key.geometry, instance.material, Some(key.mesh)),
            });
        }
    }
    objects.extend(particles.iter().map(|group| {
        let material = batches.states[group.material as usize].key;
        SortedObject {
            bounds: Sphere { center: group.position, radius: f32::INFINITY },
            material,
            content: SortedContent::Particles { material: group.material, range: group.instances.clone() },
            needs_depth_prepass: false,
            depth: view.depth_of(group.position),
            tie_break: (group.slot, material, GeometryKey::PARTICLES, group.instances.start, None),
        }
    }));
    objects.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then_with(|| a.tie_break.cmp(&b.tie_break)));
    objects
}

/// Returns whether a batch has `Alpha::Blend`, and one of its instances could cover a pixel with more than one
/// triangle.
fn may_overlap_itself(Batch { key, mesh, .. }: &Batch) -> bool {
    let has_one_layer = mesh.is_flat || (mesh.is_convex && !key.material.double_sided);
    key.material.alpha == Alpha::Blend
        && key.geometry.topology == Topology::Triangles
        && (key.geometry.deformed || !has_one_layer)
}
