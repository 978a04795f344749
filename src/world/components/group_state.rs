//! What the world keeps of each group between ticks. `group.rs` changes it.

use std::collections::BTreeMap;

use super::tracks::LoadedTracks;
use crate::id::NodeId;
use crate::keys::{ColorBar, Node};
use crate::world::fitting::Fit;

/// The groups, by the node that has `copies` or `tracks`.
#[derive(Default)]
pub struct Groups(pub BTreeMap<NodeId, Group>);

impl Groups {
    pub fn contains(&self, id: NodeId) -> bool {
        self.0.contains_key(&id)
    }

    /// Returns the node's group, which starts empty if the node had none.
    pub(super) fn entry(&mut self, id: NodeId) -> &mut Group {
        self.0.entry(id).or_default()
    }

    /// Returns the node's group, if it has `copies`.
    pub fn copies_mut(&mut self, id: NodeId) -> Option<&mut Group> {
        self.0.get_mut(&id).filter(|group| group.settings.tracks.is_none())
    }
}

#[derive(Default)]
pub struct Group {
    pub settings: GroupSettings,
    /// The members, in the order of their indices. One that logic has despawned keeps its entry.
    pub members: Vec<NodeId>,
    /// The offset and the markers that were chosen from the first positions that arrays gave the copies.
    pub fit: Fit,
}

/// What a group's keys say.
#[derive(Clone, Default)]
pub struct GroupSettings {
    /// The keys that `each` has been given so far, merged, without `via` and `over`. New members are spawned with them.
    pub each: Node,
    /// The group's table. Without one, the members are copies.
    pub tracks: Option<LoadedTracks>,
    /// The distance in metres beyond which a copy jumps to a new position.
    pub max_step: Option<f32>,
    /// Whether copies that have no shape get a marker.
    pub markers: Option<bool>,
    /// Whether arrays turn each copy the way that it moves.
    pub face: Option<bool>,
    /// Whether copies stand over a ground.
    pub ground: Option<bool>,
    /// What the copies' colours mean.
    pub legend: Option<Box<ColorBar>>,
}

impl GroupSettings {
    /// Returns whether anything may be drawn with the members.
    pub fn has_figure(&self) -> bool {
        self.tracks.is_some() || self.ground == Some(true) || self.legend.is_some()
    }

    pub(super) fn member_name(&self, group_name: &str, index: usize) -> String {
        match &self.tracks {
            Some(tracks) => format!("{group_name}/{}", tracks.table.0.objects[index].id),
            None => format!("{group_name}/{index}"),
        }
    }
}
