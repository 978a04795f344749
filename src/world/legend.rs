//! A table's legend, as boxes on the HUD.

use super::World;
use crate::Result;
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::{Anchor, Node, Panel};
use crate::scene::Legend;

/// In points.
const ROW: f32 = 22.0;
const MARGIN: f32 = 10.0;
const FONT_SIZE: f32 = 15.0;
const LONGEST_TEXT: usize = 24;

impl World {
    pub(super) fn spawn_legend(&mut self, parent: NodeId, legend: &Legend) -> Result<NodeId> {
        let more = (legend.omitted > 0).then(|| (None, format!("and {} more", legend.omitted)));
        let entries = legend.entries.iter().map(|(color, text)| (Some(*color), text.clone()));
        let rows = [(None, legend.title.clone())].into_iter().chain(entries).chain(more);
        let sheet =
            Panel::new().anchor(Anchor::TopRight).offset([-16.0, 16.0]).background(Color::BLACK.with_alpha(0.6));
        let root = self.spawn(&Node::new().parent(parent).hud(sheet).pickable(false))?;
        let (mut width, mut top) = (0.0_f32, MARGIN);
        for (color, text) in rows {
            let left = MARGIN + color.map_or(0.0, |_| ROW);
            let words = Panel::new()
                .text(format!("{text:.LONGEST_TEXT$}"))
                .font_size(FONT_SIZE)
                .size([0.0, ROW])
                .offset([left, top]);
            let words = self.spawn(&Node::new().parent(root).hud(words))?;
            width = width.max(left + self.nodes[words].state.hud().map_or(0.0, |hud| hud.look.size.x));
            if let Some(color) = color {
                let swatch = Panel::new().size([14.0; 2]).offset([MARGIN + 3.0, top + 4.0]).background(color);
                self.spawn(&Node::new().parent(root).hud(swatch))?;
            }
            top += ROW;
        }
        self.set(root, &Node::new().hud(Panel::new().size([width + MARGIN, top + MARGIN]))).map(|()| root)
    }
}
