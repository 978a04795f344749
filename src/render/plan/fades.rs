//! Finds the nodes whose tints fade them, so that only their instances are drawn in another way.

use std::collections::BTreeMap;

use super::activity::Activity;
use crate::id::Slot;
use crate::playback::{Playback, Version};
use crate::scene::{DirtySet, Posed};

/// The nodes whose own or inherited tints are less than opaque at some time in the current tick.
///
/// The list changes only with a tick, and not with the alpha in between. The GPU decides by that alpha which draw shows
/// an instance, so listing one that is opaque for now changes no pixel.
#[derive(Default)]
pub struct Fades {
    /// The slot of each fading node, and that of the node whose tint it shows.
    tint_owners: BTreeMap<Slot, Slot>,
    /// The nodes whose fades start or end in this tick. Nothing is logged for them when the tick passes.
    turning: DirtySet,
    /// The tick at the last update, and whether the time was past it. It is `None` until the scene has a fading tint.
    stage: Option<(u64, bool)>,
}

impl Fades {
    /// Returns the slots of the fading nodes, in rising order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.tint_owners.keys().copied()
    }

    /// Returns the node whose tint fades this one. The nodes that share it fade together, as one solid.
    pub fn tint_owner(&self, slot: Slot) -> Option<Slot> {
        self.tint_owners.get(&slot).copied()
    }

    /// Catches up with the playback, and returns whether any node has started or stopped fading. `activity` supplies
    /// the tree, and must have caught up already.
    pub fn update(&mut self, playback: &Playback, seen: Version, activity: &Activity) -> bool {
        if !playback.summary.drawing.features.fades {
            return false;
        }
        let moment = playback.moment();
        let is_past_tick = moment.blend > 0.0;
        let mut stale = playback.styles_since(seen);
        stale.insert_all(&playback.nodes_since(seen));
        match self.stage.replace((moment.tick, is_past_tick)) {
            None => stale.insert_run(0..playback.styles.rows.len() as Slot),
            Some(stage) if stage != (moment.tick, is_past_tick) => stale.insert_all(&std::mem::take(&mut self.turning)),
            Some(_) => {}
        }

        let mut has_changed = false;
        let mut unvisited = stale.indices();
        while let Some(slot) = unvisited.pop() {
            let [at_start, at_end] = fading_tint_owners(playback, slot);
            if at_start != at_end {
                self.turning.insert(slot);
            }
            let owner = if is_past_tick { at_start.or(at_end) } else { at_start };
            let old_owner = match owner {
                Some(owner) => self.tint_owners.insert(slot, owner),
                None => self.tint_owners.remove(&slot),
            };
            has_changed |= owner.is_some() != old_owner.is_some();
            if owner != old_owner || at_start != at_end {
                unvisited.extend(activity.children(slot).filter(|&child| stale.insert_new(child)));
            }
        }
        has_changed
    }
}

/// Returns the node whose tint this slot's node shows, at the tick's start and at its end, if that tint fades it.
/// `resolve/styles.wgsl` inherits tints in the same way.
fn fading_tint_owners(playback: &Playback, slot: Slot) -> [Option<Slot>; 2] {
    let moment = playback.moment();
    let scene = playback.at(moment, None);
    [0, 1].map(|end| {
        let lineage = scene.lineage(playback.slot(slot)?).map(|node| node.id.slot());
        let mut shades = lineage.map(|slot| (slot, playback.styles.shades(slot, moment)[end]));
        let (owner, shade) = shades.find(|(_, shade)| shade.own_tint().is_some())?;
        shade.fades().then_some(owner)
    })
}
