//! The renderer's constants. Rust and the shaders share those inside `constants!`: no WGSL file declares them, and
//! every shader's source starts with them.

use crate::keys::{FlipbookMode, Tonemap};
use crate::limits;
use crate::scene::{self, Easing, MapKind, Property};

macro_rules! constants {
    (@wgsl f32) => { "f32" };
    (@wgsl $whole:ident) => { "u32" };
    ($($(#[$doc:meta])* $name:ident: $type:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $type = $value;)*

        /// Returns the WGSL that declares every constant.
        pub fn in_wgsl() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), constants!(@wgsl $type), $name)),*].concat()
        }
    };
}

constants! {
    /// The index that stands for nothing.
    NONE: u32 = u32::MAX;
    /// The number of invocations in a workgroup of every compute shader.
    WORKGROUP: u32 = 64;
    /// The value at which shaders clamp light, so that it fits a half float.
    BRIGHTEST: f32 = limits::BRIGHTEST;
    /// The number of neighbouring instances that are culled together. Their visibility bits fill one word.
    INSTANCES_PER_GROUP: u32 = u32::BITS;
    /// The number of vertices in a rectangle that is drawn as two triangles.
    VERTICES_PER_QUAD: u32 = 6;
    /// The number of entries for each node in a clip's directory of channels. There is one for each `Property`.
    CHANNELS_PER_NODE: u32 = 4;

    // These say what one invocation of the cull pass tests: an instance, a culling group, or an instance of a group
    // that could not be culled as a whole.
    CULL_INSTANCE: u32 = 0;
    CULL_GROUP: u32 = 1;
    CULL_SPLIT_INSTANCE: u32 = 2;

    // These say which of the instances in the camera's view the cull pass keeps.
    KEEPS_ALL: u32 = 0;
    KEEPS_OCCLUDERS: u32 = 1;
    KEEPS_UNOCCLUDED: u32 = 2;
    /// The side of a cell in the depth pyramid's first level, in pixels.
    PYRAMID_TILE: u32 = 8;
    /// The side of the block of those cells that one workgroup reduces.
    PYRAMID_BLOCK: u32 = WORKGROUP.isqrt();
    /// The number of tiles across and down the picture, of which outlines are grown only in those that they may reach.
    OUTLINE_TILES: u32 = u32::BITS;
    /// The first and the last mip level of the depths that ambient occlusion reads.
    FIRST_DEPTH_MIP: u32 = 2;
    LAST_DEPTH_MIP: u32 = 5;

    // These are the values of `View::water_side`.
    BEHIND_WATER: f32 = 1.0;
    BEFORE_WATER: f32 = -1.0;

    // These are the bits of a node's flags.
    VISIBLE: u32 = 1;
    CASTS_SHADOWS: u32 = 2;
    BILLBOARD: u32 = 4;
    MAY_BE_MIRRORED: u32 = 8;
    OUTLINED: u32 = 16;
    TRACKED: u32 = 32;
    /// Only the vertex shader of deformed meshes sets this bit.
    SKINNED: u32 = 64;
    /// A transform has this bit in place of `OUTLINED` if its outline shows through the scene.
    OUTLINED_THROUGH: u32 = 128;
    /// In a transform with an outline, the bits from this one up hold the slot of the node whose outline it is.
    OUTLINE_SHIFT: u32 = 8;
    /// `billboards.wgsl` clears this bit, before an outline needs it.
    FITS_SCREEN: u32 = 256;
    OUTLINE_STEPS_PER_POINT: f32 = scene::OUTLINE_STEPS_PER_POINT;
    /// This constant and the next are the bits of `Shade::owns`.
    OWNS_TINT: u32 = scene::OWNS_TINT as u32;
    OWNS_GLOW: u32 = scene::OWNS_GLOW as u32;

    // These are the bits of a stroke's flags.
    IS_TRAIL: u32 = 1;
    CLOSED: u32 = 2;
    FADES: u32 = 4;
    TAKES_TINT: u32 = 8;
    UNSCALED: u32 = 16;
    DROPS: u32 = 32;
    /// From this alpha up, a line hides those behind it.
    SOLID_STROKE_ALPHA: f32 = 0.99;

    /// The number of ancestors that one round of composing takes in. Each round multiplies the depth that is covered by
    /// `HOPS + 1`.
    HOPS: u32 = 4;

    FOLLOWS_WAYPOINTS: u32 = scene::FOLLOWS_WAYPOINTS;
    TICK_BITS: u32 = scene::TICK_BITS;
    POSITION: u32 = Property::Position as u32;
    ROTATION: u32 = Property::Rotation as u32;
    SCALE: u32 = Property::Scale as u32;
    WEIGHTS: u32 = Property::Weights as u32;
    STEP: u32 = Easing::Step as u32;
    CUBIC: u32 = Easing::Cubic as u32;

    /// The most views that a vantage culls for, over all its cameras and lights.
    MOST_VIEWS: usize = 320;

    SUNS: usize = limits::SUNS;
    CASCADES: usize = 4;
    /// The outer fraction of a cascade's radius, over which it blends into the next cascade.
    CASCADE_BLEND: f32 = 0.12;
    /// The most faces of lamps that cast at once. A narrow spot has one face, and any other lamp has six.
    LAMP_FACES: usize = 24 * 6;
    /// The most tiles that lamps use at once. A face has two while it changes size.
    LAMP_TILES: usize = 2 * LAMP_FACES;
    /// The exposed illuminance at which a lamp with no range is taken to end. A white surface under it would show about
    /// two 8-bit levels above black.
    FAINTEST_LUX: f32 = 0.002;
    CLUSTER_COLUMNS: u32 = 16;
    CLUSTER_ROWS: u32 = 9;
    CLUSTER_SLICES: u32 = 24;
    /// The number of samples in a pixel of a multisampled target. WebGPU promises no other.
    MULTISAMPLES: u32 = 4;
    /// The side of the split-sum lookup texture, in texels.
    ALBEDO_LUT_SIDE: u32 = 32;

    /// The generator of the samples' rank-1 lattice. Among the odd numbers that spread eight points evenly, it spreads
    /// larger sets the best.
    LATTICE_GENERATOR: u32 = 3675;
    /// The number of directions in the sky that each `Sample` draws shadow maps from.
    SKY_DIRECTIONS: usize = 16;
    SKY_CASCADES: usize = 3;
    /// The width of a view from the sky, as a multiple of its cascade's width.
    SKY_MARGIN: f32 = 1.02;

    // These say how a pass gets the sky's light: estimated from the screen, from shadow maps, from shadow maps with
    // bounced light, or as the views that draw the bounced light get it.
    SKY_ESTIMATED: u32 = 0;
    SKY_SHADOWED: u32 = 1;
    SKY_BOUNCED: u32 = 2;
    SKY_FOR_BOUNCE: u32 = 3;

    // These say what the lighting group's `screen` texture holds.
    SCREEN_NOTHING: u32 = 0;
    SCREEN_OCCLUSION: u32 = 1;
    SCREEN_BACKDROP: u32 = 2;
    SCREEN_OBSTACLES: u32 = 3;
    /// This is the obstacle map too, in a draw that keeps the fragments on one side of the glass.
    SCREEN_OBSTACLES_AND_GLASS: u32 = 4;

    /// The most waters that transparent objects are sorted against.
    SORTED_WATERS: usize = 4;
    /// The most groups of waves on a water. Each group has four.
    WAVE_GROUPS: usize = 6;

    /// The texture slot of a map that a material does not have.
    NO_SLOT: u32 = 15;
    COLOR_MAP: u32 = MapKind::Color as u32;
    METALLIC_ROUGHNESS_MAP: u32 = MapKind::MetallicRoughness as u32;
    NORMAL_MAP: u32 = MapKind::Normal as u32;
    EMISSIVE_MAP: u32 = MapKind::Emissive as u32;
    OCCLUSION_MAP: u32 = MapKind::Occlusion as u32;
    TRANSMISSION_MAP: u32 = MapKind::Transmission as u32;
    CLEARCOAT_MAP: u32 = MapKind::Clearcoat as u32;
    SHEEN_COLOR_MAP: u32 = MapKind::SheenColor as u32;
    SPECULAR_COLOR_MAP: u32 = MapKind::SpecularColor as u32;
    CLEARCOAT_NORMAL_MAP: u32 = MapKind::ClearcoatNormal as u32;
    CLEARCOAT_ROUGHNESS_MAP: u32 = MapKind::ClearcoatRoughness as u32;
    THICKNESS_MAP: u32 = MapKind::Thickness as u32;
    SPECULAR_MAP: u32 = MapKind::Specular as u32;
    SHEEN_ROUGHNESS_MAP: u32 = MapKind::SheenRoughness as u32;
    IRIDESCENCE_MAP: u32 = MapKind::Iridescence as u32;
    FILM_THICKNESS_MAP: u32 = MapKind::FilmThickness as u32;
    ANISOTROPY_MAP: u32 = MapKind::Anisotropy as u32;
    GLOSSINESS_MAP: u32 = MapKind::Glossiness as u32;
    /// The words of one map's UV transform: its two axes, its offset, and the index of the UV set that it reads.
    UV_TRANSFORM_WORDS: usize = 7;
    /// The texture slot of the first terrain layer's normal map. The layers' colour maps come before it.
    FIRST_LAYER_NORMAL_SLOT: u32 = limits::TERRAIN_LAYERS as u32;
    SPLAT_SLOT: u32 = 2 * FIRST_LAYER_NORMAL_SLOT;
    FLIPBOOK_ONCE: u32 = FlipbookMode::Once as u32;
    FLIPBOOK_PING_PONG: u32 = FlipbookMode::PingPong as u32;

    /// From this alpha up, a blended surface hides its own far side.
    NEARLY_OPAQUE: f32 = 0.895;
    /// An alpha above 1, which tells tone mapping to leave a pixel's colour as it is.
    AS_TYPED_ALPHA: f32 = 2.0;
    MAP_LEVEL_FADE: f32 = scene::MAP_LEVEL_FADE;
    SOFT: u32 = Tonemap::Soft as u32;
    NEUTRAL: u32 = Tonemap::Neutral as u32;
    ACES: u32 = Tonemap::Aces as u32;
}

pub const CLUSTER_COUNT: u32 = CLUSTER_COLUMNS * CLUSTER_ROWS * CLUSTER_SLICES;
/// The most textures of one material. GL has 16 texture slots for a whole pipeline, and lighting takes four.
pub const TEXTURE_SLOTS: usize = 12;
/// The most textures of a decal's material. The G-buffer takes the other two slots.
pub const DECAL_TEXTURE_SLOTS: usize = TEXTURE_SLOTS - 2;
/// The most bytes that one storage binding holds under WebGPU's default limits.
pub const STORAGE_LIMIT: usize = 128 << 20;
