//! Each node's style on its way to the next tick.

use super::log::ChangeLog;
use crate::scene::{Restyle, Slot, Style, StyleRow};

#[derive(Default)]
pub struct Styles {
    /// By slot, up to the last node that has had a style.
    pub rows: Vec<StyleRow>,
    pub(super) log: ChangeLog,
}

impl Styles {
    /// Tints and glows set off. Flashes and outlines wait for the tick.
    pub(super) fn begin_blend(&mut self, changes: &[Restyle], tick: u64) {
        for &Restyle { slot, style, .. } in changes.iter().filter(|change| change.blends) {
            let row = self.row(slot);
            if row.end.shade != style.shade {
                (row.start, row.end.shade, row.tick) = (row.end.shade, style.shade, tick as u32);
                self.log.add(slot);
            }
        }
    }

    pub(super) fn reach(&mut self, changes: &[Restyle]) {
        for &Restyle { slot, style, .. } in changes {
            let row = self.row(slot);
            if row.end != style {
                *row = StyleRow { start: style.shade, end: style, ..StyleRow::default() };
                self.log.add(slot);
            }
        }
    }

    pub(super) fn forget(&mut self, slot: Slot) {
        if (slot as usize) < self.rows.len() {
            self.reach(&[Restyle { slot, style: Style::default(), blends: false }]);
        }
    }

    fn row(&mut self, slot: Slot) -> &mut StyleRow {
        self.rows.resize(self.rows.len().max(slot as usize + 1), StyleRow::default());
        &mut self.rows[slot as usize]
    }
}
