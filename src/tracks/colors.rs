//! The colours of a table's objects, and the legend that explains them.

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
const MOST_ENTRIES: usize = 10;
const SCALE_STEPS: usize = 5;
const UNKNOWN: u32 = 0x909090;
/// As CSS has them.
const NAMED: [(&str, u32); 14] = [
    ("red", 0xff0000),
    ("green", 0x008000),
    ("blue", 0x0000ff),
    ("yellow", 0xffff00),
    ("orange", 0xffa500),
    ("purple", 0x800080),
    ("pink", 0xffc0cb),
    ("brown", 0xa52a2a),
    ("cyan", 0x00ffff),
    ("magenta", 0xff00ff),
    ("white", 0xffffff),
    ("gray", 0x808080),
    ("grey", 0x808080),
    ("black", 0x000000),
];

/// A row's cell in the column of colours: a number, or else a text, which is a NaN with the text's index inside.
#[derive(Clone, Copy, PartialEq)]
pub struct ColorCell(u32);

impl ColorCell {
    pub const MISSING: Self = Self(u32::MAX);
    const TEXTS: u32 = 0x7fc0_0000;

    pub fn of_number(number: f64) -> Self {
        if (number as f32).is_finite() { Self((number as f32).to_bits()) } else { Self::MISSING }
    }

    /// Adds a new text to `texts`.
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

#[derive(Default)]
pub struct Coloring {
    is_by_id: bool,
    /// When colours go by speed, the metres beyond which a step is a jump and has none.
    speed_steps: Option<f64>,
    /// By each text's index.
    of_texts: Vec<Color>,
    range: Option<[f32; 2]>,
    pub legend: Option<Legend>,
}

/// Numbers by their values, so that 2 comes before 10.
pub fn in_natural_order(a: &str, b: &str) -> Ordering {
    let value = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then(a.cmp(b))
}

fn converted(color: colorous::Color) -> Color {
    Color::hex(u32::from_be_bytes([0, color.r, color.g, color.b]))
}

fn of_palette(index: usize) -> Color {
    converted(colorous::TABLEAU10[index % colorous::TABLEAU10.len()])
}

/// A team called "red" must not be blue.
fn as_typed(text: &str) -> Option<Color> {
    let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    named.map(|&(_, rgb)| Color::hex(rgb)).or_else(|| text.parse().ok())
}

fn of_scale(share: f32) -> Color {
    converted(colorous::VIRIDIS.eval_continuous(share.into()))
}

fn listing(title: &str, entries: impl ExactSizeIterator<Item = (Color, String)>) -> Option<Legend> {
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
                let entries = objects.iter().enumerate().map(|(index, object)| (of_palette(index), object.id.clone()));
                return Self {
                    is_by_id: true,
                    legend: listing(&title, entries).filter(|_| !title.is_empty()),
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
        let mut of_texts = vec![Color::WHITE; sorted.len()];
        for (rank, &(text, &index)) in sorted.iter().enumerate() {
            of_texts[index as usize] = as_typed(text).unwrap_or_else(|| of_palette(rank));
        }
        // A sample may have missed a column's few numbers.
        let numbers_of = |cells: &mut dyn Iterator<Item = ColorCell>| {
            Vec::from_iter(cells.filter_map(|cell| cell.number().map(f64::from)))
        };
        let range = scale_ends(numbers_of(&mut cells.into_iter()))
            .or_else(|| scale_ends(numbers_of(&mut log.extras.iter().map(|extra| extra.color))));
        let legend = match range {
            Some([low, high]) => {
                let steps = if high > low { SCALE_STEPS } else { 1 };
                let decimals = (2.0 - (high - low).max(1e-6).log10().floor()).clamp(0.0, 6.0) as usize;
                let shares = (0..steps).rev().map(|step| step as f32 / (SCALE_STEPS - 1) as f32);
                listing(
                    &title,
                    shares.map(|share| (of_scale(share), format!("{:.decimals$}", low + (high - low) * share))),
                )
            }
            None => listing(&title, sorted.iter().map(|&(text, &index)| (of_texts[index as usize], text.clone()))),
        };
        Self {
            is_by_id: false,
            speed_steps: matches!(plan.color, ColorBy::Speed).then_some(max_step),
            of_texts,
            range,
            legend,
        }
    }

    /// An object's first colour, and each row's if they are not all that.
    pub fn of(&self, index: usize, rows: &[RawRow], log: &Log) -> (Option<Color>, Vec<PackedColor>) {
        if self.is_by_id || self.legend.is_none() {
            return (self.is_by_id.then(|| of_palette(index)), Vec::new());
        }
        let cells = match self.speed_steps {
            Some(max_step) => speeds(rows, max_step),
            None => rows.iter().map(|row| log.extras[row.extra as usize].color).collect(),
        };
        let color = |cell: &ColorCell| match (cell.number().zip(self.range), cell.text()) {
            (Some((number, [low, high])), _) => {
                of_scale(if high > low { ((number - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 })
            }
            (_, Some(index)) => self.of_texts[index],
            _ => Color::hex(UNKNOWN),
        };
        let varies = cells.iter().any(|cell| *cell != cells[0]);
        (Some(color(&cells[0])), cells.iter().filter(|_| varies).map(|cell| color(cell).packed()).collect())
    }
}

/// The numbers at the two ends of the scale. Where nearly all are alike, the few others are what there is to show.
fn scale_ends(numbers: Vec<f64>) -> Option<[f32; 2]> {
    let ends = |share: f64| {
        let negated = numbers.iter().map(|number| -number).collect();
        Some([quantile(numbers.clone(), share)? as f32, -quantile(negated, share)? as f32])
    };
    ends(OUTLIERS).filter(|[low, high]| high > low).or_else(|| ends(0.0))
}

fn speed([from, to]: [&RawRow; 2], max_step: f64) -> ColorCell {
    let metres = from.place.distance(to.place);
    if metres > max_step { ColorCell::MISSING } else { ColorCell::of_number(metres / from.seconds_until(to)) }
}

/// Each row has the speed of the step after it. The last, and one before a jump, keep that of the step before.
fn speeds(rows: &[RawRow], max_step: f64) -> Vec<ColorCell> {
    let mut known = ColorCell::MISSING;
    let of_steps = rows.array_windows().map(|step| speed(step.each_ref(), max_step)).chain([ColorCell::MISSING]);
    let filled = of_steps.map(|speed| {
        known = if speed == ColorCell::MISSING { known } else { speed };
        known
    });
    filled.collect()
}
