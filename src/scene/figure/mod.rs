//! A *figure* is all that is drawn with a group's members so that they can be read as data: the ground and its grid,
//! routes, axes, the legend, the clock and charts. A table and a set of points make theirs in the same way.

mod grid;
mod ground;
mod legend;

use std::sync::Arc;

use self::grid::round_step;
pub use self::grid::{Grid, GridLine};
pub use self::ground::{Floor, GroundKind, GroundView, MAP_LEVEL_FADE, MapSheet, Patch, Patches, Surface};
pub use self::legend::ShownLegend;
use super::{Font, Fonts, LineState, TextLayout};
use crate::Result;
use crate::id::NodeId;
use crate::keys::Panel;
use crate::weight::weigh_fields;

/// The height of the strip of charts along the bottom of the picture, in points.
pub const CHART_HEIGHT: f32 = 150.0;
/// The opacity of the black box behind white text. Blending is in linear light, so it takes this much over a pale map.
pub const BACKDROP_ALPHA: f32 = 0.88;

/// The figure of one group. Its positions are in the group's space.
#[derive(Debug)]
pub struct Figure {
    pub font: Arc<Font>,
    pub ground: Option<Arc<dyn Surface>>,
    /// The lines of the grid, each with the number that it stands for.
    pub grid: Vec<GridLine>,
    /// The lines that are drawn once, which are those of the grid and the routes.
    pub lines: Vec<LineState>,
    /// The lines that are drawn for each of `guided`, which are its drop line and its axes.
    pub guides: Vec<LineState>,
    pub guided: Vec<NodeId>,
    pub legend: Option<ShownLegend>,
    pub shows_clock: bool,
    /// A line that says where the grid's zero is on the Earth.
    pub caption: Option<Arc<TextLayout>>,
    pub credit: Option<Arc<TextLayout>>,
    /// The title of each chart.
    pub plots: Vec<Arc<TextLayout>>,
    /// The members that the charts show while none is followed.
    pub plotted: Vec<NodeId>,
}

weigh_fields!(Figure {
    heap: [font, ground, grid, lines, guides, guided, legend, caption, credit, plots, plotted],
    inline: [shows_clock]
});

/// Shapes one line of a figure's text. That may read a font from a file, so users' text is shaped in a tick.
pub fn shaped(fonts: Fonts<'_>, text: &str) -> Result<Arc<TextLayout>> {
    TextLayout::new(fonts, &text.into(), f32::INFINITY, Panel::new().or_default().align()).map(Arc::new)
}

/// Returns the round numbers within a range, about `count` of them, each with its text.
pub fn round_values([low, high]: [f64; 2], count: f64) -> Vec<(f64, String)> {
    let step = round_step((high - low) / count);
    if !step.is_normal() || (high / step).abs() > 1e15 {
        return vec![(low, (low as f32).to_string())];
    }
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    // An end that is a round number may have been rounded to 32 bits.
    let steps = (low / step - 1e-4).ceil() as i64..=(high / step + 1e-4).floor() as i64;
    steps.map(|steps| steps as f64 * step).map(|value| (value, format!("{value:.decimals$}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_values_are_ones_twos_or_fives_within_the_range() {
        let texts = |range| Vec::from_iter(round_values(range, 5.0).into_iter().map(|(_, text)| text)).join(" ");
        assert_eq!(texts([183.2, 271.9]), "200 220 240 260");
        assert_eq!(texts([-0.31, 0.2]), "-0.3 -0.2 -0.1 0.0 0.1 0.2");
        assert_eq!(texts([0.0, 12_000.0]), "0 2000 4000 6000 8000 10000 12000");
        assert_eq!(texts([7.0, 7.0]), "7");
    }
}
