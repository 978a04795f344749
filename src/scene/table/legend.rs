//! What a table's colours mean.

use crate::color::Color;
use crate::keys::Scheme;
use crate::weight::{Weigh, Weigher};

/// The number of colours that stand for a bar's gradient.
const BAR_COLORS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Legend {
    /// Each colour stands for a category, whose name comes with it.
    Swatches { title: String, entries: Vec<(Color, String)> },
    /// The colours stand for numbers that rise evenly from the first end of `range` to its second.
    Bar { title: String, colors: Vec<Color>, range: [f64; 2] },
    /// All objects have this colour, which tells something only beside another table's.
    OneColor(Color),
}

impl Legend {
    pub fn bar(title: String, scheme: &Scheme, range: [f64; 2]) -> Self {
        let colors = (0..BAR_COLORS).map(|index| scheme.at((index as f32 + 0.5) / BAR_COLORS as f32)).collect();
        Self::Bar { title, colors, range }
    }
}

impl Weigh for Legend {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        match self {
            Self::Swatches { title, entries } => {
                title.weigh(weigher);
                entries.weigh(weigher);
            }
            Self::Bar { title, colors, .. } => {
                title.weigh(weigher);
                colors.weigh(weigher);
            }
            Self::OneColor(_) => {}
        }
    }
}
