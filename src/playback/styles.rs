//! Each node's style on its way to the next tick.

use super::log::ChangeLog;
use crate::color::PackedColor;
use crate::id::Slot;
use crate::keys::Hover;
use crate::scene::{Moment, Restyle, Shade, Style, StyleRow};
use crate::weight::weigh_fields;

#[derive(Clone, Default)]
pub struct Styles {
    /// By slot, up to the last node that has had a style.
    pub rows: Vec<StyleRow>,
    pub(super) log: ChangeLog,
    /// The row that shows a hover, and what it holds without that.
    hovered: Option<(Slot, Hover, StyleRow)>,
}

weigh_fields!(Styles { heap: [rows, log], inline: [hovered] });

impl Styles {
    /// Tints and glows set off. Flashes and outlines wait for the tick.
    pub(super) fn begin_blend(&mut self, changes: &[Restyle], tick: u64) {
        self.hover(None);
        for &Restyle { slot, style, .. } in changes.iter().filter(|change| change.blends) {
            let row = self.row(slot);
            if row.end.shade != style.shade {
                (row.start, row.end.shade, row.tick) = (row.end.shade, style.shade, tick as u32);
                self.log.add(slot);
            }
        }
    }

    pub(super) fn reach(&mut self, changes: &[Restyle]) {
        self.hover(None);
        for &Restyle { slot, style, .. } in changes {
            let row = self.row(slot);
            if row.end != style {
                *row = StyleRow { start: style.shade, end: style, ..StyleRow::default() };
                self.log.add(slot);
            }
        }
    }

    /// Gives a row a tint at once.
    pub(super) fn set_tint(&mut self, slot: Slot, tint: PackedColor) {
        if self.hovered.as_ref().is_some_and(|hovered| hovered.0 == slot) {
            self.hover(None);
        }
        let row = self.row(slot);
        row.start.set_tint(Some(tint));
        row.end.shade.set_tint(Some(tint));
        self.log.add(slot);
    }

    pub(super) fn forget(&mut self, slot: Slot) {
        if (slot as usize) < self.rows.len() {
            self.reach(&[Restyle { slot, style: Style::default(), blends: false }]);
        }
    }

    /// Shows a hover in one row, in place of any other.
    pub(super) fn hover(&mut self, hovered: Option<(Slot, Hover)>) {
        if self.hovered.as_ref().map(|(slot, hover, _)| (slot, hover))
            == hovered.as_ref().map(|(slot, hover)| (slot, hover))
        {
            return;
        }
        if let Some((slot, _, own)) = self.hovered.take() {
            *self.row(slot) = own;
            self.log.add(slot);
        }
        if let Some((slot, hover)) = hovered {
            let own = *self.row(slot);
            let start = Style { shade: own.start, ..own.end }.hovered(&hover).shade;
            *self.row(slot) = StyleRow { start, end: own.end.hovered(&hover), ..own };
            self.log.add(slot);
            self.hovered = Some((slot, hover, own));
        }
    }

    /// In points, or zero.
    pub fn hovered_outline(&self) -> f32 {
        self.hovered.as_ref().map_or(0.0, |&(slot, ..)| self.rows[slot as usize].end.outline_width)
    }

    /// Whatever its hover, which would otherwise come and go with each frame.
    pub(super) fn own_tint_is_clear(&self, slot: Slot, moment: Moment) -> Option<bool> {
        let unhovered = self.hovered.as_ref().filter(|hovered| hovered.0 == slot).map(|(.., own)| own);
        let row = unhovered.or(self.rows.get(slot as usize))?;
        let is_clear = |shade: Shade| shade.own_tint().map(|tint| tint[3] == 0);
        let (start, end) = (is_clear(row.start), is_clear(row.end.shade));
        match moment.blend {
            _ if row.tick != moment.approaching() || start == end => end,
            0.0 => start,
            _ => Some(false),
        }
    }

    fn row(&mut self, slot: Slot) -> &mut StyleRow {
        self.rows.resize(self.rows.len().max(slot as usize + 1), StyleRow::default());
        &mut self.rows[slot as usize]
    }
}
