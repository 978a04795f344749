//! Each node's style as it blends to the next tick, with the pointer's hover and a table's tints on top.

use glam::Vec4;

use super::change_log::ChangeLog;
use crate::color::{Color, PackedColor};
use crate::id::Slot;
use crate::keys::Hover;
use crate::scene::{Blend, Moment, OutlineLayer, Restyle, Shade, Style, StyleRow};
use crate::weight::weigh_fields;

#[derive(Clone, Default)]
pub struct Styles {
    /// The styles, indexed by slot up to the last slot that has had one.
    pub rows: Vec<StyleRow>,
    pub(super) log: ChangeLog,
    hovered: Option<Hovered>,
}

weigh_fields!(Styles { heap: [rows, log], inline: [hovered] });

/// The node whose `StyleRow` has a hover applied to it. There is at most one.
#[derive(Clone)]
struct Hovered {
    slot: Slot,
    hover: Hover,
    /// The node's `StyleRow` as it would be without the hover.
    plain_row: StyleRow,
}

impl Styles {
    /// Starts tints and glows on their way to a tick. Flashes, outlines and each `Restyle` that does not blend wait for
    /// `reach`.
    pub(super) fn begin_blend(&mut self, restyles: &[Restyle], tick: u64) {
        self.hover(None);
        for &Restyle { slot, style, .. } in restyles.iter().filter(|restyle| restyle.blends) {
            let row = self.row(slot);
            if row.end.shade != style.shade {
                row.start = row.end.shade;
                row.end.shade = style.shade;
                row.tick = tick as u32;
                self.log.add(slot);
            }
        }
    }

    /// Applies the styles of the tick that has just been reached.
    pub(super) fn reach(&mut self, restyles: &[Restyle]) {
        self.hover(None);
        for &Restyle { slot, style, .. } in restyles {
            let row = self.row(slot);
            if row.end != style {
                *row = StyleRow { start: style.shade, end: style, ..StyleRow::default() };
                self.log.add(slot);
            }
        }
    }

    /// Gives a node a tint or none at once, with no blend.
    pub(super) fn set_tint(&mut self, slot: Slot, tint: Option<PackedColor>) {
        if tint.is_none() && slot as usize >= self.rows.len() {
            return;
        }
        if self.hovered.as_ref().is_some_and(|hovered| hovered.slot == slot) {
            self.hover(None);
        }
        let row = self.row(slot);
        if row.start.own_tint() != tint || row.end.shade.own_tint() != tint {
            row.start.set_tint(tint);
            row.end.shade.set_tint(tint);
            self.log.add(slot);
        }
    }

    /// Clears the style of a despawned node, so that the next node in its slot does not inherit it.
    pub(super) fn remove(&mut self, slot: Slot) {
        if (slot as usize) < self.rows.len() {
            self.reach(&[Restyle { slot, style: Style::default(), blends: false }]);
        }
    }

    /// Applies a hover to one slot's style, or to none, and takes it off the style that had it.
    pub(super) fn hover(&mut self, wanted: Option<(Slot, Hover)>) {
        let current = self.hovered.as_ref().map(|hovered| (hovered.slot, &hovered.hover));
        if current == wanted.as_ref().map(|(slot, hover)| (*slot, hover)) {
            return;
        }
        if let Some(Hovered { slot, plain_row, .. }) = self.hovered.take() {
            *self.row(slot) = plain_row;
            self.log.add(slot);
        }
        if let Some((slot, hover)) = wanted {
            let plain_row = *self.row(slot);
            let start = Style { shade: plain_row.start, ..plain_row.end }.hovered(&hover).shade;
            *self.row(slot) = StyleRow { start, end: plain_row.end.hovered(&hover), ..plain_row };
            self.log.add(slot);
            self.hovered = Some(Hovered { slot, hover, plain_row });
        }
    }

    /// Returns the width of the hovered node's outline in points if it is in this layer, or else zero.
    pub fn hovered_outline(&self, layer: OutlineLayer) -> f32 {
        self.hovered.as_ref().map_or(0.0, |hovered| self.rows[hovered.slot as usize].end.outline_width_in(layer))
    }

    /// Returns whether a node's style blends or flashes between the tick `reached` and the next.
    pub(super) fn is_changing(&self, slot: Slot, reached: Moment) -> bool {
        let Some(row) = self.rows.get(slot as usize) else { return false };
        row.tick == reached.approaching() || row.end.flashes_after(reached.time)
    }

    /// Returns a node's own tint and glow at the start and at the end of the tick that `moment` is in.
    pub fn shades(&self, slot: Slot, moment: Moment) -> [Shade; 2] {
        match self.rows.get(slot as usize) {
            Some(row) if row.tick == moment.approaching() => [row.start, row.end.shade],
            Some(row) => [row.end.shade; 2],
            None => [Shade::default(); 2],
        }
    }

    /// Returns whether a node's own tint is fully transparent, or `None` if it has no tint of its own. The hover is
    /// ignored, since a hover that made its node unpickable would come and go with each frame.
    pub(super) fn own_tint_is_clear(&self, slot: Slot, moment: Moment) -> Option<bool> {
        let row = self.plain_row(slot)?;
        let is_clear = |shade: Shade| shade.own_tint().map(|tint| tint[3] == 0);
        let at_start = is_clear(row.start);
        let at_end = is_clear(row.end.shade);
        if row.tick != moment.approaching() || at_start == at_end {
            at_end
        } else if moment.blend == 0.0 {
            at_start
        } else {
            Some(false)
        }
    }

    /// Returns a node's own tint without any hover, premultiplied. It is white if the node has none.
    pub(super) fn own_tint(&self, slot: Slot, moment: Moment) -> Vec4 {
        let Some(row) = self.plain_row(slot) else { return Vec4::ONE };
        let tint = |shade: Shade| shade.own_tint().map_or(Color::WHITE, Color::unpacked).0;
        let amount = if row.tick == moment.approaching() { moment.blend } else { 1.0 };
        Color(tint(row.start).lerp(tint(row.end.shade), amount)).premultiplied()
    }

    fn plain_row(&self, slot: Slot) -> Option<&StyleRow> {
        match &self.hovered {
            Some(hovered) if hovered.slot == slot => Some(&hovered.plain_row),
            _ => self.rows.get(slot as usize),
        }
    }

    /// Returns the alpha of the tint that a node shows. `lineage` has the slots of the node and of its ancestors.
    pub(super) fn tint_alpha(&self, lineage: impl Iterator<Item = Slot>, moment: Moment) -> f32 {
        let mut start = None;
        let mut end = None;
        for [own_start, own_end] in lineage.map(|slot| self.shades(slot, moment)) {
            start = start.or(own_start.own_tint());
            end = end.or(own_end.own_tint());
        }
        let alpha = |tint: Option<PackedColor>| tint.map_or(1.0, |tint| Color::unpacked(tint).0.w);
        alpha(start).blend(&alpha(end), moment.blend)
    }

    fn row(&mut self, slot: Slot) -> &mut StyleRow {
        self.rows.resize(self.rows.len().max(slot as usize + 1), StyleRow::default());
        &mut self.rows[slot as usize]
    }
}
