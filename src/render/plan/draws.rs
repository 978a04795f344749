//! Each pass's draws, in order.

use std::ops::Range;

use super::batch_key::{GeometryKey, MaterialKey, Route};
use super::batches::{Batches, Item};
use super::views::View;
use crate::render::frame::Shot;
use crate::scene::{AssetId, Playback, Sphere};

/// An indirect draw of those of a batch's items that the cull pass finds in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    pub batch: usize,
    /// Whether it draws the items with a negative scale, or the others.
    pub mirrored: bool,
}

/// The draws of the opaque batches whose materials are `wanted`.
pub fn opaque(batches: &Batches, wanted: impl Fn(Route) -> bool) -> Vec<Draw> {
    let mut draws = Vec::new();
    for (batch, of) in batches.occupied() {
        if of.key.material.route != Route::Sorted && wanted(of.key.material.route) {
            draws.push(Draw { batch, mirrored: false });
            draws.extend(of.may_be_mirrored.then_some(Draw { batch, mirrored: true }));
        }
    }
    draws
}

/// An indirect draw into a shadow view, of a batch and all others that have its `caster_places`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CasterDraw {
    /// A material matters only if it cuts holes.
    pub cut_out: Option<MaterialKey>,
    pub deformed: bool,
    /// Whether its back faces are all behind front ones, for a light that is outside it.
    pub culls_back_faces: bool,
    pub batch: usize,
}

/// The same for every shadow view.
pub fn casters(batches: &Batches) -> Vec<CasterDraw> {
    let (mut draws, mut first) = (Vec::new(), 0);
    for group in batches.list.chunk_by(|a, b| a.caster_places == b.caster_places) {
        let (key, is_closed) = (&group[0].key, group[0].mesh.is_closed);
        if key.casts_shadows() && group.iter().any(|batch| !batch.items.is_empty()) {
            let (cut_out, deformed) = ((!key.is_solid_caster()).then_some(key.material), key.geometry.deformed);
            // With a negative scale there is no telling front from back.
            let is_solid = cut_out.is_none() && !deformed && is_closed;
            let culls_back_faces = is_solid && !group.iter().any(|batch| batch.may_be_mirrored);
            draws.push(CasterDraw { cut_out, deformed, culls_back_faces, batch: first });
        }
        first += group.len();
    }
    draws.sort_unstable();
    draws
}

/// A draw of transparent items that follow each other in depth and share all their state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SortedDraw {
    pub draw: Draw,
    /// In `FramePlan::sorted_items`.
    pub items: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct SortedItem {
    pub bounds: Sphere,
    pub material: MaterialKey,
    draw: Draw,
    item: Item,
    depth: f32,
    mesh: (GeometryKey, AssetId),
}

/// The transparent items in view, from back to front. Posing each is the one cost of a frame that grows with nodes.
pub fn sort(playback: &Playback, batches: &Batches, shot: &Shot, view: &View) -> Vec<SortedItem> {
    let (frustum, mut sorted) = (view.frustum(), Vec::new());
    for (index, batch) in batches.occupied().filter(|(_, batch)| batch.key.material.route == Route::Sorted) {
        for &item in &batch.items {
            let Some(node) = playback.slot(item.slot).filter(|node| playback.is_shown(node)) else { continue };
            let world_from_node = playback.world_from_node(node, shot.moment, Some(&shot.viewpoint));
            let mut bounds = batch.mesh.bounds.transformed(world_from_node);
            if batch.key.geometry.deformed {
                bounds.radius = f32::INFINITY;
            }
            if frustum.touches(bounds) {
                let mirrored = node.may_be_mirrored && world_from_node.matrix3.determinant() < 0.0;
                let (draw, depth) = (Draw { batch: index, mirrored }, view.depth_of(bounds.center));
                let (material, mesh) = (batch.key.material, (batch.key.geometry, batch.key.mesh));
                sorted.push(SortedItem { bounds, material, draw, item, depth, mesh });
            }
        }
    }
    let rank = |of: &SortedItem| (of.item.slot, of.material, of.mesh.0, of.item.material, of.mesh.1);
    sorted.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then_with(|| rank(a).cmp(&rank(b))));
    sorted
}

/// Adds items to the frame's list of them, and gives their draws.
pub fn runs<'a>(sorted: impl IntoIterator<Item = &'a SortedItem>, items: &mut Vec<Item>) -> Vec<SortedDraw> {
    let mut draws = Vec::<SortedDraw>::new();
    for &SortedItem { draw, item, .. } in sorted {
        let index = items.len() as u32;
        items.push(item);
        match draws.last_mut() {
            Some(last) if last.draw == draw => last.items.end += 1,
            _ => draws.push(SortedDraw { draw, items: index..index + 1 }),
        }
    }
    draws
}
