//! The nodes' styles, in a table that is empty until one is used.

use super::World;
use crate::scene::keys::{Motion, Node};
use crate::scene::{Color, NodeId, PackedColor, Restyle, Style};

#[derive(Default)]
pub(super) struct Styles {
    /// By slot.
    rows: Vec<Style>,
    /// In this tick.
    changed: Vec<NodeId>,
    outlines: usize,
    /// Since there was last none.
    widest_outline: f32,
}

impl Styles {
    pub fn widest_outline(&self) -> f32 {
        self.widest_outline
    }

    pub fn own_tint(&self, id: NodeId) -> Option<PackedColor> {
        self.rows.get(id.slot() as usize)?.shade.own_tint()
    }

    /// Leaves the slot plain for its next node.
    pub fn forget(&mut self, id: NodeId) {
        if (id.slot() as usize) < self.rows.len() {
            self.change(id, |style| *style = Style::default());
        }
    }

    fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Style)) -> &Style {
        let slot = id.slot() as usize;
        self.rows.resize(self.rows.len().max(slot + 1), Style::default());
        let style = &mut self.rows[slot];
        self.outlines -= usize::from(style.outline_width > 0.0);
        change(style);
        self.outlines += usize::from(style.outline_width > 0.0);
        self.widest_outline = if self.outlines > 0 { self.widest_outline.max(style.outline_width) } else { 0.0 };
        style
    }
}

impl World {
    pub(super) fn restyle(&mut self, id: NodeId, change: impl FnOnce(&mut Style)) {
        self.summary.features.add_style(self.styles.change(id, change));
        if !std::mem::replace(&mut self.nodes[id].restyled, true) {
            self.styles.changed.push(id);
        }
    }

    pub(super) fn set_tint(&mut self, id: NodeId, tint: Option<Color>) {
        self.restyle(id, |style| style.shade.set_tint(tint.map(Color::packed)));
    }

    /// Its own, or what it inherits.
    pub(super) fn tint(&self, id: NodeId) -> Color {
        self.lineage(id).find_map(|entry| self.styles.own_tint(entry.state.id)).map_or(Color::WHITE, Color::unpacked)
    }

    pub(super) fn set_hover(&mut self, id: NodeId, keys: &Node) {
        let hover = keys.hover.merged_over(self.extras(id).hover.as_ref());
        if let Some(hover) = &hover {
            self.summary.features.add_style(&Style::default().hovered(hover));
            self.summary.has_hovers = true;
        }
        self.extras(id).hover = hover;
    }

    pub(super) fn take_restyled(&mut self) -> Vec<Restyle> {
        let Styles { rows, changed, .. } = &mut self.styles;
        let mut restyled = Vec::with_capacity(changed.len());
        for id in changed.drain(..) {
            let (entry, slot) = (&mut self.nodes[id], id.slot());
            entry.restyled = false;
            if !(entry.just_spawned && entry.despawned) {
                let blends = !entry.just_spawned && entry.motion != Motion::Stepped;
                restyled.push(Restyle { slot, style: rows[slot as usize], blends });
            }
        }
        restyled
    }
}
