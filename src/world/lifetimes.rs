//! Nodes that despawn by themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::World;
use crate::id::NodeId;

/// Taken off each lifetime, so that rounding never makes a whole number of ticks last one more.
const SLACK: Duration = Duration::from_micros(1);

#[derive(Default)]
pub(super) struct Lifetimes {
    ends: BTreeMap<NodeId, Duration>,
    in_order: BTreeSet<(Duration, NodeId)>,
}

impl Lifetimes {
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn set(&mut self, id: NodeId, end: Option<Duration>) {
        if let Some(old) = self.ends.remove(&id) {
            self.in_order.remove(&(old, id));
        }
        if let Some(end) = end {
            self.ends.insert(id, end);
            self.in_order.insert((end, id));
        }
    }
}

impl World {
    pub(super) fn set_lifetime(&mut self, id: NodeId, seconds: Option<f64>) {
        let shortest = |seconds: f64| Duration::from_nanos((seconds > 0.0).into());
        let length = |seconds: f64| Duration::from_secs_f64(seconds).saturating_sub(SLACK).max(shortest(seconds));
        self.lifetimes.set(id, seconds.map(|seconds| self.clock.time + length(seconds)));
    }

    /// It comes last in a tick, so that logic may still move a node on its last way.
    pub(super) fn despawn_expired(&mut self) {
        while let Some(&(_, id)) = self.lifetimes.in_order.first().filter(|(end, _)| *end <= self.clock.time) {
            self.remove(id);
        }
    }
}
