//! What the inspector's sections share.

use egui::{Color32, Ui};

pub const ERROR_FILL: Color32 = Color32::from_rgb(120, 20, 20);

/// Adds a row to a two-column grid.
pub fn row(ui: &mut Ui, name: &str, value: impl Into<String>) {
    ui.weak(name);
    ui.add(egui::Label::new(value.into()).truncate());
    ui.end_row();
}
