//! Where each HUD box is in the picture.

use std::collections::HashMap;

use super::Posed;
use crate::id::Slot;
use crate::scene::{NodeState, PanelLook, PanelState, Rect};

/// A label or a HUD box.
#[derive(Clone, Copy)]
pub struct PlacedPanel<'a> {
    pub node: &'a NodeState,
    pub state: &'a PanelState,
    pub look: PanelLook,
    /// In points.
    pub rect: Rect,
    /// The latest `order` of the box and those that it is in, and how many those are.
    pub rank: (u64, u32),
}

impl PlacedPanel<'_> {
    /// From the bottom up.
    pub fn sort(panels: &mut [Self]) {
        panels.sort_by_cached_key(|panel| (panel.rank, panel.state.order));
    }
}

pub fn place(scene: &impl Posed, aspect: f32) -> Vec<PlacedPanel<'_>> {
    let (picture, mut placed) = (Rect::picture(aspect), HashMap::new());
    let shown = scene.huds().filter(|node| scene.is_shown(node));
    let mut panels: Vec<_> = shown.filter_map(|node| place_one(scene, node, picture, &mut placed)).collect();
    PlacedPanel::sort(&mut panels);
    panels
}

fn place_one<'a>(
    scene: &'a impl Posed,
    node: &'a NodeState,
    picture: Rect,
    placed: &mut HashMap<Slot, PlacedPanel<'a>>,
) -> Option<PlacedPanel<'a>> {
    let (slot, state) = (node.id.slot(), node.hud()?);
    if let Some(&panel) = placed.get(&slot) {
        return Some(panel);
    }
    let parent = node.parent.and_then(|parent| place_one(scene, scene.node(parent)?, picture, placed));
    let (within, rank) = parent.map_or((picture, (0, 0)), |parent| (parent.rect, parent.rank));
    let look = scene.hud_look(node)?;
    let min = within.min + (within.size() - look.size) * state.anchor + look.offset;
    let (rect, rank) = (Rect { min, max: min + look.size }, (rank.0.max(state.order), rank.1 + 1));
    Some(*placed.entry(slot).or_insert(PlacedPanel { node, state, look, rect, rank }))
}
