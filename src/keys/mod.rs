//! The keys that Rust, scene files, feeds and scripts all describe a scene with.
//!
//! Each key is declared once, in a `key_set!`. What the world does with a node's key is in `world/components/`.

mod arrays;
mod asset_kind;
mod choice;
mod choices;
mod effects;
mod environment;
mod form;
mod key_set;
mod layers;
mod lists;
mod literal;
mod map_source;
mod material;
mod node;
mod objects;
mod palette;
mod patch;
mod plain;
mod render;
mod row_test;
mod several;
mod shot;
mod tracks;
mod values;
mod wording;

pub use arrays::{Array, Arrays};
pub use asset_kind::AssetKind;
pub use choice::{Choice, ChoiceReader};
pub(crate) use choice::{choices, words};
pub use choices::*;
pub use effects::{Decal, Flash, Geometry, Hover, Line, Outline, Panel, Particles, Trail};
pub use environment::{Environment, Fog};
pub use form::{Form, Key, KeySetForm, Written};
pub(crate) use key_set::key_set;
pub use key_set::{KnownKey, OrDefault};
pub use layers::{Layer, Layers};
pub use lists::{Colors, Numbers};
pub use map_source::{Location, MapSource};
pub use material::{Flipbook, Material};
pub use node::Node;
pub(crate) use objects::DEFAULT_FOV;
pub use objects::{Animation, Camera, Light, Spin, Terrain, Water};
pub use palette::{Palette, Scheme};
pub use patch::{Patch, Value};
pub use plain::check_range;
pub use render::Render;
pub use row_test::{Operator, RowTest};
pub use several::Several;
pub use shot::{Shot, ShotTarget, WrittenTime};
pub(crate) use tracks::ColumnKey;
pub use tracks::{ColorBar, Column, Tracks};
pub use values::{Background, NodeRef, Rotation, Scale, Text};
pub(crate) use values::{Reference, numeral};
pub use wording::in_plain_words;
