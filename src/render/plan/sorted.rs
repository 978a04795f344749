//! Culls and sorts the objects that are drawn from back to front: transparent and fading instances, and each emitter's
//! particles.

use std::ops::Range;

use glam::Vec3;

use super::batch::{Batch, Instance};
use super::batch_key::{Fade, GeometryKey, MaterialKey, Route};
use super::index::SceneIndex;
use super::particles::ParticleGroup;
use super::views::View;
use crate::id::{AssetId, MaterialId, Slot};
use crate::keys::Alpha;
use crate::playback::Playback;
use crate::render::constants::NEARLY_OPAQUE;
use crate::render::frame::Vantage;
use crate::scene::{Sphere, Topology};

/// The most fading instances of one batch that are posed and sorted on the CPU. Any more are a crowd.
const MOST_SORTED_FADES: usize = 2048;

/// A transparent or fading instance, a crowd or a group of particles that is in view.
#[derive(Clone)]
pub struct SortedObject {
    /// A bounding sphere in world space. Its radius is infinite if the CPU cannot bound the object.
    pub bounds: Sphere,
    pub material: MaterialKey,
    pub content: SortedContent,
    pub fade: Fade,
    /// The solid that the object is part of, if a tint fades it.
    pub solid: Option<FadingSolid>,
    /// Whether the object may overlap itself, and hides its own far side.
    pub needs_depth_prepass: bool,
    depth: f32,
    /// The order among objects of equal depth. It uses no batch index, because those depend on earlier frames. It
    /// starts with the node's slot, or with the object's place among the parts of its solid.
    tie_break: (u32, MaterialKey, GeometryKey, MaterialId, Option<AssetId>),
}

impl SortedObject {
    /// Returns whether the object is blended over the picture after tone mapping.
    pub fn is_in_display_layer(&self) -> bool {
        self.material.as_typed && (self.material.is_blended() || self.solid.is_some())
    }
}

#[derive(Clone)]
pub enum SortedContent {
    /// One instance of the batch with this index, at a level of detail.
    Mesh { batch: usize, mirrored: bool, level: usize, instance: Instance },
    /// The fading instances of a batch that has too many to sort. The GPU culls them.
    Crowd { batch: usize, mirrored: bool },
    /// A range of the frame's particles.
    Particles { material: MaterialId, range: Range<u32> },
}

/// Names the opaque instances that fade together. They sort as one, and only their nearest surface shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FadingSolid {
    /// The instances that show the tint of the node in this slot.
    TintedBy(Slot),
    /// The instances of every crowd.
    Crowds,
}

/// What sorting needs to know about one view.
pub struct Sorter<'a> {
    pub playback: &'a Playback,
    pub index: &'a SceneIndex,
    pub vantage: &'a Vantage,
    pub view: &'a View,
    pub lod_error: f32,
}

impl Sorter<'_> {
    /// Returns the transparent objects in the view, from back to front. The parts of a fading solid are adjacent.
    ///
    /// Each instance that is shown is posed on the CPU, unless it is in a crowd. So this takes time in proportion to
    /// their number.
    pub fn sort(&self, particles: &[ParticleGroup]) -> Vec<SortedObject> {
        let batches = &self.index.batches;
        let mut objects = if self.view.blends_fades == 0 { Vec::new() } else { self.fading_objects() };
        for (index, batch) in batches.occupied().filter(|(_, batch)| batch.key.material.route == Route::Sorted) {
            let may_hide_itself = batch.key.material.alpha == Alpha::Blend && may_overlap_itself(batch);
            objects.extend(self.in_view(index, &batch.instances).map(|(instance, object)| {
                let material = &self.playback.materials[instance.material as usize];
                let highest_alpha = material.from.factors.color.w.max(material.to.color.w);
                SortedObject { needs_depth_prepass: may_hide_itself && highest_alpha >= NEARLY_OPAQUE, ..object }
            }));
        }
        objects.extend(particles.iter().map(|group| {
            let material = batches.states[group.material as usize].key;
            SortedObject {
                bounds: Sphere { center: group.position, radius: f32::INFINITY },
                material,
                content: SortedContent::Particles { material: group.material, range: group.instances.clone() },
                fade: GeometryKey::PARTICLES.fade,
                solid: None,
                needs_depth_prepass: false,
                depth: self.view.depth_of(group.position),
                tie_break: (group.slot, material, GeometryKey::PARTICLES, group.instances.start, None),
            }
        }));
        objects.sort_unstable_by(|a, b| {
            b.depth.total_cmp(&a.depth).then_with(|| (a.solid, a.tie_break).cmp(&(b.solid, b.tie_break)))
        });
        objects
    }

    /// Returns the fading objects in the view. Each has the mean depth of its solid's parts.
    fn fading_objects(&self) -> Vec<SortedObject> {
        let mut objects = Vec::new();
        for (index, batch) in self.index.batches.occupied() {
            if batch.fading.len() > MOST_SORTED_FADES && batch.key.material.route != Route::Sorted {
                objects.push(crowd(index, batch, false));
                objects.extend(batch.may_be_mirrored.then(|| crowd(index, batch, true)));
            } else if !batch.fading.is_empty() {
                objects.extend(self.in_view(index, &batch.fading).map(|(instance, object)| SortedObject {
                    fade: Fade::Blended,
                    solid: self.index.fades.tint_owner(instance.slot).map(FadingSolid::TintedBy),
                    needs_depth_prepass: may_overlap_itself(batch) || batch.key.reach != 0,
                    ..object
                }));
            }
        }
        objects.sort_by_key(|object| object.solid);
        for parts in objects.chunk_by_mut(|a, b| a.solid == b.solid) {
            let depth = parts.iter().map(|part| part.depth).sum::<f32>() / parts.len() as f32;
            // The parts keep the order of their batches, so that they share draws.
            for (place, part) in (0..).zip(parts) {
                part.depth = depth;
                part.tie_break.0 = place;
            }
        }
        objects
    }

    /// Returns each of these instances that is shown and in the view, with its object. `index` is that of their batch.
    fn in_view(&self, index: usize, instances: &[Instance]) -> impl Iterator<Item = (Instance, SortedObject)> {
        let &Self { playback, vantage, view, lod_error, .. } = self;
        let batch = &self.index.batches.list[index];
        let key = &batch.key;
        let frustum = view.frustum();
        instances.iter().filter_map(move |&instance| {
            let node = playback.slot(instance.slot).filter(|node| playback.is_shown(node))?;
            let world_from_node = playback.world_from_node(node, vantage.moment, Some(&vantage.viewpoint));
            let mut bounds = batch.mesh.bounds.transformed(world_from_node);
            bounds.radius += if key.geometry.deformed { f32::INFINITY } else { f32::from_bits(key.reach) };
            if !frustum.touches(bounds) {
                return None;
            }
            let mirrored = node.may_be_mirrored && world_from_node.matrix3.determinant() < 0.0;
            let allowed_error = lod_error * view.tolerance(bounds) * batch.mesh.bounds.radius / bounds.radius;
            let level = batch.errors().partition_point(|&error| error < allowed_error);
            let object = SortedObject {
                bounds,
                material: key.material,
                content: SortedContent::Mesh { batch: index, mirrored, level, instance },
                fade: batch.fade(),
                solid: None,
                needs_depth_prepass: false,
                depth: view.depth_of(bounds.center),
                tie_break: (instance.slot, key.material, key.geometry, instance.material, Some(key.mesh)),
            };
            Some((instance, object))
        })
    }
}

/// Returns the object for those of a batch's fading instances that have one winding. A crowd is drawn first, as it
/// would be if it were opaque.
fn crowd(index: usize, Batch { key, .. }: &Batch, mirrored: bool) -> SortedObject {
    SortedObject {
        bounds: Sphere { center: Vec3::ZERO, radius: f32::INFINITY },
        material: key.material,
        content: SortedContent::Crowd { batch: index, mirrored },
        fade: Fade::Blended,
        solid: Some(FadingSolid::Crowds),
        needs_depth_prepass: true,
        depth: f32::INFINITY,
        tie_break: (0, key.material, key.geometry, 0, Some(key.mesh)),
    }
}

/// Returns whether one instance of a batch could cover a pixel with more than one triangle.
fn may_overlap_itself(Batch { key, mesh, .. }: &Batch) -> bool {
    let has_one_layer = mesh.is_flat || (mesh.is_convex && !key.material.double_sided);
    key.geometry.topology == Topology::Triangles && (key.geometry.deformed || !has_one_layer)
}
