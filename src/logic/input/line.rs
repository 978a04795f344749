//! One tick's input as a line of JSON. Its keys are declared once, for reading and for writing.

use glam::{Vec2, Vec3};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::Button;
use crate::id::NodeId;
use crate::keys::{Form, KeySetForm, Value, key_set};
use crate::limits::{FOV, LINE_TICKS, MAGNITUDE, SECONDS};
use crate::logic::key_codes;
use crate::scene::Orbit;
use crate::world::{FoundSaves, World};
use crate::{Error, Result};

/// Declares key sets that can be written as well as read. A key that is not set is left out, and one that is removed is
/// written as `null`.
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
    /// What one tick or one call of `respond` reads. Screen positions are points from the top left, 720 to the height.
    InputKeys {
        /// The tick that reads the line. By default it is the tick after the previous line's.
        tick: u32 => 0..=LINE_TICKS,
        /// The calls of `respond` before the tick, oldest first. Their keys reach `respond` alone.
        between: Vec<Call>,
        /// The world time that was displayed at a call of `respond`, in seconds. It goes in `between`, in place of `tick`.
        time: f64 => 0.0..=SECONDS,
        /// The keys and buttons that are held, by their W3C code names.
        down: Vec<KeyCode>,
        /// The keys and buttons that went down since the last tick.
        pressed: Vec<KeyCode>,
        /// The clicks since the last tick, oldest first.
        clicks: Vec<ClickKeys>,
        /// The pointer. It is left out while the mouse is outside the window.
        pointer: PointerKeys,
        /// The drags that ended, and that the camera did not use.
        drags: Vec<DragKeys>,
        /// The notches that the wheel was turned away from the user.
        wheel: f32 = 0.0,
        /// The text that was typed.
        text: Typed,
        /// The camera as last displayed. By default it is the scene's camera.
        view: ViewKeys,
        /// The saves that logic has loaded, each as it first found it. A replay loads these in place of the files.
        saves: FoundSaveKeys,
    }
    /// A click. Given only `screen`, it hits what is there.
    ClickKeys {
        /// The button that was clicked.
        button: Button = Button::Left,
        /// The position of the click on the picture.
        screen: Vec2,
        /// The node that was hit, or null for a miss.
        node: NodeKey,
        /// The point that was hit, in the world.
        position: Vec3,
    }
    /// The pointer. Given only `screen`, it is on what is there.
    PointerKeys {
        /// The position of the pointer on the picture.
        screen: Vec2,
        /// The node under the pointer, or null for none.
        node: NodeKey,
        /// The point under the pointer, in the world.
        position: Vec3,
    }
    /// A move of the pointer with a button held.
    DragKeys {
        /// The button that was held.
        button: Button = Button::Left,
        /// The position on the picture where the drag began.
        from: Vec2,
        /// The position on the picture where the drag ended.
        to: Vec2,
        /// The nodes that were selected. By default they are those in the drag's rectangle.
        nodes: Vec<NodeKey>,
    }
    /// A camera as displayed.
    ViewKeys {
        /// The camera's position in the world.
        eye: Vec3,
        /// The direction that the camera looks in.
        forward: Vec3,
        /// The direction to the top of the picture.
        up: Vec3,
        /// The size of the picture, in points.
        size: Vec2,
        /// The vertical field of view in degrees.
        fov: f32 => FOV,
        /// The metres from top to bottom of an orthographic camera's picture, in place of `fov`.
        ortho_height: f32 => f32::MIN_POSITIVE..=MAGNITUDE,
        /// How far the mouse has turned, panned and zoomed the camera.
        mouse: Orbit,
    }
}

impl InputKeys {
    /// Returns the form of a whole line, for its schema.
    pub fn form_of_line() -> Form {
        Form::KeySet(|| form_without("InputKeys", &["time"]))
    }
}

/// One call of `respond`. It has the keys of a line, with a `time` in place of a `tick`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Call(pub InputKeys);

impl Value for Call {
    fn form() -> Form {
        Form::KeySet(|| form_without("CallKeys", &["tick", "between"]))
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }
}

fn form_without(name: &'static str, left_out: &[&str]) -> KeySetForm {
    let Form::KeySet(whole) = InputKeys::form() else { unreachable!("`InputKeys` is a key set with no shorthand") };
    let mut form = KeySetForm { name, ..whole() };
    form.keys.retain(|key| !left_out.contains(&key.name));
    form
}

/// The W3C code name of a key, or the name of a mouse button.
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

/// Typed text. A `String` key has the length limit of a name, but this may be as long as its line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Typed(pub String);

impl Value for Typed {
    fn form() -> Form {
        Form::Text
    }
}

/// The text of each save by its name, or null for one that did not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FoundSaveKeys(pub FoundSaves);

impl Value for FoundSaveKeys {
    fn form() -> Form {
        Form::Named(Box::new(Form::Removable(Box::new(Form::Text))))
    }
}

/// A node in a line of input. One that no name finds is written as its handle's bits, which are the same in every run
/// of the same input.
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
        // A node inside a model has its name from the model's file, and that name alone does not find it.
        let name = world.name(node).ok().flatten().filter(|name| world.find(name) == Some(node));
        name.map_or(Self::Number(node.to_bits()), |name| Self::Name(name.to_owned()))
    }

    pub fn find(&self, world: &World) -> Result<NodeId> {
        match *self {
            Self::Name(ref name) => world.resolve(&name.into()),
            Self::Number(bits) => {
                let node = NodeId::from_bits(bits);
                if node.to_bits() != bits || !world.contains(node) {
                    return Err(Error::bad_value(format!("no node has the number {bits}")));
                }
                Ok(node)
            }
        }
    }
}
