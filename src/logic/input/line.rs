//! One tick's input as a line of JSON. Its keys are declared once, for reading and for writing.

use glam::{Vec2, Vec3};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::Button;
use crate::id::NodeId;
use crate::keys::{Form, Value, key_set};
use crate::limits::{FOV, LINE_TICKS, MAGNITUDE};
use crate::logic::key_codes;
use crate::scene::Orbit;
use crate::world::World;
use crate::{Error, Result};

/// Tables that are written too. A key that is kept is left out, and one that is removed is `null`.
macro_rules! written_tables {
    ($(#[doc = $doc:literal] $name:ident {
        $(#[doc = $key_doc:literal] $field:ident: $type:ident $(<$item:ty>)? $(= $default:expr)? $(=> $range:expr)?,)*
    })*) => {$(
        key_set! {
            #[doc = $doc]
            pub struct $name { $(#[doc = $key_doc] $field: $type $(<$item>)? $(= $default)? $(=> $range)?,)* }
        }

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
    /// One line of input, which is what one tick reads. Screen positions are points from the top left, 720 to the height.
    InputKeys {
        /// The tick that reads it; by default the one after the line before.
        tick: u32 => 0..=LINE_TICKS,
        /// Keys and buttons that are held, by their W3C code names.
        down: Vec<KeyCode>,
        /// Those that went down since the last tick.
        pressed: Vec<KeyCode>,
        /// Oldest first.
        clicks: Vec<ClickKeys>,
        /// None outside the window.
        pointer: PointerKeys,
        /// Those that ended, and that the camera did not use.
        drags: Vec<DragKeys>,
        /// Notches turned away from the user.
        wheel: f32 = 0.0,
        /// What was typed.
        text: Typed,
        /// The camera as last displayed; the scene's by default.
        view: ViewKeys,
    }
    /// A click. Given only `screen`, it hits what is there.
    ClickKeys {
        /// Which button.
        button: Button = Button::Left,
        /// Where on the picture.
        screen: Vec2,
        /// What it hit; null for a miss.
        node: NodeKey,
        /// Where in the world.
        position: Vec3,
    }
    /// The pointer. Given only `screen`, it is on what is there.
    PointerKeys {
        /// Where on the picture.
        screen: Vec2,
        /// What it is on; null for nothing.
        node: NodeKey,
        /// Where in the world.
        position: Vec3,
    }
    /// A move of the pointer with a button held.
    DragKeys {
        /// Which button.
        button: Button = Button::Left,
        /// Where on the picture it began.
        from: Vec2,
        /// Where it ended.
        to: Vec2,
        /// What it selected; by default the nodes in its rectangle.
        nodes: Vec<NodeKey>,
    }
    /// A camera as displayed.
    ViewKeys {
        /// Its place in the world.
        eye: Vec3,
        /// The way that it looks.
        forward: Vec3,
        /// The way to the top of the picture.
        up: Vec3,
        /// Of the picture, in points.
        size: Vec2,
        /// The vertical field of view in degrees.
        fov: f32 => FOV,
        /// In place of `fov`: metres from top to bottom.
        ortho_height: f32 => f32::MIN_POSITIVE..=MAGNITUDE,
        /// What the mouse has done to it.
        mouse: Orbit,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KeyCode(pub String);

impl Value for KeyCode {
    fn form() -> Form {
        Form::Name(key_codes::all().collect())
    }

    fn check(&self) -> Result<()> {
        key_codes::known(&self.0).map(drop)
    }
}

/// Unlike a name, it may be as long as its line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Typed(pub String);

impl Value for Typed {
    fn form() -> Form {
        Form::Text
    }
}

/// Handles come out the same in every run of the same input, so one can stand for a node with no name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a node's name or number")]
pub enum NodeKey {
    Name(String),
    Number(u64),
}

impl Value for NodeKey {
    fn form() -> Form {
        Form::Node.or(Form::Count)
    }
}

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
