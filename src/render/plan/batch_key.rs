//! What two primitives must have in common to share a draw.

use std::sync::Arc;

use glam::Affine2;

use crate::render::constants::{NO_SLOT, TEXTURE_SLOTS};
use crate::scene::keys::Alpha;
use crate::scene::{AssetId, Factors, Features, Map, MapKind, MaterialInstance, Mesh, Sampling, Topology};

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
    pub flipbook: bool,
    pub double_sided: bool,
    /// Four bits for each kind of map: its texture slot, or `NO_SLOT`.
    pub slots: u64,
    /// Whether any map reads other coordinates than the first set as they are.
    pub transforms_uvs: bool,
    /// The hash of its own shader.
    pub shader: Option<u64>,
    /// Whether that has a `paint`, which may discard.
    pub paints: bool,
}

/// All of a mesh and its instances that its pipelines depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryKey {
    pub deformed: bool,
    pub topology: Topology,
    /// Squares that face the view, in place of a mesh.
    pub particles: bool,
    /// These two follow the whole scene, so they split no batch, and are false in a batch's own key.
    pub styled: bool,
    pub fades: bool,
}

impl GeometryKey {
    /// What shapes, terrain and most models are.
    pub const RIGID: Self =
        Self { deformed: false, topology: Topology::Triangles, particles: false, styled: false, fades: false };
    pub const PARTICLES: Self = Self { particles: true, styled: true, fades: true, ..Self::RIGID };

    pub fn of(mesh: &Mesh) -> Self {
        Self { deformed: mesh.is_deformed(), topology: mesh.topology, ..Self::RIGID }
    }

    pub fn with(self, features: Features) -> Self {
        Self { styled: self.styled || features.styles, fades: self.fades || features.fades, ..self }
    }
}

/// One image, read in one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureKey {
    pub image: AssetId,
    pub is_srgb: bool,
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
        let own_fresnel = (factors.ior, factors.specular, factors.specular_color)
            != (plain.ior, plain.specular, plain.specular_color)
            || material.maps.iter().any(|map| matches!(map.kind, MapKind::Specular | MapKind::SpecularColor));
        let route = if transmission || matches!(material.alpha, Alpha::Blend | Alpha::Add) {
            Route::Sorted
        } else if material.unlit || clearcoat || sheen || iridescence || own_fresnel {
            Route::Forward
        } else {
            Route::Deferred
        };
        let (textures, slots) = assign_slots(&material.maps);
        let key = MaterialKey {
            route,
            alpha: material.alpha,
            unlit: material.unlit,
            as_typed: material.as_typed,
            clearcoat,
            sheen,
            iridescence,
            transmission,
            flipbook: material.flipbook.is_some(),
            double_sided: material.double_sided,
            slots,
            transforms_uvs: material.maps.iter().any(|map| map.uv_set != 0 || map.uv_transform != Affine2::IDENTITY),
            shader: material.shader.as_ref().map(|shader| shader.hash),
            paints: material.shader.as_ref().is_some_and(|shader| shader.paints),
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
        Self { slots: u64::MAX, transforms_uvs: false, flipbook: false, ..self }
    }

    /// The same with no map of a later kind than `last`, for a pass that reads none of those.
    pub fn with_maps_up_to(self, last: MapKind) -> Self {
        Self { slots: self.slots | u64::MAX << 4 << (4 * last as u64), ..self }
    }
}

/// Maps that read one texture in one way share a slot.
fn assign_slots(maps: &[Map]) -> (TextureSet, u64) {
    let mut maps: Vec<_> = maps.iter().collect();
    maps.sort_by_key(|map| map.kind);
    let (mut textures, mut slots) = (Vec::new(), u64::MAX);
    for map in maps {
        let texture = TextureKey { image: map.image.id, is_srgb: map.kind.is_srgb(), sampling: map.sampling };
        let slot = textures.iter().position(|other| *other == texture).unwrap_or(textures.len());
        if slot == TEXTURE_SLOTS {
            log::warn!("a material has over {TEXTURE_SLOTS} different textures; its {:?} map is left out", map.kind);
            continue;
        }
        textures.extend((slot == textures.len()).then_some(texture));
        slots ^= u64::from(NO_SLOT ^ slot as u32) << (4 * map.kind as u64);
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
