//! Shapes a text and lays it out as positioned glyph outlines. Lengths are in ems, to the right and down.

mod font;
mod glyph;
mod layout;
mod runs;

pub use font::Font;
pub use glyph::Glyph;
pub use layout::{PlacedGlyph, TextLayout};
pub use runs::Fonts;
