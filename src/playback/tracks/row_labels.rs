//! The label of an object whose text comes from its current row.

use std::ops::Range;
use std::sync::Once;

use super::{Object, Tracks};
use crate::id::Slot;
use crate::scene::PanelState;
use crate::weight::weigh_fields;

/// An object's label, laid out with the text of some of its rows.
#[derive(Clone)]
pub struct RowLabel {
    /// The rows that have this text.
    pub rows: Range<usize>,
    /// The label, or `None` if those rows have no text.
    panel: Option<PanelState>,
}

weigh_fields!(RowLabel { heap: [panel], inline: [rows] });

impl Tracks {
    /// Returns whether the text of a node's label changes with its rows.
    pub(in crate::playback) fn has_row_labels(&self, slot: Slot) -> bool {
        self.object(slot).is_some_and(|object| object.tracked.label_fonts.is_some())
    }

    /// Returns a node's `label` with the text of its current row, or `None` if that row has no text. The text is shaped
    /// at the first call, and kept until the object reaches a row with another.
    pub(in crate::playback) fn row_label(&self, slot: Slot, label: &PanelState) -> Option<&PanelState> {
        let object = self.object(slot)?;
        object.label.get_or_init(|| Box::new(lay_out(object, label))).panel.as_ref()
    }
}

fn lay_out(object: &Object, label: &PanelState) -> RowLabel {
    static WARNING: Once = Once::new();
    let (text, rows) = object.tracked.trajectory().labels.at(object.row);
    if text.is_empty() {
        return RowLabel { rows, panel: None };
    }
    let fallback = |letter| object.tracked.label_fonts.as_ref()?.find(letter);
    let panel = label.with_text(text, &fallback);
    if let Err(error) = &panel {
        WARNING.call_once(|| log::warn!("label_by: a label is left out, since its font fails on it: {error}"));
    }
    RowLabel { rows, panel: panel.ok() }
}
