//! A kind of draw, for which each pass over meshes lists the pipelines that it needs.

use crate::render::plan::{Abilities, Fade, GeometryKey, MaterialKey, Route};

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

    /// Returns whether the draws go from back to front, and so into neither the G-buffer nor a shadow.
    pub fn is_sorted(&self) -> bool {
        self.material.route == Route::Sorted || self.geometry.particles || self.geometry.fade == Fade::Blended
    }

    /// Returns this kind with each way of fading that its draws may need.
    pub fn with_each_fade(self) -> impl Iterator<Item = Self> {
        let may_fade = self.abilities.features.fades && !self.material.is_blended() && !self.geometry.particles;
        let fades = [Fade::Dithered, Fade::Blended].into_iter().filter(move |_| may_fade);
        std::iter::once(self)
            .chain(fades.map(move |fade| Self { geometry: GeometryKey { fade, ..self.geometry }, ..self }))
    }
}
