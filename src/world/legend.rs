//! Which tables' legends are shown. The view lays them out.

use std::sync::Arc;

use super::World;
use crate::id::NodeId;
use crate::scene::{Font, Fonts, ShownLegend, Table};

/// The legends that are shown.
#[derive(Default)]
pub(super) struct Legends {
    /// Each legend with the table that it explains, oldest first.
    shown: Vec<(ShownLegend, Arc<Table>)>,
    /// Whether this tick has changed the list.
    has_changed: bool,
}

impl Legends {
    /// Stops showing a node's legend, if it has one.
    pub fn hide(&mut self, id: NodeId) {
        let count_before = self.shown.len();
        self.shown.retain(|(legend, _)| legend.node != id);
        self.has_changed |= self.shown.len() != count_before;
    }

    /// Returns the whole list at the end of a tick that has changed it.
    pub fn take_changed(&mut self) -> Option<Vec<ShownLegend>> {
        if !std::mem::take(&mut self.has_changed) {
            return None;
        }
        Some(self.shown.iter().map(|(legend, _)| legend.clone()).collect())
    }
}

impl World {
    /// Shows the legend of a node's table, in place of any that the node had.
    pub(super) fn show_legend(&mut self, id: NodeId, table: &Arc<Table>) {
        if self.legends.shown.iter().any(|(legend, shown)| legend.node == id && Arc::ptr_eq(shown, table)) {
            return;
        }
        self.legends.hide(id);
        let Some(legend) = &table.legend else { return };
        let fallback = |letter| self.assets.fallback_font(letter);
        match Font::built_in().and_then(|own| ShownLegend::new(id, legend, Fonts { own: &own, fallback: &fallback })) {
            Ok(legend) => {
                self.legends.shown.push((legend, Arc::clone(table)));
                self.legends.has_changed = true;
            }
            // The table is shown without its legend if the text cannot be shaped, as when a system font is damaged.
            Err(error) => log::warn!("cannot show the legend: {error}"),
        }
    }
}
