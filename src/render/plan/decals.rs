//! Finds the decals that a vantage sees, in the order in which they cover each other.

use std::time::Duration;

use glam::Vec3;

use super::views::View;
use crate::id::{MaterialId, Slot};
use crate::playback::Playback;
use crate::render::frame::Vantage;
use crate::scene::Sphere;

/// One decal, as its vertex shader reads it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct DecalInstance {
    size: Vec3,
    slot: Slot,
    pub material: MaterialId,
    /// The reading of the flipbook's clock when the decal took its material.
    flipbook_start: [u32; 2],
}

/// Returns the decals whose boxes may be in a view, from the earliest to the latest.
///
/// Each decal that is shown is posed on the CPU, so a frame that sees none does no more for them.
pub fn in_sight(playback: &Playback, vantage: &Vantage, view: &View) -> Vec<DecalInstance> {
    let frustum = view.frustum();
    let visible = playback.decals.iter().filter_map(|(&slot, decal)| {
        let node = playback.slot(slot).filter(|node| playback.is_shown(node))?;
        let decal = decal.at(vantage.moment);
        let world_from_node = playback.world_from_node(node, vantage.moment, Some(&vantage.viewpoint));
        let bounds = Sphere { center: Vec3::ZERO, radius: decal.size.length() / 2.0 };
        frustum.touches(bounds.transformed(world_from_node)).then_some((slot, decal))
    });
    let mut visible = Vec::from_iter(visible);
    visible.sort_unstable_by_key(|(_, decal)| decal.order);
    let instances = visible.into_iter().map(|(slot, decal)| {
        let flipbook = playback.materials[decal.material as usize].from.flipbook;
        let since = Duration::from_nanos(decal.material_since);
        let flipbook_start = flipbook.map_or([0; 2], |frames| frames.clock(since));
        DecalInstance { size: decal.size, slot, material: decal.material, flipbook_start }
    });
    instances.collect()
}
