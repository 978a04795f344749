//! Lays out the HUD's boxes on the picture.

use std::collections::HashMap;

use super::Posed;
use crate::id::Slot;
use crate::scene::{NodeState, PanelLook, PanelState, Rect};

/// A label or a HUD box that has been given its rectangle on the picture.
#[derive(Clone, Copy)]
pub struct PlacedPanel<'a> {
    pub node: &'a NodeState,
    pub state: &'a PanelState,
    pub look: PanelLook,
    /// The panel's rectangle, in points.
    pub rect: Rect,
    /// The sort key that draws a panel over those that it is nested in. It is the highest `order` of the panel and
    /// those around it, and then its depth of nesting.
    pub rank: (u64, u32),
}

impl PlacedPanel<'_> {
    /// Sorts panels into drawing order, so that each covers those before it.
    pub fn sort(panels: &mut [Self]) {
        panels.sort_by_cached_key(|panel| (panel.rank, panel.state.order));
    }
}

/// Returns the visible HUD boxes in drawing order.
pub fn place(scene: &impl Posed, aspect: f32) -> Vec<PlacedPanel<'_>> {
    let picture = Rect::picture(aspect);
    let mut placed = HashMap::new();
    let shown = scene.huds().filter(|node| scene.is_shown(node));
    let mut panels: Vec<_> = shown.filter_map(|node| place_one(scene, node, picture, &mut placed)).collect();
    PlacedPanel::sort(&mut panels);
    panels
}

/// Places a node's HUD box within its parent's box, or else within the picture. `placed` caches the results by slot.
fn place_one<'a>(
    scene: &'a impl Posed,
    node: &'a NodeState,
    picture: Rect,
    placed: &mut HashMap<Slot, PlacedPanel<'a>>,
) -> Option<PlacedPanel<'a>> {
    let slot = node.id.slot();
    let state = node.hud()?;
    if let Some(&panel) = placed.get(&slot) {
        return Some(panel);
    }
    let parent = node.parent.and_then(|parent| place_one(scene, scene.node(parent)?, picture, placed));
    let within = parent.map_or(picture, |parent| parent.rect);
    let (parent_order, parent_depth) = parent.map_or((0, 0), |parent| parent.rank);
    let look = scene.hud_look(node)?;
    let min = within.min + (within.size() - look.size) * state.anchor + look.offset;
    let rect = Rect { min, max: min + look.size };
    let rank = (parent_order.max(state.order), parent_depth + 1);
    Some(*placed.entry(slot).or_insert(PlacedPanel { node, state, look, rect, rank }))
}
