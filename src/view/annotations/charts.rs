//! Lays out the charts of the `plot` key: numbers against time, with a cursor at the displayed moment.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;

use super::INSET;
use super::pen::{Pen, SMALL_FONT_SIZE};
use crate::Result;
use crate::color::Color;
use crate::playback::Playback;
use crate::render::Frame;
use crate::scene::{
    Calendar, Figure, Font, Fonts, Nanos, NodeState, PICTURE_POINTS, Rect, SECOND, Series, TextLayout, Tracked,
    round_values, shaped,
};
use crate::time::nearest;

const TITLE_FONT_SIZE: f32 = 14.0;
/// The size of the mark of a curve's colour.
const SWATCH: Vec2 = Vec2::new(10.0, 4.0);
const PADDING: f32 = 8.0;
/// The heights of the lines of text above and below the curves.
const HEADING: f32 = 22.0;
const FOOTING: f32 = 16.0;
const LINE_WIDTH: f32 = 1.6;
/// The most objects in one chart.
const MOST_CURVES: usize = 8;
/// The sRGB colours of curves whose objects have no one colour of their own.
const SPARE_COLORS: [u32; 4] = [0xffffff, 0xf28e2c, 0x76b7b2, 0xe15759];

/// One chart, which the tables with the same column share.
struct Chart<'a> {
    title: &'a Arc<TextLayout>,
    name: &'a str,
    font: &'a Arc<Font>,
    curves: Vec<Curve<'a>>,
}

/// One object's numbers.
struct Curve<'a> {
    tracked: &'a Tracked,
    series: &'a Series,
    color: Color,
}

/// Adds every chart, side by side in `strip`. Returns whether there are any.
pub fn lay_out(pen: &mut Pen, playback: &Playback, frame: &Frame, strip: Rect) -> Result<bool> {
    let charts = charts(playback, frame);
    let pitch = (strip.size().x + INSET / 2.0) / charts.len() as f32;
    for (index, chart) in charts.iter().enumerate() {
        let min = strip.min + Vec2::X * pitch * index as f32;
        let rect = Rect { min, max: Vec2::new(min.x + pitch - INSET / 2.0, strip.max.y) };
        pen.backdrop(rect);
        pen.avoid(rect);
        chart.lay_out(pen, playback, frame, Rect { min: rect.min + PADDING, max: rect.max - PADDING })?;
    }
    Ok(!charts.is_empty())
}

/// Gathers the charts of the followed object, or else of the first few of each table.
fn charts<'a>(playback: &'a Playback, frame: &Frame) -> Vec<Chart<'a>> {
    let figures = playback.figures().filter(|(node, figure)| !figure.plots.is_empty() && playback.is_shown(node));
    let followed = frame.followed.and_then(|id| playback.node(id));
    let followed = followed.filter(|followed| figures.clone().any(|(group, _)| followed.parent == Some(group.id)));
    let plotted = |(group, figure): (&NodeState, &'a Figure)| {
        let members = match followed {
            Some(followed) => Vec::from_iter((followed.parent == Some(group.id)).then_some(followed)),
            None => figure.plotted.iter().filter_map(|&id| playback.node(id)).collect(),
        };
        members.into_iter().filter_map(move |member| Some((figure, member.tracked()?)))
    };
    let mut charts: Vec<Chart<'a>> = Vec::new();
    for (index, (figure, tracked)) in figures.flat_map(plotted).take(MOST_CURVES).enumerate() {
        let object = tracked.trajectory();
        let own_color = object.color.filter(|_| object.colors.is_empty());
        let color = own_color.unwrap_or(Color::hex(SPARE_COLORS[index % SPARE_COLORS.len()]));
        for ((name, title), series) in tracked.table.plots.iter().zip(&figure.plots).zip(&object.plotted) {
            let curve = Curve { tracked, series, color };
            match charts.iter_mut().find(|chart| chart.name == name) {
                Some(chart) => chart.curves.push(curve),
                None => charts.push(Chart { title, name, font: &figure.font, curves: vec![curve] }),
            }
        }
    }
    charts
}

impl Curve<'_> {
    /// Returns the row, the world time and the number of each point of the line.
    fn points(&self) -> impl Iterator<Item = (usize, Nanos, f32)> {
        let rows = self.series.outline.iter().map(|&row| row as usize);
        rows.map(|row| (row, self.time_of(row), self.series.values[row]))
    }

    /// Returns the line's segments. It breaks where its object is hidden. Between rows that are far apart, only the
    /// last step tells.
    fn segments(&self, scales: &Scales) -> Vec<[Vec2; 2]> {
        let points = Vec::from_iter(self.points());
        let steps = points.array_windows().filter(|[_, (row, ..)]| self.tracked.trajectory().shows_until(*row));
        let placed = |(_, time, number): (usize, Nanos, f32)| Vec2::new(scales.x_of(time), scales.y_of(number.into()));
        steps.map(|ends| ends.map(placed)).filter(|ends| ends.iter().all(|end| end.is_finite())).collect()
    }

    fn time_of(&self, row: usize) -> Nanos {
        self.tracked.trajectory().rows[row].time + self.tracked.delay
    }
}

/// Places times and numbers within the area of a chart's curves.
struct Scales {
    area: Rect,
    times: [Nanos; 2],
    numbers: [f64; 2],
}

impl Scales {
    fn x_of(&self, time: Nanos) -> f32 {
        let [start, end] = self.times;
        let share = (time.clamp(start, end) - start) as f64 / (end - start).max(1) as f64;
        self.area.min.x + self.area.size().x * share as f32
    }

    fn y_of(&self, number: f64) -> f32 {
        let [low, high] = self.numbers;
        let share = if high > low { (number - low) / (high - low) } else { 0.5 };
        self.area.max.y - self.area.size().y * share as f32
    }
}

fn size_of(text: &TextLayout) -> Vec2 {
    Pen::text_size(text, SMALL_FONT_SIZE)
}

impl Chart<'_> {
    fn text(&self, text: &str) -> Result<Arc<TextLayout>> {
        let built_in = Font::built_in()?;
        shaped(Fonts { own: self.font, fallback: &|_| Some(built_in.clone()) }, text)
    }

    fn time_span(&self) -> [Nanos; 2] {
        let start = self.curves.iter().map(|curve| curve.time_of(0)).min();
        let end = self.curves.iter().map(|curve| curve.time_of(curve.series.values.len() - 1)).max();
        [start, end].map(Option::unwrap_or_default)
    }

    fn number_span(&self) -> [f64; 2] {
        let numbers = || self.curves.iter().flat_map(Curve::points).map(|(.., number)| f64::from(number));
        [f64::min, f64::max].map(|pick| numbers().filter(|number| number.is_finite()).reduce(pick).unwrap_or(0.0))
    }

    fn lay_out(&self, pen: &mut Pen, playback: &Playback, frame: &Frame, inside: Rect) -> Result<()> {
        let numbers = self.number_span();
        let values = round_values(numbers, 3.5).into_iter().map(|(value, label)| Ok((value, self.text(&label)?)));
        let values = values.collect::<Result<Vec<_>>>()?;
        let gutter = values.iter().map(|(_, label)| size_of(label).x).fold(0.0, f32::max);
        let area = Rect { min: inside.min + Vec2::new(gutter, HEADING), max: inside.max - Vec2::Y * FOOTING };
        let scales = Scales { area, times: self.time_span(), numbers };

        pen.text(self.title, TITLE_FONT_SIZE, inside.min)?;
        for (value, label) in &values {
            let y = scales.y_of(*value);
            let rule = Rect { min: Vec2::new(area.min.x, y - 0.5), max: Vec2::new(area.max.x, y + 0.5) };
            pen.fill(rule, Color::WHITE.with_alpha(0.15));
            pen.faint_text(label, Vec2::new(area.min.x, y) - size_of(label) * Vec2::new(1.0, 0.5))?;
        }
        if let Some(tables) = playback.summary.tables {
            for (time, alignment) in scales.times.into_iter().zip([0.0, 1.0]) {
                let span = scales.times[1] - scales.times[0];
                let label = self.text(&tables.calendar.short_text(nearest(time as f64 / SECOND as f64), span))?;
                let left = scales.x_of(time) - alignment * size_of(&label).x;
                pen.faint_text(&label, Vec2::new(left, area.max.y + 2.0))?;
            }
        }
        for curve in &self.curves {
            draw_line(pen, curve.segments(&scales), area, PICTURE_POINTS / frame.size[1] as f32, curve.color);
        }
        let time = frame.vantage.moment.time;
        let x = scales.x_of(Calendar::nanos(time));
        let cursor = Rect { min: Vec2::new(x - 0.75, area.min.y), max: Vec2::new(x + 0.75, area.max.y) };
        pen.fill_smoothly(cursor, Color::WHITE);
        self.add_readouts(pen, time, &scales, inside)
    }

    /// Writes each curve's number at the displayed time in the heading, for as many as there is room.
    fn add_readouts(&self, pen: &mut Pen, time: Duration, scales: &Scales, inside: Rect) -> Result<()> {
        let id_of = |curve: &Curve<'_>| curve.tracked.trajectory().id.clone();
        let has_several_ids = self.curves.iter().any(|curve| id_of(curve) != id_of(&self.curves[0]));
        let range = scales.numbers[1] - scales.numbers[0];
        let title_end = inside.min.x + Pen::text_size(self.title, TITLE_FONT_SIZE).x;
        let mut left = inside.max.x;
        for curve in self.curves.iter().rev() {
            let name = if has_several_ids { format!("{:.12}: ", id_of(curve)) } else { String::new() };
            let written = |number: f64| self.text(&format!("{name}{}", readout(number, range)));
            // Each has the room of the widest number, so that the others stay still as it changes.
            let [low, high] = scales.numbers.map(written);
            left -= size_of(&*low?).x.max(size_of(&*high?).x) + 2.0 * SWATCH.x;
            if left < title_end {
                break;
            }
            let interval = curve.tracked.interval(time, None);
            let number = if interval.is_shown { curve.series.values[interval.row].into() } else { f64::NAN };
            let swatch = Vec2::new(left, inside.min.y + 6.0);
            pen.fill(Rect { min: swatch, max: swatch + SWATCH }, curve.color);
            pen.text(&written(number)?, SMALL_FONT_SIZE, Vec2::new(left + SWATCH.x, inside.min.y))?;
        }
        Ok(())
    }
}

/// Writes a number to about a hundredth of a chart's `range`.
fn readout(number: f64, range: f64) -> String {
    let decimals = if range > 0.0 { (2.0 - range.log10().round()).clamp(0.0, 9.0) as usize } else { 2 };
    if number.is_finite() { format!("{number:.decimals$}") } else { "–".to_owned() }
}

/// Draws segments as one upright bar for each column of pixels, from the line's highest point there to its lowest.
fn draw_line(pen: &mut Pen, segments: Vec<[Vec2; 2]>, area: Rect, column_width: f32, color: Color) {
    let first = (area.min.x / column_width) as usize;
    let mut columns = vec![[f32::MAX, f32::MIN]; ((area.max.x / column_width) as usize).saturating_sub(first) + 1];
    let reach = LINE_WIDTH.max(column_width) / 2.0;
    for [from, to] in segments {
        let y_at = |x: f32, end: f32| {
            if to.x > from.x {
                from.y + (to.y - from.y) * ((x - from.x) / (to.x - from.x)).clamp(0.0, 1.0)
            } else {
                end
            }
        };
        let touched =
            ((from.x - reach) / column_width).round() as usize..((to.x + reach) / column_width).round() as usize;
        for index in touched {
            let middle = (index as f32 + 0.5) * column_width;
            let [left, right] = [y_at(middle - reach, from.y), y_at(middle + reach, to.y)];
            if let Some([top, bottom]) = index.checked_sub(first).and_then(|index| columns.get_mut(index)) {
                *top = top.min(left).min(right);
                *bottom = bottom.max(left).max(right);
            }
        }
    }
    for (index, [top, bottom]) in (first..).zip(columns).filter(|(_, [top, bottom])| top <= bottom) {
        let left = index as f32 * column_width;
        let rect = Rect {
            min: Vec2::new(left, top - LINE_WIDTH / 2.0),
            max: Vec2::new(left + column_width, bottom + LINE_WIDTH / 2.0),
        };
        pen.fill_smoothly(rect, color);
    }
}
