//! Lays out what the view writes on the picture: a table's clock.

use std::time::Duration;

use glam::Vec2;

use crate::Result;
use crate::color::Color;
use crate::keys::Panel;
use crate::playback::Playback;
use crate::render::{Annotation, Annotations, Frame};
use crate::scene::{Calendar, Font, Fonts, PanelState, Rect};

/// The gap between a box and the picture's edges, in points.
const INSET: f32 = 16.0;
const CLOCK_FONT_SIZE: f32 = 24.0;
/// The height of the clock's box, in points.
const CLOCK_HEIGHT: f32 = 40.0;

/// Returns the boxes to draw over a frame of this playback.
pub fn annotate(playback: &Playback, frame: &Frame) -> Result<Annotations> {
    let mut annotations = Annotations::default();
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

/// Returns the keys of a dark box, on which white text can be read over any picture.
fn backdrop() -> Panel {
    Panel::new().background(Color::BLACK.with_alpha(0.6))
}

/// Makes a box with its top left at `corner`. The built-in font must have every letter of its text.
fn annotation(keys: &Panel, corner: Vec2) -> Result<Annotation> {
    let panel = PanelState::new(keys, Fonts { own: &Font::built_in()?, fallback: &|_| None }, None, 0, None)?;
    Ok(Annotation { rect: Rect { min: corner, max: corner + panel.look.size }, panel })
}
