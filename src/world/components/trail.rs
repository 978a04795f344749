//! The `trail` key, and the limit on paths.
//!
//! A path is the record of where a node has been, which the playback keeps. A trail needs one, and so do particles.
//! A node with both has one path, so this component counts paths for both keys.

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::NodeState;
use crate::world::World;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;

#[derive(Default)]
pub struct Trails;

impl Component for Trails {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !(keys.trail.is_keep() && keys.particles.is_keep())
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<()> {
        let needs_path = request.keys.trail.get().is_some() || request.keys.particles.get().is_some();
        if needs_path && !request.state(world).is_some_and(has_path) {
            request.reserve(world, Quota::Paths, 0, 1)?;
        }
        Ok(())
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        keys.trail.merge_into(&mut world.edit_extras(id).trail);
        world.summary.drawing.features.strokes |= keys.trail.get().is_some();
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        usage[Quota::Paths] += usize::from(has_path(state));
    }
}

pub(super) fn has_path(state: &NodeState) -> bool {
    state.trail().is_some() || state.emitter().is_some()
}
