//! The identities of nodes, materials and shared data.

use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::{DefaultKey, Key, KeyData};

use crate::weight::weigh_inline;

/// A handle to a node. Once the node is despawned, the handle refers to no other node in its world. The default handle
/// refers to nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) DefaultKey);

weigh_inline!(NodeId);

/// A node's index in the playback's arrays and the GPU's buffers. A later node may reuse it.
pub type Slot = u32;

impl NodeId {
    pub(crate) fn slot(self) -> Slot {
        self.to_bits() as Slot
    }

    pub(crate) fn to_bits(self) -> u64 {
        self.0.data().as_ffi()
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(KeyData::from_ffi(bits).into())
    }
}

/// A material's index in the array of materials. A later material may reuse it.
pub type MaterialId = u32;

/// Identifies a shared asset, such as a mesh or an image, in caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetId(u64);

impl AssetId {
    /// Returns a new id, greater than all before it.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
