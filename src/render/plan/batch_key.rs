//! The keys that say what two primitives must have in common to share a pipeline, and to share a draw call.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::cover::{self, CoverKey};
use crate::id::{AssetId, MaterialId};
use crate::keys::Alpha;
use crate::playback::Playback;
use crate::render::constants::{NO_SLOT, TEXTURE_SLOTS};
use crate::scene::{Factors, Features, GroundKind, Map, MapKind, MaterialInstance, Mesh, Sampling, Topology, Wrap};

const NO_SLOTS: [u8; MapKind::COUNT] = [NO_SLOT as u8; MapKind::COUNT];

/// What the adapter, the built pipelines and the settings allow a frame to use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    /// Whether the adapter can clamp depth instead of clipping at the near plane.
    pub can_clamp_depth: bool,
    /// Whether an indirect draw can name a first instance, which levels of detail and merged draws need.
    pub can_name_first_instance: bool,
    /// The scene's features whose pipelines are built.
    pub features: Features,
    /// The supersampling factor, which is the number of rendered pixels along the side of one pixel of the picture.
    pub supersample: u32,
}

/// The number of steps to which a cut-out's alpha cutoff is rounded for its mipmaps. Each step that is in use takes its
/// own copy of the texture.
pub const CUTOFF_STEPS: f32 = 16.0;

/// The pass that draws a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Route {
    /// The material is opaque or cut out, and is lit from the G-buffer.
    Deferred,
    /// The material is opaque or cut out, but it is unlit or has more parameters than the G-buffer holds.
    Forward,
    /// The material shows what is behind it, so it is shaded forward from back to front.
    Sorted,
}

/// How a multisampled pass finds the samples that a surface covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The rasteriser finds them, and the surface is shaded once a pixel.
    Rasterized,
    /// A depth prepass makes a cut-out's alpha test at each sample. The surface is then shaded once a pixel, for the
    /// samples that have its depth. So foliage is shaded only where it shows.
    Prepass,
    /// The whole fragment shader runs at each sample. This serves the surfaces with holes that a prepass cannot: those
    /// that are sorted, and those whose holes a user's shader makes.
    Shaded,
}

impl Coverage {
    pub fn of(material: MaterialKey, geometry: GeometryKey) -> Self {
        let is_cut_out = material.alpha == Alpha::Mask;
        let is_sorted = material.route == Route::Sorted || geometry.particles || geometry.fade == Fade::Blended;
        if geometry.topology != Topology::Triangles {
            Self::Rasterized
        } else if material.discards || is_cut_out && (material.paints || is_sorted) {
            Self::Shaded
        } else if is_cut_out {
            Self::Prepass
        } else {
            Self::Rasterized
        }
    }
}

/// Everything about a material that its pipelines depend on. Its colours and other factors are not part of the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialKey {
    pub route: Route,
    pub alpha: Alpha,
    pub unlit: bool,
    /// Whether the material bypasses exposure and tone mapping. It is then unlit and takes no fog, or is a ground.
    pub as_typed: bool,
    pub ground: Option<GroundKind>,
    pub clearcoat: bool,
    pub sheen: bool,
    pub iridescence: bool,
    pub transmission: bool,
    pub anisotropy: bool,
    pub dispersion: bool,
    pub flipbook: bool,
    pub double_sided: bool,
    /// The texture slot of each kind of map, or `NO_SLOT`.
    pub slots: [u8; MapKind::COUNT],
    /// Whether the colour map holds premultiplied alpha.
    pub premultiplied: bool,
    /// Whether the colour map's mipmaps hold the share of texels that pass the cutoff, in place of mean alpha.
    pub holds_coverage: bool,
    /// Whether any map reads the second set of texture coordinates, or transforms them.
    pub transforms_uvs: bool,
    /// Whether the texture coordinates are multiplied by the material's tiling.
    pub tiled: bool,
    /// Whether the shader derives tangents for the normal map where the mesh has none.
    pub derives_tangents: bool,
    pub cover: CoverKey,
    /// The hash of the material's own shader, if it has one.
    pub shader: Option<u64>,
    /// Whether the material's shader has a `paint` function, which may change its alpha.
    pub paints: bool,
    /// Whether that function can discard a fragment.
    pub discards: bool,
    /// Whether this is the key of a depth prepass. This is false in a batch's own key.
    pub depth_only: bool,
}

/// What a pipeline does with an instance of an opaque material whose tint is less than opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fade {
    /// The tint's alpha is ignored, so the pipeline needs no `discard`.
    Off,
    /// The instance covers a share of its pixels, by an ordered dither. A view that blends fades leaves it out.
    Dithered,
    /// The instance is blended, and the instances that do not fade are left out.
    Blended,
}

/// Everything about a mesh and its instances that its pipelines depend on.
///
/// The last three fields are off in a batch's own key, so that they split no batch. Each draw sets `fade`, and `with`
/// sets the other two, which follow the whole scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryKey {
    /// Whether the mesh has a skin or morph targets.
    pub deformed: bool,
    pub topology: Topology,
    /// Whether the instances are particles, which are squares that face the view and have no mesh.
    pub particles: bool,
    /// Whether the instances are the boxes of decals, which have no mesh either.
    pub decals: bool,
    /// Whether the shader reads each node's tint and glow.
    pub styled: bool,
    pub fade: Fade,
    /// The slope-scaled depth bias, in rendered pixels. It pushes faces back, so that lines and points on them show
    /// whole.
    pub slope_bias: u8,
}

impl GeometryKey {
    /// The key of shapes, terrain and most models.
    pub const RIGID: Self = Self {
        deformed: false,
        topology: Topology::Triangles,
        particles: false,
        decals: false,
        styled: false,
        fade: Fade::Off,
        slope_bias: 0,
    };
    pub const PARTICLES: Self = Self { particles: true, styled: true, fade: Fade::Dithered, ..Self::RIGID };
    pub const DECALS: Self = Self { decals: true, ..Self::RIGID };

    pub fn of(mesh: &Mesh) -> Self {
        Self { deformed: mesh.is_deformed(), topology: mesh.topology, ..Self::RIGID }
    }

    /// Returns this key with the fields that follow the whole scene set.
    pub fn with(self, Abilities { features, supersample, .. }: Abilities) -> Self {
        let is_biased = features.wires && self.topology == Topology::Triangles && !self.particles && !self.decals;
        let slope_bias = if is_biased { supersample as u8 / 2 + 1 } else { 0 };
        // A window ignores fades until their pipelines are built.
        let fade = if features.fades || self.particles { self.fade } else { Fade::Off };
        Self { styled: self.styled || features.styles, fade, slope_bias, ..self }
    }
}

/// How an image is stored on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Encoding {
    Linear,
    Srgb,
    /// The image is sRGB with premultiplied alpha, so that a clear texel adds no colour when it is filtered.
    Premultiplied,
    /// The image is premultiplied, and its mipmaps hold the share of texels whose alpha reaches a cutoff. The number is
    /// that cutoff, out of `CUTOFF_STEPS`.
    CutOut(u8),
}

impl Encoding {
    fn of(map: &Map, material: &MaterialInstance) -> Self {
        let cutoff = material.factors.alpha_cutoff / material.factors.color.w;
        match material.alpha {
            _ if !map.kind.is_srgb() => Self::Linear,
            _ if map.kind != MapKind::Color => Self::Srgb,
            Alpha::Blend | Alpha::Add => Self::Premultiplied,
            Alpha::Mask if cutoff > 0.0 && map.sampling.mipmap.is_none() => Self::Premultiplied,
            Alpha::Mask if cutoff > 0.0 => Self::CutOut((cutoff * CUTOFF_STEPS).round().clamp(1.0, CUTOFF_STEPS) as u8),
            _ => Self::Srgb,
        }
    }
}

/// One image, with one encoding and one sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureKey {
    pub image: AssetId,
    pub encoding: Encoding,
    pub sampling: Sampling,
}

/// A material's textures, by texture slot.
pub type TextureSet = Arc<[TextureKey]>;

/// The pipeline and the bindings that a material needs. Materials whose states are equal share their draws.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialState {
    pub key: MaterialKey,
    pub textures: TextureSet,
    /// The distance in metres that the material's shader may move a vertex, as the bits of an `f32`.
    pub reach: u32,
}

impl MaterialState {
    /// Returns the state that draws one of a playback's materials until the next tick.
    pub fn in_playback(playback: &Playback, id: MaterialId) -> Self {
        let material = &playback.materials[id as usize];
        match &material.from.cover {
            Some(cover) => cover::state(cover, playback),
            None => Self::of(&material.from).with_tiling(material.from.factors.tiling, material.to.tiling),
        }
    }

    pub fn of(material: &MaterialInstance) -> Self {
        let factors = &material.factors;
        let plain = Factors::default();
        let lit = !material.unlit;
        let clearcoat = lit && factors.clearcoat > 0.0;
        let sheen = lit && factors.sheen_color.max_element() > 0.0;
        let iridescence = lit && factors.iridescence > 0.0;
        let transmission = lit && factors.transmission > 0.0;
        let anisotropy = lit && factors.anisotropy > 0.0;
        // The G-buffer has no room for reflectance, so the deferred pass assumes the default.
        let has_custom_fresnel = factors.ior != plain.ior
            || factors.specular != plain.specular
            || factors.specular_color != plain.specular_color
            || material.maps.iter().any(|map| matches!(map.kind, MapKind::Specular | MapKind::SpecularColor));
        let route = if transmission || matches!(material.alpha, Alpha::Blend | Alpha::Add) {
            Route::Sorted
        } else if material.unlit
            || material.as_typed
            || clearcoat
            || sheen
            || iridescence
            || anisotropy
            || has_custom_fresnel
        {
            Route::Forward
        } else {
            Route::Deferred
        };
        let (textures, slots) = assign_slots(material);
        let color_map = textures.get(usize::from(slots[MapKind::Color as usize])).map(|texture| texture.encoding);
        let key = MaterialKey {
            route,
            alpha: material.alpha,
            unlit: material.unlit,
            as_typed: material.as_typed,
            ground: material.ground,
            clearcoat,
            sheen,
            iridescence,
            transmission,
            anisotropy,
            dispersion: transmission && factors.dispersion > 0.0,
            flipbook: material.flipbook.is_some(),
            double_sided: material.double_sided,
            slots,
            premultiplied: color_map >= Some(Encoding::Premultiplied),
            holds_coverage: matches!(color_map, Some(Encoding::CutOut(_))),
            transforms_uvs: transforms_uvs(material),
            tiled: false,
            derives_tangents: material.derives_tangents,
            cover: CoverKey::default(),
            shader: material.shader.as_ref().map(|shader| shader.hash),
            paints: material.shader.as_ref().is_some_and(|shader| shader.paints),
            discards: material.shader.as_ref().is_some_and(|shader| shader.discards),
            depth_only: false,
        };
        Self { key, textures, reach: material.reach.to_bits() }
    }

    /// Returns this state for a tiling that blends from `start` to `end`. Textures repeat along each axis that is
    /// tiled, even if they have alpha. A flipbook's do not, since the shader repeats one cell of them.
    fn with_tiling(self, start: Vec2, end: Vec2) -> Self {
        let is_tiled = start.cmpne(Vec2::ONE) | end.cmpne(Vec2::ONE);
        if !is_tiled.any() {
            return self;
        }
        let repeating = |mut texture: TextureKey| {
            for axis in (0..2).filter(|&axis| is_tiled.test(axis) && !self.key.flipbook) {
                texture.sampling.wrap[axis] = Wrap::Repeat;
            }
            texture.sampling.has_explicit_gradients = true;
            texture
        };
        let textures = self.textures.iter().copied().map(repeating).collect();
        Self { key: MaterialKey { tiled: true, ..self.key }, textures, ..self }
    }
}

impl MaterialKey {
    pub fn is_blended(self) -> bool {
        matches!(self.alpha, Alpha::Blend | Alpha::Add)
    }

    /// Returns whether the material is *solid*: opaque and with no shader of its own, so that it cannot change which
    /// pixels its mesh covers.
    pub fn is_solid(self) -> bool {
        self.alpha == Alpha::Opaque && self.shader.is_none()
    }

    /// Returns the number of texture slots up to the last that holds any map but the colour map.
    pub fn slot_count_beyond_color(self) -> u32 {
        let slots = self.slots[MapKind::Color as usize + 1..].iter().map(|&slot| u32::from(slot));
        slots.filter(|&slot| slot != NO_SLOT).max().map_or(0, |last| last + 1)
    }

    pub fn without_maps(self) -> Self {
        let untiled = Self { tiled: false, derives_tangents: false, cover: CoverKey::default(), ..self };
        Self { slots: NO_SLOTS, transforms_uvs: false, flipbook: false, ..untiled }
    }

    /// Returns this key without the kinds of map after `last`, for a pass that reads none of them.
    pub fn with_maps_up_to(mut self, last: MapKind) -> Self {
        self.slots[last as usize + 1..].fill(NO_SLOT as u8);
        self
    }

    /// Returns the key of a mesh's depth prepass. That pass does no lighting, so the lighting fields are cleared.
    pub fn for_depth(self) -> Self {
        let unlayered = Self { clearcoat: false, sheen: false, iridescence: false, anisotropy: false, ..self };
        Self { depth_only: true, unlit: true, as_typed: false, transmission: false, dispersion: false, ..unlayered }
            .with_maps_up_to(MapKind::Color)
    }
}

fn transforms_uvs(material: &MaterialInstance) -> bool {
    material.maps.iter().any(|map| map.uv_set != 0 || map.uv_transform != Affine2::IDENTITY)
}

/// Returns a material's textures, and the slot of each kind of map. Maps with the same `TextureKey` share a slot.
fn assign_slots(material: &MaterialInstance) -> (TextureSet, [u8; MapKind::COUNT]) {
    let mut maps: Vec<_> = material.maps.iter().collect();
    maps.sort_by_key(|map| map.kind);
    let mut textures = Vec::new();
    let mut slots = NO_SLOTS;
    for map in maps {
        // Some drivers filter anisotropically even at an explicit level, which would read a flipbook's next cell.
        let sampling = Sampling {
            is_anisotropic: material.flipbook.is_none() && material.ground.is_none(),
            has_explicit_gradients: transforms_uvs(material),
            ..map.sampling
        };
        let texture = TextureKey { image: map.image.id, encoding: Encoding::of(map, material), sampling };
        let slot = textures.iter().position(|other| *other == texture).unwrap_or(textures.len());
        if slot == TEXTURE_SLOTS {
            log::warn!("a material has over {TEXTURE_SLOTS} different textures; its {:?} map is left out", map.kind);
            continue;
        }
        if slot == textures.len() {
            textures.push(texture);
        }
        slots[map.kind as usize] = slot as u8;
    }
    (textures.into(), slots)
}

/// The identity of a batch. The order of the fields is the order of the draws: by pipeline, then textures, then mesh.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchKey {
    pub material: MaterialKey,
    pub geometry: GeometryKey,
    pub textures: TextureSet,
    pub mesh: AssetId,
    /// The distance in metres that the material's shader may move a vertex, as the bits of an `f32`.
    pub reach: u32,
}

impl BatchKey {
    pub fn casts_shadows(&self) -> bool {
        let is_level_ground = self.material.ground == Some(GroundKind::Level);
        self.material.route != Route::Sorted && self.geometry.topology == Topology::Triangles && !is_level_ground
    }

    /// Returns whether the batch is a *solid caster*, whose shadow depends on its mesh and not on its material.
    pub fn is_solid_caster(&self) -> bool {
        self.casts_shadows() && self.material.is_solid()
    }
}
