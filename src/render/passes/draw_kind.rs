//! A kind of draw, for which each pass over meshes lists the pipelines that it needs.

use crate::render::plan::{Abilities, GeometryKey, MaterialKey};

/// One kind of material on one kind of mesh.
#[derive(Clone, Copy, Debug)]
pub struct DrawKind {
    pub material: MaterialKey,
    /// The kind of mesh, with the scene's features already applied to it.
    pub geometry: GeometryKey,
    pub abilities: Abilities,
}

impl DrawKind {
    pub fn new(material: MaterialKey, geometry: GeometryKey, abilities: Abilities) -> Self {
        Self { material, geometry: geometry.with(abilities), abilities }
    }
}
