//! An answer to input between two ticks: what it may change, and the `Changes` that it makes.

use std::collections::BTreeMap;
use std::time::Duration;

use super::World;
use super::lookup::describe;
use crate::id::NodeId;
use crate::keys::{Node, Patch};
use crate::scene::{AnsweredKeys, AnsweredNode, Changes};
use crate::{Error, Result};

/// The answer that is being made.
pub(super) struct Answering {
    /// The world time that was displayed when it was asked for.
    pub time: Duration,
    keys: BTreeMap<NodeId, AnsweredKeys>,
    /// Whether the Rust logic has turned out to have no `respond`.
    is_declined: bool,
}

impl World {
    /// Starts an answer, which is to show from this time on.
    pub(crate) fn begin_answer(&mut self, time: Duration) {
        self.answering = Some(Answering { time, keys: BTreeMap::new(), is_declined: false });
    }

    /// Notes that the Rust logic has no `respond` of its own, which cannot be known until it is called.
    pub(crate) fn decline_to_answer(&mut self) {
        self.answering.iter_mut().for_each(|answering| answering.is_declined = true);
    }

    pub(crate) fn has_declined_to_answer(&self) -> bool {
        self.answering.as_ref().is_some_and(|answering| answering.is_declined)
    }

    /// Ends the answer. Its cost follows what it touched, and not the size of the world.
    pub(crate) fn finish_answer(&mut self) -> Changes {
        let mut changes = Changes::empty(self.id, self.clock.tick, self.now());
        let keys = self.answering.take().map(|answering| answering.keys).unwrap_or_default();
        let mut nodes = Vec::new();
        for id in self.pending.edited.drain(..) {
            self.nodes[id].edited = false;
        }
        for (id, mut keys) in keys {
            let entry = &mut self.nodes[id];
            if !entry.despawned {
                keys.is_new = std::mem::take(&mut entry.just_spawned);
                let tint = self.components.styles.own_tint(id);
                nodes.push(AnsweredNode { state: entry.state.clone(), pose: entry.pose, tint, keys });
            }
        }
        nodes.sort_by_key(|node| self.nodes[node.state.id].depth());
        // An answer moves nothing. These lists hold only what a change of parent or of tint noted for a tick.
        self.pending.steps.clear();
        self.pending.movements.clear();
        self.pending.detached.clear();
        self.components.styles.forget_restyles();
        self.free_despawned_nodes(&mut changes);
        changes.settings = std::mem::take(&mut self.pending.settings);
        Changes { answer: Some(nodes), summary: self.summary, ..changes }
    }

    /// Refuses, within an answer, an `action` that only a tick can show.
    pub(super) fn check_in_tick(&self, action: &str) -> Result<()> {
        if self.answering.is_some() { Err(refusal(&format!("cannot {action}"))) } else { Ok(()) }
    }

    /// Refuses the keys that an answer may not give to a node, or to a new one if `node` is `None`.
    pub(super) fn check_answer(&self, node: Option<NodeId>, keys: &Node) -> Result<()> {
        if self.answering.is_none() {
            return Ok(());
        }
        let mut others = Node { sound: Patch::Keep, ..keys.clone() };
        let state = node.map(|id| &self.nodes[id].state);
        let is_hud = keys.hud.get().is_some() || state.is_some_and(|state| state.hud().is_some());
        let is_sound = state.map_or(keys.sound.get().is_some(), |state| state.is_only_hud_or_sound());
        if is_hud || is_sound {
            others = Node { name: Patch::Keep, parent: Patch::Keep, lifetime: Patch::Keep, ..others };
        }
        if is_hud {
            others = Node { hud: Patch::Keep, tint: Patch::Keep, hover: Patch::Keep, ..others };
            others = Node { visible: Patch::Keep, pickable: Patch::Keep, ..others };
        }
        if node.is_none() {
            if !is_hud && !is_sound {
                return Err(refusal("cannot spawn a node that has neither"));
            }
            others.position = Patch::Keep;
        }
        if let Some(key) = others.first_changed_key() {
            return Err(refusal(&format!("cannot set `{key}` on {}", state.map_or("a new node".into(), describe))));
        }
        match node {
            Some(id) if !keys.parent.is_keep() => self.check_answer_on_subtree(id, "give another parent to"),
            _ => Ok(()),
        }
    }

    /// Refuses, within an answer, an `action` that would reach anything in the scene under a node.
    pub(super) fn check_answer_on_subtree(&self, id: NodeId, action: &str) -> Result<()> {
        if self.answering.is_none() {
            return Ok(());
        }
        let mut states = self.subtree(id).into_iter().map(|id| &self.nodes[id].state);
        match states.find(|state| !state.is_only_hud_or_sound()) {
            Some(state) => Err(refusal(&format!("cannot {action} {}, which is part of the scene", describe(state)))),
            None => Ok(()),
        }
    }

    /// Notes the keys that a node has been given, if this is an answer.
    pub(super) fn note_answered(&mut self, id: NodeId, keys: &Node) {
        if let Some(answering) = &mut self.answering {
            answering.keys.entry(id).or_default().add(keys);
        }
    }
}

fn refusal(what: &str) -> Error {
    Error::bad_value(format!(
        "`respond` changes only settings and nodes with a `hud` or a `sound`, so it {what}; do that in `tick`"
    ))
}
