//! A legend that is shown, with its text shaped. The view lays it out.

use std::sync::Arc;

use super::{Fonts, Legend, TextLayout};
use crate::Result;
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::Panel;
use crate::weight::weigh_fields;

/// The text of each line of a legend is cut to this many characters.
const LONGEST_TEXT: usize = 24;

/// The legend of one table.
#[derive(Clone, Debug)]
pub struct ShownLegend {
    /// The node that has the table. The legend is hidden while that node is.
    pub node: NodeId,
    /// The title, then each colour, and then any count of the colours that are left out.
    pub rows: Vec<LegendRow>,
}

weigh_fields!(ShownLegend { heap: [rows], inline: [node] });

/// One line of a legend.
#[derive(Clone, Debug)]
pub struct LegendRow {
    /// The colour that the text explains, if the row has one.
    pub swatch: Option<Color>,
    pub text: Arc<TextLayout>,
}

weigh_fields!(LegendRow { heap: [text], inline: [swatch] });

impl ShownLegend {
    /// Shapes a legend's text. That may read a font from a file, so it is done in a tick and not in a frame.
    pub fn new(node: NodeId, legend: &Legend, fonts: Fonts<'_>) -> Result<Self> {
        let row = |swatch, text: &str| {
            let text = format!("{text:.LONGEST_TEXT$}").into();
            let layout = TextLayout::new(fonts, &text, f32::INFINITY, Panel::new().or_default().align());
            layout.map(|layout| LegendRow { swatch, text: Arc::new(layout) })
        };
        let mut rows = vec![row(None, &legend.title)?];
        for (color, text) in &legend.entries {
            rows.push(row(Some(*color), text)?);
        }
        if legend.omitted > 0 {
            rows.push(row(None, &format!("and {} more", legend.omitted))?);
        }
        Ok(Self { node, rows })
    }
}
