//! The window's own interface over the picture: the inspector's panel, notices and errors.

mod meters;
mod rows;
mod timeline;
mod tree;
mod values;
mod widgets;

use std::time::{Duration, Instant};

use egui::{Align2, CollapsingHeader, Color32, ComboBox, Frame, Grid, Panel, RichText, ScrollArea, Slider, Ui};
use glam::{UVec2, Vec2};

use super::session::Session;
use crate::keys::{Choice, Quality};
use crate::limits::TICK_RATE;
use crate::render::Show;
use crate::view::Interpolation;
use meters::Meters;
use rows::RowControls;
use timeline::Timeline;
use tree::Tree;
use widgets::{ERROR_FILL, row};

const NOTICE_TIME: Duration = Duration::from_secs(3);
const PANEL_WIDTH: f32 = 320.0;

#[derive(Default)]
pub struct Inspector {
    pub open: bool,
    pub meters: Meters,
    pub tree: Tree,
    /// The numbers of pipelines built and requested, while the window waits for its first ones.
    pub progress: Option<[u64; 2]>,
    /// Whether the pointer has brought up the timeline of a feed.
    pub wants_timeline: bool,
    timeline: Timeline,
    pub rows: RowControls,
    /// The panel's left edge in pixels, while the panel is open.
    panel_left: f32,
    /// The timeline's top edge in pixels, while the timeline is shown.
    timeline_top: Option<f32>,
    /// A line of text to show for a while, and the time when it was first drawn.
    notice: Option<(String, Option<Instant>)>,
}

impl Inspector {
    pub fn toggle(&mut self) {
        self.open = !self.open;
        self.notice = None;
        self.timeline_top = None;
    }

    /// Returns whether the panel or the timeline is at this pixel.
    pub fn covers(&self, pixel: Vec2) -> bool {
        (self.open && pixel.x >= self.panel_left) || self.timeline_top.is_some_and(|top| pixel.y >= top)
    }

    /// Returns the pixels along the right edge and along the bottom of a picture that the panel and the timeline cover.
    pub fn covered(&self, size: [u32; 2]) -> Vec2 {
        let size = UVec2::from(size).as_vec2();
        let right = if self.open && self.panel_left > 0.0 { self.panel_left } else { size.x };
        (size - Vec2::new(right, self.timeline_top.unwrap_or(size.y))).max(Vec2::ZERO)
    }

    /// Returns whether the timeline shows. It does while the panel is open, in a scene with a table or with shots,
    /// and once the pointer has brought it up. A packed game never has it.
    pub fn has_controls(&self, session: &Session) -> bool {
        let has_shots = session.director.time_map.length().is_some() && !session.run.reads_input;
        let has_tables = session.run.playback.summary.tables.is_some();
        session.player.is_none() && (self.open || self.wants_timeline || has_shots || has_tables)
    }

    /// Shows a line for a few seconds.
    pub fn announce(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), None));
    }

    /// Returns whether there is anything to draw. While there is not, egui does not run at all.
    pub fn has_something_to_show(&mut self, session: &Session) -> bool {
        self.notice.take_if(|(_, shown)| shown.is_some_and(|shown| shown.elapsed() > NOTICE_TIME));
        self.has_controls(session)
            || self.progress.is_some()
            || self.notice.is_some()
            || session.failure.is_some()
            || session.refusal.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let mut free = ui.max_rect();
        if self.open {
            let panel = Panel::right("inspector").default_size(PANEL_WIDTH).show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.sections(ui, session));
            });
            free.max.x = panel.response.rect.min.x;
            self.panel_left = (free.max.x - ui.style().interaction.resize_grab_radius_side) * ui.pixels_per_point();
        }
        self.timeline_top = None;
        if self.has_controls(session) {
            let panel = Panel::bottom("timeline").resizable(false).show(ui, |ui| {
                self.timeline.show(ui, session, |ui, session| {
                    if session.can_explore() && self.rows.show(ui, session) {
                        // The new run's nodes are other nodes.
                        self.tree.select(None);
                    }
                });
            });
            if let Some(notice) = self.timeline.notice.take() {
                self.announce(notice);
            }
            free.max.y = panel.response.rect.min.y;
            self.timeline_top = Some(free.max.y * ui.pixels_per_point());
        }
        if let Some(error) = session.failure.as_ref().filter(|_| session.player.is_none()) {
            let text = format!("{error:.2000}\n\nSave the file again, or press F9, to restart.");
            banner(ui, free, Align2::LEFT_TOP, ERROR_FILL, RichText::new(text));
        }
        if let Some([built, all]) = self.progress {
            let text = RichText::new(format!("Compiling shaders: {built} of {all}"));
            banner(ui, free, Align2::CENTER_CENTER, Color32::from_gray(40), text);
        } else if let Some(refusal) = &session.refusal {
            banner(ui, free, Align2::LEFT_BOTTOM, ERROR_FILL, RichText::new(format!("{:.300}", refusal.to_string())));
        } else if let Some((text, shown)) = &mut self.notice {
            shown.get_or_insert_with(Instant::now);
            banner(ui, free, Align2::LEFT_BOTTOM, Color32::from_black_alpha(190), RichText::new(&*text));
        }
    }

    fn sections(&mut self, ui: &mut Ui, session: &mut Session) {
        let section = |title| CollapsingHeader::new(RichText::new(title).strong()).default_open(true);
        section("Time").show_unindented(ui, |ui| time(ui, session));
        // For a table given as FILE, these sections start closed, to leave room for the cells of the selected object.
        let is_open = !session.sources.is_table();
        section("Cost").default_open(is_open).show_unindented(ui, |ui| self.meters.show(ui, session));
        section("Picture").default_open(is_open).show_unindented(ui, |ui| picture(ui, session));
        section("Nodes").show_unindented(ui, |ui| {
            self.tree.show(ui, &session.run.playback);
            values::show(ui, session, self.tree.selected());
        });
        section("Keys").show_unindented(ui, |ui| keys(ui, !session.run.reads_input));
    }
}

/// Draws a text on a coloured box. The box is painted directly, so that it takes no clicks and needs no second frame to
/// find its size.
fn banner(ui: &Ui, within: egui::Rect, corner: Align2, fill: Color32, text: RichText) {
    const PADDING: f32 = 8.0;
    let room = within.shrink(2.0 * PADDING);
    let text = egui::WidgetText::from(text.color(Color32::WHITE));
    let galley = text.into_galley(ui, Some(egui::TextWrapMode::Wrap), room.width().max(1.0), egui::TextStyle::Body);
    let rect = corner.align_size_within_rect(galley.size(), room);
    let painter = ui.ctx().layer_painter(egui::LayerId::background());
    painter.add(Frame::new().fill(fill).corner_radius(4.0).paint(rect.expand(PADDING)));
    painter.galley(rect.min, galley, Color32::WHITE);
}

fn time(ui: &mut Ui, session: &mut Session) {
    let moment = session.run.playback.moment();
    ui.label(format!("{:.2} s, tick {}+{:.2}", moment.time.as_secs_f64(), moment.tick, moment.blend));
    let mut rate = session.run.tick_rate;
    let slider = Slider::new(&mut rate, TICK_RATE).clamping(egui::SliderClamping::Edits).update_while_editing(false);
    if ui.add(slider.logarithmic(true).text("ticks a second")).changed() && TICK_RATE.contains(&rate) {
        session.set_tick_rate(rate);
    }
    ui.horizontal(|ui| {
        ui.label("interpolation");
        for (name, mode) in Interpolation::named() {
            ui.selectable_value(&mut session.picture.interpolation, mode, name);
        }
    });
}

fn picture(ui: &mut Ui, session: &mut Session) {
    let picture = &mut session.picture;
    ui.horizontal(|ui| {
        ui.label("quality");
        ui.selectable_value(&mut picture.quality, None, "scene's");
        for (name, quality) in Quality::named() {
            ui.selectable_value(&mut picture.quality, Some(quality), name);
        }
    });
    let shown = picture.show.word();
    ComboBox::from_label("stage view").selected_text(shown).show_ui(ui, |ui| {
        for (name, show) in Show::named() {
            ui.selectable_value(&mut picture.show, show, name);
        }
    });
}

fn keys(ui: &mut Ui, has_timeline_keys: bool) {
    let mouse = [("drag", "orbit"), ("right drag", "pan"), ("wheel", "zoom"), ("click", "select a node")];
    let keys = super::keys::all(has_timeline_keys).map(|(code, _, action)| (super::keys::name(*code), *action));
    Grid::new("keys").num_columns(2).show(ui, |ui| {
        for (control, action) in keys.chain(mouse.map(|(control, action)| (control.to_owned(), action))) {
            row(ui, &control, action);
        }
    });
}
