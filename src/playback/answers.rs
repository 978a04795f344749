//! Shows the answers that logic makes between ticks.
//!
//! An answer follows the newest tick in the world, but shows before the picture has reached that tick. So it is applied at
//! its own time, and again over each step that a tick takes, until its own tick has been reached. That settles it. Each
//! application skips the nodes that cannot be shown yet, such as one that the tick ahead spawns.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::Playback;
use super::components::rest_at;
use crate::id::NodeId;
use crate::scene::{AnsweredNode, Changes, Interpolated, Movement, Movements, Posed};
use crate::weight::weigh_fields;

/// The answers that are not yet settled, and how far the playback has got with them.
#[derive(Clone, Default)]
pub struct Answers {
    /// The answers, oldest first.
    pub unsettled: VecDeque<Arc<Changes>>,
    /// How many of them show in the playback as it is.
    applied: usize,
    /// How many answers came before them.
    pub settled: u64,
    /// The time of the last answer that has been applied. Only a snapshot can undo it.
    pub last_time: Duration,
}

weigh_fields!(Answers { heap: [unsettled], inline: [applied, settled, last_time] });

impl Playback {
    /// Applies the answers that are due by `time`, and that do not show yet.
    pub(super) fn apply_answers_until(&mut self, time: Duration) {
        let next = |answers: &Answers| answers.unsettled.get(answers.applied).filter(|next| next.time <= time).cloned();
        while let Some(answer) = next(&self.answers) {
            self.apply_answer(&answer);
            self.answers.last_time = self.answers.last_time.max(answer.time);
            if answer.tick <= self.reached.tick && self.answers.applied == 0 {
                self.answers.unsettled.pop_front();
                self.answers.settled += 1;
            } else {
                self.answers.applied += 1;
            }
        }
    }

    /// Applies the answers again that are due by `time`, since a tick has just written over them.
    pub(super) fn reapply_answers(&mut self, time: Duration) {
        self.answers.applied = 0;
        self.apply_answers_until(time.max(self.answers.last_time));
    }

    fn apply_answer(&mut self, answer: &Changes) {
        for node in answer.answer.iter().flatten() {
            if node.keys.is_new { self.show_new_node(node, answer.tick) } else { self.show_keys(node) }
        }
        for &id in &answer.despawned {
            // The slot may be empty already, but hold a style that the tick ahead has just given the node.
            if self.nodes.get(id.slot() as usize).is_some_and(|shown| shown.as_ref().is_none_or(|shown| shown.id == id))
            {
                self.styles.remove(id.slot());
                self.replace_node(id.slot(), None);
            }
        }
        self.settings.update(&answer.settings);
        if let Some(replayed) = &answer.replayed {
            self.show_replayed_pointer(replayed);
        }
    }

    /// Shows a node that an answer spawned after `tick`, if its slot is free and its parent is shown.
    fn show_new_node(&mut self, node: &AnsweredNode, tick: u64) {
        let id = node.state.id;
        let is_taken = self.slot(id.slot()).is_some_and(|other| other.id != id);
        if is_taken || !self.can_be_parent(node.state.parent, id) {
            return;
        }
        self.grow_to(id.slot() as usize + 1);
        // An input file may time an answer after the next tick has begun to move its node.
        let is_moving = self.is_blending
            && tick == self.reached.tick
            && self.movements.len() > id.slot() as usize
            && self.movements[id.slot()].is_playing(self.reached);
        if !is_moving {
            self.set_movements(&Movements::of_one(id.slot(), Movement::resting(node.pose.into())));
        }
        self.replace_node(id.slot(), Some(node.state.clone()));
        self.styles.remove(id.slot());
        self.styles.set_tint(id.slot(), node.tint);
    }

    /// Shows the keys that an answer set on a node. Its other values go on blending.
    fn show_keys(&mut self, node: &AnsweredNode) {
        let id = node.state.id;
        let slot = id.slot();
        let takes_parent = node.keys.parent && self.can_be_parent(node.state.parent, id);
        let Some(shown) = self.nodes.get_mut(slot as usize).and_then(Option::as_mut).filter(|shown| shown.id == id)
        else {
            return;
        };
        node.show_in(shown);
        if takes_parent {
            shown.parent = node.state.parent;
        }
        match (self.huds.get_mut(&slot), shown.hud()) {
            (Some(look), Some(_)) => {
                *look = Interpolated { from: node.look_after(look.from), to: node.look_after(look.to) }
            }
            (_, hud) => _ = rest_at(&mut self.huds, slot, hud.map(|hud| hud.look)),
        }
        if node.keys.sound {
            rest_at(&mut self.volumes, slot, shown.sound().map(|sound| sound.volume));
        }
        if node.keys.tint {
            self.styles.set_tint(slot, node.tint);
        }
        self.node_log.add(slot);
    }

    /// Returns whether a parent is shown, and would make no cycle with its child. `None` is the top of the tree.
    fn can_be_parent(&self, parent: Option<NodeId>, child: NodeId) -> bool {
        let scene = self.at(self.moment, None);
        let is_clear_of_child = |parent| scene.lineage(parent).all(|ancestor| ancestor.id != child);
        parent.is_none_or(|parent| self.node(parent).is_some_and(is_clear_of_child))
    }
}
