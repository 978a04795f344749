//! A decal with every default filled in.

use glam::Vec3;

use super::Blend;
use crate::id::MaterialId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecalState {
    pub material: MaterialId,
    /// The size of the box, in the node's space.
    pub size: Vec3,
    /// The decal's place among all that the world has had. A later one covers an earlier one.
    pub order: u64,
    /// The world time at which the decal took its material, in nanoseconds. A flipbook starts then.
    pub material_since: u64,
}

impl Blend for DecalState {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        Self { size: self.size.blend(&to.size, amount), ..*self }
    }
}
