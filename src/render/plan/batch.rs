//! A batch is all the instances of one mesh whose materials share a pipeline and textures, and so can share a draw
//! call.

use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::batch_key::{BatchKey, Fade};
use crate::id::{MaterialId, Slot};
use crate::scene::{Aabb, Mesh, Sphere};
use crate::shader_struct::shader_struct;

/// One primitive of one node.
///
/// A batch draws its instances in the order of this type, which does not depend on when a frame first saw them. So
/// ties in depth resolve the same way at any frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    /// The Morton code of the position at which the node was spawned. Sorting by this keeps each culling group compact.
    pub cell: u32,
    pub material: MaterialId,
    pub slot: Slot,
    pub may_be_mirrored: bool,
}

/// What planning needs to know about a mesh. `Mesh` describes the fields that are copied from it.
#[derive(Clone)]
pub struct MeshInfo {
    /// The mesh itself. The reference is weak, so that an empty batch does not keep the mesh alive.
    pub source: Weak<Mesh>,
    pub bounds: Sphere,
    pub is_closed: bool,
    pub is_flat: bool,
    pub is_convex: bool,
    pub encloses: bool,
    pub is_ground: bool,
    pub corners: [Vec3; 2],
    /// The geometric error of each level of detail, from level 1 up, in the mesh's units.
    pub errors: Arc<[f32]>,
}

impl MeshInfo {
    pub fn of(mesh: &Arc<Mesh>) -> Self {
        Self {
            source: Arc::downgrade(mesh),
            bounds: mesh.bounds,
            is_closed: mesh.is_closed,
            is_flat: mesh.is_flat,
            is_convex: mesh.is_convex,
            encloses: mesh.encloses,
            is_ground: mesh.is_ground,
            corners: mesh.corners,
            errors: mesh.levels.iter().map(|level| level.error).collect(),
        }
    }
}

shader_struct! {
    /// The part of the GPU's instance buffer that one draw call covers.
    pub struct InstanceRange {
        pub first_instance: u32,
        /// The length of the range, which includes spare entries.
        pub capacity: u32,
        /// The range's first visibility bit within each of the cull pass's lists. The range has `capacity` bits for
        /// level of detail 0, then as many for level 1, and so on.
        pub first_bit: u32,
    }
}

impl InstanceRange {
    pub fn end(&self) -> u32 {
        self.first_instance + self.capacity
    }
}

/// The instances that one instanced draw call covers.
pub struct Batch {
    pub key: BatchKey,
    pub mesh: MeshInfo,
    /// The instances, sorted.
    pub instances: Vec<Instance>,
    /// Those of the instances that a tint fades. A blended material has none, since a tint only multiplies its alpha.
    pub fading: Vec<Instance>,
    /// Whether any instance could have a negative scale, and so need a draw with the other winding.
    pub may_be_mirrored: bool,
    /// A box that holds every instance throughout the current tick. `batch_bounds.rs` says when there is none.
    pub bounds: Option<Aabb>,
    /// The batch's own range of the instance buffer.
    pub range: InstanceRange,
    /// The range that covers all the batches which share this one's draw in a shadow view. They are adjacent.
    pub caster_range: InstanceRange,
    /// The index of the batch's first indirect draw within each of the cull pass's lists. The batch has a draw for each
    /// level of detail.
    pub first_draw: usize,
    /// The batch's position among all batches when they are sorted by key.
    pub rank: u32,
    /// The instances that the next `apply_pending` adds.
    pub(super) joining: Vec<Instance>,
    /// The instances that the next `apply_pending` removes.
    pub(super) leaving: Vec<Instance>,
}

impl Batch {
    /// Returns an empty batch, which has no range until the batches are laid out.
    pub(super) fn new(key: BatchKey, mesh: MeshInfo) -> Self {
        Self {
            key,
            mesh,
            instances: Vec::new(),
            fading: Vec::new(),
            may_be_mirrored: false,
            bounds: None,
            range: InstanceRange::default(),
            caster_range: InstanceRange::default(),
            first_draw: 0,
            rank: 0,
            joining: Vec::new(),
            leaving: Vec::new(),
        }
    }

    /// Returns the errors of the coarser levels of detail that the batch may use. It may use none if its material has a
    /// `reach`, because a shader that moves vertices needs every vertex of the full mesh.
    pub fn errors(&self) -> &[f32] {
        if self.key.reach == 0 { &self.mesh.errors } else { &[] }
    }

    /// Returns what the batch's usual draws do about tints.
    pub fn fade(&self) -> Fade {
        if self.fading.is_empty() { Fade::Off } else { Fade::Dithered }
    }

    pub fn level_count(&self) -> usize {
        1 + self.errors().len()
    }

    /// Returns the indices in the instance buffer that hold this instance. There are several if its node has the same
    /// mesh and material more than once.
    pub(super) fn indices_of(&self, instance: Instance) -> Range<u32> {
        let start = self.instances.partition_point(|&other| other < instance) as u32;
        let end = self.instances.partition_point(|&other| other <= instance) as u32;
        self.range.first_instance + start..self.range.first_instance + end
    }

    /// Removes the instances that are leaving and adds those that are joining, in one pass over the rest.
    pub(super) fn apply_pending(&mut self) {
        let mut leaving = std::mem::take(&mut self.leaving);
        leaving.sort_unstable();
        let mut leaving = leaving.into_iter().peekable();
        self.instances.retain(|instance| leaving.next_if_eq(instance).is_none());

        let mut joining = std::mem::take(&mut self.joining);
        joining.sort_unstable();
        self.instances.append(&mut joining);
        // The stable sort finds the two sorted runs and merges them.
        self.instances.sort();
        self.may_be_mirrored = self.instances.iter().any(|instance| instance.may_be_mirrored);
    }
}
