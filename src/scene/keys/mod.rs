//! The keys that Rust, scene files, feeds and scripts all describe a scene with.

mod arrays;
mod choices;
mod effects;
mod lists;
mod patch;
mod tables;
mod tracks;
mod values;
mod wording;

pub use arrays::{Array, Arrays};
pub use choices::*;
pub use effects::{Flash, Geometry, Hover, Line, Outline, Panel, Particles, Trail};
pub use lists::{Colors, Numbers};
pub(crate) use patch::table;
pub use patch::{KnownKey, Patch, Value};
pub(crate) use tables::Render;
pub use tables::{Animation, Camera, Environment, Flipbook, Fog, Light, Material, Node, Spin, Terrain, Water};
pub(crate) use tracks::ColumnKey;
pub use tracks::{Column, Tracks};
pub use values::{Background, NodeRef, Rotation, Scale, Text, check_range};
pub(crate) use values::{Reference, numeral};
pub use wording::in_plain_words;
