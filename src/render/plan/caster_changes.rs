//! Finds where in the world shadow casters have changed since the last vantage.
//!
//! A caster is *restless* if it can differ between two moments of one tick: it moves, is animated, or has a material
//! that changes its outline. Each caster that changes or is restless gets a box that holds it for the whole tick. So the
//! work is paid for each tick and not for each frame, and a node at rest costs nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::batch_key::{MaterialState, Route};
use super::batches::Batches;
use super::index::SceneIndex;
use crate::id::{MaterialId, Slot};
use crate::playback::{InterpolatedMaterial, Playback, Version};
use crate::scene::{Aabb, DirtySet, NodeState, Posed, Sweep, swept_box};

/// The most nodes that one update looks at. With more, it would cost more than drawing the shadows again.
const MOST_FOLLOWED: usize = 4096;

/// Where casters have changed.
pub enum Changed {
    /// These boxes hold the casters that have changed, both as they were and as they are.
    Within(Vec<Aabb>),
    Anywhere,
}

/// What a material does to the shadow of its mesh.
#[derive(Clone, Copy, PartialEq)]
enum ShadowRole {
    CastsNone,
    /// The shadow is the mesh's own. A `reach` turns its levels of detail off.
    Solid {
        reach: u32,
    },
    /// The material cuts the shadow out, or has a shader.
    Shapes,
}

impl ShadowRole {
    fn of(state: &MaterialState) -> Self {
        match state.key {
            key if key.route == Route::Sorted => Self::CastsNone,
            key if key.is_solid() => Self::Solid { reach: state.reach },
            _ => Self::Shapes,
        }
    }
}

#[derive(Default)]
pub struct CasterChanges {
    /// The playback's version at the last update.
    seen: Version,
    tick: u64,
    /// The role of each material, by its id.
    roles: Vec<ShadowRole>,
    restless_materials: BTreeSet<MaterialId>,
    /// The box of each slot that has been looked at. It is empty if the node casts nothing.
    boxes: HashMap<Slot, Aabb>,
    /// The number of slots when `boxes` was last cleared. One of those that has no box may hold a caster anywhere.
    unknown_slots: Slot,
    restless: BTreeMap<Slot, Aabb>,
    /// Whether the last update gave up, so that the restless casters must be found again.
    has_lost_track: bool,
    /// Whether a vantage has been drawn since the last update.
    has_skipped: bool,
}

impl CasterChanges {
    /// Returns the boxes of the restless casters. They are complete after an update that returned `Changed::Within`.
    pub fn restless(&self) -> impl Iterator<Item = &Aabb> {
        self.restless.values()
    }

    /// Stands in for `update` in a vantage that can keep no tile, and does no work.
    pub fn skip(&mut self) -> Changed {
        self.has_skipped = true;
        Changed::Anywhere
    }

    /// Catches up with the playback, as `index` has, and returns what has changed since the last vantage.
    pub fn update(&mut self, playback: &Playback, index: &SceneIndex) -> Changed {
        let has_skipped = std::mem::take(&mut self.has_skipped);
        let had_lost_track = self.has_lost_track;
        let changed = self.slots_to_look_at(playback, index).map(|slots| self.look_at(&slots, playback));
        self.has_lost_track = changed.is_none() || self.restless.len() > MOST_FOLLOWED;
        if self.has_lost_track {
            self.boxes.clear();
            self.restless.clear();
            self.unknown_slots = playback.nodes.len() as Slot;
        }
        match changed {
            Some(changed) if !(has_skipped || had_lost_track || self.has_lost_track) => changed,
            _ => Changed::Anywhere,
        }
    }

    /// Returns the slots whose boxes may be out of date, or `None` if there are too many.
    fn slots_to_look_at(&mut self, playback: &Playback, index: &SceneIndex) -> Option<Vec<Slot>> {
        let seen = std::mem::replace(&mut self.seen, playback.version());
        let last_tick = std::mem::replace(&mut self.tick, playback.moment().tick);
        let mut materials = self.follow_materials(playback, &index.batches, seen);
        let mut sources = playback.poses_and_styles_since(seen);
        if self.has_lost_track {
            materials.extend(&self.restless_materials);
            match index.activity.moving() {
                Some(moving) if moving.len() <= MOST_FOLLOWED => moving.iter().for_each(|&slot| sources.insert(slot)),
                _ => sources.insert_run(0..playback.nodes.len() as Slot),
            }
        }
        if last_tick != self.tick {
            // A node that comes to rest sends no message.
            self.restless.keys().for_each(|&slot| sources.insert(slot));
        }
        if sources.count() > MOST_FOLLOWED {
            return None;
        }
        for slot in sources.indices() {
            if let Some(root) = playback.slot(slot).and_then(|node| skinned_root(playback, node)) {
                sources.insert(root.id.slot());
            }
        }
        let mut slots = index.activity.with_descendants(&sources.indices(), MOST_FOLLOWED)?;
        add_users(&materials, &index.batches, &mut slots)?;
        Some(slots.indices())
    }

    /// Notes the materials that have changed, and returns those whose change could alter a shadow.
    fn follow_materials(&mut self, playback: &Playback, batches: &Batches, seen: Version) -> BTreeSet<MaterialId> {
        let mut altering = BTreeSet::new();
        for id in playback.materials_since(seen).indices() {
            let role = ShadowRole::of(&batches.states[id as usize]);
            match self.roles.get_mut(id as usize) {
                // A node that takes a new material has changed itself.
                None => self.roles.push(role),
                Some(old) if *old == role && role != ShadowRole::Shapes => {}
                Some(old) => {
                    *old = role;
                    altering.insert(id);
                }
            }
            if role == ShadowRole::Shapes && changes_with_time(&playback.materials[id as usize]) {
                self.restless_materials.insert(id);
            } else {
                self.restless_materials.remove(&id);
            }
        }
        altering
    }

    /// Gives the nodes in these slots new boxes, and returns the old and the new.
    fn look_at(&mut self, slots: &[Slot], playback: &Playback) -> Changed {
        let mut sweeps = HashMap::new();
        let mut changed = Vec::new();
        let mut knows_all = true;
        for &slot in slots {
            let node = playback.slot(slot).filter(|node| self.casts(playback, node));
            let new = node.map_or(Aabb::EMPTY, |node| caster_box(playback, node, &mut sweeps));
            let old = self.boxes.insert(slot, new);
            knows_all &= old.is_some() || slot >= self.unknown_slots;
            changed.extend(old.into_iter().chain([new]).filter(|aabb| !aabb.is_empty()));
            if node.is_some_and(|node| self.is_restless(playback, node)) {
                self.restless.insert(slot, new);
            } else {
                self.restless.remove(&slot);
            }
        }
        if knows_all { Changed::Within(changed) } else { Changed::Anywhere }
    }

    fn casts(&self, playback: &Playback, node: &NodeState) -> bool {
        node.cast_shadows
            && node.parts().iter().any(|part| self.roles[part.material as usize] != ShadowRole::CastsNone)
            && playback.is_shown(node)
    }

    fn is_restless(&self, playback: &Playback, node: &NodeState) -> bool {
        let scene = playback.at(playback.moment(), None);
        let is_deformed = node.parts().iter().any(|part| part.mesh.is_deformed());
        let rig = skinned_root(playback, node).filter(|_| is_deformed).and_then(NodeState::rig);
        scene.lineage(node).any(|node| playback.is_moving(node.id.slot()))
            || rig.is_some_and(|rig| rig.nodes.iter().any(|joint| playback.is_moving(joint.slot())))
            || node.parts().iter().any(|part| self.restless_materials.contains(&part.material))
    }
}

fn changes_with_time(InterpolatedMaterial { from, to }: &InterpolatedMaterial) -> bool {
    from.factors != *to || from.flipbook.is_some() || from.shader.as_ref().is_some_and(|shader| shader.may_read_time)
}

/// Returns the root of a node's model, if that model has a skin. A skin may follow joints anywhere in its model.
fn skinned_root<'a>(playback: &'a Playback, node: &NodeState) -> Option<&'a NodeState> {
    let root = playback.node(node.in_model?.root)?;
    (!root.rig()?.model.skins.is_empty()).then_some(root)
}

/// Returns a box that holds a node's meshes for the whole tick, wherever their materials' shaders move them.
fn caster_box(playback: &Playback, node: &NodeState, sweeps: &mut HashMap<Slot, Sweep>) -> Aabb {
    let reaches = node.parts().iter().map(|part| playback.materials[part.material as usize].from.reach);
    let reach = reaches.fold(0.0, f32::max);
    let Aabb { min, max } = swept_box(&playback.at(playback.moment(), None), node, sweeps);
    Aabb { min: min - reach, max: max + reach }
}

/// Adds the slot of each node that has one of the materials, or returns `None` if there are too many.
fn add_users(materials: &BTreeSet<MaterialId>, batches: &Batches, slots: &mut DirtySet) -> Option<()> {
    let states = HashSet::<_>::from_iter(materials.iter().map(|&id| batches.states[id as usize].key));
    let candidates = batches.occupied().filter(|(_, batch)| states.contains(&batch.key.material));
    let instances = candidates.flat_map(|(_, batch)| &batch.instances);
    let mut users = instances.filter(|instance| materials.contains(&instance.material));
    users.by_ref().take(MOST_FOLLOWED).for_each(|instance| slots.insert(instance.slot));
    users.next().is_none().then_some(())
}
