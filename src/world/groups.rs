//! Nodes whose children are made for them, all from the keys in `each`: `copies` and `tracks`.

use glam::Vec3;

use super::World;
use super::set::duplicate_name;
use crate::id::NodeId;
use crate::keys::{Node, Patch, Tracks, Value};
use crate::scene::{Lease, Table};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Group {
    /// All that it has been given, with each path joined to the folder that it was relative to.
    pub each: Node,
    /// Logic may have despawned some.
    pub members: Vec<NodeId>,
    /// Without them, the members are copies.
    pub tracks: Option<LoadedTracks>,
    /// The metres beyond which a copy jumps to a new position.
    pub max_step: Option<f32>,
}

pub(super) struct LoadedTracks {
    pub keys: Tracks,
    pub table: Lease<Table>,
    pub legend: Option<NodeId>,
}

impl Group {
    fn member_name(&self, group: &str, index: usize) -> String {
        match &self.tracks {
            Some(tracks) => format!("{group}/{}", tracks.table.0.objects[index].id),
            None => format!("{group}/{index}"),
        }
    }
}

pub(super) enum GroupChange {
    Remove,
    Copies(usize),
    Tracks(Box<LoadedTracks>),
    OnlyEach,
}

impl World {
    pub(super) fn load_group(&mut self, id: NodeId, keys: &Node) -> Result<Option<GroupChange>> {
        let is_named =
            !(keys.copies.is_keep() && keys.tracks.is_keep() && keys.each.is_keep() && keys.max_step.is_keep());
        if !is_named && (keys.model.get().is_none() || !self.groups.contains_key(&id)) {
            return Ok(None);
        }
        fn will_have<T>(key: &Patch<T>, has: bool) -> bool {
            key.get().is_some() || (key.is_keep() && has)
        }
        let group = self.groups.get(&id);
        let copies = will_have(&keys.copies, group.is_some_and(|group| group.tracks.is_none()));
        let tracks = will_have(&keys.tracks, group.is_some_and(|group| group.tracks.is_some()));
        let model = will_have(&keys.model, self.nodes[id].state.rig().is_some());
        if (copies && tracks) || (model && (copies || tracks)) {
            let cause =
                "a node has one of `model`, `copies` and `tracks` at most; for many of a model, give it to `each`";
            return Err(Error::bad_value(cause));
        }
        if keys.max_step.get().is_some() && !copies {
            return Err(Error::bad_value("it belongs beside `copies`, or inside `tracks`").in_key("max_step"));
        }
        if let Some(each) = keys.each.get() {
            check_each(each, copies || tracks).map_err(|error| error.in_key("each"))?;
        }
        Ok(Some(match (keys.tracks.get(), keys.copies.get()) {
            (Some(tracks), _) => {
                GroupChange::Tracks(self.load_tracks(id, tracks, keys).map_err(|error| error.in_key("tracks"))?.into())
            }
            (_, Some(&count)) => {
                let new = (count as usize).saturating_sub(group.map_or(0, |group| group.members.len()));
                self.check_node_count(new).map_err(|error| error.in_key("copies"))?;
                GroupChange::Copies(count as usize)
            }
            _ if copies || tracks => GroupChange::OnlyEach,
            _ => GroupChange::Remove,
        }))
    }

    pub(super) fn set_group(&mut self, id: NodeId, keys: &Node, change: GroupChange) -> Result<()> {
        let mut group = self.groups.remove(&id).unwrap_or_default();
        group.max_step = keys.max_step.merged_over(group.max_step.as_ref());
        let outcome = match change {
            GroupChange::Remove => {
                self.keep_members(&mut group, 0);
                return Ok(());
            }
            GroupChange::OnlyEach => self.set_each(&mut group, &keys.each),
            GroupChange::Copies(count) => {
                let kept = if group.tracks.is_some() { 0 } else { count };
                self.keep_members(&mut group, kept);
                group.tracks = None;
                self.set_each(&mut group, &keys.each).and_then(|()| self.spawn_copies(id, &mut group, count))
            }
            GroupChange::Tracks(tracks) => {
                self.keep_members(&mut group, 0);
                self.set_each(&mut group, &keys.each).and_then(|()| self.spawn_tracks(id, &mut group, *tracks))
            }
        };
        self.groups.insert(id, group);
        outcome
    }

    /// Call this before a node is set to a position. A copy whose group has a `max_step` jumps if that is further.
    pub(super) fn jump_if_far(&mut self, id: NodeId, position: Option<Vec3>, max_step: Option<f32>) {
        if position.zip(max_step).is_some_and(|(position, most)| position.distance(self.nodes[id].pose.position) > most)
        {
            self.jump(id, [true, false, false]);
        }
    }

    pub(super) fn max_step_of(&self, id: NodeId) -> Option<f32> {
        self.groups.get(&self.nodes[id].state.parent?)?.max_step
    }

    fn set_each(&mut self, group: &mut Group, each: &Patch<Box<Node>>) -> Result<()> {
        match each {
            Patch::Keep => {}
            Patch::Remove => group.each = Node::new(),
            Patch::Set(each) => {
                for &member in group.members.iter() {
                    if self.contains(member) {
                        self.apply(member, each, &Patch::Keep).map_err(|error| error.in_key("each"))?;
                    }
                }
                group.each.merge(&self.with_paths_in_folder(Node {
                    via: Patch::Keep,
                    over: Patch::Keep,
                    ..(**each).clone()
                }));
            }
        }
        Ok(())
    }

    fn with_paths_in_folder(&self, mut keys: Node) -> Node {
        keys.model = self.in_folder(&keys.model);
        if let Patch::Set(terrain) = &mut keys.terrain {
            terrain.heightmap = self.in_folder(&terrain.heightmap);
        }
        for key in [&mut keys.label, &mut keys.hud] {
            if let Patch::Set(panel) = key {
                (panel.font, panel.image) = (self.in_folder(&panel.font), self.in_folder(&panel.image));
            }
        }
        keys
    }

    /// Despawns all but the first `count`, and any legend.
    fn keep_members(&mut self, group: &mut Group, count: usize) {
        let legend = group.tracks.as_ref().and_then(|tracks| tracks.legend);
        for node in group.members.drain(count.min(group.members.len())..).chain(legend) {
            if self.contains(node) {
                self.remove(node);
            }
        }
    }

    fn spawn_copies(&mut self, id: NodeId, group: &mut Group, count: usize) -> Result<()> {
        let keys = group.each.clone();
        (group.members.len()..count).try_for_each(|_| self.spawn_member(id, group, &keys).map(drop))
    }

    /// Adds a child at the end. It has a name if the group does.
    pub(super) fn spawn_member(&mut self, id: NodeId, group: &mut Group, keys: &Node) -> Result<NodeId> {
        let name = self.nodes[id].state.name.as_ref().map(|name| group.member_name(name, group.members.len()));
        if let Some(name) = name.as_ref().filter(|name| self.names.contains_key(name.as_str())) {
            return Err(duplicate_name(name));
        }
        let folder = std::mem::take(&mut self.folder);
        let spawned = self.spawn_under(keys, &Patch::Set(id.into()));
        self.folder = folder;
        let member = spawned.map_err(|error| error.in_key("each"))?;
        self.rename(member, name.as_ref());
        group.members.push(member);
        Ok(member)
    }

    /// For a node that has been renamed, and may be a group.
    pub(super) fn rename_members(&mut self, id: NodeId) {
        let Some(group) = self.groups.remove(&id) else { return };
        let name = self.nodes[id].state.name.clone();
        for (index, &member) in group.members.iter().enumerate() {
            if self.contains(member) {
                self.rename(member, name.as_ref().map(|name| group.member_name(name, index)).as_ref());
            }
        }
        self.groups.insert(id, group);
    }
}

fn check_each(each: &Node, is_group: bool) -> Result<()> {
    let given = [
        ("name", each.name.is_keep()),
        ("parent", each.parent.is_keep()),
        ("copies", each.copies.is_keep()),
        ("tracks", each.tracks.is_keep()),
        ("max_step", each.max_step.is_keep()),
        ("each", each.each.is_keep()),
    ];
    match given.into_iter().find(|(_, is_absent)| !is_absent) {
        _ if !is_group => Err(Error::bad_value("it belongs beside `copies` or `tracks`")),
        Some((key, _)) => Err(Error::bad_value("the children of a group cannot be given this").in_key(key)),
        None => Ok(()),
    }
}
