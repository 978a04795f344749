//! JSON Lines, which feeds and input files are both made of.

mod lines;
mod parse;

pub use lines::{Line, Lines};
pub use parse::parse;
