//! The keys that Rust, scene files, feeds and scripts all describe a scene with.

mod arrays;
mod choice;
mod choices;
mod effects;
mod form;
mod lists;
mod literal;
mod patch;
mod plain;
mod table;
mod tables;
mod tracks;
mod values;
mod wording;

pub use arrays::{Array, Arrays};
pub use choice::{Choice, ChoiceReader};
pub(crate) use choice::{choices, words};
pub use choices::*;
pub use effects::{Flash, Geometry, Hover, Line, Outline, Panel, Particles, Trail};
pub use form::{Form, Key, TableForm, Written};
pub use lists::{Colors, Numbers};
pub use patch::{Patch, Value};
pub use plain::check_range;
pub(crate) use table::table;
pub use table::{KnownKey, OrDefault};
pub use tables::{Animation, Camera, Environment, Flipbook, Fog, Light, Material, Node, Spin, Terrain, Water};
pub(crate) use tables::{DEFAULT_FOV, Render};
pub(crate) use tracks::ColumnKey;
pub use tracks::{Column, Tracks};
pub use values::{Background, NodeRef, Rotation, Scale, Text};
pub(crate) use values::{Reference, numeral};
pub use wording::in_plain_words;
