//! The cameras outside models, in the order that they became cameras.

use std::collections::{BTreeMap, HashMap};

use crate::id::NodeId;

#[derive(Default)]
pub(super) struct Cameras {
    in_order: BTreeMap<u64, NodeId>,
    ranks: HashMap<NodeId, u64>,
}

impl Cameras {
    pub fn first(&self) -> Option<NodeId> {
        self.in_order.values().next().copied()
    }

    pub fn push(&mut self, id: NodeId) {
        let rank = self.in_order.last_key_value().map_or(0, |(last, _)| last + 1);
        self.in_order.insert(rank, id);
        self.ranks.insert(id, rank);
    }

    pub fn remove(&mut self, id: NodeId) {
        if let Some(rank) = self.ranks.remove(&id) {
            self.in_order.remove(&rank);
        }
    }
}
