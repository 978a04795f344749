//! Nodes whose children are made for them, all from the keys in `each`.

use super::World;
use super::tracks::LoadedTracks;
use crate::scene::NodeId;
use crate::scene::keys::{Node, Patch, Value};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Group {
    /// All that it has been given.
    pub each: Node,
    /// Logic may have despawned some.
    pub members: Vec<NodeId>,
    pub tracks: Option<LoadedTracks>,
}

pub(super) enum GroupChange {
    Remove,
    Tracks(Box<LoadedTracks>),
    OnlyEach,
}

impl World {
    pub(super) fn load_group(&mut self, id: NodeId, keys: &Node) -> Result<Option<GroupChange>> {
        if keys.tracks.is_keep()
            && keys.each.is_keep()
            && (keys.model.get().is_none() || !self.groups.contains_key(&id))
        {
            return Ok(None);
        }
        let is_group = keys.tracks.get().is_some() || (keys.tracks.is_keep() && self.groups.contains_key(&id));
        if is_group && (keys.model.get().is_some() || (keys.model.is_keep() && self.nodes[id].state.rig().is_some())) {
            return Err(Error::bad_value("a node has `model` or `tracks`, not both; give the model to `each`"));
        }
        if let Some(each) = keys.each.get() {
            check_each(each, is_group).map_err(|error| error.in_key("each"))?;
        }
        Ok(Some(match keys.tracks.get() {
            Some(tracks) => {
                GroupChange::Tracks(self.load_tracks(id, tracks, keys).map_err(|error| error.in_key("tracks"))?.into())
            }
            None if is_group => GroupChange::OnlyEach,
            None => GroupChange::Remove,
        }))
    }

    pub(super) fn set_group(&mut self, id: NodeId, keys: &Node, change: GroupChange) -> Result<()> {
        let mut group = self.groups.remove(&id).unwrap_or_default();
        let outcome = match change {
            GroupChange::Remove => {
                self.clear_group(&mut group);
                return Ok(());
            }
            GroupChange::OnlyEach => self.set_each(&mut group, &keys.each),
            GroupChange::Tracks(tracks) => {
                self.clear_group(&mut group);
                self.set_each(&mut group, &keys.each).and_then(|()| self.spawn_tracks(id, &mut group, *tracks))
            }
        };
        self.groups.insert(id, group);
        outcome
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
                group.each.merge(&Node { via: Patch::Keep, over: Patch::Keep, ..(**each).clone() });
            }
        }
        Ok(())
    }

    fn clear_group(&mut self, group: &mut Group) {
        let legend = group.tracks.as_ref().and_then(|tracks| tracks.legend);
        for node in group.members.drain(..).chain(legend) {
            if self.contains(node) {
                self.remove(node);
            }
        }
    }

    /// A child named `GROUP/suffix`, if the group has a name.
    pub(super) fn spawn_member(&mut self, group: NodeId, suffix: &str, keys: &Node) -> Result<NodeId> {
        let name = self.nodes[group].state.name.as_ref().map(|group| format!("{group}/{suffix}"));
        if let Some(name) = name.as_ref().filter(|name| self.names.contains_key(name.as_str())) {
            return Err(Error::new(
                crate::ErrorKind::DuplicateName,
                format!("duplicate name: another node is called `{name}`"),
            ));
        }
        let member = self.spawn_under(keys, &Patch::Set(group.into())).map_err(|error| error.in_key("each"))?;
        self.rename(member, name.as_ref());
        Ok(member)
    }
}

fn check_each(each: &Node, is_group: bool) -> Result<()> {
    let given = [
        ("name", each.name.is_keep()),
        ("parent", each.parent.is_keep()),
        ("tracks", each.tracks.is_keep()),
        ("each", each.each.is_keep()),
    ];
    match given.into_iter().find(|(_, is_absent)| !is_absent) {
        _ if !is_group => Err(Error::bad_value("it belongs beside `tracks`")),
        Some((key, _)) => Err(Error::bad_value("the children of a group cannot be given this").in_key(key)),
        None => Ok(()),
    }
}
