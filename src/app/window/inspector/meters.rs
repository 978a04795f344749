//! What recent frames and ticks cost.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Color32, Grid, ProgressBar, Rect, Sense, Ui, pos2, vec2};

use super::widgets::ERROR_FILL;
use crate::app::stats::milliseconds;
use crate::app::window::session::Session;
use crate::render::Counts;

/// The graph shows this many frames.
const FRAMES: usize = 120;
const GRAPH_HEIGHT: f32 = 36.0;
const FRAME_COLOR: Color32 = Color32::from_rgb(90, 150, 210);
const TICK_COLOR: Color32 = Color32::from_rgb(245, 175, 60);

#[derive(Default)]
pub struct Meters {
    /// The milliseconds of each frame, and whether it reached a tick.
    frames: VecDeque<(f32, bool)>,
    /// The counts of the newest frame.
    counts: Counts,
    /// The GPU's milliseconds for each stage of the newest frame that has them.
    stages: Vec<(&'static str, f64)>,
}

impl Meters {
    pub fn record(&mut self, time: Duration, ticked: bool, counts: Counts, mut stages: Vec<Vec<(&'static str, f64)>>) {
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back((milliseconds(time) as f32, ticked));
        self.counts = counts;
        if let Some(newest) = stages.pop() {
            self.stages = newest;
        }
    }

    pub fn show(&self, ui: &mut Ui, session: &Session) {
        self.graph(ui);
        let cost = milliseconds(session.tick_cost);
        let budget = 1e3 / (session.run.tick_rate * session.clock.speed.abs());
        let bar = ProgressBar::new((cost / budget) as f32).text(format!("tick: {cost:.2} ms of {budget:.1}"));
        ui.add(if cost > budget { bar.fill(ERROR_FILL) } else { bar });

        let Counts { draw_calls, pipeline_changes, material_changes, upload_bytes, .. } = self.counts;
        ui.label(format!("{draw_calls} draws, {:.1} KiB uploaded", upload_bytes as f64 / 1024.0));
        ui.label(format!("{pipeline_changes} pipeline and {material_changes} material changes"));
        if self.stages.is_empty() {
            ui.weak("no times from the GPU");
        }
        Grid::new("stages").min_col_width(56.0).show(ui, |ui| {
            for pair in self.stages.chunks(2) {
                for (stage, time) in pair {
                    ui.weak(*stage);
                    ui.label(format!("{time:.2} ms"));
                }
                ui.end_row();
            }
        });
    }

    /// Draws a bar for each frame, newest on the right, with a mark under each that reached a tick.
    fn graph(&self, ui: &mut Ui) {
        const MARK: f32 = 5.0;
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), GRAPH_HEIGHT), Sense::hover());
        let area = response.rect;
        painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
        let times = self.frames.iter().map(|(time, _)| *time);
        let worst = times.clone().fold(0.0, f32::max);
        let mean = times.sum::<f32>() / self.frames.len().max(1) as f32;
        // The scale follows the mean, so that one stall does not flatten the other bars.
        let ceiling = (2.5 * mean).max(20.0);
        let width = area.width() / FRAMES as f32;
        let floor = area.bottom() - MARK;
        for (age, &(time, ticked)) in self.frames.iter().rev().enumerate() {
            let right = area.right() - age as f32 * width;
            let bar = |top, bottom| Rect::from_min_max(pos2(right - width, top), pos2(right, bottom));
            painter.rect_filled(
                bar(floor - (time / ceiling).min(1.0) * (GRAPH_HEIGHT - MARK), floor),
                0.0,
                FRAME_COLOR,
            );
            if ticked {
                painter.rect_filled(bar(floor + 1.0, area.bottom()), 0.0, TICK_COLOR);
            }
        }
        ui.label(format!("frame: {mean:.1} ms, worst {worst:.1}"));
        response.on_hover_text("Frame times. Orange marks a frame that reached a tick.");
    }
}
