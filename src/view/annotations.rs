//! Lays out what the view writes on the picture: the tables' legends and their clock.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use crate::Result;
use crate::color::Color;
use crate::keys::Panel;
use crate::playback::Playback;
use crate::render::{Annotation, Annotations, Frame};
use crate::scene::{Calendar, Font, Fonts, LegendRow, PanelState, Rect, ShownLegend, TEXT_PADDING, aspect_of};

/// The gap between a box and the picture's edges, in points.
const INSET: f32 = 16.0;
const CLOCK_FONT_SIZE: f32 = 24.0;
/// The height of the clock's box, in points.
const CLOCK_HEIGHT: f32 = 40.0;
const LEGEND_FONT_SIZE: f32 = 15.0;
/// The height of a row of a legend, in points. A row's text starts this far after the start of its swatch.
const ROW_HEIGHT: f32 = 22.0;
/// The gap between a legend's edges and its rows, in points.
const LEGEND_PADDING: f32 = 10.0;
/// The side of the square that shows a colour, in points.
const SWATCH_SIDE: f32 = 14.0;
/// The offset of that square from the top left of its row, in points.
const SWATCH_OFFSET: Vec2 = Vec2::new(3.0, 4.0);

/// Returns the boxes to draw over a frame of this playback.
pub fn annotate(playback: &Playback, frame: &Frame) -> Result<Annotations> {
    let mut annotations = Annotations::default();
    for legend in &playback.legends {
        if playback.node(legend.node).is_some_and(|node| playback.is_shown(node)) {
            lay_out_legend(legend, Rect::picture(aspect_of(frame.size)), &mut annotations.under_hud)?;
        }
    }
    if let Some(tables) = playback.summary.tables
        && tables.shows_clock
    {
        // The clock is on the left, so in a comparison it tells the time of that half.
        let time = frame.left.unwrap_or(frame.shot).moment.time;
        annotations.over_hud.push(clock(&tables.calendar, time)?);
    }
    Ok(annotations)
}

/// Makes the box in the top left corner that tells a table's own time.
fn clock(calendar: &Calendar, time: Duration) -> Result<Annotation> {
    let keys = backdrop().text(calendar.text(time)).font_size(CLOCK_FONT_SIZE).size([0.0, CLOCK_HEIGHT]);
    annotation(&keys, Vec2::splat(INSET))
}

/// Adds the boxes of a legend, in the picture's top right corner.
fn lay_out_legend(legend: &ShownLegend, picture: Rect, boxes: &mut Vec<Annotation>) -> Result<()> {
    let text_left = |row: &LegendRow| LEGEND_PADDING + if row.swatch.is_some() { ROW_HEIGHT } else { 0.0 };
    let text_width = |row: &LegendRow| (row.text.size.x + 2.0 * TEXT_PADDING) * LEGEND_FONT_SIZE;
    let right = legend.rows.iter().map(|row| text_left(row) + text_width(row)).fold(0.0, f32::max);
    let bottom = LEGEND_PADDING + ROW_HEIGHT * legend.rows.len() as f32;
    let size = Vec2::new(right, bottom) + LEGEND_PADDING;
    let corner = Vec2::new(picture.max.x - size.x - INSET, INSET);
    boxes.push(annotation(&backdrop().size(size), corner)?);

    let mut top = LEGEND_PADDING;
    for row in &legend.rows {
        let keys = Panel::new().font_size(LEGEND_FONT_SIZE).size([text_width(row), ROW_HEIGHT]);
        let mut text = annotation(&keys, corner + Vec2::new(text_left(row), top))?;
        text.panel.text = Some(Arc::clone(&row.text));
        boxes.push(text);
        if let Some(color) = row.swatch {
            let swatch = Panel::new().size([SWATCH_SIDE; 2]).background(color);
            boxes.push(annotation(&swatch, corner + (Vec2::new(LEGEND_PADDING, top) + SWATCH_OFFSET))?);
        }
        top += ROW_HEIGHT;
    }
    Ok(())
}

/// Returns the keys of a dark box, on which white text can be read over any picture.
fn backdrop() -> Panel {
    Panel::new().background(Color::BLACK.with_alpha(0.6))
}

/// Makes a box with its top left at `corner`. The built-in font must have every letter of its text.
fn annotation(keys: &Panel, corner: Vec2) -> Result<Annotation> {
    let panel = PanelState::new(keys, Fonts { own: &Font::built_in()?, fallback: &|_| None }, None, 0, None)?;
    Ok(Annotation { rect: Rect { min: corner, max: corner + panel.look.size }, panel })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Quality;
    use crate::{Input, Node, Simulation, Tracks, World};

    #[test]
    fn a_legend_follows_its_key_and_its_node_and_is_no_node_itself() -> Result<()> {
        let mut logic = |world: &mut World, _: &Input| match world.tick() {
            1 => {
                world.add_file("log.csv", "time,id,x,y\n0,a,0,0\n0,b,1,0\n9,a,0,1\n9,b,1,1\n");
                let tracks = Tracks::new().file("log.csv").color_by("id").legend(true);
                world.spawn(&Node::new().name("log").tracks(tracks)).map(drop)
            }
            2 => world.set("log", &Node::new().visible(false)),
            3 => world.set("log", &Node::new().visible(true)),
            4 => world.set("log", &Node::new().tracks(Tracks::new().legend(false))),
            5 => world.set("log", &Node::new().tracks(Tracks::new().legend(true))),
            _ => world.despawn("log"),
        };
        let mut simulation = Simulation::new(1.0)?;
        let mut playback = Playback::with_history(1 << 24);
        for _ in 0..=6 {
            playback.push(simulation.tick_with(&Input::new(), &mut logic)?)?;
        }
        let mut boxes_at = |seconds| {
            playback.seek(Duration::from_secs(seconds));
            annotate(&playback, &Frame::of(&playback, [1280, 720], Quality::Low)).unwrap().under_hud
        };
        // The legend has a backdrop, a title, and a text and a swatch for each of two objects.
        assert_eq!([0, 1, 2, 3, 4, 5, 6].map(|seconds| boxes_at(seconds).len()), [0, 6, 0, 6, 0, 6, 0]);
        let backdrop = boxes_at(1)[0].rect;
        assert!((backdrop.max.x - (1280.0 - 16.0)).abs() < 1e-3);
        assert_eq!([backdrop.min.y, backdrop.max.y], [16.0, 16.0 + 10.0 + 3.0 * 22.0 + 10.0]);
        assert_eq!(playback.node_count(), 3);
        Ok(())
    }
}
