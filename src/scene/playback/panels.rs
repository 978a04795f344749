//! Where each label and HUD box is in the picture, for drawing and picking alike.

use std::collections::HashMap;

use glam::{UVec2, Vec2};

use super::Playback;
use crate::scene::{Moment, NodeState, PICTURE_POINTS, PanelLook, PanelState, Slot, Viewpoint};

/// Points along a side of the cells in which labels look for others that they would cover.
const CELL: f32 = 48.0;

/// In points from the picture's top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }
}

#[derive(Clone, Copy)]
pub struct PlacedPanel<'a> {
    pub state: &'a PanelState,
    pub look: PanelLook,
    pub rect: Rect,
    pub is_hud: bool,
    /// The latest `order` of the box and those that it is in, and how many those are.
    rank: (u64, u32),
}

impl Playback {
    /// All that show in a picture of this shape, from the bottom up.
    pub(crate) fn panels(&self, moment: Moment, viewpoint: &Viewpoint, aspect: f32) -> Vec<PlacedPanel<'_>> {
        let picture = Rect { min: Vec2::ZERO, max: Vec2::new(aspect, 1.0) * PICTURE_POINTS };
        let mut panels = self.labels(moment, viewpoint, picture);
        let mut placed = HashMap::new();
        for node in self.huds.keys().filter_map(|&slot| self.slot(slot)).filter(|node| self.is_shown(node)) {
            panels.extend(self.place_hud(node, moment, picture, &mut placed));
        }
        panels.sort_by_cached_key(|panel| (panel.is_hud, panel.rank, panel.state.order));
        panels
    }

    fn place_hud<'a>(
        &'a self,
        node: &'a NodeState,
        moment: Moment,
        picture: Rect,
        placed: &mut HashMap<Slot, PlacedPanel<'a>>,
    ) -> Option<PlacedPanel<'a>> {
        let (slot, state) = (node.id.slot(), node.hud()?);
        if let Some(&panel) = placed.get(&slot) {
            return Some(panel);
        }
        let parent = node.parent.and_then(|parent| self.place_hud(self.node(parent)?, moment, picture, placed));
        let (within, rank) = parent.map_or((picture, (0, 0)), |parent| (parent.rect, parent.rank));
        let look = self.huds.get(&slot)?.at(moment);
        let min = within.min + (within.size() - look.size) * state.anchor + look.offset;
        let (rect, rank) = (Rect { min, max: min + look.size }, (rank.0.max(state.order), rank.1 + 1));
        Some(*placed.entry(slot).or_insert(PlacedPanel { state, look, rect, is_hud: true, rank }))
    }

    fn labels(&self, moment: Moment, viewpoint: &Viewpoint, picture: Rect) -> Vec<PlacedPanel<'_>> {
        let labels = self.labels.iter().filter_map(|(&slot, look)| {
            let node = self.slot(slot).filter(|node| self.is_shown(node))?;
            let origin = self.world_from_node(node, moment, Some(viewpoint)).translation.into();
            let (point, depth) = viewpoint.project(origin, picture.max.x / picture.max.y)?;
            let (state, look) = (node.label()?, look.at(moment));
            let min = (point * Vec2::new(0.5, -0.5) + 0.5) * picture.max + look.offset - look.size / 2.0;
            let rect = Rect { min, max: min + look.size };
            let within = self.lineage(node).map_while(NodeState::label);
            let rank = within.fold((0, 0), |(order, count), label| (label.order.max(order), count + 1));
            rect.overlaps(&picture).then_some((depth, PlacedPanel { state, look, rect, is_hud: false, rank }))
        });
        let labels: Vec<_> = labels.collect();
        if labels.iter().any(|(_, label)| label.state.declutter) {
            return decluttered(&labels, picture);
        }
        labels.into_iter().map(|(_, label)| label).collect()
    }
}

/// Goes from the nearest label to the farthest, and leaves out each that gives way to one before it.
fn decluttered<'a>(labels: &[(f32, PlacedPanel<'a>)], picture: Rect) -> Vec<PlacedPanel<'a>> {
    let mut nearest_first: Vec<_> = labels.iter().collect();
    nearest_first.sort_by(|(a, first), (b, second)| a.total_cmp(b).then(first.state.order.cmp(&second.state.order)));
    let last_cell = (picture.max / CELL).as_uvec2().min(UVec2::splat(255));
    let (mut cells, mut kept) = (vec![Vec::<Rect>::new(); (last_cell + 1).element_product() as usize], Vec::new());
    for &(_, label) in nearest_first {
        let [first, last] = [label.rect.min, label.rect.max].map(|point| (point / CELL).as_uvec2().min(last_cell));
        let row = |y: u32| (first.x..=last.x).map(move |x| (y * (last_cell.x + 1) + x) as usize);
        let touched = (first.y..=last.y).flat_map(row);
        let covers = |cell: usize| cells[cell].iter().any(|other| other.overlaps(&label.rect));
        if !(label.state.declutter && touched.clone().any(covers)) {
            touched.for_each(|cell| cells[cell].push(label.rect));
            kept.push(label);
        }
    }
    kept
}
