//! What two primitives must have in common to share a draw.

use std::sync::Arc;

use glam::Affine2;

use crate::id::AssetId;
use crate::keys::Alpha;
use crate::render::constants::{NO_SLOT, TEXTURE_SLOTS};
use crate::scene::{Factors, Features, Map, MapKind, MaterialInstance, Mesh, Sampling, Topology};

const NO_SLOTS: [u8; MapKind::COUNT] = [NO_SLOT as u8; MapKind::COUNT];

/// What a frame can be drawn with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub can_clamp_depth: bool,
    pub can_draw_levels: bool,
    /// Those of the scene's whose pipelines are built.
    pub features: Features,
    pub supersample: u32,
}

/// Steps that a cut-out's cutoff is rounded to for its mipmaps. Each that is used is a copy of the texture.
pub const CUTOFF_STEPS: f32 = 16.0;

/// Which pass draws a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Route {
    Deferred,
    /// Opaque, but unlit or with more to it than the G-buffer holds.
    Forward,
    /// Shows what is behind it, so it is drawn back to front.
    Sorted,
}

/// All of a material that its pipelines depend on. Its factors are not part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialKey {
    pub route: Route,
    pub alpha: Alpha,
    pub unlit: bool,
    pub as_typed: bool,
    pub clearcoat: bool,
    pub sheen: bool,
    pub iridescence: bool,
    pub transmission: bool,
    pub anisotropy: bool,
    pub dispersion: bool,
    pub flipbook: bool,
    pub double_sided: bool,
    /// For each kind of map: its texture slot, or `NO_SLOT`.
    pub slots: [u8; MapKind::COUNT],
    /// Whether its colour map is premultiplied, and whether that one's mipmaps hold what a cut-out covers.
    pub premultiplied: bool,
    pub holds_coverage: bool,
    /// Whether any map reads other coordinates than the first set as they are.
    pub transforms_uvs: bool,
    /// The hash of its own shader.
    pub shader: Option<u64>,
    /// Whether that has a `paint`, which may discard.
    pub paints: bool,
    /// Whether it draws only the depth of its nearly opaque parts. It is false in a batch's own key.
    pub depth_only: bool,
}

/// All of a mesh and its instances that its pipelines depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryKey {
    pub deformed: bool,
    pub topology: Topology,
    /// Squares that face the view, in place of a mesh.
    pub particles: bool,
    /// These three follow the whole scene, so they split no batch, and are off in a batch's own key.
    pub styled: bool,
    pub fades: bool,
    /// As in `RasterState`. It lets lines and points show whole on the faces that they lie on.
    pub slope_bias: u8,
}

impl GeometryKey {
    /// What shapes, terrain and most models are.
    pub const RIGID: Self = Self {
        deformed: false,
        topology: Topology::Triangles,
        particles: false,
        styled: false,
        fades: false,
        slope_bias: 0,
    };
    pub const PARTICLES: Self = Self { particles: true, styled: true, fades: true, ..Self::RIGID };

    pub fn of(mesh: &Mesh) -> Self {
        Self { deformed: mesh.is_deformed(), topology: mesh.topology, ..Self::RIGID }
    }

    pub fn with(self, Abilities { features, supersample, .. }: Abilities) -> Self {
        let is_biased = features.wires && self.topology == Topology::Triangles && !self.particles;
        let slope_bias = if is_biased { supersample as u8 / 2 + 1 } else { 0 };
        Self { styled: self.styled || features.styles, fades: self.fades || features.fades, slope_bias, ..self }
    }
}

/// How an image is held on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Encoding {
    Linear,
    Srgb,
    /// In sRGB, so that a clear texel adds no colour.
    Premultiplied,
    /// The same, and its mipmaps hold the share of texels whose alpha reaches this many `CUTOFF_STEPS`.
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

/// One image, read in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureKey {
    pub image: AssetId,
    pub encoding: Encoding,
    pub sampling: Sampling,
}

/// By slot.
pub type TextureSet = Arc<[TextureKey]>;

/// What must be bound to draw a material. Materials that agree on it share their draws.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialState {
    pub key: MaterialKey,
    pub textures: TextureSet,
    /// The bits of the metres that its shader may move a vertex.
    pub reach: u32,
}

impl MaterialState {
    pub fn of(material: &MaterialInstance) -> Self {
        let (factors, plain, lit) = (&material.factors, Factors::default(), !material.unlit);
        let clearcoat = lit && factors.clearcoat > 0.0;
        let sheen = lit && factors.sheen_color.max_element() > 0.0;
        let iridescence = lit && factors.iridescence > 0.0;
        let transmission = lit && factors.transmission > 0.0;
        let anisotropy = lit && factors.anisotropy > 0.0;
        let own_fresnel = (factors.ior, factors.specular, factors.specular_color)
            != (plain.ior, plain.specular, plain.specular_color)
            || material.maps.iter().any(|map| matches!(map.kind, MapKind::Specular | MapKind::SpecularColor));
        let route = if transmission || matches!(material.alpha, Alpha::Blend | Alpha::Add) {
            Route::Sorted
        } else if material.unlit || clearcoat || sheen || iridescence || anisotropy || own_fresnel {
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
            transforms_uvs: material.maps.iter().any(|map| map.uv_set != 0 || map.uv_transform != Affine2::IDENTITY),
            shader: material.shader.as_ref().map(|shader| shader.hash),
            paints: material.shader.as_ref().is_some_and(|shader| shader.paints),
            depth_only: false,
        };
        Self { key, textures, reach: material.reach.to_bits() }
    }
}

impl MaterialKey {
    pub fn is_blended(self) -> bool {
        matches!(self.alpha, Alpha::Blend | Alpha::Add)
    }

    /// Whether it covers just what its mesh does.
    pub fn is_solid(self) -> bool {
        self.alpha == Alpha::Opaque && self.shader.is_none()
    }

    pub fn without_maps(self) -> Self {
        Self { slots: NO_SLOTS, transforms_uvs: false, flipbook: false, ..self }
    }

    /// The same with no map of a later kind than `last`, for a pass that reads none of those.
    pub fn with_maps_up_to(mut self, last: MapKind) -> Self {
        self.slots[last as usize + 1..].fill(NO_SLOT as u8);
        self
    }

    /// For the depth that lets a blended mesh hide its own far side, which no lighting bears on.
    pub fn for_depth(self) -> Self {
        let unlayered = Self { clearcoat: false, sheen: false, iridescence: false, anisotropy: false, ..self };
        Self { depth_only: true, unlit: true, as_typed: false, transmission: false, dispersion: false, ..unlayered }
            .with_maps_up_to(MapKind::Color)
    }
}

/// Maps that read one texture in one way share a slot.
fn assign_slots(material: &MaterialInstance) -> (TextureSet, [u8; MapKind::COUNT]) {
    let mut maps: Vec<_> = material.maps.iter().collect();
    maps.sort_by_key(|map| map.kind);
    let (mut textures, mut slots) = (Vec::new(), NO_SLOTS);
    for map in maps {
        // Some drivers spread even a read at a given level, which would reach into a flipbook's next cell.
        let sampling = Sampling { is_anisotropic: material.flipbook.is_none(), ..map.sampling };
        let texture = TextureKey { image: map.image.id, encoding: Encoding::of(map, material), sampling };
        let slot = textures.iter().position(|other| *other == texture).unwrap_or(textures.len());
        if slot == TEXTURE_SLOTS {
            log::warn!("a material has over {TEXTURE_SLOTS} different textures; its {:?} map is left out", map.kind);
            continue;
        }
        textures.extend((slot == textures.len()).then_some(texture));
        slots[map.kind as usize] = slot as u8;
    }
    (textures.into(), slots)
}

/// Draws are sorted by this: by pipeline, then textures, then mesh.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchKey {
    pub material: MaterialKey,
    pub geometry: GeometryKey,
    pub textures: TextureSet,
    pub mesh: AssetId,
    /// As in `MaterialState`.
    pub reach: u32,
}

impl BatchKey {
    pub fn casts_shadows(&self) -> bool {
        self.material.route != Route::Sorted && self.geometry.topology == Topology::Triangles
    }

    /// Whether its shadow is its mesh's alone, whatever the material.
    pub fn is_solid_caster(&self) -> bool {
        self.casts_shadows() && self.material.is_solid()
    }
}
