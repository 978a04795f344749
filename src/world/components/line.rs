//! The `line` key.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Component;
use crate::id::NodeId;
use crate::keys::{Line, Node, Patch, Value};
use crate::scene::{LineState, NodeState, Polyline};
use crate::world::World;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;
use crate::{Error, Result};

#[derive(Default)]
pub struct Lines {
    /// Each line's keys so far. Its `points` are left out, since the node's state has them.
    keys: BTreeMap<NodeId, Line>,
}

pub struct PreparedLine {
    keys: Line,
    state: Arc<LineState>,
}

impl Component for Lines {
    /// The new line, or `None` if the key is removed.
    type Change = Option<Box<PreparedLine>>;

    fn is_named_in(keys: &Node) -> bool {
        !keys.line.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        request.keys.line.try_map("line", |keys| prepare_line(world, request, keys))
    }

    fn commit(world: &mut World, id: NodeId, _: &Node, line: &Self::Change) {
        world.edit_extras(id).line = line.as_ref().map(|line| Arc::clone(&line.state));
        if let Some(line) = line {
            world.components.lines.keys.insert(id, line.keys.clone());
            world.summary.drawing.features.strokes = true;
        } else {
            world.components.lines.keys.remove(&id);
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        if world.nodes[id].state.line().is_some() {
            world.components.lines.keys.remove(&id);
        }
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        usage[Quota::LinePoints] += state.line().map_or(0, |line| line.polyline.points.len());
    }
}

fn prepare_line(world: &World, request: &mut Request<'_>, keys: &Line) -> Result<Box<PreparedLine>> {
    let in_points = |error: Error| error.in_key("points");
    let before = request.state(world).and_then(NodeState::line).map(|line| &line.polyline);
    let polyline = match (&keys.points, before) {
        (Patch::Set(points), _) => Arc::new(Polyline::new(points).map_err(in_points)?),
        (Patch::Keep, Some(before)) => Arc::clone(before),
        _ => return Err(Error::bad_value("it needs `points`")),
    };
    let points_before = before.map_or(0, |before| before.points.len());
    request.reserve(world, Quota::LinePoints, points_before, polyline.points.len()).map_err(in_points)?;
    let mut merged = request.node.and_then(|id| world.components.lines.keys.get(&id)).cloned().unwrap_or_default();
    merged.merge(&Line { points: Patch::Keep, ..keys.clone() });
    Ok(Box::new(PreparedLine { state: Arc::new(LineState::new(&merged, polyline)), keys: merged }))
}
