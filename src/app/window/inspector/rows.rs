//! The controls that choose which rows of a table show, and what colours them.

use egui::{ComboBox, Key, TextEdit, Ui};

use crate::app::window::session::Session;

#[derive(Default)]
pub struct RowControls {
    /// The text in the filter's box, while it differs from the filter.
    typed: Option<String>,
    /// Whether the box is to take the cursor when it is next shown.
    pub wants_cursor: bool,
}

impl RowControls {
    /// Shows the controls. Returns whether they have asked for the tables to be shown anew.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> bool {
        let mut text = self.typed.take().unwrap_or_else(|| session.filter_text());
        let field = ui.add(TextEdit::singleline(&mut text).hint_text("where, such as speed>5").desired_width(200.0));
        if std::mem::take(&mut self.wants_cursor) {
            field.request_focus();
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if is_entered {
            session.set_filter(&text);
        }
        self.typed = (field.has_focus() || text != session.filter_text()).then_some(text);

        let current = session.color_column().unwrap_or_else(|| "id".to_owned());
        let mut chosen = None;
        ComboBox::from_id_salt("colour").selected_text(format!("colour: {current:.24}")).show_ui(ui, |ui| {
            let first = session.run.playback.nodes.iter().flatten().find_map(|node| node.tracked());
            let columns = first.map(|tracked| tracked.table.records.names()).unwrap_or_default();
            let is_no_column = |word: &String| !columns.iter().any(|column| column.eq_ignore_ascii_case(word));
            for name in
                ["id", "speed", "none"].map(String::from).iter().filter(|word| is_no_column(word)).chain(&columns)
            {
                if ui.selectable_label(*name == current, format!("{name:.40}")).clicked() {
                    chosen = Some(name.clone());
                }
            }
        });
        if let Some(name) = &chosen {
            session.set_color_column(name);
        }
        is_entered || chosen.is_some()
    }
}
