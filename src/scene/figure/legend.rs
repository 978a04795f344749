//! A legend with its text shaped. The view lays it out.

use std::sync::Arc;

use super::{round_values, shaped};
use crate::Result;
use crate::color::Color;
use crate::scene::{Fonts, Legend, TextLayout};
use crate::weight::weigh_fields;

/// The text of each line of a legend is cut to this many characters.
const LONGEST_TEXT: usize = 32;
/// The rough number of values beside a bar.
const BAR_VALUES: f64 = 5.0;

#[derive(Clone, Debug)]
pub struct ShownLegend {
    pub title: Option<Arc<TextLayout>>,
    pub rows: Vec<LegendRow>,
    /// The colours of a bar from its foot up. A legend of categories has none.
    pub bar: Vec<Color>,
    /// The values beside the bar, each with its height as a share of the bar's.
    pub values: Vec<(f32, Arc<TextLayout>)>,
}

weigh_fields!(ShownLegend { heap: [title, rows, bar, values] });

/// One category of a legend.
#[derive(Clone, Debug)]
pub struct LegendRow {
    pub swatch: Color,
    pub text: Arc<TextLayout>,
}

weigh_fields!(LegendRow { heap: [text], inline: [swatch] });

impl ShownLegend {
    /// Shapes a legend. Returns `None` for one that tells nothing by itself.
    pub fn new(legend: &Legend, fonts: Fonts<'_>) -> Result<Option<Self>> {
        let line = |text: &str| shaped(fonts, &format!("{text:.LONGEST_TEXT$}"));
        let (Legend::Swatches { title, .. } | Legend::Bar { title, .. }) = legend else { return Ok(None) };
        let title = if title.is_empty() { None } else { Some(line(title)?) };
        let mut shown = Self { title, rows: Vec::new(), bar: Vec::new(), values: Vec::new() };
        if let Legend::Swatches { entries, .. } = legend {
            for (swatch, text) in entries {
                shown.rows.push(LegendRow { swatch: *swatch, text: line(text)? });
            }
        }
        if let &Legend::Bar { ref colors, range: [first, second], .. } = legend {
            // The numbers rise up the bar, whichever way the palette runs.
            shown.bar = if first <= second { colors.clone() } else { colors.iter().rev().copied().collect() };
            let low = first.min(second);
            let high = first.max(second);
            for (value, text) in round_values([low, high], BAR_VALUES) {
                let share = if high > low { (value - low) / (high - low) } else { 0.5 };
                shown.values.push((share as f32, line(&text)?));
            }
        }
        Ok(Some(shown))
    }
}
