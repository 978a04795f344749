//! Which nodes a frame has to pose again: those that move or have changed, and no others.

use std::collections::BTreeSet;

use super::batches::Batches;
use crate::id::Slot;
use crate::playback::{Playback, Version};
use crate::render::constants::INSTANCES_PER_GROUP;
use crate::scene::DirtySet;

/// Fewer are culled as quickly one by one.
const FEWEST_GROUPED_INSTANCES: usize = 2048;

/// What a resolve pass works on.
#[derive(Debug, Default, PartialEq)]
pub struct Work {
    /// In rising order, or `None` for all.
    pub slots: Option<Vec<Slot>>,
    /// The groups of instances to bound again, or `None` in a scene too small to cull by groups.
    pub groups: Option<Vec<u32>>,
}

#[derive(Default)]
pub struct Activity {
    /// By slot, up to the last that has had one.
    parents: Vec<Option<Slot>>,
    /// Parents and their children.
    families: BTreeSet<(Slot, Slot)>,
    /// Since the last pass.
    changed: DirtySet,
    has_new_families: bool,
    /// Those that may differ between two moments of `tick`, or `None` if that is most.
    moving: Option<Vec<Slot>>,
    tick: u64,
    has_styles: bool,
    /// What `work` was made for, if not for all.
    sources: Option<Vec<Slot>>,
    work: Work,
    /// Whether `work` has only what moves.
    is_settled: bool,
}

impl Activity {
    pub fn update(&mut self, playback: &Playback, seen: Version) {
        if seen == playback.version() {
            return;
        }
        let nodes = playback.nodes_since(seen);
        for slot in nodes.indices() {
            self.set_parent(slot, playback.slot(slot).and_then(|node| node.parent).map(|parent| parent.slot()));
        }
        for changed in [nodes, playback.movements_since(seen), playback.styles_since(seen)] {
            self.changed.insert_all(&changed);
        }
    }

    fn set_parent(&mut self, slot: Slot, parent: Option<Slot>) {
        let old = self.parent(slot);
        if old != parent {
            self.parents.resize(self.parents.len().max(slot as usize + 1), None);
            (self.parents[slot as usize], self.has_new_families) = (parent, true);
            if let Some(old) = old {
                self.families.remove(&(old, slot));
            }
            self.families.extend(parent.map(|parent| (parent, slot)));
        }
    }

    fn parent(&self, slot: Slot) -> Option<Slot> {
        *self.parents.get(slot as usize)?
    }

    /// The work of the next pass, at any moment of the playback's tick, unless it is the same as that of the last.
    pub fn next(&mut self, playback: &Playback, batches: &mut Batches, has_styles: bool) -> Option<&Work> {
        let (mut regrouped, tick) = (batches.take_changed_groups(), playback.moment().tick);
        if std::mem::replace(&mut self.has_styles, has_styles) != has_styles {
            self.changed.insert_run(0..playback.nodes.len() as Slot);
        }
        if self.is_settled && self.changed.is_empty() && regrouped.is_empty() && self.tick == tick {
            return None;
        }
        let (was_settled, sources) = (self.is_settled, self.take_sources(playback));
        self.is_settled = sources.as_ref().map(Vec::len) == self.moving.as_ref().map(Vec::len);
        self.tick = tick;
        let is_same = !std::mem::take(&mut self.has_new_families) && sources == self.sources;
        if is_same && was_settled && regrouped.is_empty() {
            return None;
        }
        let slots = sources.as_ref().and_then(|sources| self.with_relatives(sources, playback.nodes.len() / 2));
        let group_count = batches.instance_capacity / INSTANCES_PER_GROUP as usize;
        let groups = (batches.instance_capacity >= FEWEST_GROUPED_INSTANCES).then(|| {
            let Some(slots) = slots.as_ref().filter(|slots| slots.len() <= group_count) else {
                return (0..group_count as u32).collect();
            };
            if self.work.groups.is_none() {
                regrouped.insert_run(0..group_count as u32);
            }
            self.is_settled &= regrouped.is_empty();
            slots
                .iter()
                .flat_map(|&slot| batches.instance_indices_of(slot))
                .for_each(|index| regrouped.insert(index / INSTANCES_PER_GROUP));
            regrouped.indices()
        });
        (self.sources, self.work) = (sources, Work { slots, groups });
        Some(&self.work)
    }

    /// The nodes that have changed or were moving, or `None` for all. It notes which of them move from now on.
    fn take_sources(&mut self, playback: &Playback) -> Option<Vec<Slot>> {
        let (mut sources, count) = (std::mem::take(&mut self.changed), playback.nodes.len());
        if playback.moved_by_last_tick() > count / 2 {
            self.moving = None;
            return None;
        }
        match &self.moving {
            Some(moving) => moving.iter().for_each(|&slot| sources.insert(slot)),
            None => sources.insert_run(0..count as Slot),
        }
        let sources = sources.indices();
        self.moving = Some(sources.iter().copied().filter(|&slot| playback.is_moving(slot)).collect());
        Some(sources)
    }

    /// With all below them, which follow, and all above, which composing reads. `None` if that is more than `most`.
    fn with_relatives(&self, sources: &[Slot], most: usize) -> Option<Vec<Slot>> {
        let (mut found, mut count, mut unvisited) = (DirtySet::default(), 0, Vec::new());
        for &source in sources.iter().take_while(|_| sources.len() <= most) {
            unvisited.push(source);
            while let Some(slot) = unvisited.pop().filter(|_| count <= most) {
                if found.insert_new(slot) {
                    count += 1;
                    unvisited.extend(self.families.range((slot, 0)..=(slot, Slot::MAX)).map(|&(_, child)| child));
                }
            }
        }
        if count.max(sources.len()) > most {
            return None;
        }
        for &source in sources {
            let mut above = self.parent(source);
            while let Some(slot) = above.filter(|&slot| found.insert_new(slot)) {
                above = self.parent(slot);
            }
        }
        Some(found.indices())
    }
}
