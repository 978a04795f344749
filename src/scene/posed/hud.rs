//! Where each HUD box is in the picture.

use std::collections::HashMap;

use glam::Vec2;

use super::Posed;
use crate::scene::{NodeState, PICTURE_POINTS, PanelLook, PanelState, Slot};

/// From the picture's top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    /// All of a picture, in points.
    pub fn picture(aspect: f32) -> Self {
        Self { min: Vec2::ZERO, max: Vec2::new(aspect, 1.0) * PICTURE_POINTS }
    }

    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }

    pub fn contains(&self, point: Vec2) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }
}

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
