//! A material with every default filled in and its images loaded.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{Blend, GroundKind, Image};
use crate::id::MaterialId;
use crate::keys::{Alpha, Filter, Flipbook, FlipbookMode, Material};
use crate::shader_struct::shader_struct;
use crate::weight::weigh_fields;
use crate::{Error, Result, limits};

/// A material as the renderer uses it, whether it came from keys or from a model.
#[derive(Clone, Debug, Default)]
pub struct MaterialInstance {
    pub factors: Factors,
    /// The material's textures. There is at most one of each kind.
    pub maps: Vec<Map>,
    pub alpha: Alpha,
    pub unlit: bool,
    pub double_sided: bool,
    pub flipbook: Option<FlipbookFrames>,
    /// Whether the colour shows exactly as it was typed: unlit, and untouched by exposure, fog and tone mapping.
    pub as_typed: bool,
    pub shader: Option<Arc<MaterialShader>>,
    /// The most metres that the shader may move a vertex.
    pub reach: f32,
    /// Whether the normal map may meet a mesh that has no tangents. A model's own materials never do, since its loader
    /// makes the tangents that they need.
    pub derives_tangents: bool,
    /// A terrain's layers, which take the place of this material's own factors and maps.
    pub cover: Option<Arc<Cover>>,
    pub ground: Option<GroundKind>,
}

weigh_fields!(MaterialInstance {
    heap: [maps, shader, cover],
    inline: [factors, alpha, unlit, double_sided, flipbook, as_typed, reach, derives_tangents, ground]
});

/// The materials that cover a terrain, and what weighs them.
#[derive(Debug)]
pub struct Cover {
    /// The material of each layer. There is at least one, and none has a cover of its own.
    pub layers: Vec<MaterialId>,
    /// The splat map. Without one, the layers go by height and slope.
    pub splat: Option<Arc<Image>>,
    /// The terrain's `size`.
    pub size: Vec3,
}

weigh_fields!(Cover { heap: [layers, splat], inline: [size] });

impl PartialEq for Cover {
    fn eq(&self, other: &Self) -> bool {
        let splat_of = |cover: &Self| cover.splat.as_ref().map(|image| image.id);
        self.layers == other.layers && splat_of(self) == splat_of(other) && self.size == other.size
    }
}

/// A user's shader, with a `displace` function, a `paint` function or both. It has been validated.
#[derive(Debug)]
pub struct MaterialShader {
    /// The hash of the source, by which a restart keeps the pipelines of a shader that has not changed.
    pub hash: u64,
    /// The user's file, which is named in errors that only the device finds.
    pub path: PathBuf,
    /// The WGSL that replaces `shaders/lib/hooks.wgsl`.
    pub source: Arc<str>,
    pub displaces: bool,
    pub paints: bool,
    /// Whether `paint` can discard a fragment.
    pub discards: bool,
    /// Whether the word `time` is in the user's text. Without it, the shader gives the same result at any time.
    pub may_read_time: bool,
}

weigh_fields!(MaterialShader { heap: [path, source], inline: [hash, displaces, paints, discards, may_read_time] });

impl MaterialInstance {
    /// Makes a material from its keys and the images that they name. The caller adds any flipbook and shader.
    pub fn from_keys(keys: &Material, images: impl IntoIterator<Item = (MapKind, Arc<Image>)>) -> Self {
        let alpha = keys.or_default().alpha();
        let filter = keys.or_default().filter();
        // A texture with alpha or a flipbook is clamped, so that filtering does not bleed one edge into the opposite.
        let wrap = if alpha == Alpha::Opaque && keys.flipbook.get().is_none() { Wrap::Repeat } else { Wrap::Clamp };
        let sampling = Sampling { wrap: [wrap; 2], magnify: filter, minify: filter, ..Sampling::default() };
        let map = |(kind, image)| Map { kind, image, sampling, uv_set: 0, uv_transform: Affine2::IDENTITY };
        let mut params = [0.0; limits::SHADER_PARAMS];
        for (param, given) in params.iter_mut().zip(keys.params.get().into_iter().flat_map(|given| &*given.values)) {
            *param = *given;
        }
        Self {
            factors: Factors {
                params,
                color: keys.or_default().color().0,
                emissive: keys.or_default().emissive().rgb() * keys.or_default().emissive_strength(),
                metallic: keys.or_default().metallic(),
                roughness: keys.or_default().roughness(),
                tiling: keys.or_default().tiling(),
                ..Factors::default()
            },
            maps: images.into_iter().map(map).collect(),
            derives_tangents: keys.normal_map.get().is_some(),
            alpha,
            unlit: keys.or_default().unlit(),
            double_sided: keys.or_default().double_sided(),
            as_typed: keys.or_default().unlit() && !keys.or_default().tonemapped(),
            ..Self::default()
        }
    }

    /// Makes the default material of particles, which is a disc with a soft edge.
    pub fn for_particles() -> Self {
        let disc = image::RgbaImage::from_fn(64, 64, |x, y| {
            let radius = (x as f32 - 31.5).hypot(y as f32 - 31.5) / 32.0;
            let inside = (2.5 * (1.0 - radius)).clamp(0.0, 1.0);
            image::Rgba([255, 255, 255, (255.0 * inside * inside * (3.0 - 2.0 * inside)).round() as u8])
        });
        let keys = Material::new().unlit(true).alpha(Alpha::Blend);
        Self::from_keys(&keys, [(MapKind::Color, Arc::new(Image::from_rgba(disc)))])
    }

    /// Makes the material of a patch of a figure's ground.
    pub fn for_ground(kind: GroundKind, image: Option<Arc<Image>>) -> Self {
        let sampling = Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() };
        let map = |image| Map { kind: MapKind::Color, image, sampling, uv_set: 0, uv_transform: Affine2::IDENTITY };
        Self { maps: image.into_iter().map(map).collect(), as_typed: true, ground: Some(kind), ..Self::default() }
    }

    /// Returns the material's map of one kind.
    pub fn map(&self, kind: MapKind) -> Option<&Map> {
        self.maps.iter().find(|map| map.kind == kind)
    }
}

shader_struct! {
    /// A material's numbers, with glTF's meanings and defaults. All of them blend between ticks.
    pub struct Factors {
        pub color: Vec4 = Vec4::ONE,
        /// The emissive colour, multiplied by its strength.
        pub emissive: Vec3,
        pub alpha_cutoff: f32 = 0.5,
        pub metallic: f32 = 1.0,
        pub roughness: f32 = 1.0,
        pub normal_scale: f32 = 1.0,
        pub occlusion_strength: f32 = 1.0,
        pub specular_color: Vec3 = Vec3::ONE,
        pub specular: f32 = 1.0,
        pub sheen_color: Vec3,
        pub sheen_roughness: f32,
        /// The volume's absorption per metre for Beer's law, which is `-ln(color) / distance`.
        pub absorption: Vec3,
        pub thickness: f32,
        pub clearcoat: f32,
        pub clearcoat_roughness: f32,
        pub clearcoat_normal_scale: f32 = 1.0,
        pub transmission: f32,
        pub ior: f32 = 1.5,
        pub iridescence: f32,
        pub film_ior: f32 = 1.3,
        /// The iridescent film's thickness where its map is 0, in nanometres.
        pub thinnest_film: f32 = 100.0,
        /// The iridescent film's thickness where its map is 1, in nanometres.
        pub thickest_film: f32 = 400.0,
        pub anisotropy: f32,
        /// The direction of anisotropy, in radians from the tangent towards the bitangent.
        pub anisotropy_rotation: f32,
        /// The strength of dispersion, which is 20 divided by the Abbe number.
        pub dispersion: f32,
        pub params: [f32; limits::SHADER_PARAMS] as [Vec4; limits::SHADER_PARAMS / 4],
        /// How often the maps repeat along U and along V.
        pub tiling: Vec2 = Vec2::ONE,
        pub _padding: Vec2,
    }
}

impl Blend for Factors {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        let mut blended = *self;
        let ends: &[f32] = bytemuck::cast_slice(std::slice::from_ref(to));
        for (value, end) in bytemuck::cast_slice_mut::<_, f32>(std::slice::from_mut(&mut blended)).iter_mut().zip(ends)
        {
            *value = value.blend(end, amount);
        }
        blended
    }
}

/// The purpose of a texture, with the most visible kinds first. Each uses its channels as glTF does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MapKind {
    Color,
    MetallicRoughness,
    Normal,
    Emissive,
    Occlusion,
    Transmission,
    Clearcoat,
    SheenColor,
    SpecularColor,
    ClearcoatNormal,
    ClearcoatRoughness,
    Thickness,
    Specular,
    SheenRoughness,
    Iridescence,
    FilmThickness,
    Anisotropy,
    /// This map's alpha multiplies the glossiness, which is one minus the roughness.
    Glossiness,
}

impl MapKind {
    pub const COUNT: usize = Self::Glossiness as usize + 1;

    /// Returns whether the map is decoded as sRGB. A kind that reads only alpha counts as sRGB, so that it can share a
    /// texture with its colour map.
    pub fn is_srgb(self) -> bool {
        use MapKind::*;
        matches!(self, Color | Emissive | SheenColor | SpecularColor | Specular | SheenRoughness | Glossiness)
    }
}

/// One texture of a material, and how it is sampled.
#[derive(Clone, Debug)]
pub struct Map {
    pub kind: MapKind,
    pub image: Arc<Image>,
    pub sampling: Sampling,
    /// The mesh's set of texture coordinates to use, which is 0 or 1.
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

weigh_fields!(Map { heap: [image], inline: [kind, sampling, uv_set, uv_transform] });

/// The settings of a texture sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sampling {
    pub wrap: [Wrap; 2],
    pub magnify: Filter,
    pub minify: Filter,
    /// The filter between mip levels. `None` reads the full-size image at every distance.
    pub mipmap: Option<Filter>,
    /// Whether to filter anisotropically. It applies only if all the filters are linear.
    pub is_anisotropic: bool,
    /// Whether the shader gives the gradients, since its coordinates may jump from one pixel to the next.
    pub has_explicit_gradients: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            wrap: [Wrap::Repeat; 2],
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmap: Some(Filter::Linear),
            is_anisotropic: true,
            has_explicit_gradients: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wrap {
    Repeat,
    MirroredRepeat,
    Clamp,
}

/// A flipbook's grid of frames and its timing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlipbookFrames {
    pub columns: u32,
    pub rows: u32,
    pub count: u32,
    /// How long each frame shows.
    pub each: Duration,
    pub mode: FlipbookMode,
}

impl FlipbookFrames {
    /// Converts a world time to frames in 32.32 fixed point, with a whole part that wraps. The difference between two
    /// results is exact, however old the world is.
    pub fn clock(&self, time: Duration) -> [u32; 2] {
        let fixed_point = (time.as_nanos() << 32) / self.each.as_nanos();
        [(fixed_point >> 32) as u32, fixed_point as u32]
    }

    pub fn from_keys(keys: &Flipbook) -> Result<Self> {
        let columns = keys.or_default().columns();
        let rows = keys.or_default().rows();
        let count = keys.frames.or(columns * rows);
        if count > columns * rows {
            return Err(Error::bad_value(format!("{count} frames do not fit {columns} columns by {rows} rows"))
                .in_key("frames"));
        }
        let each = Duration::from_nanos((keys.or_default().frame_ms() * 1e6).round() as u64);
        Ok(Self { columns, rows, count, each, mode: keys.or_default().mode() })
    }
}
