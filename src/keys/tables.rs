//! The tables of keys for nodes, materials, the environment and rendering. Each is a change: a key
//! that it does not set is left as it is.

use std::path::PathBuf;

use glam::{DVec3, Vec2, Vec3};

use super::{
    Alpha, Background, Controls, Filter, Flash, FlipbookMode, Geometry, Hover, LightKind, Line, Motion, NodeRef,
    Numbers, Outline, Panel, Particles, Rotation, Scale, Shape, Tonemap, Tracks, Trail, table,
};
use crate::color::Color;
use crate::limits::{EXPOSURE, FOV, MAGNITUDE, NODES, SAMPLES, SECONDS, TEXTURE_SIDE};

pub const DEFAULT_FOV: f32 = 45.0;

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
        position: DVec3 = DVec3::ZERO,
        /// Degrees about X, Y and Z, applied Z, then X, then Y; or a quaternion. It is reached the short way round.
        rotation: Rotation,
        /// One factor or three. A negative one mirrors.
        scale: Scale = Scale(Vec3::ONE),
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
        /// False hides the whole subtree.
        visible: bool = true,
        /// Whether it casts shadows.
        cast_shadows: bool = true,
        /// Keeps the node parallel to the screen, with its +Z towards the viewer.
        billboard: bool = false,
        /// Turns the node each tick.
        spin: Spin,
        /// Moves the node each tick, in metres a second in the parent's space.
        velocity: Vec3 = Vec3::ZERO,
        /// How the node travels between ticks.
        motion: Motion = Motion::Linear,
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
        /// Makes a child for every object in a table of timed positions, named `NAME/ID`.
        tracks: Box<Tracks>,
        /// Makes this many children, named `NAME/0`, `NAME/1` and so on. A later count adds to or takes from the end.
        copies: u32 => 0..=NODES as u32,
        /// Beside `copies`: metres. A copy that is set further than this in one tick jumps, and does not glide.
        max_step: f32 => 0.0..=MAGNITUDE,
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
        /// Clip seconds a world second. Negative plays backwards.
        speed: f32 = 1.0 => -1000.0..=1000.0,
        /// Whether it repeats, or holds its end.
        looped as "loop": bool = true,
        /// Seconds to take over from the last clip.
        fade: f32 = 0.2 => 0.0..=3600.0,
        /// Seconds into the clip at which it starts.
        offset: f32 = 0.0 => 0.0..=1e6,
        /// Starts the clip afresh even if it is the current one, as a second blow needs.
        restart: bool = false,
    }
    shorthand clip;
}

table! {
    /// A light, which shines along its node's −Z.
    pub struct Light {
        /// Its shape.
        kind: LightKind = LightKind::Point,
        /// Its colour.
        color: Color = Color::WHITE,
        /// Lux for a directional light, π by default; candela for others, 10 by default.
        intensity: f32 => 0.0..=MAGNITUDE,
        /// Metres at which the light has faded out. By default it falls off without end.
        range: f32 => 0.0..=MAGNITUDE,
        /// A spot's outer half-angle in degrees.
        cone: f32 = 45.0 => 0.0..=90.0,
        /// The half-angle within which a spot is at full strength; 0.8 of `cone` by default.
        inner_cone: f32 => 0.0..=90.0,
        /// By default a directional light casts shadows and others do not.
        shadows: bool,
        /// Metres across a point or spot light, which soften its shadows in a picture of many samples.
        diameter: f32 = 0.0 => 0.0..=MAGNITUDE,
        /// Degrees across a directional light, likewise.
        angular_diameter: f32 = 0.0 => 0.0..=180.0,
    }
}

table! {
    /// A camera, which looks along its node's −Z.
    pub struct Camera {
        /// The vertical field of view in degrees.
        fov: f32 = DEFAULT_FOV => FOV,
        /// Makes it orthographic, seeing this many metres from top to bottom.
        ortho_height: f32 => 1e-6..=MAGNITUDE,
        /// Lets the mouse orbit and zoom it about its parent's origin, unseen by logic.
        orbit: bool = false,
        /// In place of `orbit`: what the mouse does to it.
        controls: Controls,
        /// Metres to what is sharp; by default to the point of `look_at`, or else 10.
        focus: f32 => 1e-6..=MAGNITUDE,
        /// Metres across the lens, which blur what is out of focus in a picture of many samples.
        aperture: f32 = 0.0 => 0.0..=MAGNITUDE,
    }
    either orbit or controls;
    either fov or ortho_height;
}

table! {
    /// A rectangle of water, level at its node's height.
    pub struct Water {
        /// Metres along X and Z.
        size: Vec2 = Vec2::splat(100.0),
        /// The colour of deep water.
        color: Color = Color::hex(0x0f5a6e),
        /// Metres of water that let about a third of the light through.
        clarity: f32 = 3.0 => 1e-3..=MAGNITUDE,
        /// Metres from crest to trough.
        wave_height: f32 = 0.2 => 0.0..=1000.0,
        /// Metres between the longest waves.
        wave_length: f32 = 8.0 => 1e-3..=1e5,
        /// How much foam there is at the shore.
        foam: f32 = 0.5 => 0.0..=1.0,
    }
}

table! {
    /// Ground from a heightmap or a seed, centred in X and Z.
    pub struct Terrain {
        /// Metres along X, from lowest to highest, and along Z.
        size: Vec3 = Vec3::new(100.0, 10.0, 100.0),
        /// An image or a raw `.r16` file: black is the node's height, and the top row is at −Z.
        heightmap: PathBuf,
        /// Picks a generated island.
        seed: u32 = 0,
    }
    either heightmap or seed;
}

table! {
    /// A steady turn.
    pub struct Spin {
        /// In the node's own space.
        axis: Vec3 = Vec3::Y,
        /// Counter-clockwise, seen from the tip of the axis.
        degrees_per_second: f32 = 0.0,
    }
}

table! {
    /// The keys of a material.
    pub struct Material {
        /// It multiplies the texture.
        color: Color = Color::WHITE,
        /// A PNG, JPEG, WebP or KTX2 file.
        texture: PathBuf,
        /// How the texture is read between its pixels.
        filter: Filter = Filter::Linear,
        /// 1 for bare metal, and 0 for anything else.
        metallic: f32 = 0.0 => 0.0..=1.0,
        /// From a mirror to matte.
        roughness: f32 = 0.8 => 0.0..=1.0,
        /// Light given off.
        emissive: Color = Color::BLACK,
        /// Multiplies `emissive`.
        emissive_strength: f32 = 1.0 => 0.0..=MAGNITUDE,
        /// Shows the colour as it is, whatever the lights.
        unlit: bool = false,
        /// What the alpha of colour and texture does.
        alpha: Alpha = Alpha::Opaque,
        /// Draws back faces too.
        double_sided: bool = false,
        /// Plays the texture as a grid of frames.
        flipbook: Flipbook,
        /// False shows an `unlit` colour as typed, whatever the exposure and tone mapping.
        tonemapped: bool = true,
        /// A WGSL file that defines `displace`, `paint` or both.
        shader: PathBuf,
        /// Up to eight numbers for the shader.
        params: Numbers,
        /// Metres that the shader's `displace` may move a vertex.
        reach: f32 = 1.0 => 0.0..=MAGNITUDE,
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
        /// Cells across the texture.
        columns: u32 = 1 => 1..=TEXTURE_SIDE,
        /// Cells down it.
        rows: u32 = 1 => 1..=TEXTURE_SIDE,
        /// How many cells are used; all by default.
        frames: u32 => 1..=u32::MAX,
        /// Milliseconds a frame.
        frame_ms: f64 = 100.0 => 0.1..=3_600_000.0,
        /// What follows the last frame.
        mode: FlipbookMode = FlipbookMode::Loop,
    }
}

table! {
    /// What surrounds the scene.
    pub struct Environment {
        /// What shows where nothing is drawn.
        background: Background = Background::Sky,
        /// A Radiance or OpenEXR panorama to light the scene by, in place of the sky.
        hdr: PathBuf,
        /// Whether a scene with no light and no panorama gets a sun.
        default_sun: bool = true,
        /// Scales light from the sky or panorama.
        ambient: f32 = 1.0 => 0.0..=MAGNITUDE,
        /// Even haze; none by default.
        fog: Fog,
    }
}

table! {
    /// Even haze.
    pub struct Fog {
        /// What far things fade to.
        color: Color = Color::hex(0xc0d0e0),
        /// It lets `exp(-density × metres)` through.
        density: f32 = 0.01 => 0.0..=MAGNITUDE,
    }
}

table! {
    /// How the picture is made. The defaults are those of high quality.
    pub(crate) struct Render {
        /// How light is fitted to the screen.
        tonemap: Tonemap = Tonemap::Neutral,
        /// Stops, each of which doubles the light.
        exposure: f32 = 0.0 => EXPOSURE,
        /// SMAA, unless `supersample` is above 1.
        antialias: bool = true,
        /// Samples along each side of a pixel.
        supersample: u32 = 1 => 1..=4,
        /// Darkens the light of the sky in corners.
        ambient_occlusion: bool = true,
        /// Spreads very bright light.
        bloom: bool = true,
        /// Shadow maps for a sun. 0 turns all shadows off.
        shadow_cascades: u32 = 4 => 0..=4,
        /// Pixels along a cascade.
        shadow_size: u32 = 2048 => 64..=TEXTURE_SIDE,
        /// Metres that the shadows of the sun and the sky reach; 100 by default, or fitted to an automatic view.
        shadow_distance: f32 => 1e-3..=1e7,
        /// Filters the edges of shadows more widely.
        soft_shadows: bool = true,
        /// Whether point and spot lights may cast.
        lamp_shadows: bool = true,
        /// The size of the water's reflection against the picture's. 0 reflects the sky alone.
        reflection_scale: f32 = 0.5 => 0.0..=1.0,
        /// Waves that are summed.
        water_waves: u32 = 24 => 4..=24,
        /// Pixels by which a level of detail may move a silhouette. 0 draws every triangle.
        lod_error: f32 = 1.0 => 0.0..=64.0,
        /// Skips what large, near things hide. It pays where they hide most of the scene, and never changes the picture.
        occlusion_culling: bool = false,
        /// Pictures averaged into a frame of a capture; 1 by default, or 16 with `bounce`.
        samples: u32 => SAMPLES,
        /// The share of a frame's time that its samples are spread over.
        shutter: f32 = 0.0 => 0.0..=1.0,
        /// Light that bounces between surfaces, in a picture of many samples.
        bounce: bool = false,
    }
}
