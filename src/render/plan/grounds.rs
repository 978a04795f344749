//! Asks each figure's ground for the patches that a frame needs.

use std::sync::Arc;

use crate::Result;
use crate::id::Slot;
use crate::playback::Playback;
use crate::render::frame::Frame;
use crate::scene::{GroundView, Patch};

/// The patches of all grounds that are shown.
pub struct Grounds {
    /// Each patch with the slot of its node.
    pub patches: Vec<(Slot, Arc<Patch>)>,
    /// Whether no finer patches are still to come.
    pub are_final: bool,
}

impl Grounds {
    pub fn in_sight(playback: &Playback, frame: &Frame, waits: bool) -> Result<Self> {
        let mut grounds = Self { patches: Vec::new(), are_final: true };
        for (node, figure) in playback.figures().filter(|(node, _)| playback.is_shown(node)) {
            let Some(ground) = &figure.ground else { continue };
            let view = GroundView {
                viewpoint: frame.vantage.viewpoint,
                world_from_ground: playback.world_from_node(node, frame.vantage.moment, None),
                size: frame.size.map(|side| side * frame.settings.supersample),
            };
            let patches = ground.patches(&view, waits)?;
            grounds.patches.extend(patches.list.into_iter().map(|patch| (node.id.slot(), patch)));
            grounds.are_final &= patches.are_final;
        }
        Ok(grounds)
    }
}
