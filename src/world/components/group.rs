//! Groups, whose children are made for them from the keys in `each`. The `copies` key makes a number of children, and
//! the `tracks` key makes one for each object of a table.
//!
//! The children that a group made are its members. Logic may despawn a member or move it elsewhere, and may attach
//! other nodes to the group.

use std::collections::HashSet;

use glam::Vec3;

pub use super::group_state::{Group, GroupSettings, Groups};
use super::mesh::replaces_geometry;
use super::name::{duplicate_name, rename};
use super::tracks::{LoadedTracks, TracksChange};
use super::{Component, Prepared, usage_of};
use crate::id::NodeId;
use crate::keys::{Node, Patch, Value};
use crate::world::World;
use crate::world::graph::check_depth;
use crate::world::request::Request;
use crate::world::steps::PoseParts;
use crate::{Error, Result};

/// All that one `set` or `spawn` does to a group's members.
pub struct GroupChange {
    /// The new settings, or `None` if the node stops being a group.
    settings: Option<GroupSettings>,
    /// The members before this index stay, and the rest are despawned.
    kept_count: usize,
    /// The keys that the members that stay are set to, and each one's prepared change.
    kept_keys: Node,
    kept_changes: Vec<(NodeId, Prepared)>,
    new_members: Option<NewMembers>,
    tracks: Option<TracksChange>,
}

/// The members to spawn. They all take the same keys, which are prepared once.
struct NewMembers {
    count: usize,
    keys: Node,
    prepared: Prepared,
}

impl Component for Groups {
    /// The change is `None` if the node is not a group and the keys have none of a group's keys.
    type Change = Option<Box<GroupChange>>;

    fn is_named_in(keys: &Node) -> bool {
        // A group's `name` is part of its members' names, and a group cannot have a `model`.
        has_group_keys(keys) || !keys.name.is_keep() || keys.model.get().is_some()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        let id = request.node.filter(|&id| world.components.groups.contains(id));
        if id.is_none() && !has_group_keys(request.keys) {
            return Ok(None);
        }
        // The group is taken out meanwhile, so that it can be read while the world prepares its members.
        let before = id.and_then(|id| world.components.groups.0.remove_entry(&id));
        let change = prepare_group(world, request, before.as_ref().map(|(_, group)| group));
        world.components.groups.0.extend(before);
        Ok(Some(Box::new(change?)))
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, change: &Self::Change) {
        let Some(change) = change else { return };
        // The list is taken out so that it can be read while the members change. The group stays, since a member looks
        // its `max_step` up as it is moved.
        let mut members = std::mem::take(&mut world.components.groups.entry(id).members);
        for member in members.drain(change.kept_count..) {
            if world.contains(member) {
                world.remove(member);
            }
        }
        let Some(settings) = &change.settings else {
            world.set_figure(id, None);
            return Self::remove(world, id);
        };
        let before = std::mem::replace(&mut world.components.groups.entry(id).settings, settings.clone());
        // A feed may repeat a group's keys in every tick, which leaves its figure as it is.
        let is_alike = change.new_members.is_none()
            && keys.tracks.is_keep()
            && (keys.each.is_keep() || settings.tracks.is_none())
            && (before.ground, before.markers, &before.legend) == (settings.ground, settings.markers, &settings.legend);
        world.has_stale_figures |= !is_alike && (settings.has_figure() || before.has_figure());

        for (member, prepared) in &change.kept_changes {
            // A member that logic attached inside another's model is despawned if that model is replaced.
            if world.contains(*member) {
                world.commit(*member, &change.kept_keys, prepared);
            }
        }
        if !keys.name.is_keep() {
            name_members(world, id, settings, &members, 0);
        }
        if let Some(new) = &change.new_members {
            for _ in 0..new.count {
                let member = world.insert_at_zero();
                world.set_parent(member, Some(id));
                world.commit(member, &new.keys, &new.prepared);
                members.push(member);
            }
            name_members(world, id, settings, &members, change.kept_count);
        }
        if let Some(tracks) = &change.tracks {
            tracks.commit(world, id, settings, &members, before.tracks.as_ref());
        }
        world.components.groups.entry(id).members = members;
    }

    fn remove(world: &mut World, id: NodeId) {
        if world.components.groups.0.remove(&id).is_some_and(|group| group.settings.has_figure()) {
            world.has_stale_figures = true;
        }
    }
}

fn has_group_keys(keys: &Node) -> bool {
    !(keys.copies.is_keep()
        && keys.tracks.is_keep()
        && keys.each.is_keep()
        && keys.max_step.is_keep()
        && keys.markers.is_keep()
        && keys.face.is_keep()
        && keys.ground.is_keep()
        && keys.legend.is_keep())
}

fn prepare_group(world: &mut World, request: &mut Request<'_>, before: Option<&Group>) -> Result<GroupChange> {
    let keys = request.keys;
    let old_members = before.map_or(&[][..], |group| &group.members);
    let old_settings = before.map(|group| &group.settings);
    let settings = prepare_settings(world, request, old_settings)?;

    let old_tracks = old_settings.and_then(|settings| settings.tracks.as_ref());
    let new_tracks = settings.as_ref().and_then(|settings| settings.tracks.as_ref());
    let (count_key, count) = match new_tracks {
        Some(tracks) => ("tracks", tracks.table.0.objects.len()),
        None if settings.is_none() => ("copies", 0),
        None => ("copies", keys.copies.get().map_or(old_members.len(), |&count| count as usize)),
    };
    let kept_count = match (old_tracks, new_tracks) {
        (None, None) => count.min(old_members.len()),
        (Some(old), Some(new)) if new.has_same_objects(old) => count,
        _ => 0,
    };
    let (kept, dropped) = old_members.split_at(kept_count);
    let despawned = reserve_despawning(world, request, dropped);
    check_group_survives(world, request, kept, &despawned)?;
    let mut change = GroupChange {
        settings: None,
        kept_count,
        kept_keys: Node::new(),
        kept_changes: Vec::new(),
        new_members: None,
        tracks: None,
    };
    let Some(settings) = settings else { return Ok(change) };

    let new_count = count - kept_count;
    request.reserved.reserve_nodes(world, new_count).map_err(|error| error.in_key(count_key))?;
    check_member_names(world, request, &settings, kept, count, &despawned)?;

    change.kept_keys = keys.each.get().map(|each| (**each).clone()).unwrap_or_default();
    let mut new_keys = settings.each.clone();
    if let Some(tracks) = &settings.tracks {
        new_keys = tracks.member_keys(&settings.each);
        if let Some(old_settings) = old_settings {
            change.kept_keys = tracks.keys_for_kept_members(&settings.each, old_settings, &change.kept_keys);
        }
    }
    let in_each = |error: Error| error.in_key("each");
    if change.kept_keys != Node::new() {
        for &member in kept.iter().filter(|member| !despawned.contains(member)) {
            if world.contains(member) {
                let prepared = prepare_member(world, request, Some(member), 1, &change.kept_keys).map_err(in_each)?;
                change.kept_changes.push((member, prepared));
            }
        }
    }
    if new_count > 0 {
        let prepared = prepare_member(world, request, None, new_count, &new_keys).map_err(in_each)?;
        change.new_members = Some(NewMembers { count: new_count, keys: new_keys, prepared });
    }
    if let Some(tracks) = &settings.tracks {
        change.tracks = Some(TracksChange::prepare(world, request, tracks, &settings.each, old_tracks, kept)?);
    }
    change.settings = Some(settings);
    Ok(change)
}

/// Checks that the keys go together, loads any table, and returns the group's settings once the keys are merged in.
fn prepare_settings(
    world: &mut World,
    request: &Request<'_>,
    before: Option<&GroupSettings>,
) -> Result<Option<GroupSettings>> {
    let keys = request.keys;
    let has_copies = keys.copies.is_present_after(before.is_some_and(|before| before.tracks.is_none()));
    let has_tracks = keys.tracks.is_present_after(before.is_some_and(|before| before.tracks.is_some()));
    let has_model = keys.model.is_present_after(request.state(world).is_some_and(|state| state.rig().is_some()));
    if u8::from(has_copies) + u8::from(has_tracks) + u8::from(has_model) > 1 {
        let cause = "a node has one of `model`, `copies` and `tracks` at most; for many of a model, give it to `each`";
        return Err(Error::bad_value(cause));
    }
    let of_copies = [
        ("max_step", keys.max_step.get().is_some(), "`copies`, or inside `tracks`"),
        ("ground", keys.ground.get().is_some(), "`copies`, or inside `tracks`"),
        ("legend", keys.legend.get().is_some(), "`copies`, or inside `tracks`"),
        ("face", keys.face.get().is_some(), "`copies`"),
        ("markers", keys.markers.get().is_some() && !has_tracks, "`copies` or `tracks`"),
        ("each", keys.each.get().is_some() && !has_tracks, "`copies` or `tracks`"),
    ];
    if let Some((key, _, place)) = of_copies.into_iter().find(|&(_, is_given, _)| is_given && !has_copies) {
        return Err(Error::bad_value(format!("it belongs beside {place}")).in_key(key));
    }
    if !has_copies && !has_tracks {
        return Ok(None);
    }

    let mut settings = before.cloned().unwrap_or_default();
    keys.max_step.merge_into(&mut settings.max_step);
    keys.markers.merge_into(&mut settings.markers);
    keys.face.merge_into(&mut settings.face);
    keys.ground.merge_into(&mut settings.ground);
    keys.legend.merge_into(&mut settings.legend);
    if settings.legend.as_ref().is_some_and(|legend| legend.range.get().is_none_or(|range| range.len() != 2)) {
        return Err(Error::bad_value("it needs a `range` of two numbers").in_key("legend"));
    }
    match &keys.each {
        Patch::Keep => {}
        Patch::Remove => settings.each = Node::new(),
        Patch::Set(each) => {
            check_each(each).map_err(|error| error.in_key("each"))?;
            merge_each(&mut settings.each, each);
        }
    }
    if has_copies {
        settings.tracks = None;
    } else if let Some(tracks) = keys.tracks.get() {
        let loaded = LoadedTracks::load(world, settings.tracks.as_ref(), tracks, keys.each.get().map(Box::as_ref));
        settings.tracks = Some(loaded.map_err(|error| error.in_key("tracks"))?);
    }
    if let Some(tracks) = &mut settings.tracks {
        tracks.fits_markers = settings.markers == Some(true);
    }
    Ok(Some(settings))
}

/// Merges `given` into a group's stored `each` by the rules that its members follow, so that a later member is like the
/// earlier ones.
fn merge_each(stored: &mut Node, given: &Node) {
    if !given.animation.is_keep() {
        stored.animation = Patch::Keep;
    }
    if let (Some(before), Some(later)) = (stored.geometry.get(), given.geometry.get())
        && replaces_geometry(before, later)
    {
        stored.geometry = Patch::Keep;
    }
    // `via` and `over` apply only to the present members. A later member is spawned at the final pose.
    stored.merge(&Node { via: Patch::Keep, over: Patch::Keep, ..given.clone() });
}

/// Refuses the keys that a group decides for its members.
fn check_each(each: &Node) -> Result<()> {
    let keys = [
        ("name", each.name.is_keep()),
        ("parent", each.parent.is_keep()),
        ("copies", each.copies.is_keep()),
        ("tracks", each.tracks.is_keep()),
        ("max_step", each.max_step.is_keep()),
        ("markers", each.markers.is_keep()),
        ("face", each.face.is_keep()),
        ("ground", each.ground.is_keep()),
        ("legend", each.legend.is_keep()),
        ("each", each.each.is_keep()),
    ];
    match keys.into_iter().find(|(_, is_absent)| !is_absent) {
        Some((key, _)) => Err(Error::bad_value("the children of a group cannot be given this").in_key(key)),
        None => Ok(()),
    }
}

/// Returns these members and all under them, which will be despawned, and counts what they take of the limits as freed.
fn reserve_despawning(world: &World, request: &mut Request<'_>, members: &[NodeId]) -> HashSet<NodeId> {
    let mut despawned = HashSet::new();
    for &member in members.iter().filter(|&&member| world.contains(member)) {
        for id in world.subtree(member) {
            if despawned.insert(id) {
                request.reserved.freed += usage_of(&world.nodes[id].state);
            }
        }
    }
    despawned
}

/// Refuses a change that could despawn the group itself. Logic may have moved a member out of its group, and then
/// put the group under that member or inside its model.
fn check_group_survives(
    world: &World,
    group: &Request<'_>,
    kept: &[NodeId],
    despawned: &HashSet<NodeId>,
) -> Result<()> {
    let new_parent = group.keys.parent.get().map(|parent| world.resolve(parent)).transpose()?;
    let replaces_models = group.keys.each.get().is_some_and(|each| !each.model.is_keep());
    let is_at_risk = |id: NodeId| despawned.contains(&id) || (replaces_models && kept.contains(&id));
    let mut ancestors = group.node.into_iter().chain(new_parent).flat_map(|id| world.lineage(id));
    if ancestors.any(|entry| is_at_risk(entry.state.id)) {
        return Err(Error::bad_value("the group is under one of its own children, so this could despawn it too"));
    }
    Ok(())
}

/// Refuses to give a member a name that another node has and will keep. That node can be a member that logic moved out
/// of an earlier group.
fn check_member_names(
    world: &World,
    group: &Request<'_>,
    settings: &GroupSettings,
    kept: &[NodeId],
    count: usize,
    despawned: &HashSet<NodeId>,
) -> Result<()> {
    let (group_name, first_to_name) = match &group.keys.name {
        Patch::Keep => (group.state(world).and_then(|state| state.name.as_deref()), kept.len()),
        name => (name.get().map(String::as_str), 0),
    };
    let Some(group_name) = group_name else { return Ok(()) };
    for index in first_to_name..count {
        let name = settings.member_name(group_name, index);
        let is_another_node = |owner: &NodeId| kept.get(index) != Some(owner) && !despawned.contains(owner);
        if world.components.names.get(&name).as_ref().is_some_and(is_another_node) {
            return Err(duplicate_name(&name));
        }
    }
    Ok(())
}

/// Prepares keys for one member that stays, or for `count` new ones if `member` is `None`.
pub(super) fn prepare_member(
    world: &mut World,
    group: &mut Request<'_>,
    member: Option<NodeId>,
    count: usize,
    keys: &Node,
) -> Result<Prepared> {
    let depth = match member.zip(group.node) {
        // The same `set` may move the group deeper, and its members with it.
        Some((member, id)) => world.nodes[member].depth() + group.depth.saturating_sub(world.nodes[id].depth()),
        None => {
            check_depth(group.depth + 1)?;
            group.depth + 1
        }
    };
    world.prepare(&mut Request { node: member, keys, count, depth, reserved: group.reserved })
}

/// Names a group's members after the group, from the index `first` on. The members of a group with no name have none.
fn name_members(world: &mut World, id: NodeId, settings: &GroupSettings, members: &[NodeId], first: usize) {
    let group_name = world.nodes[id].state.name.clone();
    for (index, &member) in members.iter().enumerate().skip(first) {
        if world.contains(member) {
            let name = group_name.as_ref().map(|group_name| settings.member_name(group_name, index));
            rename(world, member, name.as_deref());
        }
    }
}

impl World {
    /// Call this before a node is set to a position. It jumps there if that is further away than `max_step`.
    pub(in crate::world) fn jump_if_far(&mut self, id: NodeId, position: Option<Vec3>, max_step: Option<f32>) {
        if let Some((position, max_step)) = position.zip(max_step)
            && position.distance(self.nodes[id].pose.position) > max_step
        {
            self.jump(id, PoseParts::POSITION);
        }
    }

    /// Returns the `max_step` of a node's parent, if that is a group which has one.
    pub(super) fn max_step_of(&self, id: NodeId) -> Option<f32> {
        self.components.groups.0.get(&self.nodes[id].state.parent?)?.settings.max_step
    }
}
