//! Keeps the playback's list of each component, such as its lights and its labels, in step with the nodes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Playback;
use crate::id::Slot;
use crate::scene::{Blend, Interpolated, Lens, LightState, NodeState, WaterBody};

impl Playback {
    /// Starts a node's continuous values and clips on their way to its `next` state. A stepped node's values do not
    /// blend, and the clips start only if the node keeps its model.
    pub(super) fn begin_node_blend(&mut self, next: &NodeState) {
        let slot = next.id.slot();
        let Some(Some(node)) = self.nodes.get_mut(slot as usize) else { return };
        // `may_be_mirrored` is set now and not at the tick, since a clip can turn a scale negative on the way there.
        if next.may_be_mirrored && !node.may_be_mirrored {
            node.may_be_mirrored = true;
            self.node_log.add(slot);
        }
        let Some(next_extras) = &next.extras else { return };
        if !next_extras.is_stepped {
            let has_light = blend_to(&mut self.lights, slot, next.light().map(LightState::from));
            self.light_version += u64::from(has_light);
            blend_to(&mut self.lenses, slot, next.camera().map(Lens::from));
            blend_to(&mut self.focuses, slot, next.focus());
            blend_to(&mut self.waters, slot, next.water().map(WaterBody::from));
            blend_to(&mut self.decals, slot, next.decal());
            blend_to(&mut self.labels, slot, next.label().map(|label| label.look));
            blend_to(&mut self.huds, slot, next.hud().map(|hud| hud.look));
            // A sound that starts again at the tick leaves the one before it as loud as it was.
            let same_sound = next.sound().filter(|next| node.sound().is_some_and(|sound| sound.voice == next.voice));
            blend_to(&mut self.volumes, slot, same_sound.map(|sound| sound.volume));
        }
        let has_same_model = node.rig().zip(next.rig()).is_some_and(|(rig, next)| Arc::ptr_eq(rig, next));
        if has_same_model && let Some(extras) = &mut node.extras {
            extras.player.clone_from(&next_extras.player);
            self.node_log.add(slot);
        }
    }

    /// Puts a new or changed node in a slot, or empties the slot.
    pub(super) fn replace_node(&mut self, slot: Slot, node: Option<NodeState>) {
        let has_extras = |node: Option<&NodeState>| node.is_some_and(|node| node.extras.is_some());
        if has_extras(node.as_ref()) || has_extras(self.slot(slot)) {
            self.replace_components(slot, node.as_ref());
        }
        // A figure's guides must not pass to the next node in a despawned member's slot.
        self.line_version += u64::from(node.is_none() && !self.figures.is_empty());
        self.node_count += usize::from(node.is_some());
        let old = std::mem::replace(&mut self.nodes[slot as usize], node);
        self.node_count -= usize::from(old.is_some());
        self.node_log.add(slot);
    }

    /// Gives a slot the components of `node`. The slot still holds its old node.
    fn replace_components(&mut self, slot: Slot, node: Option<&NodeState>) {
        let light_changed = rest_at(&mut self.lights, slot, node.and_then(NodeState::light).map(LightState::from));
        self.light_version += u64::from(light_changed);
        rest_at(&mut self.lenses, slot, node.and_then(NodeState::camera).map(Lens::from));
        rest_at(&mut self.focuses, slot, node.and_then(NodeState::focus));
        rest_at(&mut self.waters, slot, node.and_then(NodeState::water).map(WaterBody::from));
        rest_at(&mut self.decals, slot, node.and_then(NodeState::decal));
        rest_at(&mut self.labels, slot, node.and_then(NodeState::label).map(|label| label.look));
        rest_at(&mut self.huds, slot, node.and_then(NodeState::hud).map(|hud| hud.look));
        rest_at(&mut self.volumes, slot, node.and_then(NodeState::sound).map(|sound| sound.volume));
        let line_changed = include_if(&mut self.lines, slot, node.and_then(NodeState::line).is_some());
        let figure_changed = include_if(&mut self.figures, slot, node.and_then(NodeState::figure).is_some());
        self.line_version += u64::from(line_changed || figure_changed);
        include_if(&mut self.terrains, slot, node.and_then(NodeState::terrain).is_some());
        include_if(&mut self.emitters, slot, node.and_then(NodeState::emitter).is_some());
        self.paths.replace(slot, node);
        let was_hidden = self.slot(slot).is_some_and(|old| !old.visible);
        if was_hidden && node.is_some_and(|node| node.visible) {
            self.paths.restart_trail(slot);
        }
        self.tracks.replace(slot, node);
    }
}

/// Sets the value that a slot blends to. Returns whether the slot has both a current value and a `next` one.
fn blend_to<T>(values: &mut BTreeMap<Slot, Interpolated<T>>, slot: Slot, next: Option<T>) -> bool {
    let (Some(value), Some(next)) = (values.get_mut(&slot), next) else { return false };
    value.to = next;
    true
}

/// Sets or removes a slot's value, with no blend. Returns whether the slot has a value now or had one before.
pub(super) fn rest_at<T: Blend>(values: &mut BTreeMap<Slot, Interpolated<T>>, slot: Slot, value: Option<T>) -> bool {
    match value {
        Some(value) => {
            values.insert(slot, Interpolated::resting(value));
            true
        }
        None => values.remove(&slot).is_some(),
    }
}

/// Adds a slot to a set or removes it. Returns whether the slot is in the set now or was before.
fn include_if(slots: &mut BTreeSet<Slot>, slot: Slot, is_included: bool) -> bool {
    if is_included {
        slots.insert(slot);
        return true;
    }
    slots.remove(&slot)
}
