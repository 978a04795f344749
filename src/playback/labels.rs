//! Places labels on the picture, and leaves out those with `declutter` that would overlap nearer ones.
//! A label with `occlude` fades as its node goes out of sight.

use glam::{UVec2, Vec2};

use super::displayed::Displayed;
use crate::id::Slot;
use crate::scene::{Interpolated, NodeState, PanelLook, PlacedPanel, Posed, Rect};

/// The side of a cell of the grid that finds overlapping labels, in points.
const CELL_SIDE: f32 = 48.0;
/// The grid has at most this many cells along each axis.
const MOST_CELLS: u32 = 256;
/// A label from a table's row is culled before it is shaped, as if it were this many times the size of its object's
/// longest label. "Longest" counts bytes, and a wide letter is nearly four times as wide as a narrow one.
const ROW_LABEL_SLACK: f32 = 4.0;

/// A label that may be in sight.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    /// The label, with the text that its node holds.
    panel: PlacedPanel<'a>,
    center: Vec2,
    /// The distance of its node in front of the camera.
    depth: f32,
    /// Whether the text of a table's current row is yet to replace that of `panel`.
    needs_row_text: bool,
}

impl Displayed<'_> {
    /// Returns the labels that show in a picture of this aspect ratio, in drawing order.
    pub fn placed_labels(&self, aspect: f32) -> Vec<PlacedPanel<'_>> {
        let looks = self.playback.labels.iter();
        let candidates = Vec::from_iter(looks.filter_map(|(&slot, look)| self.candidate(slot, look, aspect)));
        let picture = Rect::picture(aspect);
        let mut labels = if candidates.iter().any(|candidate| candidate.panel.state.declutter) {
            self.decluttered(&candidates, aspect)
        } else {
            let labels = candidates.iter().filter_map(|candidate| self.with_shown_text(candidate, picture));
            labels.filter_map(|label| self.unless_occluded(label, aspect)).collect()
        };
        labels.sort_by_cached_key(PlacedPanel::drawing_order);
        labels
    }

    /// Projects a node's label. Returns `None` if the node is hidden, or the label is sure to be out of sight.
    fn candidate(&self, slot: Slot, look: &Interpolated<PanelLook>, aspect: f32) -> Option<Candidate<'_>> {
        let node = self.playback.slot(slot).filter(|node| self.is_shown(node))?;
        let (point, depth) = self.viewpoint()?.project(self.origin(node), aspect)?;
        let look = look.at(self.moment);
        let center = point + look.offset;
        let rect = centered(center, look.size);
        let needs_row_text = self.playback.tracks.has_row_labels(slot);
        let bounds = if needs_row_text { centered(center, look.size * ROW_LABEL_SLACK) } else { rect };
        if !bounds.overlaps(&Rect::picture(aspect)) {
            return None;
        }
        let nested_labels = self.lineage(node).map_while(NodeState::label);
        let rank = nested_labels.fold((0, 0), |(order, count), label| (label.order.max(order), count + 1));
        let panel = PlacedPanel { node, state: node.label()?, look, rect, rank };
        Some(Candidate { panel, center, depth, needs_row_text })
    }

    /// Returns a candidate's label with the text that it shows, or `None` if it then turns out not to be in the
    /// picture.
    fn with_shown_text<'a>(&'a self, candidate: &Candidate<'a>, picture: Rect) -> Option<PlacedPanel<'a>> {
        let panel = candidate.panel;
        if !candidate.needs_row_text {
            return Some(panel);
        }
        let state = self.playback.tracks.row_label(panel.node.id.slot(), panel.state)?;
        let look = panel.look.fitted_to(state.look.size);
        let rect = centered(candidate.center, look.size);
        rect.overlaps(&picture).then_some(PlacedPanel { state, look, rect, ..panel })
    }

    /// Returns a label with the opacity that `occlude` leaves it, or `None` if it is hidden altogether.
    fn unless_occluded<'a>(&self, mut label: PlacedPanel<'a>, aspect: f32) -> Option<PlacedPanel<'a>> {
        if label.state.occlude {
            label.look.tint *= self.visibility(label.node, aspect);
        }
        (label.look.tint.w > 0.0).then_some(label)
    }

    /// Places the labels from the nearest to the farthest. One with `declutter` is left out if it overlaps an earlier
    /// one.
    fn decluttered<'a>(&'a self, candidates: &[Candidate<'a>], aspect: f32) -> Vec<PlacedPanel<'a>> {
        let picture = Rect::picture(aspect);
        let mut nearest_first = Vec::from_iter(candidates);
        nearest_first.sort_by(|a, b| a.depth.total_cmp(&b.depth).then(a.panel.state.order.cmp(&b.panel.state.order)));
        let mut taken = RectGrid::new(picture);
        let mut kept = Vec::new();
        for candidate in nearest_first {
            let gives_way = candidate.panel.state.declutter;
            // A label from a table's row is dropped unshaped if its centre is already covered, as most are in a crowd.
            if gives_way && candidate.needs_row_text && taken.overlaps(centered(candidate.center, Vec2::ZERO)) {
                continue;
            }
            let Some(label) = self.with_shown_text(candidate, picture) else { continue };
            if !(gives_way && taken.overlaps(label.rect))
                && let Some(label) = self.unless_occluded(label, aspect)
            {
                taken.insert(label.rect);
                kept.push(label);
            }
        }
        kept
    }
}

fn centered(center: Vec2, size: Vec2) -> Rect {
    Rect::at(center - size / 2.0, size)
}

/// A set of rectangles on the picture, in a uniform grid. Each cell lists the rectangles that touch it.
struct RectGrid {
    last_cell: UVec2,
    cells: Vec<Vec<Rect>>,
}

impl RectGrid {
    fn new(picture: Rect) -> Self {
        let last_cell = (picture.max / CELL_SIDE).as_uvec2().min(UVec2::splat(MOST_CELLS - 1));
        Self { last_cell, cells: vec![Vec::new(); (last_cell + 1).element_product() as usize] }
    }

    /// Returns the indices of the cells that a rectangle touches. Whatever lies beyond the grid counts as its edge.
    fn cells_of(&self, rect: Rect) -> impl Iterator<Item = usize> + use<> {
        let columns = self.last_cell.x + 1;
        let [first, last] = [rect.min, rect.max].map(|corner| (corner / CELL_SIDE).as_uvec2().min(self.last_cell));
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| (y * columns + x) as usize))
    }

    fn overlaps(&self, rect: Rect) -> bool {
        self.cells_of(rect).any(|cell| self.cells[cell].iter().any(|other| other.overlaps(&rect)))
    }

    fn insert(&mut self, rect: Rect) {
        for cell in self.cells_of(rect) {
            self.cells[cell].push(rect);
        }
    }
}
