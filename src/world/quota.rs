//! The limits on what a world holds, and the count of how much of each is in use.

use std::ops::{AddAssign, Index, IndexMut, SubAssign};

use super::World;
use super::components::usage_of;
use crate::id::NodeId;
use crate::{Result, limits};

/// Something of which a world holds a limited amount.
#[derive(Clone, Copy)]
pub(super) enum Quota {
    Primitives,
    Lights,
    Waters,
    Decals,
    Panels,
    TextBytes,
    LinePoints,
    Paths,
    Particles,
    Joints,
    MorphWeights,
    ViaPoints,
}

impl Quota {
    const COUNT: usize = Self::ViaPoints as usize + 1;

    /// Refuses a total that is over the limit.
    pub fn check(self, total: usize) -> Result<()> {
        match self {
            Self::Primitives => limits::check(total, limits::PRIMITIVES, "primitives"),
            Self::Lights => limits::check(total, limits::LIGHTS, "lights"),
            Self::Waters => limits::check(total, limits::WATERS, "waters"),
            Self::Decals => limits::check(total, limits::DECALS, "decals"),
            Self::Panels => limits::check(total, limits::PANELS, "labels and HUD boxes"),
            Self::TextBytes => limits::check(total, limits::WORLD_TEXT_BYTES, "bytes of text"),
            Self::LinePoints => limits::check(total, limits::LINE_POINTS, "points of lines"),
            Self::Paths => limits::check(total, limits::PATHS, "nodes with a trail or particles"),
            Self::Particles => limits::check(total, limits::PARTICLES, "living particles"),
            Self::Joints => limits::check(total, limits::WORLD_JOINTS, "joints"),
            Self::MorphWeights => limits::check(total, limits::WORLD_JOINTS, "morph weights"),
            Self::ViaPoints => limits::check(total, limits::TICK_VIA_POINTS, "points of `via` a tick"),
        }
    }
}

/// An amount for each [`Quota`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Usage([usize; Quota::COUNT]);

impl Index<Quota> for Usage {
    type Output = usize;

    fn index(&self, quota: Quota) -> &usize {
        &self.0[quota as usize]
    }
}

impl IndexMut<Quota> for Usage {
    fn index_mut(&mut self, quota: Quota) -> &mut usize {
        &mut self.0[quota as usize]
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        for (amount, added) in self.0.iter_mut().zip(other.0) {
            *amount += added;
        }
    }
}

impl SubAssign for Usage {
    fn sub_assign(&mut self, other: Self) {
        for (amount, removed) in self.0.iter_mut().zip(other.0) {
            *amount -= removed;
        }
    }
}

impl World {
    /// Runs `change` on a node, and brings the world's usage in line with what the node takes afterwards.
    #[inline]
    pub(super) fn update_usage(&mut self, id: NodeId, change: impl FnOnce(&mut Self)) {
        let before = usage_of(&self.nodes[id].state);
        change(self);
        // A node that `change` despawned is skipped, since despawning has given back all that it took.
        if !self.nodes[id].despawned {
            self.usage += usage_of(&self.nodes[id].state);
            self.usage -= before;
        }
    }
}
