//! Lines and trails.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use crate::id::NodeId;
use crate::keys::{Line, Node, Patch, Value};
use crate::scene::{LineState, Polyline};
use crate::{Error, Result, limits};

#[derive(Default)]
pub(super) struct Lines {
    /// Without their points, which the nodes' states have.
    keys: BTreeMap<NodeId, Line>,
    points: usize,
}

pub(super) struct LoadedLine {
    keys: Line,
    state: Arc<LineState>,
}

impl World {
    pub(super) fn load_line(&self, id: NodeId, keys: &Line) -> Result<Box<LoadedLine>> {
        let before = self.nodes[id].state.line().map(|line| &line.polyline);
        let polyline = match (&keys.points, before) {
            (Patch::Set(points), _) => Arc::new(Polyline::new(points).map_err(|error| error.in_key("points"))?),
            (Patch::Keep, Some(before)) => Arc::clone(before),
            _ => return Err(Error::bad_value("it needs `points`")),
        };
        let points = self.lines.points - before.map_or(0, |before| before.points.len()) + polyline.points.len();
        limits::check(points, limits::LINE_POINTS, "points of lines").map_err(|error| error.in_key("points"))?;
        let mut merged = self.lines.keys.get(&id).cloned().unwrap_or_default();
        merged.merge(&Line { points: Patch::Keep, ..keys.clone() });
        Ok(Box::new(LoadedLine { state: Arc::new(LineState::new(&merged, polyline)), keys: merged }))
    }

    pub(super) fn set_line(&mut self, id: NodeId, line: Option<Box<LoadedLine>>) {
        self.forget_line(id);
        self.extras(id).line = line.as_ref().map(|line| Arc::clone(&line.state));
        if let Some(line) = line {
            self.lines.points += line.state.polyline.points.len();
            self.lines.keys.insert(id, line.keys);
            self.summary.features.strokes = true;
        }
    }

    pub(super) fn forget_line(&mut self, id: NodeId) {
        self.lines.points -= self.nodes[id].state.line().map_or(0, |line| line.polyline.points.len());
        self.lines.keys.remove(&id);
    }

    pub(super) fn check_path(&self, id: NodeId, keys: &Node) -> Result<()> {
        let is_new = (keys.trail.get().is_some() || keys.particles.get().is_some()) && !self.has_path(id);
        limits::check(self.paths + usize::from(is_new), limits::PATHS, "nodes with a trail or particles")
    }

    pub(super) fn has_path(&self, id: NodeId) -> bool {
        let state = &self.nodes[id].state;
        state.trail().is_some() || state.emitter().is_some()
    }

    pub(super) fn set_trail(&mut self, id: NodeId, keys: &Node) {
        if !keys.trail.is_keep() {
            let extras = self.extras(id);
            extras.trail = keys.trail.merged_over(extras.trail.as_ref());
            self.summary.features.strokes |= keys.trail.get().is_some();
        }
    }
}
