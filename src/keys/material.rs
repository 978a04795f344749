//! The keys of a material.

use std::path::PathBuf;

use glam::Vec2;

use super::{Alpha, Filter, FlipbookMode, Numbers, key_set};
use crate::color::Color;
use crate::limits::{MAGNITUDE, TEXTURE_SIDE};

key_set! {
    /// The keys of a material.
    pub struct Material {
        /// The base colour, which multiplies the texture.
        color: Color = Color::WHITE,
        /// A PNG, JPEG, WebP or KTX2 file.
        texture: PathBuf,
        /// A picture of normals in tangent space, as in glTF: red points to its right, and green to its top.
        normal_map: PathBuf,
        /// How often `texture` and `normal_map` repeat, along U and along V.
        tiling: Vec2 = Vec2::ONE,
        /// How the textures are read between their pixels.
        filter: Filter = Filter::Linear,
        /// How metallic the surface is: 1 for bare metal, and 0 for anything else.
        metallic: f32 = 0.0 => 0.0..=1.0,
        /// How rough the surface is, from 0 for a mirror to 1 for matte.
        roughness: f32 = 0.8 => 0.0..=1.0,
        /// The light that the surface gives off.
        emissive: Color = Color::BLACK,
        /// A factor that multiplies `emissive`.
        emissive_strength: f32 = 1.0 => 0.0..=MAGNITUDE,
        /// Shows the colour as it is, whatever the lights.
        unlit: bool = false,
        /// What the alpha of the colour and the texture does.
        alpha: Alpha = Alpha::Opaque,
        /// Draws back faces too.
        double_sided: bool = false,
        /// Plays the textures as a grid of frames.
        flipbook: Flipbook,
        /// Whether exposure and tone mapping apply. False shows an `unlit` colour exactly as typed.
        tonemapped: bool = true,
        /// A WGSL file that defines `displace`, `paint` or both.
        shader: PathBuf,
        /// Up to eight numbers for the shader.
        params: Numbers,
        /// The furthest that the shader's `displace` may move a vertex, in metres.
        reach: f32 = 1.0 => 0.0..=MAGNITUDE,
    }
    measure texture as Image;
    measure normal_map as Image;
}

key_set! {
    /// A texture's frames, in a grid. They play in rows from the top left, starting when a node appears or takes the
    /// material.
    ///
    /// ```
    /// use inbetween::{Flipbook, Material};
    /// let flame = Material::new().texture("flame.png").flipbook(Flipbook::new().columns(4).rows(2).frame_ms(80.0));
    /// ```
    pub struct Flipbook {
        /// The number of cells across the texture.
        columns: u32 = 1 => 1..=TEXTURE_SIDE,
        /// The number of cells down the texture.
        rows: u32 = 1 => 1..=TEXTURE_SIDE,
        /// How many cells are used. By default all are.
        frames: u32 => 1..=u32::MAX,
        /// How long each frame shows, in milliseconds.
        frame_ms: f64 = 100.0 => 0.1..=3_600_000.0,
        /// What follows the last frame.
        mode: FlipbookMode = FlipbookMode::Loop,
    }
}
