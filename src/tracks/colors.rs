//! Chooses the colours of a table's objects, and builds the legend that explains them.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::log::Log;
use super::roles::{ColorBy, Plan};
use super::rows::{Object, RawRow, quantile, sampled_rows, sampled_steps};
use crate::color::{Color, PackedColor};
use crate::limits::TABLE_OBJECTS;
use crate::scene::Legend;
use crate::{Error, Result};

/// The share of the numbers that lie beyond each end of the scale, so that one wild value does not flatten the rest.
const OUTLIERS: f64 = 0.02;
/// The most entries that a legend lists.
const MOST_ENTRIES: usize = 10;
/// The number of entries in the legend of a numeric scale.
const SCALE_STEPS: usize = 5;
/// The sRGB colour of a row whose cell is empty.
const UNKNOWN: u32 = 0x909090;

/// A row's cell in the `color_by` column, in 32 bits. It holds a number as a float, or the index of a text as the
/// payload of a NaN.
#[derive(Clone, Copy, PartialEq)]
pub struct ColorCell(u32);

impl ColorCell {
    pub const MISSING: Self = Self(u32::MAX);
    /// The bits of the NaN that stands for the text with index 0.
    const TEXTS: u32 = 0x7fc0_0000;

    pub fn of_number(number: f64) -> Self {
        if (number as f32).is_finite() { Self((number as f32).to_bits()) } else { Self::MISSING }
    }

    /// Returns the cell for a text, and adds the text to `texts` if it is new.
    pub fn of_text(text: &str, texts: &mut HashMap<String, u32>) -> Result<Self> {
        if !texts.contains_key(text) {
            Error::check_count(texts.len() + 1, TABLE_OBJECTS, "different texts to colour by")?;
            texts.insert(text.to_owned(), texts.len() as u32);
        }
        Ok(Self(Self::TEXTS + texts[text]))
    }

    fn number(self) -> Option<f32> {
        Some(f32::from_bits(self.0)).filter(|number| number.is_finite())
    }

    fn text(self) -> Option<usize> {
        self.0.checked_sub(Self::TEXTS).map(|index| index as usize).filter(|&index| index < TABLE_OBJECTS)
    }
}

/// The rule that gives each of a table's rows its colour.
#[derive(Default)]
pub struct Coloring {
    is_by_id: bool,
    /// The table's `max_step` in metres, if rows are coloured by speed. A longer step is a jump, and has no speed.
    speed_max_step: Option<f64>,
    /// The colour of each text, by its index.
    text_colors: Vec<Color>,
    /// The numbers at the two ends of the colour scale, if the column has numbers.
    range: Option<[f32; 2]>,
    pub legend: Option<Legend>,
}

/// Compares two texts, and orders numbers by their values, so that 2 comes before 10.
pub fn in_natural_order(a: &str, b: &str) -> Ordering {
    let value = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then(a.cmp(b))
}

fn converted(color: colorous::Color) -> Color {
    Color::hex(u32::from_be_bytes([0, color.r, color.g, color.b]))
}

fn palette_color(index: usize) -> Color {
    converted(colorous::TABLEAU10[index % colorous::TABLEAU10.len()])
}

/// Parses `#rrggbb`, `#rrggbbaa` or a CSS colour name, so that a team called "red" is not drawn blue.
fn parse_color(text: &str) -> Option<Color> {
    if !text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return text.parse().ok();
    }
    // The crate knows only the spelling `gray`, and CSS has both.
    let name = text.to_ascii_lowercase().replace("grey", "gray");
    let named = color::parse_color(&name).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
    // CSS's `transparent` would hide the object, so it counts as ordinary text.
    (named.a == u8::MAX).then(|| Color::hex(u32::from_be_bytes([0, named.r, named.g, named.b])))
}

fn scale_color(share: f32) -> Color {
    converted(colorous::VIRIDIS.eval_continuous(share.into()))
}

fn legend_of(title: &str, entries: impl ExactSizeIterator<Item = (Color, String)>) -> Option<Legend> {
    Some(Legend {
        title: title.to_owned(),
        omitted: entries.len().saturating_sub(MOST_ENTRIES),
        entries: entries.take(MOST_ENTRIES).collect(),
    })
}

impl Coloring {
    pub fn new(plan: &Plan, log: &Log, objects: &[Object], max_step: Option<f64>) -> Self {
        let name =
            |column: usize| log.header.names.get(column).cloned().unwrap_or_else(|| format!("column {}", column + 1));
        let max_step = max_step.unwrap_or(f64::INFINITY);
        let (title, cells): (_, Vec<_>) = match &plan.color {
            ColorBy::None => return Self::default(),
            ColorBy::Id => {
                let layout = &plan.layouts[0];
                let title = match layout.name {
                    Some(_) => "object".to_owned(),
                    None => Vec::from_iter(layout.id.iter().copied().map(name)).join(", "),
                };
                let entries =
                    objects.iter().enumerate().map(|(index, object)| (palette_color(index), object.id.clone()));
                return Self {
                    is_by_id: true,
                    legend: if title.is_empty() { None } else { legend_of(&title, entries) },
                    ..Self::default()
                };
            }
            ColorBy::Speed => (
                "speed, m/s".to_owned(),
                sampled_steps(objects).into_iter().map(|step| speed(step, max_step)).collect(),
            ),
            ColorBy::Column(column) => (
                name(column.index),
                sampled_rows(objects).iter().map(|row| log.extras[row.extra as usize].color).collect(),
            ),
        };
        let mut sorted = Vec::from_iter(&log.texts);
        sorted.sort_by(|a, b| in_natural_order(a.0, b.0));
        let mut text_colors = vec![Color::WHITE; sorted.len()];
        for (rank, &(text, &index)) in sorted.iter().enumerate() {
            text_colors[index as usize] = parse_color(text).unwrap_or_else(|| palette_color(rank));
        }
        let numbers_of = |cells: &mut dyn Iterator<Item = ColorCell>| {
            Vec::from_iter(cells.filter_map(|cell| cell.number().map(f64::from)))
        };
        // The sampled cells may miss a column's few numbers, and then every cell is searched.
        let range = scale_ends(numbers_of(&mut cells.into_iter()))
            .or_else(|| scale_ends(numbers_of(&mut log.extras.iter().map(|extra| extra.color))));
        let legend = match range {
            Some([low, high]) => {
                let steps = if high > low { SCALE_STEPS } else { 1 };
                let decimals = (2.0 - (high - low).max(1e-6).log10().floor()).clamp(0.0, 6.0) as usize;
                let shares = (0..steps).rev().map(|step| step as f32 / (SCALE_STEPS - 1) as f32);
                legend_of(
                    &title,
                    shares.map(|share| (scale_color(share), format!("{:.decimals$}", low + (high - low) * share))),
                )
            }
            None => legend_of(&title, sorted.iter().map(|&(text, &index)| (text_colors[index as usize], text.clone()))),
        };
        Self {
            is_by_id: false,
            speed_max_step: matches!(plan.color, ColorBy::Speed).then_some(max_step),
            text_colors,
            range,
            legend,
        }
    }

    /// Returns an object's first colour, and the colour of each row. The list is empty if all rows have the same
    /// colour.
    pub fn of(&self, index: usize, rows: &[RawRow], log: &Log) -> (Option<Color>, Vec<PackedColor>) {
        if self.is_by_id {
            return (Some(palette_color(index)), Vec::new());
        }
        if self.legend.is_none() {
            return (None, Vec::new());
        }
        let cells = match self.speed_max_step {
            Some(max_step) => speeds(rows, max_step),
            None => rows.iter().map(|row| log.extras[row.extra as usize].color).collect(),
        };
        let color = |cell: &ColorCell| match (cell.number().zip(self.range), cell.text()) {
            (Some((number, [low, high])), _) => {
                scale_color(if high > low { ((number - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 })
            }
            (_, Some(index)) => self.text_colors[index],
            _ => Color::hex(UNKNOWN),
        };
        let varies = cells.iter().any(|cell| *cell != cells[0]);
        let row_colors = if varies { cells.iter().map(|cell| color(cell).packed()).collect() } else { Vec::new() };
        (Some(color(&cells[0])), row_colors)
    }
}

/// Returns the numbers at the two ends of the scale, leaving out the outliers. If nearly all numbers are equal, the
/// outliers are kept, since they are all that there is to show.
fn scale_ends(numbers: Vec<f64>) -> Option<[f32; 2]> {
    let ends = |share: f64| {
        let negated = numbers.iter().map(|number| -number).collect();
        Some([quantile(numbers.clone(), share)? as f32, -quantile(negated, share)? as f32])
    };
    ends(OUTLIERS).filter(|[low, high]| high > low).or_else(|| ends(0.0))
}

fn speed([from, to]: [&RawRow; 2], max_step: f64) -> ColorCell {
    let metres = from.position.distance(to.position);
    if metres > max_step { ColorCell::MISSING } else { ColorCell::of_number(metres / from.seconds_until(to)) }
}

/// Returns each row's speed, which is that of the step after it. The last row, and a row before a jump, keep the speed
/// of the step before.
fn speeds(rows: &[RawRow], max_step: f64) -> Vec<ColorCell> {
    let mut known = ColorCell::MISSING;
    let of_steps = rows.array_windows().map(|step| speed(step.each_ref(), max_step)).chain([ColorCell::MISSING]);
    let filled = of_steps.map(|speed| {
        known = if speed == ColorCell::MISSING { known } else { speed };
        known
    });
    filled.collect()
}
