//! The `glow`, `flash` and `outline` keys, which make up a node's style together with its `tint`.

use super::Component;
use crate::Result;
use crate::color::{Color, PackedColor};
use crate::id::NodeId;
use crate::keys::{Motion, Node};
use crate::scene::{OutlineLayer, Recycled, Restyle, Style};
use crate::world::World;
use crate::world::nodes::Entry;
use crate::world::pending::Recycler;
use crate::world::request::Request;

#[derive(Default)]
pub struct Styles {
    /// The style in each slot. The list is empty until a node has a style.
    by_slot: Vec<Style>,
    /// The changes of style in this tick, one for each node at most.
    restyles: Vec<Restyle>,
    recycler: Recycler<Restyle>,
    /// The tally of each `OutlineLayer`.
    outlines: [OutlineTally; 2],
}

#[derive(Clone, Copy, Default)]
struct OutlineTally {
    count: usize,
    /// The width of the widest outline since there was last no outline, in points.
    widest: f32,
}

impl OutlineTally {
    /// Notes that a node's outline has changed its width. A width of zero is no outline.
    fn replace(&mut self, before: f32, after: f32) {
        self.count -= usize::from(before > 0.0);
        self.count += usize::from(after > 0.0);
        self.widest = if self.count > 0 { self.widest.max(after) } else { 0.0 };
    }
}

impl Component for Styles {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        Style::is_in(keys)
    }

    fn prepare(_: &mut World, _: &mut Request<'_>) -> Result<()> {
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        let time = world.clock.time;
        world.restyle(id, |style| style.merge(keys, time));
    }
}

impl Styles {
    pub fn widest_outlines(&self) -> [f32; 2] {
        self.outlines.map(|tally| tally.widest)
    }

    /// Returns the node's own tint, and not one that it inherits.
    pub fn own_tint(&self, id: NodeId) -> Option<PackedColor> {
        self.by_slot.get(id.slot() as usize)?.shade.own_tint()
    }

    /// Clears the style of a despawned node as its slot is freed, so that the slot's next node starts with none.
    pub fn clear_slot(&mut self, id: NodeId) {
        if (id.slot() as usize) < self.by_slot.len() {
            self.change(id, |style| *style = Style::default());
        }
    }

    /// Returns the change that this tick has made to a node's style so far.
    pub(in crate::world) fn restyle_of(&mut self, entry: &Entry) -> Option<&mut Restyle> {
        self.restyles.get_mut(entry.restyle_index as usize).filter(|restyle| restyle.slot == entry.state.id.slot())
    }

    pub fn begin_tick(&mut self) {
        self.restyles = self.recycler.spare_list();
    }

    /// Drops the changes of style that an answer has noted. It sends its tints with its nodes.
    pub fn forget_restyles(&mut self) {
        self.restyles.clear();
    }

    /// Takes this tick's changes of style, for its `Changes`.
    pub fn take_restyles(&mut self) -> Recycled<Restyle> {
        self.recycler.lend(std::mem::take(&mut self.restyles))
    }

    #[inline]
    fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Style)) -> &Style {
        let slot = id.slot() as usize;
        self.by_slot.resize(self.by_slot.len().max(slot + 1), Style::default());
        let style = &mut self.by_slot[slot];
        let before = *style;
        change(style);
        if before.outline_steps > 0 || style.outline_steps > 0 {
            for (tally, layer) in self.outlines.iter_mut().zip(OutlineLayer::BOTH) {
                tally.replace(before.outline_width_in(layer), style.outline_width_in(layer));
            }
        }
        style
    }
}

impl World {
    /// Changes a node's style, and notes that this tick must send it to the playback.
    #[inline]
    pub(in crate::world) fn restyle(&mut self, id: NodeId, change: impl FnOnce(&mut Style)) {
        let styles = &mut self.components.styles;
        let style = *styles.change(id, change);
        self.summary.drawing.features.add_style(&style);
        let entry = &mut self.nodes[id];
        match styles.restyle_of(entry) {
            Some(restyle) => restyle.style = style,
            None => {
                entry.restyle_index = styles.restyles.len() as u32;
                let blends = !entry.just_spawned && entry.motion != Motion::Stepped;
                styles.restyles.push(Restyle { slot: id.slot(), style, blends });
            }
        }
    }

    pub(in crate::world) fn set_tint(&mut self, id: NodeId, tint: Option<Color>) {
        self.restyle(id, |style| style.shade.set_tint(tint.map(Color::packed)));
    }

    /// Returns the tint that a node shows: its own, or else that of its nearest ancestor that has one, or else white.
    pub(in crate::world) fn shown_tint(&self, id: NodeId) -> Color {
        let nearest = self.lineage(id).find_map(|entry| self.components.styles.own_tint(entry.state.id));
        nearest.map_or(Color::WHITE, Color::unpacked)
    }
}
