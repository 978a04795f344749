//! Every table of keys. Each is a change: a key that it does not set is left as it is.

use std::path::PathBuf;

use glam::{DVec3, Vec2, Vec3};

use super::{
    Alpha, Background, Controls, Filter, Flash, FlipbookMode, Geometry, Hover, LightKind, Line, Motion, NodeRef,
    Numbers, Outline, Panel, Particles, Rotation, Scale, Shape, Tonemap, Tracks, Trail, table,
};
use crate::limits::{EXPOSURE, FOV, MAGNITUDE, NODES, SAMPLES, SECONDS, TEXTURE_SIDE};
use crate::scene::Color;

table! {
    /// The keys of a node, to spawn it with or to change it by.
    ///
    /// ```
    /// use inbetween::{Node, Shape};
    /// let crate_on_deck = Node::new().name("crate").parent("boat").mesh(Shape::Cube).position([0.0, 0.5, 0.0]);
    /// ```
    pub struct Node {
        /// Unique, and without `/`.
        name: String,
        /// The node whose space this one is in. Setting it keeps the local pose.
        parent: NodeRef,
        /// Metres in the parent's space.
        position: DVec3,
        /// Reached the short way round.
        rotation: Rotation,
        /// A negative factor mirrors.
        scale: Scale,
        /// Sets `rotation` to aim at a point in the parent's space: −Z of a camera or light, +Z of
        /// anything else.
        look_at: DVec3,
        /// A built-in shape to draw.
        mesh: Shape,
        /// Triangles of your own to draw, in place of `mesh`.
        geometry: Box<Geometry>,
        /// A glTF file, whose nodes become this one's children.
        model: PathBuf,
        /// The name of a material. On a model it replaces all of the model's own.
        material: String,
        /// The name of one of the model's material variants.
        variant: String,
        /// The clip that the model plays. It replaces the last one whole. On a node inside a model it plays on that
        /// subtree, in place of the model's.
        animation: Animation,
        /// Makes the node a light.
        light: Light,
        /// Makes the node a camera.
        camera: Camera,
        /// Makes the node a level water surface.
        water: Water,
        /// Makes the node a terrain.
        terrain: Terrain,
        /// Covers the whole subtree. True by default.
        visible: bool,
        /// True by default.
        cast_shadows: bool,
        /// Keeps the node parallel to the screen, with its +Z towards the viewer.
        billboard: bool,
        /// Turns the node each tick.
        spin: Spin,
        /// Moves the node each tick, in metres a second in the parent's space.
        velocity: Vec3,
        /// How the node travels between ticks.
        motion: Motion,
        /// Multiplies the node's colours, and those of descendants with no tint of their own. Its alpha is
        /// the share of pixels covered.
        tint: Color,
        /// Light that the node gives off, inherited as `tint` is.
        glow: Color,
        /// A glow that starts at this tick's time and dies away.
        flash: Box<Flash>,
        /// A border round the node and its descendants.
        outline: Box<Outline>,
        /// Its look while the pointer is on it.
        hover: Box<Hover>,
        /// False lets clicks, hover and rays through the subtree.
        pickable: bool,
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
        /// Makes a child for every object in a table of timed positions, named `NAME/ID`.
        tracks: Box<Tracks>,
        /// Makes this many children, named `NAME/0`, `NAME/1` and so on. A later count adds to or takes from the end.
        copies: u32 => 0..=NODES as u32,
        /// Beside `copies` or `tracks`: the keys of every child.
        each: Box<Node>,
        /// Seconds from this tick until the node despawns, rounded up to a tick.
        lifetime: f64 => 0.0..=SECONDS,
        /// Only in `set`, with `position`: points that are passed on the way there, at an even speed.
        via: Box<Numbers>,
        /// Only in `set`: its pose and tint arrive after this many seconds, rounded to ticks and at least one.
        over: f64 => 0.0..=SECONDS,
    }
    either rotation or look_at;
    either mesh or terrain;
    either mesh or geometry;
    either terrain or geometry;
}

table! {
    /// A clip of a model and how to play it.
    pub struct Animation {
        /// The clip's name.
        clip: String,
        /// Clip seconds a world second; 1 by default, and negative plays backwards.
        speed: f32 => -1000.0..=1000.0,
        /// Whether it repeats, as it does by default, or holds its end.
        looped as "loop": bool,
        /// Seconds to take over from the last clip; 0.2 by default.
        fade: f32 => 0.0..=3600.0,
        /// Seconds into the clip at which it starts.
        offset: f32 => 0.0..=1e6,
        /// Starts the clip afresh even if it is the current one, as a second blow needs.
        restart: bool,
    }
    shorthand clip;
}

table! {
    /// A light, which shines along its node's −Z.
    pub struct Light {
        /// A point light by default.
        kind: LightKind,
        /// White by default.
        color: Color,
        /// Lux for a directional light, π by default; candela for others, 10 by default.
        intensity: f32 => 0.0..=MAGNITUDE,
        /// Metres at which the light has faded out. By default it falls off without end.
        range: f32 => 0.0..=MAGNITUDE,
        /// A spot's outer half-angle in degrees; 45 by default.
        cone: f32 => 0.0..=90.0,
        /// The half-angle within which a spot is at full strength; 0.8 of `cone` by default.
        inner_cone: f32 => 0.0..=90.0,
        /// By default a directional light casts shadows and others do not.
        shadows: bool,
        /// Metres across a point or spot light, which soften its shadows in a picture of many samples.
        diameter: f32 => 0.0..=MAGNITUDE,
        /// Degrees across a directional light, likewise.
        angular_diameter: f32 => 0.0..=180.0,
    }
}

table! {
    /// A camera, which looks along its node's −Z.
    pub struct Camera {
        /// The vertical field of view in degrees; 45 by default.
        fov: f32 => FOV,
        /// Makes it orthographic, seeing this many metres from top to bottom.
        ortho_height: f32 => 1e-6..=MAGNITUDE,
        /// Lets the mouse orbit and zoom it about its parent's origin, unseen by logic.
        orbit: bool,
        /// In place of `orbit`: what the mouse does to it.
        controls: Controls,
        /// Metres to what is sharp; by default to the point of `look_at`, or else 10.
        focus: f32 => 1e-6..=MAGNITUDE,
        /// Metres across the lens, which blur what is out of focus in a picture of many samples; 0 by default.
        aperture: f32 => 0.0..=MAGNITUDE,
    }
    either orbit or controls;
    either fov or ortho_height;
}

table! {
    /// A rectangle of water, level at its node's height.
    pub struct Water {
        /// Metres along X and Z; 100 by 100 by default.
        size: Vec2,
        /// The colour of deep water.
        color: Color,
        /// Metres of water that let about a third of the light through; 3 by default.
        clarity: f32 => 1e-3..=MAGNITUDE,
        /// Metres from crest to trough; 0.2 by default.
        wave_height: f32 => 0.0..=1000.0,
        /// Metres between the longest waves; 8 by default.
        wave_length: f32 => 1e-3..=1e5,
        /// How much foam there is at the shore, 0 to 1; 0.5 by default.
        foam: f32 => 0.0..=1.0,
    }
}

table! {
    /// Ground from a heightmap or a seed, centred in X and Z.
    pub struct Terrain {
        /// Metres along X, from lowest to highest, and along Z; 100, 10 and 100 by default.
        size: Vec3,
        /// An image or a raw `.r16` file: black is the node's height, and the top row is at −Z.
        heightmap: PathBuf,
        /// Picks a generated island.
        seed: u32,
    }
    either heightmap or seed;
}

table! {
    /// A steady turn.
    pub struct Spin {
        /// In the node's own space; +Y by default.
        axis: Vec3,
        /// Counter-clockwise, seen from the tip of the axis.
        degrees_per_second: f32,
    }
}

table! {
    /// The keys of a material.
    pub struct Material {
        /// White by default. It multiplies the texture.
        color: Color,
        /// A PNG, JPEG, WebP or KTX2 file.
        texture: PathBuf,
        /// How the texture is read between its pixels.
        filter: Filter,
        /// 0 to 1; 0 by default.
        metallic: f32 => 0.0..=1.0,
        /// 0 to 1; 0.8 by default.
        roughness: f32 => 0.0..=1.0,
        /// Light given off; black by default.
        emissive: Color,
        /// Multiplies `emissive`; 1 by default.
        emissive_strength: f32 => 0.0..=MAGNITUDE,
        /// Shows the colour as it is, whatever the lights.
        unlit: bool,
        /// What the alpha of colour and texture does.
        alpha: Alpha,
        /// Draws back faces too.
        double_sided: bool,
        /// Plays the texture as a grid of frames.
        flipbook: Flipbook,
        /// False shows an `unlit` colour as typed, whatever the exposure and tone mapping.
        tonemapped: bool,
        /// A WGSL file that defines `displace`, `paint` or both.
        shader: PathBuf,
        /// Up to eight numbers for the shader.
        params: Numbers,
        /// Metres that the shader's `displace` may move a vertex; 1 by default.
        reach: f32 => 0.0..=MAGNITUDE,
    }
}

table! {
    /// Frames in a grid, played in rows from the top left, from when a node appears or takes the
    /// material.
    ///
    /// ```
    /// use inbetween::{Flipbook, Material};
    /// let flame = Material::new().texture("flame.png").flipbook(Flipbook::new().columns(4).rows(2).frame_ms(80.0));
    /// ```
    pub struct Flipbook {
        /// 1 by default.
        columns: u32 => 1..=TEXTURE_SIDE,
        /// 1 by default.
        rows: u32 => 1..=TEXTURE_SIDE,
        /// How many cells are used; all by default.
        frames: u32 => 1..=u32::MAX,
        /// Milliseconds a frame; 100 by default.
        frame_ms: f64 => 0.1..=3_600_000.0,
        /// What follows the last frame.
        mode: FlipbookMode,
    }
}

table! {
    /// What surrounds the scene.
    pub struct Environment {
        /// What shows where nothing is drawn.
        background: Background,
        /// A Radiance or OpenEXR panorama to light the scene by, in place of the sky.
        hdr: PathBuf,
        /// Whether a scene with no light and no panorama gets a sun; true by default.
        default_sun: bool,
        /// Scales light from the sky or panorama; 1 by default.
        ambient: f32 => 0.0..=MAGNITUDE,
        /// None by default.
        fog: Fog,
    }
}

table! {
    /// Even haze.
    pub struct Fog {
        /// What far things fade to.
        color: Color,
        /// It lets `exp(-density × metres)` through; 0.01 by default.
        density: f32 => 0.0..=MAGNITUDE,
    }
}

table! {
    /// How the picture is made. `Settings` has the defaults.
    pub(crate) struct Render {
        tonemap: Tonemap,
        exposure: f32 => EXPOSURE,
        antialias: bool,
        supersample: u32 => 1..=4,
        ambient_occlusion: bool,
        bloom: bool,
        shadow_cascades: u32 => 0..=4,
        shadow_size: u32 => 64..=TEXTURE_SIDE,
        shadow_distance: f32 => 1e-3..=1e7,
        soft_shadows: bool,
        lamp_shadows: bool,
        reflection_scale: f32 => 0.0..=1.0,
        water_waves: u32 => 4..=24,
        lod_error: f32 => 0.0..=64.0,
        samples: u32 => SAMPLES,
        shutter: f32 => 0.0..=1.0,
        bounce: bool,
    }
}
