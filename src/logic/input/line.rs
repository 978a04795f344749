//! One tick's input as a line of JSON. Its keys are declared once, for reading and for writing.

use glam::{Vec2, Vec3};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::Button;
use crate::limits::{FOV, LINE_TICKS, MAGNITUDE};
use crate::logic::key_codes;
use crate::scene::keys::{Patch, Value, table};
use crate::scene::{NodeId, Orbit, World};
use crate::{Error, Result};

/// Tables that are written too. A key that is kept is left out, and one that is removed is `null`.
macro_rules! written_tables {
    ($($name:ident { $($field:ident: $type:ident $(<$item:ty>)? $(=> $range:expr)?,)* })*) => {$(
        table! { pub struct $name { $($field: $type $(<$item>)? $(=> $range)?,)* } }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut map = serializer.serialize_map(None)?;
                $(if !self.$field.is_keep() {
                    map.serialize_entry(stringify!($field), &self.$field.get())?;
                })*
                map.end()
            }
        }
    )*};
}

written_tables! {
    InputKeys {
        tick: u32 => 0..=LINE_TICKS,
        down: Vec<KeyCode>,
        pressed: Vec<KeyCode>,
        clicks: Vec<ClickKeys>,
        pointer: PointerKeys,
        drags: Vec<DragKeys>,
        wheel: f32,
        text: Typed,
        view: ViewKeys,
    }
    ClickKeys {
        button: Button,
        screen: Vec2,
        node: NodeKey,
        position: Vec3,
    }
    PointerKeys {
        screen: Vec2,
        node: NodeKey,
        position: Vec3,
    }
    DragKeys {
        button: Button,
        from: Vec2,
        to: Vec2,
        nodes: Vec<NodeKey>,
    }
    ViewKeys {
        eye: Vec3,
        forward: Vec3,
        up: Vec3,
        size: Vec2,
        fov: f32 => FOV,
        ortho_height: f32 => f32::MIN_POSITIVE..=MAGNITUDE,
        mouse: Orbit,
    }
}

pub fn if_some<T>(value: Option<T>) -> Patch<T> {
    value.map_or(Patch::Keep, Patch::Set)
}

impl Value for Button {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KeyCode(pub String);

impl Value for KeyCode {
    fn check(&self) -> Result<()> {
        key_codes::known(&self.0).map(drop)
    }
}

/// Unlike a name, it may be as long as its line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Typed(pub String);

impl Value for Typed {}

/// Handles come out the same in every run of the same input, so one can stand for a node with no name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a node's name or number")]
pub enum NodeKey {
    Name(String),
    Number(u64),
}

impl Value for NodeKey {}

impl NodeKey {
    pub fn of(node: NodeId, world: &World) -> Self {
        // A name inside a model is not the world's.
        let name = world.name(node).ok().flatten().filter(|name| world.find(name) == Some(node));
        name.map_or(Self::Number(node.to_bits()), |name| Self::Name(name.to_owned()))
    }

    pub fn find(&self, world: &World) -> Result<NodeId> {
        match *self {
            Self::Name(ref name) => world.resolve(&name.into()),
            Self::Number(bits) => Some(NodeId::from_bits(bits))
                .filter(|&node| node.to_bits() == bits && world.contains(node))
                .ok_or_else(|| Error::bad_value(format!("no node has the number {bits}"))),
        }
    }
}
