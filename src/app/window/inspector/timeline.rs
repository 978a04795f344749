//! The bar along the bottom, and the buttons that move along it.

use std::io::Write;
use std::time::Duration;

use egui::{Color32, DragValue, Label, Rect, Sense, TextEdit, Ui, pos2, vec2};

use crate::app::window::session::Session;
use crate::limits::SPEED;
use crate::time::nearest;
use crate::view::Start;

const BAR_HEIGHT: f32 = 16.0;
/// The colour of the mark at the end of each shot.
const SHOT_MARK: Color32 = Color32::from_rgb(255, 180, 60);

#[derive(Default)]
pub struct Timeline {
    /// The text in the "go to" field.
    wanted: String,
    /// Why that text is not a time.
    fault: Option<String>,
    drag: Option<Drag>,
    /// A line for the inspector to announce.
    pub notice: Option<&'static str>,
}

/// The state at the start of a drag along the bar.
#[derive(Clone, Copy)]
struct Drag {
    /// The time at the bar's right end. It is fixed during the drag, since a run that goes on would slide the bar.
    end: Duration,
    was_paused: bool,
}

impl Timeline {
    /// Shows the bar and the buttons. `more` adds other controls among them.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, more: impl FnOnce(&mut Ui, &mut Session)) {
        self.bar(ui, session);
        ui.horizontal_wrapped(|ui| {
            buttons(ui, session);
            self.field(ui, session);
            more(ui, session);
            self.film_buttons(ui, session);
            let time = session.clock.time();
            let text = match (&self.fault, session.run.playback.summary.tables) {
                (Some(fault), _) => fault.clone(),
                _ if let Some(playhead) = session.directing.playhead => {
                    let number = session.director.time_map.leg_at(playhead).0 + 1;
                    format!("shot {number}, {playhead:.2} of {:.2} s", session.end().as_secs_f64())
                }
                (None, Some(tables)) => tables.calendar.text(time),
                (None, None) => format!("{:.2} of {:.2} s", time.as_secs_f64(), session.end().as_secs_f64()),
            };
            // A time that does not fit goes whole on to the next row.
            ui.add(if self.fault.is_some() { Label::new(text) } else { Label::new(text).extend() });
        });
    }

    fn film_buttons(&mut self, ui: &mut Ui, session: &mut Session) {
        let mut plays_shots = session.directing.playhead.is_some();
        if session.director.time_map.length().is_some()
            && ui.toggle_value(&mut plays_shots, "shots").on_hover_text("play the film, or explore the scene").changed()
        {
            session.play_shots(plays_shots);
            session.clock.paused = !plays_shots;
        }
        if ui.button("copy view").on_hover_text("copy the flags that show this view").clicked()
            && let Some(view) = session.pointed_view()
        {
            // The terminal gets them too, for a desktop that has no clipboard.
            _ = writeln!(std::io::stderr(), "{}", view.flags());
            ui.copy_text(view.flags());
            self.notice = Some("Copied this view's flags, and printed them in the terminal");
        }
    }

    fn bar(&mut self, ui: &mut Ui, session: &mut Session) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), BAR_HEIGHT), Sense::click_and_drag());
        let Drag { end, was_paused } =
            self.drag.unwrap_or(Drag { end: session.end(), was_paused: session.clock.paused });
        if let Some(pointer) = response.interact_pointer_pos() {
            self.drag = Some(Drag { end, was_paused });
            session.clock.paused = true;
            let time = end.mul_f64(((pointer.x - rect.min.x) / rect.width().max(1.0)).clamp(0.0, 1.0).into());
            if time != session.position() {
                session.scrub_to(time);
            }
        }
        if !response.is_pointer_button_down_on() && self.drag.take().is_some() {
            session.clock.paused = was_paused;
        }
        let x = |time: Duration| rect.min.x + rect.width() * (time.div_duration_f32(end)).min(1.0);
        let part = |from: f32, to: f32| Rect::from_x_y_ranges(from..=to, rect.center().y - 2.5..=rect.center().y + 2.5);
        let plays_shots = session.directing.playhead.is_some();
        let first = if plays_shots || session.run.can_repeat(&session.sources) {
            rect.min.x
        } else {
            x(session.run.earliest())
        };
        let now = x(session.position());
        let painter = ui.painter();
        painter.rect_filled(part(rect.min.x, rect.max.x), 2.0, Color32::from_gray(60));
        painter.rect_filled(part(first.min(now), now), 2.0, Color32::from_rgb(90, 160, 230));
        for (playhead, world_time) in session.director.time_map.shot_ends() {
            let mark = x(if plays_shots { nearest(playhead) } else { world_time });
            painter.rect_filled(Rect::from_x_y_ranges(mark - 1.0..=mark + 1.0, rect.y_range()), 0.0, SHOT_MARK);
        }
        painter.circle_filled(pos2(now, rect.center().y), 6.0, Color32::WHITE);
    }

    /// Shows the "go to" field, and goes to its time on Enter.
    fn field(&mut self, ui: &mut Ui, session: &mut Session) {
        let field = ui.add(TextEdit::singleline(&mut self.wanted).hint_text("go to").desired_width(90.0));
        if field.changed() {
            self.fault = None;
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) && !self.wanted.is_empty() {
            match Start::parse(&self.wanted).and_then(|start| start.seconds(session.run.playback.summary.tables)) {
                Ok(seconds) => {
                    // A table's own time is a world time, even while the timeline is the film's.
                    if self.wanted.trim().parse::<f64>().is_err() {
                        session.play_shots(false);
                    }
                    session.scrub_to(nearest(seconds));
                    self.wanted.clear();
                }
                Err(error) => self.fault = Some(error.to_string()),
            }
        }
    }
}

fn buttons(ui: &mut Ui, session: &mut Session) {
    let is_paused = session.clock.paused;
    let is_reversed = session.clock.speed < 0.0;
    let mut button = |text: &str, is_on: bool, help: &str| {
        ui.add(egui::Button::new(text).selected(is_on)).on_hover_text(help).clicked()
    };
    if button("|◀", false, "go to the start") {
        session.scrub_to(Duration::ZERO);
    }
    if button("-1", false, "step back") {
        session.step(true);
    }
    if button("◀", !is_paused && is_reversed, "play backwards") {
        session.play(true);
    }
    if button("||", is_paused, "pause") {
        session.toggle_pause();
    }
    if button("▶", !is_paused && !is_reversed, "play") {
        session.play(false);
    }
    if button("+1", false, "step on") {
        session.step(false);
    }
    if button("▶|", false, "go to the end, or rejoin a live run") {
        session.rejoin();
    }
    ui.toggle_value(&mut session.is_looped, "loop");
    let mut speed = session.clock.speed.abs();
    let rate = speed.max(0.01) / 100.0;
    if ui.add(DragValue::new(&mut speed).speed(rate).range(0.0..=SPEED).max_decimals(3).suffix("×")).changed() {
        session.clock.speed = speed.copysign(session.clock.speed);
    }
}
