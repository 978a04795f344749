//! The mouse's buttons, clicks and drags.

use glam::{Vec2, Vec3};
use serde::Serialize;

use crate::id::NodeId;
use crate::keys::choices;
use crate::scene::Pointer;

/// A click on the picture as it was displayed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Click {
    /// The button that was clicked.
    pub button: Button,
    /// The `hud` that was hit, or else the nearest pickable node or its model's root. This is `None` on a miss, and once
    /// the node is despawned.
    pub node: Option<NodeId>,
    /// The point that was hit, in the world. This is `None` on a miss, and on a `hud`.
    pub position: Option<Vec3>,
    /// The position of the click in points from the picture's top left, if it is known.
    pub screen: Option<Vec2>,
}

impl Click {
    /// Makes a click on this node at this point in the world. A miss has neither.
    pub fn new(button: Button, node: Option<NodeId>, position: Option<Vec3>) -> Self {
        Self { button, node, position, screen: None }
    }

    /// Makes a click on what the pointer is on.
    pub fn at(button: Button, pointer: Pointer) -> Self {
        Self { button, node: pointer.node, position: pointer.position, screen: Some(pointer.screen) }
    }
}

/// A move of the pointer with a button held.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drag {
    /// The button that was held.
    pub button: Button,
    /// The position where the drag began, in points from the picture's top left.
    pub from: Vec2,
    /// The position where the drag ended, in points from the picture's top left.
    pub to: Vec2,
    /// The pickable nodes whose displayed origins lay in the rectangle between `from` and `to`.
    pub nodes: Vec<NodeId>,
}

impl Drag {
    /// Makes a drag across these nodes.
    pub fn new(button: Button, from: impl Into<Vec2>, to: impl Into<Vec2>, nodes: Vec<NodeId>) -> Self {
        Self { button, from: from.into(), to: to.into(), nodes }
    }
}

choices! {
    /// A mouse button.
    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    Button {
        /// The primary button.
        Left = "left",
        /// The secondary button.
        Right = "right",
        /// The wheel.
        Middle = "middle",
    }
}

impl Button {
    /// Returns the button's key code, which `Input::down` takes.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Left => "MouseLeft",
            Self::Right => "MouseRight",
            Self::Middle => "MouseMiddle",
        }
    }
}
