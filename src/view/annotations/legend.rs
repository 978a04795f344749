//! Lays out a legend, as a list of colours or as a bar with values.

use glam::Vec2;

use super::pen::Pen;
use crate::Result;
use crate::color::Color;
use crate::scene::{Rect, ShownLegend};

const FONT_SIZE: f32 = 15.0;
/// The height of a row. A row's text starts this far after the start of its swatch.
const ROW_HEIGHT: f32 = 22.0;
/// The gap between a legend's edges and its rows.
const PADDING: f32 = 10.0;
/// The side of the square that shows a colour, which is also the width of a bar.
const SWATCH_SIDE: f32 = 14.0;
/// The offset of that square from the top left of its row.
const SWATCH_OFFSET: Vec2 = Vec2::new(3.0, 4.0);
const BAR_HEIGHT: f32 = 160.0;

/// Adds a legend as high as there is room, with its right edge at `right`.
pub fn lay_out(pen: &mut Pen, legend: &ShownLegend, right: f32) -> Result<()> {
    let size_of = |text| Pen::text_size(text, FONT_SIZE);
    let beside_colors = legend.rows.iter().map(|row| &row.text).chain(legend.values.iter().map(|(_, text)| text));
    let widths =
        beside_colors.map(|text| ROW_HEIGHT + size_of(text).x).chain(legend.title.iter().map(|title| size_of(title).x));
    let row_count = legend.rows.len() + usize::from(legend.title.is_some());
    let bar_height = if legend.bar.is_empty() { 0.0 } else { BAR_HEIGHT + ROW_HEIGHT };
    let size = Vec2::new(widths.fold(0.0, f32::max), ROW_HEIGHT * row_count as f32 + bar_height) + 2.0 * PADDING;
    let rect = pen.below_others(right - size.x, size);
    pen.backdrop(rect);

    let mut corner = rect.min + PADDING;
    let in_row = |text, corner: Vec2| corner + Vec2::Y * (ROW_HEIGHT - size_of(text).y) / 2.0;
    if let Some(title) = &legend.title {
        pen.text(title, FONT_SIZE, in_row(title, corner))?;
        corner.y += ROW_HEIGHT;
    }
    for row in &legend.rows {
        pen.text(&row.text, FONT_SIZE, in_row(&row.text, corner + Vec2::X * ROW_HEIGHT))?;
        pen.fill(Rect { min: corner + SWATCH_OFFSET, max: corner + SWATCH_OFFSET + SWATCH_SIDE }, row.swatch);
        corner.y += ROW_HEIGHT;
    }

    let on_bar = |share: f32| corner + Vec2::new(SWATCH_OFFSET.x, ROW_HEIGHT / 2.0 + BAR_HEIGHT * (1.0 - share));
    let share_of = |index: usize| index as f32 / legend.bar.len() as f32;
    // Each colour reaches the top and is covered by the next, so no gap opens between two of them.
    for (index, &color) in legend.bar.iter().enumerate() {
        pen.fill(Rect { min: on_bar(1.0), max: on_bar(share_of(index)) + Vec2::X * SWATCH_SIDE }, color);
    }
    for (share, text) in &legend.values {
        let tick = on_bar(*share) + Vec2::X * SWATCH_SIDE;
        pen.fill(Rect { min: tick - Vec2::Y * 0.5, max: tick + Vec2::new(4.0, 0.5) }, Color::WHITE);
        pen.text(text, FONT_SIZE, Vec2::new(corner.x + ROW_HEIGHT, tick.y - size_of(text).y / 2.0))?;
    }
    Ok(())
}
