//! The keys of a node. Like every key set, `Node` is a change: a key that it does not set is left as it is.

use std::path::PathBuf;

use glam::{DVec3, Vec3};

use super::{
    Animation, Camera, ColorBar, Decal, Flash, Geometry, Hover, Light, Line, Motion, NodeRef, Numbers, Outline, Panel,
    Particles, Patch, Rotation, Scale, Shape, Sound, Spin, Terrain, Tracks, Trail, Water, key_set,
};
use crate::color::Color;
use crate::limits::{MAGNITUDE, NODES, SECONDS};

key_set! {
    /// The keys of a node, to spawn it with or to change it by.
    ///
    /// ```
    /// use inbetween::{Node, Shape};
    /// let crate_on_deck = Node::new().name("crate").parent("boat").mesh(Shape::Cube).position([0.0, 0.5, 0.0]);
    /// ```
    pub struct Node {
        /// The node's name, which must be unique and cannot have `/`.
        name: String,
        /// The node whose space this one is in. Setting it keeps the local pose.
        parent: NodeRef,
        /// The position in the parent's space, in metres.
        position: DVec3 = DVec3::ZERO,
        /// The rotation, as degrees about X, Y and Z (applied Z, then X, then Y) or as a quaternion. The node turns to
        /// it the short way round.
        rotation: Rotation,
        /// The scale, as one factor or three. A negative factor mirrors the node.
        scale: Scale = Scale(Vec3::ONE),
        /// A point in the parent's space to aim at, in place of `rotation`. A camera or a light aims its −Z, and
        /// anything else its +Z.
        look_at: DVec3,
        /// A built-in shape to draw.
        mesh: Shape,
        /// Triangles of your own to draw, in place of `mesh`.
        geometry: Box<Geometry>,
        /// A glTF file, whose nodes become this one's children.
        model: PathBuf,
        /// The name of a material. On a model it replaces all of the model's own materials.
        material: String,
        /// The name of one of the model's material variants.
        variant: String,
        /// The clip that the model plays. It replaces the last `animation` whole, and does not merge with it. On a node
        /// inside a model it plays on that subtree, in place of the model's clip.
        animation: Animation,
        /// Makes the node a light.
        light: Light,
        /// Makes the node a camera.
        camera: Camera,
        /// Makes the node a level water surface.
        water: Water,
        /// Makes the node a terrain.
        terrain: Box<Terrain>,
        /// Whether the node is drawn. False hides its whole subtree.
        visible: bool = true,
        /// Whether the node casts shadows.
        cast_shadows: bool = true,
        /// Keeps the node parallel to the screen, with its +Z towards the viewer.
        billboard: bool = false,
        /// Turns the node each tick.
        spin: Spin,
        /// Moves the node each tick, in metres a second in the parent's space.
        velocity: Vec3 = Vec3::ZERO,
        /// How the node travels between ticks.
        motion: Motion = Motion::Linear,
        /// A colour that multiplies the node's colours, and those of descendants with no tint of their own. Its alpha
        /// fades the node and its shadow.
        tint: Color,
        /// The light that the node gives off. Descendants with no glow of their own inherit it.
        glow: Color,
        /// A glow that starts at this tick's time and dies away.
        flash: Box<Flash>,
        /// A border round the node and its descendants.
        outline: Box<Outline>,
        /// The node's look while the pointer is on it.
        hover: Box<Hover>,
        /// Whether clicks, hover and rays meet the node. False lets them through its whole subtree.
        pickable: bool = true,
        /// A text or a box that follows the node across the picture.
        label: Box<Panel>,
        /// A box pinned to the picture, or within the parent's `hud`.
        hud: Box<Panel>,
        /// A line through points in the node's space.
        line: Box<Line>,
        /// A line through where the node has been.
        trail: Box<Trail>,
        /// Makes the node give off particles.
        particles: Box<Particles>,
        /// A material that is laid along the node's −Y onto the opaque surfaces within a box.
        decal: Box<Decal>,
        /// A sound that the node makes.
        sound: Box<Sound>,
        /// Makes a child for every object in a table of timed positions, named `NAME/ID`.
        tracks: Box<Tracks>,
        /// Makes this many children, named `NAME/0`, `NAME/1` and so on. A later count adds or removes children at the
        /// end.
        copies: u32 => 0..=NODES as u32,
        /// The longest step that a copy glides in one tick, in metres. A copy that is set further away jumps. It goes
        /// beside `copies`.
        max_step: f32 => 0.0..=MAGNITUDE,
        /// Beside `copies`, gives those that have no shape a default one, with a size that suits the first positions in
        /// `arrays`. Beside `tracks`, gives objects with no `size` one that suits the data and the picture.
        markers: bool = false,
        /// Turns each copy's +Z the way that `arrays` move it. It goes beside `copies`.
        face: bool = false,
        /// Shows a gridded ground just under the positions in `arrays`. It goes beside `copies`.
        ground: bool = false,
        /// Shows what the copies' colours mean. It goes beside `copies`.
        legend: Box<ColorBar>,
        /// The keys of every child that `copies` or `tracks` makes.
        each: Box<Node>,
        /// The time from this tick until the node despawns, in seconds. It is rounded up to a whole tick.
        lifetime: f64 => 0.0..=SECONDS,
        /// Points that the node passes at an even speed on its way to `position`. Only `set` takes it.
        via: Box<Numbers>,
        /// The time that the pose and the tint take to arrive, in seconds. It is rounded to whole ticks, and is at
        /// least one. Only `set` takes it.
        over: f64 => 0.0..=SECONDS,
    }
    measure model as Model;
    either rotation or look_at;
    either mesh or terrain;
    either mesh or geometry;
    either terrain or geometry;
}

impl Node {
    /// Sets [`position`](Self::position) in 64 bits, as a file can. A node at the top of the tree keeps its
    /// millimetres that way, however far from zero the scene lies.
    ///
    /// ```
    /// let survey_mark = inbetween::Node::new().position_f64([500_000.125, 12.0, -5_400_000.375]);
    /// ```
    #[must_use]
    pub fn position_f64(self, position: impl Into<[f64; 3]>) -> Self {
        Self { position: Patch::Set(DVec3::from(position.into())), ..self }
    }

    /// Sets [`look_at`](Self::look_at) in 64 bits, to go with [`position_f64`](Self::position_f64).
    #[must_use]
    pub fn look_at_f64(self, target: impl Into<[f64; 3]>) -> Self {
        Self { look_at: Patch::Set(DVec3::from(target.into())), ..self }
    }
}
