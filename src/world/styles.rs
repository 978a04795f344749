//! The nodes' styles, in a table that is empty until one is used.

use super::World;
use super::nodes::Entry;
use crate::color::{Color, PackedColor};
use crate::id::NodeId;
use crate::keys::{Motion, Node};
use crate::scene::{Restyle, Style};

#[derive(Default)]
pub(super) struct Styles {
    /// By slot.
    rows: Vec<Style>,
    /// In this tick.
    pub changed: Vec<Restyle>,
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

    /// What this tick has made of a node's style so far.
    pub fn changed_of(&mut self, entry: &Entry) -> Option<&mut Restyle> {
        self.changed.get_mut(entry.restyle as usize).filter(|restyle| restyle.slot == entry.state.id.slot())
    }

    #[inline]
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
    #[inline]
    pub(super) fn restyle(&mut self, id: NodeId, change: impl FnOnce(&mut Style)) {
        let (style, entry) = (*self.styles.change(id, change), &mut self.nodes[id]);
        self.summary.features.add_style(&style);
        match self.styles.changed_of(entry) {
            Some(restyle) => restyle.style = style,
            None => {
                entry.restyle = self.styles.changed.len() as u32;
                let blends = !entry.just_spawned && entry.motion != Motion::Stepped;
                self.styles.changed.push(Restyle { slot: id.slot(), style, blends });
            }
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
}
