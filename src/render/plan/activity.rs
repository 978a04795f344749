//! Finds the nodes that a frame has to pose again: those that are moving or have changed, and their relatives.

use std::collections::BTreeSet;

use super::batches::Batches;
use crate::id::Slot;
use crate::playback::{Playback, Version};
use crate::render::constants::INSTANCES_PER_GROUP;
use crate::scene::DirtySet;

/// A scene with fewer instances than this is culled as quickly one by one as by groups.
const FEWEST_GROUPED_INSTANCES: usize = 2048;

/// The nodes and the culling groups that a resolve pass works on. A culling group is `INSTANCES_PER_GROUP` consecutive
/// entries of the instance buffer.
#[derive(Debug, Default, PartialEq)]
pub struct Work {
    /// The slots to pose, in rising order, or `None` for all of them.
    pub slots: Option<Vec<Slot>>,
    /// The groups whose bounds to compute again, or `None` in a scene that is too small to cull by groups.
    pub groups: Option<Vec<u32>>,
}

/// What is kept from frame to frame to find each frame's `Work`.
///
/// A *source* is a node that has changed or was moving. The work is the sources, their descendants and their ancestors.
#[derive(Default)]
pub struct Activity {
    /// Each node's parent, indexed by slot up to the last slot that has had a parent.
    parents: Vec<Option<Slot>>,
    /// Every edge of the tree, as a parent and its child.
    edges: BTreeSet<(Slot, Slot)>,
    /// The slots that have changed since the last pass.
    changed: DirtySet,
    /// Whether any node's parent has changed since the last pass.
    has_new_edges: bool,
    /// The sorted slots that may differ between two moments of `tick`, or `None` if most nodes may.
    moving: Option<Vec<Slot>>,
    tick: u64,
    /// Whether the last resolve pass handed styles down from nodes to their descendants.
    has_styles: bool,
    /// The sources that `work` was made from, or `None` if it was made for all nodes.
    sources: Option<Vec<Slot>>,
    work: Work,
    /// Whether `work` covers only what is moving, so that it also serves the next frame if nothing changes.
    is_settled: bool,
}

impl Activity {
    /// Notes what has changed in the playback since the version `seen`.
    pub fn update(&mut self, playback: &Playback, seen: Version) {
        if seen == playback.version() {
            return;
        }
        for slot in playback.nodes_since(seen).indices() {
            self.set_parent(slot, playback.slot(slot).and_then(|node| node.parent).map(|parent| parent.slot()));
        }
        self.changed.insert_all(&playback.poses_and_styles_since(seen));
    }

    /// Returns the slots that were moving at the last resolve pass, or `None` if any may have been.
    pub fn moving(&self) -> Option<&[Slot]> {
        self.moving.as_deref()
    }

    fn set_parent(&mut self, slot: Slot, parent: Option<Slot>) {
        let old = self.parent(slot);
        if old == parent {
            return;
        }
        self.parents.resize(self.parents.len().max(slot as usize + 1), None);
        self.parents[slot as usize] = parent;
        self.has_new_edges = true;
        if let Some(old) = old {
            self.edges.remove(&(old, slot));
        }
        if let Some(parent) = parent {
            self.edges.insert((parent, slot));
        }
    }

    fn parent(&self, slot: Slot) -> Option<Slot> {
        *self.parents.get(slot as usize)?
    }

    pub fn children(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.edges.range((slot, 0)..=(slot, Slot::MAX)).map(|&(_, child)| child)
    }

    /// Returns the work of the next resolve pass, or `None` if it is the same as that of the last one. The work serves
    /// any moment of the playback's current tick.
    pub fn next(&mut self, playback: &Playback, batches: &mut Batches, has_styles: bool) -> Option<&Work> {
        let regrouped = batches.take_changed_groups();
        let tick = playback.moment().tick;
        if self.has_styles != has_styles {
            self.has_styles = has_styles;
            self.changed.insert_run(0..playback.nodes.len() as Slot);
        }
        let has_new_edges = std::mem::take(&mut self.has_new_edges);
        let may_keep_work = self.is_settled && regrouped.is_empty() && !has_new_edges;
        if may_keep_work && self.tick == tick && self.changed_nodes_keep_moving(playback) {
            self.changed.clear();
            return None;
        }
        let sources = self.take_sources(playback);
        self.is_settled = sources.as_ref().map(Vec::len) == self.moving.as_ref().map(Vec::len);
        self.tick = tick;
        if may_keep_work && sources == self.sources {
            return None;
        }
        let slots = sources.as_ref().and_then(|sources| self.with_relatives(sources, playback.nodes.len() / 2));
        let groups = self.stale_groups(batches, slots.as_deref(), regrouped);
        self.sources = sources;
        self.work = Work { slots, groups };
        Some(&self.work)
    }

    /// Returns whether every changed node was moving already and still is, as when a table's object passes one of its
    /// timed positions. Then the frame need not look at the other moving nodes.
    fn changed_nodes_keep_moving(&self, playback: &Playback) -> bool {
        let Some(moving) = &self.moving else { return self.changed.is_empty() };
        let keeps_moving = |&slot: &Slot| moving.binary_search(&slot).is_ok() && playback.is_moving(slot);
        self.changed.indices().iter().all(keeps_moving)
    }

    /// Returns the sources, or `None` if most nodes are moving. It also notes which nodes move from now on.
    fn take_sources(&mut self, playback: &Playback) -> Option<Vec<Slot>> {
        let mut sources = std::mem::take(&mut self.changed);
        let slot_count = playback.nodes.len();
        if playback.moving_count() > slot_count / 2 {
            self.moving = None;
            return None;
        }
        match &self.moving {
            Some(moving) => moving.iter().for_each(|&slot| sources.insert(slot)),
            None => sources.insert_run(0..slot_count as Slot),
        }
        let sources = sources.indices();
        self.moving = Some(sources.iter().copied().filter(|&slot| playback.is_moving(slot)).collect());
        Some(sources)
    }

    /// Returns the sources with their descendants, which move with them, or `None` if they number more than `most`.
    pub fn with_descendants(&self, sources: &[Slot], most: usize) -> Option<DirtySet> {
        if sources.len() > most {
            return None;
        }
        let mut found = DirtySet::default();
        let mut count = 0;
        let mut unvisited = sources.to_vec();
        while let Some(slot) = unvisited.pop() {
            if !found.insert_new(slot) {
                continue;
            }
            count += 1;
            if count > most {
                return None;
            }
            unvisited.extend(self.children(slot));
        }
        Some(found)
    }

    /// Adds the sources' ancestors, which composing reads, to what `with_descendants` returns.
    fn with_relatives(&self, sources: &[Slot], most: usize) -> Option<Vec<Slot>> {
        let mut found = self.with_descendants(sources, most)?;
        for &source in sources {
            let mut ancestor = self.parent(source);
            while let Some(slot) = ancestor
                && found.insert_new(slot)
            {
                ancestor = self.parent(slot);
            }
        }
        Some(found.indices())
    }

    /// Returns the culling groups whose bounds are stale: those that hold an instance of one of the `slots`, and those
    /// that were `regrouped`, whose instances have changed. It returns all groups if `slots` is `None` or outnumbers
    /// them, and `None` if the scene is not culled by groups.
    fn stale_groups(&mut self, batches: &Batches, slots: Option<&[Slot]>, regrouped: DirtySet) -> Option<Vec<u32>> {
        if batches.instance_capacity < FEWEST_GROUPED_INSTANCES {
            return None;
        }
        let group_count = batches.instance_capacity as u32 / INSTANCES_PER_GROUP;
        let slots = match slots {
            Some(slots) if slots.len() <= group_count as usize => slots,
            // With more nodes than groups, looking each one up would cost more than it saves.
            _ => return Some((0..group_count).collect()),
        };
        let mut stale = regrouped;
        if self.work.groups.is_none() {
            stale.insert_run(0..group_count);
        }
        self.is_settled &= stale.is_empty();
        for index in slots.iter().flat_map(|&slot| batches.instance_indices_of(slot)) {
            stale.insert(index / INSTANCES_PER_GROUP);
        }
        Some(stale.indices())
    }
}
