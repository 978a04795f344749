//! Where each label is in the picture.

use glam::UVec2;

use super::displayed::Displayed;
use crate::scene::{NodeState, PlacedPanel, Posed, Rect};

/// Points along a side of the cells in which labels look for others that they would cover.
const CELL: f32 = 48.0;

impl Displayed<'_> {
    /// Those that show in a picture of this shape, from the bottom up.
    pub fn placed_labels(&self, aspect: f32) -> Vec<PlacedPanel<'_>> {
        let picture = Rect::picture(aspect);
        let labels = self.playback.labels.iter().filter_map(|(&slot, look)| {
            let node = self.playback.slot(slot).filter(|node| self.is_shown(node))?;
            let (point, depth) = self.viewpoint()?.project(self.origin(node), aspect)?;
            let (state, look) = (node.label()?, look.at(self.moment));
            let min = point + look.offset - look.size / 2.0;
            let rect = Rect { min, max: min + look.size };
            let within = self.lineage(node).map_while(NodeState::label);
            let rank = within.fold((0, 0), |(order, count), label| (label.order.max(order), count + 1));
            rect.overlaps(&picture).then_some((depth, PlacedPanel { node, state, look, rect, rank }))
        });
        let labels: Vec<_> = labels.collect();
        let mut labels = if labels.iter().any(|(_, label)| label.state.declutter) {
            decluttered(&labels, picture)
        } else {
            labels.into_iter().map(|(_, label)| label).collect()
        };
        PlacedPanel::sort(&mut labels);
        labels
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
