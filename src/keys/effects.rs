//! The keys for what a node shows besides a mesh or a model. A point is 1/720 of the picture's height.

use std::path::PathBuf;

use glam::{Vec2, Vec3};

use super::{Align, Anchor, Colors, Flow, Inset, Numbers, Text, key_set};
use crate::color::Color;
use crate::limits::{OUTLINE_WIDTH, PARTICLES, PATH_SECONDS, SCREEN_POINTS};

key_set! {
    /// A glow that dies away evenly. Each `set` of it starts it again.
    pub struct Flash {
        /// The colour at the start of the flash.
        color: Color = Color::WHITE,
        /// How long the flash lasts.
        seconds: f32 = 0.2 => 1e-3..=1e6,
    }
}

key_set! {
    /// A border round a silhouette.
    pub struct Outline {
        /// The outline's colour, which shows exactly as typed.
        color: Color = Color::WHITE,
        /// The outline's width, in points.
        width: f32 = 3.0 => 0.0..=OUTLINE_WIDTH,
        /// Draws the outline where the scene hides the node too.
        through: bool = false,
    }
}

key_set! {
    /// How a node looks while the pointer is on it, or on a descendant with no `hover` of its own.
    pub struct Hover {
        /// A tint in place of the node's own. It multiplies the colours of a `hud`.
        tint: Color,
        /// A glow in place of the node's own. It adds to the background of a `hud`.
        glow: Color,
        /// An outline in place of the node's own. On a `hud` it is a border round the box.
        outline: Outline,
    }
}

key_set! {
    /// A box on the picture: a `label` or a `hud`. A text by itself is short for a box with that `text`.
    ///
    /// ```
    /// use inbetween::{Anchor, Node, Panel};
    /// let named = Node::new().label("Petrel");
    /// let health = Node::new().hud(Panel::new().anchor(Anchor::Bottom).size([200.0, 12.0]).bar(0.8));
    /// ```
    pub struct Panel {
        /// Plain text or a list of coloured spans, wrapped to `size`.
        text: Text,
        /// A TTF or OTF file. The built-in font covers Latin, Greek and Cyrillic.
        font: PathBuf,
        /// The size of the text, in points.
        font_size: f32 = 18.0 => 0.1..=SCREEN_POINTS,
        /// The side that the text keeps to.
        align: Align = Align::Center,
        /// The colour of the text and the bar.
        color: Color = Color::WHITE,
        /// The colour behind the text and the bar. By default there is none.
        background: Color,
        /// A picture that fills the box.
        image: PathBuf,
        /// The points at the edges of `image` that do not stretch.
        slice: Inset = Inset(Vec2::ZERO),
        /// The width and height, in points. A side of 0 fits the text, and with `flow` the children too.
        size: Vec2 = Vec2::ZERO,
        /// The points between the box's edges and its text, bar and children.
        padding: Inset = Inset(Vec2::ZERO),
        /// Makes the children of a `hud` follow each other from its top left, in the order spawned.
        flow: Flow,
        /// The points between children that `flow`.
        gap: f32 = 0.0 => 0.0..=SCREEN_POINTS,
        /// Hides whatever passes the edges of a `hud`, and lets the wheel scroll it.
        clip: bool = false,
        /// Scrolls a `hud` with `clip` this many points from where its contents lie. Each `set` of it undoes the wheel.
        scroll: f32 = 0.0,
        /// Moves a `hud` back into the picture where it would pass an edge, as a tooltip or a menu should.
        on_screen: bool = false,
        /// Says that a `hud` takes typed text. Input methods are on only while such a box shows.
        typing: bool = false,
        /// How far the box is moved to the right and down, in points.
        offset: Vec2 = Vec2::ZERO,
        /// The share of the box that is filled with `color`, from the left.
        bar: f32 => 0.0..=1.0,
        /// The point of a `hud` that sits on the same point of the picture or parent.
        anchor: Anchor = Anchor::TopLeft,
        /// Hides a `label` where it would cover a nearer one.
        declutter: bool = false,
        /// Hides a `label` while the scene hides its node.
        occlude: bool = false,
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

key_set! {
    /// A line of even width on the screen.
    pub struct Line {
        /// The line's points, with three numbers each, in the node's space.
        points: Numbers,
        /// The line's colour. By default it is the node's tint.
        color: Color,
        /// The line's width, in points.
        width: f32 = 2.0 => 0.0..=1000.0,
        /// Joins the last point to the first.
        closed: bool = false,
    }
}

key_set! {
    /// A line through where a node has been in the world. A teleport breaks it.
    pub struct Trail {
        /// How far back in time the trail goes.
        seconds: f32 = 1.0 => 0.0..=PATH_SECONDS,
        /// The trail's colour. By default it is the node's tint.
        color: Color,
        /// The trail's width, in points.
        width: f32 = 2.0 => 0.0..=1000.0,
        /// Whether the trail fades to nothing at its end.
        fade: bool = true,
    }
}

key_set! {
    /// Particles that leave along a node's +Y, and then stay in the world.
    pub struct Particles {
        /// How many particles leave in a second.
        rate: f64 = 0.0 => 0.0..=1e9,
        /// How many particles leave at once, at this tick's time.
        burst: u32 = 0 => 0..=PARTICLES as u32,
        /// How long each particle lasts, in seconds.
        life: f64 = 1.0 => 1e-3..=f64::from(PATH_SECONDS),
        /// The speed that particles leave at, in metres a second.
        speed: f32 = 1.0,
        /// The widest angle from +Y that particles leave at, in degrees.
        spread: f32 = 30.0 => 0.0..=180.0,
        /// The particles' acceleration in the world, in metres a second squared.
        gravity: Vec3 = Vec3::ZERO,
        /// A particle's width in metres, or a list of widths that it passes through in its life. By default it is 0.1.
        size: Numbers,
        /// A particle's colour, or a list of colours that it passes through in its life. By default it is white.
        color: Colors,
        /// The name of a material. By default particles are soft unlit discs.
        material: String,
    }
}

key_set! {
    /// A material that is laid along a node's −Y onto the opaque surfaces within a box.
    ///
    /// ```
    /// use inbetween::{Decal, Node};
    /// let scorch = Node::new().decal(Decal::new().material("soot").size([2.0, 1.0, 2.0]));
    /// ```
    pub struct Decal {
        /// The name of a material. Its texture lies as it would on a `plane`. By default the decal is white.
        material: String,
        /// The size of the box, which is centred on the node, in the node's space.
        size: Vec3 = Vec3::ONE,
    }
}

key_set! {
    /// A mesh of triangles. Seen from the front, each triangle's corners go counter-clockwise.
    ///
    /// ```
    /// use inbetween::Geometry;
    /// let triangle = Geometry::new().positions([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    /// ```
    pub struct Geometry {
        /// The vertices' positions, with three numbers for each.
        positions: Numbers,
        /// Three vertex numbers for each triangle, counted from 0. By default every three positions make a triangle.
        indices: Numbers,
        /// The vertices' normals, with three numbers for each. By default triangles are flat.
        normals: Numbers,
        /// The vertices' texture coordinates, with two numbers for each, from a texture's top left.
        uvs: Numbers,
        /// A colour for each vertex.
        colors: Colors,
    }
}
