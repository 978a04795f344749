//! The colours of a table's objects, and the legend that explains them.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::columns::{ColorBy, Plan};
use super::gather::{Object, RawRow};
use crate::scene::{Color, Legend, PackedColor};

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

#[derive(Default)]
pub struct Coloring {
    is_by_id: bool,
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
    pub fn new(plan: &Plan, objects: &[Object], texts: &HashMap<String, u32>) -> Self {
        let name =
            |column: usize| plan.header.names.get(column).cloned().unwrap_or_else(|| format!("column {}", column + 1));
        let title = match plan.color {
            ColorBy::None => return Self::default(),
            ColorBy::Id => {
                let entries = objects.iter().enumerate().map(|(index, object)| (of_palette(index), object.id.clone()));
                return Self {
                    is_by_id: true,
                    legend: plan.id.and_then(|id| listing(&name(id), entries)),
                    ..Self::default()
                };
            }
            ColorBy::Speed => "speed, m/s".to_owned(),
            ColorBy::Column(column) => name(column),
        };
        let mut sorted = Vec::from_iter(texts);
        sorted.sort_by(|a, b| in_natural_order(a.0, b.0));
        let mut of_texts = vec![Color::WHITE; sorted.len()];
        for (rank, &(text, &index)) in sorted.iter().enumerate() {
            of_texts[index as usize] = as_typed(text).unwrap_or_else(|| of_palette(rank));
        }
        let numbers = objects.iter().flat_map(|object| &object.rows).filter_map(|row| row.value.number());
        let range =
            numbers.map(|number| [number; 2]).reduce(|[low, high], [number, _]| [low.min(number), high.max(number)]);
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
        Self { is_by_id: false, of_texts, range, legend }
    }

    /// An object's first colour, and each row's if they are not all that.
    pub fn of(&self, index: usize, rows: &[RawRow]) -> (Option<Color>, Vec<PackedColor>) {
        if self.is_by_id || self.legend.is_none() {
            return (self.is_by_id.then(|| of_palette(index)), Vec::new());
        }
        let color = |row: &RawRow| match (row.value.number().zip(self.range), row.value.text()) {
            (Some((number, [low, high])), _) => of_scale(((number - low) / (high - low)).max(0.0)),
            (_, Some(index)) => self.of_texts[index],
            _ => Color::hex(UNKNOWN),
        };
        let varies = rows.iter().any(|row| row.value != rows[0].value);
        (Some(color(&rows[0])), rows.iter().filter(|_| varies).map(|row| color(row).packed()).collect())
    }
}
