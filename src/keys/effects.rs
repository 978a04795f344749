//! The tables of keys for what a node shows besides a mesh or a model. A point is 1/720 of the picture's height.

use std::path::PathBuf;

use glam::{Vec2, Vec3};

use super::{Align, Anchor, Colors, Numbers, Text, table};
use crate::color::Color;
use crate::limits::{OUTLINE_WIDTH, PARTICLES, PATH_SECONDS, SCREEN_POINTS};

table! {
    /// A glow that dies away evenly. Each `set` of it starts it again.
    pub struct Flash {
        /// At its start.
        color: Color = Color::WHITE,
        /// How long it lasts.
        seconds: f32 = 0.2 => 1e-3..=1e6,
    }
}

table! {
    /// A border round a silhouette.
    pub struct Outline {
        /// It comes out as typed.
        color: Color = Color::WHITE,
        /// In points.
        width: f32 = 3.0 => 0.0..=OUTLINE_WIDTH,
    }
}

table! {
    /// How a node looks while the pointer is on it, or on a descendant with no `hover` of its own.
    pub struct Hover {
        /// In place of its own. It multiplies the colours of a `hud`.
        tint: Color,
        /// In place of its own. It adds to the background of a `hud`.
        glow: Color,
        /// In place of its own. It is a border round a `hud`.
        outline: Outline,
    }
}

table! {
    /// A box on the picture: a `label` or a `hud`. A text alone stands for one.
    ///
    /// ```
    /// use inbetween::{Anchor, Node, Panel};
    /// let named = Node::new().label("Petrel");
    /// let health = Node::new().hud(Panel::new().anchor(Anchor::Bottom).size([200.0, 12.0]).bar(0.8));
    /// ```
    pub struct Panel {
        /// Plain text, wrapped to `size`.
        text: Text,
        /// A TTF or OTF file. The built-in font covers Latin, Greek and Cyrillic.
        font: PathBuf,
        /// In points.
        font_size: f32 = 18.0 => 0.1..=SCREEN_POINTS,
        /// The side that the text keeps to.
        align: Align = Align::Center,
        /// Of the text and the bar.
        color: Color = Color::WHITE,
        /// Behind them; none by default.
        background: Color,
        /// A picture that fills the box.
        image: PathBuf,
        /// Width and height in points. A side of 0 fits the text.
        size: Vec2 = Vec2::ZERO,
        /// Points to the right and down.
        offset: Vec2 = Vec2::ZERO,
        /// The share of the box that is filled with `color`, from the left.
        bar: f32 => 0.0..=1.0,
        /// The point of a `hud` that sits on the same point of the picture or parent.
        anchor: Anchor = Anchor::TopLeft,
        /// Hides a `label` where it would cover a nearer one.
        declutter: bool = false,
    }
    shorthand text;
    numeral text;
}

impl From<&str> for Panel {
    fn from(text: &str) -> Self {
        Self::new().text(text)
    }
}

impl From<String> for Panel {
    fn from(text: String) -> Self {
        Self::new().text(text)
    }
}

table! {
    /// A line of even width on the screen.
    pub struct Line {
        /// Three numbers each, in the node's space.
        points: Numbers,
        /// The node's tint by default.
        color: Color,
        /// In points.
        width: f32 = 2.0 => 0.0..=1000.0,
        /// Joins the last point to the first.
        closed: bool = false,
    }
}

table! {
    /// A line through where a node has been in the world. A teleport breaks it.
    pub struct Trail {
        /// How far back it goes.
        seconds: f32 = 1.0 => 0.0..=PATH_SECONDS,
        /// The node's tint by default.
        color: Color,
        /// In points.
        width: f32 = 2.0 => 0.0..=1000.0,
        /// Whether it fades to nothing at its end.
        fade: bool = true,
    }
}

table! {
    /// Particles that leave along a node's +Y, and then stay in the world.
    pub struct Particles {
        /// How many leave in a second.
        rate: f64 = 0.0 => 0.0..=1e9,
        /// How many leave at once, at this tick's time.
        burst: u32 = 0 => 0..=PARTICLES as u32,
        /// Seconds that each lasts.
        life: f64 = 1.0 => 1e-3..=f64::from(PATH_SECONDS),
        /// Metres a second.
        speed: f32 = 1.0,
        /// Degrees from +Y that they may leave at.
        spread: f32 = 30.0 => 0.0..=180.0,
        /// Metres a second squared, in the world.
        gravity: Vec3 = Vec3::ZERO,
        /// Metres across: one size, or a list to pass through over a life; 0.1 by default.
        size: Numbers,
        /// One colour, or a list likewise; white by default.
        color: Colors,
        /// The name of a material. By default they are soft unlit discs.
        material: String,
    }
}

table! {
    /// Triangles, counter-clockwise from the front.
    ///
    /// ```
    /// use inbetween::Geometry;
    /// let triangle = Geometry::new().positions([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    /// ```
    pub struct Geometry {
        /// Three numbers a vertex.
        positions: Numbers,
        /// Three vertices a triangle, counted from 0. By default each three positions are one.
        indices: Numbers,
        /// Three numbers a vertex. By default triangles are flat.
        normals: Numbers,
        /// Two numbers a vertex, from a texture's top left.
        uvs: Numbers,
        /// One for each vertex.
        colors: Colors,
    }
}
