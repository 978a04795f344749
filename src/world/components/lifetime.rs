//! The `lifetime` key, by which a node despawns by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::request::Request;

/// This slack is taken off each lifetime, so that rounding never makes a whole number of ticks last one tick more.
const ROUNDING_SLACK: Duration = Duration::from_micros(1);

/// The world time at which each node's life ends, to look up by node and to go through by time.
#[derive(Default)]
pub struct Lifetimes {
    ends: BTreeMap<NodeId, Duration>,
    earliest_first: BTreeSet<(Duration, NodeId)>,
}

impl Lifetimes {
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

impl Component for Lifetimes {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.lifetime.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<()> {
        if request.keys.lifetime.get().is_some() {
            request.check_outside_model(world, "despawned").map_err(|error| error.in_key("lifetime"))?;
        }
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        Self::remove(world, id);
        let Some(&seconds) = keys.lifetime.get() else { return };
        // Any lifetime above zero lasts into the next tick, however small it is.
        let shortest = if seconds > 0.0 { Duration::from_nanos(1) } else { Duration::ZERO };
        let end = world.now() + Duration::from_secs_f64(seconds).saturating_sub(ROUNDING_SLACK).max(shortest);
        world.components.lifetimes.ends.insert(id, end);
        world.components.lifetimes.earliest_first.insert((end, id));
    }

    fn remove(world: &mut World, id: NodeId) {
        let lifetimes = &mut world.components.lifetimes;
        if let Some(end) = lifetimes.ends.remove(&id) {
            lifetimes.earliest_first.remove(&(end, id));
        }
    }
}

impl World {
    /// Despawns the nodes whose lives have ended. This runs after logic, which may still move a node in its last tick.
    pub(in crate::world) fn despawn_expired(&mut self) {
        while let Some(&(end, id)) = self.components.lifetimes.earliest_first.first()
            && end <= self.clock.time
        {
            self.remove(id);
        }
    }
}
